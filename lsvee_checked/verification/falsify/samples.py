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
_INDEPENDENT = 64

Chances: TypeAlias = Mapping[Outcome, Q]
_Move: TypeAlias = tuple[Q, tuple[int | Q, ...], int | None]
"""A reward, what an outcome records of the step, and the next state."""


def _moves(problem: Problem, s: int, request: Request) -> dict[_Move, Q]:
    """Give the law of one step from state s. A rollout records only its action."""
    state, chances = problem.states[s], defaultdict[_Move, Q](Q)
    for e in state.emissions:
        if request.weights and state.level == request.level + len(request.path):
            actions = [(a, Q(w) / sum(request.weights)) for a, w in enumerate(request.weights) if w]
        elif request.regressor is not None:
            actions = [(greedy(row_of(problem, e.observation, request.regressor)), ONE)]
        else:
            actions = [
                (request.actions[e.observation] if request.actions else request.path[state.level], ONE)
            ]
        for a, chance in actions:
            for r, target, p in state.outcomes(e, a):
                step = (a,) if request.experiment == "rollout" else (e.observation, a, r)
                chances[r, step, target] += e.probability * chance * p
    return chances


def chances_of(problem: Problem, request: Request) -> Chances:
    """List the possible outcomes of one episode, with their probabilities."""
    if request.experiment in ("rollout", "episodes"):
        return _episodes(problem, request)
    states: Mapping[int, Q] = dict(problem.start)
    for _ in range(request.level + len(request.path)):
        before, states = states, defaultdict(Q)
        for s, p in before.items():
            for (_, _, target), q in _moves(problem, s, request).items():
                states[target or 0] += p * q
    chances = defaultdict[Outcome, Q](Q)
    for s, p in states.items():
        if request.experiment == "observe":
            for e in problem.states[s].emissions:
                chances[e.observation,] += p * e.probability
            continue
        for (_, step, target), q in _moves(problem, s, request).items():
            if target is None or request.experiment == "explore":
                chances[step] += p * q
            else:
                for e in problem.states[target].emissions:
                    chances[*step, e.observation] += p * q * e.probability
    return dict(chances)


def _episodes(problem: Problem, request: Request) -> Chances:
    """List episodes in which each state's visits, actions and rewards have their true frequencies.

    All episodes would be exponentially many. So where they get many, the arrivals at a state are lined up
    against its moves, lowest reward first, and it adds only as many episodes as it has moves.
    """
    arrivals: dict[int | None, dict[Outcome, Q]] = defaultdict(lambda: defaultdict(Q))
    for s, p in problem.start:
        arrivals[s][ZERO,] = p
    for s in problem.reachable:
        if here := arrivals.pop(s, None):
            moves = sorted(_moves(problem, s, request).items(), key=lambda move: move[0][:2])
            few = request.experiment == "episodes" and len(here) * len(moves) <= _INDEPENDENT
            pairs = ((episode, move, p * q) for episode, p in here.items() for move, q in moves)
            for (*steps, total), (r, step, target), mass in pairs if few else _lined_up(here, moves):
                arrivals[target][*steps, *step, total + r] += mass
    return dict(arrivals[None])


def _lined_up(arrivals: Chances, moves: list[tuple[_Move, Q]]) -> Iterator[tuple[Outcome, _Move, Q]]:
    visits, pending, left = sum(arrivals.values(), ZERO), iter(moves), ZERO
    for episode, mass in sorted(arrivals.items(), key=lambda arrival: arrival[0][-1]):
        while mass:
            if not left:
                move, chance = next(pending)
                left = chance * visits
            part = min(mass, left)
            yield episode, move, part
            mass, left = mass - part, left - part


def can_happen(problem: Problem, request: Request, episode: Outcome) -> bool:
    """Say whether a rollout or a whole episode can have those H steps and that return."""
    width = 1 if request.experiment == "rollout" else 3
    if len(episode) != width * problem.shape.H + 1:
        return False
    ends: set[tuple[int | None, Q]] = {(s, ZERO) for s, _ in problem.start}
    for h in range(problem.shape.H):
        moves = ((total, move) for s, total in ends for move in _moves(problem, s or 0, request))
        ends = {(t, total + r) for total, (r, step, t) in moves if step == episode[h * width :][:width]}
        if len(ends) > MAX_RETURNS:
            raise UsageError(f"a path has more than the limit of {MAX_RETURNS:,} returns")
    return (None, episode[-1]) in ends


def apportion(weights: Chances, n: int) -> dict[Outcome, int]:
    """Share out n in proportion to the `weights`. Each running total is within 1/2 of its due."""
    counts, mass, given, unit = {}, Q(1, 2), 0, n / sum(weights.values(), ZERO)
    for outcome, weight in weights.items():
        mass += unit * weight
        counts[outcome] = int(mass) - given
        given += counts[outcome]
    return counts
