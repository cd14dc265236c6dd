"""A case: a problem, some calls to make on it, and how their samples deviate from expectation."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

from lsvee_checked.core.algorithm import Algorithm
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
"""(x,) when observing, and (x, a, r) when exploring. A transition adds x′, except at the last level.

A rollout has its H actions, and a whole episode its H steps (x, a, r). Both end with their return.
"""

Counts: TypeAlias = Mapping[Outcome, int]
Survivors: TypeAlias = tuple[int, ...]
Estimates: TypeAlias = Mapping[int, Q]
Name: TypeAlias = Literal["consensus", "td_elim", "dfs_learn", "explore_on_demand", "lsvee"]
SYMBOLS = {"phi": "φ", "epsilon_test": "ε_test", "tau1": "τ₁", "v_star_estimate": "V̂*"}


MAX_DRAWS = 20_000
LSVEE = "paper", "tight", "adaptive"
"""The schedules of LSVEE's subroutines. Any other algorithm is searched in whole runs."""
STATEFUL = "stateful"
OWN = "own"
"""The schedule of a case of a user's algorithm."""


class Request(NamedTuple):
    """What a subroutine asks of the environment. Whole episodes have the `actions` for each observation."""

    experiment: Literal["observe", "explore", "rollout", "transitions", "episodes"]
    n: int
    path: Path = ()
    weights: tuple[int | Q, ...] = ()
    regressor: int | None = None
    level: int = 0
    actions: tuple[int, ...] = ()


class Deviation(NamedTuple):
    """A move of a sample away from its expectation. It raises a `goal` of regressor or outcome `which`.

    At an `extent` of ±1 it goes exactly as far as the good events allow.
    """

    goal: str = ""
    extent: Q = ZERO
    which: int = 0


class Deviations(NamedTuple):
    """The deviations that each experiment takes in turn. With none, a count is its rounded expectation.

    The turn goes `by` a request's last action, "policy" and level; by each new "request"; or by each "draw".
    By "value" the best policy has the second turn, and by "novelty" so has any that was played before.
    If it is `unbounded`, a sample goes past our guess at its radius wherever no premise of the claim objects.
    """

    observe: tuple[Deviation, ...] = ()
    explore: tuple[Deviation, ...] = ()
    rollout: tuple[Deviation, ...] = ()
    by: str = "policy"
    unbounded: bool = False

    def of(self, request: Request, turn: int = 0) -> Deviation:
        like = {"transitions": "explore", "episodes": "rollout"}.get(request.experiment, request.experiment)
        deviations: tuple[Deviation, ...] = getattr(self, like) or (Deviation(),)
        return deviations[turn % len(deviations)]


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
        return f"{subroutine}({', '.join(f'{SYMBOLS.get(k, k)} = {_shown(v)}' for k, v in given.items())})"


def _shown(value: object) -> str:
    return row(map(_shown, value)) if isinstance(value, tuple) else decimal(value)


def short(value: float | Q, digits: int = 3) -> Q:
    """Round towards zero, so that a counterexample stays readable and on the inside of a threshold."""
    if not value:
        return ZERO
    unit = Q(10) ** (math.floor(math.log10(abs(float(value)))) + 1 - digits)
    return int(Q(value) / unit * (1 + Q(1, 10**14))) * unit


def decimal(value: Any) -> str:
    """Write a number as a decimal if that is exact, or else as a short fraction, or else rounded."""
    if isinstance(value, Q) and 1 < value.denominator < 10**99 and Q(text := f"{float(value):.12g}") == value:
        return text
    return f"≈{float(value):.7g}" if isinstance(value, Q) and len(str(value)) > 7 else show(value, 7)


_TYPICAL = Deviations()


@dataclass(frozen=True)
class Case:
    """A problem and the calls to make on it.

    A request gets the next of its `samples`, and the last again when they run out.
    Any other gets a sample with the `deviations`. With a `seed`, the counted sampler draws everything
    instead. If the calls are `chained`, each gets the survivors and estimates that earlier ones returned.
    `scales` stretch the deviation of each request and extent to where the good events turned out to end.
    A rollout's kept paths take its outcomes in turn, or if `grouped` all of one before the next.
    If `whole`, δ is then moved to where whole counts can lie exactly on the edge of the first good event.
    """

    problem: Problem
    schedule: str
    epsilon: Q
    delta: Q
    constants: Mapping[str, Q] = field(default_factory=dict)
    calls: tuple[PlannedCall, ...] = ()
    samples: Mapping[Request, tuple[Counts, ...]] = field(default_factory=dict)
    deviations: Deviations = _TYPICAL
    seed: int | None = None
    chained: bool = False
    algorithm: Algorithm | None = None
    scales: Mapping[tuple[Request, Q], Q] = field(default_factory=dict)
    grouped: bool = False
    whole: bool = False
    max_draws: int = MAX_DRAWS

    @property
    def of_lsvee(self) -> bool:
        return self.schedule in LSVEE

    def plan(self) -> Schedule:
        return schedule_for(self.schedule, self.problem.shape, Settings(constants=self.constants))

    def lines(self) -> list[str]:
        options = "".join(f", {name} = {value}" for name, value in self.constants.items())
        name = self.algorithm.name if self.algorithm else self.schedule
        head = f"{sizes(self.problem.shape)}; {name}, ε = {decimal(self.epsilon)}, δ = {decimal(self.delta)}"
        calls = map(str, self.calls) if self.of_lsvee else [f"run on F = {c.F}" for c in self.calls if c.F]
        return [head + options, *problem_lines(self.problem, decimal), *calls]

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Print it for Hypothesis and IPython."""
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
