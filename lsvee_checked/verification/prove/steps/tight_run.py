"""Steps 5 to 8 of proofs_notes/tight.md: EXPLORE-ON-DEMAND and δ. Ours, not the paper's."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from lsvee_checked.learner.kernels import passes
from lsvee_checked.verification.prove.step import Argument, step
from lsvee_checked.verification.prove.steps.shared import hoeffding, numbered
from lsvee_checked.verification.prove.symbols import Symbols
from lsvee_contracts.claims import tight as claims
from lsvee_contracts.claims.exploration import delta_spent, thm1_optimal
from lsvee_contracts.exact import Q, log, sqrt
from lsvee_contracts.schedules import tight
from lsvee_contracts.schedules.base import SearchParameters


@step("tight.level", "tight.telescope", false="η − 0.1 for η", trusts="induction averaging")
def level(s: Symbols) -> Argument:
    """One settled state's Bellman error carries the bound ηb + q from η − 1 to η."""
    (K, eta), (phi,), (q,) = s.whole("K eta"), s.positive("phi"), s.unit("q")
    here, later = s.real("here later")
    return Argument(
        [
            s.holds(claims.bellman, numbered(here), phi, sqrt(K)),
            s.holds(claims.telescope, later, 0, q, eta - 1, phi, sqrt(K)),
        ],
        [s.holds(claims.telescope, here + later, 0, q, eta, phi, sqrt(K))],
        s.holds(claims.telescope, here + later, 0, q, eta - Q(1, 10), phi, sqrt(K)),
    )


@step("tight.root", "tight.pre", false="B_H − 4φ for B_H")
def root(s: Symbols) -> Argument:
    """At the trained root, one survivor's estimate is within B_H of every survivor's value."""
    schedule, (phi,), (estimate, first, other) = s.tight(), s.positive("phi"), s.real("estimate f g")
    H, values = schedule.shape.H, numbered(first, other)
    return Argument(
        [
            s.holds(claims.estimation, numbered(estimate), values, phi),
            s.holds(claims.bias, values, True, H, phi, schedule.sqrt_k),
        ],
        [s.holds(claims.pre, estimate, values, schedule.accessed_bias(H, phi), True, True)],
        s.holds(claims.pre, estimate, values, schedule.accessed_bias(H, phi) - 4 * phi, True, True),
    )


def _test(s: Symbols) -> tuple[list[Any], Any, Any, Any, Any, Any]:
    """The premises of one policy test, then whether it passed, V*, V(π_f), q and ε."""
    schedule, (epsilon,), (q,) = s.tight(), s.fraction("epsilon"), s.unit("q")
    v_star, v_star_estimate, predicted = s.unit("v_star v_star_estimate predicted")
    value, estimate = s.unit("value estimate")
    H, phi = schedule.shape.H, schedule.phi(epsilon)
    root_bias = schedule.accessed_bias(H, phi)
    given = [
        value <= v_star,
        s.holds(claims.pre, v_star_estimate, numbered(v_star, predicted), root_bias, True, True),
        s.holds(claims.policy_event, estimate, value, epsilon),
        s.holds(claims.telescope, predicted, value, q, H, phi, schedule.sqrt_k),
    ]
    passed = s.holds(passes, estimate, v_star_estimate, tight.epsilon_demand(epsilon))
    return given, passed, v_star, value, q, epsilon


@step("tight.passed", "tight.pass thm1.optimal", false="it is 0.98ε-optimal")
def passing(s: Symbols) -> Argument:
    """A policy that passes the test is ε-optimal."""
    given, passed, v_star, value, _, epsilon = _test(s)
    return Argument(
        [*given, passed],
        [
            s.holds(claims.passing, True, v_star, value, epsilon),
            s.holds(thm1_optimal, v_star, value, epsilon),
        ],
        s.holds(claims.passing, True, v_star, value, Q(98, 100) * epsilon),
    )


