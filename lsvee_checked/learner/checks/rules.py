"""The monitor's own copy of each analysis: the parameters that it prescribes, and the bounds that it gives.

The learner's are in `lsvee_contracts.schedules`. The formulas stand twice on purpose, so that a slip in
one copy shows as a departure from the other, and never moves a bound.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from lsvee_contracts.claims import search, tight
from lsvee_contracts.claims.pseudocode import hoeffding_exponent
from lsvee_contracts.claims.td_elim import estimation_radius
from lsvee_contracts.exact import ONE, ZERO, Num, Q, ceil, log, sqrt
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules.base import Exploring, Testing, Training

Tail: TypeAlias = tuple[Num, Num]
"""log(events/δ), and the exponent of the tail bound that must be at least that."""

_PRINTED = {
    "phi": 320,
    "test_slope": 20,
    "test_offset": 5,
    "n_test": 2,
    "n_train": 24,
    "margin_phi": 2,
    "margin_log": 22,
    "demand": 2,
    "n1": 32,
    "n2": 8,
}


def means_tail(count: int, n: int, radius: Num, delta: Q) -> Tail:
    """For `count` means of n values, each within `radius` on both sides."""
    return log(2 * count / delta), hoeffding_exponent(n, radius)


class Rules:
    """For problems of one `shape`, with the `scale` of samples and the `constants` that the user declared."""

    def __init__(self, shape: Shape, scale: Q = ONE, constants: Mapping[str, Q] | None = None) -> None:
        self.shape, self.scale, self.constants = shape, scale, constants or {}
        self.sqrt_k, self.sqrt_2k = sqrt(shape.K), sqrt(2 * shape.K)
        self.phi = lru_cache(16)(self._phi)
        self.testing = lru_cache(4 * shape.H)(self._testing)
        self.training = lru_cache(4 * shape.H)(self._training)
        self.exploring = lru_cache(16)(self._exploring)

    def drawn(self, needed: int) -> int:
        return needed if self.scale == 1 else max(1, min(ceil(needed * self.scale), needed - 1))

    @abstractmethod
    def _phi(self, epsilon: Q) -> Any: ...

    @abstractmethod
    def _testing(self, epsilon: Q, delta: Q, eta: int) -> Testing:
        """For CONSENSUS at a path with η actions left, in a DFS-LEARN with this ε and δ."""

    @abstractmethod
    def _training(self, epsilon: Q, delta: Q, eta: int) -> Training:
        """The same for TD-ELIM."""

    @abstractmethod
    def _exploring(self, epsilon: Q, delta: Q) -> Exploring: ...

    @abstractmethod
    def log_term(self, training: Training) -> Num:
        """The L of TD-ELIM's lemmas."""

    @abstractmethod
    def training_tails(self, training: Training, n: int) -> list[Tail]:
        """Half of δ is for the risks, and half for the estimates."""

    @abstractmethod
    def test_tails(self, epsilon: Q, delta: Q, n: int, paths: int) -> list[Tail]:
        """For one policy test of an EXPLORE-ON-DEMAND with this ε and δ."""

    @abstractmethod
    def episode_bound(self, epsilon: Q, delta: Q) -> int:
        """For a whole run. No scale and no declared constant moves it."""


class PaperRules(Rules):
    def _c(self, name: str) -> Any:
        return self.constants.get(name, _PRINTED[name])

    def _phi(self, epsilon: Q) -> Any:
        return epsilon / self._c("phi") / self.shape.H**2 / self.sqrt_k

    def _testing(self, epsilon: Q, delta: Q, eta: int) -> Testing:
        (H, K, M, N), phi = self.shape, self.phi(epsilon)
        share = delta / 2 / (M * K * H)
        needed = ceil(log(2 * N / share) * (self._c("n_test") / phi**2))
        threshold = phi * self.sqrt_k * (eta * self._c("test_slope") - self._c("test_offset"))
        return Testing(threshold, phi, share, self.drawn(needed), needed)

    def _training(self, epsilon: Q, delta: Q, eta: int) -> Training:
        (H, _, M, N), phi = self.shape, self.phi(epsilon)
        share = delta / 2 / (M * H)
        needed = ceil(log(4 * N / share) * (self._c("n_train") / phi**2))
        n, L = self.drawn(needed), log(2 * N / share)
        margin = self._c("margin_phi") * phi**2 + self._c("margin_log") * (L / n)
        return Training(phi, share, n, needed, margin, L, search.accessed_bias(eta - 1, phi, self.sqrt_k))

    def _exploring(self, epsilon: Q, delta: Q) -> Exploring:
        H, _, M, _ = self.shape
        n1 = self.drawn(ceil(self._c("n1") / epsilon**2 * log(6 * M * H / delta)))
        n2 = min(n1, self.drawn(ceil(self._c("n2") / epsilon * log(3 * M * H / delta))))
        own, later = 2 * delta / (3 * M * H), delta / (3 * M * H**2 * n2)
        return Exploring(epsilon / self._c("demand"), n1, n2, own, later, M * H, repeats=True)

    def log_term(self, training: Training) -> Any:
        return log(2 * self.shape.N / training.delta)

    def training_tails(self, training: Training, n: int) -> list[Tail]:
        estimates = means_tail(self.shape.N, n, estimation_radius(training.phi), training.delta / 2)
        return [(self.log_term(training), training.log_term), estimates]

    def test_tails(self, epsilon: Q, delta: Q, n: int, paths: int) -> list[Tail]:
        """Half of the test's δ is for the mean return, and half for paths that each escape with ε/8."""
        half, escape = self.exploring(epsilon, delta).delta / 2, Q(1, 8)
        if "n2" in self.constants:  # the step lemma9.escape proves more than 1/8, at slopes from 14
            slope = ONE * min(20, max(14, self._c("test_slope")))
            escape = max(escape, ONE / self._c("demand") - Q(1, 4) - slope / self._c("phi"))
        return [means_tail(1, n, epsilon / 8, half), (log(1 / half), paths * epsilon * escape)]

    def episode_bound(self, epsilon: Q, delta: Q) -> int:
        (H, K, M, _), printed = self.shape, PaperRules(self.shape)
        plan = printed.exploring(epsilon, delta / 2)
        first, later = (
            printed.training(epsilon, share, 1).n + K * printed.testing(epsilon, share, 1).n
            for share in (delta / 2, plan.search_delta)
        )
        return M * H * (first + plan.n1 + later * (1 + (H - 1) * plan.n2))


