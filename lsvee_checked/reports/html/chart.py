"""Line charts. Positions are percentages of the plot, so that labels keep their size at any width."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from lsvee_checked.reports import text


class Axis(NamedTuple):
    """`place` takes a value to a share of the axis, and `ticks` are such shares by their labels."""

    title: str
    place: Callable[[float], float]
    ticks: Mapping[str, float]


class Line(NamedTuple):
    """`style` is a class of the style sheet. With `steps`, each value lasts until the next."""

    label: str
    style: str
    points: Sequence[tuple[float, float]]
    steps: bool = False


class Chart(NamedTuple):
    x: Axis
    y: Axis
    lines: Sequence[Line]

    def path(self, line: Line) -> str:
        """In a box of 1,000 by 1,000. A line of one point has length zero, and its round cap shows."""
        (x, y), *rest = (
            (f"{1000 * self.x.place(x):.0f}", f"{1000 * (1 - self.y.place(y)):.0f}") for x, y in line.points
        )
        if line.steps:
            return f"M{x} {y}" + "".join(f"H{x}V{y}" for x, y in rest) + "H1000"
        return f"M{x} {y}h0" + "".join(f"L{x} {y}" for x, y in rest)


def _label(value: float) -> str:
    return f"{value:,.10g}" if abs(value) < 10**6 else text.size(int(value), exact_below=0)


def _axis(title: str, place: Callable[[float], float], marks: Iterable[float]) -> Axis:
    return Axis(title, place, {_label(mark): place(mark) for mark in marks})


def _stride(span: float, least: float) -> float:
    """A round one that gives at most five ticks."""
    power = 10 ** math.floor(math.log10(span / 5))
    return float(max(least, next(digit * power for digit in (1, 2, 5, 10, 20) if span < 5 * digit * power)))


def linear(title: str, low: float, high: float, whole: bool = True) -> Axis:
    span = high - low or 1
    stride = _stride(span, whole)
    marks = [i * stride for i in range(math.ceil(low / stride), math.floor(high / stride) + 1)]
    return _axis(title, lambda value: (value - low) / span, marks)


def logarithmic(title: str, top: int) -> Axis:
    """From 1 to `top`, which may be past the range of a float. 0 is drawn as 1."""
    base = 2 if top < 1000 else 10
    stride = int(_stride(span := math.log(top, base), 1))
    marks = [base**power for power in range(0, math.ceil(0.9 * span), stride)]
    return _axis(f"{title} (log scale)", lambda value: math.log(max(1, value), top), [*marks, top])
