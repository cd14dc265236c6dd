"""The named choices from which a case is generated.

A generator asks for each choice by name, and any answer makes a valid case. The search can therefore
keep most of a case while it moves one number towards a bound, or makes one size smaller.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from random import Random
from typing import Any, NamedTuple, TypeAlias, TypeVar

from lsvee_contracts.exact import ZERO, Q

T = TypeVar("T")
Answers: TypeAlias = Mapping[str, int | Q]
Hints: TypeAlias = Mapping[str, object]
"""The values to choose, where `Answers` has their positions among the options."""
LARGEST = 10**9
"""As the hint for a size, the most that it can be."""
SIZES = {"H": "H", "K": "K", "M": "M", "N": "crowd", "X": "X"}
"""For each size, the choice that sets it."""


class Range(NamedTuple):
    """Where a number lies. The `notable` values, simplest first, may be outside."""

    low: float
    high: float
    notable: tuple[Q, ...]

    def at(self, fraction: float) -> Q:
        """On a logarithmic scale."""
        return short(self.low * (self.high / self.low) ** fraction, 2)


def short(value: float | Q, digits: int = 3) -> Q:
    """Rounded towards zero, so that a counterexample stays readable and on the inside of a threshold."""
    if not value:
        return ZERO
    unit = Q(10) ** (math.floor(math.log10(abs(float(value)))) + 1 - digits)
    return int(Q(value) / unit * (1 + Q(1, 10**14))) * unit


class Choices:
    """Answers as `given`, or else as the `hints` say, or else at random, or with no `rng` most simply."""

    def __init__(
        self, rng: Random | None = None, given: Answers | None = None, hints: Hints | None = None
    ) -> None:
        self._rng, self._given, self._hints = rng, given or {}, hints or {}
        self.answers: dict[str, int | Q] = {}
        """What was asked, in order. Of two whole answers, the smaller is the simpler."""
        self.ranges: dict[str, Range] = {}
        """Of the answers that are rational numbers."""

    def pick(self, name: str, *options: T) -> T:
        """Repeats make an option likelier."""
        if name not in self.answers:
            if name in self._given:
                option: Any = options[int(self._given[name]) % len(options)]
            elif name in self._hints and self._hints[name] in options:
                option = self._hints[name]
            else:
                option = options[self._uniform(len(options))]
            self.answers[name] = options.index(option)
        return options[int(self.answers[name])]

    def rarely(self, name: str, odds: int) -> bool:
        """True one time in `odds`."""
        return self.pick(name, *[False] * (odds - 1), True)

    def told(self, name: str) -> bool:
        """False unless it is given or hinted."""
        return bool(self.answers.setdefault(name, self._given.get(name, int(name in self._hints))))

    def whole(self, name: str, least: int, most: int, usual: int = 0) -> int:
        """At random it is at least `usual`, and each doubling is a little rarer than the last."""
        if name not in self.answers:
            if name in self._given:
                value = least + int(self._given[name])
            else:
                value = (
                    hint if isinstance(hint := self._hints.get(name), int) else self._size(least, most, usual)
                )
            self.answers[name] = max(0, min(value, most) - least)
        return least + int(self.answers[name])

    def number(self, name: str, low: float, high: float, *notable: int | Q) -> Q:
        if name not in self.answers:
            within = self.ranges[name] = Range(low, high, tuple(map(Q, notable)))
            value = self._given.get(name, self._hints.get(name))
            self.answers[name] = value if isinstance(value, int | Q) else self._number(within)
        return Q(self.answers[name])

    def stream(self, name: str) -> Random:
        """For the many entries of a large problem, which are not worth a choice each."""
        return Random(self.whole(name, 0, 99))

    def _uniform(self, count: int) -> int:
        return self._rng.randrange(count) if self._rng else 0

    def _size(self, least: int, most: int, usual: int) -> int:
        if not self._rng or not least < usual < most:
            return least + self._uniform(most - least + 1)
        return round(usual * math.pow(most / usual, self._rng.random() ** 1.25))

    def _number(self, within: Range) -> Q:
        if self._rng and self._rng.random() < 0.3:
            return within.at(self._rng.random())
        return within.notable[self._uniform(len(within.notable))]
