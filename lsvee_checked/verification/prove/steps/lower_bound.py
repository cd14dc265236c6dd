"""Appendix A: Theorem 2."""

from __future__ import annotations

from lsvee_checked.verification.prove.step import Argument, step
from lsvee_checked.verification.prove.symbols import Symbols
from lsvee_contracts import lower_bounds as bandit
from lsvee_contracts.exact import Q, log


@step("thm2.one-pull", "thm2.kl", false="the product is at most 1 + 4ε²", trusts="chain-rule")
def one_pull(s: Symbols) -> Argument:
    """The likelihood ratios of a win and of a loss on the best arm multiply to 1/(1 − 4ε²)."""
    (epsilon,) = s.fraction("epsilon")
    plain, best = bandit.arm_mean(False, epsilon), bandit.arm_mean(True, epsilon)
    product = (plain / best) * ((1 - plain) / (1 - best))
    gap = 4 * epsilon * epsilon
    return Argument([s.holds(bandit.small_gap, epsilon)], [product * (1 - gap) == 1], product <= 1 + gap)


@step("thm2.one-arm", "thm2.advantage", false="9/10 of that bound", trusts="pinsker chain-rule")
def one_arm(s: Symbols) -> Argument:
    """The divergence and Pinsker's step bound the advantage on arm i by ½√(E[N_i]·log(1/(1 − 4ε²)))."""
    distance, divergence, pulls, log_gap = s.nonnegative("distance divergence pulls log_gap")
    return Argument(
        [
            s.holds(bandit.thm2_kl, divergence, pulls, log_gap),
            s.holds(bandit.thm2_pinsker, distance, divergence),
        ],
        [s.holds(bandit.thm2_advantage, distance, pulls, log_gap)],
        s.holds(bandit.thm2_advantage, Q(10, 9) * distance, pulls, log_gap),
    )


@step("thm2.all-arms", "thm2.success", false="the same with 9/10 of T", trusts="averaging")
def all_arms(s: Symbols) -> Argument:
    """Averaged over the arms, which share T pulls and one answer, that bounds the chance of success."""
    (K,), (advantage, pulls, log_gap) = s.whole("K"), s.nonnegative("advantage pulls log_gap")
    success, T = 1 / K + advantage, K * pulls
    return Argument(
        [s.holds(bandit.thm2_advantage, advantage, pulls, log_gap)],
        [s.holds(bandit.thm2_success, success, T, K, log_gap)],
        s.holds(bandit.thm2_success, success, Q(9, 10) * T, K, log_gap),
    )


@step("thm2.logarithm", "thm2.log_gap", false="it is at most 5ε²")
def logarithm(s: Symbols) -> Argument:
    """For ε ≤ √(1/8), log(1/(1 − 4ε²)) ≤ 8ε²."""
    (epsilon,) = s.positive("epsilon")
    log_gap = log(1 / (1 - 4 * epsilon * epsilon))
    return Argument(
        [s.holds(bandit.small_gap, epsilon)],
        [s.holds(bandit.thm2_log_gap, log_gap, epsilon)],
        s.holds(bandit.thm2_log_gap, Q(8, 5) * log_gap, epsilon),
    )


@step("thm2.error", "thm2", false="the same with T ≤ K/(71ε²)")
def error(s: Symbols) -> Argument:
    """By the bounds on success and on the logarithm, T ≤ K/(72ε²) leaves an error of at least 1/3."""
    (K,), (T,), (epsilon,) = s.whole("K"), s.whole("T", 0), s.positive("epsilon")
    success, log_gap = s.nonnegative("success log_gap")
    return Argument(
        [
            s.holds(bandit.thm2_log_gap, log_gap, epsilon),
            s.holds(bandit.thm2_success, success, T, K, log_gap),
        ],
        [s.holds(bandit.thm2, 1 - success, T, K, epsilon)],
        s.holds(bandit.thm2, 1 - success, Q(71, 72) * T, K, epsilon),
    )
