"""A learner under contract: run it whole, or call its subroutines one at a time."""

from __future__ import annotations

import math
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Unpack, cast

import numpy as np

from lsvee_checked.environments.limits import check_magnitudes
from lsvee_checked.environments.task import Task, counted
from lsvee_checked.errors import BudgetError, Notice, UsageError
from lsvee_checked.guard import Breach
from lsvee_checked.monitor.scoreboard import Failure
from lsvee_checked.monitor.watch import Call
from lsvee_checked.numerals import as_fraction, read_number, show
from lsvee_checked.runs.betting_recorder import BettingRecorder
from lsvee_checked.runs.budget import sample_sizes
from lsvee_checked.runs.certificates import Bounds, Review, lacking, review, statuses
from lsvee_checked.runs.checking import assumptions_of, monitor_for, require
from lsvee_checked.runs.options import STEPPED_EPISODES, Numeric, OptionArguments, Options
from lsvee_checked.runs.recorder import Recorder
from lsvee_checked.runs.replacements import Replacements
from lsvee_checked.runs.replay import replay_command
from lsvee_checked.runs.result import Finding, Refuted, Result, Violation
from lsvee_contracts.attainable import attainable
from lsvee_contracts.betting import Standing
from lsvee_contracts.claims.registry import Kind
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Survivors, Trellis
from lsvee_contracts.episodes import Episodic
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Agreement, Environment, Learned, Stopped, Trained
from lsvee_contracts.schedules.base import Testing, Training
from lsvee_contracts.truth import Truth

