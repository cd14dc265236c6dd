"""The explorer with z3 beside it, which leaves out paths as it goes."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import count
from random import Random
from typing import Any

import z3

from lsvee_checked.verification.reals.explorer import Explorer
from lsvee_checked.verification.reals.numbers import Number
from lsvee_checked.verification.reals.polynomials import (
    Clause,
    Constraint,
    Monomial,
    Relation,
    formula,
    joined,
    times,
    unknowns_of,
)
from lsvee_contracts.exact import ONE, Q

_PROOF_STEPS, _SEARCH_STEPS, _SIGN_STEPS = 2_000_000, 100_000, 200_000
_DIGITS, _PATHS = 20, count(1)
_STEPS_A_MILLISECOND = 400
"""z3 does not count its work on algebraic numbers, so the clock limits it too."""


def _script(clauses: Collection[Clause]) -> str:
    declared = (f"(declare-const u{u} Real)" for u in sorted(set().union(*map(unknowns_of, clauses))))
    return f"{''.join(declared)}(assert {joined('and', map(formula, clauses))})"


def rounded(value: Any) -> Q:
    """Read a value of z3's model, and round it if it is irrational."""
    return Q((value.approx(_DIGITS) if z3.is_algebraic_value(value) else value).as_string())


def solve(
    clauses: Collection[Clause], steps: int, wanted: Mapping[str, int] = {}
) -> tuple[str, dict[str, Q]]:
    """Answer sat, unsat or unknown. After sat, give the `wanted` unknowns by name."""
    context, script = z3.Context(), _script(clauses)
    for tactic in "qfnra-nlsat", "smt":
        solver = z3.Tactic(tactic, context).solver()
        solver.set(rlimit=steps, timeout=steps // _STEPS_A_MILLISECOND, ctrl_c=False)
        solver.from_string(script)
        if (verdict := str(solver.check())) != "unknown":
            break
    if verdict != "sat":
        return verdict, {}
    model = solver.model()
    return verdict, {name: rounded(model.eval(z3.Real(f"u{u}", context), True)) for name, u in wanted.items()}


class LinearExplorer(Explorer):
    """At a fork its solver takes each monomial for a variable of its own, which makes the question linear.

    What that rules out is impossible. A path that it leaves may be too, which `is_impossible` settles.
    """

    def __init__(self, deadline: float = math.inf, rng: Random | None = None) -> None:
        super().__init__(deadline, rng)
        self._monomials: dict[Monomial, int] = {}
        self._always: dict[Constraint, list[Clause] | None] = {}

    def begin(self) -> None:
        super().begin()
        self.assumed, self.taken, self.logarithms = {}, {}, {}
        self.path, self.trusting, self.lean = next(_PATHS), False, None

    def linearised(self, clause: Clause) -> list[Clause]:
        """Translate a clause. What is known of its monomials follows it."""

        def renamed(case: Constraint) -> Constraint:
            known = self._monomials
            return case._replace(
                terms=tuple((m and ((known.setdefault(m, len(known)), 1),), c) for m, c in case.terms)
            )

        signs = [(renamed(fact),) for case in clause for m, _ in case.terms for fact in self._known_of(m)]
        return [tuple(map(renamed, clause)), *signs]

    def _known_of(self, monomial: Monomial) -> Iterator[Constraint]:
        """Give its sign; and if it has an irrational constant for a factor, its ratio to the rest."""
        if monomial and all(u in self.positive or k % 2 == 0 for u, k in monomial):
            yield Constraint(
                ((monomial, ONE),), ">" if all(u in self.positive for u, _ in monomial) else ">="
            )
            for u, k in monomial:
                if u in self.constants:
                    rest = times(monomial, ((u, -k),))
                    low, high = sorted(end**k for end in self.constants[u])
                    yield Constraint(((monomial, ONE), (rest, -low)), ">=")
                    yield Constraint(((monomial, -ONE), (rest, high)), ">=")
                    yield from self._known_of(rest)

    def plainly(self, number: Number, relation: Relation) -> bool:
        opposite = Constraint(number.terms, relation).negated()
        return super().plainly(number, relation) or self.choose(opposite, lambda: [not self.allows(opposite)])

    def always(self, number: Number, relation: Relation) -> bool:
        """Ask also whether the ranges of its own unknowns show it."""
        if self.plainly(number, relation):
            return True
        opposite = Constraint(number.terms, relation).negated()
        if opposite not in self._always:
            unknowns = unknowns_of((opposite,))
            facts = [clause for clause in self.assumed if unknowns_of(clause) <= unknowns]
            self._always[opposite] = (
                facts if solve([(opposite,), *facts], _SIGN_STEPS)[0] == "unsat" else None
            )
        needs = self._always[opposite]
        return needs is not None and all(fact in self.assumed for fact in needs)


class Z3Explorer(LinearExplorer):
    def __init__(self, deadline: float, rng: Random | None = None) -> None:
        super().__init__(deadline, rng)
        self._solver, self._parsed = z3.SolverFor("QF_LRA"), cache(self._parse)

    def _parse(self, clause: Clause) -> Any:
        return z3.parse_smt2_string(_script(self.linearised(clause)))[0]

    def begin(self) -> None:
        super().begin()
        self._solver.pop(self._solver.num_scopes())
        self._solver.push()

    def add(self, clause: Clause) -> None:
        z3.Z3_solver_assert(self._solver.ctx.ref(), self._solver.solver, self._parsed(clause).as_ast())

    def allows(self, constraint: Constraint) -> bool:
        self._solver.push()
        self.add((constraint,))
        answer = self._solver.check()
        self._solver.pop()
        return bool(answer != z3.unsat)


def is_impossible(path: Explorer, steps: int = _PROOF_STEPS) -> bool:
    """Say whether z3 proves that no numbers take the path that has just ended."""
    return solve([*path.assumed, *zip(path.taken)], steps)[0] == "unsat"


def points(path: Explorer) -> Iterator[dict[str, Q]]:
    """Yield values of the variables that should take that path: well inside it, and then on its edge."""
    inside = [c._replace(relation=">") if c.relation == ">=" else c for c in path.taken]
    for taken in dict.fromkeys([tuple(inside), tuple(path.taken)]):
        verdict, point = solve([*path.assumed, *zip(taken)], _SEARCH_STEPS, path.variables)
        if verdict == "sat":
            yield point
