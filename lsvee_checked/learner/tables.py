"""What the survivors predict at some observations. Factors that predict alike form one group."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsvee_contracts.classes.estimates import Groups
from lsvee_contracts.classes.survivors import Indices, Layer, sealed
from lsvee_contracts.lazy import ByGroup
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


class Table:
    """`exact[g][i]` is group g's row at the i-th observation."""

    def __init__(self, regressors: Regressors, observations: tuple[Observation, ...], layer: Layer) -> None:
        block, of = regressors.block(observations, layer.nodes), np.full(layer.width, -1)
        first, of[layer.nodes] = grouped(block.labelings(), len(layer.nodes))
        self.rows, self.groups = block.part(first), Groups(sealed(of), len(first))
        self.exact = exact = ByGroup(self.rows.__getitem__)
        self.values = ByGroup(lambda g: tuple(map(max, exact[g])))
        """f(x, π_f(x)), by group and observation."""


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
        if kept and (labels := kept[1].table.groups.of[layer.nodes]).min() >= 0:
            table, live = kept[1].table, np.bincount(labels).nonzero()[0]
            renumbered = np.full(table.groups.count + 1, -1)
            renumbered[live] = np.arange(len(live))
            alive = Alive(table, live.tolist(), Groups(sealed(renumbered[table.groups.of]), len(live)))
        else:
            table = Table(self._regressors, observations, layer)
            alive = Alive(table, list(range(table.groups.count)), table.groups)
        if len(self._kept) >= self._regressors.remember:
            self._kept.clear()
        self._kept[observations] = layer, alive
        return alive
