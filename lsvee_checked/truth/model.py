"""The exact model as a claim reads it: true values for any regressor or policy. Levels count from 0."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from numbers import Integral
from typing import TypeAlias

from lsvee_checked.environments.acting import action_law, check_level, checked
from lsvee_checked.errors import UsageError
from lsvee_contracts.episodes import Actor, Decoders, Transition
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Move
from lsvee_contracts.protocol import Observation, Row
from lsvee_contracts.regressors import greedy
from lsvee_contracts.sums import total
from lsvee_contracts.truth import Truth

AnyPolicy: TypeAlias = int | Actor
"""A regressor, which stands for its greedy policy, or a function of the level and the observation."""


class ExactModel:
    """`call.truth`. It has the `problem`, its `optimal_value` V*, and the task's `decoders()`."""

    def __init__(self, truth: Truth, decoders: Callable[[], Decoders | None]) -> None:
        self._truth, self.problem, self.decoders = truth, truth.problem, decoders
        self.optimal_value = truth.optimal_value
        self._value = lru_cache(2**16)(truth.policy_value)
        self._arrivals = lru_cache(16)(lambda f: self._visits(self._actor(f)))

    @property
    def f_star(self) -> int | None:
        """The first regressor that equals Q*, if any does."""
        return self._truth.f_star

    def q_star(self, x: int) -> Row:
        """Return Q*(x, ·)."""
        if x not in self._truth.q_star_rows:
            raise UsageError(f"no episode can show the observation {x!r:.80}")
        return self._truth.q_star_rows[x]

    def policy_value(self, policy: AnyPolicy) -> Q:
        """Return V(π), the expected return of an episode."""
        if not callable(policy):
            return self._value(self._regressor(policy))
        act = self._actor(policy)
        steps = (step for states in self._visits(act) for step in self._steps(states, act))
        return total(p * r for _, _, r, _, p in steps)

    def predicted_value(self, f: int) -> Q:
        """Return V^f = E max f(x₁, ·), which is what f says that its own policy earns."""
        f = self._regressor(f)
        return total(p * self._truth.predicted(s, [f])[f] for s, p in self.problem.start)

    def occupancy(self, policy: AnyPolicy, h: int) -> Mapping[Observation, Q]:
        """Return the probability of each observation at level h."""
        law = defaultdict[Observation, Q](Q)
        for s, p in self._states(policy, h):
            for emission in self.problem.states[s].emissions:
                law[emission.observation] += p * emission.probability
        return dict(law)

    def transitions(
        self, policy: AnyPolicy, h: int, weights: Sequence[int | Q] | None = None
    ) -> Mapping[Transition, Q]:
        """Return the probability of each (x, a, r, x′) that `run.transitions` can draw."""
        actions = self._actor(policy) if weights is None else action_law(weights, self.problem.shape.K)
        law = defaultdict[Transition, Q](Q)
        for x, a, r, target, p in self._steps(self._states(policy, h), actions):
            if target is None:
                law[x, a, r, None] += p
                continue
            for emission in self.problem.states[target].emissions:
                law[x, a, r, emission.observation] += p * emission.probability
        return dict(law)

    def bellman_error(self, g: int, policy: AnyPolicy, h: int) -> Q:
        """Return E[max g(x, ·) − r − max g(x′, ·)] at level h, where `policy` rolls in and π_g acts."""
        g, ahead = self._regressor(g), dict[Hashable, Q]({None: ZERO})
        error = ZERO
        for x, a, r, target, p in self._steps(self._states(policy, h), self._actor(g)):
            if target is not None and target not in ahead:
                ahead[target] = self._truth.predicted(target, [g])[g]
            error += p * (self._truth.row(g, x)[a] - r - ahead[target])
        return error

    def _regressor(self, f: object) -> int:
        if not (isinstance(f, Integral) and 0 <= int(f) < self.problem.shape.N):
            raise UsageError(f"a regressor is a number from 0 to {self.problem.shape.N - 1}, not {f!r:.80}")
        return int(f)

    def _actor(self, policy: AnyPolicy) -> Actor:
        if callable(policy):
            return cache(partial(_steady, checked(policy, self.problem.shape.K)))
        f = self._regressor(policy)
        return lambda h, x: greedy(self._truth.row(f, x))

    def _states(self, policy: AnyPolicy, h: int) -> Move:
        check_level(h, self.problem.shape.H)
        return (self._visits(self._actor(policy)) if callable(policy) else self._arrivals(policy))[h]

    def _visits(self, act: Actor) -> list[Move]:
        """Work out the law of the hidden state at each level."""
        levels = [self.problem.start]
        while len(levels) < self.problem.shape.H:
            arrivals = defaultdict[int, Q](Q)
            for _, _, _, target, p in self._steps(levels[-1], act):
                assert target is not None
                arrivals[target] += p
            levels.append(tuple(arrivals.items()))
        return levels

    def _steps(
        self, states: Move, actions: Actor | Sequence[tuple[int, Q]]
    ) -> Iterator[tuple[int, int, Q, int | None, Q]]:
        """List each (x, a, r, next state) with its probability."""
        for s, chance in states:
            state = self.problem.states[s]
            for e in state.emissions:
                for a, p in [(actions(state.level, e.observation), ONE)] if callable(actions) else actions:
                    for r, target, q in state.outcomes(e, a):
                        yield e.observation, a, r, target, chance * e.probability * p * q


def _steady(act: Actor, h: int, x: Observation) -> int:
    """Ask a policy several times, since the value of a random one is not that of the actions it gave."""
    first, *others = {act(h, x) for _ in range(8)}
    if others:
        raise UsageError(f"the exact model takes deterministic policies, and this one varies at level {h}")
    return first
