"""The rules of `schedules/betting.py` on arrays. Nothing is rounded but as they say, and nothing overflows.

Values are at most 2²⁶, a fee at most 2²⁸ and an admissible bet at most 2³⁴, so every product is below 2⁶².
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from lsvee_contracts.betting import FixedBets, Integers, Steps
from lsvee_contracts.classes.survivors import Indices, Layer
from lsvee_contracts.schedules.betting import CAP, LIMIT, S

_BITS = S.bit_length() - 1
_BLOCK = 2**15
"""How many (step, pair) entries to work on at once: few enough to stay in the processor's cache."""


def largest_bets(loss: Integers) -> Integers:
    return np.asarray(np.minimum(CAP, LIMIT * S // np.maximum(loss, 1)))


def total_gains(y: Integers, counts: Integers) -> NDArray[np.object_]:
    """Σ count·gain(y) down each column, in Python integers. Each sum is made in two halves."""
    m = (np.abs(y) + (S - 1)) >> _BITS
    gains = y + m * ((-m << _BITS) // np.where(y >= 0, 2 * S + m, 2 * (S - m)))
    high, low = counts @ (gains >> _BITS), counts @ (gains & (S - 1))
    return np.asarray(high.astype(object) * S + low.astype(object))


def winnings(
    bets: FixedBets, pairs: tuple[Indices, Indices], steps: Steps, ahead: Integers, fee: int
) -> NDArray[np.object_]:
    """What each pair adds to its log wealth. `ahead[x′, factor]` is the next level's max f(x′, ·)."""
    numbers = steps.numbers[steps.x].tolist()
    columns = [bets.cells.get(cell, -1) for cell in zip(numbers, steps.action.tolist(), strict=True)]
    predicted = steps.values[steps.x, :, steps.action]
    greedy = steps.values.argmax(axis=2)[steps.x] == steps.action[:, None]
    least, most = -largest_bets(S - predicted + fee), largest_bets(predicted + fee)
    target = np.minimum(S, steps.reward[:, None] + ahead[steps.after])
    won, width = [], max(1, _BLOCK // len(columns))
    for start in range(0, len(pairs[0]), width):
        block = slice(start, start + width)
        i, j, (constant, if_greedy, slope) = pairs[0][block], pairs[1][block], bets.weights[block].T
        p = predicted[:, i]
        asked = constant + if_greedy * greedy[:, i] + (slope * p >> _BITS) + bets.stakes[block, columns].T
        bet = asked.clip(least[:, i], most[:, i])
        won.append(total_gains(bet * (target[:, j] - p) - fee * np.abs(bet), steps.times))
    return np.concatenate(won)


def places(before: Layer, after: Layer) -> Integers | slice:
    """Find where the pairs that are left stood among those `before`."""
    if len(before.here) == len(after.here):
        return slice(None)
    old, new = ((layer.here.astype(np.int64) << 32) + layer.ahead for layer in (before, after))
    return np.flatnonzero(np.isin(old, new))
