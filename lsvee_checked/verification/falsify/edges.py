"""Moves a sample to the edge of its good events. Whether they hold is for the monitor to say.

Each good event keeps the mean of some statistic of an episode close to its expectation. LSVEE's edges are
known. For other events we guess a radius, and a run then shows how far off that was.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from lsvee_checked.core.call import Call
from lsvee_checked.learner.checks.consensus import ConsensusCall
from lsvee_checked.learner.checks.td_elim import TdElimCall
from lsvee_checked.verification.falsify.cases import (
    Case,
    Deviation,
    Estimates,
    Outcome,
    Request,
    Survivors,
    short,
)
from lsvee_checked.verification.falsify.products import one_for_each_pair, row_of
from lsvee_checked.verification.falsify.samples import Chances
from lsvee_contracts.exact import ONE, ZERO, Num, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.regressors import greedy
from lsvee_contracts.schedules.base import Training
from lsvee_contracts.truth import Truth


class Statistic(NamedTuple):
    """A function of the outcomes. Its sample mean may stray from its expectation by `room`."""

    values: Sequence[Q]
    room: Q


class Statistics(NamedTuple):
    """Each regressor's V̂^f, or a policy's return; and each rival's excess risk Y.

    For steps outside TD-ELIM they are each regressor's TD error, and the reward.
    """

    estimates: Sequence[Statistic] = ()
    risks: Sequence[Statistic] = ()


def mean(weights: Mapping[Outcome, int | Q], values: Iterable[Q]) -> Q:
    """Average one value for each outcome, weighted by probabilities or by a sample's counts."""
    return Q(sum(map(mul, weights.values(), values))) / sum(weights.values())


def losses(problem: Problem, outcomes: Iterable[Outcome], f: int, children: Sequence[Estimates]) -> list[Q]:
    """List the squared TD error of f at each outcome."""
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


def _td_errors(problem: Problem, outcomes: Iterable[Outcome], f: int) -> list[Q]:
    """List f(x, a) − r − max f(x′, ·) at each step that π_f would take, and 0 at the others."""
    errors = []
    for x, a, r, *after in outcomes:
        row, ahead = row_of(problem, int(x), f), (max(row_of(problem, int(y), f)) for y in after)
        errors.append(row[int(a)] - r - sum(ahead) if a == greedy(row) else ZERO)
    return errors


def _radius(case: Case, call: Call | None, n: int) -> Q | float:
    """Guess the radius of a user's good event: an argument of the call near Hoeffding's, or else that."""
    given = dict(call.arguments) if call and not case.of_lsvee else {}
    delta = given.pop("delta", None)
    hoeffding = math.sqrt(
        math.log(2 / (delta if isinstance(delta, Q) and 0 < delta < 1 else case.delta)) / (2 * n)
    )
    near = [value for value in given.values() if isinstance(value, Q) and 0.5 < float(value) / hoeffding < 4]
    return min(near, default=min(hoeffding, 0.25))


def statistics_of(
    case: Case, truth: Truth, call: Call | None, request: Request, chances: Chances
) -> Statistics:
    """Give each statistic the room that LSVEE's events leave it, or else a guess."""
    radius = _radius(case, call, request.n)
    if request.experiment in ("rollout", "episodes"):
        exact = case.epsilon / (8 if case.schedule == "paper" else 32) if case.of_lsvee else radius
        room = _inside(call.parameters.phi if isinstance(call, ConsensusCall) else exact)
        return Statistics([Statistic(returns(chances), room)])
    everyone = call.given.F if call else case.problem.regressor_class().everyone()
    F = one_for_each_pair(everyone, len(request.path) + request.level, truth.f_star)
    if isinstance(call, TdElimCall) and request.experiment == "explore" and call.path == request.path:
        return of_training(truth, case.schedule, request, chances, F, call.child_estimates, call.parameters)
    if isinstance(call, ConsensusCall | TdElimCall):
        return estimates(case.problem, chances, F, call.parameters.phi)
    if request.experiment == "observe":
        return estimates(case.problem, chances, F, radius)
    errors = [Statistic(_td_errors(case.problem, chances, f), _inside(radius)) for f in F]
    return Statistics(errors, [Statistic([Q(step[2]) for step in chances], _inside(radius))])


def deviated(
    chances: Chances, n: int, deviation: Deviation, statistics: Statistics, scale: Q = ONE
) -> Chances:
    """Give the frequencies of a sample. At an extent of ±1, no statistic passes `scale` times its room."""
    direction, extent = _direction(chances, deviation, statistics), deviation.extent
    centre = mean(chances, direction)
    slopes = [value - centre if extent > 0 else centre - value for value in direction]
    if not extent or not any(slopes):
        return chances
    moves, longest = list(map(mul, chances.values(), slopes)), -1 / min(slopes)
    rooms: list[tuple[Q, Q]] = []
    for values, room in (*statistics.estimates, *statistics.risks):
        if speed := abs(sum(map(mul, moves, values))):
            # What rounding the counts can add to the mean, since running totals are within 1/2 of their due.
            rounding = sum((abs(a - b) for a, b in pairwise(values)), ZERO) / (2 * n)
            rooms.append((scale * room / speed, max(scale * room / 8, scale * room - rounding) / speed))

    def moved(step: Q) -> Chances:
        step *= abs(extent)
        if step > longest or (abs(extent) != 1 and 100 * step > 99 * longest):  # the most extreme sample
            step = longest
        return {outcome: p + step * move for (outcome, p), move in zip(chances.items(), moves, strict=True)}

    exact, safe = map(min, zip(*rooms or [(longest, longest)], strict=True))
    on_the_edge = moved(exact)
    whole = all((p * n).denominator == 1 for p in on_the_edge.values())
    return on_the_edge if whole else moved(short(safe, 12))


def _direction(chances: Chances, deviation: Deviation, statistics: Statistics) -> Sequence[Q]:
    """Pick the statistic whose mean is to rise."""
    if deviation.goal == "scatter":
        return [Q((i + deviation.which) ** 2 % 7) for i in range(len(chances))]
    if deviation.goal == "outcome":
        return [Q(i == deviation.which % len(chances)) for i in range(len(chances))]
    if deviation.goal == "rare":  # every outcome with the least likely one's first entry
        first = min(chances, key=chances.__getitem__)[0]
        return [Q(outcome[0] == first) for outcome in chances]
    if deviation.goal == "spread" and len(statistics.estimates) > 1:
        ranked = sorted(statistics.estimates, key=lambda statistic: mean(chances, statistic.values))
        return [high - low for high, low in zip(ranked[-1].values, ranked[0].values, strict=True)]
    options = statistics.risks if deviation.goal == "risk" and statistics.risks else statistics.estimates
    return options[deviation.which % len(options)].values
