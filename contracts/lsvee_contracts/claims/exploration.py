"""Theorem 6, Lemmas 6 to 9 and Theorem 1: EXPLORE-ON-DEMAND and the whole run.

`value` is V(π_f) for the policy under test, and `q` its chance of visiting an unlearned state.
"""

from __future__ import annotations

from collections.abc import Container, Iterable

from lsvee_contracts.claims.registry import HELD, PAPER, VACUOUS, Check, Kind, above, at_most, claim
from lsvee_contracts.claims.search import cor1
from lsvee_contracts.exact import Num

_TEST = "thm6.pre thm6.event"
_LOOPS = "thm5.calls thm6.iterations thm3.bias thm4.complete"


def ready(f_star_alive: bool, root_trained: bool, estimate: Check) -> Check:
    """The conjunction that EXPLORE-ON-DEMAND needs on entry."""
    if not f_star_alive:
        return Check(False, witness="f* is not among the regressors")
    return (
        estimate
        if root_trained
        else Check(
            False,
            witness="the survivors do not meet Theorem 5's bounds at the root",
        )
    )


@claim(
    "thm6.pre",
    "Theorem 6, with the repair untrained-root",
    Kind.PRECONDITION,
    earlier="cor1 thm3.survival thm3.risk",
    schedules=PAPER,
    on=lambda check, call: check(
        call.v_star_estimate, call.v_star, call.epsilon, call.root_trained, call.f_star in call.given
    ),
)
def thm6_pre(
    v_star_estimate: Num, v_star: Num, epsilon: Num, root_learned: bool, f_star_alive: bool
) -> Check:
    """8|V̂* − V*| ≤ ε, the root is in L, and f* is in F."""
    return ready(f_star_alive, root_learned, cor1(v_star_estimate, v_star, epsilon))


@claim(
    "thm6.event",
    "Appendix H, the event 𝓔",
    Kind.EVENT,
    schedules=PAPER,
    premises="delta.earned",
    on=lambda check, call: call.test.named(check(call.test.estimate, call.test.value, call.epsilon)),
)
def thm6_event(estimate: Num, value: Num, epsilon: Num) -> Check:
    """8|V̂(π_f) − V(π_f)| ≤ ε."""
    return at_most(8 * abs(estimate - value), epsilon)


@claim(
    "lemma6",
    "Lemma 6",
    earlier=_TEST,
    schedules=PAPER,
    on=lambda check, call: check(call.test.passed, call.v_star, call.chosen_value, call.epsilon),
)
def lemma6(passed: bool, v_star: Num, value: Num, epsilon: Num) -> Check:
    """A policy that passes the test has V* − V(π_f) ≤ ε."""
    return at_most(v_star - value, epsilon) if passed else VACUOUS


@claim(
    "lemma7",
    "Lemma 7",
    earlier=_TEST,
    schedules=PAPER,
    on=lambda check, call: check(call.test.passed, call.v_star, call.test.value, call.epsilon),
)
def lemma7(passed: bool, v_star: Num, value: Num, epsilon: Num) -> Check:
    """A policy with 4(V* − V(π_f)) ≤ ε passes the test."""
    if 4 * (v_star - value) > epsilon:
        return VACUOUS
    return HELD if passed else Check(False, witness=f"a policy {v_star - value} from V* failed")


@claim(
    "lemma8",
    "Lemma 8",
    premises="assumption.bounded assumption.deterministic",
    schedules=PAPER,
    on=lambda check, call: call.test.named(
        check(call.v_star, call.test.value, call.test.q, call.H, call.phi, call.sqrt_k)
    ),
)
def lemma8(v_star: Num, value: Num, q: Num, H: Num, phi: Num, sqrt_k: Num) -> Check:
    """V* − V(π_f) ≤ q + 40√K·φH²."""
    return at_most(v_star - value, q + 40 * sqrt_k * phi * H * H)


@claim(
    "lemma9",
    "Lemma 9",
    earlier=f"{_TEST} lemma8",
    schedules=PAPER,
    on=lambda check, call: check(call.test.passed, call.test.q, call.epsilon),
)
def lemma9(passed: bool, q: Num, epsilon: Num) -> Check:
    """After a failed test, 8q > ε."""
    return VACUOUS if passed else above(8 * q, epsilon)


@claim(
    "thm6.progress",
    "Lemma 9, with the repair terminal-event",
    Kind.EVENT,
    schedules=PAPER,
    premises="delta.earned",
    on=lambda check, call: check(call.test.passed, call.test.visited(), call.test.trained),
)
def thm6_progress(passed: bool, visited: Iterable[int], learned: Container[int]) -> Check:
    """The test passes, or one of its first n₂ paths visits an unlearned state."""
    if passed:
        return VACUOUS
    return Check(any(s not in learned for s in visited), witness="every path stayed in learned states")


@claim(
    "thm6.iterations",
    "Appendix H.1",
    earlier="thm6.pre thm6.progress thm3.risk",
    schedules=PAPER,
    on=lambda check, call: call.counted(check(call.tests_needed, call.M, call.H)),
)
def thm6_iterations(iterations: Num, M: Num, H: Num) -> Check:
    """EXPLORE-ON-DEMAND needs at most MH iterations."""
    return at_most(iterations, M * H)


@claim(
    "thm1.optimal",
    "Theorem 1",
    earlier="lemma6 thm5.calls thm6.iterations tight.pass tight.iterations adaptive.upper adaptive.lower",
    on=lambda check, call: (
        call.named(check(call.v_star, call.policy_value, call.epsilon)) if call.alone else None
    ),
)
def thm1_optimal(v_star: Num, value: Num, epsilon: Num) -> Check:
    """The policy returned has V* − V(π) ≤ ε."""
    return at_most(v_star - value, epsilon)


@claim(
    "thm1.episodes",
    "Theorem 1, Appendix H.1",
    earlier=_LOOPS,
    schedules=PAPER,
    on=lambda check, call: call.counted(check(call.episodes, call.episode_bound)),
)
def thm1_episodes(episodes: Num, bound: Num) -> Check:
    """The run uses at most MH(c + n₁) + MH((H − 1)n₂ + 1)c′ episodes, where c and c′ are n_train + K·n_test
    in the first and in later calls of DFS-LEARN.
    """
    return at_most(episodes, bound)


@claim(
    "delta.spent",
    "Appendices D, G and H.1",
    earlier=f"{_LOOPS} tight.calls tight.iterations",
    on=lambda check, call: check(call.spent, call.may_spend),
)
def delta_spent(spent: Num, delta: Num) -> Check:
    """The failure probabilities given to the good events so far sum to at most δ."""
    return at_most(spent, delta)
