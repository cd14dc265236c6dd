"""What the regressors of a set predict at some observations, and the estimates that a call holds."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.truth.floats import Floats
from lsvee_checked.truth.groups import Grouping, same
from lsvee_checked.truth.values import Values, by_group
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.estimators import weighted_sum
from lsvee_contracts.exact import Q
from lsvee_contracts.lazy import ByGroup, once
from lsvee_contracts.protocol import Observation
from lsvee_contracts.regressors import Regressors


class Predictions:
    """F in groups that predict alike. `exact[g]` has group g's row at each observation."""

    def __init__(
        self, regressors: Regressors, observations: tuple[Observation, ...], F: Survivors, level: int
    ) -> None:
        block = regressors.block(observations, F.nodes(level))
        self.grouping, first = Grouping.by(F, level, block.labelings())
        self.observations, self._rows = observations, block.part(first)
        self.exact = exact = ByGroup(self._rows.__getitem__)
        self._best = ByGroup(lambda g: tuple(map(max, exact[g])))

    @once
    def floats(self) -> Floats:
        """f(x, a), by group, observation and action."""
        return Floats.of(self._rows.floats())

    @once
    def actions(self) -> NDArray[np.intp]:
        """π_f(x), by group and observation."""
        actions: NDArray[np.intp] = self._rows.ranks().argmax(axis=2)
        return actions

    def totals(self, weights: Mapping[Any, Q | int]) -> list[Q]:
        """Σ weight·f(x, π_f(x)) for every group, under the `weights` of some observations."""
        each, totals = [*map(weights.get, self.observations, repeat(0))], []
        for g in range(self.grouping.count):
            totals.append(weighted_sum(each, self._best[g]))
        return totals

    def mean(self, weights: Mapping[Any, Q | int], total: int = 1) -> Values:
        """Those totals over the `total` weight."""
        each, best = [*map(weights.get, self.observations, repeat(0))], self._best
        return by_group(
            self.grouping,
            lambda g: weighted_sum(each, best[g]) / total,
            lambda: self._maxima.mean([float(weight / total) for weight in each]),
        )

    @once
    def _maxima(self) -> Floats:
        return self.floats.max(2)

    def are_means(self, estimates: Estimates, counts: Mapping[Observation, int]) -> bool:
        """Whether `estimates` are by their form the means of these very rows, over a sample with `counts`."""
        means, split = estimates.means, self.grouping.split_by(estimates.groups)
        if isinstance(means, tuple) or len(means.observations) != len(counts):
            return False
        if split is None or split[0] is not self.grouping:
            return False
        own = dict(zip(self.observations, self._rows.columns, strict=True))
        mine, theirs = self._rows.places, means.rows.places[split[1]]
        return dict(zip(means.observations, means.counts, strict=True)) == counts and all(
            column is own[x] and same(column.label.take(mine), column.label.take(theirs))
            for x, column in zip(means.observations, means.rows.columns, strict=True)
        )


def read_estimates(estimates: Estimates, like: Grouping) -> Values | None:
    """Read the `estimates` of a grouping's members, in its groups where they allow. None if one has none."""
    if (split := like.split_by(estimates.groups)) is None:
        return None
    means, (grouping, labels) = estimates.means, split

    def rounded() -> Floats:
        if isinstance(means, tuple):
            return Floats.of(means).take(labels)
        n, maxima = sum(means.counts), Floats.of(means.rows.part(labels).floats().max(axis=2))
        return maxima.mean([count / n for count in means.counts])

    return by_group(grouping, lambda g: means[labels.item(g)], rounded)
