"""A finite problem that answers with counts: the distribution of n episodes, without running them."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import TypeVar

import numpy as np

from lsvee_checked.environments.sampler import Distribution, Sampler
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Observation, ObservationCounts, Path, Policy, Rollouts, TransitionCounts

T = TypeVar("T")
_Urns = Mapping[int, Counter[tuple[int, int]]]
"""For each state, how many episodes left it by each (action, next state)."""


class CountedEnvironment:
    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem = problem
        self._sampler = Sampler(rng)
        self._deterministic = all(len(move) == 1 for state in problem.states for move in state.moves)
        self._state_at = lru_cache(4096)(problem.state_at)
        self._observations = cache(self._observation_law)
        self._transitions = lru_cache(4096)(self._transition_law)

    def observe(self, path: Path, n: int) -> ObservationCounts:
        return self._draw(path, n, self._observations)

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        return self._draw(path, n, lambda s: self._transitions(s, tuple(weights)))

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        total = ZERO
        arrivals = Counter({0: n})
        urns: dict[int, Counter[tuple[int, int]]] = {}
        for s, state in enumerate(self.problem.states):
            if not arrivals[s]:
                continue
            urns[s] = Counter()
            seen = self._sampler.counts(arrivals[s], self._observations(s))
            for emission in state.emissions:
                if visits := seen.get(emission.observation):
                    a = policy.act(emission.observation)
                    earned = self._sampler.counts(visits, Distribution(emission.rewards[a]))
                    total += sum(reward * count for reward, count in earned.items())
                    for target, count in (self._move(s, a, visits) if state.moves else {-1: visits}).items():
                        arrivals[target] += count
                        urns[s][a, target] += count
        stream = self._sampler.fork()
        return Rollouts(total, cache(lambda: [_take_path(urns, stream) for _ in range(min(n, keep))]))

    def _draw(self, path: Path, n: int, law: Callable[[int], Distribution[T]]) -> Mapping[T, int]:
        if self._deterministic:
            return self._sampler.counts(n, law(self._state_at(path)))
        arrivals = Counter({0: n})
        for a in path:
            arrivals = sum((Counter(self._move(s, a, count)) for s, count in arrivals.items()), Counter())
        return sum((Counter(self._sampler.counts(count, law(s))) for s, count in arrivals.items()), Counter())

    def _move(self, s: int, a: int, n: int) -> dict[int, int]:
        return self._sampler.counts(n, Distribution(self.problem.states[s].moves[a]))

    def _observation_law(self, s: int) -> Distribution[Observation]:
        return Distribution((e.observation, e.probability) for e in self.problem.states[s].emissions)

    def _transition_law(self, s: int, weights: tuple[int, ...]) -> Distribution[tuple[Observation, int, Q]]:
        return Distribution(
            ((e.observation, a, reward), e.probability * weight * chance)
            for e in self.problem.states[s].emissions
            for a, weight in enumerate(weights)
            for reward, chance in e.rewards[a]
        )


def _take_path(urns: _Urns, stream: random.Random) -> Path:
    """Remove one episode from the counts.

    The visits to a state are exchangeable, so drawing without replacement gives the next episode's
    exact distribution given all the counts. The paths thus belong to the sample whose mean was tested.
    """
    path, s = [], 0
    while s in urns:
        urn = urns[s]
        position = stream.randrange(urn.total())
        for step, count in urn.items():  # noqa: B007
            position -= count
            if position < 0:
                break
        urn[step] -= 1
        action, s = step
        path.append(action)
    return tuple(path)
