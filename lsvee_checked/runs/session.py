"""A learner under contract: run it whole, or call its subroutines one at a time."""

from __future__ import annotations

import inspect
import math
import os
import pkgutil
import sys
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial, wraps
from itertools import chain, islice, repeat
from typing import Any, Unpack

import numpy as np

from lsvee_checked.core.algorithm import Answer
from lsvee_checked.core.draws import Draws
from lsvee_checked.core.events import Event, Left, Listener, Trace
from lsvee_checked.core.facts import UNDECIDED
from lsvee_checked.core.monitor import Monitor
from lsvee_checked.environments.limits import check_magnitudes
from lsvee_checked.environments.task import Task, counted
from lsvee_checked.errors import Notice, UsageError
from lsvee_checked.guard import Breach, guarding
from lsvee_checked.runs.certificates import Review, lacking, review
from lsvee_checked.runs.checking import assumptions_of, context_for, judge_for, require, statuses
from lsvee_checked.runs.log import Log
from lsvee_checked.runs.naming import Names
from lsvee_checked.runs.options import STEPPED_EPISODES, OptionArguments, Options
from lsvee_checked.runs.readable import readable
from lsvee_checked.runs.result import Refuted, Result, Violation
from lsvee_checked.runs.stepping import stepping
from lsvee_checked.runs.steps import Step
from lsvee_contracts.claims.registry import Kind
from lsvee_contracts.classes.survivors import Survivors, as_survivors
from lsvee_contracts.exact import Undecided
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Learned, Stopped
from lsvee_contracts.truth import Truth


