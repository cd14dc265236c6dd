"""The one copy of an environment that a task steps, and whether seeds fix what it does."""

from __future__ import annotations

import random
import warnings
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from lsvee_checked.environments.stepped.interface import (
    actions_of,
    as_float,
    begin,
    frozen,
    name_of,
    seed_generator,
    step,
)
from lsvee_checked.environments.stepped.replay import SteppedEnvironment
from lsvee_checked.environments.stepped.views import View
from lsvee_checked.environments.task import Env, Task
from lsvee_checked.errors import Notice, UsageError
from lsvee_checked.guard import guarding

REPEATED_STEPS = 32


class EnvSource:
    """An environment, or a function that is called once to make one. Another process calls it again."""

    def __init__(self, given: Env | Callable[[], Env], batch: int = 1) -> None:
        self.given, self._batch = given, batch

    def __reduce__(self) -> tuple[Any, ...]:
        return EnvSource, (self.given, self._batch)

    def make(self) -> Env:
        with guarding("the function that makes the environment"):
            return self.given() if callable(self.given) else self.given

    env = cached_property(make)

    def seen_by(self, view: Callable[[], View], rng: np.random.Generator) -> SteppedEnvironment:
        return SteppedEnvironment(self.env, view(), self._batch, rng)


def follows_seeds(env: Env, H: int) -> bool:
    """Play the same few steps twice, and give a notice if the same seeds do not repeat them."""
    if _restarts_its_noise(env, H):
        raise UsageError(
            f"{name_of(env)} seeds itself alike at every reset, so its episodes would not be independent. "
            "Pass the `seed` of `reset` on"
        )
    if not (repeated := _trajectory(env, H) == _trajectory(env, H)):
        warnings.warn(
            f"{name_of(env)} has something that `reset(seed=…)` does not govern, so a run's seed does not "
            "fix its episodes. If it is state left by an earlier episode, any bound may be false: clear it "
            "in `reset`. If it is a generator, draw from `self.np_random` instead",
            Notice,
            stacklevel=3,
        )
    return repeated


def _restarts_its_noise(env: Env, H: int) -> bool:
    """A constant seed may fix a layout, but not the numbers that steps draw."""
    starts = []
    for seed in 1, 2:
        begin(env, seed)
        starts.append((env.unwrapped.np_random, _generator_state(env)))
    if starts[0][0] is starts[1][0] or starts[0][1] != starts[1][1]:
        return False
    return any(_generator_state(env) != starts[0][1] for _ in _steps(env, H))


def _generator_state(env: Env) -> str:
    return repr(getattr(getattr(env.unwrapped.np_random, "bit_generator", None), "state", None))


def check_independent(copy: Callable[[], Task]) -> None:
    """Refuse a task that does not follow its seeds, if each `copy` of it draws the same numbers."""
    first, second = (_trajectory(task.source.env, task.shape.H) for task in (copy(), copy()) if task.source)
    if first == second:
        raise UsageError(
            "every copy of the environment draws the same numbers, whatever its seed, so the runs would not "
            "be independent. Draw from `self.np_random` instead"
        )


def _trajectory(env: Env, H: int) -> list[object]:
    seed_generator(env, 0)
    return list(_steps(env, H))


def _steps(env: Env, H: int) -> Iterator[object]:
    """Yield what a few episodes of the same random actions show, as it is seen."""
    actions, rng, count = actions_of(env), random.Random(0), 0
    while count < REPEATED_STEPS:
        yield frozen(begin(env, rng.getrandbits(31)))
        for _ in range(min(H, REPEATED_STEPS)):
            observation, reward, terminated, truncated, _ = step(env, rng.choice(actions))
            count += 1
            yield repr(as_float(reward))
            if terminated or truncated:
                break
            yield frozen(observation)
