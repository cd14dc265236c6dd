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
        return Values(grouping, tuple(map(exact, range(grouping.count))))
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
        return repr(dict(self)) if self.grouping.F.size <= 100 else f"<values such as {self.extremes()}>"

    def extremes(self) -> Sequence[Q]:
        """A few of the values, with the largest and the least among them."""
        return self.numbers

    def largest(self, bound: Num) -> tuple[Q, tuple[int]]:
        numbers, top = self.numbers, 0
        for g in range(1, len(numbers)):
            if numbers[g] > numbers[top]:
                top = g
        return numbers[top], (self.grouping.regressors[top],)

    def spread(self, bound: Num) -> tuple[Q, tuple[int, int]]:
        numbers, regressors, top, bottom = self.numbers, self.grouping.regressors, 0, 0
        for g in range(1, len(numbers)):
            if numbers[g] > numbers[top]:
                top = g
            elif numbers[g] < numbers[bottom]:
                bottom = g
        return numbers[top] - numbers[bottom], (regressors[top], regressors[bottom])

    def map(self, function: Callable[..., Any], *others: Mapping[int, Any]) -> Mapping[int, Any]:
        columns = [self.numbers]
        for other in others:
            if not isinstance(other, Values) or other.grouping is not self.grouping:
                return self._map_regrouped(function, others)
            columns.append(other.numbers)
        return Values(self.grouping, tuple(map(function, *columns)))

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
        return first.map(function, *rest)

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

    def _ends(self) -> tuple[int, int]:
        """The groups with the largest value and the least."""
        array, doubt, exact = self.floats.array, 4 * self.floats.error, self.numbers.__getitem__
        inner = (array < array[array.argmax()] - doubt) & (array > array[array.argmin()] + doubt)
        near = (~inner).nonzero()[0].tolist()
        return max(near, key=exact), min(near, key=exact)

    def extremes(self) -> Sequence[Q]:
        return [self.numbers[g] for g in self._ends()]

    def largest(self, bound: Num) -> tuple[Q, tuple[int]]:
        top = int(self.floats.array.argmax())
        if _in_doubt(self.floats.item(top), bound):
            top, _ = self._ends()
        return self.numbers[top], (self.grouping.regressor(top),)

    def spread(self, bound: Num) -> tuple[Q, tuple[int, int]]:
        floats, regressor = self.floats, self.grouping.regressor
        top, bottom = int(floats.array.argmax()), int(floats.array.argmin())
        if _in_doubt(floats.item(top) - floats.item(bottom), bound):
            top, bottom = self._ends()
        return abs(self.numbers[top] - self.numbers[bottom]), (regressor(top), regressor(bottom))

    def map(self, function: Callable[..., Any], *others: Mapping[int, Any]) -> Mapping[int, Any]:
        parts = [p for p in (self, *others) if isinstance(p, Values) and p.grouping is self.grouping]
        if len(parts) <= len(others):
            return self._map_regrouped(function, others)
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


def _in_doubt(figure: Floats, bound: Num) -> bool:
    limit = Floats.number(bound)
    return not (figure <= limit or limit <= figure)
