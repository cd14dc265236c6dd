"""Regressors in groups that predict alike, so that each number is worked out once for a group."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsvee_contracts.classes.estimates import Groups
from lsvee_contracts.classes.survivors import Indices, Survivors
from lsvee_contracts.lazy import once

Labels = NDArray[np.integer[Any]]


def combine(labelings: Iterable[tuple[Labels, int]], length: int) -> tuple[Labels, Labels]:
    """Group positions that agree in every labeling, each given with its number of labels.

    Gives the first position of each group, and each position's group.
    """
    joint, room = np.zeros(length, dtype=np.int64), 1
    for labels, count in labelings if length > 1 else ():
        if room > 2**62 // count:
            joint, room = np.unique(joint, return_inverse=True)[1], length
        joint, room = joint * count + labels, room * count
    if room == 1:
        return np.zeros(1, dtype=np.int64), joint
    _, first, group = np.unique(joint, return_index=True, return_inverse=True)
    return first, group


def same(a: Indices, b: Indices) -> bool:
    return a.tobytes() == b.tobytes()


class Grouping:
    """F in groups by its factors at one level: `of[i]` is factor i's group, and `here[g]` one of group g."""

    def __init__(self, F: Survivors, level: int, of: Labels, here: Labels) -> None:
        self.F, self.level, self.of, self.here, self.count = F, level, of, here, len(here)
        self._named: dict[int, int] = {}
        self._splits: dict[Groups, tuple[Grouping | None, Labels]] = {}

    @classmethod
    def by(cls, F: Survivors, level: int, labelings: Iterable[tuple[Labels, int]]) -> tuple[Grouping, Labels]:
        """Group F's nodes by their labels. Also give the position among them of each group's first."""
        layer = F.layer(level)
        of = np.empty(layer.width, dtype=np.int32)
        first, of[layer.nodes] = combine(labelings, len(layer.nodes))
        return cls(F, level, of, layer.nodes[first]), first

    def joint(self, other: Grouping | Groups) -> Grouping:
        """The groups of factors that are together in both."""
        nodes = self.F.nodes(self.level)
        return Grouping.by(self.F, self.level, [(part.of[nodes], part.count) for part in (self, other)])[0]

    def split_by(self, groups: Groups) -> tuple[Grouping, Labels] | None:
        """Split these groups until each lies in one of the learner's, and say which. None if one has none."""
        if groups not in self._splits:
            if len(self._splits) >= 8:
                self._splits.clear()
            nodes, labels = self.F.nodes(self.level), groups.of[self.here]
            theirs = groups.of.take(nodes)
            if theirs.item(theirs.argmin()) < 0:
                return None
            finer = None if same(labels.take(self.of.take(nodes)), theirs) else self.joint(groups)
            self._splits[groups] = finer, groups.of[finer.here] if finer else labels
        finer, within = self._splits[groups]
        return finer or self, within

    def group(self, f: int) -> int:
        return int(self.of[self.F.factor(f, self.level)])

    def regressor(self, g: int) -> int:
        """One of group g."""
        if g not in self._named:
            self._named[g] = self._through(g)
        return self._named[g]

    @once
    def regressors(self) -> tuple[int, ...]:
        """One of each group."""
        return tuple(map(self._through, range(self.count)))

    def _through(self, g: int) -> int:
        if self.F.product is not None and self.level == len(self.F.product.widths):
            return self.F.first
        return self.F.through(self.level, self.here.item(g))


class PairGrouping(Grouping):
    """F in groups by its pairs: `of[e]` is pair e's group, and (`here[g]`, `ahead[g]`) a pair of group g."""

    def __init__(self, own: Grouping, children: Sequence[Grouping]) -> None:
        here, ahead = own.F.pairs(own.level)
        labelings = [(child.of[ahead], child.count) for child in dict.fromkeys(children) if child.count > 1]
        first, of = combine([(own.of[here], own.count), *labelings], len(here))
        super().__init__(own.F, own.level, of, here[first])
        self.ahead = ahead[first]
        self._found: dict[int, int] = {}

    def group(self, f: int) -> int:
        if f not in self._found:
            here, ahead = self.F.pairs(self.level)
            its = (here == self.F.factor(f, self.level)) & (ahead == self.F.factor(f, self.level + 1))
            self._found[f] = self.of.item(its.argmax())
        return self._found[f]

    def _through(self, g: int) -> int:
        return self.F.through(self.level, self.here.item(g), self.ahead.item(g))


class KeptPairs(Grouping):
    """A subset F of `whole`, with these of its `pairs`. Group g is what is left of `whole`'s `origin[g]`."""

    def __init__(self, F: Survivors, whole: PairGrouping, pairs: Labels) -> None:
        self.origin, first = np.unique(whole.of[pairs], return_index=True)
        here, self._ahead = (ends[pairs[first]] for ends in whole.F.pairs(whole.level))
        super().__init__(F, whole.level, whole.of, here)
        self._whole = whole

    def group(self, f: int) -> int:
        return int(self.origin.searchsorted(self._whole.group(f)))

    def _through(self, g: int) -> int:
        return self.F.through(self.level, self.here.item(g), self._ahead.item(g))
