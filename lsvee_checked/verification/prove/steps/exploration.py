"""Appendices H and D: Lemmas 6 to 9, Theorem 6 and Theorem 1."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from lsvee_checked.learner.algorithms import lsvee
from lsvee_checked.learner.kernels import passes
from lsvee_checked.verification.prove.step import Argument, step
from lsvee_checked.verification.prove.steps.shared import hoeffding, least_escape, numbered, shrunk
from lsvee_checked.verification.prove.symbols import Symbols
from lsvee_contracts.claims import exploration as claims
from lsvee_contracts.claims.td_elim import thm3_risk
from lsvee_contracts.classes.survivors import Listed
from lsvee_contracts.exact import Q, log, sqrt
from lsvee_contracts.schedules import paper


def _test(s: Symbols) -> tuple[list[Any], Any, Any, Any, Any]:
    """The premises of one policy test, then whether it passed, V*, V(π_f) and ε."""
    (epsilon,) = s.fraction("epsilon")
    v_star, v_star_estimate, value, estimate = s.unit("v_star v_star_estimate value estimate")
    given = [
        value <= v_star,
        s.holds(claims.thm6_pre, v_star_estimate, v_star, epsilon, True, True),
        s.holds(claims.thm6_event, estimate, value, epsilon),
    ]
    passed = s.holds(passes, estimate, v_star_estimate, paper.epsilon_demand(s.constants, epsilon))
    return given, passed, v_star, value, epsilon


@step("lemma6.passed", "lemma6 thm1.optimal", false="it is 0.74ε-optimal")
def passing(s: Symbols) -> Argument:
    """A policy that passes the test is ε-optimal."""
    given, passed, v_star, value, epsilon = _test(s)
    return Argument(
        [*given, passed],
        [
            s.holds(claims.lemma6, True, v_star, value, epsilon),
            s.holds(claims.thm1_optimal, v_star, value, epsilon),
        ],
        s.holds(claims.lemma6, True, v_star, value, Q(74, 100) * epsilon),
    )


@step("lemma7.passes", "lemma7", false="one within 0.26ε passes")
def good_policy(s: Symbols) -> Argument:
    """A policy within ε/4 of V* passes the test."""
    given, passed, v_star, value, epsilon = _test(s)
    return Argument(
        given,
        [s.holds(claims.lemma7, passed, v_star, value, epsilon)],
        s.holds(claims.lemma7, passed, v_star, value, Q(26, 25) * epsilon),
    )


def _regret(s: Symbols, v_star: Any, value: Any, q: Any, eta: Any, phi: Any, sqrt_k: Any) -> Any:
    """Lemma 8 as its induction gives it, with half of the printed 40√K·φη²."""
    return s.holds(claims.lemma8, v_star, value, q, eta, shrunk(s, phi) / 2, sqrt_k)


@step("lemma8.level", "lemma8", false="η − 0.6 for η", trusts="induction averaging")
def level(s: Symbols) -> Argument:
    """One learned state's risk carries the bound q + 20√K·φη², half the printed one, from η − 1 to η."""
    schedule, (eta,), (phi,) = s.paper(), s.whole("eta"), s.positive("phi")
    risk, later, q = s.unit("risk later q")
    sqrt_k, tau1 = schedule.sqrt_k, schedule.accessed_bias(eta - 1, shrunk(s, phi))
    return Argument(
        [
            eta <= schedule.shape.H,
            s.holds(thm3_risk, numbered(risk), phi, sqrt(2 * schedule.shape.K), tau1),
            _regret(s, later, 0, q, eta - 1, phi, sqrt_k),
        ],
        [
            _regret(s, risk + later, 0, q, eta, phi, sqrt_k),
            s.holds(claims.lemma8, risk + later, 0, q, eta, phi, sqrt_k),
        ],
        s.holds(claims.lemma8, risk + later, 0, q, eta - Q(3, 5), phi, sqrt_k),
    )


@step("lemma9.escape", "lemma9 thm6.iterations", false="q > 0.19ε")
def escape(s: Symbols) -> Argument:
    """By Lemma 8 and the choice of φ, a failed test has q > ε/8; at the printed constants, q > 3ε/16."""
    schedule, (q,) = s.paper(), s.unit("q")
    given, passed, v_star, value, epsilon = _test(s)
    risk = _regret(s, v_star, value, q, schedule.shape.H, schedule.phi(epsilon), schedule.sqrt_k)
    return Argument(
        [*given, risk],
        [s.holds(claims.lemma9, passed, q, epsilon), passed | (q > least_escape(s.constants) * epsilon)],
        s.holds(claims.lemma9, passed, q, Q(38, 25) * epsilon),
    )


