"""Exact numbers: rationals, and the roots and logarithms that the paper's bounds need.

Nothing here rounds to decide. Sums of square roots are kept in closed form, so that √K·φ is a
rational and a tie is a tie. Anything else is enclosed between two rationals, and the enclosure is
narrowed until a comparison is settled. `sqrt`, `log` and `ceil` leave a solver's number to do the
operation itself, so that the solvers can run the schedules on symbols.
"""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Iterable, Iterator
from functools import cache, wraps
from numbers import Rational
from typing import Any, Protocol, Self, TypeAlias, TypeGuard, cast

import gmpy2
from gmpy2 import mpq

Q: TypeAlias = mpq
ZERO = Q(0)
ONE = Q(1)

_Interval: TypeAlias = tuple[Q, Q]
_FIRST_BITS = 64
_LAST_BITS = 1 << 16


class Num(Protocol):
    """What a formula may assume of a number: ints, rationals, `Real`s and solver terms all fit."""

    def __add__(self, other: Any, /) -> Any: ...
    def __radd__(self, other: Any, /) -> Any: ...
    def __sub__(self, other: Any, /) -> Any: ...
    def __rsub__(self, other: Any, /) -> Any: ...
    def __mul__(self, other: Any, /) -> Any: ...
    def __rmul__(self, other: Any, /) -> Any: ...
    def __truediv__(self, other: Any, /) -> Any: ...
    def __rtruediv__(self, other: Any, /) -> Any: ...
    def __neg__(self) -> Any: ...
    def __abs__(self) -> Any: ...
    def __float__(self) -> float: ...
    def __lt__(self, other: Any, /) -> bool: ...
    def __le__(self, other: Any, /) -> bool: ...
    def __gt__(self, other: Any, /) -> bool: ...
    def __ge__(self, other: Any, /) -> bool: ...


class Undecided(ArithmeticError):
    """Two differently written numbers agree to 65,536 bits. That does not prove them equal."""


def rational(value: object) -> Q:
    """Read a number as it is written: the float 0.1 is 1/10."""
    if isinstance(value, Q):
        return value
    if isinstance(value, Rational):
        return Q(int(value.numerator), int(value.denominator))
    return cast(Q, value) if isinstance(value, Symbolic) else Q(str(value))


def is_rounded(value: object) -> TypeGuard[float]:
    """Say whether it is a float of any kind. Arithmetic with one gives a float, which a check refuses."""
    return type(value) not in (Q, int) and isinstance(value, numbers.Real) and not isinstance(value, Rational)


class Symbolic:
    """A solver's number. A `Real` that meets one leaves the operation to it."""


