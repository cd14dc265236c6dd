"""Numbers as users write and read them: taken exactly and within limits, and marked when rounded."""

from __future__ import annotations

import operator
import re
import reprlib
from fractions import Fraction
from functools import lru_cache
from numbers import Number, Rational
from typing import Any

from lsvee_checked.errors import UsageError
from lsvee_contracts.exact import Q, Real, rational

MAX_DIGITS = 20_000
MAX_EXPONENT = 1_000

_FRACTION = re.compile(r"[+-]?\d+ ?/ ?\d+", re.ASCII)
_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?", re.ASCII)


def read_number(value: object, what: str = "") -> Q:
    """A rational from a number or from text such as "1/3", "0.25" or "1e-3". The float 0.1 is 1/10."""
    try:
        if isinstance(value, str):
            return _parse(value.strip())
        if isinstance(value, Q):
            return value
        if isinstance(value, bool) or not isinstance(value, Number):
            raise UsageError(f"expected a number, not {reprlib.repr(value)}")
        return rational(value) if isinstance(value, Rational) else _parse(str(value))
    except UsageError as error:
        raise UsageError(f"{what}: {error}" if what else str(error)) from None


def _parse(text: str) -> Q:
    if len(text) > MAX_DIGITS:
        raise UsageError(f"a number of {len(text):,} characters is past the limit of {MAX_DIGITS:,} digits")
    try:
        return (
            Q(text.removeprefix("+").replace(" ", "")) if _FRACTION.fullmatch(text) else _parse_decimal(text)
        )
    except ZeroDivisionError:
        raise UsageError(f"{reprlib.repr(text)} divides by zero") from None


@lru_cache(4096)
def _parse_decimal(text: str) -> Q:
    if not (match := _DECIMAL.fullmatch(text)):
        raise UsageError(f'{reprlib.repr(text)} is not a finite number; write it like 0.25, 1e-3 or "1/3"')
    sign, whole, decimals, exponent = match.groups("")
    if abs(power := Q(exponent.lstrip("+") or 0)) > MAX_EXPONENT:
        raise UsageError(f"the exponent of {reprlib.repr(text)} is past the limit of ±{MAX_EXPONENT}")
    size = Q(whole + decimals) * Q(10) ** (int(power) - len(decimals))
    return -size if sign == "-" else size


def read_whole(value: Any, what: str, least: int) -> int:
    if not hasattr(value, "__index__") or value < least:
        raise UsageError(f"{what} must be a whole number, {least} or more, not {value!r}")
    return operator.index(value)


def read_seconds(value: object) -> float:
    seconds = read_number(value, "seconds")
    if not 0 < seconds <= 10**6:
        raise UsageError(f"seconds must be above 0 and at most 1e6, not {value}")
    return float(seconds)


def as_fraction(value: Q) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


def decimal(number: Any, digits: int = 8) -> str:
    """Write so many digits, and mark a number that has more."""
    if abs(number) > 1e300:
        return "≈∞" if number > 0 else "≈-∞"
    text = f"{float(number):.{digits}g}"
    return text if isinstance(number, Q | Fraction | int) and _parse(text) == number else f"≈{text}"


def show(value: object, digits: int = 12) -> str:
    """One side of a claim: exact when that is short, and otherwise marked as rounded."""
    if isinstance(value, Q | Fraction | int) and not isinstance(value, bool):
        exact = str(rational(value))
        return exact if len(exact) <= 2 * digits else decimal(value, digits)
    if isinstance(value, Real):
        return f"≈{float(value):.{digits}g}"
    brief = reprlib.Repr()
    brief.maxother = brief.maxstring = 300
    return brief.repr(value)


def sides(measured: object, bound: object) -> tuple[str, str]:
    """Write two sides alike: as short fractions, or else as decimals with enough digits to differ."""
    exact = show(measured), show(bound)
    numbers = [side for side in (measured, bound) if isinstance(side, Q | Fraction | int | Real)]
    if len(numbers) < 2 or max(map(len, exact)) <= 7 or "∞" in "".join(exact):
        return exact
    left, right = map(float, numbers)
    digits = next((n for n in range(4, 17) if f"{left:.{n}g}" != f"{right:.{n}g}"), 12)
    return decimal(measured, digits), decimal(bound, digits)
