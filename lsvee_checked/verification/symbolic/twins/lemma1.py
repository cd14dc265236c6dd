"""Lemma 1, broken."""

from __future__ import annotations

from lsvee_checked.verification.symbolic.harnesses.lemma1 import ONE, Rewards, moments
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


def variance(forecast: int, star: int, quarters: int, phi: int) -> Check:
    """The bound lacks its 64φ².

    pre: 0 <= quarters <= 4
    pre: abs(4 * star - quarters * ONE) <= 4 * phi
    post: hold(_)
    """
    return lemma1_variance(*moments(forecast, star, quarters), 0)
