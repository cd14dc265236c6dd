"""The paper's schedule, from Algorithms 5 to 8. Sample sizes round up, and N stays the initial size.

The formulas are generic in their numbers, so that the solvers prove things about these very ones.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from lsvee_contracts.claims.search import accessed_bias
from lsvee_contracts.exact import ONE, Num, Q, ceil, log
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules.base import Exploring, Schedule, Testing, Training


@dataclass(frozen=True)
class Constants:
    """The numbers in the pseudocode. Changing one changes the algorithm, and not the claims about it."""

    phi: Num = 320
    """φ = ε/(320·H²√K)."""
    test_slope: Num = 20
    test_offset: Num = 5
    """ε_test = (20·η − 5)√K·φ."""
    n_test: Num = 2
    """n_test = 2·log(2N/δ)/φ²."""
    n_train: Num = 24
    """n_train = 24·log(4N/δ)/φ²."""
    margin_phi: Num = 2
    margin_log: Num = 22
    """The margin is 2·φ² + 22·log(2N/δ)/n_train."""
    demand: Num = 2
    """ε_demand = ε/2."""
    n1: Num = 32
    """n₁ = 32·log(6MH/δ)/ε²."""
    n2: Num = 8
    """n₂ = 8·log(3MH/δ)/ε."""


PRINTED = Constants()


def phi(c: Constants, epsilon: Num, H: Num, sqrt_k: Num) -> Any:
    """Algorithm 5, line 1."""
    return epsilon / (c.phi * H * H * sqrt_k)


def epsilon_test(c: Constants, eta: Num, phi: Num, sqrt_k: Num) -> Any:
    """Algorithm 5, line 1, for a child with η = H − |p| − 1 actions left."""
    return (c.test_slope * eta - c.test_offset) * sqrt_k * phi


def call_deltas(delta: Num, M: Num, K: Num, H: Num) -> tuple[Any, Any]:
    """Algorithm 5, lines 3 and 7."""
    return delta / (2 * M * K * H), delta / (2 * M * H)


def n_test(c: Constants, phi: Num, log_2n: Num) -> Any:
    """Algorithm 6, given log(2N/δ)."""
    return c.n_test * log_2n / (phi * phi)


def n_train(c: Constants, phi: Num, log_4n: Num) -> Any:
    """Algorithm 7, given log(4N/δ)."""
    return c.n_train * log_4n / (phi * phi)


def margin(c: Constants, phi: Num, rate: Num) -> Any:
    """Equation 6, given log(2N/δ)/n_train."""
    return c.margin_phi * phi * phi + c.margin_log * rate


def epsilon_demand(c: Constants, epsilon: Num) -> Any:
    """Algorithm 8."""
    return epsilon / c.demand


def iteration_delta(delta: Num, M: Num, H: Num) -> Any:
    """Appendix H.1: the share of each of an iteration's three events."""
    return delta / (3 * M * H)


def search_delta(delta: Num, M: Num, H: Num, n2: Num) -> Any:
    """Algorithm 8: δ/(3MH²n₂)."""
    return iteration_delta(delta, M, H) / (H * n2)


def n1(c: Constants, epsilon: Num, log_6mh: Num) -> Any:
    """Algorithm 8, given log(6MH/δ)."""
    return c.n1 * log_6mh / (epsilon * epsilon)


def n2(c: Constants, epsilon: Num, log_3mh: Num) -> Any:
    """Algorithm 8, given log(3MH/δ)."""
    return c.n2 * log_3mh / epsilon


def episode_bound(M: Num, H: Num, n1: Num, n2: Num, first: Num, later: Num) -> Any:
    """Appendix H.1, given n_train + K·n_test in the `first` and in `later` calls of DFS-LEARN."""
    return M * H * (first + n1) + M * H * ((H - 1) * n2 + 1) * later


class Paper(Schedule):
    name = "paper"

    def __init__(self, shape: Shape, scale: Q = ONE, constants: Constants = PRINTED) -> None:
        super().__init__(shape, scale)
        self.constants = constants

    def phi(self, epsilon: Q) -> Any:
        return phi(self.constants, epsilon, self.shape.H, self.sqrt_k)

    def epsilon_test(self, eta: int, phi: Num) -> Any:
        return epsilon_test(self.constants, eta, phi, self.sqrt_k)

    def accessed_bias(self, eta: int, phi: Num) -> Any:
        return accessed_bias(eta, phi, self.sqrt_k)

    def call_deltas(self, epsilon: Q, delta: Q) -> tuple[Q, Q]:
        return call_deltas(delta, self.shape.M, self.shape.K, self.shape.H)

    def any_testing(self, epsilon_test: Num, phi: Num, delta: Q, n: int | None = None) -> Testing:
        needed = ceil(n_test(self.constants, phi, log(2 * self.shape.N / delta)))
        return Testing(epsilon_test, phi, delta, n or self.size(needed), needed)

    def any_training(self, phi: Num, delta: Q, tau1: Num | None, n: int | None = None) -> Training:
        needed = ceil(n_train(self.constants, phi, log(4 * self.shape.N / delta)))
        n = n or self.size(needed)
        log_term = log(2 * self.shape.N / delta)
        return Training(phi, delta, n, needed, margin(self.constants, phi, log_term / n), log_term, tau1)

    def _exploring(self, epsilon: Q, delta: Q) -> Exploring:
        c, M, H = self.constants, self.shape.M, self.shape.H
        share = iteration_delta(delta, M, H)
        tests = self.size(ceil(n1(c, epsilon, log(2 / share))))
        paths = min(tests, self.size(ceil(n2(c, epsilon, log(1 / share)))))
        return Exploring(
            epsilon_demand(c, epsilon), tests, paths, 2 * share, search_delta(delta, M, H, paths), M * H, True
        )

    def episode_bound(self, epsilon: Q, delta: Q) -> int:
        H, K, M, _ = self.shape
        plan = self.exploring(epsilon, delta / 2)
        first, later = self.search(epsilon, delta / 2), self.search(epsilon, plan.search_delta)
        return int(episode_bound(M, H, plan.n1, plan.n2, first.episodes(K), later.episodes(K)))
