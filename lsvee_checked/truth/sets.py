"""Sets of regressors as the monitor knows them, with its own code for comparing and trimming them."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsvee_contracts.classes.product import MAX_LISTED
from lsvee_contracts.classes.survivors import Layer, Listed, Survivors, Trellis


def _pairs_among(mine: Layer, theirs: Layer) -> NDArray[np.bool_]:
    """For each of `mine`, whether it is one of `theirs`. Codes that lie close let `isin` use a table."""
    ends = np.concatenate([mine.ahead, theirs.ahead])
    span = int(ends.max(initial=0)) - int(ends.min(initial=0)) + 1
    codes, among = (layer.here.astype(np.int64) * span + layer.ahead for layer in (mine, theirs))
    return np.isin(codes, among)


def _reached(ends: NDArray[np.int32], among: NDArray[np.int32]) -> NDArray[np.bool_]:
    present = np.zeros(1 + max(ends.max(initial=0), among.max(initial=0)), dtype=bool)
    present[among] = True
    return present[ends]


class Members:
    """A private copy of one F. What has been worked out about it is kept in `known`."""

    def __init__(self, F: Survivors) -> None:
        self.F = Listed(tuple(F), F.N, F.product) if isinstance(F, Listed) else Trellis(F.product, F.layers)
        self.known: dict[Hashable, Any] = {}

    @cached_property
    def _listed(self) -> frozenset[int]:
        return frozenset(self.F)

    def __contains__(self, f: object) -> bool:
        if not isinstance(f, int):
            return False
        if isinstance(self.F, Listed):
            return f in self._listed
        if ("member", f) not in self.known:
            choice = [self.F.factor(f, h) for h in range(len(self.F.layers) + 1)]
            self.known["member", f] = 0 <= f < self.F.product.size and all(
                ((layer.here == choice[h]) & (layer.ahead == choice[h + 1])).any()
                for h, layer in enumerate(self.F.layers)
            )
        return bool(self.known["member", f])

    def within(self, other: Members) -> bool:
        """Whether there are some, each once, and all are in `other`."""
        mine, theirs = self.F, other.F
        if self is other or not mine:
            return bool(mine)
        if isinstance(mine, Trellis) and isinstance(theirs, Trellis):
            layers = zip(mine.layers, theirs.layers, strict=True)
            return all(a is b or _pairs_among(a, b).all() for a, b in layers)
        if isinstance(mine, Trellis):
            return self.size <= len(theirs) and set(mine.in_order()) <= other._listed
        inside = (
            self._listed <= other._listed if isinstance(theirs, Listed) else all(f in other for f in mine)
        )
        return inside and len(self._listed) == len(mine)

    def same(self, other: Members) -> bool:
        """As sets: the paper gives F no order."""
        return self is other or (self.within(other) and other.within(self))

    @cached_property
    def size(self) -> int:
        if isinstance(self.F, Listed):
            return len(self.F)
        return _count_paths([(layer.here, layer.ahead) for layer in self.F.layers])

    def kept_pairs(self, kept: Members, h: int) -> NDArray[np.bool_]:
        """For each of this set's pairs at level h, whether one of the regressors `kept` has it."""
        mine, theirs = self.F.layer(h), kept.F.layer(h)
        if self.F.product is None:
            return _reached(mine.here, theirs.here)
        return _pairs_among(mine, theirs)

    def trimmed(self, kept: Members, h: int) -> tuple[object, object]:
        """`kept`, a subset, and the regressors here that share a pair with it at level h, in one form."""
        stays = self.kept_pairs(kept, h)
        if isinstance(self.F, Listed):
            return f"{kept.size} survivors", f"{int(stays.sum())} survivors"
        pairs = [(layer.here, layer.ahead) for layer in self.F.layers]
        pairs[h] = pairs[h][0][stays], pairs[h][1][stays]
        if isinstance(kept.F, Listed):
            return f"{kept.size} survivors", f"{_count_paths(pairs)} survivors"
        for level in range(1, len(pairs)):
            arrives = _reached(pairs[level][0], pairs[level - 1][1])
            pairs[level] = pairs[level][0][arrives], pairs[level][1][arrives]
        for level in reversed(range(len(pairs) - 1)):
            leaves = _reached(pairs[level][1], pairs[level + 1][0])
            pairs[level] = pairs[level][0][leaves], pairs[level][1][leaves]
        # Every pair of `kept` is one of this set's, so equal lists of pairs are equal level by level.
        wrong = [
            level + 1
            for level, (layer, (here, ahead)) in enumerate(zip(kept.F.layers, pairs, strict=True))
            if not (np.array_equal(layer.here, here) and np.array_equal(layer.ahead, ahead))
            or not np.array_equal(layer.nodes, np.unique(here))
        ]
        return f"a different set at level {wrong[0]}" if wrong else "one set", "one set"

    def __repr__(self) -> str:
        return repr(self.F if self.size > MAX_LISTED else tuple(self.F))


def _count_paths(pairs: list[tuple[NDArray[np.int32], NDArray[np.int32]]]) -> int:
    arriving = np.ones(1 + pairs[0][0].max(initial=0), dtype=object)
    for (here, ahead), (onward, _) in zip(pairs, [*pairs[1:], pairs[-1]], strict=True):
        arrived = np.zeros(1 + max(ahead.max(initial=0), onward.max(initial=0)), dtype=object)
        np.add.at(arrived, ahead, arriving[here])
        arriving = arrived
    return int(arriving.sum())
