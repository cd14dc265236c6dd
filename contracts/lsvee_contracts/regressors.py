"""The regressor class F, read one observation at a time."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation, Policy, Row, Survivors

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)


def greedy(row: Row) -> int:
    """π_f(x): the best action, ties to the first."""
    return row.index(max(row))


class Kinds(NamedTuple, Generic[Key]):
    """Regressors sorted by what they predict, so that each prediction is computed with once."""

    keys: tuple[Key, ...]
    """What each kind predicts."""
    first: tuple[int, ...]
    """The first regressor of each kind."""
    of: dict[int, int]
    """The kind of each regressor."""

    def by_regressor(self, values: Sequence[T]) -> dict[int, T]:
        """Hand each regressor the value of its kind."""
        if len(values) == 1:
            return dict.fromkeys(self.of, values[0])
        return dict(zip(self.of, map(values.__getitem__, self.of.values()), strict=True))


def kinds(F: Survivors, keys: Iterable[Key]) -> Kinds[Key]:
    """Sort the regressors `F` by their `keys`."""
    index: dict[Key, int] = {}
    labels = [index.setdefault(key, len(index)) for key in keys]
    first = dict(zip(reversed(labels), reversed(F), strict=True))
    return Kinds(
        tuple(index), tuple(first[kind] for kind in range(len(index))), dict(zip(F, labels, strict=True))
    )


def refine(base: Kinds[Key], F: Survivors, columns: Iterable[list[Q]]) -> Kinds[Key]:
    """Split the kinds wherever a column, which has one value for each of `F`, differs."""
    varying = [column for column in columns if column.count(column[0]) < len(column)]
    if not varying:
        return base
    split = kinds(F, zip(base.of.values(), *varying, strict=True))
    return Kinds(tuple(base.keys[key[0]] for key in split.keys), split.first, split.of)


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

    def _by_rows(self, F: Survivors, observations: tuple[Observation, ...]) -> Kinds[tuple[Row, ...]]:
        """Sort by f(x, ·) at each of the `observations`."""
        tables = [self.predict(x) for x in observations]
        return kinds(F, (tuple([table[f] for table in tables]) for f in F))

    def _by_values(self, F: Survivors, observations: tuple[Observation, ...]) -> Kinds[tuple[Q, ...]]:
        """Sort by f(x, π_f(x)) at each of the `observations`."""
        tables = [self.predict(x) for x in observations]
        return kinds(F, (tuple([max(table[f]) for table in tables]) for f in F))
