"""Gymnasium's FrozenLake-v1.

Walk from one corner of a lake to the other, which earns 1, within H steps. A hole ends the episode.
The model is the environment's own transition table. Sizes 4 and 8 are the standard maps, which take
6 and 14 steps; other sizes are random.

Each decoy is the Q* of a random map, so it is wrong about where the holes are. The true one comes last.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from lsvee_checked.environments.limits import check_size
from lsvee_checked.environments.stepped.tables import candidate, tabulate
from lsvee_checked.environments.stepped.tasks import original
from lsvee_checked.environments.stepped.transitions import table_of
from lsvee_checked.environments.task import Env, Task
from lsvee_checked.errors import UsageError
from lsvee_checked.extras import needing
from lsvee_contracts.exact import ONE
from lsvee_contracts.model import Problem
from lsvee_contracts.units import UNCHANGED


def frozen_lake(size: int = 4, H: int = 6, N: int = 16, slippery: bool = False, seed: int = 0) -> Problem:
    """Gymnasium's FrozenLake-v1, with the Q* of other maps for decoys."""
    check_size(H, H * size * size, 4, N)
    tables = [table_of(make()) for make in _lakes(size, H, N, slippery, seed)]
    names = (*(f"decoy-{i}" for i in range(1, N)), "true")
    predictors = dict(zip(names, map(candidate, tables), strict=True))
    return tabulate(
        "frozen-lake", tables[-1], {0: ONE}, ("left", "down", "right", "up"), H, predictors, UNCHANGED
    )


def step_frozen_lake(model: Problem, size: int, H: int, N: int, slippery: bool, seed: int) -> Task:
    return original(_lakes(size, H, 1, slippery, seed)[0], model)


def _lakes(size: int, H: int, N: int, slippery: bool, seed: int) -> list[Callable[[], Env]]:
    """List a function that makes each lake, with the true lake last."""
    with needing("gymnasium"):
        import gymnasium
        from gymnasium.envs.toy_text.frozen_lake import MAPS, generate_random_map

    if not 2 <= size <= 64:
        raise UsageError(f"size must be from 2 to 64, not {size}")
    true, *others = np.random.default_rng(seed).integers(2**32, size=N).tolist()
    maps = [generate_random_map(size, seed=other) for other in others]
    maps.append(MAPS.get(f"{size}x{size}") or generate_random_map(size, seed=true))
    make = partial(gymnasium.make, "FrozenLake-v1", max_episode_steps=H, is_slippery=slippery)
    return [partial(make, desc=layout) for layout in maps]
