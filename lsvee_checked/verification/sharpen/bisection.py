"""Bisection over simple fractions, so that a threshold such as 64/3 comes out as itself."""

from __future__ import annotations

from collections.abc import Callable

from lsvee_contracts.exact import Q


def simplest_between(low: Q, high: Q) -> Q:
    """The fraction with the least denominator strictly between two that are 0 or more."""
    whole = low.numerator // low.denominator
    if whole + 1 < high:
        return Q(whole + 1)
    if low == whole:
        rest = 1 / (high - whole)
        return whole + Q(1, rest.numerator // rest.denominator + 1)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


def farthest(test: Callable[[Q], bool], passed: Q, failed: Q, precision: Q) -> Q:
    """A value that passed the `test`, within a share `precision` of one that failed it."""
    least_gap = precision * precision * max(passed, failed)  # for a threshold at 0
    while abs(passed - failed) > max(precision * max(passed, failed), least_gap):
        low, high = sorted((passed, failed))
        quarter = (high - low) / 4
        value = simplest_between(low + quarter, high - quarter)
        passed, failed = (value, failed) if test(value) else (passed, value)
    value = simplest_between(*sorted((passed, failed)))
    return value if value.denominator < passed.denominator and test(value) else passed
