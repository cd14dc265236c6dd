"""What the strategy of `race` and its checker say to each other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import Account, S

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


def shown(label: str, value: Any, names: Sequence[str]) -> Any:
    """Name the policies and accounts in a step, and give its bets as numbers."""

    def account(f: int | None, g: int | None) -> str:
        sides = ("V({})", f), ("1 − V({})", g)
        return " + ".join(form.format(names[i]) for form, i in sides if i is not None)

    match label:
        case "leader" | "policy":
            return repr(names[value])
        case "bets":
            return {
                account(*key): f"{bet / S:.4g} that it is over {centre / S:.4g}"
                for key, (centre, bet) in value.items()
            }
        case "won":
            return {account(*key): str(won) for key, won in value.items()}
        case "bounds":
            return {account(*key): part for key, part in value.items()}
        case "outcomes":
            counts = (f"{n} × return {float(r):.4g} with {len(same)} alike" for (r, same), n in value.items())
            return f"{', '.join(counts):.200}"
    return value
