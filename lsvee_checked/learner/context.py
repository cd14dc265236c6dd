"""What a subroutine can reach: the other subroutines, samples, and the schedule. It also keeps count."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import index
from typing import Any, TypeAlias, TypeVar

from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.learner.forms import as_estimates, as_number, as_survivors, is_subset
from lsvee_checked.learner.tables import Tables
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Listed, Survivors, Trellis
from lsvee_contracts.exact import ZERO, Q, rational
from lsvee_contracts.protocol import (
    Agreement,
    Certificate,
    Environment,
    Learned,
    ObservationCounts,
    Path,
    Rollouts,
    Stopped,
    Trained,
    TransitionCounts,
)
from lsvee_contracts.regressors import Regressors
from lsvee_contracts.schedules.base import Schedule, Testing, Training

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


@dataclass
class Learner:
    """The `run` that every subroutine receives.

    Loops are capped here and not in the subroutines, so that the caps hold for replacements too.
    """

    regressors: Regressors
    schedule: Schedule
    _environment: Environment
    _subroutines: Mapping[str, Subroutine]
    max_episodes: float = math.inf
    max_calls: float = math.inf
    misspecification: Q = ZERO
    episodes: int = field(default=0, init=False)
    iterations: int = field(default=0, init=False)
    td_elim_calls: int = field(default=0, init=False)
    consensus_calls: int = field(default=0, init=False)
    state: dict[Any, Any] = field(default_factory=dict, init=False)
    """For a replacement's own use. It starts empty, and lasts one run."""
    earned: list[tuple[int, int, Q]] = field(default_factory=list, init=False)
    """For each batch of whole episodes: the regressor played, how many, and their total return."""

    def __post_init__(self) -> None:
        self.shape = self.schedule.shape
        self.tables = Tables(self.regressors)
        self.survivors: Survivors = self.regressors.everyone()
        """As of the latest call."""
        self._depth = self._searches = 0
        self._tests: range | None = None

    def lsvee(self, F: Survivors, epsilon: Q, delta: Q) -> Learned:
        return self._call("lsvee", Learned, self.subset(F), rational(epsilon), rational(delta))

    def dfs_learn(self, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Trained:
        F, limit = self.subset(F), self.shape.M * self.shape.H
        self._searches = self._searches + 1 if self._depth else 1
        if self._searches > limit:
            raise Stopped("dfs_learn", limit, F)
        self._depth += 1
        try:
            return self._call("dfs_learn", Trained, tuple(path), F, rational(epsilon), rational(delta))
        finally:
            self._depth -= 1

    def consensus(self, path: Path, F: Survivors, testing: Testing) -> Agreement:
        self.consensus_calls += 1
        return self._call("consensus", Agreement, tuple(path), self.subset(F), _given(testing, Testing))

    def td_elim(
        self, path: Path, F: Survivors, children: Iterable[Mapping[int, Q]], training: Training
    ) -> Trained:
        self._afford_calls(1)
        self.td_elim_calls += 1
        path, F = tuple(path), self.subset(F)
        self.survivors, estimates = F, self.child_estimates(path, F, children)
        trained = self._call("td_elim", Trained, path, F, list(estimates), _given(training, Training))
        self.survivors = trained.survivors
        return trained

    def explore_on_demand(self, F: Survivors, v_star_estimate: Q, epsilon: Q, delta: Q) -> Learned:
        F, epsilon, delta = self.subset(F), rational(epsilon), rational(delta)
        limit = self.schedule.exploring(epsilon, delta).max_iterations
        self.survivors, self._tests = F, range(self.iterations, self.iterations + limit)
        try:
            return self._call("explore_on_demand", Learned, F, as_number(v_star_estimate), epsilon, delta)
        finally:
            self._tests = None

    def certified_search(self, F: Survivors, epsilon: Q, delta: Q) -> Learned:
        return self._call("certified_search", Learned, self.subset(F), rational(epsilon), rational(delta))

    def certify(self, F: Survivors, testing: Testing, keep: int) -> Certificate:
        return self._call("certify", Certificate, self.subset(F), _given(testing, Testing), keep)

    def subset(self, F: Iterable[int]) -> Survivors:
        """Any collection of regressors, as a set that is read by levels."""
        if (type(F) is Listed or type(F) is Trellis) and F:
            return F
        try:
            if is_subset(members := as_survivors(F, self.survivors)):
                return members
        except TypeError:
            pass
        raise UsageError(
            f"F must list distinct regressors from 0 to {self.shape.N - 1}, not {reprlib.repr(F)}"
        )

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

    def observe(self, path: Path, n: int) -> ObservationCounts:
        """n observations from D_p."""
        self._spend(n)
        return self._environment.observe(path, n)

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        """n triples (x, a, r) from D_p, with actions drawn in proportion to `weights`."""
        self._spend(n)
        return self._environment.explore(path, n, weights)

    def rollout(self, f: int, n: int, keep: int) -> Rollouts:
        """n whole episodes of π_f, with the paths of the first `keep`."""
        if self._tests is not None and self.iterations not in self._tests:
            raise Stopped("explore_on_demand", self._tests.stop - self._tests.start, self.survivors)
        if not 0 <= (f := index(f)) < self.shape.N:
            raise UsageError(f"rollout needs a regressor from 0 to {self.shape.N - 1}, not {f}")
        self._spend(n)
        self.iterations += 1
        total, paths = self._environment.rollout(self.regressors.policy(f), n, keep)
        self.earned.append((f, n, total))

        def affordable_paths() -> Sequence[Path]:
            self._afford_calls(keep * max(1, self.shape.H - 1))
            return paths()

        return Rollouts(total, affordable_paths)

    def _call(self, name: str, returns: type[_T], *arguments: object) -> _T:
        if name not in self._subroutines:
            raise UsageError(f"the {self.schedule.name} schedule has no subroutine {name}")
        result: _T = self._subroutines[name](self, *arguments)
        return result

    def _spend(self, n: int) -> None:
        if not isinstance(n, int) or n < 1:
            raise UsageError(f"a sample size must be a positive int, not {n!r}")
        if self.episodes + n > self.max_episodes:
            raise BudgetError(
                f"the run needs at least {self.episodes + n:,} episodes and has used {self.episodes:,}; "
                f"the limit is {self.max_episodes:,}. Raise --max-episodes to go on"
            )
        self.episodes += n

    def _afford_calls(self, calls: int) -> None:
        if self.td_elim_calls + calls > self.max_calls:
            raise BudgetError(
                f"the run needs {self.td_elim_calls + calls:,} calls of TD-ELIM or more; the limit is "
                f"{self.max_calls:,}. Raise --max-calls, or try --schedule tight"
            )
