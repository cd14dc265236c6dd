"""The SMT-LIB that symbolic numbers write means what the same code computes on exact numbers."""

import itertools

import pytest

from lsvee_checked.learner import kernels
from lsvee_checked.verification.prove.solvers import ask_z3
from lsvee_checked.verification.prove.symbols import PointValues, Variables
from lsvee_checked.verification.reals.polynomials import joined, numeral, polynomial
from lsvee_contracts.claims import consensus, exploration
from lsvee_contracts.exact import Q, Real, ceil, log, sqrt
from lsvee_contracts.schedules.adaptive import round_up
from lsvee_contracts.schedules.paper import PRINTED


def verdict(theory, *formulas):
    declared = [f"(declare-const {name} Real)" for name in map(theory.name, theory.meanings.values())]
    return ask_z3("\n".join([*declared, *(f"(assert {formula})" for formula in formulas)]), 20).verdict


def pinned(point):
    return joined("and", [f"(= {name} {numeral(value)})" for name, value in point.items()])


@pytest.mark.parametrize(
    "predicate",
    [
        lambda x, y, z: kernels.agree([x, y, 0], z),
        lambda x, y, z: kernels.survive([x, y, 0], z)[1],
        lambda x, y, z: kernels.passes(x, y, z),
        lambda x, y, z: consensus.thm4_complete(x > y, {0: x, 1: z}, 1, y / 4),
        lambda x, y, z: exploration.lemma7(x != y, x, y, 4 * z),
        lambda x, y, z: 1 - x >= Q(-2, 3) * y + 3 / (2 + z) if x else -y < z * 1,
    ],
)
def test_a_formula_agrees_with_exact_arithmetic_on_a_grid_full_of_ties(predicate):
    symbols = Variables(PRINTED)
    formula = symbols.holds(predicate, *symbols.real("x y z")).text
    outcomes = {True: [], False: []}
    for values in itertools.product([Q(-1), Q(0), Q(1, 2), Q(1)], repeat=3):
        point = dict(zip("xyz", values, strict=True))
        outcomes[PointValues(PRINTED, point).holds(predicate, *values)].append(pinned(point))
    assert outcomes[True] and outcomes[False]
    facts = joined("and", map(symbols.theory.text, symbols.theory.assumed))
    assert verdict(symbols.theory, facts, joined("or", outcomes[True]), f"(not {formula})") == "unsat"
    assert verdict(symbols.theory, facts, joined("or", outcomes[False]), formula) == "unsat"


@pytest.mark.parametrize("function", [log, ceil, round_up, lambda x: sqrt(x * x)])
def test_the_facts_assumed_of_a_function_are_true_of_it(function):
    symbols = Variables(PRINTED)
    x, y = symbols.real("x y")
    of_x, of_y = (polynomial(function(v).terms, symbols.theory.name) for v in (x, y))

    def value(argument):
        result = function(argument)
        return result.low if isinstance(result, Real) else result

    arguments = [Q(1, 10**9), Q(1, 2), Q(999, 1000), Q(1), Q(1001, 1000), Q(2), Q(7, 3), Q(10**9)]
    points = [
        pinned({"x": a, "y": b, of_x: value(a), of_y: value(b)})
        for a, b in itertools.product(arguments, repeat=2)
    ]
    facts = joined("and", map(symbols.theory.text, symbols.theory.assumed))
    assert verdict(symbols.theory, joined("or", points), f"(not {facts})") == "unsat"
    assert verdict(symbols.theory, pinned({"x": 2, of_x: -1}), facts) == "unsat"


def test_a_float_cannot_enter_a_proof():
    (x,) = Variables(PRINTED).real("x")
    with pytest.raises(TypeError, match="not exact"):
        x * 0.1
    with pytest.raises(TypeError, match="not exact"):
        float(x)


@pytest.mark.parametrize("value", [Q(0), Q(3, 2)])
def test_a_replay_refuses_a_size_that_is_not_whole_or_not_in_range(value):
    with pytest.raises(ValueError, match="out of its range"):
        PointValues(PRINTED, {"H": value}).whole("H")
