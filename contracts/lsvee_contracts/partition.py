"""Regressors that predict alike are of one *kind*, and are computed with once.

Everything here is immutable and is built through a cache, so that equal things are nearly always the
same object. A call then costs time in the number of kinds, and not in the number of regressors.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from lsvee_contracts.exact import Q, rational
from lsvee_contracts.protocol import Survivors

Key = TypeVar("Key", bound=Hashable)
_REMEMBERED = 256


class Partition:
    """The regressors `F` in kinds: `of[f]` is f's kind, and `first` holds the first regressor of each."""

    __slots__ = ("F", "first", "of")

    def __init__(self, F: Survivors, labels: tuple[int, ...]) -> None:
        self.F = F
        self.of = dict(zip(F, labels, strict=True))
        first = dict(zip(reversed(labels), reversed(F), strict=True))
        self.first = tuple([first[kind] for kind in range(len(first))])


_partition = lru_cache(_REMEMBERED)(Partition)


def sort(F: Survivors, keys: Iterable[Key]) -> tuple[Partition, tuple[Key, ...]]:
    """Sort `F` by one key for each regressor. Also gives the key of each kind."""
    index: dict[Key, int] = {}
    labels = tuple([index.setdefault(key, len(index)) for key in keys])
    return _partition(F, labels), tuple(index)


@lru_cache(_REMEMBERED)
def meet(F: Survivors, *partitions: Partition) -> Partition:
    """`F` in kinds that none of the `partitions` splits."""
    return sort(F, zip(*(map(partition.of.__getitem__, F) for partition in partitions), strict=True))[0]


class ByKind(Mapping[int, Q]):
    """A rational for each regressor. `distinct` holds one for each kind."""

    __slots__ = ("_hash", "distinct", "partition")

    def __init__(self, partition: Partition, distinct: tuple[Q, ...]) -> None:
        self.partition, self.distinct = partition, distinct
        self._hash = hash(frozenset(distinct))

    def __getitem__(self, f: int) -> Q:
        return self.distinct[self.partition.of[f]]

    def __iter__(self) -> Iterator[int]:
        return iter(self.partition.F)

    def __len__(self) -> int:
        return len(self.partition.F)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if type(other) is ByKind and other.partition is self.partition:
            return other.distinct == self.distinct
        return super().__eq__(other)

    def __repr__(self) -> str:
        return repr(dict(self))

    def one_of_each(self) -> dict[int, Q]:
        """The first regressor of each kind, with its value."""
        return dict(zip(self.partition.first, self.distinct, strict=True))

    def where(self, chosen: Sequence[bool]) -> Survivors:
        """The regressors of the `chosen` kinds."""
        if all(chosen):
            return self.partition.F
        return tuple([f for f, kind in self.partition.of.items() if chosen[kind]])

    def restricted(self, F: Survivors) -> ByKind:
        """The values of `F` alone. Raises `KeyError` if one has none."""
        if self.partition.F == F:
            return self
        partition = meet(F, self.partition)
        return by_kind(partition, tuple([self[f] for f in partition.first]))


by_kind = lru_cache(_REMEMBERED)(ByKind)


def constant(F: Survivors, value: Q) -> ByKind:
    """The same `value` for every regressor."""
    return by_kind(_partition(tuple(F), (0,) * len(F)), (value,))


def frozen(values: Mapping[int, Any]) -> ByKind:
    """An exact copy of any mapping from regressors to numbers."""
    if type(values) is ByKind:
        return values
    return by_kind(*sort(tuple(values), map(rational, values.values())))
