"""What the survivors predict at some observations. Factors that predict alike form one group."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsvee_contracts.classes.estimates import Groups
from lsvee_contracts.classes.survivors import Indices, Layer, sealed
from lsvee_contracts.classes.table import Block
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation
from lsvee_contracts.regressors import Regressors


def grouped(
    labelings: Iterable[tuple[Indices, int]], length: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Group the positions that agree in every labeling. Return each group's first, and each one's group."""
    code, codes = np.zeros(length, dtype=np.int64), 1
    for labels, count in labelings:
        if codes * count >= 2**62:
            code, codes = np.unique(code, return_inverse=True)[1], length
        code, codes = code * count + labels, codes * count
    _, first, of = np.unique(code, return_index=True, return_inverse=True)
    return first, of


class _Maxima(dict[int, tuple[Q, ...]]):
    """f(x, π_f(x)) by group and observation, worked out for the few groups that are asked for."""

    def __init__(self, rows: Block) -> None:
        self._rows = rows

    def __missing__(self, g: int) -> tuple[Q, ...]:
        return self.setdefault(g, tuple(map(max, self._rows[g])))


class Table:
    """`rows[g][i]` is group g's row at the i-th observation."""

    def __init__(self, regressors: Regressors, observations: tuple[Observation, ...], layer: Layer) -> None:
        block, of = regressors.block(observations, layer.nodes), np.full(layer.width, -1)
        labelings = zip(block.labels(), map(len, block.columns), strict=True)
        first, of[layer.nodes] = grouped(labelings, len(layer.nodes))
        self.rows, self.groups = block.part(first), Groups(sealed(of), len(first))
        self.values = _Maxima(self.rows)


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
