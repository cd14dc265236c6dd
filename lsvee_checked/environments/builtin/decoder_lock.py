"""A combination lock that hides its state in noise, with a class of decoders × latent tables.

It works as `lock` does, but shows d bits. They are random except for one thing: the parity of a
secret set of them, another on each level, is 0 while the lock is open and 1 once it is jammed.

A level has D decoders, each the parity of one set of bits, and K latent tables, each a guess of the
right action. So N = (D·K)^H. With `model`, all 2^d observations of a level are listed and every claim
is checked. Without, the decoders are functions that see only what is sampled, and d may be large.
"""

from __future__ import annotations

import random
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.environments.builtin.bit_lock import MAX_BITS
from lsvee_checked.environments.builtin.lock import combinations, lock, open_rows
from lsvee_checked.environments.factors import decoded
from lsvee_checked.environments.limits import MAX_TABLE, check_product, check_size
from lsvee_checked.environments.stepped.tasks import stepped
from lsvee_checked.environments.task import Task
from lsvee_checked.errors import UsageError
from lsvee_checked.extras import needing
from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.model import Emission, Problem
from lsvee_contracts.protocol import Row

MAX_LISTED_BITS = 12


def decoder_lock(
    H: int = 6,
    K: int = 3,
    D: int = 4,
    d: int = 5,
    prize: Q = Q(9, 10),  # noqa: B008
    model: bool = True,
    seed: int = 0,
) -> Problem | Task:
    """A lock that hides its state in d noisy bits. Its class is decoders × latent tables."""
    check_size(H, 2 * H, K, 1)
    if d > MAX_BITS or H * D * d > 10 * MAX_TABLE:
        raise UsageError(f"the limits are {MAX_BITS:,} bits, and {10 * MAX_TABLE:,} for H × D × d")
    if model and d > MAX_LISTED_BITS:
        raise UsageError(f"a model lists all 2^d observations, up to d = {MAX_LISTED_BITS}; add model=false")
    if 2**d <= D:
        raise UsageError(f"{d} bits have only {2**d - 1} parities to be decoders, not {D}")
    check_product([D * K] * H, [2**d if model else 1] * H, K)
    draw, masks = random.Random(seed), list[list[int]]()
    for _ in range(H):
        distinct: dict[int, None] = {}
        while len(distinct) < D:
            distinct[draw.randrange(1, 2**d)] = None
        masks.append(list(distinct))
    secrets = [draw.choice(level) for level in masks]
    if model:
        return _listed(lock(H, K, 1, 1, prize, seed), d, masks, secrets, prize)

    with needing("gymnasium"):
        from lsvee_checked.environments.builtin.lock_envs import DecoderLockEnv
    (code,) = combinations(H, K, 1, seed)
    tables = [[float(prize) * row, 0 * row] for row in np.eye(K)]
    factors = [
        decoded({f"d{i + 1}": partial(_parity, _bits(mask, d)) for i, mask in enumerate(level)}, tables)
        for level in masks
    ]
    env = partial(DecoderLockEnv, code, K, [_bits(mask, d) for mask in secrets], float(prize))
    return replace(stepped(env, factors=factors, width=min(H, 2)), name="decoder-lock")


def _bits(mask: int, d: int) -> NDArray[np.bool_]:
    return np.array([bit == "1" for bit in f"{mask:0{d}b}"])


def _parity(bits: NDArray[np.bool_], seen: NDArray[Any]) -> Any:
    return seen[:, bits].sum(axis=1) % 2


def _listed(plain: Problem, d: int, masks: list[list[int]], secrets: list[int], prize: Q) -> Problem:
    """Make each state of the lock `plain` show every string of bits that has its parity."""
    K, states, observations = len(plain.actions), [], list[str]()
    latent = [(open_rows(K, prize)(guess), (ZERO,) * K) for guess in range(K)]
    table: list[tuple[Row, ...]] = []
    for state in plain.states:
        h, rewards = state.level, state.emissions[0].rewards
        shown = [x for x in range(2**d) if (x & secrets[h]).bit_count() % 2 == (state.name == "jammed")]
        emissions = (Emission(len(table) + i, Q(1, len(shown)), rewards) for i in range(len(shown)))
        states.append(state._replace(emissions=tuple(emissions)))
        observations += [f"{h + 1}:{x:0{d}b}" for x in shown]
        table += [tuple(rows[(x & m).bit_count() % 2] for m in masks[h] for rows in latent) for x in shown]
    factors = Product((tuple(f"d{i + 1}/{a}" for i in range(len(masks[0])) for a in range(K)),) * len(masks))
    return Problem("decoder-lock", plain.actions, tuple(states), tuple(observations), factors, tuple(table))
