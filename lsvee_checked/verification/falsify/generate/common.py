"""What the cases of every subroutine choose."""

from __future__ import annotations

from typing import NamedTuple

from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import LSVEE, OWN, Case, Luck, Survivors, Tilt
from lsvee_checked.verification.falsify.choices import Choices
from lsvee_checked.verification.falsify.generate.problems import STAR, Generated, Given, Source, Wishes
from lsvee_checked.verification.falsify.generate.sizes import Limits
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem

NUDGE = Q(1, 10**12)
"""Puts a number just to one side of a threshold."""


class Domain(NamedTuple):
    """Which cases to make: for the algorithm and constants of `options`, on the user's `problem` if any.

    Without `large`, generated problems stay small. With `false_premises`, many cases break a premise.
    """

    options: Options
    large: bool = False
    false_premises: bool = False
    problem: Problem | None = None

    @property
    def schedule(self) -> str:
        return OWN if self.options.own_algorithm else self.options.schedule

    def source(self, choose: Choices, limits: Limits, wishes: Wishes) -> Source:
        if self.problem:
            return Given(choose, self.problem, wishes)
        needs = self.options.upper_needs
        wishes = wishes._replace(
            products=self.large and self.schedule in (*LSVEE, "betting"),
            stochastic="assumption.deterministic" not in needs,
            realizable=self.schedule == "betting" or "assumption.realizable" in needs,
        )
        return Generated(choose, limits if self.large else limits._replace(most=limits.usual), wishes)

    def premise_to_break(self, choose: Choices, *premises: str) -> str:
        """Choose one, if any. There a false claim must be excused, and not violated."""
        return choose.pick(
            "false premise", *[""] * (2 if self.false_premises else 12 * len(premises)), *premises
        )

    def case(self, problem: Problem, epsilon: Q, delta: Q, luck: Luck) -> Case:
        constants, own = self.options.constants, self.options.own_algorithm
        return Case(problem, self.schedule, epsilon, delta, constants, luck=luck, algorithm=own)


def draw_delta(choose: Choices) -> Q:
    return choose.number(
        "delta", 1e-40, 0.999, Q(1, 2), Q(1, 2), Q(1, 10), Q(9, 10), Q(1, 1000), Q(1, 10**12)
    )


def draw_luck(choose: Choices, false_premise: str, *experiments: str, turns: int = 3) -> Luck:
    """Choose how each experiment's samples lean. With over three `turns`, they may differ at each draw."""
    if false_premise != "luck" and choose.rarely("typical", 5):
        return Luck()
    past = choose.number("past the edge", 1, 64, 2, Q(1001, 1000), 64) if false_premise == "luck" else 1

    def tilt(name: str, *goals: str) -> Tilt:
        if name not in experiments:
            return Tilt()
        pattern = choose.pick(
            f"{name} pattern", "same", "alternate", "free", "same" if turns < 4 else "alternate"
        )
        count = turns if pattern == "free" else 1
        reaches = [past * choose.around(f"{name} reach {i}", -1, 1, 1, -1) for i in range(count)]
        reaches += [-reaches[0]] * (pattern == "alternate")
        goal, which = choose.pick(f"{name} goal", *goals), choose.pick(f"{name} of", 0, 0, -1, 1)
        return Tilt(goal, tuple(reaches), which, turns > 3 and choose.rarely(f"{name} by draw", 2))

    return Luck(
        tilt("observe", "spread", "spread", "spread", "estimate", "estimate", "scatter"),
        tilt("explore", "risk", "risk", "risk", "estimate", "estimate", "spread", "scatter"),
        tilt("rollout", *["estimate"] * 7, "scatter"),
    )


def draw_regressors(choose: Choices, source: Source, listed: bool = True) -> Survivors | None:
    """Now and then leave some out, so that a regressor's number is not its place in F.

    None is the whole class. Unless F need not be `listed`, a large product gives only those with a role.
    """
    gone = choose.pick("gone", *["none"] * 9, "first", "odd", "even")
    kept = tuple(
        f
        for i, (f, role) in enumerate(source.roles.items())
        if role == STAR or {"none": True, "first": i, "odd": not i % 2, "even": i % 2}[gone]
    )
    return None if len(kept) in (0, source.shape.N) or (gone == "none" and not listed) else kept
