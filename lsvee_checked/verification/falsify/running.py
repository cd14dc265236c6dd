"""Runs a case in a real `Session`: the product's subroutines, under the product's monitor."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from lsvee_checked.environments.task import counted
from lsvee_checked.errors import Notice
from lsvee_checked.learner import Subroutine
from lsvee_checked.runs.algorithms import algorithm_named
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.result import Result
from lsvee_checked.runs.session import Session
from lsvee_checked.verification.falsify.adversary import MAX_DRAWS, Adversary
from lsvee_checked.verification.falsify.cases import (
    Case,
    Counts,
    Estimates,
    PlannedCall,
    Survivors,
    testing_for,
    training_for,
)
from lsvee_checked.verification.falsify.erratic import erratic
from lsvee_contracts.claims.registry import Claim
from lsvee_contracts.protocol import Path, Stopped


class Variant(NamedTuple):
    """The user's changes to the code. Changed constants are part of a case."""

    replace: Mapping[str, Subroutine] = {}
    theorems_only: bool = False
    waive: tuple[str, ...] = ()


class CaseRun:
    """`perform` raises `Violation`, as the session does."""

    def __init__(
        self, case: Case, variant: Variant, hasty: bool = False, conjecture: Claim | None = None
    ) -> None:
        """If `hasty`, a long case in which a premise has failed ends in a `BudgetError`."""
        self.case = case
        self.adversary = Adversary(case, lambda: hasty and bool(self.session.result().findings))
        self.calls: list[PlannedCall] = []
        self.stopped = False
        """Whether a loop's cap ended a call."""
        self._survivors: Survivors | None = case.calls[0].F if case.chained else None
        self._estimates: dict[Path, Estimates] = {}
        """The latest at each path. The survivors only shrink, so old estimates still cover them."""
        task = counted(case.problem)
        algorithm = algorithm_named(case.schedule)
        if case.seed is None:
            task = replace(task, environment=lambda rng: self.adversary)
        subroutines = dict(variant.replace)
        if algorithm.plays_episodes:
            subroutines.setdefault("strategy", erratic(case.seed or 0))
        self.session = Session(
            task,
            epsilon=case.epsilon,
            delta=case.delta,
            schedule=case.schedule,
            seed=case.seed or 0,
            constants=case.constants,
            replace=subroutines,
            theorems_only=variant.theorems_only,
            waive=[id for id in variant.waive if id in Options(schedule=case.schedule).claims()],
            conjectures=[conjecture.predicate] if conjecture else [],
            max_calls=MAX_DRAWS,
            max_episodes=10**5 if algorithm.plays_episodes else None,
        )
        monitor = self.session._monitor
        self.adversary.running = lambda: monitor.call
        if any(call.log_term for call in case.calls):  # the lemmas must use the stand-in too
            vars(monitor.context.rules)["log_term"] = lambda training: training.log_term

    def regressors(self, call: PlannedCall) -> Survivors:
        return tuple(range(self.case.problem.shape.N)) if call.F is None else call.F

    def perform(self, call: PlannedCall) -> Any:
        """What the call returns, or None once a loop's cap has ended a call."""
        if self.stopped:
            return None
        self.calls.append(self._fed(call) if self.case.chained else call)
        try:
            with warnings.catch_warnings(action="ignore", category=Notice):  # a case may break a precondition
                returned = self._call(self.calls[-1])
        except Stopped:
            self.stopped = True
            return None
        if self.case.chained:
            self._survivors = tuple(map(int, getattr(returned, "survivors", self.regressors(self.calls[-1]))))
            if hasattr(returned, "estimates"):
                self._estimates[call.path] = returned.estimates
        return returned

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
        return replace(self.case, calls=tuple(self.calls), samples=samples, chained=False)

    @property
    def work(self) -> int:
        """A count that grows like the time taken, so that limits on it leave a seed's result fixed."""
        problem = self.case.problem
        rows = (len(problem.table[e.observation]) for state in problem.states for e in state.emissions)
        cells = problem.shape.K * sum(rows)
        context, draws = self.session._monitor.context, self.adversary.draws
        if self.case.seed is not None:
            draws = context.calls["td_elim"] + context.calls["consensus"] + 10 * context.iterations
        return 200 + cells + draws * (10 + cells // (4 * len(problem.states)))


def _without_repeats(drawn: list[Counts]) -> tuple[Counts, ...]:
    end = len(drawn)
    while end > 1 and list(drawn[end - 1].items()) == list(drawn[end - 2].items()):
        end -= 1
    return tuple(drawn[:end])


def run_case(
    case: Case, *, replace: Mapping[str, Subroutine] | None = None, theorems_only: bool = False
) -> Result:
    """Make the calls of one of `strategies.cases`, with every contract on. Raises `Violation`."""
    run = CaseRun(case, Variant(replace or {}, theorems_only))
    for call in case.calls:
        run.perform(call)
    return run.session.result()
