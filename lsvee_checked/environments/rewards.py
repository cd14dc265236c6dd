"""Reward distributions that many problems have."""

from __future__ import annotations

from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Reward

NOTHING: Reward = ((ZERO, ONE),)


def bernoulli(chance: Q, value: Q = ONE) -> Reward:
    """`value` with probability `chance`, otherwise 0."""
    return tuple((v, p) for v, p in ((value, chance), (ZERO, 1 - chance)) if p) if value else NOTHING
