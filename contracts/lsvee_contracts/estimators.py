"""What the pseudocode computes from a sample, and what those quantities are in expectation.

The monitor uses these and never the learner's own versions. A *forecast* is a regressor's
f(x, a) − V̂^f(p∘a): its guess at the reward.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import mul, sub
from typing import Any, NamedTuple, TypeAlias

from lsvee_contracts.exact import Num
from lsvee_contracts.sums import AT_ONCE, total

Forecasts: TypeAlias = Sequence[Sequence[Num]]
"""By observation, then by action."""

Cell: TypeAlias = tuple[int, int, Num, Num]
"""An observation's position, an action, a reward, and their count or probability."""


def weighted_sum(weights: Sequence[Num], values: Iterable[Num]) -> Any:
    """Σ weight·value. With counts for weights, n times a Monte Carlo estimate."""
    terms = map(mul, weights, values)
    return sum(terms) if len(weights) <= AT_ONCE else total(terms, 0)


def forecasts(rows: Iterable[Sequence[Num]], ahead: Sequence[Num]) -> Forecasts:
    """f(x, a) − V̂^f(p∘a)."""
    return [list(map(sub, row, ahead)) for row in rows]


def total_loss(forecast: Forecasts, cells: Iterable[Cell]) -> Any:
    """n·R̃(f) of equation 6."""
    terms = []
    for x, a, reward, weight in cells:
        miss = forecast[x][a] - reward
        terms.append(miss * miss * weight)
    return total(terms, 0)


class Moments(NamedTuple):
    """Of Y(f) in Lemma 1, each times the cells' total weight."""

    first: Num
    second: Num


def excess_moments(forecast: Forecasts, star: Forecasts, cells: Iterable[Cell]) -> Moments:
    """E[Y] and E[Y²] straight from the definition of Y, outcome by outcome."""
    first, second = [], []
    for x, a, reward, weight in cells:
        miss, star_miss = forecast[x][a] - reward, star[x][a] - reward
        y = miss * miss - star_miss * star_miss
        first.append(weight * y)
        second.append(y * y * weight)
    return Moments(total(first, 0), total(second, 0))
