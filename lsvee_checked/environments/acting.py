"""Ways to choose actions, which counted and stepped environments share."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from lsvee_checked.environments.sampler import Intervals
from lsvee_checked.errors import UsageError
from lsvee_checked.guard import guarding
from lsvee_checked.numerals import read_number
from lsvee_contracts.episodes import Actor, Detour
from lsvee_contracts.exact import ZERO, Q


def checked(act: Actor, K: int) -> Actor:
    """Guard a policy that may be a user's, and hold it to the K actions."""
    guard = guarding("the policy")

    def choose(h: int, x: Any) -> int:
        with guard:
            a = act(h, x)
        if not (isinstance(a, int | np.integer) and 0 <= a < K):
            raise UsageError(f"a policy must return a whole number from 0 to {K - 1}, not {a!r:.80}")
        return int(a)

    return choose


def with_detour(act: Actor, detour: Detour | None) -> Actor:
    if detour is None:
        return act
    level, action = detour
    return lambda h, x: action if h == level else act(h, x)


def action_law(weights: Sequence[int | Q], K: int) -> list[tuple[int, Q]]:
    """Return each action of positive weight, with its probability."""
    exact = [read_number(weight, "a weight") for weight in weights]
    if len(exact) != K or min(exact) < 0 or not (whole := sum(exact, ZERO)):
        raise UsageError(f"there must be {K} weights, none negative and not all 0, not {list(weights)}")
    return [(a, weight / whole) for a, weight in enumerate(exact) if weight]


def random_actions(weights: Sequence[int | Q], K: int, stream: random.Random) -> Callable[[], int]:
    return partial(Intervals(action_law(weights, K)).draw, stream.random)


def check_level(h: int, H: int) -> None:
    if not (isinstance(h, int | np.integer) and 0 <= h < H):
        raise UsageError(f"a level must be a whole number from 0 to {H - 1}, not {h!r:.80}")