@step("tight.escape", "tight.fail tight.iterations", false="q > 0.21ε")
def escape(s: Symbols) -> Argument:
    """A failed test has q > ε/5."""
    given, passed, _, _, q, epsilon = _test(s)
    return Argument(
        given,
        [s.holds(claims.failing, passed, q, epsilon)],
        s.holds(claims.failing, passed, q, Q(21, 20) * epsilon),
    )


@step("tight.attempts", "tight.exploration", false="(δ/2)² bounds it", trusts="chernoff")
def attempts(s: Symbols) -> Argument:
    """With J paths that each escape with probability ε/5, Chernoff's bound on fewer than M(H − 1) is δ/2."""
    schedule, (epsilon, delta) = s.tight(), s.fraction("epsilon delta")
    floor = epsilon / claims.failing(False, 1, epsilon).measured
    H, _, M, _ = schedule.shape
    below_root = M * (H - 1)  # from the model, so that a schedule that counts fewer fails
    mean, short = schedule.attempts(epsilon, delta) * floor, below_root - 1
    exponent, owed = (mean - short) * (mean - short), 2 * mean * log(2 / delta)
    return Argument(
        [H >= 2], [schedule.unsettled >= below_root, mean >= short, exponent >= owed], exponent >= 2 * owed
    )


@step("tight.tests", "tight.policy_event delta.spent", false="ε/33 for ε/32", trusts="hoeffding union")
def tests(s: Symbols) -> Argument:
    """For any J, n₁ puts all J + 1 policy estimates within ε/32, except with probability δ/2."""
    schedule = s.tight()
    (J,), (epsilon, delta) = s.whole("J", 0), s.fraction("epsilon delta")
    schedule.attempts = lambda *_: J
    plan = schedule.exploring(epsilon, delta)
    error = hoeffding(plan.n1, 2, plan.delta / 2)
    return Argument(
        [],
        [
            s.holds(claims.policy_event, error, 0, epsilon),
            s.holds(delta_spent, plan.max_iterations * plan.delta, delta),
            plan.max_iterations == claims.iterations(0, J).bound,
            plan.epsilon_demand == tight.epsilon_demand(epsilon),
            plan.n2 == 1,  # J and T count one path for each failed test
            plan.search_delta == delta,  # so that both phases draw on one pool
        ],
        s.holds(claims.policy_event, error, 0, Q(32, 33) * epsilon),
    )


@step("tight.pool", "delta.spent", false="they spend 9/10 of it", trusts="union counting")
def pool(s: Symbols) -> Argument:
    """For any T, KT calls of CONSENSUS and T of TD-ELIM spend at most their pool of δ."""
    schedule = s.tight()
    (T,), (epsilon, delta) = s.whole("T"), s.fraction("epsilon delta")
    schedule.call_bound = lambda *_: T
    test, train = schedule.call_deltas(epsilon, delta)
    spent = T * (schedule.shape.K * test + train)
    return Argument([], [s.holds(delta_spent, spent, delta)], s.holds(delta_spent, spent, Q(9, 10) * delta))


@step("tight.cost", "tight.episodes", false="the bound less one episode", trusts="counting")
def cost(s: Symbols) -> Argument:
    """T calls of TD-ELIM, each after K of CONSENSUS, and J + 1 tests are within the episode bound."""
    schedule, (epsilon, delta) = s.tight(), s.fraction("epsilon delta")
    T, tests, n_train, n_test, n1 = s.whole("T tests n_train n_test n1")
    sizes: Any = [{1: SimpleNamespace(n=n)} for n in (n_test, n_train)]
    shares = []

    def giving(result: Any) -> Any:
        def given(_: Any, share: Any) -> Any:
            shares.append(share)
            return result

        return given

    schedule.call_bound, schedule.search = giving(T), giving(SearchParameters(1, *sizes))
    schedule.exploring = giving(SimpleNamespace(max_iterations=tests, n1=n1))
    used, bound = (
        T * (n_train + schedule.shape.K * n_test) + tests * n1,
        schedule.episode_bound(epsilon, delta),
    )
    return Argument(
        [],
        [s.holds(claims.episodes, used, bound), *(2 * share <= delta for share in shares)],
        s.holds(claims.episodes, used, bound - 1),
    )
