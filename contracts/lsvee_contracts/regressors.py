"""The regressor class F, read one observation at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

from lsvee_contracts.exact import Q
from lsvee_contracts.partition import Partition, sort
from lsvee_contracts.protocol import Observation, Policy, Row, Survivors


def greedy(row: Row) -> int:
    """π_f(x): the best action, ties to the first."""
    return row.index(max(row))


class Regressors:
    """N named functions from an observation and an action to a rational.

    `predict(x)` gives every regressor's row at x. `remember` is how many sortings to keep; use 0
    when observations seldom repeat.
    """

    def __init__(
        self, names: Sequence[str], predict: Callable[[Observation], Sequence[Row]], remember: int = 256
    ) -> None:
        self.names = tuple(names)
        self.predict = predict
        self.by_rows = lru_cache(remember)(self._by_rows)
        self.by_values = lru_cache(remember)(self._by_values)

    def policy(self, f: int) -> Policy:
        """π_f."""
        return Policy(f, lambda x: greedy(self.predict(x)[f]))

    def _by_rows(
        self, F: Survivors, observations: tuple[Observation, ...]
    ) -> tuple[Partition, tuple[tuple[Row, ...], ...]]:
        """Sort by f(x, ·) at each of the `observations`."""
        tables = [self.predict(x) for x in observations]
        return sort(F, (tuple([table[f] for table in tables]) for f in F))

    def _by_values(
        self, F: Survivors, observations: tuple[Observation, ...]
    ) -> tuple[Partition, tuple[tuple[Q, ...], ...]]:
        """Sort by f(x, π_f(x)) at each of the `observations`."""
        tables = [self.predict(x) for x in observations]
        return sort(F, (tuple([max(table[f]) for table in tables]) for f in F))
