"""A rational for each regressor of a set, held once for each group of regressors that must share it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, cast

import numpy as np

from lsvee_checked.truth.floats import Floats
from lsvee_checked.truth.groups import Grouping, Labels
from lsvee_contracts.claims.registry import Check, Screened, worst
from lsvee_contracts.exact import Num, Q
from lsvee_contracts.lazy import ByGroup, once

FEW = 8
"""Up to this many groups, rationals are quicker than arrays."""


def by_group(grouping: Grouping, exact: Callable[[int], Q], rounded: Callable[[], Floats]) -> Values:
    """Make values from `exact(g)`, which is group g's, and `rounded()`, which has those of all."""
    if grouping.count <= FEW:
        return Values(grouping, tuple([exact(g) for g in range(grouping.count)]))
    return ManyValues(grouping, exact, rounded)


class Values(Screened, Mapping[int, Q]):
    """A read-only mapping from regressors to rationals, with one of the `numbers` for each group."""

    numbers: Sequence[Q]

    def __init__(self, grouping: Grouping, numbers: tuple[Q, ...]) -> None:
        self.grouping, self.numbers = grouping, numbers

    def of_factor(self, node: int) -> Q:
        return self.numbers[self.grouping.of.item(node)]

    @once
    def floats(self) -> Floats:
        return self._rounded()

    def _rounded(self) -> Floats:
        return Floats.of(self.numbers)

    def __getitem__(self, f: int) -> Q:
        if f not in self.grouping.F:
            raise KeyError(f)
        return self.numbers[self.grouping.group(int(f))]

    def __iter__(self) -> Iterator[int]:
        return iter(self.grouping.F)

    def __len__(self) -> int:
        return len(self.grouping.F)

    def __repr__(self) -> str:
        return repr(dict(self)) if self.grouping.F.size <= 100 else f"<values from {self.extremes()}>"

    def extremes(self) -> dict[int, Q]:
        """A few of the values, with the largest and the least among them."""
        return self.decisive(0, spread=True)

    def decisive(self, bound: Num, spread: bool) -> dict[int, Q]:
        return dict(zip(self.grouping.regressors, self.numbers))  # noqa: B905

    def map(self, function: Callable[..., Any], *others: Mapping[int, Any]) -> Mapping[int, Any]:
        for other in others:
            if not isinstance(other, Values) or other.grouping is not self.grouping:
                return self._map_regrouped(function, others)
        return self._map(function, others)

    def _map(self, function: Callable[..., Any], others: Any) -> Values:
        numbers = map(function, self.numbers, *[other.numbers for other in others])
        return Values(self.grouping, tuple(numbers))

    def _map_regrouped(
        self, function: Callable[..., Any], others: Iterable[Mapping[int, Any]]
    ) -> Mapping[int, Any]:
        F, level, given = self.grouping.F, self.grouping.level, [self, *others]
        parts = [part for part in given if isinstance(part, Values)]
        groupings = [g for part in parts if type(g := part.grouping) is Grouping and g.F is F]
        if len(groupings) < len(given) or any(grouping.level != level for grouping in groupings):
            return {f: function(*[part[f] for part in given]) for f in F}
        joint = reduce(Grouping.joint, groupings)
        first, *rest = [part.regrouped(joint, part.grouping.of[joint.here]) for part in parts]
        return first._map(function, rest)

    def regrouped(self, grouping: Grouping, origin: Labels) -> Values:
        """The same numbers under another `grouping`, whose group g lies within this one's `origin[g]`."""
        return by_group(grouping, lambda g: self.numbers[origin.item(g)], lambda: self.floats.take(origin))

    def every(self, predicate: Callable[..., Check], *arguments: Any) -> Check:
        """The worst of `predicate(self[f], *arguments)` over f. Other `Values` must have this grouping."""
        return worst([self._at(g, predicate, arguments) for g in range(self.grouping.count)])

    def _at(self, g: int, predicate: Callable[..., Check], arguments: tuple[Any, ...]) -> Check:
        others = [part.numbers[g] if type(part) is type(self) else part for part in arguments]
        check = predicate(self.numbers[g], *others)
        return check if check.holds else check._replace(regressors=(self.grouping.regressor(g),))


class ManyValues(Values):
    """Floats pick out the groups on which a verdict turns, and only those are worked out exactly."""

    def __init__(self, grouping: Grouping, exact: Callable[[int], Q], rounded: Callable[[], Floats]) -> None:
        self.grouping, self.numbers = grouping, cast(Sequence[Q], ByGroup(exact))
        self._rounded = rounded  # type: ignore[method-assign]

    def _named(self, groups: Iterable[int]) -> dict[int, Q]:
        return {self.grouping.regressor(g): self.numbers[g] for g in groups}

    def extremes(self) -> dict[int, Q]:
        array, doubt, exact = self.floats.array, 4 * self.floats.error, self.numbers.__getitem__
        inner = (array < array[array.argmax()] - doubt) & (array > array[array.argmin()] + doubt)
        near = (~inner).nonzero()[0].tolist()
        return self._named((max(near, key=exact), min(near, key=exact)))

    def decisive(self, bound: Num, spread: bool) -> dict[int, Q]:
        floats = self.floats
        ends = [int(floats.array.argmax()), int(floats.array.argmin())][: 1 + spread]
        figure, limit = floats.item(ends[0]), Floats.number(bound)
        if spread:
            figure -= floats.item(ends[1])
        return self._named(ends) if figure <= limit or limit <= figure else self.extremes()

    def _map(self, function: Callable[..., Any], others: Any) -> Values:
        parts = [self, *others]
        return ManyValues(
            self.grouping,
            lambda g: function(*[part.numbers[g] for part in parts]),
            lambda: function(*[part.floats for part in parts]),
        )

    def every(self, predicate: Callable[..., Check], *arguments: Any) -> Check:
        """Run the predicate on floats; then exactly on the group nearest its bound, and on those in doubt."""
        others = [part.floats if type(part) is ManyValues else Floats.number(part) for part in arguments]
        rough = predicate(self.floats, *others)
        shares = rough.measured.array / np.maximum(rough.bound.array, 1e-200)
        nearest = self._at(int(shares.argmax()), predicate, arguments)
        doubtful = np.logical_not(rough.holds).nonzero()[0].tolist() if nearest.holds else []
        checks = (self._at(g, predicate, arguments) for g in doubtful)
        return next((check for check in checks if not check.holds), nearest)
