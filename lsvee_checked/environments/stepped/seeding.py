"""Whether copies of an environment draw independently once they are given different seeds.

They do if `reset(seed=…)` governs all that they draw. A generator that is seeded in `__init__` instead
gives every copy the same numbers, and episodes played side by side would then count as more than they are.
"""

from __future__ import annotations

import gc
import pickle
import random
from collections import deque
from collections.abc import Callable
from contextlib import closing
from types import FunctionType, ModuleType

import numpy as np

from lsvee_checked.environments.stepped.interface import actions_of, as_float, begin, step
from lsvee_checked.environments.task import Env

STEPS = 256
_MAX_OBJECTS = 20_000


def draws_by_its_seed(make: Callable[[], Env], one: Env, H: int) -> bool:
    """`one` is a new copy. It must share no generator's state with another, and repeat itself when reseeded.

    The first test finds a generator however seldom it is used, and the second one of any make.
    """
    with closing(make()) as other:
        begin(one, 0)
        begin(other, 1)
        own, others = _generators(one), _generators(other)
        if any(own[state] is not others[state] for state in own.keys() & others.keys()):
            return False
    return _course(one, H) == _course(one, H)


def _course(env: Env, H: int) -> list[object]:
    actions, rng, seen = actions_of(env), random.Random(0), list[object]()
    begin(env, 0)
    while len(seen) < STEPS:
        seen.append(np.asarray(begin(env)[0]).tobytes())
        for _ in range(H):
            observation, reward, terminated, truncated, _ = step(env, rng.choice(actions))
            over = terminated or truncated
            seen.append((None if over else np.asarray(observation).tobytes(), repr(as_float(reward))))
            if over:
                break
    return seen


def _generators(env: Env) -> dict[bytes, object]:
    """Those of NumPy and of `random` that `env` holds, by their state. The nearest objects are searched."""
    found: dict[bytes, object] = {}
    queue, met = deque[object]([env]), {id(env)}
    while queue:
        if isinstance(held := queue.popleft(), np.random.BitGenerator):
            found[pickle.dumps(held.state)] = held
        elif isinstance(held, random.Random) and not isinstance(held, random.SystemRandom):
            found[pickle.dumps(held.getstate())] = held
        elif len(met) < _MAX_OBJECTS and not isinstance(held, type | ModuleType):
            parts = held.__closure__ or () if isinstance(held, FunctionType) else gc.get_referents(held)
            for part in parts[:_MAX_OBJECTS]:
                if id(part) not in met:
                    met.add(id(part))
                    queue.append(part)
    return found
