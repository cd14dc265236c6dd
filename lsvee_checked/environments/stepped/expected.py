"""What a model expects of an episode, given all that the episode has shown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TypeAlias

from lsvee_checked.environments.stepped.frequencies import Law, ModelMismatch, Trial
from lsvee_checked.environments.stepped.replay import Steps
from lsvee_checked.numerals import show
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Move, Problem

CLOSE = Q(1, 10**6)
"""Rewards this close may be one float32, so they count as one outcome."""

Belief: TypeAlias = Move
"""The law of the hidden state."""


class Expected:
    """`emitters[x]` has the states that can show x."""

    def __init__(self, model: Problem, emitters: Mapping[int, Mapping[int, Emission]]) -> None:
        self._model, self._emitters = model, emitters
        self.observations = lru_cache(16_384)(self._observations)
        self.rewards = lru_cache(16_384)(self._rewards)
        self._step = lru_cache(16_384)(self._draws_of_step)

    def where(self, x: int, a: int) -> str:
        return f"action {self._model.actions[a]!r} at observation {self._model.observations[x]!r}"

    def draws(self, steps: Steps) -> Iterator[Trial]:
        """Each observation and each reward that was left to chance, with its law."""
        belief, cause = self._model.start, None
        for h, (x, a, reward) in enumerate(steps):
            draws, belief = self._step(h, belief, cause, x, a, reward)
            yield from draws
            cause = x, a

    def _draws_of_step(
        self, h: int, belief: Belief, cause: tuple[int, int] | None, x: int, a: int, reward: Q
    ) -> tuple[list[Trial], Belief]:
        law = self.observations(belief)
        came = f"{self.where(*cause)} led to" if cause else "episodes began at"
        if x not in law.places:
            raise ModelMismatch(f"{came} {law.name(x)}, which the episode so far rules out")
        rewards, same, onward = self.rewards(belief, x, a)
        if reward not in same:
            raise ModelMismatch(f"{self.where(x, a)} earned {reward}, which the episode so far rules out")
        draws = [
            Trial((belief, cause), came, h, law, x),
            Trial((belief, x, a), f"{self.where(x, a)} earned", h, rewards, same[reward]),
        ]
        return [draw for draw in draws if len(draw.law.places) > 1], onward[same[reward]]

    def _observations(self, belief: Belief) -> Law:
        chances = defaultdict[int, Q](Q)
        for s, p in belief:
            for e in self._model.states[s].emissions:
                chances[e.observation] += p * e.probability
        return Law(chances, lambda x: repr(self._model.observations[x]))

    def _rewards(self, belief: Belief, x: int, a: int) -> tuple[Law, dict[Q, Q], dict[Q, Belief]]:
        """The reward's law; the outcome that each reward counts as; and the belief that each leaves."""
        states, emitters = self._model.states, self._emitters[x]
        outcomes = [
            (r, target, p * emitters[s].probability * q)
            for s, p in belief
            if s in emitters
            for r, target, q in states[s].outcomes(emitters[s], a)
        ]
        same = _grouped(value for e in emitters.values() for value, _ in e.rewards[a])
        chances, targets = defaultdict[Q, Q](Q), defaultdict[Q, dict[int, Q]](dict)
        for r, target, p in outcomes:
            chances[same[r]] += p
            if target is not None:
                targets[same[r]][target] = targets[same[r]].get(target, ZERO) + p
        onward = {r: tuple((t, p / chance) for t, p in targets[r].items()) for r, chance in chances.items()}
        return Law(chances, show), {r: s for r, s in same.items() if s in chances}, onward


def _grouped(rewards: Iterable[Q]) -> dict[Q, Q]:
    same: dict[Q, Q] = {}
    last = None
    for r in sorted(set(rewards)):
        same[r] = same[last] if last is not None and r - last <= CLOSE * max(ONE, abs(r)) else r
        last = r
    return same
