"""Moves a sample to the edge of its good events. Whether they hold is for the monitor to say.

Each good event keeps the mean of some statistic of an episode close to its expectation.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from lsvee_checked.verification.falsify.cases import Estimates, Outcome, Request, Survivors, Tilt
from lsvee_checked.verification.falsify.choices import short
from lsvee_checked.verification.falsify.products import row_of
from lsvee_checked.verification.falsify.samples import Chances
from lsvee_contracts.exact import ZERO, Num, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.schedules.base import Training
from lsvee_contracts.truth import Truth


class Statistic(NamedTuple):
    """Its value at each outcome, and how far its sample mean may stray."""

    values: Sequence[Q]
    room: Q


class Statistics(NamedTuple):
    """Each regressor's V̂^f, or a policy's return; and each rival's excess risk Y."""

    estimates: Sequence[Statistic] = ()
    risks: Sequence[Statistic] = ()


def mean(weights: Mapping[Outcome, int | Q], values: Iterable[Q]) -> Q:
    """Of one value for each outcome, under its chances or in a sample."""
    return Q(sum(map(mul, weights.values(), values))) / sum(weights.values())


def losses(problem: Problem, outcomes: Iterable[Outcome], f: int, children: Sequence[Estimates]) -> list[Q]:
    """The squared TD error of f at each outcome."""
    ahead = [child[f] for child in children]
    return [(row_of(problem, int(x), f)[int(a)] - ahead[int(a)] - r) ** 2 for x, a, r in outcomes]


def returns(episodes: Iterable[Outcome]) -> list[Q]:
    return [Q(episode[-1]) for episode in episodes]


def _inside(room: Num | float) -> Q:
    return room if isinstance(room, Q) else short(max(0.0, float(room)) * (1 - 1e-9), 9)


def estimates(
    problem: Problem, chances: Iterable[Outcome], F: Iterable[int], radius: Num | float
) -> Statistics:
    observations, room = [int(outcome[0]) for outcome in chances], _inside(radius)

    def values(f: int) -> list[Q]:
        best = {x: max(row_of(problem, x, f)) for x in set(observations)}
        return [best[x] for x in observations]

    return Statistics([Statistic(values(f), room) for f in F])


def of_training(
    truth: Truth,
    schedule: str,
    request: Request,
    chances: Chances,
    F: Survivors,
    children: Sequence[Estimates],
    training: Training,
) -> Statistics:
    problem, phi, star = truth.problem, training.phi, truth.f_star
    radius = {"paper": float(phi) / math.sqrt(12), "tight": phi}.get(schedule, 1)
    statistics = estimates(problem, chances, F, radius)
    if star is None or star not in F:
        return statistics
    rate, square = float(training.log_term) / training.n, float(phi) ** 2
    least = losses(problem, chances, star, children)
    below = problem.children[problem.state_at(request.path)]
    misjudged = sum((children[a][star] - truth.v_star[s]) ** 2 for a, s in enumerate(below)) / len(children)

    def excess_risk(f: int) -> Statistic:
        y = [own - best for own, best in zip(losses(problem, chances, f, children), least, strict=True)]
        excess = mean(chances, y)
        if schedule == "paper":  # lemma2.event
            variance = mean(chances, map(mul, y, y)) - excess * excess
            return Statistic(y, _inside(math.sqrt(2 * float(variance) * rate) + 16 * rate / 3))
        floor = (15 * (float(excess) + float(misjudged)) - 48 * square - 96 * rate) / 32  # tight.error_event
        return Statistic(y, _inside(float(excess) - max(floor, -2 * square - rate)))

    return statistics._replace(risks=[excess_risk(f) for f in F if f != star])


def of_rollout(chances: Chances, radius: Num) -> Statistics:
    return Statistics([Statistic(returns(chances), _inside(radius))])


def tilted(chances: Chances, request: Request, tilt: Tilt, statistics: Statistics) -> Chances:
    """The frequencies of a sample of `request.n`. Within a reach of ±1, each statistic stays in its room."""
    if not tilt.reach or len(chances) == 1 or not statistics.estimates:
        return chances
    direction = _direction(chances, tilt.goal, statistics)
    centre, turned = mean(chances, direction), tilt.alternates and request.path and request.path[-1] % 2
    sign = 1 if (tilt.reach > 0) != bool(turned) else -1
    slopes = [sign * (value - centre) for value in direction]
    if not any(slopes):
        return chances
    moves, longest = list(map(mul, chances.values(), slopes)), -1 / min(slopes)
    exact = safe = longest
    for values, room in (*statistics.estimates, *statistics.risks):
        if speed := abs(sum(map(mul, moves, values))):
            # What rounding the counts can add to the mean, since running totals are within 1/2 of their due.
            rounding = sum((abs(a - b) for a, b in pairwise(values)), ZERO) / (2 * request.n)
            exact, safe = min(exact, room / speed), min(safe, max(ZERO, room - rounding) / speed)

    def moved(step: Q) -> Chances:
        step = min(longest, step * abs(tilt.reach))
        return {outcome: p + step * move for (outcome, p), move in zip(chances.items(), moves, strict=True)}

    on_the_edge = moved(exact)
    whole = all((p * request.n).denominator == 1 for p in on_the_edge.values())
    return on_the_edge if whole else moved(short(safe, 12))


def _direction(chances: Chances, goal: str, statistics: Statistics) -> Sequence[Q]:
    """A statistic whose mean is to rise."""
    if goal == "scatter":
        return [Q(i * i % 7) for i in range(len(chances))]
    if goal in ("risk", "last risk") and statistics.risks:
        return statistics.risks[0 if goal == "risk" else -1].values
    if goal == "spread":
        ranked = sorted(statistics.estimates, key=lambda statistic: mean(chances, statistic.values))
        return [high - low for high, low in zip(ranked[-1].values, ranked[0].values, strict=True)]
    return statistics.estimates[0].values
