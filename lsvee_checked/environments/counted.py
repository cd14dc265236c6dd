"""A finite problem that answers with counts: the distribution of n episodes, without running them."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from numbers import Integral
from typing import TypeVar

import numpy as np

from lsvee_checked.environments.acting import action_law, check_level, checked, with_detour
from lsvee_checked.environments.decoders import labelled_observations
from lsvee_checked.environments.sampler import Distribution, Intervals, Sampler
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_contracts import sums
from lsvee_contracts.episodes import Actor, Detour, Episode, EpisodeCounts, Step, Transition
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Problem
from lsvee_contracts.protocol import Observation, ObservationCounts, Path, Policy, Rollouts, TransitionCounts

MAX_EPISODES = 10**7
"""Of whole episodes in one request, since those are drawn one by one."""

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

    def transitions(
        self, policy: Policy, h: int, n: int, weights: Sequence[int | Q] | None = None
    ) -> Mapping[Transition, int]:
        check_level(h, self.problem.shape.H)
        drawn = None if weights is None else action_law(weights, self.problem.shape.K)
        arrivals = Counter(self._sampler.counts(n, self._start) if n else {})
        for _ in range(h):
            before, arrivals = arrivals, Counter()
            for (_, target), count in self._steps(before, lambda x: [(policy.act(x), ONE)]):
                assert target is not None
                arrivals[target] += count
        counts: Counter[Transition] = Counter()
        for (step, target), count in self._steps(arrivals, lambda x: drawn or [(policy.act(x), ONE)]):
            shown = (
                {None: count} if target is None else self._sampler.counts(count, self._observations(target))
            )
            counts.update({(*step, after): times for after, times in shown.items()})
        return counts

    def episodes(self, act: Actor, n: int) -> EpisodeCounts:
        return self._episodes(checked(act, self.problem.shape.K), n, self._sampler.fork().random)

    def play(self, policy: Policy, counts: Mapping[Detour | None, int]) -> dict[Detour | None, EpisodeCounts]:
        uniform, act = self._sampler.fork().random, cache(policy.act)
        return {
            detour: self._episodes(with_detour(lambda h, x: act(x), detour), n, uniform)
            for detour, n in counts.items()
        }

    def in_own_terms(self, act: Actor) -> Actor:
        """Let `act` take an observation's name. A model of an environment takes what that shows, too.

        Any other problem also takes positions, which are what it shows as a Gymnasium environment.
        """
        problem, act = self.problem, checked(act, self.problem.shape.K)
        labels = labelled_observations(problem)
        keys = {x: (problem.observations[x], labels[x] if labels else x) for x in problem.levels}
        positions = {(h, key): x for x, h in problem.levels.items() for key in keys[x]}

        def own(h: int, observation: object) -> int:
            key = int(observation) if isinstance(observation, Integral) and not labels else str(observation)
            if (x := positions.get((h, key))) is None:
                raise UsageError(f"the problem cannot show {observation!r:.80} after {h} steps")
            return act(h, x)

        return own

    def _episodes(self, act: Actor, n: int, uniform: Callable[[], float]) -> EpisodeCounts:
        """Draw them one by one: whole episodes seldom repeat, and `act` may be random."""
        if n > MAX_EPISODES:
            raise BudgetError(
                f"{n:,} whole episodes are past the limit of {MAX_EPISODES:,} at once. `rollout` and "
                "`transitions` take any number"
            )
        return Counter(self._episode(act, uniform) for _ in range(n))

    def _episode(self, act: Actor, uniform: Callable[[], float]) -> Episode:
        steps: list[Step] = []
        s: int | None = self._first.draw(uniform)
        while s is not None:
            i, x = self._shown(s).draw(uniform)
            step, s = self._outcomes(s, i, act(len(steps), x)).draw(uniform)
            steps.append(step)
        return tuple(steps)

    def _steps(
        self, arrivals: Mapping[int, int], actions: Callable[[int], Sequence[tuple[int, Q]]]
    ) -> Iterator[tuple[tuple[Step, int | None], int]]:
        """Count the steps and next states of those who arrived. `actions(x)` is the law of the action."""
        for s, n in arrivals.items():
            state = self.problem.states[s]
            law = Distribution(
                (((e.observation, a, r), target), e.probability * chance * p)
                for e in state.emissions
                for a, chance in actions(e.observation)
                for r, target, p in state.outcomes(e, a)
            )
            yield from self._sampler.counts(n, law).items()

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
