"""Exact sums of many rationals."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar

from lsvee_contracts.exact import ZERO, Num

_T = TypeVar("_T", bound=Num)
_AT_ONCE = 16


def total(terms: Iterable[_T], zero: Any = ZERO) -> _T:
    """The sum, taken in a tree.

    With n distinct denominators a running sum soon has about n digits, and adding term by term costs n².
    """
    parts = list(terms)
    while len(parts) > _AT_ONCE:
        parts = [sum(parts[i : i + _AT_ONCE], zero) for i in range(0, len(parts), _AT_ONCE)]
    whole: _T = sum(parts, zero)
    return whole
