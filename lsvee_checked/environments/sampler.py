"""Exact draws from finite distributions: single ones, and the counts of any number of them."""

from __future__ import annotations

import random
from bisect import bisect, bisect_left
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Generic, TypeVar

import numpy as np

from lsvee_checked.environments.binomial import Coin, binomial
from lsvee_contracts.exact import ZERO, Q

T = TypeVar("T")

_DENOMINATORS = 256
_GRID = 2**53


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
        self._cuts = list(accumulate(chances[:-1]))
        self._floors = [int(cut * _GRID) / _GRID for cut in self._cuts]

    def draw(self, uniform: Callable[[], float]) -> T:
        """Draw one. `uniform` gives 53 fair bits as a number in [0, 1), and is asked again near a cut."""
        if not self._cuts:
            return self._outcomes[0]
        i = bisect(self._floors, u := uniform())
        if i and self._floors[i - 1] == u:
            low, width = Q(u), Q(1, _GRID)
            while (i := bisect(self._cuts, low)) != bisect_left(self._cuts, low + width):
                low, width = low + width * Q(uniform()), width / _GRID
        return self._outcomes[i]


class Sampler:
    def __init__(self, rng: np.random.Generator) -> None:
        self._random = random.Random(rng.bytes(32))

    def fork(self) -> random.Random:
        """An independent stream, for draws that may be made later or never."""
        return random.Random(self._random.getrandbits(256))

    def counts(self, n: int, distribution: Distribution[T]) -> dict[T, int]:
        """How often each outcome comes up in n draws. Outcomes that never do are left out."""
        counts: dict[T, int] = {}
        bits = self._random.getrandbits
        if distribution.halves:
            coin, first, second = distribution.halves
            count = binomial(bits, n, coin)
            for share, half in ((count, first), (n - count, second)):
                counts |= self.counts(share, half) if share else {}
            return counts
        for outcome, coin in distribution.chain:
            if count := binomial(bits, n, coin):
                counts[outcome] = count
                n -= count
                if not n:
                    return counts
        counts[distribution.last] = n
        return counts
