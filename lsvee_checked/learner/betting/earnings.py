"""A second look at a finished run's returns, outside the checker. It changes no result, so it spends no δ."""

from __future__ import annotations

import math
import warnings
from collections import Counter
from collections.abc import Mapping

from lsvee_checked.errors import Notice
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import S

LEVEL = 1e-9
"""The most probability with which a run whose U is true gets the notice."""


class Earnings:
    """What each policy has earned, whether or not the strategy bet on it."""

    def __init__(self) -> None:
        self._episodes, self._totals = Counter[int](), Counter[int]()

    def add(self, f: int, returns: Mapping[int, int]) -> None:
        for total, count in returns.items():
            self._episodes[f] += count
            self._totals[f] += total * count

    def hold_against(self, upper: Q) -> None:
        """Chernoff's bound, with a share 1/(k(k + 1)·n(n + 1)) of the level for n episodes of policy k."""
        U = float(upper)
        for k, (f, n) in enumerate(self._episodes.items(), 1):
            if not 0 < U < (mean := self._totals[f] / (n * S)):
                continue
            divergence = sum(p * math.log(p / q) for p, q in ((mean, U), (1 - mean, 1 - U)) if p > 0)
            if n * divergence > math.log(k * (k + 1) * n * (n + 1) / LEVEL):
                warnings.warn(
                    f"do not trust the bound V* ≤ {U:.4g}: a policy earned {mean:.4g} on average in {n:,} "
                    "episodes, so the class seems to lack Q*. The strategy bet too little on those returns "
                    "for the checker to refute it",
                    Notice,
                    stacklevel=2,
                )
                return
