"""Algorithms 4 to 8, line by line, on lists of episodes. Slow on purpose, and shares no formula.

Each function departs from the print only where a comment names a repair in proofs_notes/errata.md.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from lsvee_contracts.classes.survivors import Listed
from lsvee_contracts.exact import ZERO, Num, Q, ceil, log, sqrt
from lsvee_contracts.protocol import Observation, Path, Row, Shape, Stopped
from lsvee_contracts.reference import all_within, filtered, squared_loss, terminates

Survivors: TypeAlias = tuple[int, ...]
Estimates: TypeAlias = dict[int, Q]
Agreement: TypeAlias = tuple[bool, Estimates]
Trained: TypeAlias = tuple[Survivors, Estimates]
Learned: TypeAlias = tuple[int, Survivors]


class Episodes(Protocol):
    """Explicit samples, one entry an episode."""

    def observations(self, path: Path, n: int) -> Sequence[Observation]: ...
    def transitions(self, path: Path, n: int) -> Sequence[tuple[Observation, int, Q]]: ...
    def trajectories(self, f: int, n: int) -> Sequence[tuple[Path, Q]]: ...


@dataclass
class Reference:
    """`predict(x)[f]` is f(x, ·). `size` maps a sample size to the one drawn, which must be small."""

    shape: Shape
    predict: Callable[[Observation], Sequence[Row]]
    episodes: Episodes
    size: Callable[[int], int]
    _searches: int = 0

    def lsvee(self, F: Survivors, epsilon: Q, delta: Q) -> Learned:
        """Algorithm 4."""
        F, estimates = self.dfs_learn((), F, epsilon, delta / 2)
        return self.explore_on_demand(F, estimates[F[0]], epsilon, delta / 2)

    def dfs_learn(self, p: Path, F: Survivors, epsilon: Q, delta: Q, nested: bool = False) -> Trained:
        """Algorithm 5."""
        H, K, M, _ = self.shape
        self._searches = self._searches + 1 if nested else 1
        if self._searches > M * H:  # any-execution
            raise Stopped("dfs_learn", M * H, Listed(F, self.shape.N))
        phi = epsilon / (320 * H**2 * sqrt(K))
        epsilon_test = 20 * (H - len(p) - Q(5, 4)) * sqrt(K) * phi
        children: list[Estimates] = []
        for a in range(K):
            if len(p) == H - 1:  # no-base-case
                children.append(dict.fromkeys(F, ZERO))
                continue
            agreed, estimates = self.consensus((*p, a), F, epsilon_test, phi, delta / 2 / (M * K * H))
            if not agreed:
                F, estimates = self.dfs_learn((*p, a), F, epsilon, delta, nested=True)
            children.append(estimates)
        return self.td_elim(p, F, children, phi, delta / 2 / (M * H))

    def consensus(self, p: Path, F: Survivors, epsilon_test: Num, phi: Num, delta: Q) -> Agreement:
        """Algorithm 6."""
        n_test = self.size(ceil(2 * log(2 * self.shape.N / delta) / (phi * phi)))
        estimates = self._estimates(F, self.episodes.observations(p, n_test))
        return all_within(list(estimates.values()), epsilon_test), estimates

    def td_elim(
        self, p: Path, F: Survivors, children: Sequence[Mapping[int, Q]], phi: Num, delta: Q
    ) -> Trained:
        """Algorithm 7."""
        N = self.shape.N
        n_train = self.size(ceil(24 * log(4 * N / delta) / (phi * phi)))
        sample = self.episodes.transitions(p, n_train)
        risks = [
            squared_loss([(self.predict(x)[f][a], r, children[a][f]) for x, a, r in sample]) / n_train
            for f in F
        ]
        stays = filtered(risks, 2 * phi * phi + 22 * log(2 * N / delta) / n_train)
        F = tuple(f for f, stay in zip(F, stays, strict=True) if stay)
        return F, self._estimates(F, [x for x, _, _ in sample])

    def explore_on_demand(self, F: Survivors, v_star_estimate: Q, epsilon: Q, delta: Q) -> Learned:
        """Algorithm 8."""
        H, _, M, _ = self.shape
        n1 = self.size(ceil(32 * log(6 * M * H / delta) / epsilon**2))
        n2 = self.size(ceil(8 * log(3 * M * H / delta) / epsilon))
        for _ in range(M * H):  # any-execution
            f = F[0]
            trajectories = self.episodes.trajectories(f, n1)
            if terminates(sum((total for _, total in trajectories), ZERO) / n1, v_star_estimate, epsilon / 2):
                return f, F
            for path, _ in trajectories[:n2]:
                for length in range(1, H):  # untrained-root
                    F, _ = self.dfs_learn(path[:length], F, epsilon, delta / (3 * M * H**2 * n2))
        raise Stopped("explore_on_demand", M * H, Listed(F, self.shape.N))

    def _estimates(self, F: Survivors, observations: Sequence[Observation]) -> dict[int, Q]:
        return {f: sum((max(self.predict(x)[f]) for x in observations), ZERO) / len(observations) for f in F}
