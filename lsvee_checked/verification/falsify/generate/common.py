"""What the cases of every subroutine choose."""

from __future__ import annotations

from typing import NamedTuple

from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import LSVEE, OWN, Case, Deviation, Deviations, Survivors
from lsvee_checked.verification.falsify.choices import Choices
from lsvee_checked.verification.falsify.generate.problems import STAR, Generated, Given, ProblemKind, Source
from lsvee_checked.verification.falsify.generate.sizes import Limits
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem

NUDGE = Q(1, 10**12)
"""Puts a number just to one side of a threshold."""


class Domain(NamedTuple):
    """Which cases to make: for the algorithm and constants of `options`, on the user's `problem` if any.

    Without `large`, generated problems stay small. With `false_premises`, many cases break a premise.
    With `whole_runs`, some are whole runs, in which a call comes after others.
    """

    options: Options
    large: bool = False
    false_premises: bool = False
    problem: Problem | None = None
    whole_runs: bool = False

    @property
    def schedule(self) -> str:
        return OWN if self.options.own_algorithm else self.options.schedule

    def source(self, choose: Choices, limits: Limits, kind: ProblemKind) -> Source:
        if self.problem:
            return Given(choose, self.problem, kind)
        needs = self.options.upper_needs
        kind = kind._replace(
            products=self.large and self.schedule in (*LSVEE, "betting"),
            stochastic="assumption.deterministic" not in needs,
            realizable=self.schedule == "betting" or "assumption.realizable" in needs,
        )
        return Generated(choose, limits if self.large else limits._replace(most=limits.usual), kind)

    def premise_to_break(self, choose: Choices, *premises: str) -> str:
        """Choose one, if any. There a false claim must be excused, and not violated."""
        if self.false_premises:
            return choose.pick("false premise", "", "", *premises)
        return choose.unusual("false premise", "", *[""] * 6 * len(premises), *premises)

    def case(self, problem: Problem, epsilon: Q, delta: Q, deviations: Deviations) -> Case:
        constants, own = self.options.constants, self.options.own_algorithm
        return Case(problem, self.schedule, epsilon, delta, constants, deviations=deviations, algorithm=own)


def draw_delta(choose: Choices) -> Q:
    return choose.number(
        "delta", 1e-40, 0.999, Q(1, 2), Q(1, 2), Q(1, 10), Q(9, 10), Q(1, 1000), Q(1, 10**12)
    )


_GOALS = {
    "observe": ("spread", "spread", "spread", "estimate", "estimate", "scatter", "outcome"),
    "explore": ("risk", "risk", "risk", "estimate", "estimate", "spread", "scatter", "outcome", "rare"),
    "rollout": (*["estimate"] * 10, "scatter", "outcome", "rare"),
}


def draw_deviations(choose: Choices, false_premise: str, *experiments: str, turns: int = 1) -> Deviations:
    """Choose how each experiment's samples lean: all alike, in turn up and down, or each of `turns` apart."""
    if false_premise != "event" and not choose.unusual("lucky", True, False, True, True, True):
        return Deviations()
    past = dict.fromkeys(experiments, Q(1))
    if false_premise == "event":
        far = choose.number("past the edge", 1, 1e6, 2, Q(1001, 1000), 64, 10**30)
        past |= dict.fromkeys(choose.pick("past in", experiments, *zip(experiments)), far)

    by, signs = "policy", [1]
    by_value = ("value", "value", "novelty") if "rollout" in experiments else ()
    if turns > 1 and (
        way := choose.pick("turns by", "", "", "policy", "policy", "request", "draw", *by_value)
    ):
        by, signs = way, [1, -1]
        if by not in by_value and choose.rarely("free signs", 2):
            signs[1:] = (choose.pick(f"sign {turn}", 1, -1) for turn in range(1, turns))

    def deviations(name: str) -> tuple[Deviation, ...]:
        extent = past[name] * choose.around(f"{name} reach", -1, 1, 1, *[1] * 2 * (by in by_value), -1)
        if name == "rollout" and choose.plain:
            return tuple(Deviation("estimate", extent * sign) for sign in signs)
        goal, which = (
            choose.pick(f"{name} goal", *_GOALS[name]),
            choose.pick(f"{name} of", 0, 0, -1, -1, 1, 2),
        )
        return tuple(Deviation(goal, extent * sign, which) for sign in signs)

    observe, explore, rollout = (deviations(name) if name in experiments else () for name in _GOALS)
    return Deviations(observe, explore, rollout, by, choose.rarely("unbounded", 3))


def draw_regressors(choose: Choices, source: Source, listed: bool = True) -> Survivors | None:
    """Now and then leave some out, so that a regressor's number is not its place in F.

    None is the whole class. Unless F need not be `listed`, a large product gives only those with a role.
    """
    gone = choose.unusual("gone", "none", *["none"] * 6, "first", "odd", "even")
    kept = tuple(
        f
        for i, (f, role) in enumerate(source.roles.items())
        if role == STAR or {"none": True, "first": i, "odd": not i % 2, "even": i % 2}[gone]
    )
    return None if len(kept) in (0, source.shape.N) or (gone == "none" and not listed) else kept
