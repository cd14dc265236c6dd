"""How large a problem may be. The limits sit well above real use, so that a mistake is refused quickly."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, zip_longest
from operator import mul

import gmpy2

from lsvee_checked.errors import UsageError
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem

MAX_HORIZON = 10_000
MAX_TABLE = 4_000_000
MAX_PAIRS = 20_000_000
MAX_LEVEL_PAIRS = 4_000_000
MAX_N_DIGITS = 4_000  # Python will not print an integer much longer
MAX_DENOMINATOR_DIGITS = 100_000
MAX_FORCED = 10**30


def digits(number: Q) -> int:
    """At least the length of `number` written as a fraction, and at most a few more."""
    return (number.numerator.bit_length() + number.denominator.bit_length()) * 30_103 // 100_000 + 4


def check_size(horizon: int, observations: int, actions: int, regressors: int) -> None:
    if horizon > MAX_HORIZON:
        raise UsageError(f"{horizon:,} levels are past the limit of {MAX_HORIZON:,}")
    if observations * actions * max(1, regressors) > MAX_TABLE:
        raise UsageError(
            f"a table of {observations:,} observations × {actions:,} actions × {max(1, regressors):,} "
            f"regressors is past the limit of {MAX_TABLE:,} values"
        )


def check_product(widths: Sequence[int], observations: Sequence[int], actions: int) -> None:
    """Refuse a product class that is too large, given each level's factors and observations."""
    pairs = [here * ahead for here, ahead in pairwise([*widths, 1])]
    h = pairs.index(max(pairs))
    if pairs[h] > MAX_LEVEL_PAIRS:
        raise UsageError(
            f"level {h + 1} and the next have {pairs[h]:,} pairs of factors, past the limit of "
            f"{MAX_LEVEL_PAIRS:,} a level"
        )
    if sum(pairs) > MAX_PAIRS:
        raise UsageError(
            f"the levels have {sum(pairs):,} pairs of factors, past the limit of {MAX_PAIRS:,} in all"
        )
    if (size := sum(map(math.log10, widths))) > MAX_N_DIGITS:
        raise UsageError(f"about 1e{size:.0f} regressors are past the limit of 1e{MAX_N_DIGITS}")
    if (values := actions * sum(map(mul, widths, observations))) > MAX_TABLE:
        raise UsageError(
            f"the factors have {values:,} values (observations × actions × factors), past the limit of "
            f"{MAX_TABLE:,}"
        )


def check_magnitudes(problem: Problem) -> None:
    """Refuse a forced run's huge values, since reports show their powers as floats."""
    rewards = (r for state in problem.states for e in state.emissions for law in e.rewards for r, _ in law)
    predictions = (value for x in range(len(problem.table)) for value in problem.column(x).values)
    if max(map(abs, chain(rewards, predictions))) > MAX_FORCED:
        raise UsageError("a reward or a regressor's value is past the limit of ±1e30 for a forced run")


def check_denominators(groups: Iterable[Iterable[Q]], what: str) -> None:
    """Refuse numbers whose exact sums would be huge: the groups' common denominators, multiplied."""
    room = MAX_DENOMINATOR_DIGITS * 10 // 3
    for group in groups:
        parts = list({number.denominator for number in group})
        # In pairs, for the reason that `total` gives.
        while len(parts) > 1 and max(parts).bit_length() <= room:
            parts = [gmpy2.lcm(a, b) for a, b in zip_longest(parts[::2], parts[1::2], fillvalue=1)]
        room -= max(parts, default=1).bit_length()
        if room < 0:
            raise UsageError(
                f"{what} need a common denominator past the limit of {MAX_DENOMINATOR_DIGITS:,} digits"
            )
