"""Lemma 1, broken."""

from __future__ import annotations

from lsvee_checked.verification.symbolic.harnesses.lemma1 import ONE, RARE_STARS, Rewards, moments
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.terms import Table, hold
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.claims.td_elim import lemma1_mean, lemma1_variance
from lsvee_contracts.estimators import excess_moments


def mean(forecast: Table, star: Table, rewards: Rewards) -> Check:
    """f*'s child estimates are taken for exact.

    pre: all(weight >= 0 for pair in rewards.odds for weight in pair)
    post: hold(_)
    """
    first = excess_moments(forecast, rewards.means, rewards.outcomes()).first
    return lemma1_mean(first, forecast, star, rewards.averaged())


def variance(forecast: int, star: int, quarters: int, rare: bool, phi: int) -> Check:
    """The bound is 2E[Y] + 4φ², which is true with one observation.

    pre: 0 <= quarters <= 4
    pre: not rare or (-ONE <= forecast <= ONE and star in RARE_STARS)
    pre: abs(4 * star - quarters * ONE) <= 4 * phi
    post: hold(_)
    """
    expected, spread = moments(forecast, star, quarters, rare)
    return lemma1_variance(expected / 16, spread, Ratio(phi * phi, 16 * ONE**2))
