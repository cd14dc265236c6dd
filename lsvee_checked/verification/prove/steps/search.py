"""Appendices F and G: Theorems 4 and 5, and Corollary 1."""

from __future__ import annotations

from typing import Any

from lsvee_checked.learner.kernels import agree
from lsvee_checked.verification.prove.step import Argument, step
from lsvee_checked.verification.prove.steps.shared import ALONE, hoeffding, numbered, shrunk, spread
from lsvee_checked.verification.prove.symbols import Symbols
from lsvee_contracts.claims import consensus, search, td_elim
from lsvee_contracts.claims.exploration import delta_spent
from lsvee_contracts.claims.pseudocode import delta_earned, hoeffding_exponent
from lsvee_contracts.exact import Q, log, sqrt


@step("thm4.exponent", "delta.earned", false="it pays for 11/10 of the logarithm", trusts="hoeffding")
def exponent(s: Symbols) -> Argument:
    """A sample pays for its δ exactly when Hoeffding's radius √(L/(2n)) is within the one claimed."""
    (n,), (log_term, claimed) = s.whole("n"), s.positive("log_term claimed")
    within, paid = sqrt(log_term / (2 * n)) <= claimed, hoeffding_exponent(n, claimed)
    return Argument(
        [],
        [s.holds(lambda: bool(within) == bool(delta_earned(log_term, paid).holds))],
        s.holds(lambda: not within or delta_earned(Q(11, 10) * log_term, paid).holds),
    )


@step("thm4.radius", "thm4.estimation", false="49/100 of φ", trusts="hoeffding union")
def radius(s: Symbols) -> Argument:
    """At n_test, Hoeffding's radius on [0, 1], √(log(2N/δ)/(2n)), is at most φ."""
    schedule, (phi,), (delta,) = s.paper(), s.positive("phi"), s.fraction("delta")
    error = numbered(hoeffding(schedule.any_testing(0, phi, delta).n, 2 * schedule.shape.N, delta))
    return Argument(
        [],
        [s.holds(consensus.thm4_estimation, error, ALONE, phi)],
        s.holds(consensus.thm4_estimation, error, ALONE, Q(49, 100) * phi),
    )


def _decision(s: Symbols, claim: Any) -> Argument:
    estimates, values = s.unit("estimate_f estimate_g"), numbered(*s.unit("value_f value_g"))
    phi, epsilon_test = s.nonnegative("phi epsilon_test")
    agreed = s.holds(agree, estimates, epsilon_test)
    return Argument(
        [s.holds(consensus.thm4_estimation, numbered(*estimates), values, phi)],
        [s.holds(claim, agreed, values, epsilon_test, phi)],
        s.holds(claim, agreed, values, epsilon_test, Q(19, 20) * phi),
    )


@step("thm4.accepts", "thm4.complete", false="1.9φ for 2φ")
def accepts(s: Symbols) -> Argument:
    """On the good event, CONSENSUS accepts values within ε_test − 2φ of each other."""
    return _decision(s, consensus.thm4_complete)


@step("thm4.rejects", "thm4.sound", false="1.9φ for 2φ")
def rejects(s: Symbols) -> Argument:
    """On the good event, CONSENSUS rejects values more than ε_test + 2φ apart."""
    return _decision(s, consensus.thm4_sound)


@step("thm5.conditions", "thm3.pre.estimation thm3.pre.bias", false="τ₁ of one level further down")
def conditions(s: Symbols) -> Argument:
    """A child's estimate from either subroutine meets Condition 1, and the inductive claim Condition 2."""
    schedule, (eta,), (phi,) = s.paper(), s.whole("eta", 0), s.positive("phi")
    tested, trained, gap = s.real("tested trained gap")
    return Argument(
        [
            s.holds(consensus.thm4_estimation, numbered(tested), ALONE, phi),
            s.holds(
                td_elim.thm3_estimation, numbered(trained), ALONE, td_elim.estimation_radius(phi, s.sqrt)
            ),
            s.holds(search.thm5_bias, spread(gap), eta, phi, schedule.sqrt_k),
        ],
        [
            s.holds(td_elim.condition1, numbered(tested, trained), numbered(0, 0), phi),
            s.holds(td_elim.condition2, spread(gap), schedule.accessed_bias(eta, phi)),
        ],
        s.holds(td_elim.condition2, spread(gap), schedule.accessed_bias(eta - 1, phi)),
    )


def _trained(s: Symbols, schedule: Any, gap: Any, eta: Any, phi: Any) -> Any:
    """Equation 7, with the τ₁ that the inductive claim gives for the children."""
    tau1 = schedule.accessed_bias(eta - 1, shrunk(s, phi))
    return s.holds(td_elim.thm3_bias, spread(gap), phi, schedule.sqrt_k, tau1)


def _in_a_run(s: Symbols) -> tuple[Any, Any, Any, Any]:
    """The schedule, η, the φ of some ε, and the gap between two values."""
    schedule, (eta,), (epsilon,), (gap,) = s.paper(), s.whole("eta"), s.fraction("epsilon"), s.unit("gap")
    return schedule, eta, schedule.phi(epsilon), gap


