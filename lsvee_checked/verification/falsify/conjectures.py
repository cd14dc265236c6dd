"""A user's own claim about a call, and what it may look at."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Rational, Real
from typing import Any, TypeAlias, TypeVar, get_args

from lsvee_checked.errors import UsageError
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import (
    Estimates,
    Name,
    PlannedCall,
    Survivors,
    testing_for,
    training_for,
)
from lsvee_checked.verification.falsify.running import CaseRun
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import VACUOUS, Check, Kind
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Path


@dataclass(frozen=True)
class Facts:
    """A finished call, and the truth about it. What does not apply to the subroutine is None.

    `estimates`, `values` (V^f), `risks` (V* − V^{f*}(π_f)) and `policy_values` (V(π_f), from the start)
    go by regressor and cover the `survivors`. `values`, `risks` and `v_star` are at `path`.
    """

    problem: Problem
    H: int
    K: int
    M: int
    N: int
    epsilon: Q
    delta: Q
    path: Path
    F: Survivors
    phi: Any
    n: int | None
    tau1: Any
    epsilon_test: Any
    agreed: bool | None
    regressor: int | None
    survivors: Survivors
    estimates: Estimates | None
    episodes: int
    iterations: int
    f_star: int | None
    v_star: Q
    values: Estimates
    risks: Estimates
    policy_values: Estimates


Statement: TypeAlias = Callable[[Facts], Check | bool | None]
_Function = TypeVar("_Function", bound=Statement)


@dataclass(frozen=True)
class Conjecture:
    id: str
    statement: Statement
    subroutine: str
    schedule: str
    without: tuple[str, ...]

    def check(self, run: CaseRun, step: PlannedCall, returned: Any) -> Check:
        answer = self.statement(_facts(run, step, returned))
        if answer is None:
            return VACUOUS
        if isinstance(answer, bool):
            return Check(answer)
        if not isinstance(answer, Check):
            raise UsageError(f"{self.id} must return at_most(…), True, False or None, not {answer!r:.80}")
        for side in answer.measured, answer.bound:
            if isinstance(side, Real) and not isinstance(side, Rational):
                raise UsageError(
                    f"{self.id} compares a rounded number, {side}. Write x / 2 for 0.5 * x, and take "
                    "sqrt and log from lsvee_checked.verification.falsify"
                )
        return answer


def conjecture(
    subroutine: Name, *, schedule: str = "paper", without: Iterable[str] = ()
) -> Callable[[_Function], _Function]:
    """Mark a function of `Facts` as a claim about every call of `subroutine`.

    It returns `at_most(measured, bound)`, a bool, or None where it claims nothing. It is owed only when
    every assumption, precondition and good event holds, except those that it is claimed `without`.
    """
    if subroutine not in get_args(Name):
        raise UsageError(f"a conjecture is about one of {', '.join(get_args(Name))}, not {subroutine!r:.80}")
    Options.read({"schedule": schedule})
    waived = (without,) if isinstance(without, str) else tuple(without)
    given = (Kind.ASSUMPTION, Kind.PRECONDITION, Kind.EVENT)
    premises = [id for id, claim in CLAIMS.items() if claim.kind in given and schedule in claim.schedules]
    for id in waived:
        if id not in premises:
            raise UsageError(f"{id!r} is not a premise; these are: {', '.join(premises)}")

    def mark(function: _Function) -> _Function:
        if not inspect.isfunction(function) or len(inspect.signature(function).parameters) != 1:
            raise UsageError("a conjecture must be a function of one argument, the call")
        id = "conjecture." + re.sub(r"\W", "", function.__name__)
        vars(function)["conjecture"] = Conjecture(id, function, subroutine, schedule, waived)
        return function

    return mark


def conjecture_of(function: Statement) -> Conjecture:
    marked = getattr(function, "conjecture", None)
    if not isinstance(marked, Conjecture):
        name = getattr(function, "__name__", function)
        raise UsageError(f'{name!r:.80} is not a conjecture; put a line like @conjecture("td_elim") above it')
    return marked


def _facts(run: CaseRun, step: PlannedCall, returned: Any) -> Facts:
    case, schedule, truth = run.case, run.session.schedule, run.session.truth
    assert truth is not None
    parameters: object = None
    if step.subroutine == "consensus":
        parameters = testing_for(schedule, case.epsilon, case.delta, step)
    elif step.subroutine == "td_elim":
        parameters = training_for(schedule, case.epsilon, case.delta, step)
    F, s, result = run.regressors(step), truth.state_at(step.path), run.session.result()
    survivors = tuple(getattr(returned, "survivors", F))
    return Facts(
        case.problem,
        *case.problem.shape,
        epsilon=case.epsilon,
        delta=case.delta,
        path=step.path,
        F=F,
        phi=getattr(parameters, "phi", schedule.phi(case.epsilon)),
        n=getattr(parameters, "n", None),
        tau1=getattr(parameters, "tau1", None),
        epsilon_test=getattr(parameters, "epsilon_test", None),
        agreed=getattr(returned, "agreed", None),
        regressor=getattr(returned, "regressor", None),
        survivors=survivors,
        estimates=getattr(returned, "estimates", None),
        episodes=result.episodes,
        iterations=result.iterations,
        f_star=truth.f_star,
        v_star=truth.v_star[s],
        values=dict(truth.predicted(s, survivors)),
        risks=truth.risks(s, survivors),
        policy_values={f: truth.policy_value(f) for f in survivors},
    )
