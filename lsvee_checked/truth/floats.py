"""Arrays of floats that carry a proved bound on their distance from the exact numbers.

A conversion or an operation is off by at most 2⁻⁵² of its result, and by 1e-300 where it underflows. Each
operation adds that to what the errors of its operands can cause. A comparison is true only where twice
the bound leaves no doubt; the factor covers the rounding of the bound itself. The claims' own predicates
run on these arrays, and whatever they leave in doubt is settled in rationals.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsvee_contracts.exact import Real

_UNIT = 2.0**-52
_TINY = 1e-300


class Floats:
    """No entry of `array` is larger than `size`, or further than `error` from the number it stands for."""

    __slots__ = ("array", "error", "size")

    def __init__(self, array: Any, size: float, error: float) -> None:
        """`error` is from before the last rounding."""
        self.array, self.size, self.error = array, size, error + _UNIT * size + _TINY

    @classmethod
    def of(cls, numbers: Any) -> Floats:
        """From nested sequences of rationals."""
        array = np.asarray(numbers, dtype=float)
        return cls(array, float(abs(array).max()), 0.0)

    @classmethod
    def number(cls, value: Any) -> Floats:
        if type(value) is Floats:
            return value
        rounded = float(value)
        return cls(rounded, abs(rounded), value.width if isinstance(value, Real) else 0.0)

    @classmethod
    def columns(cls, parts: list[Floats]) -> Floats:
        array = np.array([part.array for part in parts]).T
        return cls(array, max(part.size for part in parts), max(part.error for part in parts))

    def item(self, i: int) -> Floats:
        return Floats(self.array.item(i), self.size, self.error)

    def take(self, places: NDArray[np.integer[Any]]) -> Floats:
        """Along the first axis, which stays the innermost in memory: sums over the others are then quick."""
        return Floats(self.array.T.take(places, axis=-1).T, self.size, self.error)

    def max(self, axis: int) -> Floats:
        return Floats(self.array.max(axis), self.size, self.error)

    def __add__(self, other: Any) -> Floats:
        other = Floats.number(other)
        return Floats(self.array + other.array, self.size + other.size, self.error + other.error)

    def __sub__(self, other: Any) -> Floats:
        other = Floats.number(other)
        return Floats(self.array - other.array, self.size + other.size, self.error + other.error)

    def __mul__(self, other: Any) -> Floats:
        other = Floats.number(other)
        error = self.error * other.size + other.error * self.size + self.error * other.error
        return Floats(self.array * other.array, self.size * other.size, error)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Any) -> Floats:
        return Floats.number(other) - self

    def __neg__(self) -> Floats:
        return Floats(-self.array, self.size, self.error)

    def __abs__(self) -> Floats:
        return Floats(abs(self.array), self.size, self.error)

    def __le__(self, other: Any) -> NDArray[np.bool_]:
        """Where it is certainly no larger."""
        room = Floats.number(other) - self
        certain: NDArray[np.bool_] = room.array > 2 * room.error
        return certain

    def sum(self, axis: int) -> Floats:
        """In whatever order they are added, n terms go through fewer than n roundings each."""
        n = self.array.shape[axis]
        return Floats(self.array.sum(axis), n * self.size, n * (self.error + n * _UNIT * self.size))

    def mean(self, weights: list[float]) -> Floats:
        """Over the last axis. The `weights` are rounded from numbers, none negative, that sum to 1."""
        return Floats(self.array @ weights, self.size, self.error + (len(weights) + 2) * _UNIT * self.size)

    def root(self) -> Floats:
        """|√a − √b| ≤ √|a − b|, and raising a float to 0 only brings it nearer to a number with a root."""
        return Floats(np.sqrt(np.maximum(self.array, 0.0)), math.sqrt(self.size), math.sqrt(self.error))
