"""What passes between the learner, its environment and its subroutines. None of it reveals the truth."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import Q

Path: TypeAlias = tuple[int, ...]
"""Actions from the start. Where transitions are deterministic, a path names a hidden state."""

Observation: TypeAlias = Hashable
Row: TypeAlias = tuple[Q, ...]
"""One regressor's values at one observation, by action."""

ObservationCounts: TypeAlias = Mapping[Observation, int]
TransitionCounts: TypeAlias = Mapping[tuple[Observation, int, Q], int]
"""How often each (observation, action, reward) was drawn."""


class Shape(NamedTuple):
    """The sizes that the learner is told."""

    H: int
    K: int
    M: int
    N: int


class Policy(NamedTuple):
    """π_f: the regressor f, and its action at each observation."""

    regressor: int
    act: Callable[[Observation], int]


class Rollouts(NamedTuple):
    """The summed return of some episodes. `paths()` gives the first few, the same at every call."""

    total: Q
    paths: Callable[[], Sequence[Path]]


class Agreement(NamedTuple):
    """What CONSENSUS returns."""

    agreed: bool
    estimates: Estimates


class Trained(NamedTuple):
    """What TD-ELIM and DFS-LEARN return: the survivors, and their estimates at the path."""

    survivors: Survivors
    estimates: Estimates


class Learned(NamedTuple):
    """What LSVEE and EXPLORE-ON-DEMAND return: the policy's regressor, and the survivors."""

    regressor: int
    survivors: Survivors


class Certificate(NamedTuple):
    """V* ≤ `upper`, and `lower` ≤ the value of `regressor`'s policy, which took the `paths`."""

    regressor: int
    upper: Q
    lower: Q
    paths: Callable[[], Sequence[Path]]


class Stopped(Exception):
    """A loop passed the length that the proof allows it.

    That takes bad luck, a broken assumption or a bug; the contracts say which. The run ends with
    the first of the `survivors`.
    """

    def __init__(self, subroutine: str, limit: int, survivors: Survivors) -> None:
        super().__init__(subroutine, limit, survivors)
        self.subroutine, self.limit, self.survivors = subroutine, limit, survivors

    def __str__(self) -> str:
        unit = "calls" if self.subroutine == "dfs_learn" else "iterations"
        return f"{self.subroutine} needed more than the {self.limit} {unit} that the proof allows"
