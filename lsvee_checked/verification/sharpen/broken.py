"""The value nearest a sound one at which `falsify` finds a counterexample."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from lsvee_checked.verification.falsify.storage import Counterexample
from lsvee_checked.verification.sharpen.bisection import farthest
from lsvee_contracts.exact import Q

_PRECISION = Q(1, 50)


class Searcher(Protocol):
    def __call__(self, value: Q, shrink: bool) -> Counterexample | None: ...


class Broken(NamedTuple):
    """`unbroken` is the nearest value at which nothing was found."""

    value: Q
    counterexample: Counterexample
    unbroken: Q


def nearest_broken(search: Searcher, sound: Q, ladder: Iterable[Q]) -> Broken | None:
    """Go down the `ladder`, away from `sound`, until a value breaks; then bisect back."""
    found: dict[Q, Counterexample | None] = {sound: None}

    def breaks(value: Q) -> bool:
        found[value] = search(value, shrink=False)
        return found[value] is not None

    for rung in ladder:
        if breaks(rung):
            value = farthest(breaks, rung, sound, _PRECISION)
            beyond = [v for v, case in found.items() if case is None and (v > value) == (sound > rung)]
            case = search(value, shrink=True) or found[value]
            assert case is not None
            return Broken(value, case, min(beyond, key=lambda v: abs(v - value)))
        sound = rung
    return None