class Real:
    """An irrational number that adds, multiplies and compares exactly. `low` ≤ it ≤ `high`."""

    __slots__ = ("_float", "high", "low")

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __init__(self) -> None:
        self.low, self.high = self.enclose(_FIRST_BITS)
        self._float: float | None = None

    def enclose(self, bits: int) -> _Interval:
        """Rationals on either side, computed with `bits` of precision."""
        raise NotImplementedError

    @property
    def width(self) -> float:
        """A bound on its distance from `low`, which is what `float` rounds."""
        return 2 * float(self.high - self.low)

    def __add__(self, other: object) -> Any:
        if isinstance(other, _EXACT):
            return _add(self, other)
        if is_rounded(other):
            return float(self) + other
        return NotImplemented if isinstance(other, Symbolic) else _add(self, _exact(other))

    __radd__ = __add__

    def __mul__(self, other: object) -> Any:
        if isinstance(other, _EXACT):
            return _multiply(self, other)
        if is_rounded(other):
            return float(self) * other
        return NotImplemented if isinstance(other, Symbolic) else _multiply(self, _exact(other))

    __rmul__ = __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __sub__(self, other: object) -> Any:
        if is_rounded(other):
            return float(self) - other
        return NotImplemented if isinstance(other, Symbolic) else self + -_exact(other)

    def __rsub__(self, other: object) -> Any:
        return -self + other

    def __truediv__(self, other: object) -> Any:
        if is_rounded(other):
            return float(self) / other
        return NotImplemented if isinstance(other, Symbolic) else self * _inverse(_exact(other))

    def __rtruediv__(self, other: Any) -> Any:
        return _inverse(self) * other

    def __pow__(self, exponent: int) -> Any:
        power: Any = math.prod([self] * abs(exponent))
        return power if exponent >= 0 else 1 / power

    def __lt__(self, other: object) -> bool:
        return NotImplemented if isinstance(other, Symbolic) else self._compare(other) < 0

    def __le__(self, other: object) -> bool:
        return NotImplemented if isinstance(other, Symbolic) else self._compare(other) <= 0

    def __gt__(self, other: object) -> bool:
        return NotImplemented if isinstance(other, Symbolic) else self._compare(other) > 0

    def __ge__(self, other: object) -> bool:
        return NotImplemented if isinstance(other, Symbolic) else self._compare(other) >= 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Symbolic):
            return NotImplemented
        return isinstance(other, Real | Rational) and self._compare(other) == 0

    def __float__(self) -> float:
        if self._float is None:
            self._float = float(self.low)
        return self._float

    def __ceil__(self) -> int:
        return next(int(math.ceil(a)) for a, b in self._narrowing() if math.ceil(a) == math.ceil(b))  # noqa: RUF046

    def __repr__(self) -> str:
        return f"{float(self):.12g}…"

    def _compare(self, other: object) -> int:
        if isinstance(other, Q):
            if other < self.low:
                return 1
            if other > self.high:
                return -1
        if isinstance(self, _Formula) and self.is_written_as(other):
            return 0
        difference = self - _exact(other)
        if isinstance(difference, Q):
            return (difference > 0) - (difference < 0)
        return next(1 if low > 0 else -1 for low, high in difference._narrowing() if low > 0 or high < 0)

    def _narrowing(self) -> Iterator[_Interval]:
        yield self.low, self.high
        bits = _FIRST_BITS
        while bits < _LAST_BITS or isinstance(self, _Surd):  # a surd is never rational, so this ends
            bits *= 2
            yield self.enclose(bits)
        raise Undecided(f"cannot settle a comparison near {self!r}")


Exact: TypeAlias = Q | Real
_EXACT = (Q, Real, int)


