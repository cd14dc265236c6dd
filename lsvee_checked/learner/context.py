"""What a subroutine can reach: the other subroutines, samples, and the schedule. It also keeps count."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from lsvee_checked.errors import BudgetError
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import (
    Agreement,
    Certificate,
    Environment,
    Estimates,
    Learned,
    ObservationCounts,
    Path,
    Rollouts,
    Stopped,
    Survivors,
    Trained,
    TransitionCounts,
)
from lsvee_contracts.regressors import Regressors
from lsvee_contracts.schedules.base import Schedule, Testing, Training

Subroutine: TypeAlias = Callable[..., Any]
"""A function with the arguments of the one it replaces, the `Learner` first."""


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
    episodes: int = field(default=0, init=False)
    iterations: int = field(default=0, init=False)
    td_elim_calls: int = field(default=0, init=False)
    consensus_calls: int = field(default=0, init=False)
    survivors: Survivors = field(default=(), init=False)
    """As of the latest call."""

    def __post_init__(self) -> None:
        self.shape = self.schedule.shape
        self._depth = self._searches = 0
        self._tests: range | None = None

    def lsvee(self, F: Survivors, epsilon: Q, delta: Q) -> Learned:
        return Learned(*self._subroutines["lsvee"](self, F, epsilon, delta))

    def dfs_learn(self, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Trained:
        limit = self.shape.M * self.shape.H
        self._searches = self._searches + 1 if self._depth else 1
        if self._searches > limit:
            raise Stopped("dfs_learn", limit, F)
        self._depth += 1
        try:
            return Trained(*self._subroutines["dfs_learn"](self, path, F, epsilon, delta))
        finally:
            self._depth -= 1

    def consensus(self, path: Path, F: Survivors, testing: Testing) -> Agreement:
        self.consensus_calls += 1
        return Agreement(*self._subroutines["consensus"](self, path, F, testing))

    def td_elim(self, path: Path, F: Survivors, children: Sequence[Estimates], training: Training) -> Trained:
        self._afford_calls(1)
        self.td_elim_calls += 1
        self.survivors = F
        trained = Trained(*self._subroutines["td_elim"](self, path, F, children, training))
        self.survivors = trained.survivors
        return trained

    def explore_on_demand(self, F: Survivors, v_star_estimate: Q, epsilon: Q, delta: Q) -> Learned:
        limit = self.schedule.exploring(epsilon, delta).max_iterations
        self.survivors, self._tests = F, range(self.iterations, self.iterations + limit)
        try:
            return Learned(*self._subroutines["explore_on_demand"](self, F, v_star_estimate, epsilon, delta))
        finally:
            self._tests = None

    def certified_search(self, F: Survivors, epsilon: Q, delta: Q) -> Learned:
        return Learned(*self._subroutines["certified_search"](self, F, epsilon, delta))

    def certify(self, F: Survivors, testing: Testing, keep: int) -> Certificate:
        return Certificate(*self._subroutines["certify"](self, F, testing, keep))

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
        self._spend(n)
        self.iterations += 1
        total, paths = self._environment.rollout(self.regressors.policy(f), n, keep)

        def affordable_paths() -> Sequence[Path]:
            self._afford_calls(keep * max(1, self.shape.H - 1))
            return paths()

        return Rollouts(total, affordable_paths)

    def _spend(self, n: int) -> None:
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
