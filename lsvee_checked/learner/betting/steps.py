"""A round's episodes as arrays of integers, a level at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from lsvee_contracts.betting import Integers, Steps
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.episodes import Detour, EpisodeCounts
from lsvee_contracts.exact import ZERO
from lsvee_contracts.protocol import Observation, Shape
from lsvee_contracts.regressors import Regressors
from lsvee_contracts.schedules.betting import grid

MAX_NUMBERED = 2**23
"""How many predictions are kept, over all levels. Observations after those get no number."""


class Tabulator:
    """Numbers each level's observations as they first come up, and keeps their predictions."""

    def __init__(self, regressors: Regressors, shape: Shape) -> None:
        self._regressors, self._shape = regressors, shape
        self._known: list[dict[Observation, tuple[int, Integers]]] = [{} for _ in range(shape.H)]
        self._grid = lru_cache(4096)(grid)

    @property
    def numbered(self) -> list[tuple[Observation, ...]]:
        """Each level's observations that have a number, in its order."""
        return list(map(tuple, self._known))

    def steps(self, F: Survivors, episodes: Mapping[Detour | None, EpisodeCounts]) -> list[Steps]:
        """F may only shrink from call to call: a factor that is not in it is not evaluated."""
        H = self._shape.H
        seen: list[dict[Observation, int]] = [{} for _ in range(H)]
        counts = [Counter[tuple[int, ...]]() for _ in range(H)]
        for played in episodes.values():
            for episode, count in played.items():
                xs = [seen[h].setdefault(x, len(seen[h])) for h, (x, _, _) in enumerate(episode)] + [0]
                for h, (_, a, r) in enumerate(episode):
                    counts[h][xs[h], a, self._grid(r) if r else 0, xs[h + 1]] += count
        levels = []
        for h in range(H):
            numbers, values = zip(*(self._look_up(F, h, x) for x in seen[h]), strict=True)
            rows = np.array([(*step, n) for step, n in counts[h].items()], np.int64)
            levels.append(Steps(np.array(numbers), np.stack(values), *rows.T))
        return levels

    def returns(self, episodes: EpisodeCounts) -> Counter[int]:
        totals = Counter[int]()
        for episode, count in episodes.items():
            totals[grid(sum((r for _, _, r in episode if r), ZERO))] += count
        return totals

    def _look_up(self, F: Survivors, h: int, x: Observation) -> tuple[int, Integers]:
        known = self._known[h]
        if x in known:
            return known[x]
        rows, nodes = self._regressors.rows(x), F.nodes(h)
        values = np.zeros((F.layer(h).width, self._shape.K), np.int64)
        values[nodes] = [[grid(value) for value in rows[i]] for i in nodes.tolist()]
        if len(known) * values.size * self._shape.H >= MAX_NUMBERED:
            return -1, values
        return known.setdefault(x, (len(known), values))
