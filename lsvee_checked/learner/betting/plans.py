"""The wall between a strategy and the checker. Only copies cross it, in either direction."""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np

from lsvee_checked.errors import UsageError
from lsvee_contracts.betting import Bets, FixedBets, FixedPlan, Integers, Plan, Position, Round, Steps
from lsvee_contracts.classes.product import Product
from lsvee_contracts.classes.survivors import Layer, Listed, Survivors, Trellis
from lsvee_contracts.episodes import Detour
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation, Shape
from lsvee_contracts.schedules.betting import CAP, MAX_ROUND, Account, S, pair_share, threshold, upper_share


def position(shape: Shape, epsilon: Q, zeta: Q, accuracy: Q, last: Round, memory: dict[Any, Any]) -> Position:
    """What the strategy is shown. It shares nothing that can be changed with the checker."""
    standing, steps, returns = last
    alpha, nodes = upper_share(standing.delta), standing.F.nodes(0).tolist()
    return Position(
        shape,
        float(epsilon),
        float(standing.delta),
        float(zeta),
        float(accuracy),
        _copy(standing.F),
        [wealth.astype(float) / S**2 for wealth in standing.wealth],
        threshold(pair_share(standing.delta, shape.H)) / S**2,
        np.array([1 - float(standing.starts.get(i, Account()).bound(alpha)) for i in nodes]),
        float(standing.upper),
        float(standing.lower),
        [Steps(*map(np.array, s._replace(values=s.values / S, reward=s.reward / S))) for s in steps],
        {total / S: count for total, count in returns.items()},
        memory,
    )


def _copy(F: Survivors) -> Survivors:
    product = None if F.product is None else Product(F.product.factors)
    if isinstance(F, Listed):
        return Listed(F, F.N, product)
    assert product is not None
    return Trellis(product, tuple(Layer.of(layer.here, layer.ahead, layer.width) for layer in F.layers))


def fix(plan: object, F: Survivors, shape: Shape, numbered: Sequence[tuple[Observation, ...]]) -> FixedPlan:
    """Read a plan once, into integers. NaN bets nothing, and a bet that is too large is cut down.

    `numbered[h]` has the observations of level h that have a number so far.
    A stake on any other is dropped.
    """
    if not isinstance(plan, Plan):
        raise UsageError(f"a strategy must return a Plan, or None to give up, not {plan!r:.80}")
    regressor, episodes, detours, bets, on_start, on_return = plan
    try:
        counts: dict[Detour | None, int] = {None: _whole(episodes, "episodes", MAX_ROUND + 1)}
        for (h, a), n in detours.items():
            detour = Detour(_whole(h, "a detour's level", shape.H), _whole(a, "a detour's action", shape.K))
            counts[detour] = _whole(n, "a detour's episodes", MAX_ROUND + 1)
        if not 1 <= (total := sum(counts.values())) <= MAX_ROUND:
            raise ValueError(f"a round must have from 1 to {MAX_ROUND:,} episodes, not {total:,}")
        levels = {_whole(h, "the level of a bet", shape.H): level for h, level in bets.items()}
        centre, bet = _integers(on_return, "on_return", (2,)).tolist()
        by_factor = np.zeros((F.layer(0).width, 2), np.int64)
        by_factor[F.nodes(0)] = _integers(on_start, "on_start", (len(F.nodes(0)), 2))
        return FixedPlan(
            _whole(regressor, "regressor", shape.N),
            {detour: n for detour, n in counts.items() if n},
            {h: _fix_bets(Bets(*level), h, len(F.pairs(h)[0]), numbered[h]) for h, level in levels.items()},
            by_factor,
            (centre, bet),
        )
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise UsageError(f"the strategy's plan cannot be played: {error}") from None


def _fix_bets(bets: Bets, h: int, pairs: int, numbered: tuple[Observation, ...]) -> FixedBets:
    cells = [(int(index(number)), int(index(a))) for number, a in bets.cells]
    stakes = _integers(bets.stakes, f"the stakes of level {h}", (pairs, len(cells)))
    return FixedBets(
        _integers(bets.weights, f"the weights of level {h}", (pairs, 3)),
        {cell: column for column, cell in enumerate(cells) if 0 <= cell[0] < len(numbered)},
        np.concatenate([stakes, np.zeros((pairs, 1), np.int64)], axis=1),
        numbered,
    )


def _whole(value: Any, what: str, stop: int) -> int:
    if not hasattr(value, "__index__") or not 0 <= (number := int(index(value))) < stop:
        raise ValueError(f"{what} must be a whole number from 0 to {stop - 1:,}, not {value!r:.40}")
    return number


def _integers(values: Any, what: str, shape: tuple[int, ...]) -> Integers:
    floats = np.zeros(shape) if values is None else np.array(values, dtype=np.float64)
    if floats.shape != shape:
        raise ValueError(f"{what} must have shape {shape}, not {floats.shape}")
    floats[np.isnan(floats)] = 0
    return np.asarray(np.floor(floats.clip(-CAP / S, CAP / S) * S), np.int64)
