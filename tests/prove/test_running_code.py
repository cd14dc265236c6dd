"""The proofs are about the code that runs: change a number in it, and one of them breaks."""

import ast
import inspect
from contextlib import contextmanager
from types import CodeType

import pytest

from lsvee_checked.learner import algorithms, kernels
from lsvee_checked.verification.prove import prove
from lsvee_checked.verification.prove.driver import obligations
from lsvee_checked.verification.prove.obligation import Question
from lsvee_checked.verification.prove.solvers import ask_z3
from lsvee_contracts import lower_bounds
from lsvee_contracts.claims import consensus, exploration, pseudocode, search, td_elim
from lsvee_contracts.claims import tight as tight_claims
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules import adaptive, paper, tight

pytestmark = pytest.mark.usefixtures("z3_alone")


def compiled(code, name):
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            if inner.co_qualname == name:
                return inner
            if found := compiled(inner, name):
                return found
    return None


@contextmanager
def rewritten(function, tree):
    """Give a function, wherever it has been imported, the body that it has in its module's changed tree."""
    original = function.__code__
    function.__code__ = compiled(compile(tree, original.co_filename, "exec"), function.__qualname__)
    try:
        yield
    finally:
        function.__code__ = original


def edited(function, old, new):
    source, whole = inspect.getsource(function), inspect.getsource(inspect.getmodule(function))
    assert old in source
    return rewritten(function, ast.parse(whole.replace(source, source.replace(old, new, 1))))


@pytest.mark.parametrize(
    ("function", "old", "new", "step"),
    [
        (paper.call_deltas, "2 * M * K * H", "2 * M * H", "thm5.delta"),
        (paper.iteration_delta, "3 * M", "2 * M", "thm6.delta"),
        (paper.phi, "H * H", "H", "lemma9.escape"),
        (paper.Paper.any_training, "log(2 *", "log(1 *", "lemma2.rate"),
        (paper.Paper._exploring, "log(2 / share)", "log(1 / share)", "thm6.radius"),
        (algorithms.lsvee.__wrapped__, "delta / 2", "delta", "thm1.delta"),
        (kernels.passes, "<=", "<", "lemma7.passes"),
        (kernels.agree, "<=", "<", "thm4.accepts"),
        (td_elim.bias_bound, "8 *", "6 *", "thm3.equation-7"),
        (td_elim.excess_bound, "120", "60", "lemma2.survivors"),
        (search.accessed_bias, "20 *", "9 *", "thm5.trained"),
        (lower_bounds.few_samples, "72 *", "71 *", "thm2.error"),
        (tight.phi, "7 * sqrt_k", "6 * sqrt_k", "tight.escape"),
        (tight.phi, "5 * H", "5", "tight.escape"),
        (tight.margin, "2 * phi", "phi", "tight.kept"),
        (tight.margin, " + rate", "", "tight.kept"),
        (tight.call_deltas, "K + 2", "K + 1", "tight.pool"),
        (tight.Tight.unsettled.fget, "self.shape.M * ", "", "tight.attempts"),
        (tight.Tight.episode_bound, "calls * ", "", "tight.cost"),
        (
            tight.Tight.episode_bound,
            "call_bound(epsilon, delta / 2)",
            "call_bound(epsilon, delta)",
            "tight.cost",
        ),
        (tight.attempts, "5 *", "4 *", "tight.attempts"),
        (tight_claims.bellman_bound, "5 *", "4 *", "tight.settled"),
        (adaptive.step_delta, "2 * j", "j", "adaptive.shares"),
        (adaptive.radius, "2 * n", "3 * n", "adaptive.radius"),
    ],
    ids=lambda value: getattr(value, "__qualname__", None),
)
def test_an_edit_of_the_running_code_refutes_the_step_that_needs_it(function, old, new, step):
    with edited(function, old, new):
        assert [item.status for item in prove(step)] == ["refuted"]
    assert [item.status for item in prove(step)] == ["proved"]


