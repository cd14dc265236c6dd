"""bsuite's DeepSea.

A diver sinks through a square grid, a row a step, and moves left or right. Which action goes right
is drawn afresh for each cell, from bsuite's `mapping_seed`; that is `seed` here. Going right costs
0.01/size, and going right every time also earns 1. The observation is the grid with a 1 at the diver.

Rewards are shifted by that cost, so that none is negative, and divided by 1.01, the most that an
episode could then earn with one prize. Each decoy is the Q* of another mapping. The true one comes last.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.environments.limits import check_size
from lsvee_checked.environments.stepped.interface import default_label
from lsvee_checked.environments.stepped.tables import candidate, tabulate
from lsvee_checked.environments.stepped.tasks import original
from lsvee_checked.environments.stepped.transitions import Table
from lsvee_checked.environments.task import Task
from lsvee_checked.errors import UsageError
from lsvee_checked.extras import needing
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem
from lsvee_contracts.units import Units


def deep_sea(size: int = 10, N: int = 32, seed: int = 0) -> Problem:
    """bsuite's DeepSea, with the Q* of other action mappings for decoys."""
    check_size(size, size * size, 2, N)
    if seed >= 2**32:
        raise UsageError(f"bsuite takes a seed below 2^32, not {seed}")
    true = _table(size, seed)
    decoys = {f"decoy-{i}": candidate(_table(size, (seed + i) % 2**32)) for i in range(1, N)}
    return tabulate(
        "deep-sea", true, {0: Q(1)}, ("0", "1"), size, {**decoys, "true": candidate(true)}, _units(size)
    )


def step_deep_sea(model: Problem, size: int, N: int, seed: int) -> Task:
    with needing("bsuite"):
        from lsvee_checked.environments.builtin.deep_sea_env import DeepSeaEnv

    return original(partial(DeepSeaEnv, size, seed), model, _cell)


def _units(size: int) -> Units:
    return Units(Q(1, 100 * size), Q(101, 100))


def _cell(h: int, grid: NDArray[Any]) -> str:
    return default_label(h, grid.argmax())


def _table(size: int, mapping_seed: int) -> Table:
    """Write out DeepSea's rules. A stepped run checks every sample from bsuite against them."""
    rightward = np.random.RandomState(mapping_seed).binomial(1, 0.5, size * size).tolist()

    def outcomes(cell: int, action: int) -> list[tuple[int, int, Q, bool]]:
        row, column = divmod(cell, size)
        if action == rightward[cell]:
            reward, column = (column == size - 1) - Q(1, 100 * size), min(column + 1, size - 1)
        else:
            reward, column = Q(0), max(column - 1, 0)
        return [(1, (row + 1) * size + column, reward, row == size - 1)]

    return outcomes
