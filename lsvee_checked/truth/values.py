"""A rational for each regressor of a set, worked out once for each group of regressors that must share it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.truth.floats import Floats
from lsvee_contracts.claims.registry import Check, Screened, worst
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import Num, Q

FEW = 3
"""Up to this many groups, rationals are quicker than arrays."""

Labels = NDArray[np.integer[Any]]


def combine(labelings: Iterable[tuple[Labels, int]], length: int) -> tuple[Labels, Labels]:
    """Group positions that agree in every labeling, each given with its number of labels.

    Gives the first position of each group, and each position's group.
    """
    joint, room = np.zeros(length, dtype=np.int64), 1
    for labels, count in labelings:
        if room > 2**62 // count:
            joint, room = np.unique(joint, return_inverse=True)[1], length
        joint, room = joint + room * labels.astype(np.int64), room * count
    if room == 1:
        return np.zeros(1, dtype=np.int64), joint
    _, first, group = np.unique(joint, return_index=True, return_inverse=True)
    return first, group


class Grouping:
    """F in groups by its factors at one level: `of[i]` is factor i's group, and `here[g]` one of group g."""

    def __init__(self, F: Survivors, level: int, of: Labels, here: Labels) -> None:
        self.F, self.level, self.of, self.here, self.count = F, level, of, here, len(here)
        self._named: dict[int, int] = {}
        self._joint: dict[Grouping, Grouping] = {}

    @classmethod
    def by(cls, F: Survivors, level: int, labels: Labels) -> Grouping:
        """From a label, 0 or more, for each of F's nodes."""
        nodes, width = F.nodes(level), F.layer(level).width
        member = np.full(labels.max() + 1, -1)
        member[labels[::-1]] = nodes[::-1]
        used, of = member >= 0, np.full(width, -1, dtype=np.int32)
        of[nodes] = (used.cumsum() - 1)[labels]
        return cls(F, level, of, member[used])

    def joint(self, other: Grouping) -> Grouping:
        """The groups of factors that are together in both."""
        if other is self:
            return self
        if other not in self._joint:
            if len(self._joint) >= 8:
                self._joint.clear()
            nodes = self.F.nodes(self.level)
            _, labels = combine([(part.of[nodes], part.count) for part in (self, other)], len(nodes))
            self._joint[other] = Grouping.by(self.F, self.level, labels)
        return self._joint[other]

    def group(self, f: int) -> int:
        return int(self.of[self.F.factor(f, self.level)])

    def regressor(self, g: int) -> int:
        """One of group g."""
        if g not in self._named:
            self._named[g] = self._through(g)
        return self._named[g]

    def _through(self, g: int) -> int:
        if self.F.product is not None and self.level == len(self.F.product.widths):
            return self.F.first
        return self.F.through(self.level, int(self.here[g]))


class PairGrouping(Grouping):
    """F in groups by its pairs: `of[e]` is pair e's group, and (`here[g]`, `ahead[g]`) a pair of group g."""

    def __init__(self, F: Survivors, level: int, own: Grouping, children: Sequence[Grouping]) -> None:
        here, ahead = F.pairs(level)
        labelings = [(child.of[ahead], child.count) for child in dict.fromkeys(children) if child.count > 1]
        first, of = combine([(own.of[here], own.count), *labelings], len(here))
        super().__init__(F, level, of, here[first])
        self.ahead = ahead[first]

    def group(self, f: int) -> int:
        here, ahead = self.F.pairs(self.level)
        its = (here == self.F.factor(f, self.level)) & (ahead == self.F.factor(f, self.level + 1))
        return int(self.of[its.argmax()])

    def _through(self, g: int) -> int:
        return self.F.through(self.level, int(self.here[g]), int(self.ahead[g]))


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
        return self.F.through(self.level, int(self.here[g]), int(self._ahead[g]))