@pytest.mark.parametrize(
    ("name", "value", "step"),
    [
        ("phi", 159, "lemma9.escape"),
        ("test_slope", 21, "thm5.agreed"),
        ("test_slope", 16, "thm5.revisit"),
        ("test_offset", 1, "thm5.agreed"),
        ("test_offset", 9, "thm5.revisit"),
        ("n_test", "0.49", "thm4.radius"),
        ("n_train", 5, "lemma3.radius"),
        ("n_train", 13, "thm3.equation-7"),
        ("n_train", 30, "thm5.training-cost"),
        ("margin_phi", "1.9", "lemma2.survival"),
        ("margin_log", 21, "lemma2.survival"),
        ("margin_log", 100, "lemma2.survivors"),
        ("demand", "2.1", "lemma7.passes"),
        ("demand", "1.3", "lemma6.passed"),
        ("n1", 31, "thm6.radius"),
        ("n2", 4, "lemma9.paths"),
    ],
)
def test_each_constant_has_a_value_that_refutes_a_step(name, value, step):
    (item,) = prove(step, constants={name: value})
    assert (item.ok, item.status) == (False, "refuted")
    assert item.data["counterexample"]


@pytest.mark.parametrize(
    ("constants", "group"),
    [({"margin_phi": "199/100"}, "lemma2"), ({"test_slope": 19}, "thm5"), ({"n_test": 1}, "thm4.radius")],
)
def test_a_point_that_no_run_reaches_refutes_nothing(constants, group):
    assert {item.status for item in prove(group, constants=constants)} == {"proved"}


def test_a_refutation_lies_within_the_horizon():
    (item,) = prove("thm5.revisit", constants={"test_slope": 16})
    point = {name: Q(value) for name, value in item.data["counterexample"].items()}
    assert point["eta"] < point["H"] and 0 <= point["gap"] <= 1


FORMULAS = [
    *(paper.call_deltas, paper.iteration_delta, paper.episode_bound),
    *(paper.Paper.any_testing, paper.Paper.any_training, paper.Paper._exploring),
    *(tight.phi, tight.epsilon_test, tight.call_deltas, tight.sample_size, tight.margin),
    *(tight.epsilon_demand, tight.n1, tight.attempts),
    *(tight.Tight.unsettled.fget, tight.Tight.episode_bound),
    *(tight.Tight.attempts, tight.Tight.any_testing, tight.Tight.any_training, tight.Tight._exploring),
    *(adaptive.step_delta, adaptive.radius, adaptive.Adaptive.probing, adaptive.Adaptive.eliminating),
    *(td_elim.bias_bound, td_elim.risk_bound, td_elim.excess_bound, td_elim.estimation_radius),
    *(td_elim.lemma1_variance, td_elim.lemma2_event, td_elim.lemma4, td_elim.lemma5),
    *(consensus.thm4_complete, consensus.thm4_sound, pseudocode.hoeffding_exponent),
    *(search.accessed_bias, search.episodes_per_call, search.cor1),
    *(exploration.thm6_event, exploration.lemma7, exploration.lemma8, exploration.lemma9),
    *(tight_claims.bellman_bound, tight_claims.accessed_bias, tight_claims.survival_event),
    *(tight_claims.error_event, tight_claims.error, tight_claims.bias, tight_claims.policy_event),
    *(tight_claims.failing, tight_claims.iterations),
    *(lower_bounds.log_gap_bound, lower_bounds.small_gap, lower_bounds.few_samples),
    *(lower_bounds.advantage_bound, lower_bounds.success_bound, lower_bounds.thm2),
]


def scripts():
    return {obligation.script(Question.PROOF) for obligation in obligations((), {})}


@pytest.fixture(scope="module")
def proved():
    return scripts()


@pytest.mark.parametrize(
    "function", FORMULAS, ids=lambda f: f"{f.__module__.split('.', 1)[1]}.{f.__qualname__}"
)
def test_no_number_in_a_formula_escapes_the_proofs(function, proved):
    tree = ast.parse(inspect.getsource(inspect.getmodule(function)))
    lines, first = inspect.getsourcelines(function)
    numbers = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant)
        and type(node.value) is int
        and node.value
        and 0 <= node.lineno - first < len(lines)
    ]

    def breaks(node, value):
        original, node.value = node.value, value
        try:
            with rewritten(function, tree):
                changed = scripts() - proved
        except (ValueError, ZeroDivisionError):  # a term is undefined everywhere
            return True
        finally:
            node.value = original
        return any(ask_z3(script, 20).verdict == "sat" for script in sorted(changed))

    assert numbers
    free = [
        f"{node.value} on line {node.lineno}"
        for node in numbers
        if not any(breaks(node, value) for value in (node.value // 2, 4 * node.value + 1))
    ]
    assert free == []
