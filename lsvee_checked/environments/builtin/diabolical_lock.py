"""A diabolical combination lock, whose moves are random and whose small rewards mislead.

Each level has two good states and, after the first, a dead one. Episodes begin in either good state.
A good state has one right action, which leads to either good state of the next level, and earns 1 on
the last. Any other action earns 1/10 half the time and leads to the dead state for good.

Each state has X observations of its own. A level's class is D decoders × K² latent tables. A decoder
sorts the level's observations into the three states, rightly or at random, and a table guesses the two
right actions. So N = (D·K²)^H, which is 1.8e62 for H = 40.
"""

from __future__ import annotations

from itertools import product

import numpy as np

from lsvee_checked.environments.limits import check_product, check_size
from lsvee_checked.environments.rewards import NOTHING, bernoulli
from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Problem, State
from lsvee_contracts.protocol import Row

HALF = Q(1, 2)
CONSOLATION = Q(1, 10)


def diabolical_lock(H: int = 10, K: int = 3, D: int = 4, X: int = 4, seed: int = 0) -> Problem:
    """A lock with random moves and misleading rewards. Its class is decoders × latent tables."""
    check_size(H, 3 * H * X, K, 1)
    check_product([D * K * K] * H, [3 * X] * H, K)
    rng = np.random.default_rng(seed)
    open_rows = [tuple(ONE if a == right else CONSOLATION / 2 for a in range(K)) for right in range(K)]
    latent = {f"{a},{b}": (open_rows[a], open_rows[b], (ZERO,) * K) for a, b in product(range(K), repeat=2)}
    states: list[State] = []
    observations: list[str] = []
    table: list[tuple[Row, ...]] = []
    for h in range(H):
        names = ("a", "b", "dead") if h else ("a", "b")
        ahead = len(states) + len(names)
        onward, dead = ((ahead, HALF), (ahead + 1, HALF)), ((ahead + 2, ONE),)
        for name, right in zip(names, [*rng.integers(K, size=2).tolist(), None], strict=False):
            prize = bernoulli(ONE) if h == H - 1 else NOTHING
            wrong = NOTHING if right is None else bernoulli(HALF, CONSOLATION)
            rewards = tuple(prize if a == right else wrong for a in range(K))
            moves = tuple(onward if a == right else dead for a in range(K) if h < H - 1)
            emissions = tuple(Emission(len(observations) + x, Q(1, X), rewards) for x in range(X))
            states.append(State(name, h, emissions, moves))
            observations += [f"{name}-{h + 1}-{x + 1}" for x in range(X)]
        true = np.arange(len(names) * X) // X
        decoders = [rng.permutation(true).tolist() for _ in range(D - 1)]
        decoders.insert(rng.integers(D), true.tolist())
        table += [
            tuple(rows[decoder[x]] for decoder in decoders for rows in latent.values())
            for x in range(len(true))
        ]
    factors = tuple(f"d{d + 1}/{guess}" for d in range(D) for guess in latent)
    return Problem(
        "diabolical-lock",
        tuple(map(str, range(K))),
        tuple(states),
        tuple(observations),
        Product((factors,) * H),
        tuple(table),
        start=((0, HALF), (1, HALF)),
    )
