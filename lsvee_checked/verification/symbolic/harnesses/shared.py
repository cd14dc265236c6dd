"""What several harnesses share: the shapes of their arguments, and the premises on them."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from lsvee_contracts.claims.consensus import thm4_estimation
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.exact import Num

Bug: TypeAlias = Literal[False]
"""CrossHair leaves it off. A harness's twin is the same function with `bug=True`."""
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
