"""A product class, and how its regressors are numbered."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import index, mul
from typing import Any

from lsvee_contracts.errors import UsageError

MAX_LISTED = 100_000


class TooManyToList(UsageError):
    """Code tried to go through a product one regressor at a time. It may work factor by factor."""


def listable(size: int) -> int:
    """`size`, if that many regressors of a product may be gone through one by one."""
    if size > MAX_LISTED:
        count = f"{size:,}" if size < 10**9 else f"about 1e{math.log10(size):.0f}"
        raise TooManyToList(
            f"{count} regressors are too many to list or to count with len(); the limit is {MAX_LISTED:,}. "
            "On a product class use F.first, F.size, F.nodes(h), F.pairs(h) and F.keep(h, kept)"
        )
    return size


@dataclass(frozen=True, repr=False)
class Product(Sequence[str]):
    """The name of every choice of one of each level's `factors`, in the order of `itertools.product`."""

    factors: tuple[tuple[str, ...], ...]

    @cached_property
    def widths(self) -> tuple[int, ...]:
        return tuple(map(len, self.factors))

    @cached_property
    def size(self) -> int:
        """N."""
        return math.prod(self.widths)

    @cached_property
    def _strides(self) -> tuple[int, ...]:
        return tuple(accumulate(reversed(self.widths[1:]), mul, initial=1))[::-1]

    def factor(self, f: int, h: int) -> int:
        """The position of f's factor among those of level h, from 0. Past the last level it is 0."""
        return f // self._strides[h] % self.widths[h] if h < len(self.widths) else 0

    def regressor(self, choice: Iterable[int]) -> int:
        """The number of the regressor that has these factors."""
        return sum(map(mul, map(int, choice), self._strides))

    def factor_names(self, f: int) -> tuple[str, ...]:
        return tuple(names[self.factor(f, h)] for h, names in enumerate(self.factors))

    def __getitem__(self, f: Any) -> Any:
        if isinstance(f, slice):
            return tuple(self)[f]
        if not -self.size <= index(f) < self.size:
            raise IndexError(f"there is no regressor {f}")
        return " ".join(self.factor_names(index(f)))

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def __len__(self) -> int:
        return listable(self.size)

    def __bool__(self) -> bool:
        return self.size > 0

    def __repr__(self) -> str:
        return f"<Product of {len(self.widths)} levels, with up to {max(self.widths)} factors each>"
