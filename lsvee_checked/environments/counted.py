"""A finite problem that answers with counts: the distribution of n episodes, without running them."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import TypeVar

import numpy as np

from lsvee_checked.environments.sampler import Distribution, Intervals, Sampler
from lsvee_contracts import sums
from lsvee_contracts.episodes import Detour, Episode, EpisodeCounts, Step
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.model import Emission, Problem
from lsvee_contracts.protocol import Observation, ObservationCounts, Path, Policy, Rollouts, TransitionCounts

T = TypeVar("T")
_Urns = Mapping[int | None, Counter[tuple[int, int | None]]]
"""For each state, how many episodes left it by each (action, next state)."""


class CountedEnvironment:
    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem = problem
        self._sampler = Sampler(rng)
        self._start = Distribution(problem.start)
        self._state_at = lru_cache(4096)(problem.state_at)
        self._observations = cache(self._observation_law)
        self._transitions = lru_cache(4096)(self._transition_law)
        self._first = Intervals(problem.start)
        self._shown = cache(self._emission_intervals)
        self._outcomes = cache(self._outcome_intervals)

    def observe(self, path: Path, n: int) -> ObservationCounts:
        return self._draw(path, n, self._observations)

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        return self._draw(path, n, lambda s: self._transitions(s, tuple(weights)))

    def rollout(self, policy: Policy, n: int, keep: int) -> Rollouts:
        earnings: list[Q] = []
        starts = Counter(self._sampler.counts(n, self._start))
        arrivals: Counter[int | None] = Counter(dict(starts.items()))
        urns: dict[int | None, Counter[tuple[int, int | None]]] = {}
        for s, state in enumerate(self.problem.states):
            if not arrivals[s]:
                continue
            urns[s] = Counter()
            seen = self._sampler.counts(arrivals[s], self._observations(s))
            for emission in state.emissions:
                if visits := seen.get(emission.observation):
                    a = policy.act(emission.observation)
                    earned, targets = self._step(s, emission, a, visits)
                    earnings.append(earned)
                    for target, count in targets:
                        arrivals[target] += count
                        urns[s][a, target] += count
        stream = self._sampler.fork()
        return Rollouts(
            sums.total(earnings),
            cache(lambda: [_take_path(starts, urns, stream) for _ in range(min(n, keep))]),
        )

    def play(self, policy: Policy, counts: Mapping[Detour | None, int]) -> dict[Detour | None, EpisodeCounts]:
        """Whole episodes seldom repeat, so these are drawn one by one."""
        uniform, act = self._sampler.fork().random, cache(policy.act)
        return {
            detour: Counter(self._episode(act, detour, uniform) for _ in range(n))
            for detour, n in counts.items()
        }

    def _episode(
        self, act: Callable[[int], int], detour: Detour | None, uniform: Callable[[], float]
    ) -> Episode:
        level, action = detour or (None, 0)
        steps: list[Step] = []
        s: int | None = self._first.draw(uniform)
        while s is not None:
            i, x = self._shown(s).draw(uniform)
            step, s = self._outcomes(s, i, action if len(steps) == level else act(x)).draw(uniform)
            steps.append(step)
        return tuple(steps)

    def _emission_intervals(self, s: int) -> Intervals[tuple[int, int]]:
        emissions = self.problem.states[s].emissions
        return Intervals(((i, e.observation), e.probability) for i, e in enumerate(emissions))

    def _outcome_intervals(self, s: int, i: int, a: int) -> Intervals[tuple[Step, int | None]]:
        state = self.problem.states[s]
        e = state.emissions[i]
        return Intervals((((e.observation, a, r), target), p) for r, target, p in state.outcomes(e, a))

    def _draw(self, path: Path, n: int, law: Callable[[int], Distribution[T]]) -> Mapping[T, int]:
        if self.problem.deterministic:
            return self._sampler.counts(n, law(self._state_at(path)))
        arrivals = Counter(self._sampler.counts(n, self._start))
        for a in path:
            arrivals = sum((Counter(self._move(s, a, count)) for s, count in arrivals.items()), Counter())
        return sum((Counter(self._sampler.counts(count, law(s))) for s, count in arrivals.items()), Counter())

    def _step(self, s: int, e: Emission, a: int, n: int) -> tuple[Q, Iterable[tuple[int | None, int]]]:
        """The total reward of n such steps, and how many lead to each state."""
        if e.joint:
            drawn = self._sampler.counts(n, Distribution(((r, t), p) for r, t, p in e.joint[a])).items()
            return sum((r * count for (r, _), count in drawn), ZERO), [(t, count) for (_, t), count in drawn]
        rewards = self._sampler.counts(n, Distribution(e.rewards[a]))
        earned = sums.total(r * count for r, count in rewards.items())
        return earned, self._move(s, a, n).items() if self.problem.states[s].moves else [(None, n)]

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


def _take_path(starts: Counter[int], urns: _Urns, stream: random.Random) -> Path:
    """Remove one episode from the counts.

    The visits to a state are exchangeable, so drawing without replacement gives the next episode's
    exact distribution given all the counts. The paths thus belong to the sample whose mean was tested.
    """
    path = []
    s: int | None = _take(starts, stream) if len(starts) > 1 else next(iter(starts))
    while s is not None:
        action, s = _take(urns[s], stream)
        path.append(action)
    return tuple(path)


def _take(urn: Counter[T], stream: random.Random) -> T:
    position = stream.randrange(urn.total())
    for item, count in urn.items():  # noqa: B007
        position -= count
        if position < 0:
            break
    urn[item] -= 1
    return item
