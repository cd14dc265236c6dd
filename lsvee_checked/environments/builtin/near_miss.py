"""A hard class: every decoy is just too poor, and no one level gives it away.

A state counts the wrong actions so far. The last step wins 1 with probability `prize`, less `gap`/H for each.
Every decoy is the Q* of a combination that is wrong on all levels. So it predicts V*, its policy loses `gap`,
and its Bellman error is `gap`/H on each level. The true one comes last.
"""

from __future__ import annotations

from lsvee_checked.environments.builtin.lock import combinations
from lsvee_checked.environments.limits import check_size
from lsvee_checked.environments.rewards import NOTHING, bernoulli
from lsvee_checked.errors import UsageError
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.model import Emission, Problem, State


def near_miss(
    H: int = 4,
    K: int = 3,
    N: int = 16,
    prize: Q = Q(3, 5),  # noqa: B008
    gap: Q = Q(11, 100),  # noqa: B008
    seed: int = 0,
) -> Problem:
    """Decoys that lose `gap`, with their optimism spread evenly over the levels."""
    check_size(H, H * (H + 1) // 2, K, N)
    if K < 2 or gap > prize:
        raise UsageError("near-miss needs at least 2 actions, and a gap of at most the prize")
    (true,), offsets = combinations(H, K, 1, seed), combinations(H, K - 1, N, seed + 1)[1:]
    codes = [*([(a + 1 + b) % K for a, b in zip(true, offset, strict=True)] for offset in offsets), true]
    states, table = list[State](), []
    for h in range(H):
        for wrong in range(h + 1):
            rows = [tuple(prize - (wrong + (a != right)) * gap / H for a in range(K)) for right in range(K)]
            rewards = tuple(bernoulli(q) if h == H - 1 else NOTHING for q in rows[true[h]])
            moves = tuple(((len(states) + h + 1 + (a != true[h]), ONE),) for a in range(K) if h < H - 1)
            states.append(State(f"{wrong}-wrong", h, (Emission(len(states), ONE, rewards),), moves))
            table.append(tuple(rows[code[h]] for code in codes))
    observations = tuple(f"{state.name}-{state.level + 1}" for state in states)
    names = (*(f"decoy-{i}" for i in range(1, N)), "true")
    return Problem("near-miss", tuple(map(str, range(K))), tuple(states), observations, names, tuple(table))