class Values(Screened):
    """A read-only mapping from regressors to rationals: `exact(g)` for group g, and `rounded()` for all."""

    def __init__(self, grouping: Grouping, exact: Callable[[int], Q], rounded: Callable[[], Floats]) -> None:
        self.grouping, self._exact, self._rounded = grouping, exact, rounded
        self._known: dict[int, Q] = {}

    def exact(self, g: int) -> Q:
        if g not in self._known:
            self._known[g] = self._exact(g)
        return self._known[g]

    def of_factor(self, node: int) -> Q:
        return self.exact(int(self.grouping.of[node]))

    @cached_property
    def floats(self) -> Floats:
        return self._rounded()

    def __getitem__(self, f: int) -> Q:
        if f not in self.grouping.F:
            raise KeyError(f)
        return self.exact(self.grouping.group(int(f)))

    def __iter__(self) -> Iterator[int]:
        return iter(self.grouping.F)

    def __len__(self) -> int:
        return len(self.grouping.F)

    def __repr__(self) -> str:
        return repr(dict(self)) if self.grouping.F.size <= 100 else f"<values from {self.extremes()}>"

    def _named(self, groups: Iterable[int]) -> dict[int, Q]:
        return {self.grouping.regressor(g): self.exact(g) for g in groups}

    def extremes(self) -> dict[int, Q]:
        """A few of the values, with the largest and the least among them."""
        if self.grouping.count <= FEW:
            return self._named(range(self.grouping.count))
        array, doubt = self.floats.array, 4 * self.floats.error
        inner = (array < array.max() - doubt) & (array > array.min() + doubt)
        near = np.flatnonzero(~inner).tolist()
        return self._named((max(near, key=self.exact), min(near, key=self.exact)))

    def decisive(self, bound: Num, spread: bool) -> dict[int, Q]:
        if self.grouping.count <= FEW:
            return self._named(range(self.grouping.count))
        floats = self.floats
        ends = [int(floats.array.argmax()), int(floats.array.argmin())][: 1 + spread]
        figure, limit = floats[ends[0]] - (floats[ends[1]] if spread else 0), Floats.number(bound)
        return self._named(ends) if figure <= limit or limit <= figure else self.extremes()

    def map(self, function: Callable[..., Any], *others: Mapping[int, Any]) -> Mapping[int, Any]:
        F, level = self.grouping.F, self.grouping.level
        parts = [part for part in (self, *others) if isinstance(part, Values) and part.grouping.F is F]
        if len(parts) <= len(others):
            return {f: function(value, *[other[f] for other in others]) for f, value in self.items()}
        if any(part.grouping is not self.grouping for part in parts):
            if any(type(part.grouping) is not Grouping or part.grouping.level != level for part in parts):
                return {f: function(*[part[f] for part in parts]) for f in F}
            joint = reduce(Grouping.joint, [part.grouping for part in parts])
            parts = [part.regrouped(joint, part.grouping.of[joint.here]) for part in parts]
        return Values(
            parts[0].grouping,
            lambda g: function(*[part.exact(g) for part in parts]),
            lambda: function(*[part.floats for part in parts]),
        )

    def regrouped(self, grouping: Grouping, origin: Labels) -> Values:
        """The same numbers under another `grouping`, whose group g lies within this one's `origin[g]`."""
        return Values(grouping, lambda g: self.exact(int(origin[g])), lambda: self.floats[origin])

    def every(self, predicate: Callable[..., Check], *arguments: Any) -> Check:
        """The worst of `predicate(self[f], *arguments)` over f. Other `Values` must have this grouping.

        The predicate first runs on floats. It runs exactly on the group nearest its bound, and on those
        that floats leave in doubt.
        """
        parts = (self, *arguments)

        def at(g: int) -> Check:
            check = predicate(*[part.exact(g) if type(part) is Values else part for part in parts])
            return check if check.holds else check._replace(regressors=(self.grouping.regressor(g),))

        if self.grouping.count <= FEW:
            return worst([at(g) for g in range(self.grouping.count)])
        rough = predicate(*[part.floats if type(part) is Values else Floats.number(part) for part in parts])
        shares = rough.measured.array / np.maximum(rough.bound.array, 1e-200)
        nearest = at(int(shares.argmax()))
        doubtful = np.flatnonzero(np.logical_not(rough.holds)).tolist() if nearest.holds else []
        return next((check for check in map(at, doubtful) if not check.holds), nearest)
