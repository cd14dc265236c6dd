"""What the cases of every subroutine choose."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import Luck, Survivors, Tilt
from lsvee_checked.verification.falsify.choices import Choices
from lsvee_checked.verification.falsify.generate.problems import STAR, Generated, Given, Source, Wishes
from lsvee_checked.verification.falsify.generate.sizes import Limits
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem

HAIR = Q(1, 10**12)
REACHES = {f"{experiment} {how}" for experiment in Luck._fields for how in ("reach", "overreach")}
"""The choices that say how far the samples are tilted."""


class Domain(NamedTuple):
    """Which cases to make: under the schedule and constants of `options`, on the user's `problems` if any.

    Without `large`, generated problems stay small. With `overstepping`, many cases break a premise.
    With `products`, some classes are products.
    """

    options: Options
    problems: Sequence[Problem] = ()
    large: bool = False
    overstepping: bool = False
    products: bool = False

    def source(self, choose: Choices, limits: Limits, wishes: Wishes) -> Source:
        if self.problems:
            return Given(choose, self.problems, wishes)
        stochastic = "assumption.deterministic" not in self.options.upper_needs
        return Generated(choose, limits, self.large, wishes, self.products, stochastic)

    def overstep(self, choose: Choices, *premises: str) -> str:
        """Which premise a case may break, if any. There a false claim must be excused, and not violated."""
        return choose.pick("overstep", *[""] * (2 if self.overstepping else 12 * len(premises)), *premises)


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
            reach = choose.number(f"{name} reach", 1 / 100, 1, 0, *[1] * 12)
        if not reach:
            return Tilt()
        goal, sign = choose.pick(f"{name} goal", *goals), choose.pick(f"{name} sign", 1, -1)
        return Tilt(goal, sign * reach, choose.rarely(f"{name} alternates", 4))

    return Luck(
        tilt("observe", "spread", "spread", "spread", "first", "first", "scatter"),
        tilt("explore", "risk", "risk", "last risk", "first", "spread", "scatter"),
        tilt("rollout", "return"),
    )


def draw_regressors(choose: Choices, source: Source, listed: bool = True) -> Survivors | None:
    """Now and then some are gone already, so that a regressor's number is not its place in F.

    None is the whole class. Unless F need not be `listed`, a large product gives only those with a role.
    """
    gone = choose.pick("gone", *["none"] * 5, "first", "odd", "even")
    kept = tuple(
        f
        for i, (f, role) in enumerate(source.roles.items())
        if role == STAR or {"none": True, "first": i, "odd": not i % 2, "even": i % 2}[gone]
    )
    return None if len(kept) == source.shape.N or (gone == "none" and not listed) else kept
