"""What several harnesses share: the shapes of their arguments, and the premises on them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from lsvee_contracts.claims.consensus import thm4_estimation
from lsvee_contracts.claims.registry import Check, at_most
from lsvee_contracts.claims.td_elim import Root
from lsvee_contracts.exact import Num

Two: TypeAlias = tuple[int, int]
Three: TypeAlias = tuple[int, int, int]
Table: TypeAlias = tuple[Two, Two]
"""By observation, then by action."""


def by_regressor(values: Sequence[Num]) -> dict[int, Num]:
    """Not `dict(...)`, which CrossHair replaces with a slow symbolic map."""
    return {f: values[f] for f in range(len(values))}


def hold(*checks: Check) -> bool:
    """Every check holds, and none merely because its condition did not arise.

    CrossHair turns `all` into one formula, where `and` would branch.
    """
    return not any(check.vacuous for check in checks) and all(check.holds for check in checks)


def estimated(estimates: Sequence[Num], values: Sequence[Num], phi: Num) -> bool:
    """Theorem 4 (i), asked of one regressor at a time, which spares the branches of a maximum."""
    truth = by_regressor(values)
    return hold(*(thm4_estimation({f: estimate}, truth, phi) for f, estimate in enumerate(estimates)))


def with_root(predicate: Callable[[Root], Check], root: int) -> tuple[Check, Num]:
    """A check with `root` standing in for its one square root, and what was under the root."""
    radicands: list[Num] = []

    def stand_in(radicand: Num) -> int:
        radicands.append(radicand)
        return root

    check = predicate(stand_in)
    (radicand,) = radicands
    return check, radicand


def holds_below_root(predicate: Callable[[Root], Check], root: int) -> bool:
    """A premise whose bound grows with a square root: it holds just when it does for some smaller `root`."""
    check, radicand = with_root(predicate, root)
    return hold(check, at_most(0, root), at_most(root * root, radicand))
