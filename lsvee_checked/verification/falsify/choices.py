"""The named choices from which a case is generated. Hypothesis makes each, and 0 is the simplest answer.

Any answers make a valid case. Because a choice keeps its name when others come and go, the climb can move
one number of a case and keep the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from random import Random
from typing import Any, TypeVar
from zlib import crc32

from hypothesis.strategies import SearchStrategy

from lsvee_checked.verification.falsify.cases import short
from lsvee_contracts.exact import Q

T = TypeVar("T")
_STEPS = 10**6


class Choice(SearchStrategy[int]):
    """`st.integers` with weights, and with a label by which a backend tells it from the other choices."""

    def __init__(self, name: str, least: int, most: int, weights: tuple[tuple[int, float], ...] = ()) -> None:
        super().__init__()
        self.name, self.least, self.most, self._weights = name, least, most, dict(weights) or None

    def calc_label(self) -> int:
        return crc32(self.name.encode())

    def do_draw(self, data: Any) -> int:
        return int(data.draw_integer(self.least, self.most, weights=self._weights))


_choice = lru_cache(4096)(Choice)


class Choices:
    """Asks `draw` for each choice once. Given a `layout`, it asks for those at once, and the rest are 0."""

    def __init__(self, draw: Callable[[Choice], int], layout: Iterable[Choice] | None = None) -> None:
        self._draw = draw if layout is None else lambda choice: 0
        self._answers = {choice.name: draw(choice) for choice in layout or ()}
        self.made: dict[Choice, int] = {}
        """The choices that were asked for, with their answers."""
        self.plain = self.rarely("plain", 2)
        """A plain case has none of the `unusual` features, and a choice of its own at each state."""
        self.digits = self.pick("digits", 1, 2, 3, 4, *[6] * (60 if self.plain else 10), 12)
        """The significant digits of generated numbers."""

    def _ask(self, name: str, least: int, most: int, weights: tuple[tuple[int, float], ...] = ()) -> int:
        if least == most:
            return least
        choice = _choice(name, least, most, weights)
        if name not in self._answers:
            self._answers[name] = self._draw(choice)
        return self.made.setdefault(choice, max(least, min(most, self._answers[name])))

    def pick(self, name: str, *options: T) -> T:
        """Choose an option. The first is the simplest, and repeats make one likelier."""
        return options[self._ask(name, 0, len(options) - 1)]

    def unusual(self, name: str, usual: T, *options: T) -> T:
        """Choose one of the `options`, or in a plain case take the `usual` value."""
        return usual if self.plain else self.pick(name, *options)

    def rarely(self, name: str, odds: int) -> bool:
        """Be true one time in `odds`."""
        return bool(self._ask(name, 0, 1, ((0, 1 - 1 / odds),)))

    def size(self, name: str, least: int, likeliest: int, usual: int, most: int) -> int:
        """Choose a size up to `usual` eleven times in twelve, and otherwise up to `most`."""
        few = {
            n - least: 1 / (1 + abs(n - likeliest)) for n in range(least, max(least, min(usual, most)) + 1)
        }
        more = {most: 0.003, 2 * usual + 2: 0.015, usual + 2: 0.015, usual + 1: 0.047}
        weights = {n - least: chance for n, chance in more.items() if least <= n <= most}
        weights |= {n: 0.919 * weight / sum(few.values()) for n, weight in few.items()}
        return least + self._ask(name, 0, max(0, most - least), tuple(weights.items())[:200])

    def offset(self, name: str) -> float:
        """Choose a number from −1 to 1, which is mostly 0."""
        return self._ask(f"{name} offset", -_STEPS, _STEPS, ((0, 0.8),)) / _STEPS

    def around(self, name: str, low: int | Q, high: int | Q, *notable: int | Q) -> Q:
        """Choose one of the `notable` values, or a number between it and `low` or `high`."""
        start, offset = self.pick(name, *notable), self.offset(name)
        end = high if offset > 0 else low
        return short(float(start) + abs(offset) * float(end - start), self.digits) if offset else Q(start)

    def number(self, name: str, low: float, high: float, *notable: int | Q) -> Q:
        """Do as `around` does, on a logarithmic scale."""
        start, offset = self.pick(name, *notable), self.offset(name)
        begin, end = float(start) or low, high if offset > 0 else low
        return short(begin * (end / begin) ** abs(offset), self.digits) if offset else Q(start)

    def stream(self, name: str) -> Random:
        """Seed the many entries of a large problem, which are not worth a choice each."""
        return Random(0 if self.plain else self._ask(name, 0, 99))