class TightRules(Rules):
    def _phi(self, epsilon: Q) -> Any:
        return epsilon / (5 * self.shape.H) / (4 + 7 * self.sqrt_k)

    def attempts(self, epsilon: Q, half: Q) -> int:
        """J."""
        (H, _, M, _), L = self.shape, log(2 / half)
        short = M * (H - 1) - 1
        return ceil((L + short + sqrt(L * (2 * short + L))) * (5 / epsilon)) if H > 1 else 0

    @lru_cache(16)  # noqa: B019
    def call_bound(self, epsilon: Q, half: Q) -> int:
        """T."""
        (H, K, M, _), J = self.shape, self.attempts(epsilon, half)
        return 1 + M * (H - 1) + sum(min(K ** min(level, J.bit_length()), J) for level in range(1, H))

    def _share(self, epsilon: Q, delta: Q) -> Q:
        return delta / self.call_bound(epsilon, delta) / (self.shape.K + 2)

    def _testing(self, epsilon: Q, delta: Q, eta: int) -> Testing:
        phi, share = self.phi(epsilon), self._share(epsilon, delta)
        needed = ceil(log(2 * self.shape.N / share) / (2 * phi**2))
        threshold = tight.accessed_bias(eta, phi, self.sqrt_k) - 2 * phi
        return Testing(threshold, phi, share, self.drawn(needed), needed)

    def _training(self, epsilon: Q, delta: Q, eta: int) -> Training:
        phi, share = self.phi(epsilon), 2 * self._share(epsilon, delta)
        L = log(4 * self.shape.N / share)
        n = self.drawn(needed := ceil(L / (2 * phi**2)))
        tau1 = tight.accessed_bias(eta - 1, phi, self.sqrt_k)
        return Training(phi, share, n, needed, 2 * phi**2 + L / n, L, tau1)

    def _exploring(self, epsilon: Q, delta: Q) -> Exploring:
        tests = self.attempts(epsilon, delta) + 1
        n1 = self.drawn(ceil(512 / epsilon**2 * log(4 * tests / delta)))
        return Exploring(epsilon * 2 / 3, n1, 1, delta / tests, delta, tests, repeats=False)

    def log_term(self, training: Training) -> Any:
        """A call that promises no τ₁ has half the events, and its margin may use that."""
        fewer = log(2 * self.shape.N / training.delta)
        if training.tau1 is None and training.log_term == fewer:
            return fewer
        return log(4 * self.shape.N / training.delta)

    def training_tails(self, training: Training, n: int) -> list[Tail]:
        risks = self.log_term(training), training.log_term
        if training.tau1 is None:
            return [risks]
        return [risks, means_tail(self.shape.N, n, training.phi, training.delta / 2)]

    def test_tails(self, epsilon: Q, delta: Q, n: int, paths: int) -> list[Tail]:
        """Half of δ is for the mean returns. The rest is for Chernoff's bound that fewer than M(H − 1) of J
        paths escape, at ε/5 each.
        """
        (H, _, M, _), plan = self.shape, self.exploring(epsilon, delta)
        returns = means_tail(1, n, epsilon / 32, plan.delta / 2)
        mean = (plan.max_iterations - 1) * epsilon / 5
        room = max(ZERO, mean - (M * (H - 1) - 1))
        return [returns, (log(2 / delta), room * room / (2 * mean))] if H > 1 else [returns]

    def episode_bound(self, epsilon: Q, delta: Q) -> int:
        half, K = delta / 2, self.shape.K
        whole = self if self.scale == 1 else TightRules(self.shape)
        plan = whole.exploring(epsilon, half)
        call = whole.training(epsilon, half, 1).n + K * whole.testing(epsilon, half, 1).n
        return self.call_bound(epsilon, half) * call + plan.max_iterations * plan.n1


class AdaptiveRules(TightRules):
    def probing(self, n: int, delta: Q) -> Testing:
        """Hoeffding's radius for n episodes, rounded up to four digits."""
        radius, scale = sqrt(log(2 * self.shape.N / delta) / (2 * n)), Q(1000)
        while radius * scale < 1000:
            scale *= 10
        phi = ceil(radius * scale) / scale
        return Testing(max(2 * phi, ONE), phi, delta, self.drawn(n), n)

    def eliminating(self, n: int, delta: Q, phi: Num) -> Training:
        L, drawn = log(2 * self.shape.N / delta), self.drawn(n)
        return Training(phi, delta, drawn, n, 2 * phi * phi + L / drawn, L, None)
