"""A case: a problem, some calls to make on it, and the luck that they will have."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

from lsvee_checked.learner.context import schedule_for
from lsvee_checked.numerals import show
from lsvee_checked.reports.text import sizes
from lsvee_checked.settings import Settings
from lsvee_contracts.exact import ZERO, Q, ceil
from lsvee_contracts.model import Problem
from lsvee_contracts.problem_text import problem_lines, row
from lsvee_contracts.protocol import Path
from lsvee_contracts.schedules import paper, tight
from lsvee_contracts.schedules.adaptive import Adaptive
from lsvee_contracts.schedules.base import Schedule, Testing, Training

Outcome: TypeAlias = tuple[int | Q, ...]
"""(x,) when observing, (x, a, r) when exploring, and the H actions and then the return in a rollout."""

Counts: TypeAlias = Mapping[Outcome, int]
Survivors: TypeAlias = tuple[int, ...]
Estimates: TypeAlias = Mapping[int, Q]
Name: TypeAlias = Literal["consensus", "td_elim", "dfs_learn", "explore_on_demand", "lsvee"]
_SYMBOLS = {"phi": "φ", "epsilon_test": "ε_test", "tau1": "τ₁", "v_star_estimate": "V̂*"}


class Request(NamedTuple):
    """What a subroutine asks of the environment. A rollout names its `regressor`."""

    experiment: Literal["observe", "explore", "rollout"]
    n: int
    path: Path = ()
    weights: tuple[int, ...] = ()
    regressor: int | None = None


class Tilt(NamedTuple):
    """Move a sample towards a `goal`, `reach` times as far as its good events allow; below 0, away from it.

    If it `alternates`, the direction turns round at each path that ends in an odd action.
    """

    goal: str = ""
    reach: Q = ZERO
    alternates: bool = False


class Luck(NamedTuple):
    """For each experiment. By default samples are typical: each count is its expectation, rounded."""

    observe: Tilt = Tilt()
    explore: Tilt = Tilt()
    rollout: Tilt = Tilt()


@dataclass(frozen=True)
class PlannedCall:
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

    def __str__(self) -> str:
        given = {name: value for name, value in vars(self).items() if value is not None and value != ()}
        subroutine = given.pop("subroutine")
        return f"{subroutine}({', '.join(f'{_SYMBOLS.get(k, k)} = {_shown(v)}' for k, v in given.items())})"


def _shown(value: object) -> str:
    return row(map(_shown, value)) if isinstance(value, tuple) else show(value)


_TYPICAL = Luck()


@dataclass(frozen=True)
class Case:
    """A request gets the next of its `samples`, and the last again when they run out.

    Any other gets a sample made to order, by `luck`. With a `seed`, the counted sampler draws everything
    instead. If the calls are `chained`, each gets the survivors and estimates that earlier ones returned.
    """

    problem: Problem
    schedule: str
    epsilon: Q
    delta: Q
    constants: Mapping[str, Q] = field(default_factory=dict)
    calls: tuple[PlannedCall, ...] = ()
    samples: Mapping[Request, tuple[Counts, ...]] = field(default_factory=dict)
    luck: Luck = _TYPICAL
    seed: int | None = None
    chained: bool = False

    def plan(self) -> Schedule:
        return schedule_for(self.schedule, self.problem.shape, Settings(constants=self.constants))

    def lines(self) -> list[str]:
        options = "".join(f", {name} = {value}" for name, value in self.constants.items())
        head = f"{sizes(self.problem.shape)}; {self.schedule} schedule, ε = {self.epsilon}, δ = {self.delta}"
        return [head + options, *problem_lines(self.problem, show), *map(str, self.calls)]

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """How Hypothesis and IPython print it."""
        head, *rest = self.lines()
        printer.text(head)
        with printer.indent(4):
            for line in rest:
                printer.break_()
                printer.text(line)


def testing_for(schedule: Schedule, epsilon: Q, delta: Q, call: PlannedCall) -> Testing:
    if call.phi is None or call.epsilon_test is None:
        return schedule.search(epsilon, delta / 2).testing[schedule.shape.H - len(call.path)]
    return schedule.any_testing(call.epsilon_test, call.phi, delta, call.n)


def training_for(schedule: Schedule, epsilon: Q, delta: Q, call: PlannedCall) -> Training:
    if call.phi is None:
        return schedule.search(epsilon, delta / 2).training[schedule.shape.H - len(call.path)]
    training = schedule.any_training(call.phi, delta, call.tau1, call.n)
    if isinstance(schedule, Adaptive):
        training = schedule.eliminating(training.n, delta, call.phi)
    if call.log_term is None:
        return training
    return replace(
        training,
        log_term=call.log_term,
        margin=margin_at(schedule, call.phi, call.log_term / training.n),
        needed=ceil(training.needed * call.log_term / training.log_term),
    )


def margin_at(schedule: Schedule, phi: Q, rate: Q) -> Q:
    if isinstance(schedule, paper.Paper):
        return Q(paper.margin(schedule.constants, phi, rate))
    return Q(tight.margin(phi, rate))
