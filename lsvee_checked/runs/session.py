"""A learner under contract: run it whole, or call its subroutines one at a time."""

from __future__ import annotations

import copy
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Unpack

import numpy as np

from lsvee_checked.environments.limits import check_magnitudes
from lsvee_checked.environments.task import Task, counted
from lsvee_checked.errors import AssumptionError, BudgetError, UsageError
from lsvee_checked.learner import SUBROUTINES, Learner
from lsvee_checked.monitor.frame import World
from lsvee_checked.monitor.scoreboard import Breach, Failure, Scoreboard
from lsvee_checked.monitor.watch import Call, Monitor
from lsvee_checked.numerals import as_fraction, read_number, show
from lsvee_checked.runs.budget import sample_sizes
from lsvee_checked.runs.options import STEPPED_EPISODES, Numeric, OptionArguments, Options
from lsvee_checked.runs.recorder import Recorder
from lsvee_checked.runs.replay import replay_command
from lsvee_checked.runs.result import Finding, Result, Violation
from lsvee_contracts.assumptions import check_assumptions
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.exact import ZERO
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Agreement, Learned, Stopped, Survivors, Trained
from lsvee_contracts.schedules.base import Testing, Training
from lsvee_contracts.truth import Truth

_ASSUMPTIONS = (
    "assumption.bounded",
    "assumption.deterministic",
    "assumption.reactive",
    "assumption.realizable",
)


def require(checks: Mapping[str, Check]) -> None:
    """Raise `AssumptionError`, with a witness for each, if any of the assumptions' `checks` failed."""
    broken = [f"{id}: {CLAIMS[id].statement} Here {c.witness}." for id, c in checks.items() if not c.holds]
    if broken:
        lines = [
            "the problem is outside the paper's model.",
            *broken,
            "--force runs it without the guarantee.",
        ]
        raise AssumptionError("\n".join(lines))


