"""What the regressors of a set predict at some observations, and the estimates that a call holds."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.truth.floats import Floats
from lsvee_checked.truth.sets import Members
from lsvee_checked.truth.values import FEW, Grouping, Labels, Values, combine
from lsvee_contracts.classes.estimates import Estimates, Groups, SampleMeans
from lsvee_contracts.estimators import weighted_sum
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation, Row
from lsvee_contracts.regressors import Regressors


class Rows:
    """The distinct predictions of some factors: `exact[label[i]]` has factor i's row at each observation."""

    def __init__(
        self, regressors: Regressors, observations: tuple[Observation, ...], members: Members, level: int
    ) -> None:
        layer = members.F.layer(level)
        block, self.label = regressors.block(observations, layer.nodes), np.full(layer.width, -1)
        labelings = zip(block.labels(), map(len, block.columns), strict=True)
        first, self.label[layer.nodes] = combine(labelings, len(layer.nodes))
        self.exact, self.observations = block.part(first), observations

    @cached_property
    def floats(self) -> Floats:
        return Floats.of(self.exact.floats())

    @cached_property
    def actions(self) -> NDArray[np.intp]:
        """π_f(x), by label and observation."""
        actions: NDArray[np.intp] = self.exact.ranks().argmax(axis=2)
        return actions

    @cached_property
    def best(self) -> Floats:
        """f(x, π_f(x)), by label and observation."""
        return Floats(self.floats.array.max(axis=2), self.floats.size, self.floats.error)

    def are_averaged(self, nodes: Labels, groups: Groups, means: SampleMeans) -> bool:
        """Tell whether the rows that `means` averages for these factors are their own, in the same table."""
        own = dict(zip(self.observations, self.exact.columns, strict=True))
        mine, theirs = self.exact.places[self.label[nodes]], means.rows.places[groups.of[nodes]]
        return all(
            column is own[x] and np.array_equal(column.label[mine], column.label[theirs])
            for x, column in zip(means.observations, means.rows.columns, strict=True)
        )


class Predictions:
    """The `rows` of one set's members, by group."""

    def __init__(self, rows: Rows, members: Members, level: int) -> None:
        self.rows = rows
        self.grouping = Grouping.by(members.F, level, rows.label[members.F.nodes(level)])
        self.labels = rows.label[self.grouping.here]
        self._best: dict[int, tuple[Q, ...]] = {}

    def exact(self, g: int) -> tuple[Row, ...]:
        return self.rows.exact[int(self.labels[g])]

    def best(self, g: int) -> tuple[Q, ...]:
        if g not in self._best:
            self._best[g] = tuple(map(max, self.exact(g)))
        return self._best[g]

    def mean(self, weights: tuple[Q | int, ...], total: int = 1) -> Values:
        """The mean of f(x, π_f(x)), under one of the `weights` for each observation."""
        return Values(
            self.grouping,
            lambda g: weighted_sum(weights, self.best(g)) / total,
            lambda: self.rows.best[self.labels].mean([float(weight / total) for weight in weights]),
        )

    def are_means(self, estimates: Estimates, counts: Mapping[Observation, int]) -> bool:
        """Whether `estimates` are by their form the means of a sample with these `counts`."""
        means, grouping = estimates.means, self.grouping
        if isinstance(means, tuple) or len(means.observations) != len(counts):
            return False
        if dict(zip(means.observations, means.counts, strict=True)) != counts:
            return False
        return self.rows.are_averaged(grouping.F.nodes(grouping.level), estimates.groups, means)


def by_estimate(estimates: Estimates, members: Members, level: int) -> Grouping | None:
    """The members in groups that share one of the `estimates`. None if one of them has none."""
    key = level, estimates.groups
    if key not in members.known:
        if len(members.known) > 4096:
            members.known.clear()
        labels = estimates.groups.of[members.F.nodes(level)]
        members.known[key] = None if labels.min() < 0 else Grouping.by(members.F, level, labels)
    grouping: Grouping | None = members.known[key]
    return grouping


def read_estimates(estimates: Estimates, members: Members, level: int) -> Values | None:
    """The members' `estimates`, as whoever holds them reads them. None if one of them has none."""
    if (grouping := by_estimate(estimates, members, level)) is None:
        return None
    means, labels = estimates.means, estimates.groups.of[grouping.here]

    def rounded() -> Floats:
        if isinstance(means, tuple) or grouping.count <= FEW:
            return Floats.of([means[label] for label in labels.tolist()])
        n, values = sum(means.counts), Floats.of(means.rows.part(labels).floats().max(axis=2))
        return values.mean([count / n for count in means.counts])

    return Values(grouping, lambda g: means[labels[g]], rounded)
