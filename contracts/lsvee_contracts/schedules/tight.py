"""Our schedule for the same algorithm, with smaller constants. Proofs: proofs_notes/tight.md.

LSVEE hands δ/2 to each phase, as in the paper. The first half is a pool for every CONSENSUS and
TD-ELIM of the run, in either phase. The second is split evenly between policy tests and exploration.
"""

from __future__ import annotations

from typing import Any

from lsvee_contracts.claims.td_elim import Root
from lsvee_contracts.claims.tight import accessed_bias
from lsvee_contracts.exact import Num, Q, ceil, log, sqrt
from lsvee_contracts.schedules.base import Exploring, Schedule, Testing, Training


def phi(epsilon: Num, H: Num, sqrt_k: Num) -> Any:
    return epsilon / (5 * H * (7 * sqrt_k + 4))


def epsilon_test(eta: Num, phi: Num, sqrt_k: Num) -> Any:
    """B_η − 2φ."""
    return accessed_bias(eta, phi, sqrt_k) - 2 * phi


def call_deltas(pool: Num, T: Num, K: Num) -> tuple[Any, Any]:
    """For each of KT calls of CONSENSUS and T of TD-ELIM."""
    share = pool / (T * (K + 2))
    return share, 2 * share


def sample_size(phi: Num, log_term: Num) -> Any:
    """Hoeffding's inequality for a mean in [0, 1]: each side misses by φ with probability e^−L."""
    return log_term / (2 * phi * phi)


def margin(phi: Num, rate: Num) -> Any:
    """2φ² + L/n."""
    return 2 * phi * phi + rate


def epsilon_demand(epsilon: Num) -> Any:
    return 2 * epsilon / 3


def n1(epsilon: Num, log_term: Num) -> Any:
    return sample_size(epsilon / 32, log_term)


def attempts(epsilon: Num, short: Num, log_term: Num, root: Root = sqrt) -> Any:
    """J, from Chernoff's bound: P[Bin(J, ε/5) ≤ `short`] ≤ e^−L."""
    return 5 * (short + log_term + root(log_term * (log_term + 2 * short))) / epsilon


class Tight(Schedule):
    name = "tight"

    @property
    def unsettled(self) -> int:
        """I: how many states can be left once the root is trained."""
        return self.shape.M * (self.shape.H - 1)

    def attempts(self, epsilon: Q, half: Q) -> int:
        """J: how many failed tests it can take to settle every state."""
        return ceil(attempts(epsilon, self.unsettled - 1, log(2 / half))) if self.unsettled else 0

    def call_bound(self, epsilon: Q, half: Q) -> int:
        """T: the root, each other state once by recursion, and each prefix once."""
        J = self.attempts(epsilon, half)
        T, paths = 1 + self.unsettled, 1
        for _ in range(1, self.shape.H):
            paths = min(paths * self.shape.K, J)
            T += paths
        return T

    def phi(self, epsilon: Q) -> Any:
        return phi(epsilon, self.shape.H, self.sqrt_k)

    def epsilon_test(self, eta: int, phi: Num) -> Any:
        return epsilon_test(eta, phi, self.sqrt_k)

    def accessed_bias(self, eta: int, phi: Num) -> Any:
        return accessed_bias(eta, phi, self.sqrt_k)

    def call_deltas(self, epsilon: Q, delta: Q) -> tuple[Q, Q]:
        return call_deltas(delta, self.call_bound(epsilon, delta), self.shape.K)

    def any_testing(self, epsilon_test: Num, phi: Num, delta: Q, n: int | None = None) -> Testing:
        needed = ceil(sample_size(phi, log(2 * self.shape.N / delta)))
        return Testing(epsilon_test, phi, delta, n or self.size(needed), needed)

    def any_training(self, phi: Num, delta: Q, tau1: Num | None, n: int | None = None) -> Training:
        log_term = log(4 * self.shape.N / delta)
        needed = ceil(sample_size(phi, log_term))
        n = n or self.size(needed)
        return Training(phi, delta, n, needed, margin(phi, log_term / n), log_term, tau1)

    def _exploring(self, epsilon: Q, delta: Q) -> Exploring:
        iterations = self.attempts(epsilon, delta) + 1
        share = delta / iterations
        tests = self.size(ceil(n1(epsilon, log(4 / share))))
        return Exploring(epsilon_demand(epsilon), tests, 1, share, delta, iterations, False)

    def episode_bound(self, epsilon: Q, delta: Q) -> int:
        plan, search = self.exploring(epsilon, delta / 2), self.search(epsilon, delta / 2)
        calls = self.call_bound(epsilon, delta / 2)
        return calls * search.episodes(self.shape.K) + plan.max_iterations * plan.n1
