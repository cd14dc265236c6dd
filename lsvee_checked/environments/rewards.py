"""Reward distributions: common ones, and those that depend on where a move leads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Move, Problem, Reward

T = TypeVar("T")
NOTHING: Reward = ((ZERO, ONE),)


def bernoulli(chance: Q, value: Q = ONE) -> Reward:
    """`value` with probability `chance`, otherwise 0."""
    return tuple((v, p) for v, p in ((value, chance), (ZERO, 1 - chance)) if p) if value else NOTHING


def merged(pairs: Iterable[tuple[T, Q]]) -> tuple[tuple[T, Q], ...]:
    """Each outcome once, in the order met, without those of probability 0."""
    law: dict[T, Q] = {}
    for outcome, p in pairs:
        if p:
            law[outcome] = law[outcome] + p if outcome in law else p
    return tuple(law.items())


def tied(x: int, chance: Q, moves: Sequence[Move], rewards: Sequence[Mapping[int, Reward]]) -> Emission:
    """The emission in which action a earns `rewards[a][t]` when it leads to state t."""
    if all(len(set(given.values())) == 1 for given in rewards):
        return Emission(x, chance, tuple(next(iter(given.values())) for given in rewards))
    joint = tuple(
        tuple((r, t, p * q) for t, p in move for r, q in given[t])
        for move, given in zip(moves, rewards, strict=True)
    )
    return Emission(x, chance, tuple(merged((r, p) for r, _, p in law) for law in joint), joint)


def by_target(e: Emission, action: int, move: Move) -> dict[int, Reward]:
    """Undo `tied`: give the reward of `action` for each state that its `move` can lead to."""
    chances, laws = dict(move), {t: list[tuple[Q, Q]]() for t, _ in move}
    for r, t, p in e.joint[action]:
        assert t is not None
        laws[t].append((r, p / chances[t]))
    return {t: tuple(law) for t, law in laws.items()}


def with_rewards(problem: Problem, change: Callable[[Q], Q]) -> Problem:
    """Make the problem earn `change(r)` wherever it earned r."""

    def changed(law: Reward) -> Reward:
        return merged((change(r), p) for r, p in law)

    def emission(e: Emission, moves: Sequence[Move]) -> Emission:
        if not e.joint:
            return e._replace(rewards=tuple(map(changed, e.rewards)))
        given = [{t: changed(law) for t, law in by_target(e, a, m).items()} for a, m in enumerate(moves)]
        return tied(e.observation, e.probability, moves, given)

    states = (s._replace(emissions=tuple(emission(e, s.moves) for e in s.emissions)) for s in problem.states)
    return replace(problem, states=tuple(states))
