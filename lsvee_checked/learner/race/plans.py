"""What the strategy of `race` and its checker say to each other."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import Account

Number = TypeVar("Number", float, int)

Key: TypeAlias = tuple[int | None, int | None]
"""An account. It bounds V(π_f) from below if it is (f, None), 1 − V(π_g) if it is (None, g), and their sum if
it is (f, g). Any policy's episodes may serve (None, g). Only π_f's serve the others."""


class RacePlan(NamedTuple, Generic[Number]):
    """Return `leader` if the bounds allow it. Otherwise play n episodes of `policy` under `bets`.

    Each bet is a centre and a size: floats from the strategy, and multiples of 1/S once they are fixed.
    """

    leader: int
    policy: int
    n: int
    bets: Mapping[Key, tuple[Number, Number]]


class RaceRound(NamedTuple):
    """What each account `won`. `outcomes` counts each return, with the policies that acted alike."""

    policy: int
    outcomes: Mapping[tuple[Q, frozenset[int]], int]
    won: Mapping[Key, Account]
