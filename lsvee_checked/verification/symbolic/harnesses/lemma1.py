"""Lemma 1. A forecast is f(x, a) − V̂^f(p∘a), and `star` is that of f*."""

from typing import NamedTuple

from lsvee_checked.verification.symbolic.harnesses.shared import Bug, Table, hold
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.claims.td_elim import lemma1_mean, lemma1_variance
from lsvee_contracts.estimators import Cell, excess_moments

ONE = 10**6
"""The bound on the variance is not homogeneous, so its arguments are in millionths."""
RARE_STARS = (-ONE, 0, ONE)
"""f*'s forecast at a rare observation. With it free too, z3 does not finish."""


class Rewards(NamedTuple):
    """Two-valued rewards. `odds[x]` are the weights of the lower and the higher value at observation x."""

    means: Table
    gaps: Table
    odds: Table

    def outcomes(self) -> list[Cell]:
        return [
            (x, a, self.means[x][a] + step * self.gaps[x][a], weight)
            for x, (low, high) in enumerate(self.odds)
            for a in range(2)
            for step, weight in ((-high, low), (low, high))
        ]

    def averaged(self) -> list[Cell]:
        return [(x, a, self.means[x][a], sum(self.odds[x])) for x in range(2) for a in range(2)]


def moments(forecast: int, star: int, quarters: int, rare: bool) -> tuple[Ratio, Ratio]:
    """E[Y] and Var Y, where the reward is 1 with probability `quarters`/4, and otherwise 0.

    If `rare`, that is at an observation of probability 1/100, and f agrees with f* at the other. Y varies
    most between observations, so a harness with only one would confirm bounds that are false.
    """
    wins = next(n for n in range(5) if n == quarters)  # one path each keeps the degree down
    others = 396 if rare else 0
    if rare:
        star = next(n for n in RARE_STARS if n == star)
    cells = [(0, 0, 0, 4 - wins), (0, 0, ONE, wins), (1, 0, 0, others)]
    first, second = excess_moments([[forecast], [0]], [[star], [0]], cells)
    expected = first * Ratio(1, (4 + others) * ONE**2)
    return expected, second * Ratio(1, (4 + others) * ONE**4) - expected * expected


def mean(forecast: Table, star: Table, rewards: Rewards, bug: Bug = False) -> Check:
    """The identity for E[Y].

    pre: all(weight >= 0 for pair in rewards.odds for weight in pair)
    post: hold(_)
    """
    if bug:  # one witness is enough, and with free odds z3 does not always find one
        rewards = rewards._replace(odds=((1, 1), (1, 1)))
    first = excess_moments(forecast, rewards.means if bug else star, rewards.outcomes()).first
    return lemma1_mean(first, forecast, star, rewards.averaged())


def variance(forecast: int, star: int, quarters: int, rare: bool, phi: int, bug: Bug = False) -> Check:
    """The bound on Var Y.

    pre: 0 <= quarters <= 4
    pre: not rare or (-ONE <= forecast <= ONE and star in RARE_STARS)
    pre: abs(4 * star - quarters * ONE) <= 4 * phi
    post: hold(_)
    """
    (expected, spread), less = moments(forecast, star, quarters, rare), 16 if bug else 1
    return lemma1_variance(expected / less, spread, Ratio(phi * phi, less * ONE**2))
