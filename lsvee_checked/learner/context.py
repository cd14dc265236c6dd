"""What a subroutine can reach: the other subroutines, samples, and the schedule. It also keeps count."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeAlias, TypeVar, cast

from lsvee_checked.core.run import Run
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.learner.forms import as_estimates, as_number
from lsvee_checked.learner.tables import Tables
from lsvee_checked.settings import Settings
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import Q, rational
from lsvee_contracts.protocol import (
    Agreement,
    Certificate,
    Learned,
    Path,
    Rollouts,
    Shape,
    Stopped,
    Trained,
)
from lsvee_contracts.schedules.adaptive import Adaptive
from lsvee_contracts.schedules.base import Schedule, Testing, Training
from lsvee_contracts.schedules.paper import Constants, Paper
from lsvee_contracts.schedules.tight import Tight

Subroutine: TypeAlias = Callable[..., Any]
"""A function with the arguments of the one it replaces, the `Learner` first."""

_T = TypeVar("_T")


def _given(parameters: _T, kind: type[_T]) -> _T:
    if type(parameters) is not kind:
        maker = f"run.schedule.{kind.__name__.lower()}(…)"
        raise UsageError(
            f"parameters must come from the schedule, as by {maker}, and not be {parameters!r:.80}"
        )
    return parameters


SCHEDULES: dict[str, type[Schedule]] = {"paper": Paper, "tight": Tight, "adaptive": Adaptive}


def schedule_for(name: str, shape: Shape, settings: Settings) -> Schedule:
    changed = [Constants(**settings.constants)] if settings.constants else []
    return SCHEDULES[name](shape, settings.sample_scale, *changed)


class Learner(Run):
    """The `run` that every subroutine receives.

    Loops are capped here and not in the subroutines, so that the caps hold for replacements too.
    """

    name: ClassVar[str] = "paper"
    survivors: Survivors

    def prepare(self) -> None:
        self.schedule = schedule_for(self.name, self.shape, self.settings)
        self.tables, self.survivors = Tables(self.regressors), self.everyone
        self.iterations = self.td_elim_calls = self._depth = self._searches = 0
        self._tests: range | None = None
        self._requests_left = math.inf  # the limit on calls is on those of TD-ELIM

    @property
    def sample_sizes(self) -> Mapping[str, int]:
        return self.schedule.sample_sizes(self.settings.epsilon, self.settings.delta)

    def start(self, entry: str, F: Survivors) -> Any:
        epsilon, delta = self.settings.epsilon, self.settings.delta
        if (least := self.schedule.foreseen_episodes(epsilon, delta)) > self.max_episodes:
            need = (
                f"at least {least:,} episodes" if self.sample_sizes else f"about {least:,} episodes or more"
            )
            raise BudgetError(
                f"the {self.schedule.name} schedule needs {need} here, and the limit is "
                f"{self.max_episodes:,}. Raise --max-episodes, or try --schedule betting"
            )
        return getattr(self, entry)(F, epsilon, delta)

    def lsvee(self, F: Survivors, epsilon: Q, delta: Q) -> Learned:
        return cast(Learned, self.call("lsvee", self, self.subset(F), rational(epsilon), rational(delta)))

    def dfs_learn(self, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Trained:
        F, limit = self.subset(F), self.shape.M * self.shape.H
        self._searches = self._searches + 1 if self._depth else 1
        if self._searches > limit:
            raise Stopped("dfs_learn", limit, F)
        self._depth += 1
        try:
            trained: Trained = self.call(
                "dfs_learn", self, tuple(path), F, rational(epsilon), rational(delta)
            )
        finally:
            self._depth -= 1
        return trained

    def consensus(self, path: Path, F: Survivors, testing: Testing) -> Agreement:
        F, testing = self.subset(F), _given(testing, Testing)
        agreement: Agreement = self.call("consensus", self, tuple(path), F, testing)
        return agreement

    def td_elim(
        self, path: Path, F: Survivors, children: Iterable[Mapping[int, Q]], training: Training
    ) -> Trained:
        self._afford_calls(1)
        self.td_elim_calls += 1
        path, F = tuple(path), self.subset(F)
        self.survivors, estimates = F, self.child_estimates(path, F, children)
        trained: Trained = self.call("td_elim", self, path, F, list(estimates), _given(training, Training))
        self.survivors = trained.survivors
        return trained

    def explore_on_demand(self, F: Survivors, v_star_estimate: Q, epsilon: Q, delta: Q) -> Learned:
        F, epsilon, delta = self.subset(F), rational(epsilon), rational(delta)
        limit = self.schedule.exploring(epsilon, delta).max_iterations
        self.survivors, self._tests = F, range(self.iterations, self.iterations + limit)
        try:
            return cast(
                Learned, self.call("explore_on_demand", self, F, as_number(v_star_estimate), epsilon, delta)
            )
        finally:
            self._tests = None

    def certified_search(self, F: Survivors, epsilon: Q, delta: Q) -> Learned:
        return cast(
            Learned, self.call("certified_search", self, self.subset(F), rational(epsilon), rational(delta))
        )

    def certify(self, F: Survivors, testing: Testing, keep: int) -> Certificate:
        return cast(Certificate, self.call("certify", self, self.subset(F), _given(testing, Testing), keep))

    def estimates(self, path: Path, F: Survivors, by_factor: Mapping[int, Q]) -> Estimates:
        """Estimates at `path` for all of F, from one for each of `F.nodes(len(path))`."""
        values = {node: as_number(value) for node, value in by_factor.items()}
        return Estimates.by_factor(self.subset(F), len(path), values)

    def zeros(self, F: Survivors) -> Estimates:
        """The estimates past the last level."""
        return Estimates.zeros(self.subset(F), self.shape.H)

    def child_estimates(
        self, path: Path, F: Survivors, children: Iterable[Mapping[int, Q]]
    ) -> tuple[Estimates, ...]:
        """TD-ELIM's `children`, which must be K and cover F."""
        level = len(path) + 1
        estimates = tuple([as_estimates(child, F, level) for child in children])
        if len(estimates) != self.shape.K:
            raise UsageError(f"td_elim needs estimates for {self.shape.K} children, not {len(estimates)}")
        for child in estimates:
            if child.F is not F and (groups := child.groups.of[F.nodes(level)]).min() < 0:
                what = "regressor" if F.product is None else "the next level's factor"
                raise UsageError(
                    f"td_elim needs a child estimate for {what} {F.nodes(level)[groups.argmin()]}"
                )
        return estimates

    def rollout(self, f: int, n: int, keep: int = 0) -> Rollouts:
        if self._tests is not None and self.iterations not in self._tests:
            raise Stopped("explore_on_demand", self._tests.stop - self._tests.start, self.survivors)
        total, paths = super().rollout(f, n, keep)
        self.iterations += 1

        def affordable_paths() -> Sequence[Path]:
            self._afford_calls(keep * max(1, self.shape.H - 1))
            return paths()

        return Rollouts(total, affordable_paths)

    def _afford_calls(self, calls: int) -> None:
        if self.td_elim_calls + calls > self.settings.max_calls:
            raise BudgetError(
                f"the run needs {self.td_elim_calls + calls:,} calls of TD-ELIM or more; the limit is "
                f"{self.settings.max_calls:,}. Raise --max-calls, or try --schedule tight"
            )


class TightLearner(Learner):
    name = "tight"


class AdaptiveLearner(Learner):
    name = "adaptive"
