"""What is known of the layers of a Gymnasium environment, and how to see its table's states through them."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import gymnasium
from gymnasium import wrappers
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from lsvee_checked.environments.rounding import allowance
from lsvee_checked.environments.stepped.frequencies import ModelMismatch
from lsvee_checked.environments.stepped.interface import (
    actions_of,
    as_float,
    cut_short,
    default_label,
    frozen,
)
from lsvee_checked.environments.stepped.modelled import ModelledView
from lsvee_checked.environments.task import Env
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem
from lsvee_contracts.units import UNCHANGED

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


class StatesView(ModelledView):
    """Sees an environment by the states of its table, whose `model` this is.

    Wrappers may rename the states of a level, but not merge or split them. They may not change a reward.
    """

    def __init__(self, model: Problem) -> None:
        super().__init__(model, default_label, UNCHANGED)
        self.renamed, self._state, self._earned = False, None, 0
        self._names: dict[tuple[int, Hashable], Hashable] = {}
        self._states: dict[tuple[int, Hashable], Hashable] = {}

    @contextmanager
    def watching(self, env: Env) -> Iterator[None]:
        """Note what the innermost environment returns."""
        base = env.unwrapped
        if actions_of(env) != actions_of(base):
            raise ModelMismatch(f"its actions are {env.action_space}, and the table's {base.action_space}")
        if _fickle(base):
            raise ModelMismatch("a fickle passenger changes destination, which the table leaves out")

        def noting(method: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
            if isinstance(result := method(*arguments, **keywords), tuple | list):
                self._state, self._earned = result[0], result[1] if len(result) > 2 else 0
            return result

        with patch.multiple(base, reset=partial(noting, base.reset), step=partial(noting, base.step)):
            yield

    def see(self, h: int, observation: Any) -> int:
        if observation is None:
            return super().see(h, None)
        s, name = frozen(self._state), frozen(observation)
        self.renamed |= name != s
        if (other := self._states.setdefault((h, name), s)) != s:
            raise ModelMismatch(f"a wrapper shows states {other} and {s} of level {h + 1} alike")
        if self._names.setdefault((h, s), name) != name:
            raise ModelMismatch(f"a wrapper shows state {s} of level {h + 1} in more than one way")
        return super().see(h, s)

    def reward(self, x: int, action: int, reward: Any) -> Q:
        own, self._earned, size = self._earned, 0, float(allowance([type(reward)]))
        if not math.isclose(as_float(reward), as_float(own), rel_tol=size, abs_tol=1e-12):
            raise ModelMismatch(f"action {action} earned {own}, and a wrapper made that {reward}")
        return super().reward(x, action, reward)
