"""The combination lock of `lock`, with every combination in its class.

A factor is a guess of one level's right action, and a regressor is the Q* of its H guesses. So there
are K^H regressors, all as optimistic as the truth, and only one of them ever earns anything.

A number for N gives the class at most that size, on the same lock: the later levels then offer
fewer guesses, down to the right one alone. With K = 10, every power of ten is met exactly.
"""

from __future__ import annotations

from dataclasses import replace

from lsvee_checked.environments.builtin.lock import combinations, lock, open_rows
from lsvee_checked.environments.limits import check_product, check_size
from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.model import Problem


def product_lock(
    H: int = 10,
    K: int = 4,
    N: int | str = "all",
    X: int = 2,
    prize: Q = Q(9, 10),  # noqa: B008
    seed: int = 0,
) -> Problem:
    """A combination lock with all K^H combinations in its class, or with at most N."""
    check_size(H, (2 * H - 1) * X, K, 1)
    room, widths = K**H if isinstance(N, str) else N, []
    for _ in range(H):
        widths.append(min(K, room))
        room //= widths[-1]
    check_product(widths, [X] + [2 * X] * (H - 1), K)
    (code,) = combinations(H, K, 1, seed)
    guesses = [sorted((right + i) % K for i in range(n)) for right, n in zip(code, widths, strict=True)]
    problem, rows, nothing = lock(H, K, 1, X, prize, seed), open_rows(K, prize), (ZERO,) * K
    table = tuple(
        tuple(rows(guess) if state.name == "open" else nothing for guess in guesses[state.level])
        for state in problem.states
        for _ in state.emissions
    )
    factors = Product(tuple(tuple(map(str, level)) for level in guesses))
    return replace(problem, name="product-lock", regressors=factors, table=table)
