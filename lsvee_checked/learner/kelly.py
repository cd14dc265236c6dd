"""How a strategy sizes a bet on a mean. This is in floats, and no bound rests on it."""

from __future__ import annotations

from typing import Any

import numpy as np

from lsvee_contracts.schedules.betting import LIMIT, S


def kelly(edge: Any, variance: Any, centre: Any) -> tuple[Any, Any]:
    """Find the best bet on a mean that is `edge` above its `centre`, and its log gain an episode.

    It plans for the worst law with that mean and variance, which has two values, and one of them 0.
    """
    centre = np.maximum(centre, 0)
    mean = centre + edge
    chance, high = variance / (variance + mean**2), edge + variance / mean
    most = np.minimum(LIMIT / S / np.maximum(centre, 1e-3), 1.5 * edge / (variance + edge**2))
    bets = np.multiply.outer(np.arange(1, 17) / 16, most)
    gains = expected_gain(bets, chance, centre, high)
    return (gains.argmax(axis=0) + 1) / 16 * most, np.maximum(gains.max(axis=0), 1e-300)


def expected_gain(bet: Any, chance: Any, low: Any, high: Any) -> Any:
    """Average the checker's gain over a draw that is `low` under the centre by `chance`, or else `high` over.

    That gain charges far more than the logarithm for a large loss.
    """
    won, lost = bet * high, bet * low
    return (1 - chance) * (won - won**2 / (2 + won)) - chance * (lost + lost**2 / (2 - 2 * lost))
