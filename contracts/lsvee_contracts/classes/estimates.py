"""V̂^f at one path, for every f in some F. It depends on f only through f's factor at that level."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from operator import mul
from typing import Self

import numpy as np

from lsvee_contracts.classes.survivors import Indices, Survivors, sealed
from lsvee_contracts.classes.table import Block
from lsvee_contracts.errors import UsageError
from lsvee_contracts.exact import ZERO, Q, rational


@dataclass(frozen=True, eq=False, slots=True)
class Groups:
    """Factor i of a level is in group `of[i]`, one of `count`; or in none, if that is −1."""

    of: Indices
    count: int


@dataclass(frozen=True, eq=False, slots=True)
class SampleMeans:
    """For each group g, the mean of the maxima of `rows[g]` over a sample of `observations` with `counts`.

    A mean is worked out when it is asked for: most never are.
    """

    observations: tuple[Hashable, ...]
    counts: tuple[int, ...]
    rows: Block

    def __getitem__(self, g: int) -> Q:
        return sum(map(mul, self.counts, map(max, self.rows[g])), ZERO) / sum(self.counts)


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Estimates(Mapping[int, Q]):
    """A read-only mapping from the regressors `F` to rationals, stored as one of the `means` a group."""

    F: Survivors
    level: int
    groups: Groups
    means: tuple[Q, ...] | SampleMeans

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @classmethod
    def zeros(cls, F: Survivors, level: int) -> Estimates:
        """What is left to earn past the last level."""
        return cls(F, level, _one_group(F.layer(level).width), (ZERO,))

    @classmethod
    def by_factor(cls, F: Survivors, level: int, values: Mapping[int, object]) -> Estimates:
        """From a value for each of `F.nodes(level)`."""
        of, distinct = np.full(F.layer(level).width, -1), dict[Q, int]()
        for node in F.nodes(level).tolist():
            if node not in values:
                raise UsageError(f"there is no estimate for factor {node} of level {level}")
            of[node] = distinct.setdefault(rational(values[node]), len(distinct))
        return cls(F, level, Groups(sealed(of), len(distinct)), tuple(distinct))

    def of_factor(self, node: int) -> Q:
        """The estimate of every regressor that has this factor."""
        if (g := self.groups.of.item(node)) < 0:
            raise KeyError(node)
        return self.means[g]

    def __getitem__(self, f: int) -> Q:
        if f not in self.F:
            raise KeyError(f)
        return self.of_factor(self.F.factor(int(f), self.level))

    def __iter__(self) -> Iterator[int]:
        return iter(self.F)

    def __len__(self) -> int:
        return len(self.F)

    def __bool__(self) -> bool:
        return bool(self.F)

    def __repr__(self) -> str:
        return repr(dict(self)) if self.F.size <= 100 else f"<Estimates of {self.F.size} regressors>"


@lru_cache(16)
def _one_group(width: int) -> Groups:
    return Groups(sealed(np.zeros(width)), 1)
