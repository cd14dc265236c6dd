"""What passes between a strategy and the checker of `betting`. Levels count from 0."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.episodes import Detour
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.protocol import Observation, Shape
from lsvee_contracts.schedules.betting import Account

Integers: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]


class Bets(NamedTuple):
    """The bets of one level, with a row for each of `F.pairs(h)`.

    At (x, a), a pair whose first factor is f bets `weights` · (1, 1[a = π_f(x)], f(x, a)). If
    (the number of x, a) is among the `cells`, it adds that column of `stakes`. Only an observation from
    an earlier round has a number: which new one comes first may depend on how the round turns out.
    """

    weights: ArrayLike
    cells: Sequence[tuple[int, int]] = ()
    stakes: ArrayLike | None = None


class Plan(NamedTuple):
    """A strategy's move: play π of `regressor` for some `episodes`, and for more with `detours`.

    `bets` has the bets of some levels. `on_start` is a row (centre, bet) for each of `F.nodes(0)`, and
    wins when max f(x₁, ·) is below the centre. `on_return` wins when the return is above its centre.
    """

    regressor: int
    episodes: int
    detours: Mapping[tuple[int, int], int] = {}
    bets: Mapping[int, Bets] = {}
    on_start: ArrayLike | None = None
    on_return: tuple[float, float] = (0, 0)


class Steps(NamedTuple):
    """The distinct steps (x, a, r, x′) of one level in one round.

    Step i went from observation `x[i]` of this level to `after[i]` of the next. It came up `times[i]`
    times. `values[x, factor, a]` is a live factor's prediction. `numbers[x]` names the observation in
    every round, or is −1 once there are too many.
    """

    numbers: Integers
    values: NDArray[Any]
    x: Integers
    action: Integers
    reward: NDArray[Any]
    after: Integers
    times: Integers


@dataclass
class Position:
    """All that a strategy is given. It is a copy, in floats, and changing it changes nothing.

    `wealth[h]` has a logarithm for each of `F.pairs(h)`, which goes at `threshold`. `uppers` has a bound on
    E max f(x₁, ·) for each of `F.nodes(0)`. `steps` and `returns` are those of the last round. `memory`
    is the strategy's own, and comes back in the next position. `accuracy` is the gap that can always be
    certified: ε, unless the misspecification forbids that.
    """

    shape: Shape
    epsilon: float
    delta: float
    misspecification: float
    accuracy: float
    F: Survivors
    wealth: list[Floats]
    threshold: float
    uppers: Floats
    upper: float
    lower: float
    steps: list[Steps]
    returns: dict[float, int]
    memory: dict[Any, Any]


class FixedBets(NamedTuple):
    """`Bets` in integers. `cells` gives a column of `stakes`, whose last column is 0.

    `observations` are those that had a number when the bets were fixed, in the order of their numbers.
    """

    weights: Integers
    cells: Mapping[tuple[int, int], int]
    stakes: Integers
    observations: tuple[Observation, ...]


class FixedPlan(NamedTuple):
    """The checker's own copy of a `Plan`, in integers. `on_start` has a row for every first factor."""

    regressor: int
    counts: Mapping[Detour | None, int]
    bets: Mapping[int, FixedBets]
    on_start: Integers
    on_return: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Standing:
    """A checker's state: with probability 1 − `delta`, V* ≤ `upper` and `lower` ≤ V(π of `regressor`).

    `wealth[h]` has a logarithm for each of `F.pairs(h)`, in Python integers. `starts` has an account for
    each first factor, and `returns` one for each regressor, in the order in which they were opened.
    """

    delta: Q
    F: Survivors
    wealth: tuple[NDArray[np.object_], ...]
    regressor: int
    upper: Q = ONE
    lower: Q = ZERO
    starts: Mapping[int, Account] = field(default_factory=dict)
    returns: Mapping[int, Account] = field(default_factory=dict)

    @property
    def refuted(self) -> bool:
        """The data contradict the class."""
        return not self.F or self.lower > self.upper

    @property
    def gap(self) -> Q:
        return self.upper - self.lower

    def closed(self, accuracy: Q) -> bool:
        """Whether there is an answer: a gap of at most `accuracy`, or a refutation."""
        return self.refuted or self.gap <= accuracy


class Round(NamedTuple):
    """What `settle` returns: the new standing, and what was played. `returns` leaves out the detours."""

    standing: Standing
    steps: list[Steps]
    returns: Mapping[int, int]
