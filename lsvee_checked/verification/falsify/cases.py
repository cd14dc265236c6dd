"""A case: a problem, some calls to make on it, and the luck that they will have."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

from lsvee_checked.runs.options import Options
from lsvee_contracts.exact import Q, ceil
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Path, Survivors
from lsvee_contracts.schedules import paper, tight
from lsvee_contracts.schedules.adaptive import Adaptive
from lsvee_contracts.schedules.base import Schedule, Testing, Training

Outcome: TypeAlias = tuple[int | Q, ...]
"""(x,) when observing, (x, a, r) when exploring, and the H actions and then the return in a rollout."""

Counts: TypeAlias = Mapping[Outcome, int]
Name: TypeAlias = Literal["consensus", "td_elim", "dfs_learn", "explore_on_demand", "lsvee"]


class Request(NamedTuple):
    """What a subroutine asks of the environment. A rollout names its `regressor`."""

    kind: Literal["observe", "explore", "rollout"]
    n: int
    path: Path = ()
    weights: tuple[int, ...] = ()
    regressor: int | None = None


class Tilt(NamedTuple):
    """Move episodes from one outcome to another, `reach` times as far as the good events allow."""

    source: int
    target: int
    reach: Q


@dataclass(frozen=True)
class Step:
    """One call. Without `F` it gets the whole class, and without `phi` the parameters of LSVEE's own calls.

    `n` defaults to the schedule's size for that φ. `children[a][i]` is the estimate for the i-th of F.
    `log_term` stands in for TD-ELIM's log(2N/δ): δ is free, and a rational logarithm allows exact ties.
    """

    subroutine: Name
    path: Path = ()
    F: Survivors | None = None
    phi: Q | None = None
    n: int | None = None
    epsilon_test: Q | None = None
    tau1: Q | None = None
    log_term: Q | None = None
    children: tuple[tuple[Q, ...], ...] | None = None
    v_star_estimate: Q | None = None


@dataclass(frozen=True)
class Case:
    """A request gets the next of its `samples`, and the last again when they run out.

    Any other gets its expected counts, moved by the next of the `tilts`. With a `seed`, the counted
    sampler draws everything instead.
    """

    problem: Problem
    schedule: str
    epsilon: Q
    delta: Q
    constants: Mapping[str, Q] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    samples: Mapping[Request, tuple[Counts, ...]] = field(default_factory=dict)
    tilts: tuple[Tilt, ...] = ()
    seed: int | None = None

    def plan(self) -> Schedule:
        return Options(schedule=self.schedule, constants=self.constants).schedule_for(self.problem.shape)


def testing_for(case: Case, schedule: Schedule, step: Step) -> Testing:
    if step.phi is None or step.epsilon_test is None:
        return schedule.search(case.epsilon, case.delta / 2).testing[schedule.shape.H - len(step.path)]
    return schedule.testing(step.epsilon_test, step.phi, case.delta, step.n)


def training_for(case: Case, schedule: Schedule, step: Step) -> Training:
    if step.phi is None:
        return schedule.search(case.epsilon, case.delta / 2).training[schedule.shape.H - len(step.path)]
    training = schedule.training(step.phi, case.delta, step.tau1, step.n)
    if isinstance(schedule, Adaptive):
        training = schedule.eliminating(training.n, case.delta, step.phi)
    if step.log_term is None:
        return training
    return replace(
        training,
        log_term=step.log_term,
        margin=margin_at(schedule, step.phi, step.log_term / training.n),
        needed=ceil(training.needed * step.log_term / training.log_term),
    )


def margin_at(schedule: Schedule, phi: Q, rate: Q) -> Q:
    if isinstance(schedule, paper.Paper):
        return Q(paper.margin(schedule.constants, phi, rate))
    return Q(tight.margin(phi, rate))
