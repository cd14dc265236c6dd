"""Exact sums of many rationals."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from lsvee_contracts.exact import ZERO, Q

AT_ONCE = 16


def total(terms: Iterable[Any], zero: Any = ZERO) -> Q:
    """The sum, taken in a tree.

    With n distinct denominators a running sum soon has about n digits, and adding term by term costs n².
    """
    parts = list(terms)
    while len(parts) > AT_ONCE:
        parts = [sum(parts[i : i + AT_ONCE], zero) for i in range(0, len(parts), AT_ONCE)]
    whole: Q = sum(parts, zero)
    return whole
