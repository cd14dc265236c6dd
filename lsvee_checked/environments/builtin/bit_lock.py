"""A combination lock with too many observations to list.

It works as `lock` does, and shows its state one-hot followed by d random bits. Q* ignores the bits.
Every decoy is the Q* of another combination, and every second one also lets a bit of its own choosing
turn its guess at each level. So the regressors tell many observations apart. The true one comes last.

There is no table and so no model: it is always stepped, and claims that need the truth are unchecked.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.environments.builtin.lock import combinations
from lsvee_checked.environments.limits import check_size
from lsvee_checked.environments.stepped.tasks import stepped
from lsvee_checked.environments.task import Task
from lsvee_checked.errors import UsageError
from lsvee_checked.extras import needing
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Path

MAX_BITS = 100_000


def bit_lock(H: int = 4, K: int = 3, N: int = 16, d: int = 100, prize: Q = Q(9, 10), seed: int = 0) -> Task:  # noqa: B008
    """A lock that shows its state and d random bits. Always stepped, and without a model."""
    check_size(H, 2 * H, K, N)
    if d > MAX_BITS:
        raise UsageError(f"{d:,} bits are past the limit of {MAX_BITS:,}")
    with needing("gymnasium"):
        from lsvee_checked.environments.builtin.lock_envs import BitLockEnv

    *decoys, true = combinations(H, K, N, seed)
    bits = (2 * H + np.random.default_rng(seed).integers(d, size=(N, H))).tolist()
    guess = partial(_guess, K, float(prize))
    regressors = {
        f"decoy-{i}": partial(guess, code, None if i % 2 else bits[i]) for i, code in enumerate(decoys, 1)
    }
    regressors["true"] = partial(guess, true, None)
    task = stepped(partial(BitLockEnv, true, K, d, float(prize)), regressors, horizon=H, width=min(H, 2))
    return replace(task, name="bit-lock")


def _guess(
    K: int, prize: float, code: Path, bits: list[int] | None, h: int, seen: NDArray[Any]
) -> NDArray[Any]:
    """The prize for one action while the lock is open, and otherwise 0."""
    action = (code[h] + (0 if bits is None else seen[:, bits[h]].astype(int))) % K
    values = np.zeros((len(seen), K))
    values[np.arange(len(seen)), action] = prize * seen[:, 2 * h]
    return values
