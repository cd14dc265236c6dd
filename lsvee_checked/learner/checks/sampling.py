"""What the calls of CONSENSUS and TD-ELIM share: one experiment at a path, and estimates from it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from itertools import repeat
from operator import truediv
from types import MappingProxyType
from typing import Any, ClassVar

from lsvee_checked.core.call import Inputs
from lsvee_checked.core.events import Sample
from lsvee_checked.learner.checks.subroutine import SubroutineCall
from lsvee_checked.truth import values
from lsvee_checked.truth.predictions import Predictions, read_estimates
from lsvee_checked.truth.sets import Members
from lsvee_checked.truth.values import ManyValues, Values
from lsvee_contracts.claims.registry import Unknown
from lsvee_contracts.exact import Q
from lsvee_contracts.lazy import once
from lsvee_contracts.protocol import Observation, Path
from lsvee_contracts.schedules.base import Testing, Training


class SamplingCall(SubroutineCall):
    experiment: ClassVar[str]
    path: Path
    parameters: Testing | Training
    sample: Mapping[Any, int] = MappingProxyType({})
    """All that the pseudocode's `experiment` gave at the path."""
    seen: Mapping[Observation, int]
    """How often each observation is in it."""
    _totals: list[Q] | None = None
    """n times the `sample_means`, if `on_exit` has already worked them out."""

    def drew(self, sample: Sample) -> None:
        self.samples.append(sample)
        if sample.kind == self.experiment and sample.path == self.path:
            self.sample = Counter(self.sample) + Counter(sample.counts) if self.sample else sample.counts

    @property
    def n(self) -> int:
        return self.parameters.n

    @property
    def sample_size(self) -> tuple[int, int]:
        return self.parameters.n, self.parameters.needed

    @property
    def drawn(self) -> dict[object, int]:
        """How many episodes went to each request."""
        drawn: dict[object, int] = {}
        for s in self.samples:
            where = s.path if s.regressor is None else s.regressor
            request = (s.kind, where, s.weights) if s.kind == "explore" else (s.kind, where)
            drawn[request] = drawn.get(request, 0) + s.n
        return drawn

    @property
    def sampled_otherwise(self) -> bool:
        """Whether any episode of the call can have shown it the state at its path."""
        elsewhere = (
            s
            for s in self.samples
            if s.kind in ("observe", "explore") and self.context.find(s.path) is not self.place
        )
        return self.episodes > sum(s.n for s in elsewhere)

    @property
    def size(self) -> int:
        """Of the `sample`. Without one, nothing can be said of it."""
        if not self.sample:
            raise Unknown(Unknown.NO_SAMPLE)
        return sum(self.sample.values())

    def predictions(self, members: Members) -> Predictions:
        observations = self.place.support if self.place else tuple(self.seen)
        return self.context.predictions(members, len(self.path), observations)

    @once
    def sample_means(self) -> Values:
        """V̂^f by its definition, for each survivor."""
        predictions, n = self._predictions, self.size
        if self._totals is None:
            return predictions.mean(self.seen, n)
        return Values(predictions.grouping, tuple(map(truediv, self._totals, repeat(n))))

    def covered(self) -> bool:
        self._predictions = self.predictions(self.kept)
        self._split = self._predictions.grouping.split_by(self.result.estimates.groups)
        return self._split is not None

    @once
    def estimates_and_means(self) -> tuple[dict[int, Q], dict[int, Q]]:
        """Those that it returned and the sample's, for enough regressors to show whether all are equal."""
        assert self._split is not None
        estimates, means, (grouping, labels) = self.result.estimates, self.sample_means, self._split
        one_shows_all = type(means) is ManyValues and self._predictions.are_means(estimates, self.seen)
        returned, expected = {}, {}
        for g in range(1 if one_shows_all else grouping.count):
            f = grouping.regressor(g)
            returned[f], expected[f] = estimates.means[labels.item(g)], means.of_factor(grouping.here.item(g))
        return returned, expected

    @property
    def returned_the_means(self) -> bool:
        returned, expected = self.estimates_and_means
        return returned == expected

    @property
    def estimates(self) -> Values:
        """Those that the call returned."""
        if self.sample and self.returned_the_means:
            return self.sample_means
        returned = read_estimates(self.result.estimates, self._predictions.grouping)
        assert returned is not None
        return returned

    def about(self, f: int) -> dict[str, Any]:
        true = {"true V^f": self.context.values(self.place, self.given)[f]} if self.place else {}
        return {"estimate": self.result.estimates[f] if f in self.kept else "", **true}

    def on_exit(self) -> Inputs | None:
        """Claims read its result, and of its sample the totals. A subclass adds what else they do."""
        returned, grouping = self.result.estimates, self._predictions.grouping
        if len(self.samples) != 1 or not (self.sample and self.place) or grouping.count > values.FEW:
            return None
        sample, self._totals = self.samples[0], self._predictions.totals(self.seen)
        numbers = [self.result[0], grouping, returned.groups, returned.means, self._totals]
        return (self.place, self.parameters, sample.n, sample.weights), numbers