@step("thm5.trained", "thm5.bias", false="η − 0.51 for η", trusts="induction")
def trained(s: Symbols) -> Argument:
    """Equation 11: TD-ELIM carries the inductive claim from η − 1 to η."""
    schedule, eta, phi, gap = _in_a_run(s)
    return Argument(
        [eta <= schedule.shape.H, _trained(s, schedule, gap, eta, phi)],
        [s.holds(search.thm5_bias, spread(gap), eta, shrunk(s, phi), schedule.sqrt_k)],
        s.holds(search.thm5_bias, spread(gap), eta - Q(51, 100), phi, schedule.sqrt_k),
    )


@step("thm5.agreed", "thm5.bias", false="η − 0.16 for η", trusts="induction")
def agreed(s: Symbols) -> Argument:
    """Where CONSENSUS returns true at ε_test, the inductive claim holds."""
    schedule, eta, phi, gap = _in_a_run(s)
    accepted = s.holds(consensus.thm4_sound, True, spread(gap), schedule.epsilon_test(eta, phi), phi)
    return Argument(
        [eta <= schedule.shape.H - 1, accepted],
        [s.holds(search.thm5_bias, spread(gap), eta, shrunk(s, phi), schedule.sqrt_k)],
        s.holds(search.thm5_bias, spread(gap), eta - Q(16, 100), phi, schedule.sqrt_k),
    )


@step("thm5.revisit", "thm5.calls", false="it does with ε_test at η − 0.16", trusts="counting")
def revisit(s: Symbols) -> Argument:
    """At a trained state CONSENSUS cannot return false, so recursion trains a state once."""
    schedule, eta, phi, gap = _in_a_run(s)

    def must_agree(eta: Any) -> bool:
        return not consensus.thm4_complete(False, spread(gap), schedule.epsilon_test(eta, phi), phi).holds

    return Argument(
        [eta <= schedule.shape.H - 1, _trained(s, schedule, gap, eta, phi)],
        [s.holds(must_agree, eta)],
        s.holds(must_agree, eta - Q(16, 100)),
    )


@step("thm5.delta", "delta.spent", false="they spend 9/10 of δ", trusts="union counting")
def delta_split(s: Symbols) -> Argument:
    """MKH calls of CONSENSUS and MH of TD-ELIM spend at most δ."""
    schedule, (epsilon, delta) = s.paper(), s.fraction("epsilon delta")
    (H, K, M, _), (test, train) = schedule.shape, schedule.call_deltas(epsilon, delta)
    spent = M * H * (K * test + train)
    return Argument([], [s.holds(delta_spent, spent, delta)], s.holds(delta_spent, spent, Q(9, 10) * delta))


def _cost(s: Symbols, episodes: Any, H: Any, K: Any, epsilon: Any, log_train: Any, log_test: Any) -> Argument:
    per_call = search.episodes_per_call(H, K, epsilon, log_train, log_test)
    return Argument(
        [],
        [s.holds(search.thm5_episodes, episodes, 1, per_call)],
        s.holds(search.thm5_episodes, episodes, Q(2, 3), per_call),
    )


@step("thm5.training-cost", "thm5.episodes", false="2/3 of that term", trusts="counting")
def training_cost(s: Symbols) -> Argument:
    """n_train, rounded up, is within the first term of Appendix G's bound for one call."""
    schedule, (epsilon, delta) = s.paper(), s.fraction("epsilon delta")
    (H, K, M, N), (_, share) = schedule.shape, schedule.call_deltas(epsilon, delta)
    n_train = schedule.any_training(schedule.phi(epsilon), share, None).n
    return _cost(s, n_train, H, K, epsilon, log(8 * N * M * H / delta), 0)


@step("thm5.testing-cost", "thm5.episodes", false="2/3 of that term", trusts="counting")
def testing_cost(s: Symbols) -> Argument:
    """K·n_test, rounded up, is within the second term of Appendix G's bound for one call."""
    schedule, (epsilon, delta) = s.paper(), s.fraction("epsilon delta")
    (H, K, M, N), (share, _) = schedule.shape, schedule.call_deltas(epsilon, delta)
    n_test = schedule.any_testing(0, schedule.phi(epsilon), share).n
    return _cost(s, K * n_test, H, K, epsilon, 0, log(4 * N * M * K * H / delta))


@step("cor1.root", "cor1 thm6.pre", false="ε/32 for ε/8")
def root(s: Symbols) -> Argument:
    """Equations 7 and 9 at the root put V̂* within ε/8 of V*."""
    schedule, (epsilon,) = s.paper(), s.fraction("epsilon")
    estimate, value, v_star = s.unit("estimate value v_star")
    phi = schedule.phi(epsilon)
    radius = td_elim.estimation_radius(phi, s.sqrt)
    return Argument(
        [
            s.holds(td_elim.thm3_estimation, numbered(estimate), numbered(value), radius),
            _trained(s, schedule, value - v_star, schedule.shape.H, phi),
        ],
        [s.holds(search.cor1, estimate, v_star, epsilon)],
        s.holds(search.cor1, estimate, v_star, epsilon / 4),
    )
