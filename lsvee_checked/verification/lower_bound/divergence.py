"""The two laws that Theorem 2 compares, listed outcome by outcome for every deterministic algorithm.

Under P_0 and P_i every arm but i pays alike. So the laws of the T rewards depend only on the
histories after which the algorithm pulls i. There are 2^T − 1 histories, and listing every subset
of them covers every algorithm on any number of arms.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from lsvee_contracts.exact import ONE, ZERO, Q, log
from lsvee_contracts.lower_bounds import arm_mean


class Comparison(NamedTuple):
    """P_0 against P_i, for one algorithm of T pulls."""

    T: int
    pulls: Q
    """E_0[N_i]."""
    distance: Q
    """The total variation: half the sum of |P_i − P_0|."""
    advantage: Q
    """P_i[answer i] − P_0[answer i], for the final answers that make it largest."""
    ratios: Q
    """The product of P_0/P_i over the 2^T reward sequences."""

    @property
    def divergence(self) -> Any:
        """KL(P_0 ‖ P_i). P_0 is uniform, so it is the mean of the logarithms."""
        return log(self.ratios) / 2**self.T

    def divergence_in(self, base: Q) -> Any:
        """The divergence in units of log(`base`): a rational when it can be, so that a tie is decided."""
        power = 2 * log(self.ratios) / log(base)
        whole = math.ceil(power - Q(1, 2))
        return (Q(whole) if base**whole == self.ratios**2 else power) / 2 ** (self.T + 1)


def algorithms(T: int) -> int:
    """Count the algorithms of T pulls that are listed."""
    return 1 << ((1 << T) - 1)


def _laws(T: int, gap: Q) -> Iterator[tuple[Q, list[Q]]]:
    """For each algorithm, E_0[N_i] and P_i of each reward sequence: a first pull, then two algorithms."""
    if not T:
        yield ZERO, [ONE]
        return
    for (pulls_0, after_0), (pulls_1, after_1) in product(_laws(T - 1, gap), repeat=2):
        for pulls_i in (False, True):
            win = arm_mean(pulls_i, gap)
            lose = 1 - win
            yield pulls_i + (pulls_0 + pulls_1) / 2, [lose * p for p in after_0] + [win * p for p in after_1]


@lru_cache(32)
def comparisons(T: int, gap: Q) -> tuple[Comparison, ...]:
    """The distinct comparisons that algorithms of T pulls give."""
    uniform = Q(1, 2**T)
    found = set()
    for pulls, law in _laws(T, gap):
        excess = [p - uniform for p in law]
        distance = sum(map(abs, excess), ZERO) / 2
        advantage = sum([e for e in excess if e > 0], ZERO)
        found.add(Comparison(T, pulls, distance, advantage, uniform ** len(law) / math.prod(law, start=ONE)))
    return tuple(sorted(found))
