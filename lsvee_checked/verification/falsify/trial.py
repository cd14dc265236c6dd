"""Runs a case in a real `Session`: the product's subroutines, under the product's monitor."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from lsvee_checked.environments.task import counted
from lsvee_checked.learner import SUBROUTINES, Subroutine
from lsvee_checked.runs.result import Result
from lsvee_checked.runs.session import Session
from lsvee_checked.verification.falsify.adversary import MAX_DRAWS, Adversary
from lsvee_checked.verification.falsify.cases import Case, Counts, Step, testing_for, training_for
from lsvee_contracts.protocol import Stopped, Survivors


class Variant(NamedTuple):
    """The user's changes to the code. Changed constants are part of a case."""

    replace: Mapping[str, Subroutine]
    theorems_only: bool


class Trial:
    """`perform` raises `Violation`, as the session does."""

    def __init__(self, case: Case, variant: Variant) -> None:
        self.case, self.adversary = case, Adversary(case)
        self.steps: list[Step] = []
        task, subroutines = counted(case.problem), dict(variant.replace)
        if case.seed is None:
            task = replace(task, environment=lambda rng: self.adversary)
            for name in ("consensus", "td_elim"):
                subroutines[name] = self.adversary.overhearing(subroutines.get(name, SUBROUTINES[name]))
        self.session = Session(
            task,
            epsilon=case.epsilon,
            delta=case.delta,
            schedule=case.schedule,
            seed=case.seed or 0,
            constants=case.constants,
            replace=subroutines,
            theorems_only=variant.theorems_only,
            max_calls=MAX_DRAWS,
        )

    def regressors(self, step: Step) -> Survivors:
        return tuple(range(self.case.problem.shape.N)) if step.F is None else step.F

    def perform(self, step: Step) -> Any:
        """What the call returns, or None if a loop's cap ends it."""
        self.steps.append(step)
        case, session, F = self.case, self.session, self.regressors(step)
        try:
            match step.subroutine:
                case "consensus":
                    return session.consensus(step.path, F, testing_for(case, session.schedule, step))
                case "td_elim":
                    children = step.children and [dict(zip(F, row, strict=True)) for row in step.children]
                    training = training_for(case, session.schedule, step)
                    return session.td_elim(step.path, F, children or None, training)
                case "dfs_learn":
                    return session.dfs_learn(step.path, F)
                case "explore_on_demand":
                    return session.explore_on_demand(step.v_star_estimate or 0, F)
                case "lsvee":
                    return session.lsvee(F)
        except Stopped:
            return None

    def record(self) -> Case:
        """The calls so far, with every sample spelt out."""
        samples = {request: _without_repeats(drawn) for request, drawn in self.adversary.drawn.items()}
        return replace(self.case, steps=tuple(self.steps), samples=samples, tilts=())


def _without_repeats(drawn: list[Counts]) -> tuple[Counts, ...]:
    end = len(drawn)
    while end > 1 and list(drawn[end - 1].items()) == list(drawn[end - 2].items()):
        end -= 1
    return tuple(drawn[:end])


def run_case(
    case: Case, *, replace: Mapping[str, Subroutine] | None = None, theorems_only: bool = False
) -> Result:
    """Make the calls of one of `strategies.cases`, with every contract on. Raises `Violation`."""
    trial = Trial(case, Variant(replace or {}, theorems_only))
    for step in case.steps:
        trial.perform(step)
    return trial.session.result()
