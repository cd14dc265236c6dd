"""The outcomes that a request can have, and whole counts in given proportions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from lsvee_checked.errors import UsageError
from lsvee_checked.verification.falsify.cases import Outcome, Request
from lsvee_checked.verification.falsify.products import row_of
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.regressors import greedy

MAX_RETURNS = 10_000

Chances: TypeAlias = Mapping[Outcome, Q]


def chances_of(problem: Problem, request: Request) -> Chances:
    """Possible outcomes of one episode, with their probabilities."""
    if request.regressor is not None:
        return _episodes(problem, request.regressor)
    emissions = problem.states[problem.state_at(request.path)].emissions
    if request.experiment == "observe":
        return {(e.observation,): e.probability for e in emissions}
    total = sum(request.weights)
    return {
        (e.observation, a, reward): e.probability * chance * weight / total
        for e in emissions
        for a, weight in enumerate(request.weights)
        for reward, chance in e.rewards[a]
        if weight
    }


def _moves(problem: Problem, s: int, f: int) -> dict[tuple[int, Q], Q]:
    """The chance of each action and reward in state s, under π_f."""
    chances: dict[tuple[int, Q], Q] = defaultdict(Q)
    for e in problem.states[s].emissions:
        a = greedy(row_of(problem, e.observation, f))
        for reward, chance in e.rewards[a]:
            chances[a, reward] += e.probability * chance
    return chances


def _episodes(problem: Problem, f: int) -> Chances:
    """Episodes in which each state's visits, actions and rewards have their true frequencies.

    All episodes would be exponentially many. Here the arrivals at a state are lined up against its moves,
    lowest reward first, so that each state adds only as many episodes as it has moves.
    """
    arrivals: dict[int, dict[Outcome, Q]] = defaultdict(lambda: defaultdict(Q))
    arrivals[0][ZERO,] = ONE
    for s, children in enumerate(problem.children):
        if s in arrivals:
            moves = sorted(_moves(problem, s, f).items(), key=lambda move: move[0][::-1])
            for (*path, total), (a, reward), mass in _lined_up(arrivals.pop(s), moves):
                arrivals[children[a] if children else -1][*path, a, total + reward] += mass
    return dict(arrivals[-1])


def _lined_up(
    arrivals: Chances, moves: list[tuple[tuple[int, Q], Q]]
) -> Iterator[tuple[Outcome, tuple[int, Q], Q]]:
    visits, pending, left = sum(arrivals.values(), ZERO), iter(moves), ZERO
    for episode, mass in sorted(arrivals.items(), key=lambda arrival: arrival[0][-1]):
        while mass:
            if not left:
                move, chance = next(pending)
                left = chance * visits
            part = min(mass, left)
            yield episode, move, part
            mass, left = mass - part, left - part


def can_happen(problem: Problem, f: int, episode: Outcome) -> bool:
    """Whether π_f can take those H actions and earn that return."""
    *path, total = episode
    if len(path) != problem.shape.H:
        return False
    s, totals = 0, {ZERO}
    for action in path:
        totals = {before + r for a, r in _moves(problem, s, f) if a == action for before in totals}
        if len(totals) > MAX_RETURNS:
            raise UsageError(f"a path has more than the limit of {MAX_RETURNS:,} returns")
        if totals and problem.children[s]:
            s = problem.children[s][int(action)]
    return total in totals


def apportion(weights: Chances, n: int) -> dict[Outcome, int]:
    """Counts that sum to n, in proportion to the `weights`. Every running total is within 1/2 of its due."""
    counts, mass, given, unit = {}, Q(1, 2), 0, n / sum(weights.values(), ZERO)
    for outcome, weight in weights.items():
        mass += unit * weight
        counts[outcome] = int(mass) - given
        given += counts[outcome]
    return counts
