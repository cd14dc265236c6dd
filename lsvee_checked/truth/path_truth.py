"""The truth at a path. Where moves are random, a path leads to a mixture of states, and D_p is theirs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from lsvee_contracts.estimators import Cell, weighted_sum
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.model import Move
from lsvee_contracts.protocol import Row
from lsvee_contracts.truth import Truth


def merged(weighted: Iterable[tuple[int, Q]]) -> Move:
    chances: dict[int, Q] = defaultdict(Q)
    for s, chance in weighted:
        chances[s] += chance
    return tuple(sorted(chances.items()))


class Emitted(NamedTuple):
    """One observation of D_p: its probability, and by action each reward's chance and Q*."""

    probability: Q
    rewards: list[dict[Q, Q]]
    q_star: Row


class PathTruth:
    """`states` are where the path leads, with their chances. `at(states)` finds another such."""

    def __init__(self, truth: Truth, states: Move, at: Callable[[Move], PathTruth]) -> None:
        self._truth, self._at, self.states = truth, at, states
        self.level = truth.problem.states[states[0][0]].level
        self.K = len(truth.problem.actions)
        self.state = states[0][0] if len(states) == 1 else None
        self.v_star: Q = weighted_sum((p for _, p in states), (truth.v_star[s] for s, _ in states))
        self.identities: dict[object, bool] = {}
        """Whether each predicate that states an identity has held here, term by term."""

    @cached_property
    def emitted(self) -> dict[int, Emitted]:
        parts = defaultdict(list)
        for s, chance in self.states:
            for e, q_star in zip(self._truth.problem.states[s].emissions, self._truth.q_star[s], strict=True):
                parts[e.observation].append((chance * e.probability, e.rewards, q_star))
        emitted = {}
        for x, sources in parts.items():
            total = sum((chance for chance, _, _ in sources), ZERO)
            rewards, row = [defaultdict[Q, Q](Q) for _ in range(self.K)], [ZERO] * self.K
            for chance, laws, q_star in sources:
                share = chance / total
                for a, law in enumerate(laws):
                    row[a] += share * q_star[a]
                    for reward, p in law:
                        rewards[a][reward] += share * p
            emitted[x] = Emitted(total, list(map(dict, rewards)), tuple(row))
        return emitted

    @cached_property
    def support(self) -> tuple[int, ...]:
        return tuple(self.emitted)

    @cached_property
    def chances(self) -> tuple[Q, ...]:
        return tuple(e.probability for e in self.emitted.values())

    @cached_property
    def q_star(self) -> list[Row]:
        return [e.q_star for e in self.emitted.values()]

    @cached_property
    def children(self) -> list[PathTruth]:
        """By action; none past the last level."""
        states = self._truth.problem.states
        return [
            self._at(merged((t, chance * p) for s, chance in self.states for t, p in states[s].moves[a]))
            for a in range(len(states[self.states[0][0]].moves))
        ]

    @cached_property
    def mean_rewards(self) -> list[Row]:
        """E[r | x, a]."""
        return [tuple(weighted_sum(law, law.values()) for law in e.rewards) for e in self.emitted.values()]

    @cached_property
    def ideal(self) -> list[Row]:
        """Q*(x, a) − V*(p∘a). It is E[r | x, a] if the path and the action fix the next state."""
        ahead = [child.v_star for child in self.children] or [ZERO] * self.K
        return [tuple(q - v for q, v in zip(row, ahead, strict=True)) for row in self.q_star]

    @cached_property
    def outcomes(self) -> list[Cell]:
        """Every (x, a, r) with its probability under uniform actions. Observations go by position."""
        return [
            (x, a, reward, e.probability * p / self.K)
            for x, e in enumerate(self.emitted.values())
            for a, law in enumerate(e.rewards)
            for reward, p in law.items()
        ]

    def cells(self, rewards: list[Row]) -> list[Cell]:
        """`outcomes`, were the `rewards` at each observation and action certain."""
        rows = enumerate(zip(self.chances, rewards, strict=True))
        return [(x, a, reward, chance / self.K) for x, (chance, row) in rows for a, reward in enumerate(row)]

    @cached_property
    def mean_cells(self) -> list[Cell]:
        return self.cells(self.mean_rewards)

    @cached_property
    def possible(self) -> frozenset[object]:
        """The observations, and the (x, a, r), that a sample here can hold."""
        return frozenset((self.support[x], a, r) for x, a, r, _ in self.outcomes).union(self.support)
