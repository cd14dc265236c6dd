"""How large a generated problem is. Most are tiny, and the rest are large in one direction."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from lsvee_checked.verification.falsify.choices import Choices


class Sizes(NamedTuple):
    """The paper's sizes, and `X` observations in each state."""

    H: int
    K: int
    M: int
    N: int
    X: int


class Limits(NamedTuple):
    """The most that each size can be in a `small` problem, and in one that is `large` in some way."""

    small: Sizes
    large: Mapping[str, Sizes] = {}

    @property
    def largest(self) -> Sizes:
        return Sizes(*map(max, zip(self.small, *self.large.values(), strict=True)))


def draw_sizes(choose: Choices, limits: Limits, large: bool, least: Sizes) -> Sizes:
    """N is drawn with the rivals, so here it is the limit."""
    way = choose.pick("large", "", *list(limits.large) * 4) if large and limits.large else ""
    most = limits.large[way] if way else limits.small

    def size(name: str) -> int:
        low, small, high = (getattr(sizes, name) for sizes in (least, limits.small, most))
        usual = small + 1 if high > small else 0
        return choose.whole(name, min(low, high), high, usual)

    return Sizes(size("H"), size("K"), size("M"), most.N, size("X"))
