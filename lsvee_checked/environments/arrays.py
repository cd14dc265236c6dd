"""Problems from arrays, one for each level."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lsvee_checked.environments.reader import problem_from_dict
from lsvee_checked.errors import UsageError
from lsvee_contracts.model import Problem


def problem_from_arrays(
    transitions: Sequence[ArrayLike],
    emissions: Sequence[ArrayLike],
    rewards: Sequence[ArrayLike],
    *,
    name: str = "arrays",
) -> Problem:
    """A problem with sure rewards, whose class is Q* alone. For each level h:

    - `emissions[h][s, x]` is the probability of observation x in state s;
    - `rewards[h][s, x, a]` is the reward of action a;
    - `transitions[h][s, a]` is the next state, on every level but the last.

    Episodes begin in state 0 of the first level; its other states, if any, are ignored.
    """
    H = len(emissions)
    if not H or len(rewards) != H or len(transitions) != H - 1:
        raise UsageError(
            "H ≥ 1 levels need H emissions, H rewards and H − 1 transitions, not "
            f"{H}, {len(rewards)} and {len(transitions)}"
        )
    K = _array("rewards[0]", rewards[0], (None, None, None)).shape[2]
    levels = []
    for h in range(H):
        chances = _array(f"emissions[{h}]", emissions[h], (None, None))
        S, X = chances.shape
        earned = _array(f"rewards[{h}]", rewards[h], (S, X, K))
        moves = _array(f"transitions[{h}]", transitions[h], (S, K)) if h < H - 1 else [[]] * S
        level = {
            f"s{s}": {
                "next": {f"a{a}": f"s{target}" for a, target in enumerate(moves[s])},
                "observations": {
                    f"h{h}x{x}": {
                        "probability": chances[s, x],
                        "rewards": {f"a{a}": earned[s, x, a] for a in range(K)},
                    }
                    for x in range(X)
                },
            }
            for s in range(S if h else min(S, 1))
        }
        levels.append(level)
    return problem_from_dict({"name": name, "actions": [f"a{a}" for a in range(K)], "levels": levels})


def _array(name: str, value: ArrayLike, shape: tuple[int | None, ...]) -> Any:
    try:
        array = np.asarray(value)
    except ValueError:
        raise UsageError(f"{name} has rows of different lengths") from None
    if array.ndim != len(shape) or any(
        want not in (None, have) for want, have in zip(shape, array.shape, strict=True)
    ):
        wanted = ", ".join("any" if size is None else str(size) for size in shape)
        raise UsageError(f"{name} must have shape ({wanted}), not {array.shape}")
    return array
