"""How large a generated problem is. Most are tiny, and a few are large in one direction."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

from lsvee_checked.verification.falsify.choices import Choices


class Sizes(NamedTuple):
    """The paper's sizes, and `X` observations in each state."""

    H: int
    K: int
    M: int
    N: int
    X: int


class Limits(NamedTuple):
    """Each size is mostly within its `usual` value. Their product may pass `cells` only by one large size."""

    usual: Sizes
    most: Sizes
    cells: int = 10**9


SINGLE = Limits(Sizes(H=2, K=4, M=2, N=4, X=3), Sizes(H=70, K=300, M=40, N=1100, X=1100), 4000)
SEARCH = Limits(Sizes(H=3, K=3, M=3, N=4, X=2), Sizes(H=40, K=70, M=36, N=300, X=130), 5000)
LOOPS = Limits(Sizes(H=3, K=3, M=2, N=4, X=2), Sizes(H=12, K=18, M=18, N=70, X=20), 1500)


def draw_sizes(choose: Choices, limits: Limits, least: Sizes, likeliest: Sizes) -> Sizes:
    """Choose the sizes. N counts the regressors past the first four, which are chosen one by one."""
    usual, most = (sizes._replace(N=max(0, sizes.N - 4)) for sizes in limits[:2])
    sizes = list(map(choose.size, Sizes._fields, map(min, least, most), likeliest, usual, most))
    if prod(sizes) + prod(Sizes(*sizes)._replace(N=4)) > limits.cells:
        sizes = [size if size == max(sizes) else min(size, 2) for size in sizes]
    return Sizes(*sizes)
