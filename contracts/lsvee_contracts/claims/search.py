"""Theorem 5 and Corollary 1: DFS-LEARN. η is the number of actions left."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from lsvee_contracts.claims.registry import PAPER, Check, at_most, claim, spread_at_most
from lsvee_contracts.exact import Num


def accessed_bias(eta: Num, phi: Num, sqrt_k: Num) -> Any:
    """The inductive claim's bound, 20η√K·φ. At η − 1 it is τ₁."""
    return 20 * eta * sqrt_k * phi


def episodes_per_call(H: Num, K: Num, epsilon: Num, log_train: Num, log_test: Num) -> Any:
    """Appendix G's bound on n_train + K·n_test, given log(8NMH/δ) and log(4NMKH/δ)."""
    return H * H * H * H * K * (3_000_000 * log_train + 300_000 * K * log_test) / (epsilon * epsilon)


@claim(
    "thm5.bias",
    "Theorem 5, the inductive claim",
    earlier="thm3.bias thm4.sound",
    schedules=PAPER,
    on=lambda check, call: check(call.accessed.values, call.accessed.eta, call.phi, call.sqrt_k),
)
def thm5_bias(values: Mapping[int, Num], eta: Num, phi: Num, sqrt_k: Num) -> Check:
    """|V^f(p) − V^g(p)| ≤ 20η√K·φ wherever TD-ELIM has run or CONSENSUS has returned true."""
    return spread_at_most(values, accessed_bias(eta, phi, sqrt_k))


@claim(
    "thm5.calls",
    "Theorem 5",
    earlier="thm3.bias tight.bias thm4.complete",
    on=lambda check, call: call.counted(
        check(call.trainings, call.trained, call.M, call.H), call.knows_truth
    ),
)
def thm5_calls(T: int, states: Sequence[int], M: int, H: int) -> Check:
    """One DFS-LEARN calls TD-ELIM T ≤ MH times, and at most once a state."""
    if T <= M * H and len(set(states)) < len(states):
        return Check(False, witness="a state was trained twice")
    return at_most(T, M * H)


@claim(
    "thm5.episodes",
    "Theorem 5, Appendix G",
    schedules=PAPER,
    on=lambda check, call: check(call.episodes, call.trainings, call.episodes_per_call),
)
def thm5_episodes(episodes: Num, T: Num, per_call: Num) -> Check:
    """DFS-LEARN uses at most T·H⁴K(3·10⁶ log(8NMH/δ) + 3·10⁵ K log(4NMKH/δ))/ε² episodes."""
    return at_most(episodes, T * per_call)


@claim(
    "cor1",
    "Corollary 1",
    earlier="thm3.estimation thm3.survival thm3.bias",
    schedules=PAPER,
    on=lambda check, call: check(call.v_star_estimate, call.v_star, call.epsilon),
)
def cor1(v_star_estimate: Num, v_star: Num, epsilon: Num) -> Check:
    """8|V̂* − V*| ≤ ε."""
    return at_most(8 * abs(v_star_estimate - v_star), epsilon)
