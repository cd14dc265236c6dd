"""Numbers and lists as Coq's terms, in the forms that Algorithm/Replay.v reads.

Only numbers go into a script, so a transcript cannot make Coq run anything of its own.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

from lsvee_contracts.exact import Q

T = TypeVar("T")

CHUNK = 500
"""Coq's parser recurses once for each item of a list."""


def listed(items: Iterable[str]) -> str:
    pieces = list(items)
    if len(pieces) <= CHUNK:
        return f"[{';'.join(pieces)}]"
    return f"(concat {listed(listed(pieces[i : i + CHUNK]) for i in range(0, len(pieces), CHUNK))})"


def words(numbers: Iterable[int]) -> str:
    """What `decode` reads back as these numbers, which are not negative."""

    def digits(number: int) -> Iterator[str]:
        while number >> 61:
            yield str(2 * (number % 2**61) + 1)
            number >>= 61
        yield str(2 * number)

    return listed(chain.from_iterable(map(digits, numbers)))


def signed(numbers: Iterable[int]) -> str:
    return words(2 * n if n >= 0 else -2 * n - 1 for n in numbers)


def rational(value: Q) -> str:
    return _fraction(int(value.numerator), int(value.denominator))


def _fraction(numerator: int, denominator: int) -> str:
    return f"(Qmake ({numerator:#x})%Z {denominator:#x}%positive)"


def natural(value: int) -> str:
    return f"(Z.to_nat {value}%Z)"


def over_one_denominator(values: Iterable[Q]) -> Callable[[Q], str]:
    """Sums with one denominator need no gcd, which is most of the time of a replay."""
    common = 1
    for denominator in {int(value.denominator) for value in values}:
        if (common := math.lcm(common, denominator)) >> 128:
            return rational
    return lambda value: _fraction(int(value * common), common)


def setting(H: int, K: int = 0, M: int = 0, N: int = 0, regressors: str = "(fun _ _ _ => 0%Q)") -> str:
    return f"(Build_setting {' '.join(map(natural, (H, K, M, N)))} {regressors})"


def positions(items: Iterable[T]) -> dict[T, int]:
    return {item: i for i, item in enumerate(dict.fromkeys(items))}