class Session:
    """One learner, environment and monitor. Takes the keywords of `run`.

    Each subroutine is a method, which calls it alone with its contracts on. Regressors and actions go by
    name or position. A violation raises `Violation`, and a loop's cap raises `Stopped`.
    """

    def __init__(
        self,
        problem: Problem | Task,
        *,
        on_call: Callable[[Trace], None] | None = None,
        transcript: str | os.PathLike[str] | None = None,
        **options: Unpack[OptionArguments],
    ) -> None:
        if not isinstance(problem, Problem | Task):
            raise UsageError(
                f"expected a problem, not {problem!r:.80}; get one from load_problem, builtin or stepped"
            )
        task = counted(problem) if isinstance(problem, Problem) else problem
        self.options = chosen = Options.read(options).for_units(task.units)
        algorithm = chosen.algorithm
        self.task = task = task if algorithm.needs_class else task.without_class()
        task.require(algorithm.name, regressors=algorithm.needs_class, width=algorithm.needs_width)
        self.truth = Truth(task.model) if task.model else None
        context = context_for(task, chosen, self.truth)
        assumptions = assumptions_of(chosen, context)
        if not chosen.force:
            require(assumptions)
        elif task.model:
            check_magnitudes(task.model)
        self.assumptions = statuses(assumptions, chosen, context)

        judge = judge_for(chosen, blind=self.truth is None) if chosen.contracts else None
        self._monitor = monitor = Monitor(context, judge, algorithm.functions, chosen.replace, algorithm.free)
        if on_call and judge:
            self.listen(self._tracer(on_call))
        if transcript is not None:
            if algorithm.transcript is None:
                raise UsageError(f"{algorithm.name} has no Coq program, so a run of it has no transcript")
            recorder = pkgutil.resolve_name(algorithm.transcript)
            self.listen(recorder(transcript, algorithm, task, chosen, self.assumptions))
        greedy = task.greedy is not None and not algorithm.needs_values
        environment = task.greedy if task.greedy and greedy else task.environment
        self._draws = Draws(environment(np.random.default_rng(np.random.SeedSequence(chosen.seed))), monitor)
        limit = chosen.max_episodes or (
            STEPPED_EPISODES if task.stepped or algorithm.plays_episodes else math.inf
        )
        self._learner = algorithm.run(
            task.shape, task.regressors(), task.decoders, chosen, self._draws, limit
        )
        self._names = Names(task, self._learner.regressors.names, algorithm.shown)
        self._log = Log(task, chosen, self.assumptions, self._learner, monitor, greedy)
        self._busy = False
        if judge:
            for claim, check in assumptions.items():
                judge.record(claim, check, None)
            if chosen.strict and (result := self._log.result(finished=False)).failure:
                raise Violation(result)

    def listen(self, listener: Listener, verdicts: bool = False) -> None:
        """Tell `listener` of each call that begins or ends and of each draw, and if asked of each verdict."""
        self._monitor.listeners.append(listener)
        if verdicts and self._monitor.judge:
            self._monitor.judge.listeners.append(listener)

    def steps(self, name: str = "lsvee", /, *arguments: Any, **keywords: Any) -> Generator[Step, None, None]:
        """Make a whole run, or call the subroutine `name`, and pause as each call ends."""
        if not (judge := self._monitor.judge):
            raise UsageError("steps show each call's claims, so they need the contracts on")
        work = partial(getattr(self, name), *arguments, **keywords)
        return stepping(work, [self._monitor.listeners, judge.listeners], self._names)

    def _tracer(self, on_call: Callable[[Trace], None]) -> Listener:
        supported = not lacking(self.options.upper_needs, self.assumptions)

        def trace(event: Event) -> None:
            if type(event) is Left:
                call = event.call.trace()
                if call.round and not supported:  # keep such a bound on V* out of traces and charts too
                    call = call._replace(round=call.round._replace(upper=1.0))
                on_call(call)

        return trace

    @property
    def episodes(self) -> int:
        return self._monitor.context.episodes

    def lsvee(self, F: Iterable[int | str] | None = None) -> Learned:
        """Make a whole run, of any algorithm. A capped loop ends with the first survivor."""
        algorithm, learner = self.options.algorithm, self._learner
        with self._checked(whole_run=F is None):
            given = learner.everyone if F is None else learner.subset(self._names.read("F", F))
            self._log.review = Review()
            try:
                returned = learner.start(algorithm.entry, given)
            except Stopped as stop:
                self._log.answer, self._log.stopped = Answer(stop.survivors[0], stop.survivors), str(stop)
            else:
                assert self._monitor.last is not None
                self._log.answer = answer = self._well_formed(algorithm.answer(returned, self._monitor.last))
                if answer.certificate:
                    self._log.review = self._reviewed(answer, given)
        learned: Learned = readable(Learned._make(self._log.answer[:2]), self._names)
        return learned

    def _well_formed(self, answer: Answer) -> Answer:
        N, F = self.task.shape.N, answer.survivors
        if answer.regressor is not None and not 0 <= answer.regressor < N:
            raise UsageError(
                f"the algorithm must return a regressor from 0 to {N - 1}, not {answer.regressor}"
            )
        if F is not None:
            F = as_survivors(F, self._learner.everyone)
        return answer._replace(survivors=F and self._learner.subset(F))

    def _reviewed(self, answer: Answer, F: Survivors) -> Review:
        """Even a lower bound needs full samples, returns in [0, 1], and a variant held to the pseudocode."""
        options = self.options
        variant = options.replace.keys() - options.algorithm.free
        unchecked = variant and (options.waive or options.theorems_only or not options.contracts)
        with_f_star = self.truth is not None and self.truth.f_star_in(F) is not None
        supported = (F.size == self.task.shape.N or with_f_star) and not lacking(
            options.upper_needs, self.assumptions
        )
        reviewed = review(answer, self._draws.earned, F, supported, options)
        if options.sample_scale < 1 or self.assumptions["assumption.bounded"] == "false" or unchecked:
            return Review(None, answer.refuted, reviewed.gap_open)
        return reviewed

    @property
    def schedule(self) -> Any:
        """The sample sizes and thresholds of one of LSVEE's schedules."""
        return vars(self._learner).get("schedule")

    def __getattr__(self, name: str) -> Any:
        """Make a method of one of the algorithm's subroutines. It takes the arguments after `run`."""
        algorithm = vars(self)["options"].algorithm if "options" in vars(self) else None
        if not algorithm or not (function := algorithm.alone.get(name) or algorithm.functions.get(name)):
            raise AttributeError(f"a session of this algorithm has no {name!r}")
        labels = [*inspect.signature(function).parameters]
        first, read = [self._learner] if labels[:1] == ["run"] else [], self._names.read

        @wraps(function)
        def alone(*arguments: Any, **keywords: Any) -> Any:
            given = [*map(read, chain(labels[len(first) :], repeat("")), arguments)]
            keywords = {label: read(label, value) for label, value in keywords.items()}
            with self._checked():
                returned = function(*first, *given, **keywords)
                if isinstance(returned, Learned):
                    self._log.answer, self._log.review = Answer(*returned), Review()
            call = self._monitor.last if self._monitor.judge and name not in algorithm.free else None
            return readable(returned, self._names, Step(call, self._names, {}) if call else None)

        return alone

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.options.algorithm.functions]

    def result(self) -> Result:
        """Everything so far. A conjecture that no call has reached is unchecked."""
        return self._log.result(finished=True)

    @contextmanager
    def _checked(self, whole_run: bool = False) -> Iterator[None]:
        if self._busy:
            raise UsageError("this session is in the middle of a run; finish its steps, or close() them")
        self._log.history.append(whole_run)
        judge, own = self._monitor.judge, self.options.own_algorithm
        known = len(judge.board.failures) if judge else 0
        frames = 24 * max(self.task.shape.H, 250)  # a search may go H deep, and a contract adds frames
        sys.setrecursionlimit(sys.getrecursionlimit() + frames)
        self._busy = True
        try:
            with self._monitor.active(), guarding(f"the algorithm {own.name}") if own else nullcontext():
                yield
        except Breach:
            if whole_run and self._monitor.kept is not None:
                self._learner.survivors = self._monitor.kept
            self._log.answer, self._log.review = None if whole_run else self._log.answer, Review()
            raise Violation(self._log.result(finished=False)) from None
        except Undecided as error:
            raise UsageError(f"the algorithm {UNDECIDED}") from error
        finally:
            self._busy = False
            sys.setrecursionlimit(sys.getrecursionlimit() - frames)  # paused runs end in any order
        if self.options.strict and (result := self._log.result(self._log.answer is not None)).failure:
            raise Violation(result)
        if judge and not whole_run:
            for failure in islice(judge.board.failures.values(), known, None):
                if failure.kind is Kind.PRECONDITION and failure.site.caller is None:
                    text = f"{self._log.finding(failure)}. What rests on it is excused, not checked"
                    warnings.warn(text, Notice, stacklevel=4)


def run(
    problem: Problem | Task,
    *,
    on_call: Callable[[Trace], None] | None = None,
    transcript: str | os.PathLike[str] | None = None,
    **options: Unpack[OptionArguments],
) -> Result:
    """Run an algorithm on `problem` with every claim checked. `on_call` hears of each call as it ends.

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
            f"the replacement for {' and '.join(result.uncalled)} was never called in this run of "
            f"{result.options.schedule}, so the run says nothing about it"
        )
    return result
