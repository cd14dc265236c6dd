"""A POMDP unrolled over its beliefs.

A belief is the law of the hidden state given the actions and observations so far. It is all that the
past says about the future, so a learner that observes it loses nothing, and V* is the POMDP's optimum.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

from lsvee_checked.environments.limits import digits
from lsvee_checked.environments.pomdp.parser import Pomdp
from lsvee_checked.environments.rewards import merged, tied, with_rewards
from lsvee_checked.errors import UsageError
from lsvee_contracts.assumptions import best_episode
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.model import Emission, Move, Problem, Reward, State
from lsvee_contracts.sums import total
from lsvee_contracts.units import Units

MAX_BELIEFS = 20_000
MAX_TERMS = 2_000_000
MAX_BELIEF_DIGITS = 1_000

Belief: TypeAlias = tuple[tuple[int, Q], ...]
"""Hidden states in order, each with its positive probability."""


def unroll(pomdp: Pomdp, name: str, H: int, most: int = MAX_BELIEFS) -> Problem:
    """Unroll H discounted steps into at most `most` distinct beliefs. The problem has no class yet."""
    filtering, K = _Filter(pomdp), len(pomdp.actions)
    states: list[State] = []
    level: dict[Belief, int] = {tuple(pomdp.start.items()): 0}
    start: Move = ((0, ONE),)
    if pomdp.observed:
        level = {((s, ONE),): i for i, s in enumerate(pomdp.start)}
        start = tuple(enumerate(pomdp.start.values()))
    if len(level) > most:
        raise UsageError(f"{len(level):,} states to start in pass the limit of {most:,} beliefs")
    for h in range(H):
        ahead: dict[Belief, int] = {}
        first, discount = len(states) + len(level), pomdp.discount**h
        for i, belief in enumerate(level):
            x, label = len(states), f"{i + 1} ({_describe(pomdp, belief)})"
            try:
                if digits(discount) > MAX_BELIEF_DIGITS:
                    raise _TooLarge(f"{MAX_BELIEF_DIGITS:,} digits in a power of the discount")
                if h == H - 1:
                    earned = tuple(filtering.rewards(belief, a, discount) for a in range(K))
                    states.append(State(label, h, (Emission(x, ONE, earned),), ()))
                    continue
                steps = [filtering.step(belief, a, discount) for a in range(K)]
                moves, rewards = list[Move](), list[dict[int, Reward]]()
                for step in steps:
                    targets = [ahead.setdefault(after, first + len(ahead)) for after in step]
                    moves.append(tuple((t, p) for t, (p, _) in zip(targets, step.values(), strict=True)))
                    rewards.append({t: law for t, (_, law) in zip(targets, step.values(), strict=True)})
                if first + len(ahead) > most:
                    raise _TooLarge(f"{most:,} beliefs")
            except _TooLarge as limit:
                fits = h + 1 if first + len(ahead) > most else h
                advice = f"; try a horizon of {fits} or less" if fits else ""
                raise UsageError(f"horizon {H} passes the limit of {limit}{advice}") from None
            states.append(State(label, h, (tied(x, ONE, moves, rewards),), tuple(moves)))
        level = ahead
    observations = tuple(f"{state.level + 1}:{state.name}" for state in states)
    return _rescaled(Problem(name, tuple(pomdp.actions), tuple(states), observations, (), (), start=start))


class _TooLarge(Exception):
    pass


class _Filter:
    """Bayes' rule, with a count of its work."""

    def __init__(self, pomdp: Pomdp) -> None:
        self._pomdp, self._terms = pomdp, 0
        self._joint: Callable[[int, int], list[tuple[int, int, Q, Q]]] = cache(self._joint_law)
        self._earned: Callable[[int, int], Reward] = cache(self._reward_law)

    def step(self, belief: Belief, a: int, discount: Q) -> dict[Belief, tuple[Q, Reward]]:
        """For each belief that can come next: its probability, and the reward's law given it."""
        states, earned = (defaultdict[int, dict[Any, Q]](lambda: defaultdict(Q)) for _ in range(2))
        for s, weight in belief:
            self._spend(len(joint := self._joint(a, s)))
            for t, o, r, p in joint:
                states[o][t] += (mass := weight * p)
                earned[o][discount * r] += mass
        following = defaultdict[Belief, list[tuple[Q, Q]]](list)
        for o, masses in sorted(states.items()):
            chance = total(masses.values())
            if digits(chance) > MAX_BELIEF_DIGITS:
                raise _TooLarge(f"{MAX_BELIEF_DIGITS:,} digits in a probability")
            following[tuple((t, mass / chance) for t, mass in sorted(masses.items()))] += earned[o].items()
        chances = {after: total(mass for _, mass in pairs) for after, pairs in following.items()}
        return {
            after: (p, merged((r, mass / p) for r, mass in sorted(following[after])))
            for after, p in chances.items()
        }

    def rewards(self, belief: Belief, a: int, discount: Q) -> Reward:
        self._spend(sum(len(self._earned(a, s)) for s, _ in belief))
        return merged((discount * r, weight * p) for s, weight in belief for r, p in self._earned(a, s))

    def _joint_law(self, a: int, s: int) -> list[tuple[int, int, Q, Q]]:
        """Each (next state, observation, reward), with its probability."""
        pomdp, moves = self._pomdp, self._pomdp.moves[a, s]
        self._spend(4 * sum(len(pomdp.emissions[a, t]) for t in moves))
        return [
            (t, o, pomdp.reward(a, s, t, o), p * q)
            for t, p in moves.items()
            for o, q in pomdp.emissions[a, t].items()
        ]

    def _reward_law(self, a: int, s: int) -> Reward:
        return merged((r, p) for _, _, r, p in self._joint(a, s))

    def _spend(self, terms: int) -> None:
        self._terms += terms
        if self._terms > MAX_TERMS:
            raise _TooLarge(f"{MAX_TERMS:,} terms of Bayes' rule")


def _describe(pomdp: Pomdp, belief: Belief) -> str:
    likeliest = sorted(belief, key=lambda pair: -pair[1])[:3]
    text = ", ".join(f"{pomdp.states[s]} {float(p):.3g}" for s, p in likeliest)
    return f"{text}, …" if len(belief) > 3 else text


def _rescaled(problem: Problem) -> Problem:
    """Shift and scale the rewards so that the worst step earns 0, and the luckiest episode 1."""
    shift = -min(r for state in problem.states for e in state.emissions for law in e.rewards for r, _ in law)
    units = Units(shift, best_episode(problem)[0] + problem.shape.H * shift or ONE)
    return replace(with_rewards(problem, cache(units.convert)), name=units.title(problem.name), units=units)
