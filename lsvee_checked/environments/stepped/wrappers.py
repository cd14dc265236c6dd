"""What is known of the layers of a Gymnasium environment, and how to see its table's states through them."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import gymnasium
from gymnasium import wrappers
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from lsvee_checked.environments.rounding import allowance
from lsvee_checked.environments.stepped.frequencies import ModelMismatch
from lsvee_checked.environments.stepped.interface import actions_of, as_float, begin, cut_short, frozen, step
from lsvee_checked.environments.task import Env

_BY_TABLE = (FrozenLakeEnv, CliffWalkingEnv, TaxiEnv)
_TRANSPARENT = (
    gymnasium.Wrapper,
    wrappers.TimeLimit,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
)


def check_time_limit(env: Env, H: int) -> None:
    for layer in _layers(env):
        if isinstance(layer, wrappers.TimeLimit) and layer._max_episode_steps < H:
            raise cut_short(layer._max_episode_steps, H)


def unknown_code(env: Env) -> list[str]:
    """Name the layers that are not known to follow `unwrapped.P`."""
    *outer, base = _layers(env)
    unknown = [
        layer
        for layer in outer
        if not _steps_as(layer, _TRANSPARENT) or actions_of(layer) != actions_of(base)
    ]
    if not _steps_as(base, _BY_TABLE) or _fickle(base):
        unknown.append(base)
    return [type(layer).__name__ for layer in unknown]


def _layers(env: Env) -> list[Env]:
    """List the wrappers from the outside in, and then the environment itself."""
    return [env, *_layers(env.env)] if isinstance(env, gymnasium.Wrapper) else [env]


def _fickle(base: Env) -> bool:
    return isinstance(base, TaxiEnv) and getattr(base, "fickle_passenger", False)


def _steps_as(layer: Env, classes: Sequence[Any]) -> bool:
    """Tell whether `step` and `reset` are those of one of the `classes`."""
    own = [getattr(getattr(layer, name), "__func__", None) for name in ("step", "reset")]
    return any(own == [known.step, known.reset] for known in classes)


@contextmanager
def showing_states(env: Env) -> Iterator[_States]:
    """Show the table's states in place of the observations that the wrappers make of them."""
    *outer, base = _layers(env)
    if actions_of(env) != actions_of(base):
        raise ModelMismatch(f"its actions are {env.action_space}, and the table's {base.action_space}")
    if _fickle(base):
        raise ModelMismatch("a fickle passenger changes destination, which the table leaves out")
    inner = _Recorded(base)
    holder: Any = outer[-1] if outer else gymnasium.Wrapper(base)
    holder.env = inner
    try:
        yield _States(env if outer else holder, inner)
    finally:
        holder.env = base


class _Recorded(gymnasium.Wrapper[Any, Any, Any, Any]):
    """The innermost wrapper, which notes the last state and reward. All else is the environment's."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self.env, name)

    def reset(self, **kwargs: Any) -> Any:
        self.state, _ = result = self.env.reset(**kwargs)
        return result

    def step(self, action: int) -> Any:
        self.state, self.reward, *_ = result = step(self.env, action)
        return result


class _States(gymnasium.Wrapper[Any, Any, Any, Any]):
    """The outermost wrapper. Those inside may rename a level's states, but not merge or split them."""

    def __init__(self, env: Env, inner: _Recorded) -> None:
        super().__init__(env)
        self._inner, self._level, self.renamed = inner, 1, False
        self._names: dict[tuple[int, Hashable], Hashable] = {}
        self._states: dict[tuple[int, Hashable], Hashable] = {}

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        self._level = 1
        return self._state(begin(self.env, seed)), {}

    def step(self, action: int) -> Any:
        observation, reward, terminated, truncated, info = step(self.env, action)
        own, size = self._inner.reward, float(allowance([type(reward)]))
        if not math.isclose(as_float(reward), as_float(own), rel_tol=size, abs_tol=1e-12):
            raise ModelMismatch(f"action {action} earned {own}, and a wrapper made that {reward}")
        self._level += 1
        state = None if terminated or truncated else self._state(observation)
        return state, reward, terminated, truncated, info

    def _state(self, observation: Any) -> Hashable:
        level, s, name = self._level, frozen(self._inner.state), frozen(observation)
        self.renamed |= name != s
        if (other := self._states.setdefault((level, name), s)) != s:
            raise ModelMismatch(f"a wrapper shows states {other} and {s} of level {level} alike")
        if self._names.setdefault((level, s), name) != name:
            raise ModelMismatch(f"a wrapper shows state {s} of level {level} in more than one way")
        return s
