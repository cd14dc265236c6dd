"""A rational number that CrossHair can follow."""

from __future__ import annotations


class Ratio:
    """`top`/`bottom`, never reduced, so that a formula that divides runs on symbolic integers.

    `Fraction` takes a gcd, whose loop has no last path, and CrossHair cannot see into gmpy2.
    """

    def __init__(self, top: int, bottom: int = 1) -> None:
        """CrossHair reads the next line when it makes a symbolic argument of this type.

        pre: bottom > 0
        """
        if bottom <= 0:
            raise ValueError(f"the bottom of a Ratio must be positive, not {bottom}")
        self.top, self.bottom = top, bottom

    def __add__(self, other: Ratio | int) -> Ratio:
        if not isinstance(other, Ratio):
            return _of(self.top + other * self.bottom, self.bottom)
        if other.bottom is self.bottom:  # keeps the degree down, and unlike == does not branch
            return _of(self.top + other.top, self.bottom)
        return _of(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __mul__(self, other: Ratio | int) -> Ratio:
        if isinstance(other, Ratio):
            return _of(self.top * other.top, self.bottom * other.bottom)
        return _of(self.top * other, self.bottom)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Ratio:
        return _of(-self.top, self.bottom)

    def __abs__(self) -> Ratio:
        return _of(abs(self.top), self.bottom)

    def __sub__(self, other: Ratio | int) -> Ratio:
        return self + -other

    def __rsub__(self, other: int) -> Ratio:
        return -self + other

    def __truediv__(self, other: Ratio | int) -> Ratio:
        return self * (1 / (other if isinstance(other, Ratio) else _of(other, 1)))

    def __rtruediv__(self, other: int) -> Ratio:
        if self.top > 0:
            return _of(other * self.bottom, self.top)
        if self.top < 0:
            return _of(-other * self.bottom, -self.top)
        raise ZeroDivisionError("division by a Ratio of 0")

    def __lt__(self, other: Ratio | int) -> bool:
        return (self - other).top < 0

    def __le__(self, other: Ratio | int) -> bool:
        return (self - other).top <= 0

    def __gt__(self, other: Ratio | int) -> bool:
        return (self - other).top > 0

    def __ge__(self, other: Ratio | int) -> bool:
        return (self - other).top >= 0

    def __eq__(self, other: object) -> bool:
        return hasattr(other, "__float__") and (self - other).top == 0  # type: ignore[operator]

    def __bool__(self) -> bool:
        return bool(self.top)

    def __float__(self) -> float:
        return self.top / self.bottom

    def __repr__(self) -> str:
        return f"Ratio({self.top}, {self.bottom})"


def _of(top: int, bottom: int) -> Ratio:
    """Skips the test of `bottom`, which would cost a call of the solver at every operation."""
    ratio = object.__new__(Ratio)
    ratio.top, ratio.bottom = top, bottom
    return ratio
