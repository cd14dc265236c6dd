"""A class's predictions, held as arrays from the moment that a problem is made. None can be changed."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lsvee_contracts.classes.survivors import Indices, sealed
from lsvee_contracts.exact import Q

_HUGE = Q(10**300)
"""Values past this are refused before any float is read."""


class Column(tuple[tuple[Q, ...], ...]):
    """Every factor's row at one observation.

    `values` are the distinct numbers in increasing order, and `rounded` their floats. `ranks[a, i]` is the
    place there of factor i's value, so ranks compare exactly as values do. Two factors have the same `label`
    if and only if they have the same row.
    """

    values: tuple[Q, ...]
    rounded: NDArray[np.float64]
    ranks: Indices
    label: Indices

    def __new__(cls, rows: Iterable[tuple[Q, ...]]) -> Self:
        column = super().__new__(cls, rows)
        labels = {row: i for i, row in enumerate(dict.fromkeys(column))}
        flat = list(chain.from_iterable(labels))
        values = sorted(set(flat))
        rank = dict(zip(values, range(len(values)), strict=True))
        ranks = np.fromiter(map(rank.__getitem__, flat), np.int32, len(flat))
        label = sealed(np.fromiter(map(labels.__getitem__, column), np.int32, len(column)))
        shape = len(labels), len(column[0]) if column else 0
        tame = (
            values
            if not values or max(-values[0], values[-1]) < _HUGE
            else [min(max(-_HUGE, v), _HUGE) for v in values]
        )
        vars(column).update(
            values=tuple(values),
            rounded=np.frombuffer(np.fromiter(map(float, tame), float).tobytes()),
            ranks=sealed(ranks.reshape(shape)[label].T).reshape(shape[1], len(column)),
            label=label,
        )
        return column

    def __reduce__(self) -> tuple[Any, ...]:
        return Column, (tuple(self),)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a class of regressors cannot be changed")

    def near(self, row: Sequence[Q], limit: Q) -> NDArray[np.bool_]:
        """Mark the factors whose every value is within `limit` of that in `row`."""
        least = [[bisect_left(self.values, value - limit)] for value in row]
        beyond = [[bisect_right(self.values, value + limit)] for value in row]
        return np.asarray(((least <= self.ranks) & (self.ranks < beyond)).all(axis=0))


@dataclass(frozen=True, eq=False, slots=True)
class Block:
    """Some factors at some observations: `block[i][x]` is the row at `places[i]` of the x-th column."""

    columns: tuple[Column, ...]
    places: Indices

    def __getitem__(self, i: int) -> tuple[tuple[Q, ...], ...]:
        place = self.places[i]
        return tuple([column[place] for column in self.columns])

    def part(self, chosen: NDArray[np.integer[Any]]) -> Block:
        return Block(self.columns, sealed(self.places[chosen]))

    def labels(self) -> list[Indices]:
        """Return each column's `label` for these factors."""
        return [column.label[self.places] for column in self.columns]

    def ranks(self) -> Indices:
        """Return the ranks by factor, observation and action."""
        by_column = [column.ranks.take(self.places, axis=1) for column in self.columns]
        return np.array(by_column).transpose(2, 0, 1)

    def floats(self) -> NDArray[np.float64]:
        """Return the rounded values by factor, observation and action."""
        by_column = [column.rounded.take(column.ranks.take(self.places, axis=1)) for column in self.columns]
        return np.array(by_column).transpose(2, 0, 1)
