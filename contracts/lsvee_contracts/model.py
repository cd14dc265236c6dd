"""A finite problem in rationals: hidden states, what they emit, and a class of regressors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import starmap
from operator import mul
from typing import Any, NamedTuple, TypeAlias, cast

from lsvee_contracts.classes.product import Product
from lsvee_contracts.classes.table import Column
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.problem_text import problem_lines
from lsvee_contracts.protocol import Path, Row, Shape
from lsvee_contracts.regressors import Regressors
from lsvee_contracts.sums import total
from lsvee_contracts.units import UNCHANGED, Units

Reward: TypeAlias = tuple[tuple[Q, Q], ...]
"""Distinct values, each with its positive probability."""

Move: TypeAlias = tuple[tuple[int, Q], ...]
"""Distinct next states, each with its positive probability. The paper assumes that there is one."""

Outcomes: TypeAlias = tuple[tuple[Q, int | None, Q], ...]
"""Distinct (reward, next state), each with its positive probability. The last level leads to None."""


class Emission(NamedTuple):
    """An observation that a state can emit, and each action's reward given both.

    If a reward depends on where its move leads, `joint` has every action's outcomes. `rewards` and the
    state's `moves` are then their marginals.
    """

    observation: int
    probability: Q
    rewards: tuple[Reward, ...]
    joint: tuple[Outcomes, ...] = ()

    def mean_reward(self, action: int) -> Q:
        return total(starmap(mul, self.rewards[action]))


class State(NamedTuple):
    """A hidden state. `level` counts from 0; the last level has no `moves`."""

    name: str
    level: int
    emissions: tuple[Emission, ...]
    moves: tuple[Move, ...]

    def outcomes(self, emission: Emission, action: int) -> Outcomes:
        """What `action` can earn and where it can lead, once this state has shown `emission`."""
        if emission.joint:
            return emission.joint[action]
        move = self.moves[action] if self.moves else ((None, ONE),)
        return tuple((r, target, p * q) for r, p in emission.rewards[action] for target, q in move)


@dataclass(frozen=True, repr=False)
class Problem:
    """States in level order. An episode begins in one of `start`.

    `table[x][f]` is regressor f's row at observation x. If the `regressors` are a `Product`, it holds
    a row for each factor of x's level instead. Each `table[x]` is kept as a `Column`.
    `source` is the file or built-in name that rebuilds the problem on the command line, if any.
    `units` turned the original rewards into these.
    """

    name: str
    actions: tuple[str, ...]
    states: tuple[State, ...]
    observations: tuple[str, ...]
    regressors: tuple[str, ...] | Product
    table: tuple[Sequence[Row], ...]
    source: str | None = field(default=None, compare=False)
    start: Move = ((0, ONE),)
    units: Units = field(default=UNCHANGED, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "table", tuple(map(Column.of, self.table)))

    def column(self, x: int) -> Column:
        """Return `table[x]`, with its arrays."""
        return cast(Column, self.table[x])

    def __repr__(self) -> str:
        return f"<Problem {self.name!r}: {self.shape}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """How Hypothesis and IPython print it."""
        printer.text(repr(self))
        with printer.indent(4):
            for line in problem_lines(self):
                printer.break_()
                printer.text(line)

    @cached_property
    def shape(self) -> Shape:
        widths = Counter(state.level for state in self.states)
        N = self.regressors.size if isinstance(self.regressors, Product) else len(self.regressors)
        return Shape(len(widths), len(self.actions), max(widths.values()), N)

    @cached_property
    def levels(self) -> dict[int, int]:
        """The level of each observation that some state emits."""
        return {e.observation: state.level for state in self.states for e in state.emissions}

    @cached_property
    def parts(self) -> tuple[tuple[tuple[str, ...], tuple[int, ...]], ...]:
        """Names for the rows of `table`, and the observations at which they hold.

        A table of regressors has one such part, and a product has one for each level.
        """
        if not isinstance(self.regressors, Product):
            return ((self.regressors, tuple(range(len(self.observations)))),)
        observations: list[list[int]] = [[] for _ in self.regressors.factors]
        for x, h in sorted(self.levels.items()):
            observations[h].append(x)
        return tuple(zip(self.regressors.factors, map(tuple, observations), strict=True))

    @cached_property
    def reachable(self) -> tuple[int, ...]:
        """The states that some episode can visit, in level order."""
        seen = {s for s, _ in self.start}
        for s, state in enumerate(self.states):
            if s in seen:
                seen.update(target for move in state.moves for target, _ in move)
        return tuple(sorted(seen))

    @cached_property
    def deterministic(self) -> bool:
        """Whether a path names one state."""
        moves = (move for s in self.reachable for move in self.states[s].moves)
        return len(self.start) == 1 and all(len(move) == 1 for move in moves)

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        """Γ(s, a), for deterministic transitions."""
        return tuple(tuple(move[0][0] for move in state.moves) for state in self.states)

    def state_at(self, path: Path) -> int:
        """The state that `path` names, for deterministic transitions."""
        s, children = self.start[0][0], self.children
        for action in path:
            s = children[s][action]
        return s

    def regressor_class(self) -> Regressors:
        """The class alone, which is all that a learner may see."""
        return Regressors(self.regressors, self.table.__getitem__, level=self.levels.__getitem__)

    def describe(self, s: int) -> str:
        return f"state {self.states[s].name!r} of level {self.states[s].level + 1}"