class Session:
    """One learner, environment and monitor. Takes the keywords of `run`.

    Each subroutine can be called alone, with its contracts on. Regressors and actions go by their
    positions; `F` defaults to the whole class, and parameters to those of LSVEE's first DFS-LEARN.
    A violation raises `Violation`, and a loop's cap raises `Stopped`.
    """

    def __init__(
        self,
        problem: Problem | Task,
        *,
        on_call: Callable[[Call], None] | None = None,
        transcript: str | os.PathLike[str] | None = None,
        **options: Unpack[OptionArguments],
    ) -> None:
        if not isinstance(problem, Problem | Task):
            raise UsageError(
                f"expected a problem, not {problem!r:.80}; use load_problem or builtin to get one"
            )
        self.task = task = counted(problem) if isinstance(problem, Problem) else problem
        self.options = chosen = Options.read(options)
        self.schedule = chosen.schedule_for(task.shape)
        self.truth = Truth(task.model) if task.model else None
        assumptions = check_assumptions(self.truth) if self.truth else {}
        if not chosen.force:
            require(assumptions)
        elif task.model:
            check_magnitudes(task.model)

        # Where transitions are random a path names no state, so no claim about a path has a truth.
        by_path = self.truth if assumptions and assumptions["assumption.deterministic"].holds else None
        board = Scoreboard(chosen.schedule, by_path is None, chosen.theorems_only, 4 * task.shape.cache_size)
        self._world = World(board, self.schedule, task.regressors(), by_path)
        environment = task.environment(np.random.default_rng(np.random.SeedSequence(chosen.seed)))
        subroutines = {**SUBROUTINES, **chosen.replace}
        if chosen.contracts:
            for id in _ASSUMPTIONS:
                board.record(id, assumptions.get(id))
            environment = monitor = Monitor(self._world, environment, on_call)
            subroutines = {name: monitor.watch(name, routine) for name, routine in subroutines.items()}
        if transcript is not None:
            environment = recorder = Recorder(transcript, task, chosen, self.schedule, environment)
            subroutines = recorder.watching(subroutines)
        limit = chosen.max_episodes or (STEPPED_EPISODES if task.stepped else math.inf)
        self._learner = Learner(
            task.regressors(), self.schedule, environment, subroutines, limit, chosen.max_calls
        )
        self._learner.survivors = self._regressors(None)
        self._learned: Learned | None = None
        self._stopped: str | None = None

    def lsvee(self, F: Iterable[int] | None = None) -> Learned:
        """Algorithm 4, or under `adaptive` our own loop. A capped loop ends with the first survivor."""
        epsilon, delta, learner = self.options.epsilon, self.options.delta, self._learner
        least = self.schedule.foreseen_episodes(epsilon, delta)
        adaptive = self.schedule.name == "adaptive"
        if least > learner.max_episodes:
            need = f"about {least:,} episodes or more" if adaptive else f"at least {least:,} episodes"
            raise BudgetError(
                f"the {self.schedule.name} schedule needs {need} here, and the limit is "
                f"{learner.max_episodes:,}. Raise --max-episodes"
                + ("" if adaptive else ", or try --schedule adaptive")
            )
        start = learner.certified_search if adaptive else learner.lsvee
        try:
            with self._checked():
                self._learned = start(self._regressors(F), epsilon, delta)
        except Stopped as stop:
            self._learned, self._stopped = Learned(stop.survivors[0], stop.survivors), str(stop)
        return self._learned

    def dfs_learn(self, path: Sequence[int] = (), F: Iterable[int] | None = None) -> Trained:
        """Algorithm 5, with δ/2."""
        with self._checked():
            return self._learner.dfs_learn(
                self._path(path), self._regressors(F), self.options.epsilon, self.options.delta / 2
            )

    def consensus(
        self, path: Sequence[int] = (), F: Iterable[int] | None = None, testing: Testing | None = None
    ) -> Agreement:
        """Algorithm 6. `self.schedule.testing(…)` makes other parameters."""
        plan = self.schedule.search(self.options.epsilon, self.options.delta / 2)
        path = self._path(path)
        with self._checked():
            return self._learner.consensus(
                path, self._regressors(F), testing or plan.testing[self.task.shape.H - len(path)]
            )

    def td_elim(
        self,
        path: Sequence[int] = (),
        F: Iterable[int] | None = None,
        children: Sequence[Mapping[int, Numeric]] | None = None,
        training: Training | None = None,
    ) -> Trained:
        """Algorithm 7. `children[a][f]` is V̂^f(p∘a); on the last level they default to 0.

        `self.schedule.training(…)` makes other parameters.
        """
        plan = self.schedule.search(self.options.epsilon, self.options.delta / 2)
        path, F, (H, K, _, _) = self._path(path), self._regressors(F), self.task.shape
        if children is None and len(path) < H - 1:
            raise UsageError(
                "above the last level, td_elim needs its children's estimates; consensus gives them"
            )
        estimates = [
            {f: read_number(value, "a child's estimate") for f, value in child.items()}
            for child in ([dict.fromkeys(F, ZERO)] * K if children is None else children)
        ]
        with self._checked():
            return self._learner.td_elim(path, F, estimates, training or plan.training[H - len(path)])

    def explore_on_demand(self, v_star_estimate: Numeric, F: Iterable[int] | None = None) -> Learned:
        """Algorithm 8, with δ/2."""
        estimate = read_number(v_star_estimate, "v_star_estimate")
        with self._checked():
            self._learned = self._learner.explore_on_demand(
                self._regressors(F), estimate, self.options.epsilon, self.options.delta / 2
            )
        return self._learned

    def result(self) -> Result:
        """Everything so far."""
        task, learner, board, truth = self.task, self._learner, self._world.board, self.truth
        names, f = learner.regressors.names, self._learned.regressor if self._learned else None
        certificate = self._world.certificate
        return Result(
            problem=task.name,
            shape=task.shape,
            options=self.options,
            regressor=None if f is None else names[f],
            survivors=tuple(names[g] for g in (self._learned or learner).survivors),
            optimal_value=as_fraction(truth.optimal_value) if truth else None,
            policy_value=as_fraction(truth.policy_value(f)) if truth and f is not None else None,
            episodes=learner.episodes,
            iterations=learner.iterations,
            calls={"td_elim": learner.td_elim_calls, "consensus": learner.consensus_calls},
            sample_sizes=sample_sizes(self.schedule, self.options),
            claims={id: copy.copy(tally) for id, tally in board.tallies.items()}
            if self.options.contracts
            else {},
            findings=tuple(map(self._finding, board.failures.values())),
            stopped=self._stopped,
            certificate=certificate and (as_fraction(certificate.lower), as_fraction(certificate.upper)),
            replay=replay_command(task, self.options),
            stepped=task.stepped,
        )

    @contextmanager
    def _checked(self) -> Iterator[None]:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + 10 * self.task.shape.H)  # DFS-LEARN goes H deep, a few frames a level
        try:
            yield
        except Breach:
            raise Violation(self.result()) from None
        finally:
            sys.setrecursionlimit(limit)

    def _regressors(self, F: Iterable[int] | None) -> Survivors:
        everyone = range(self.task.shape.N)
        chosen = list(everyone if F is None else F)
        if not chosen or len(set(chosen)) < len(chosen) or any(f not in everyone for f in chosen):
            raise UsageError(f"F must list distinct regressors from 0 to {everyone[-1]}, not {chosen}")
        return tuple(map(int, chosen))

    def _path(self, path: Sequence[int]) -> tuple[int, ...]:
        H, K, _, _ = self.task.shape
        if len(path) >= H or any(a not in range(K) for a in path):
            raise UsageError(
                f"a path has under {H} actions, each from 0 to {K - 1}; {list(path)} names no state"
            )
        return tuple(map(int, path))

    def _finding(self, failure: Failure) -> Finding:
        site, check, names = failure.site, failure.check, self._learner.regressors.names
        has_sides = check.measured is not None
        return Finding(
            failure.claim,
            failure.verdict,
            site.call,
            site.subroutine,
            None if site.path is None else tuple(self.task.actions[a] for a in site.path),
            tuple(names[f] for f in check.regressors),
            show(check.measured) if has_sides else None,
            check.relation,
            show(check.bound) if has_sides else None,
            check.witness,
            failure.because,
        )


def run(
    problem: Problem | Task,
    *,
    on_call: Callable[[Call], None] | None = None,
    transcript: str | os.PathLike[str] | None = None,
    **options: Unpack[OptionArguments],
) -> Result:
    """Run LSVEE on `problem` with every claim checked. `on_call` hears of each call as it ends.

    `transcript` names a file for every request and answer, which `lsvee coq` replays.
    Raises `AssumptionError` before the run, `BudgetError` if it would be too long, and `Violation`.
    """
    session = Session(problem, on_call=on_call, transcript=transcript, **options)
    session.lsvee()
    return session.result()
