"""A finite problem as a Gymnasium environment."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any, TypeVar

import gymnasium
from gymnasium.envs.registration import EnvSpec

from lsvee_checked.environments.sampler import Intervals
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem

T = TypeVar("T")


class ProblemEnv(gymnasium.Env[Any, Any]):
    """An observation is a position in `problem.observations`. The one after the last ends every episode."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.action_space = gymnasium.spaces.Discrete(len(problem.actions))
        self.observation_space = gymnasium.spaces.Discrete(len(problem.observations) + 1)
        self.spec = EnvSpec("LsveeProblem", partial(ProblemEnv, problem))
        self._laws: dict[object, Intervals[Any]] = {}
        self._state: int | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        return self._enter(self._draw("start", self.problem.start)), {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if (s := self._state) is None:
            raise gymnasium.error.ResetNeeded("call reset to begin an episode")
        if not 0 <= action < len(self.problem.actions):
            raise gymnasium.error.InvalidAction(f"{action!r} is not in {self.action_space}")
        a, emission, moves = int(action), self._emission, self.problem.states[s].moves
        if emission.joint:
            outcomes = (((float(r), t), p) for r, t, p in emission.joint[a] if t is not None)
            reward, target = self._draw((s, emission.observation, a), outcomes)
            return self._enter(target), reward, False, False, {}
        reward = float(self._draw((s, emission.observation, a), emission.rewards[a]))
        if moves:
            return self._enter(self._draw((s, a), moves[a])), reward, False, False, {}
        self._state = None
        return len(self.problem.observations), reward, True, False, {}

    def _enter(self, s: int) -> int:
        self._state = s
        self._emission = self._draw(s, ((e, e.probability) for e in self.problem.states[s].emissions))
        return self._emission.observation

    def _draw(self, key: object, weighted: Iterable[tuple[T, Q]]) -> T:
        if key not in self._laws:
            self._laws[key] = Intervals(weighted)
        outcome: T = self._laws[key].draw(self.np_random.random)
        return outcome
