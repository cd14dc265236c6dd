"""Samples made to order: the expected counts, or those moved to the edge of a good event."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from lsvee_checked.errors import UsageError
from lsvee_checked.verification.falsify.cases import Counts, Outcome, Request, Tilt
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.estimators import weighted_sum
from lsvee_contracts.exact import ONE, ZERO, Q, Real
from lsvee_contracts.model import Problem
from lsvee_contracts.regressors import greedy

MAX_OUTCOMES = 10_000

Law: TypeAlias = Mapping[Outcome, Q]
Events: TypeAlias = Callable[[Counts], Sequence[Check]]
"""The good events of a sample. What each one measures must be convex in the counts."""


def law_of(problem: Problem, request: Request) -> Law:
    """Each possible outcome of one episode, with its probability."""
    if request.regressor is not None:
        return _episode_law(problem, request.regressor)
    emissions = problem.states[problem.state_at(request.path)].emissions
    if request.kind == "observe":
        return {(e.observation,): e.probability for e in emissions}
    return {
        (e.observation, a, reward): e.probability * chance * weight / sum(request.weights)
        for e in emissions
        for a, weight in enumerate(request.weights)
        for reward, chance in e.rewards[a]
        if weight
    }


def _episode_law(problem: Problem, f: int) -> Law:
    law: dict[Outcome, Q] = {(ZERO,): ONE}
    for _ in range(problem.shape.H):
        longer: dict[Outcome, Q] = defaultdict(Q)
        for (*path, total), probability in law.items():
            for e in problem.states[problem.state_at(tuple(map(int, path)))].emissions:
                a = greedy(problem.table[e.observation][f])
                for reward, chance in e.rewards[a]:
                    longer[*path, a, total + reward] += probability * e.probability * chance
            if len(longer) > MAX_OUTCOMES:
                raise UsageError(f"a policy's episodes have more than the limit of {MAX_OUTCOMES:,} outcomes")
        law = longer
    return law


def expected(law: Law, n: int) -> dict[Outcome, int]:
    """n times each probability, rounded so that the counts sum to n."""
    counts, mass, given = {}, ZERO, 0
    for outcome, probability in law.items():
        mass += probability
        counts[outcome] = int(n * mass + Q(1, 2)) - given
        given += counts[outcome]
    return counts


def tilted(counts: Counts, tilt: Tilt, events: Events) -> dict[Outcome, int]:
    """`counts` after `tilt`. At a reach of 1 the `events` still hold, if they did before."""
    outcomes = list(counts)
    source = outcomes.pop(tilt.source % len(outcomes))
    if not outcomes or not tilt.reach:
        return dict(counts)
    target = outcomes[tilt.target % len(outcomes)]

    def moved(episodes: int) -> dict[Outcome, int]:
        return {**counts, source: counts[source] - episodes, target: counts[target] + episodes}

    # By convexity an event holds wherever the chord between the two extremes is within its bound.
    share = ONE
    for start, end in zip(events(counts), events(moved(counts[source])), strict=True):
        if not start.holds:
            return dict(counts)
        if not end.holds:
            bound = end.bound.low if isinstance(end.bound, Real) else end.bound
            share = min(share, max(ZERO, bound - start.measured) / (end.measured - start.measured))
    return moved(min(counts[source], int(counts[source] * share * tilt.reach)))


def mean(weights: Mapping[Outcome, int | Q], value: Callable[[Outcome], int | Q]) -> Q:
    """Of `value`, under a law or in a sample."""
    return Q(weighted_sum(weights.values(), map(value, weights))) / sum(weights.values())
