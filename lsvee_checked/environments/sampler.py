"""Multinomial counts for any n, at a cost that does not grow with n.

numpy's binomial loses its low bits and then its variance as n nears 2⁶³, and its multinomial can
fill a cell of probability 0. So counts are Python ints, empty cells are dropped, conditional
probabilities are exact, and each binomial goes one of three ways:

- variance ≥ 2³⁰: a normal with its skewness corrected (Cornish-Fisher), rounded about the exact
  mean. Its total variation distance from the binomial is of the order of 1/variance.
- otherwise, n ≤ 2³⁴: numpy. Its tails have up to about 10⁻⁴ too much mass (benchmarks/sampler.py),
  and its rounding errors are about n·2⁻⁵³.
- otherwise: thinned to about 2³² trials the first way, then finished the second.
"""

from __future__ import annotations

import math
import random
from bisect import bisect
from collections.abc import Callable, Iterable
from itertools import accumulate, chain, repeat
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from lsvee_contracts.exact import ZERO, Q

T = TypeVar("T")

_NORMAL_VARIANCE = 2.0**30
_NUMPY_TRIALS = 2**34
_THINNED = 2**32
_DENOMINATORS = 256


class Coin(NamedTuple):
    """A probability p ≤ 1/2, exact and as a float. `flipped` if it stands for 1 − p."""

    numerator: int
    denominator: int
    p: float
    flipped: bool

    @classmethod
    def of(cls, chance: Q) -> Coin:
        p = min(chance, 1 - chance)
        return cls(int(p.numerator), int(p.denominator), float(p), p != chance)


class Distribution(Generic[T]):
    """Outcomes in proportion to their weights, as a chain of coins.

    Each coin of a chain would carry the denominators of all that follow it. So where there are many, one
    coin chooses between two `halves`.
    """

    def __init__(self, weighted: Iterable[tuple[T, Q]]) -> None:
        positive = [(outcome, weight) for outcome, weight in weighted if weight > 0]
        self.halves: tuple[Coin, Distribution[T], Distribution[T]] | None = None
        self.chain: list[tuple[T, Coin]] = []
        self.last = positive[-1][0]
        if len(positive) > _DENOMINATORS and len({w.denominator for _, w in positive}) > _DENOMINATORS:
            first, second = (
                Distribution(half)
                for half in (positive[: len(positive) // 2], positive[len(positive) // 2 :])
            )
            self.weight: Q = first.weight + second.weight
            self.halves = Coin.of(first.weight / self.weight), first, second
            return
        self.weight = left = sum((weight for _, weight in positive), ZERO)
        for outcome, weight in positive[:-1]:
            self.chain.append((outcome, Coin.of(weight / left)))
            left -= weight


class Intervals(Generic[T]):
    """Outcomes laid along [0, 1) by their probabilities, for single draws."""

    def __init__(self, law: Iterable[tuple[T, Q]]) -> None:
        self._outcomes: tuple[T, ...]
        self._outcomes, chances = zip(*law, strict=True)
        self._cuts = [float(cut) for cut in accumulate(chances[:-1])]

    def draw(self, uniform: Callable[[], float]) -> T:
        return self._outcomes[bisect(self._cuts, uniform()) if self._cuts else 0]


def rounded_normal(z: float, deviation: float, p: float, fraction: float) -> int:
    """The binomial's quantile at the normal quantile z, less the whole part of its mean."""
    return math.floor(deviation * z + (1 - 2 * p) * (z * z - 1) / 6 + fraction + 0.5)


class Sampler:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._random = random.Random(rng.bytes(32))
        self._normals = chain.from_iterable(rng.standard_normal(64).tolist() for _ in repeat(None))

    def fork(self) -> random.Random:
        """An independent stream, for draws that may be made later or never."""
        return random.Random(self._random.getrandbits(256))

    def counts(self, n: int, distribution: Distribution[T]) -> dict[T, int]:
        """How often each outcome comes up in n draws. Outcomes that never do are left out."""
        counts: dict[T, int] = {}
        if distribution.halves:
            coin, first, second = distribution.halves
            count = self.binomial(n, coin)
            for share, half in ((count, first), (n - count, second)):
                counts |= self.counts(share, half) if share else {}
            return counts
        for outcome, coin in distribution.chain:
            if count := self.binomial(n, coin):
                counts[outcome] = count
                n -= count
                if not n:
                    return counts
        counts[distribution.last] = n
        return counts

    def binomial(self, n: int, coin: Coin) -> int:
        numerator, denominator, p, flipped = coin
        variance = n * p * (1 - p)
        if variance >= _NORMAL_VARIANCE:
            whole, rest = divmod(n * numerator, denominator)
            deviation = math.sqrt(variance)
            count = whole + rounded_normal(next(self._normals), deviation, p, rest / denominator)
            if width := int(deviation) >> 30:  # a float cannot reach every integer, so fill the gaps
                count += self._random.randint(-width, width)
        elif n <= _NUMPY_TRIALS:
            count = int(self._rng.binomial(n, p))
        else:
            trials = self.binomial(n, Coin.of(Q(_THINNED, n)))
            count = int(self._rng.binomial(trials, numerator * n / (denominator * _THINNED)))
        return n - count if flipped else count