class _Surd(Real):
    """Σ c·√d. No two radicands have a square product, so the roots are linearly independent."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[int, Q]) -> None:
        self.terms = terms
        super().__init__()

    def enclose(self, bits: int) -> _Interval:
        low = high = ZERO
        for radicand, coefficient in self.terms.items():
            floor = gmpy2.isqrt(radicand << 2 * bits)
            ends = coefficient * Q(floor, 1 << bits), coefficient * Q(floor + 1, 1 << bits)
            low, high = low + min(ends), high + max(ends)
        return low, high


class _Formula(Real):
    """An operation on exact numbers, given as its interval version."""

    __slots__ = ("operands", "operation")

    def __init__(self, operation: Callable[..., _Interval], *operands: Exact) -> None:
        self.operation, self.operands = operation, operands
        super().__init__()

    def enclose(self, bits: int) -> _Interval:
        intervals = [
            (x, x) if isinstance(x, Q) else (x.low, x.high) if bits == _FIRST_BITS else x.enclose(bits)
            for x in self.operands
        ]
        return self.operation(bits, *intervals)

    def is_written_as(self, other: object) -> bool:
        return (
            isinstance(other, _Formula)
            and self.operation is other.operation
            and self.operands == other.operands
        )


def _remembered(operation: Callable[..., Exact]) -> Callable[..., Exact]:
    """Every call of a subroutine works out the same few bounds. A `Real` is known by its identity, and is
    kept with the result so that no other can take that identity.
    """
    known: dict[tuple[object, ...], tuple[Exact, object]] = {}

    @wraps(operation)
    def recall(a: Any, b: Any = None) -> Exact:
        key = (
            id(a) if isinstance(a, Real) else a.as_integer_ratio(),
            id(b) if b is None or isinstance(b, Real) else b.as_integer_ratio(),
        )
        if (found := known.get(key)) is None:
            if len(known) >= 1024:
                known.clear()
            operands = [_exact(x) for x in (a, b) if x is not None]
            found = known[key] = operation(*operands), operands
        return found[0]

    return recall


def sqrt(value: Num) -> Any:
    """√value: a rational when there is one."""
    if isinstance(value, _EXACT):
        return _root(value)
    if hasattr(value, "root"):
        return value.root()
    return math.sqrt(value) if is_rounded(value) else _root(_exact(value))


@_remembered
def _root(x: Exact) -> Exact:
    if x.high < 0 if isinstance(x, Real) else x < 0:
        raise ValueError(f"no square root of {x}")
    if isinstance(x, Real):
        return _Formula(_interval_sqrt, x)
    return _surd([(x.numerator * x.denominator, Q(1, x.denominator))])


def log(value: Num) -> Any:
    """The natural logarithm of a positive rational."""
    if isinstance(value, Q):
        return _logarithm(value)
    if hasattr(value, "logarithm"):
        return value.logarithm()
    return math.log(value) if is_rounded(value) else _logarithm(rational(value))


@_remembered
def _logarithm(x: Q) -> Exact:
    if x <= 0:
        raise ValueError(f"no logarithm of {x}")
    return ZERO if x == 1 else _Formula(_interval_log, x)


def exp(value: Num) -> Any:
    """e to the power `value`."""
    x = _exact(value)
    return ONE if isinstance(x, Q) and x == 0 else _Formula(_interval_exp, x)


def ceil(value: Num) -> int:
    """The least integer at or above `value`, as a Python int of any size."""
    if isinstance(value, Symbolic):
        return math.ceil(value)
    return operator.index(_exact(value).__ceil__())


def _exact(value: object) -> Exact:
    return value if isinstance(value, (Q, Real)) else Q(value) if type(value) is int else rational(value)


def _terms(x: Q | _Surd) -> list[tuple[int, Q]]:
    return [(1, x)] if isinstance(x, Q) else list(x.terms.items())


def _surd(terms: Iterable[tuple[int, Q]]) -> Exact:
    merged = {1: ZERO}
    for radicand, coefficient in terms:
        like = next((known for known in merged if gmpy2.is_square(known * radicand)), radicand)
        merged[like] = merged.get(like, ZERO) + coefficient * Q(gmpy2.isqrt(like * radicand), like)
    left = {radicand: coefficient for radicand, coefficient in merged.items() if coefficient}
    return _Surd(left) if left.keys() - {1} else merged[1]


@_remembered
def _add(a: Exact, b: Exact) -> Exact:
    if isinstance(a, Q | _Surd) and isinstance(b, Q | _Surd):
        return _surd(_terms(a) + _terms(b))
    return _Formula(_interval_add, a, b)


@_remembered
def _multiply(a: Exact, b: Exact) -> Exact:
    if isinstance(a, Q | _Surd) and isinstance(b, Q | _Surd):
        return _surd((d * e, c * k) for d, c in _terms(a) for e, k in _terms(b))
    if isinstance(b, Q) and not b:
        return ZERO
    return _Formula(_interval_multiply, a, b)


@_remembered
def _inverse(x: Exact) -> Exact:
    if isinstance(x, Q):
        return 1 / x
    if isinstance(x, _Surd) and len(x.terms) <= 2:
        first, *rest = x.terms.items()
        conjugate = _surd([first, *((d, -c) for d, c in rest)])
        return _multiply(conjugate, _inverse(_multiply(x, conjugate)))
    return _Formula(_interval_inverse, x)


def _interval_add(bits: int, a: _Interval, b: _Interval) -> _Interval:
    return a[0] + b[0], a[1] + b[1]


def _interval_multiply(bits: int, a: _Interval, b: _Interval) -> _Interval:
    products = a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1]
    return min(products), max(products)


def _interval_inverse(bits: int, a: _Interval) -> _Interval:
    if a[0] <= 0 <= a[1]:
        raise Undecided("cannot tell a divisor from zero")
    return 1 / a[1], 1 / a[0]


@cache
def _roundings(bits: int) -> tuple[gmpy2.context, gmpy2.context]:
    return (
        gmpy2.context(precision=bits, round=gmpy2.RoundDown),
        gmpy2.context(precision=bits, round=gmpy2.RoundUp),
    )


def _increasing(function: str, bits: int, a: _Interval) -> _Interval:
    """MPFR rounds correctly in the direction asked for, both the argument and the result."""
    low, high = (
        Q(getattr(rounding, function)(rounding.div(end.numerator, end.denominator)))
        for rounding, end in zip(_roundings(bits), a, strict=True)
    )
    return low, high


def _interval_sqrt(bits: int, a: _Interval) -> _Interval:
    return _increasing("sqrt", bits, (max(a[0], ZERO), a[1]))


def _interval_log(bits: int, a: _Interval) -> _Interval:
    return _increasing("log", bits, a)


def _interval_exp(bits: int, a: _Interval) -> _Interval:
    return _increasing("exp", bits, a)
