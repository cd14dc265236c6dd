"""A class's predictions, held as arrays from the moment that a problem is made. None can be changed."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from lsvee_contracts.classes.survivors import Indices, sealed
from lsvee_contracts.exact import Q

_T = TypeVar("_T", bound=Hashable)
_HUGE = Q(10**300)


def distinct(items: Iterable[_T]) -> tuple[list[_T], Indices]:
    """List the distinct items in the order met, and give each item's place in that list."""
    places = defaultdict[_T, int](count().__next__)
    found = np.fromiter(map(places.__getitem__, items), np.int32)
    return list(places), found


def _floats(numbers: Sequence[Q]) -> NDArray[np.float64]:
    try:
        return np.fromiter(map(float, numbers), float)
    except OverflowError:  # a run refuses such values before it reads any float
        return _floats([min(max(-_HUGE, number), _HUGE) for number in numbers])


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Column(Sequence[tuple[Q, ...]]):
    """Every factor's row at one observation: `column[i][a]` is factor i's exact value for action a.

    `values` are the distinct numbers in increasing order, and `rounded` their floats. `ranks[a, i]` is the
    place there of factor i's value, so ranks compare exactly as values do. Two factors have the same `label`
    if and only if they have the same row.
    """

    values: tuple[Q, ...]
    rounded: NDArray[np.float64]
    ranks: Indices
    label: Indices

    @classmethod
    def of(cls, rows: Sequence[Sequence[Q]]) -> Column:
        if isinstance(rows, Column):
            return rows
        cells = list(chain.from_iterable(rows))
        rank = dict(zip(sorted(set(cells)), count()))
        ranks = np.fromiter(map(rank.__getitem__, cells), np.int32).reshape(len(rows), -1 if rows else 0)
        return cls._sealing(rank, _floats(list(rank)), ranks)

    @classmethod
    def picking(cls, numbers: Sequence[Q], places: Indices) -> Iterator[Column]:
        """Make a column for each x, whose row i has `numbers[places[x, i, a]]`. The numbers may repeat."""
        floats, exact = _floats(numbers), np.fromiter(numbers, object)
        order, is_new = floats.argsort(), np.ones(len(floats), bool)
        # Rounding keeps the order, so only numbers that share a float are compared exactly.
        ties = np.flatnonzero(np.diff(floats[order]) == 0)
        tied = np.union1d(ties, ties + 1)
        order[tied] = sorted(order[tied].tolist(), key=numbers.__getitem__)
        is_new[ties + 1] = exact[order[ties + 1]] != exact[order[ties]]
        values, rounded, rank = exact[order[is_new]], floats[order[is_new]], np.empty(len(order), np.int32)
        rank[order] = is_new.cumsum() - 1
        for ranks in rank[places]:
            used, ranks_here = np.unique(ranks, return_inverse=True)
            yield cls._sealing(values[used].tolist(), rounded[used], ranks_here.reshape(ranks.shape))

    @classmethod
    def _sealing(cls, values: Iterable[Q], rounded: NDArray[np.float64], by_factor: NDArray[Any]) -> Column:
        (N, K), ranks = by_factor.shape, sealed(by_factor.T)
        _, label = distinct(sealed(by_factor).view(f"V{4 * K}").tolist() if N else ())
        return cls(tuple(values), np.frombuffer(rounded.tobytes()), ranks.reshape(K, N), sealed(label))

    def __getitem__(self, i: Any) -> Any:
        if isinstance(i, slice):
            return tuple(self)[i]
        values = self.values
        return tuple([values[rank] for rank in self.ranks[:, i].tolist()])

    def __iter__(self) -> Iterator[tuple[Q, ...]]:
        return zip(*(map(self.values.__getitem__, ranks) for ranks in self.ranks.tolist()), strict=True)

    def __len__(self) -> int:
        return len(self.label)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Column | tuple) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Column._sealing, (self.values, self.rounded, self.ranks.T)

    def near(self, row: Sequence[Q], limit: Q) -> NDArray[np.bool_]:
        """Mark the factors whose every value is within `limit` of that in `row`."""
        ends = [(bisect_left(self.values, v - limit), bisect_right(self.values, v + limit)) for v in row]
        least, beyond = np.array(ends, np.int32).T[:, :, None]
        return np.asarray(np.logical_and.reduce((least <= self.ranks) & (self.ranks < beyond)))


@dataclass(frozen=True, eq=False, slots=True)
class Block:
    """Some factors at some observations: `block[i][x]` is the row at `places[i]` of the x-th column."""

    columns: tuple[Column, ...]
    places: Indices

    def __getitem__(self, i: int) -> tuple[tuple[Q, ...], ...]:
        place = self.places.item(i)
        return tuple([column[place] for column in self.columns])

    def part(self, chosen: NDArray[np.integer[Any]]) -> Block:
        return Block(self.columns, sealed(self.places[chosen]))

    def labelings(self) -> Iterator[tuple[Indices, int]]:
        """Give each column's `label` for these factors, and a number that no label reaches."""
        return ((column.label.take(self.places), len(column.label)) for column in self.columns)

    def ranks(self) -> Indices:
        """Return the ranks by factor, observation and action."""
        by_column = [column.ranks.take(self.places, axis=1) for column in self.columns]
        return np.array(by_column).transpose(2, 0, 1)

    def floats(self) -> NDArray[np.float64]:
        """Return the rounded values by factor, observation and action."""
        by_column = [column.rounded.take(column.ranks.take(self.places, axis=1)) for column in self.columns]
        return np.array(by_column).transpose(2, 0, 1)
