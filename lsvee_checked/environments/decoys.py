"""A realizable class for any problem: Q*, and decoys that go wrong in different ways."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from lsvee_checked.environments.limits import check_product, check_size, digits
from lsvee_checked.environments.rounding import clipped, shortened, substituted
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_whole
from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Row
from lsvee_contracts.truth import Truth

MAX_EXACT_DIGITS = 1_000
"""Past this many digits in a value of Q*, decoys are made from its first 30 decimals."""


def with_decoys(problem: Problem, count: int, seed: int = 0, *, product: bool = False) -> Problem:
    """`problem` with a new class: `count` decoys, then Q* under the name "true".

    The decoys take turns: one has the right values on the wrong actions from some level on, one is
    too hopeful down to some level, and one is Q* with noise of a random size. With `product`, their
    levels are the factors of a class of (`count` + 1)^H.
    """
    if not isinstance(problem, Problem):
        raise UsageError(f"decoys need a finite problem, not {problem!r:.80}")
    count = read_whole(count, "the number of decoys", 0)
    (H, K, _, _), level = problem.shape, problem.levels
    check_size(H, len(problem.observations), K, count + 1)
    if product:
        check_product([count + 1] * H, list(Counter(level.values()).values()), K)
    try:
        rng = np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise UsageError(f"seed must be a whole number, 0 or more, not {seed!r:.80}") from None
    best = Truth(problem).q_star_rows
    true = star = [best.get(x, (ZERO,) * K) for x in range(len(problem.observations))]
    if any(digits(value) > MAX_EXACT_DIGITS for row in true for value in row):
        star = list(map(shortened, true))

    def shifted(row: Row, shifts: list[Q]) -> Row:
        return tuple(clipped(value + shift) for value, shift in zip(row, shifts, strict=True))

    def decoy(kind: int) -> list[Row]:
        depth = rng.integers(H)
        if kind == 0:
            turns = rng.integers(K, size=len(star)).tolist()
            return [
                row[t:] + row[:t] if level[x] >= depth else row
                for x, (row, t) in enumerate(zip(star, turns, strict=True))
            ]
        if kind == 1:
            lift = [Q(int(rng.integers(1, 31)), 100)] * K
            return [shifted(row, lift) if level[x] <= depth else row for x, row in enumerate(star)]
        unit = 10 ** int(rng.integers(3, 7))
        noise = rng.integers(-200, 201, size=(len(star), K)).tolist()
        return [shifted(row, [Q(n, unit) for n in steps]) for row, steps in zip(star, noise, strict=True)]

    names = (*(f"decoy-{i + 1}" for i in range(count)), "true")
    columns = [*(decoy(i % 3) for i in range(count)), star]
    regressors, table = Product((names,) * H) if product else names, tuple(zip(*columns, strict=True))
    made = replace(problem, regressors=regressors, table=table, source=None)
    return made if star is true else substituted(made, dict(enumerate(star)), dict(enumerate(true)))