MOST_LISTED = 1000
"""Of a product's survivors, in a result."""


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
        assumptions = assumptions_of(chosen, self.truth)
        if not chosen.force:
            require(assumptions)
        elif task.model:
            check_magnitudes(task.model)
        self.assumptions = statuses(assumptions, chosen.assume, self.truth, chosen.force)
        if on_call and lacking(chosen.upper_needs, self.assumptions):
            on_call = _without_upper(on_call)

        self._replacements = Replacements(chosen.replace)
        subroutines = {**chosen.algorithm.subroutines, **self._replacements.subroutines}
        environment = task.environment(np.random.default_rng(np.random.SeedSequence(chosen.seed)))
        self._monitor = None
        if chosen.contracts:
            environment = self._monitor = monitor_for(task, chosen, self.truth, environment, on_call)
            subroutines = self._monitor.watch_all(chosen.algorithm.contracts, subroutines)
        if transcript is not None:
            recorder = (
                BettingRecorder(transcript, task, chosen, self.assumptions, cast(Episodic, environment))
                if chosen.algorithm.bets
                else Recorder(transcript, task, chosen, self.assumptions, self.schedule, environment)
            )
            environment, subroutines = cast(Environment, recorder), recorder.watching(subroutines)
        limit = chosen.max_episodes or (
            STEPPED_EPISODES if task.stepped or chosen.algorithm.bets else math.inf
        )
        self._learner = chosen.algorithm.learner(
            task.regressors(),
            self.schedule,
            environment,
            subroutines,
            limit,
            chosen.max_calls,
            chosen.misspecification,
        )
        self._everyone = self._learner.survivors
        self._learned: Learned | None = None
        self._review = Review()
        self._stopped: str | None = None
        self._history: list[bool] = []
        """For each call by the user, whether it was a whole run."""
        if self._monitor:
            self._monitor.assume(assumptions)
            if chosen.strict and (result := self._result(finished=False)).failure:
                raise Violation(result)

    def lsvee(self, F: Iterable[int] | None = None) -> Learned:
        """Algorithm 4, or the schedule's own loop. A capped loop ends with the first survivor."""
        epsilon, delta, learner = self.options.epsilon, self.options.delta, self._learner
        algorithm, least = self.options.algorithm, self.schedule.foreseen_episodes(epsilon, delta)
        if least > learner.max_episodes:
            fixed = algorithm.fixed_sizes
            need = f"at least {least:,} episodes" if fixed else f"about {least:,} episodes or more"
            other = ", or try --schedule betting" if fixed else ""
            raise BudgetError(
                f"the {algorithm.name} schedule needs {need} here, and the limit is "
                f"{learner.max_episodes:,}. Raise --max-episodes{other}"
            )
        with self._checked(whole_run=F is None):
            given, bounds, self._review = self._regressors(F), None, Review()
            try:
                learned = getattr(learner, algorithm.entry)(given, epsilon, delta)
                if isinstance(learned, Standing):
                    bounds = Bounds(learned.lower, learned.upper, refuted=not learned.F)
                    learned = Learned(learned.regressor, learned.F)
                elif self._monitor and (found := self._monitor.context.certificate):
                    bounds = Bounds(found.lower, found.upper)
                self._learned = learned
                if bounds:
                    self._review = self._reviewed(bounds, given)
            except Stopped as stop:
                self._learned, self._stopped = Learned(stop.survivors[0], stop.survivors), str(stop)
        assert self._learned is not None
        return self._learned

    def _reviewed(self, bounds: Bounds, F: Survivors) -> Review:
        """Even a lower bound needs full samples, returns in [0, 1], and a variant held to the pseudocode."""
        options = self.options
        variant = options.replace.keys() - {"strategy"}  # no strategy can void a bound
        unchecked = variant and (options.waive or options.theorems_only or not options.contracts)
        with_f_star = self.truth is not None and self.truth.f_star_in(F) is not None
        supported = (F.size == self.task.shape.N or with_f_star) and not lacking(
            options.upper_needs, self.assumptions
        )
        reviewed = review(bounds, self._learner.earned, supported, options.epsilon, options.delta)
        if options.sample_scale < 1 or self.assumptions["assumption.bounded"] == "false" or unchecked:
            return Review(None, bounds.refuted, reviewed.gap_open)
        return reviewed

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
        estimates = [self._learner.zeros(F)] * K if children is None else list(map(_exactly, children))
        with self._checked():
            return self._learner.td_elim(path, F, estimates, training or plan.training[H - len(path)])

    def explore_on_demand(self, v_star_estimate: Numeric, F: Iterable[int] | None = None) -> Learned:
        """Algorithm 8, with δ/2."""
        estimate = read_number(v_star_estimate, "v_star_estimate")
        with self._checked():
            self._review = Review()
            self._learned = self._learner.explore_on_demand(
                self._regressors(F), estimate, self.options.epsilon, self.options.delta / 2
            )
        return self._learned

    def result(self) -> Result:
        """Everything so far. A conjecture that no call has reached is unchecked."""
        return self._result(finished=True)

    def _result(self, finished: bool) -> Result:
        task, learner, monitor, truth = self.task, self._learner, self._monitor, self.truth
        names, f = learner.regressors.names, self._learned.regressor if self._learned else None
        product, F = learner.regressors.product, (self._learned or learner).survivors
        listed = F if product is None else islice(F.in_order() if isinstance(F, Trellis) else F, MOST_LISTED)
        counts = monitor.context if monitor else learner
        alive = truth.f_star_in(F) if truth else None
        f_star = truth.f_star if truth and alive is None else alive
        return Result(
            problem=task.name,
            shape=task.shape,
            options=self.options,
            regressor=None if f is None else names[f],
            factors=None if f is None or product is None else product.factor_names(f),
            survivors=tuple(names[g] for g in listed),
            survivor_count=F.size,
            f_star=None if f_star is None else names[f_star],
            f_star_survived=None if f_star is None else alive is not None,
            factors_left=None
            if product is None
            else tuple(tuple(level[i] for i in F.nodes(h)) for h, level in enumerate(product.factors)),
            optimal_value=as_fraction(truth.optimal_value) if truth else None,
            optimal_return=as_fraction(truth.optimal_return) if truth else None,
            attainable=attainable(truth) if truth else None,
            policy_value=as_fraction(truth.policy_value(f)) if truth and f is not None else None,
            episodes=counts.episodes,
            iterations=counts.iterations,
            calls={"td_elim": counts.td_elim_calls, "consensus": counts.consensus_calls},
            sample_sizes=sample_sizes(self.schedule, self.options),
            claims=monitor.judge.tallies(finished) if monitor else {},
            waived=monitor.judge.only_waived(self.options.waive) if monitor else (),
            findings=tuple(map(self._finding, monitor.judge.board.failures.values())) if monitor else (),
            stopped=self._stopped,
            certificate=self._review.certificate,
            refuted=self._review.refuted,
            gap_open=self._review.gap_open,
            assumptions=self.assumptions,
            uncalled=tuple(self._replacements.uncalled),
            replay=replay_command(task, self.options, self._history in ([], [True])),
            stepped=task.stepped,
            rests_on_model=task.rests_on_model,
        )

    @contextmanager
    def _checked(self, whole_run: bool = False) -> Iterator[None]:
        self._history.append(whole_run)
        known = len(self._monitor.judge.board.failures) if self._monitor else 0
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + 16 * self.task.shape.H)  # DFS-LEARN goes H deep, a few frames a level
        try:
            yield
        except Breach:
            raise Violation(self._result(finished=False)) from None
        finally:
            sys.setrecursionlimit(limit)
        if self.options.strict and (result := self._result(self._learned is not None)).failure:
            raise Violation(result)
        if self._monitor and not whole_run:
            board = self._monitor.judge.board
            for failure in islice(board.failures.values(), known, None):
                if board.claims[failure.claim].kind is Kind.PRECONDITION and failure.site.caller is None:
                    text = f"{self._finding(failure)}. What rests on it is excused, not checked"
                    warnings.warn(text, Notice, stacklevel=4)

    def _regressors(self, F: Iterable[int] | None) -> Survivors:
        return self._everyone if F is None else self._learner.subset(F)

    def _path(self, path: Sequence[int]) -> tuple[int, ...]:
        H, K, _, _ = self.task.shape
        if len(path) >= H or any(a not in range(K) for a in path):
            raise UsageError(
                f"a path has under {H} actions, each from 0 to {K - 1}; {list(path)} names no state"
            )
        return tuple(map(int, path))

    def _finding(self, failure: Failure) -> Finding:
        site, check, names = failure.site, failure.check, self._learner.regressors.names
        has_sides, witness = check.measured is not None, check.witness
        measured, bound = (show(check.measured), show(check.bound)) if has_sides else (None, None)
        if measured and measured == bound and measured.startswith("≈"):
            witness = witness or "the sides are rounded here, and were compared exactly"
        if self.options.claims()[failure.claim].kind is Kind.PRECONDITION:
            blame = f"a precondition, which {site.caller or 'your call'} broke"
            if site.caller is None and self._history == [True]:
                blame = "a precondition of the whole run"
            witness = f"{blame}: {witness}" if witness else blame
        return Finding(
            failure.claim,
            failure.verdict,
            site.call,
            site.subroutine,
            None if site.path is None else tuple(self.task.actions[a] for a in site.path),
            tuple(names[f] for f in check.regressors),
            measured,
            check.relation,
            bound,
            witness,
            failure.because,
        )


def _without_upper(on_call: Callable[[Call], None]) -> Callable[[Call], None]:
    """Keep an unsupported bound on V* out of traces and charts too."""
    return lambda call: on_call(call._replace(round=call.round and call.round._replace(upper=1.0)))


def _exactly(child: Mapping[int, Numeric]) -> Mapping[int, Q]:
    if isinstance(child, Estimates):
        return child
    return {f: read_number(value, "a child's estimate") for f, value in child.items()}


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
    Raises `Refuted` if the run's own episodes contradict its bound on V*.
    A replacement that was never called is a `UsageError`.
    """
    session = Session(problem, on_call=on_call, transcript=transcript, **options)
    session.lsvee()
    if (result := all_called(session.result())).refuted:
        raise Refuted(result)
    return result


def all_called(result: Result) -> Result:
    if result.uncalled:
        raise UsageError(
            f"the replacement for {' and '.join(result.uncalled)} was never called in this run of the "
            f"{result.options.schedule} schedule, so the run says nothing about it"
        )
    return result