@step("lemma9.paths", "thm6.progress", false="its square bounds that probability")
def paths(s: Symbols) -> Argument:
    """After a failed test, all n₂ paths stay in learned states with probability at most δ/(3MH)."""
    schedule, (epsilon, delta, q) = s.paper(), s.fraction("epsilon delta q")
    plan = schedule.exploring(epsilon, delta)
    surprise, owed = -plan.n2 * log(1 - q), log(2 / plan.delta)
    given = [s.holds(claims.lemma9, False, q, epsilon), q > least_escape(s.constants) * epsilon]
    return Argument(given, [surprise >= owed], surprise >= 2 * owed)


@step("thm6.radius", "thm6.event", false="ε/9 for ε/8", trusts="hoeffding")
def radius(s: Symbols) -> Argument:
    """At n₁, the radius of a policy's estimate for δ/(3MH) is at most ε/8; the test is at ε_demand."""
    schedule, (epsilon, delta) = s.paper(), s.fraction("epsilon delta")
    plan = schedule.exploring(epsilon, delta)
    error = hoeffding(plan.n1, 2, plan.delta / 2)
    return Argument(
        [],
        [
            s.holds(claims.thm6_event, error, 0, epsilon),
            plan.epsilon_demand == paper.epsilon_demand(s.constants, epsilon),
        ],
        s.holds(claims.thm6_event, error, 0, Q(8, 9) * epsilon),
    )


@step("thm6.delta", "delta.spent", false="they spend 9/10 of δ", trusts="union counting")
def delta_split(s: Symbols) -> Argument:
    """H.1: every iteration's test, paths and (H − 1)n₂ calls of DFS-LEARN spend at most δ in all."""
    schedule, (epsilon, delta) = s.paper(), s.fraction("epsilon delta")
    plan, (H, _, M, _) = schedule.exploring(epsilon, delta), schedule.shape
    spent = plan.max_iterations * (plan.delta + (H - 1) * plan.n2 * plan.search_delta)
    return Argument(
        [],
        [
            s.holds(claims.delta_spent, spent, delta),
            plan.max_iterations == claims.thm6_iterations(0, M, H).bound,
        ],
        s.holds(claims.delta_spent, spent, Q(9, 10) * delta),
    )


@step("thm1.delta", "delta.spent thm1.optimal", false="they get 9/10 of δ", trusts="union")
def phases(s: Symbols) -> Argument:
    """Algorithm 4 hands its two phases at most δ in all, and an accuracy of at most ε each."""
    epsilon, delta = s.fraction("epsilon delta")
    handed: list[tuple[Any, Any]] = []

    def phase(first: Any, second: Any, epsilon: Any, delta: Any) -> Any:
        handed.append((epsilon, delta))
        return (0,), numbered(0)

    run: Any = SimpleNamespace(dfs_learn=phase, explore_on_demand=phase)
    lsvee(run, Listed([0], 1), epsilon, delta)
    spent = sum(share for _, share in handed)
    return Argument(
        [],
        [s.holds(claims.delta_spent, spent, delta), *(accuracy <= epsilon for accuracy, _ in handed)],
        s.holds(claims.delta_spent, spent, Q(9, 10) * delta),
    )


@step("thm1.cost", "thm1.episodes", false="the bound at n₂ − 1", trusts="counting")
def cost(s: Symbols) -> Argument:
    """MH calls at first, then (H − 1)n₂ an iteration and MH by recursion, are within the episode bound."""
    (H, M, n2), (n1, first, later) = s.whole("H M n2"), s.positive("n1 first later")
    root_calls, recursive_calls, iterations = s.nonnegative("root_calls recursive_calls iterations")
    used = root_calls * first + iterations * n1 + (iterations * (H - 1) * n2 + recursive_calls) * later
    return Argument(
        [root_calls <= M * H, recursive_calls <= M * H, s.holds(claims.thm6_iterations, iterations, M, H)],
        [s.holds(claims.thm1_episodes, used, paper.episode_bound(M, H, n1, n2, first, later))],
        s.holds(claims.thm1_episodes, used, paper.episode_bound(M, H, n1, n2 - 1, first, later)),
    )
