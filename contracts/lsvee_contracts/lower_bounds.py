"""Appendix A: Theorem 2 and Propositions 1 and 2. No run checks these; `lsvee lower-bound` does.

Under P_i, arm i pays Ber(1/2 + ε) and the others Ber(1/2). Under P_0 all pay Ber(1/2). `log_gap` is
log(1/(1 − 4ε²)), and `pulls` is E_0[N_i], the mean number of pulls of arm i under P_0.

Theorem 2's formulas are generic in their numbers: logarithms and roots arrive as arguments.
Proofs: proofs_notes/lower-bounds.md.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from lsvee_contracts.claims.registry import VACUOUS, Check, at_most, claim, equal
from lsvee_contracts.claims.td_elim import Root
from lsvee_contracts.exact import ONE, ZERO, Num, Q, sqrt
from lsvee_contracts.protocol import Path

Episode: TypeAlias = tuple[tuple[int, Q], ...]
"""All that a learner sees in one episode: each level's observation and reward."""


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
    return (1 + K * advantage_bound(root)) / K  # 1 / K alone would be a float for an int K


@claim("thm2.kl", "Theorem 2, the divergence", schedules=())
def thm2_kl(divergence: Num, pulls: Num, log_gap: Num) -> Check:
    """2·KL(P_0 ‖ P_i) = E_0[N_i]·log(1/(1 − 4ε²)), over the T rewards of any deterministic algorithm."""
    return equal(2 * divergence, pulls * log_gap)


@claim("thm2.pinsker", "Theorem 2, Pinsker's step", schedules=())
def thm2_pinsker(distance: Num, divergence: Num) -> Check:
    """2·TV(P_0, P_i)² ≤ KL(P_0 ‖ P_i)."""
    return at_most(2 * distance * distance, divergence)


@claim("thm2.advantage", "Theorem 2, the first display", earlier="thm2.kl thm2.pinsker", schedules=())
def thm2_advantage(advantage: Num, pulls: Num, log_gap: Num, root: Root = sqrt) -> Check:
    """P_i[answer i] − P_0[answer i] ≤ ½√(E_0[N_i]·log(1/(1 − 4ε²)))."""
    return at_most(advantage, advantage_bound(root(pulls * log_gap)))


@claim("thm2.success", "Theorem 2, the mean over arms", earlier="thm2.advantage", schedules=())
def thm2_success(success: Num, T: Num, K: Num, log_gap: Num, root: Root = sqrt) -> Check:
    """After T pulls, the mean over i of P_i[answer i] is at most 1/K + ½√(T·log(1/(1 − 4ε²))/K)."""
    return at_most(success, success_bound(K, root(T * log_gap / K)))


@claim("thm2.log_gap", "Theorem 2, the series", schedules=())
def thm2_log_gap(log_gap: Num, epsilon: Num) -> Check:
    """If ε ≤ √(1/8), then log(1/(1 − 4ε²)) ≤ 8ε²."""
    return at_most(log_gap, log_gap_bound(epsilon)) if small_gap(epsilon).holds else VACUOUS


@claim("thm2", "Theorem 2", earlier="thm2.success thm2.log_gap", schedules=())
def thm2(error: Num, T: Num, K: Num, epsilon: Num) -> Check:
    """If K ≥ 2, ε ≤ √(1/8) and T ≤ K/(72ε²), any algorithm that makes T pulls names the wrong arm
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


def pull(best: Path, path: Path, epsilon: Q) -> dict[Episode, Q]:
    """One pull of the arm `path`, written as an episode: observation h at level h, and only the last pays."""
    mean, last = arm_mean(path == best, epsilon), len(path) - 1
    before = tuple((h, ZERO) for h in range(last))
    return {(*before, (last, r)): chance for r, chance in ((ZERO, 1 - mean), (ONE, mean)) if chance}


def _tabulates(
    found: Mapping[Path, object], size: int, expected: Callable[[Path], object], what: str
) -> Check:
    """`found` has `size` entries, each as `expected`."""
    if len(found) != size:
        return Check(False, len(found), size, relation="=", witness=f"{len(found)} entries, not {size}")
    for path, value in found.items():
        if value != (owed := expected(path)):
            return Check(False, value, owed, relation="=", witness=f"{what} {path} is {value}, not {owed}")
    return Check(True)


@claim("prop1", "Proposition 1, Appendix A.2", schedules=())
def prop1(values: Mapping[Path, Q], best: Path, K: int, epsilon: Q) -> Check:
    """In the problem of path p, of the K^H reactive policies π_p has value 1/2 + ε and the rest 1/2."""
    return _tabulates(values, K ** len(best), lambda path: arm_mean(path == best, epsilon), "the value of")


@claim("prop1.bandit", "Appendix A.1", schedules=())
def prop1_bandit(laws: Mapping[Path, Mapping[Episode, Q]], best: Path, K: int, epsilon: Q) -> Check:
    """In the problem of path p, an episode is one pull of a K^H-armed bandit: whatever its actions, it
    shows the same observations and pays only at the end, Ber(1/2 + ε) after p and Ber(1/2) otherwise.
    """
    return _tabulates(laws, K ** len(best), lambda path: pull(best, path, epsilon), "the episode's law after")


@claim("prop2", "Proposition 2, Appendix A.2", schedules=())
def prop2(q_star: Mapping[Path, Q], best: Path, epsilon: Q) -> Check:
    """In the problem of path p, Q* after the actions ρ is f_p(ρ) = 1/2 + ε·1[ρ is a prefix of p], so
    the K^H regressors on histories are realizable.
    """
    K = 1 + max(best + tuple(history[-1] for history in q_star))
    histories = sum(K**length for length in range(1, len(best) + 1))
    return _tabulates(
        q_star, histories, lambda history: history_regressor(best, history, epsilon), "Q* after"
    )


@claim("prop2.greedy", "Proposition 2, Appendix A.2", earlier="prop2", schedules=())
def prop2_greedy(taken: Path, best: Path) -> Check:
    """The policy that is greedy in f_p takes the path p, which is optimal in the problem of path p."""
    return equal(taken, best)
