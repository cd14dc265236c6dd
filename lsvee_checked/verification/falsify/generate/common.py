"""What the cases of every subroutine choose."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import Luck, Survivors, Tilt
from lsvee_checked.verification.falsify.choices import Choices
from lsvee_checked.verification.falsify.generate.problems import STAR, Generated, Given, Source, Wishes
from lsvee_checked.verification.falsify.generate.sizes import Limits
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Problem

HAIR = Q(1, 10**12)


class Domain(NamedTuple):
    """Which cases to make: under the schedule and constants of `options`, on the user's `problems` if any.

    Without `large`, generated problems stay small. With `overstepping`, most cases break a premise.
    """

    options: Options
    problems: Sequence[Problem] = ()
    large: bool = False
    overstepping: bool = False

    def source(self, choose: Choices, limits: Limits, wishes: Wishes) -> Source:
        if self.problems:
            return Given(choose, self.problems, wishes)
        return Generated(choose, limits, self.large, wishes)

    def overstep(self, choose: Choices, *premises: str) -> str:
        """Which premise a case may break, if any. There a false claim must be excused, and not violated."""
        return choose.pick("overstep", *[""] * (1 if self.overstepping else 12 * len(premises)), *premises)


def draw_delta(choose: Choices) -> Q:
    return choose.pick("delta", Q(1, 2), Q(1, 2), Q(1, 10), Q(9, 10), Q(1, 1000), Q(1, 10**12))


def draw_luck(choose: Choices, overstep: str, *experiments: str) -> Luck:
    if overstep != "luck" and choose.rarely("typical", 4):
        return Luck()

    def tilt(name: str, *goals: str) -> Tilt:
        if name not in experiments:
            return Tilt()
        if overstep == "luck":
            reach = choose.number(f"{name} overreach", 1, 64, 2, Q(1001, 1000), 64)
        else:
            reach = choose.pick(f"{name} reach", ZERO, ONE, ONE, ONE, ONE, Q(1, 2))
        if not reach:
            return Tilt()
        goal, sign = choose.pick(f"{name} goal", *goals), choose.pick(f"{name} sign", 1, -1)
        return Tilt(goal, sign * reach, choose.rarely(f"{name} alternates", 4))

    return Luck(
        tilt("observe", "spread", "spread", "spread", "first", "first", "scatter"),
        tilt("explore", "risk", "risk", "last risk", "first", "spread", "scatter"),
        tilt("rollout", "return"),
    )


def draw_regressors(choose: Choices, source: Source) -> Survivors | None:
    """Now and then some are gone already, so that a regressor's number is not its place in F."""
    gone = choose.pick("gone", *["none"] * 5, "first", "odd", "even")
    kept = tuple(
        f
        for f, role in enumerate(source.roles)
        if role == STAR or {"none": True, "first": f, "odd": not f % 2, "even": f % 2}[gone]
    )
    return kept if len(kept) < source.shape.N else None
