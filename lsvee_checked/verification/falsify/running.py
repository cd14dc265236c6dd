"""Runs a case in a real `Session`: the product's subroutines, under the product's monitor."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from lsvee_checked.core.call import Call
from lsvee_checked.core.claims import GIVEN
from lsvee_checked.core.events import Entered, Event, Judged
from lsvee_checked.environments.task import counted
from lsvee_checked.errors import LsveeError, Notice
from lsvee_checked.runs.algorithms import algorithm_named
from lsvee_checked.runs.session import Session
from lsvee_checked.verification.falsify.adversary import Adversary
from lsvee_checked.verification.falsify.cases import (
    Case,
    Counts,
    Luck,
    PlannedCall,
    Request,
    Survivors,
    testing_for,
    training_for,
)
from lsvee_checked.verification.falsify.comparisons import Comparisons
from lsvee_checked.verification.falsify.erratic import erratic
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Path, Stopped


class CaseRun:
    """Makes the calls of a case. `error` is what ended them early, if anything did.

    `options` are keywords of `Session`. The comparisons of plain `subjects` are watched. If those are
    conjectures about a variant, the algorithm's other claims are `lenient`: excused, and the run goes on.
    """

    def __init__(self, case: Case, options: Mapping[str, Any], subjects: Collection[str] = ()) -> None:
        self.case, self.error = case, cast(LsveeError | None, None)
        self.adversary = Adversary(case, lambda: bool(self.session.result().findings) and not case.samples)
        self.options, self.subjects = options, subjects
        self.calls: list[PlannedCall] = []
        self._survivors: Survivors | None = case.calls[0].F if case.chained else None
        self._estimates: dict[Path, Any] = {}
        """The latest at each path. The survivors only shrink, so old estimates still cover them."""
        self.began: dict[int, int] = {}
        """How many draws had been made before each call."""
        self._used: dict[Request, float] = {}
        task = counted(case.problem)
        if case.seed is None:
            task = replace(task, environment=lambda rng: self.adversary)
        given: dict[str, Any] = {name: getattr(case, name) for name in ("epsilon", "delta", "constants")}
        given |= {"algorithm": case.algorithm or case.schedule, "seed": case.seed or 0}
        given |= {"max_calls": case.max_draws, **options}
        if case.seed is not None and (case.algorithm or algorithm_named(case.schedule)).plays_episodes:
            given.setdefault("max_episodes", 5 * case.max_draws)
        if case.schedule == "betting":
            given["replace"] = {"strategy": erratic(case.seed or 0), **(given.get("replace") or {})}
        self.session = Session(task, **given)
        monitor = self.session._monitor
        self.adversary.running = lambda: monitor.call
        if any(call.log_term for call in case.calls):  # the lemmas must use the stand-in too
            vars(monitor.context.rules)["log_term"] = lambda training: training.log_term
        self.claims = monitor.judge.board.claims if monitor.judge else {}
        plain = [self.claims[id] for id in subjects if id in self.claims and self.claims[id].plain]
        self.comparisons, self._statements = (
            Comparisons(case.calls[0].phi),
            [claim.predicate for claim in plain],
        )
        self.lenient: set[str] = set()
        variant = options.get("replace") or case.constants
        if monitor.judge and variant and subjects and sum(bool(c.subroutine) for c in plain) == len(subjects):
            self.lenient = {id for id, c in self.claims.items() if not c.subroutine and c.kind not in GIVEN}
            self.lenient -= {"call.result", "environment.sample", *monitor.judge.board.excusable}
            monitor.judge.board.excusable = {*monitor.judge.board.excusable, *self.lenient}
        if case.luck != Luck() and any(claim.share is not None for claim in self.claims.values()):
            self.session.listen(self.listen, verdicts=True)

    def listen(self, event: Event) -> None:
        """Note how much of a plain good event's bound was used, for each request that may have used it."""
        if isinstance(event, Entered):
            self.began[event.call.number] = self.adversary.draws
        elif isinstance(event, Judged) and event.claim.share and event.call and event.check is not None:
            used = share if (share := event.check.share) is not None else 0.5 if event.check.holds else 1.5
            draws = self.draws_of(event.call) or list(self.adversary.latest)
            if reach := max((abs(reach) for _, reach in draws), default=0):
                for request, _ in draws:
                    self._used[request] = max(used / float(reach), self._used.get(request, 0))

    def draws_of(self, call: Call) -> list[tuple[Request, Q]]:
        """List the requests since a call began, each with its reach."""
        return [draw for draw, turn in self.adversary.latest.items() if turn >= self.began[call.number]]

    def refitted(self, near: float) -> Case | None:
        """Scale each tilt to where its good events end if they are linear. None if all are `near`."""
        off = {request: used for request, used in self._used.items() if used > 1e-6 and not near < used <= 1}
        scales = {request: self.case.scales.get(request, 1) * 0.997 / used for request, used in off.items()}
        return replace(self.case, scales={**self.case.scales, **scales}) if off else None

    def regressors(self, call: PlannedCall) -> Survivors:
        return tuple(range(self.case.problem.shape.N)) if call.F is None else call.F

    def perform(self) -> CaseRun:
        try:
            # A case may break a precondition, and a loop's cap may end a call.
            quiet = warnings.catch_warnings(action="ignore", category=Notice)
            with quiet, suppress(Stopped), self.comparisons.watching(self._statements):
                for planned in self.case.calls:
                    self.calls.append(call := self._fed(planned) if self.case.chained else planned)
                    returned = self._call(call)
                    if self.case.chained:
                        self._survivors = tuple(
                            map(int, getattr(returned, "survivors", self.regressors(call)))
                        )
                        self._estimates[call.path] = getattr(
                            returned, "estimates", self._estimates.get(call.path)
                        )
        except LsveeError as error:
            self.error = error
        return self

    def _fed(self, call: PlannedCall) -> PlannedCall:
        call, (H, K, _, _) = replace(call, F=self._survivors), self.case.problem.shape
        F = self.regressors(call)
        if call.subroutine == "td_elim" and len(call.path) < H - 1:
            below = (self._estimates[*call.path, a] for a in range(K))
            return replace(call, children=tuple(tuple(child[f] for f in F) for child in below))
        if call.subroutine == "explore_on_demand":
            return replace(call, v_star_estimate=self._estimates[()][F[0]])
        return call

    def _call(self, call: PlannedCall) -> Any:
        case, session, F = self.case, self.session, call.F
        match call.subroutine:
            case "consensus":
                testing = testing_for(session.schedule, case.epsilon, case.delta, call)
                return session.consensus(call.path, F, testing)
            case "td_elim":
                children = call.children and [
                    dict(zip(self.regressors(call), row, strict=True)) for row in call.children
                ]
                training = training_for(session.schedule, case.epsilon, case.delta, call)
                return session.td_elim(call.path, F, children or None, training)
            case "dfs_learn":
                return session.dfs_learn(call.path, F)
            case "explore_on_demand":
                return session.explore_on_demand(call.v_star_estimate or 0, F)
            case "lsvee":
                return session.lsvee(F)

    def record(self) -> Case:
        """The calls so far, with every argument and sample spelt out."""
        samples = {request: _without_repeats(drawn) for request, drawn in self.adversary.drawn.items()}
        return replace(self.case, calls=tuple(self.calls), samples=samples, chained=False, luck=Luck())

    @property
    def work(self) -> int:
        """A count that grows like the time taken, so that limits on it leave a seed's result fixed."""
        problem = self.case.problem
        rows = (len(problem.table[e.observation]) for state in problem.states for e in state.emissions)
        cells = problem.shape.K * sum(rows)
        context, draws = self.session._monitor.context, self.adversary.draws
        if self.case.seed is not None or self.session.options.algorithm.plays_episodes:
            draws = max(draws, context.calls.total()) + 10 * context.iterations
        return (
            300
            + 2 * cells
            + 60 * len(self.adversary.drawn)
            + draws * (10 + cells // (4 * len(problem.states)))
        )


def _without_repeats(drawn: list[Counts]) -> tuple[Counts, ...]:
    end = len(drawn)
    while end > 1 and list(drawn[end - 1].items()) == list(drawn[end - 2].items()):
        end -= 1
    return tuple(drawn[:end])
