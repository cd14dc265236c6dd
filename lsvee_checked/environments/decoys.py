"""A realizable class for any problem: Q*, and decoys that go wrong in different ways."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from lsvee_checked.environments.limits import check_size
from lsvee_checked.errors import UsageError
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Row
from lsvee_contracts.truth import Truth


def with_decoys(problem: Problem, count: int, seed: int = 0) -> Problem:
    """`problem` with a new class: `count` decoys, then Q* under the name "true".

    The decoys take turns: one has the right values on the wrong actions from some level on, one is
    too hopeful down to some level, and one is Q* with noise of a random size.
    """
    if count < 0:
        raise UsageError(f"the number of decoys cannot be negative, and is {count}")
    H, K, _, _ = problem.shape
    check_size(H, len(problem.observations), K, count + 1)
    rng = np.random.default_rng(seed)
    best = Truth(problem).q_star_rows
    star = [best.get(x, (ZERO,) * K) for x in range(len(problem.observations))]
    level = {e.observation: state.level for state in problem.states for e in state.emissions}

    def shifted(row: Row, shifts: list[Q]) -> Row:
        return tuple(min(ONE, max(ZERO, value + shift)) for value, shift in zip(row, shifts, strict=True))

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

    columns = [*(decoy(i % 3) for i in range(count)), star]
    names = (*(f"decoy-{i + 1}" for i in range(count)), "true")
    return replace(problem, regressors=names, table=tuple(zip(*columns, strict=True)), source=None)
