"""A strategy for `betting` that bets at random, to show that the checker's claims do not depend on it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from lsvee_checked.learner.betting import Bets, Plan, Position, strategy

_EXTREMES = (0, 1, -1, 0.5, 1e-9, 1e300, -1e300, np.inf, -np.inf, np.nan)


def random_plan(position: Position, rng: np.random.Generator) -> Plan:
    """Pick any regressor, alive or not, and random and extreme bets, some on unseen observations."""
    (H, K, _, N), F = position.shape, position.F

    def numbers(*shape: int) -> Any:
        return np.where(rng.random(shape) < 0.3, rng.choice(_EXTREMES, shape), rng.normal(0, 2, shape))

    def bets(pairs: int) -> Bets:
        cells = [(int(rng.integers(-1, 6)), int(rng.integers(K))) for _ in range(rng.integers(4))]
        return Bets(numbers(pairs, 3), cells, numbers(pairs, len(cells)))

    return Plan(
        int(rng.integers(min(N, 2**62))),
        int(rng.integers(1, 12)),
        {(int(rng.integers(H)), int(rng.integers(K))): int(rng.integers(6)) for _ in range(2)},
        {h: bets(len(F.pairs(h)[0])) for h in range(H) if rng.random() < 0.8},
        numbers(len(F.nodes(0)), 2),
        tuple(numbers(2)),
    )


def random_bets(seed: int) -> Callable[[Position], Plan | None]:
    """Play up to 7 random rounds. Then follow the default strategy, or give up if the stages are short."""
    rng, rounds = np.random.default_rng(seed), iter(range(seed % 8))

    def move(position: Position) -> Plan | None:
        if next(rounds, None) is not None:
            return random_plan(position, rng)
        return None if position.epsilon >= 0.9 and position.shape.H <= 3 else strategy(position)

    return move
