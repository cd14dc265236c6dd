"""A combination lock.

Each level has an open state and, after the first, a jammed one. One action keeps the lock open and
every other jams it for good. The last right action wins 1 with probability `prize`. Each state has
X observations of its own.

Every regressor is the Q* of some combination. They all predict the same value at every state, so
CONSENSUS always agrees and only EXPLORE-ON-DEMAND can tell them apart. The true one comes last.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from lsvee_checked.environments.limits import check_size
from lsvee_checked.environments.rewards import NOTHING, bernoulli
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Problem, State
from lsvee_contracts.protocol import Path, Row


def combinations(H: int, K: int, N: int, seed: int) -> list[Path]:
    """Draw N combinations, the true one last. They repeat only when there are fewer than N."""
    rng = np.random.default_rng(seed)
    distinct: dict[Path, None] = {}
    while len(distinct) < min(N, K ** min(H, 64)):
        distinct[tuple(rng.integers(K, size=H).tolist())] = None
    *others, true = distinct
    return [*(others[i % len(others)] if others else true for i in range(N - 1)), true]


def open_rows(K: int, prize: Q) -> Callable[[int], Row]:
    """Make a function from a level's right action to Q* at its open state."""
    return cache(lambda right: tuple(prize if a == right else ZERO for a in range(K)))


def lock(H: int = 4, K: int = 3, N: int = 32, X: int = 2, prize: Q = Q(9, 10), seed: int = 0) -> Problem:  # noqa: B008
    """A combination lock whose decoys are all as optimistic as the truth."""
    check_size(H, (2 * H - 1) * X, K, N)
    codes = combinations(H, K, N, seed)
    rows = open_rows(K, prize)
    states: list[State] = []
    observations: list[str] = []
    table: list[tuple[Row, ...]] = []
    for h, right in enumerate(codes[-1]):
        for name in ("open", "jammed") if h else ("open",):
            keeps = [name == "open" and a == right for a in range(K)]
            rewards = tuple(bernoulli(prize) if kept and h == H - 1 else NOTHING for kept in keeps)
            moves = tuple(((2 * h + (1 if kept else 2), ONE),) for kept in keeps if h < H - 1)
            emissions = tuple(Emission(len(table) + x, Q(2 * x + 2, X * (X + 1)), rewards) for x in range(X))
            states.append(State(name, h, emissions, moves))
            observations += [f"{name}-{h + 1}-{x + 1}" for x in range(X)]
            table += [tuple(rows(code[h]) for code in codes) if name == "open" else ((ZERO,) * K,) * N] * X
    names = (*(f"decoy-{i}" for i in range(1, N)), "true")
    return Problem("lock", tuple(map(str, range(K))), tuple(states), tuple(observations), names, tuple(table))
