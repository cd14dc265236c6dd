"""What the survivors predict at some observations. Factors that predict alike form one group."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsvee_contracts.classes.estimates import Groups
from lsvee_contracts.classes.survivors import Layer, sealed
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation, Row
from lsvee_contracts.regressors import Regressors


class Table:
    """`rows[g][i]` is group g's row at the i-th observation."""

    def __init__(self, regressors: Regressors, observations: tuple[Observation, ...], layer: Layer) -> None:
        nodes = layer.nodes.tolist()
        columns = [map(regressors.rows(x).__getitem__, nodes) for x in observations]
        group_of: dict[tuple[Row, ...], int] = {}
        of = np.full(layer.width, -1)
        of[layer.nodes] = [group_of.setdefault(rows, len(group_of)) for rows in zip(*columns, strict=True)]
        self.rows, self.groups = list(group_of), Groups(sealed(of), len(group_of))

    @cached_property
    def values(self) -> tuple[tuple[Q, ...], ...]:
        """f(x, π_f(x)), by group and observation."""
        return tuple([tuple(map(max, rows)) for rows in self.rows])

    @cached_property
    def floats(self) -> NDArray[np.float64]:
        """`rows`, rounded."""
        return np.array(self.rows, dtype=float)


class Alive(NamedTuple):
    """The groups of a `table` that have a survivor. `groups` numbers those alone."""

    table: Table
    live: list[int]
    groups: Groups


class Tables:
    """A run's tables. One is kept for as long as it covers the survivors, who only get fewer."""

    def __init__(self, regressors: Regressors) -> None:
        self._regressors = regressors
        self._kept: dict[tuple[Observation, ...], tuple[Layer, Alive]] = {}
        self._rounded: dict[int, tuple[object, NDArray[np.float64]]] = {}

    def rounded(self, values: tuple[tuple[Q, ...], ...]) -> NDArray[np.float64]:
        """A table's `values` as floats."""
        if id(values) not in self._rounded:
            if len(self._rounded) >= self._regressors.remember:
                self._rounded.clear()
            self._rounded[id(values)] = values, np.array(values, dtype=float)
        return self._rounded[id(values)][1]

    def at(self, observations: tuple[Observation, ...], layer: Layer) -> Alive:
        kept = self._kept.get(observations)
        if kept and kept[0] is layer:
            return kept[1]
        if kept and kept[1].table.groups.of[layer.nodes].min() >= 0:
            table = kept[1].table
        else:
            table = Table(self._regressors, observations, layer)
        live = np.flatnonzero(np.bincount(table.groups.of[layer.nodes]))
        renumbered = np.full(table.groups.count + 1, -1)
        renumbered[live] = range(len(live))
        alive = Alive(table, live.tolist(), Groups(sealed(renumbered[table.groups.of]), len(live)))
        if len(self._kept) >= self._regressors.remember:
            self._kept.clear()
        self._kept[observations] = layer, alive
        return alive
