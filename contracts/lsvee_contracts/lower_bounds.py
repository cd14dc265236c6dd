"""Appendix A: Theorem 2 and Propositions 1 and 2. No run checks these; `lsvee lower-bound` does.

Under P_i, arm i pays Ber(1/2 + ε) and the others Ber(1/2). Under P_0 all pay Ber(1/2). `log_gap` is
log(1/(1 − 4ε²)), and `pulls` is E_0[N_i], the mean number of pulls of arm i under P_0.

Theorem 2's formulas are generic in their numbers: logarithms and roots arrive as arguments.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from lsvee_contracts.claims.registry import VACUOUS, Check, at_most, claim, equal
from lsvee_contracts.exact import Num, Q
from lsvee_contracts.protocol import Path


def log_gap_bound(epsilon: Num) -> Any:
    """8ε², which is at least `log_gap` for a small gap."""
    return 8 * epsilon * epsilon


def small_gap(epsilon: Num) -> Check:
    """ε ≤ √(1/8), squared."""
    return at_most(8 * epsilon * epsilon, 1)


def few_samples(T: Num, K: Num, epsilon: Num) -> Check:
    """T ≤ K/(72ε²), multiplied out."""
    return at_most(72 * epsilon * epsilon * T, K)


def advantage_bound(root: Num) -> Any:
    """The bound on P_i[answer i] − P_0[answer i], given root = √(pulls · log_gap)."""
    return root / 2


def success_bound(K: Num, root: Num) -> Any:
    """The bound on the mean over i of P_i[answer i], given root = √(T · log_gap / K)."""
    return 1 / K + advantage_bound(root)


@claim("thm2.kl", "Theorem 2, the divergence", schedules=())
def thm2_kl(divergence: Num, pulls: Num, log_gap: Num) -> Check:
    """2·KL(P_0 ‖ P_i) = E_0[N_i]·log(1/(1 − 4ε²)), over the T rewards of any deterministic algorithm."""
    return equal(2 * divergence, pulls * log_gap)


@claim("thm2.pinsker", "Theorem 2, Pinsker's step", schedules=())
def thm2_pinsker(distance: Num, divergence: Num) -> Check:
    """2·TV(P_0, P_i)² ≤ KL(P_0 ‖ P_i), so the same bounds P_i[answer i] − P_0[answer i]."""
    return at_most(2 * distance * distance, divergence)


@claim("thm2", "Theorem 2", earlier="thm2.kl thm2.pinsker", schedules=())
def thm2(error: Num, T: Num, K: Num, epsilon: Num) -> Check:
    """If K ≥ 2, ε ≤ √(1/8) and T ≤ K/(72ε²), any algorithm that pulls T arms names the wrong one
    with probability at least 1/3, on average over which arm is best.
    """
    if K >= 2 and small_gap(epsilon).holds and few_samples(T, K, epsilon).holds:
        return at_most(1, 3 * error)
    return VACUOUS


def arm_mean(best: bool, epsilon: Q) -> Q:
    """1/2 + ε for the best arm, and 1/2 for the others."""
    return Q(1, 2) + epsilon * best


def history_regressor(path: Path, history: Path, epsilon: Q) -> Q:
    """f_p(ρ) = 1/2 + ε·1[ρ is a prefix of p], from A.2. The history ρ ends with the action in question."""
    return arm_mean(path[: len(history)] == history, epsilon)


@claim("prop1", "Proposition 1, Appendix A.2", earlier="thm2", schedules=())
def prop1(values: Mapping[Path, Q], best: Path, K: int, epsilon: Q) -> Check:
    """In the problem of path p, the K^H reactive policies have V(π_p) = 1/2 + ε and V(π) = 1/2
    otherwise: they are the arms of Theorem 2's bandit.
    """
    if len(values) != K ** len(best):
        return Check(False, len(values), K ** len(best), relation="=", witness="not K^H policies")
    for path, value in values.items():
        if value != (mean := arm_mean(path == best, epsilon)):
            return Check(False, value, mean, relation="=", witness=f"the policy {path} has value {value}")
    return Check(True)


@claim("prop2", "Proposition 2, Appendix A.2", earlier="thm2 prop1", schedules=())
def prop2(q_star: Mapping[Path, Q], best: Path, epsilon: Q) -> Check:
    """In the problem of path p, Q* after the actions ρ is f_p(ρ) = 1/2 + ε·1[ρ is a prefix of p], so
    the K^H regressors on histories are realizable.
    """
    for history, value in q_star.items():
        if value != (predicted := history_regressor(best, history, epsilon)):
            return Check(False, value, predicted, relation="=", witness=f"Q* after {history} is {value}")
    return Check(True)
