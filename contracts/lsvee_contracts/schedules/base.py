"""The parameters of each subroutine, and what every schedule has in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Integral, Number
from typing import Any, ClassVar

from lsvee_contracts.errors import UsageError
from lsvee_contracts.exact import ONE, Exact, Num, Q, ceil, rational, sqrt
from lsvee_contracts.protocol import Shape


@dataclass(frozen=True)
class Testing:
    """The parameters of CONSENSUS. It draws `n` episodes, where the proof has `needed`."""

    __test__ = False

    epsilon_test: Num
    phi: Num
    delta: Q
    n: int
    needed: int

    __hash__ = object.__hash__  # for caches only: roots and logarithms have no hash of their value


@dataclass(frozen=True)
class Training:
    """The parameters of TD-ELIM. It draws `n` episodes, where the proof has `needed`.

    `margin` is how far above the least risk a regressor survives, and `log_term` the logarithm in
    it. `tau1` is the caller's promise in Condition 2; None promises nothing, and gets no bound on bias.
    """

    phi: Num
    delta: Q
    n: int
    needed: int
    margin: Num
    log_term: Exact
    tau1: Num | None

    __hash__ = object.__hash__  # for caches only: roots and logarithms have no hash of their value


@dataclass(frozen=True, eq=False)
class SearchParameters:
    """The parameters of DFS-LEARN, each by the number of actions left at the path it is used on."""

    phi: Num
    testing: dict[int, Testing]
    training: dict[int, Training]

    def episodes(self, K: int) -> int:
        """n_train + K·n_test."""
        return self.training[1].n + K * self.testing[1].n


@dataclass(frozen=True)
class Exploring:
    """The parameters of EXPLORE-ON-DEMAND.

    Each iteration's own good events fail with probability `delta`, and DFS-LEARN gets
    `search_delta`. With `repeats`, a prefix is trained each time that it comes up.
    """

    epsilon_demand: Q
    n1: int
    n2: int
    delta: Q
    search_delta: Q
    max_iterations: int
    repeats: bool


def _number(value: Any, what: str) -> Any:
    """`value` exactly. Roots, logarithms and the solvers' symbols stay as they are."""
    if value is not None and not isinstance(value, str | Number):
        return value
    try:
        number = rational(value)
    except (ValueError, ZeroDivisionError):
        raise UsageError(f"{what} must be a number, not {value!r:.80}") from None
    if not 0 <= number <= 10**30:
        raise UsageError(f"{what} must be from 0 to 1e30, not {value}")
    return number


def _accuracy(phi: Any, delta: Any, n: Any) -> tuple[Any, Any, int | None]:
    phi, delta = _number(phi, "phi"), _number(delta, "delta")
    if not phi > 0:
        raise UsageError(f"phi must be above 0, not {phi}")
    if not 0 < delta < 1:
        raise UsageError(f"delta must be strictly between 0 and 1, not {delta}")
    if n is not None and not (isinstance(n, Integral) and int(n) > 0):
        raise UsageError(f"n must be a whole number, 1 or more, not {n!r:.80}")
    return phi, delta, None if n is None else int(n)


class Schedule(ABC):
    """A schedule for problems of one `shape`. A `scale` below 1 shrinks every sample."""

    name: ClassVar[str]

    def __init__(self, shape: Shape, scale: Q = ONE) -> None:
        self.shape, self.scale = shape, scale
        self.sqrt_k = sqrt(shape.K)
        self.search = lru_cache(16)(self._search)
        self.exploring = lru_cache(16)(self._exploring)

    def size(self, needed: int) -> int:
        """How many episodes to draw where the proof has `needed`. Any scale below 1 draws fewer."""
        return needed if self.scale == 1 else max(1, min(needed - 1, ceil(self.scale * needed)))

    def sample_sizes(self, epsilon: Q, delta: Q) -> dict[str, int]:
        """Of a run's first DFS-LEARN and of its EXPLORE-ON-DEMAND."""
        search, exploring = self.search(epsilon, delta / 2), self.exploring(epsilon, delta / 2)
        return {
            "n_train": search.training[1].n,
            "n_test": search.testing[1].n,
            "n1": exploring.n1,
            "n2": exploring.n2,
        }

    def least_episodes(self, epsilon: Q, delta: Q) -> int:
        """What even the luckiest run uses: it trains the root and tests one policy."""
        children = self.shape.K if self.shape.H > 1 else 0
        return self.search(epsilon, delta / 2).episodes(children) + self.exploring(epsilon, delta / 2).n1

    def most_episodes(self, epsilon: Q, delta: Q) -> int:
        """What a whole run uses at most, on its good events."""
        return self.episode_bound(epsilon, delta)

    def foreseen_episodes(self, epsilon: Q, delta: Q) -> int:
        """What a run can be expected to need at the least, known before it starts."""
        return self.least_episodes(epsilon, delta)

    def testing(self, epsilon_test: Num, phi: Num, delta: Q, n: int | None = None) -> Testing:
        """CONSENSUS's parameters, with the schedule's sample size unless `n` is given."""
        epsilon_test = _number(epsilon_test, "epsilon_test")
        phi, delta, n = _accuracy(phi, delta, n)
        if epsilon_test < 2 * phi:
            raise UsageError(f"Theorem 4 needs epsilon_test ≥ 2·phi, and {epsilon_test} is below {2 * phi}")
        return self.any_testing(epsilon_test, phi, delta, n)

    def training(self, phi: Num, delta: Q, tau1: Num | None, n: int | None = None) -> Training:
        """TD-ELIM's parameters, with the schedule's sample size unless `n` is given."""
        phi, delta, n = _accuracy(phi, delta, n)
        return self.any_training(phi, delta, None if tau1 is None else _number(tau1, "tau1"), n)

    def _search(self, epsilon: Q, delta: Q) -> SearchParameters:
        phi = self.phi(epsilon)
        test_delta, train_delta = self.call_deltas(epsilon, delta)
        testing, training = self.any_testing(0, phi, test_delta), self.any_training(phi, train_delta, None)
        etas = range(1, self.shape.H + 1)
        return SearchParameters(
            phi,
            {eta: replace(testing, epsilon_test=self.epsilon_test(eta, phi)) for eta in etas},
            {eta: replace(training, tau1=self.accessed_bias(eta - 1, phi)) for eta in etas},
        )

    @abstractmethod
    def phi(self, epsilon: Q) -> Num:
        """The accuracy of every estimate."""

    @abstractmethod
    def epsilon_test(self, eta: int, phi: Num) -> Num:
        """CONSENSUS's threshold at a path with η actions left."""

    @abstractmethod
    def accessed_bias(self, eta: int, phi: Num) -> Num:
        """How far survivors can differ at an accessed path with η actions left."""

    @abstractmethod
    def call_deltas(self, epsilon: Q, delta: Q) -> tuple[Q, Q]:
        """What DFS-LEARN gives to each CONSENSUS and to each TD-ELIM."""

    @abstractmethod
    def any_testing(self, epsilon_test: Num, phi: Num, delta: Q, n: int | None = None) -> Testing:
        """`testing`, whether or not its arguments make sense."""

    @abstractmethod
    def any_training(self, phi: Num, delta: Q, tau1: Num | None, n: int | None = None) -> Training:
        """`training`, whether or not its arguments make sense."""

    @abstractmethod
    def _exploring(self, epsilon: Q, delta: Q) -> Exploring: ...

    @abstractmethod
    def episode_bound(self, epsilon: Q, delta: Q) -> int:
        """The most that a call of LSVEE uses on its good events."""
