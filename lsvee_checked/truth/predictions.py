"""What the regressors of a set predict at some observations, and the estimates that a call holds."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.truth.floats import Floats
from lsvee_checked.truth.sets import Members
from lsvee_checked.truth.values import FEW, Grouping, Values
from lsvee_contracts.classes.estimates import Estimates, Groups, SampleMeans
from lsvee_contracts.estimators import weighted_sum
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation, Row
from lsvee_contracts.regressors import Regressors, greedy


class Rows:
    """The distinct predictions of some factors: `exact[label[i]]` has factor i's row at each observation."""

    def __init__(
        self, regressors: Regressors, observations: tuple[Observation, ...], members: Members, level: int
    ) -> None:
        layer = members.F.layer(level)
        pick = itemgetter(*layer.nodes.tolist(), int(layer.nodes[0]))  # one more, so that it gives a tuple
        labels: dict[tuple[Row, ...], int] = {}
        by_node = zip(*[pick(regressors.rows(x)) for x in observations], strict=True)
        self.label = np.full(layer.width, -1)
        self.label[layer.nodes] = [labels.setdefault(rows, len(labels)) for rows in by_node][:-1]
        self.exact, self.observations = list(labels), observations
        self._compared: tuple[object, object, NDArray[np.bool_]] | None = None

    @cached_property
    def floats(self) -> Floats:
        return Floats.of(self.exact)

    @cached_property
    def actions(self) -> NDArray[np.intp]:
        """π_f(x), by label and observation. Rounding keeps order, so only a tie in floats needs rationals."""
        array = self.floats.array
        actions: NDArray[np.intp] = array.argmax(axis=2)
        tied = (array == array.max(axis=2, keepdims=True)).sum(axis=2) > 1
        actions[tied] = [greedy(self.exact[label][x]) for label, x in np.argwhere(tied).tolist()]
        return actions

    @cached_property
    def best(self) -> Floats:
        """f(x, π_f(x)), by label and observation."""
        return Floats(self.floats.array.max(axis=2), self.floats.size, self.floats.error)

    def matches(self, groups: Groups, means: SampleMeans) -> NDArray[np.bool_]:
        """By factor, whether the values that `means` averages are its f(x, π_f(x))."""
        if not (self._compared and self._compared[0] is groups and self._compared[1] is means.values):
            position = {x: i for i, x in enumerate(self.observations)}
            order = [position[x] for x in means.observations]
            both = np.flatnonzero((self.label >= 0) & (groups.of >= 0))
            codes, inverse = np.unique(self.label[both] * groups.count + groups.of[both], return_inverse=True)
            columns = [[max(rows[i]) for rows in self.exact] for i in order]
            own = list(zip(*columns, strict=True))
            alike = [
                own[code // groups.count] == means.values[code % groups.count] for code in codes.tolist()
            ]
            matches = np.zeros(len(self.label), dtype=bool)
            matches[both] = np.array(alike)[inverse]
            self._compared = groups, means.values, matches
        return self._compared[2]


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
        return dict(zip(means.observations, means.counts, strict=True)) == counts and bool(
            self.rows.matches(estimates.groups, means)[grouping.F.nodes(grouping.level)].all()
        )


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
        n, values = sum(means.counts), Floats.of([means.values[label] for label in labels.tolist()])
        return values.mean([count / n for count in means.counts])

    return Values(grouping, lambda g: means[labels[g]], rounded)
