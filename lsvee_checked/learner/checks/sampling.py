"""What the calls of CONSENSUS and TD-ELIM share: one experiment at a path, and estimates from it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any, ClassVar

from lsvee_checked.learner.checks.subroutine import SubroutineCall
from lsvee_checked.truth.predictions import Predictions, by_estimate, read_estimates
from lsvee_checked.truth.sets import Members
from lsvee_checked.truth.values import Labels, Values
from lsvee_contracts.claims.registry import Unknown
from lsvee_contracts.estimators import weighted_sum
from lsvee_contracts.exact import Num, Q
from lsvee_contracts.protocol import Observation, Path
from lsvee_contracts.schedules.base import Testing, Training


class SamplingCall(SubroutineCall):
    experiment: ClassVar[str]
    path: Path
    parameters: Testing | Training
    sample: Mapping[Any, int]
    """All that the pseudocode's `experiment` gave at the path."""
    seen: Mapping[Observation, int]
    """How often each observation is in it."""

    def gather(self) -> None:
        own = [s.counts for s in self.samples if s.kind == self.experiment and s.path == self.path]
        self.sample = own[0] if len(own) == 1 else sum(map(Counter, own), Counter())

    @property
    def n(self) -> int:
        return self.parameters.n

    @property
    def phi(self) -> Num:
        return self.parameters.phi

    @property
    def sample_size(self) -> tuple[int, int]:
        return self.parameters.n, self.parameters.needed

    @property
    def drawn(self) -> dict[object, int]:
        """How many episodes went to each request."""
        drawn: Counter[object] = Counter()
        for s in self.samples:
            detail = (s.weights,) if s.kind == "explore" else ()
            drawn[s.kind, s.path if s.regressor is None else s.regressor, *detail] += s.n
        return dict(drawn)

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

    @cached_property
    def sample_means(self) -> Values:
        """V̂^f by its definition, for each survivor."""
        n, predictions = self.size, self.predictions(self.kept)
        return predictions.mean(tuple([self.seen.get(x, 0) for x in predictions.rows.observations]), n)

    @cached_property
    def _read(self) -> Values | None:
        return read_estimates(self.result.estimates, self.kept, len(self.path))

    def covered(self) -> bool:
        return by_estimate(self.result.estimates, self.kept, len(self.path)) is not None

    @cached_property
    def _difference(self) -> int | None:
        """A factor whose estimate is not its sample mean, if there is one."""
        returned, means = self._read, self.sample_means
        assert returned is not None
        nodes: Labels
        if self.predictions(self.kept).are_means(self.result.estimates, self.seen):
            nodes = self.kept.F.nodes(len(self.path))[:1]  # its form is right, so one value shows the rest
        else:
            nodes = returned.grouping.joint(means.grouping).here
        return next((i for i in nodes.tolist() if returned.of_factor(i) != means.of_factor(i)), None)

    @property
    def returned_the_means(self) -> bool:
        return self._difference is None

    @property
    def estimates(self) -> Values:
        """Those that the call returned."""
        assert self._read is not None
        return self.sample_means if self.sample and self.returned_the_means else self._read

    def estimates_and_means(self) -> tuple[dict[int, Q], dict[int, Q]]:
        """Of a regressor at which they differ if there is one, and otherwise of the first."""
        level = len(self.path)
        node = int(self.kept.F.nodes(level)[0]) if self._difference is None else self._difference
        f = self.kept.F.through(level, node)
        return {f: self.result.estimates.of_factor(node)}, {f: self.sample_means.of_factor(node)}

    def about(self, f: int) -> dict[str, Any]:
        true = {"true V^f": self.context.values(self.place, self.given)[f]} if self.place else {}
        return {"estimate": self.result.estimates[f] if f in self.kept else "", **true}

    def summary(self) -> Hashable:
        """What claims can read of the sample's observations and of the estimates, if they are few."""
        returned = self.result.estimates
        if len(self.samples) != 1 or self.place is None or type(returned.means) is not tuple:
            return None
        (kind, path, n, _, weights), predictions = self.samples[0][:5], self.predictions(self.kept)
        if kind != self.experiment or path != self.path or predictions.grouping.count > 8:
            return None
        counts = [self.seen.get(x, 0) for x in self.place.support]
        totals = [weighted_sum(counts, predictions.best(g)) for g in range(predictions.grouping.count)]
        return self.place, self.kept, self.parameters, n, weights, returned.groups, returned.means, *totals
