"""The truth at a path. Where moves are random, a path leads to a mixture of states, and D_p is theirs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from lsvee_contracts.estimators import Cell, weighted_sum
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.lazy import once
from lsvee_contracts.model import Move
from lsvee_contracts.protocol import Row
from lsvee_contracts.truth import Truth


def merged(weighted: Iterable[tuple[int, Q]]) -> Move:
    chances: dict[int, Q] = defaultdict(Q)
    for s, chance in weighted:
        chances[s] += chance
    return tuple(sorted(chances.items()))


class PathTruth:
    """`states` are where the path leads, with their chances. `at(states)` finds another such."""

    def __init__(self, truth: Truth, states: Move, at: Callable[[Move], PathTruth]) -> None:
        self._truth, self._at, self.states = truth, at, states
        self.level = truth.problem.states[states[0][0]].level
        self.K = len(truth.problem.actions)
        self.state = states[0][0] if len(states) == 1 else None
        self.v_star: Q = sum([chance * truth.v_star[s] for s, chance in states], ZERO)
        self._sources: dict[int, list[tuple[Q, int, int]]] = {}
        """For each observation, the ways to see it: a chance, a state, and the place among its emissions."""
        for s, chance in states:
            for i, e in enumerate(truth.problem.states[s].emissions):
                self._sources.setdefault(e.observation, []).append((chance * e.probability, s, i))
        self.law = {x: sum([p for p, _, _ in ways], ZERO) for x, ways in self._sources.items()}
        self.support, self.chances = tuple(self._sources), tuple(self.law.values())

    def _given_observation(self, rows: Sequence[Sequence[Row]]) -> list[Row]:
        """Average `rows[s][i]` over the ways to see each observation."""
        means = []
        for ways, chance in zip(self._sources.values(), self.chances, strict=True):
            weights, each = [p / chance for p, _, _ in ways], [rows[s][i] for _, s, i in ways]
            columns = zip(*each, strict=True)
            means.append(each[0] if len(ways) == 1 else tuple(weighted_sum(weights, c) for c in columns))
        return means

    @once
    def q_star(self) -> list[Row]:
        return self._given_observation(self._truth.q_star)

    @once
    def children(self) -> list[PathTruth]:
        """By action; none past the last level."""
        states = self._truth.problem.states
        return [
            self._at(merged((t, chance * p) for s, chance in self.states for t, p in states[s].moves[a]))
            for a in range(len(states[self.states[0][0]].moves))
        ]

    @once
    def mean_rewards(self) -> list[Row]:
        """E[r | x, a]."""
        return self._given_observation(self._truth.mean_rewards)

    @once
    def ideal(self) -> list[Row]:
        """Q*(x, a) − V*(p∘a). It is E[r | x, a] if the path and the action fix the next state."""
        ahead = [child.v_star for child in self.children] or [ZERO] * self.K
        return [tuple(q - v for q, v in zip(row, ahead, strict=True)) for row in self.q_star]

    @once
    def outcomes(self) -> list[Cell]:
        """Every (x, a, r) with its probability under uniform actions. Observations go by position."""
        return [
            (x, a, reward, chance * p / self.K)
            for x, ways in enumerate(self._sources.values())
            for chance, s, i in ways
            for a, law in enumerate(self._truth.problem.states[s].emissions[i].rewards)
            for reward, p in law
        ]

    def _cells(self, rewards: list[Row]) -> list[Cell]:
        """`outcomes`, were the `rewards` at each observation and action certain."""
        rows = enumerate(zip(self.chances, rewards, strict=True))
        return [(x, a, reward, chance / self.K) for x, (chance, row) in rows for a, reward in enumerate(row)]

    @once
    def mean_cells(self) -> list[Cell]:
        return self._cells(self.mean_rewards)

    @once
    def ideal_cells(self) -> list[Cell]:
        return self._cells(self.ideal)

    @once
    def possible(self) -> frozenset[object]:
        """The (x, a, r) that a sample here can hold."""
        return frozenset([(self.support[x], a, r) for x, a, r, _ in self.outcomes])

    @once
    def observable(self) -> frozenset[object]:
        return frozenset(self.support)
