"""The one copy of an environment that a task steps, and whether seeds fix what it does."""

from __future__ import annotations

import random
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from lsvee_checked.environments.stepped.interface import actions_of, as_float, begin, frozen, name_of, step
from lsvee_checked.environments.task import Env
from lsvee_checked.errors import Notice
from lsvee_checked.guard import guarding

REPEATED_STEPS = 64


class Source:
    """An environment, or a function that is called once to make one. Another process calls it again."""

    def __init__(self, given: Env | Callable[[], Env]) -> None:
        self.given = given

    def __reduce__(self) -> tuple[Any, ...]:
        return Source, (self.given,)

    @cached_property
    def env(self) -> Env:
        with guarding("the function that makes the environment"):
            return self.given() if callable(self.given) else self.given


def seed_generator(env: Env, seed: int) -> None:
    """Seed `np_random` directly, for a wrapper or a `reset` that does not pass its seed on."""
    env.unwrapped.np_random = np.random.default_rng(seed)


def notice_if_unseeded(env: Env, H: int) -> None:
    """Play the same few steps twice, and give a notice if the same seeds do not repeat them."""
    if _course(env, H) != _course(env, H):
        warnings.warn(
            f"{name_of(env)} draws numbers that `reset(seed=…)` does not govern, so a run's seed does not "
            "fix its episodes. Draw from `self.np_random` instead",
            Notice,
            stacklevel=3,
        )


def _course(env: Env, H: int) -> list[object]:
    actions, rng, seen = actions_of(env), random.Random(0), list[object]()
    seed_generator(env, 0)
    while len(seen) < REPEATED_STEPS:
        seen.append(frozen(begin(env, rng.getrandbits(31))))
        for _ in range(min(H, REPEATED_STEPS)):
            observation, reward, terminated, truncated, _ = step(env, rng.choice(actions))
            seen.append(repr(as_float(reward)))
            if terminated or truncated:
                break
            seen.append(frozen(observation))
    return seen
