"""Gymnasium's Taxi.

Fetch a passenger and drop them at their destination within H steps, from any of 300 starts. A step
costs 1, a wrong pick-up or drop-off 10, and the delivery earns 20. Every start can be served in 18 steps.

Rewards are shifted by 10 and divided by 10·H + 20, so that no episode earns more than 1. Each decoy
is the Q* of a taxi whose controls are shuffled. The true one comes last.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import permutations

import numpy as np

from lsvee_checked.environments.limits import check_size
from lsvee_checked.environments.rounding import Rounding
from lsvee_checked.environments.stepped.tables import tabulate
from lsvee_checked.environments.stepped.tasks import original
from lsvee_checked.environments.stepped.transitions import starts_of, table_of
from lsvee_checked.environments.task import Env, Task
from lsvee_checked.extras import needing
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem
from lsvee_contracts.units import Units

ACTIONS = ("south", "north", "east", "west", "pick-up", "drop-off")


def taxi(H: int = 18, N: int = 8, seed: int = 0) -> Problem:
    """Gymnasium's Taxi with its 300 starts, and the Q* of shuffled controls for decoys."""
    check_size(H, 401 * H, len(ACTIONS), N)
    env, units = _make(), Units(Q(10), Q(10 * H + 20))
    problem = tabulate("taxi", table_of(env), starts_of(env, Rounding()), ACTIONS, H, {}, units)
    true, *others = permutations(range(len(ACTIONS)))
    drawn = np.random.default_rng(seed).permutation(len(others))
    controls = [*(others[i] for i in np.resize(drawn, N - 1)), true]
    table = tuple(tuple(tuple(row[a] for a in order) for order in controls) for (row,) in problem.table)
    return replace(problem, regressors=(*(f"decoy-{i}" for i in range(1, N)), "true"), table=table)


def step_taxi(model: Problem, H: int, N: int, seed: int) -> Task:
    return original(_make, model)


def _make() -> Env:
    with needing("gymnasium"):
        from gymnasium.envs.toy_text import TaxiEnv
    return TaxiEnv()
