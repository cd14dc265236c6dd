"""Our schedule that picks a sample size first and derives its radius. Proofs: proofs_notes/adaptive.md."""

from __future__ import annotations

from functools import singledispatch
from typing import Any

from lsvee_contracts.claims.td_elim import Root
from lsvee_contracts.exact import ONE, Num, Q, ceil, log, sqrt
from lsvee_contracts.schedules.base import Testing, Training
from lsvee_contracts.schedules.tight import Tight, margin


def step_delta(delta: Num, j: Num) -> Any:
    """The share of the j-th step, from j = 1. The shares sum to δ/2."""
    return delta / (2 * j * (j + 1))


def radius(log_term: Num, n: Num, root: Root = sqrt) -> Any:
    """Hoeffding's inequality for a mean in [0, 1]: each side misses by this with probability e^−L."""
    return root(log_term / (2 * n))


@singledispatch
def round_up(value: Num) -> Q:
    """To four significant digits, so that certificates are short rationals."""
    unit = Q(1, 1000)
    while value < 1000 * unit:
        unit /= 10
    return ceil(value / unit) * unit


class Adaptive(Tight):
    """`tight`, for the fallback, and the parameters of the steps before it."""

    name = "adaptive"
    first_size = 32

    def probing(self, n: int, delta: Q) -> Testing:
        """CONSENSUS as an estimator alone: n episodes, the radius that they give, and no real test."""
        phi = round_up(radius(log(2 * self.shape.N / delta), n))
        return Testing(max(ONE, 2 * phi), phi, delta, self.size(n), n)

    def eliminating(self, n: int, delta: Q, phi: Num) -> Training:
        """TD-ELIM on n episodes, with child estimates good to φ."""
        log_term = log(2 * self.shape.N / delta)
        size = self.size(n)
        return Training(phi, delta, size, n, margin(phi, log_term / size), log_term, None)

    def certificate_budget(self, epsilon: Q, delta: Q) -> int:
        """The episodes to spend on certificates before falling back on `tight` with δ/2."""
        return super().episode_bound(epsilon, delta / 2)

    def sample_sizes(self, epsilon: Q, delta: Q) -> dict[str, int]:
        """None is fixed before the run."""
        return {}

    def most_episodes(self, epsilon: Q, delta: Q) -> int:
        return 2 * self.certificate_budget(epsilon, delta)

    def least_episodes(self, epsilon: Q, delta: Q) -> int:
        """One certificate at the first size. How many more a run needs depends on the problem."""
        return 2 * self.size(self.first_size)

    def foreseen_episodes(self, epsilon: Q, delta: Q) -> int:
        """One certificate whose two radii alone fit in ε. Only a lucky sample closes a smaller one."""
        return 2 * self.size(ceil(2 * log(8 * self.shape.N / delta) / (epsilon * epsilon)))
