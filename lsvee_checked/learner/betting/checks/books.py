"""The monitor's own copy of a checker's standing."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from lsvee_checked.truth.context import Context
from lsvee_checked.truth.sets import Members
from lsvee_contracts.betting import Standing
from lsvee_contracts.exact import Q

Accounts: TypeAlias = Mapping[int, tuple[int, int]]
Difference: TypeAlias = tuple[object, object]
SAME: Difference = None, None


@dataclass(frozen=True, eq=False)
class MonitorBooks:
    delta: Q
    members: Members
    wealth: list[Any]
    regressor: int
    upper: Q
    lower: Q
    starts: Accounts
    returns: Accounts

    @classmethod
    def of(cls, standing: Standing, context: Context) -> MonitorBooks:
        wealth = [np.array(level, object) for level in standing.wealth]
        accounts = dict(standing.starts), dict(standing.returns)
        bounds = standing.regressor, standing.upper, standing.lower
        return cls(standing.delta, context.members(standing.F), wealth, *bounds, *accounts)

    def reopened(self, delta: Q) -> MonitorBooks:
        """A new checker, which keeps the survivors and the certificate."""
        return replace(self, delta=delta, wealth=[0 * level for level in self.wealth], starts={}, returns={})

    def difference(self, other: MonitorBooks) -> Difference:
        """The first entry in which the two differ, as each has it."""
        if not self.members.same(other.members) and (self.members.F or other.members.F):
            return {"survivors": self.members}, {"survivors": other.members}
        for h, (mine, theirs) in enumerate(zip(self.wealth, other.wealth, strict=True)):
            if wrong := np.flatnonzero(mine != theirs).tolist():
                what = f"2⁵² × the log wealth of pair {wrong[0]} of level {h + 1}"
                return {what: mine[wrong[0]]}, {what: theirs[wrong[0]]}
        for name in ("starts", "returns"):
            mine, theirs = getattr(self, name), getattr(other, name)
            for key in mine | theirs if mine != theirs else ():
                if mine.get(key) != theirs.get(key):
                    return {f"{name}[{key}]": mine.get(key)}, {f"{name}[{key}]": theirs.get(key)}
        if list(self.returns) != list(other.returns):
            return {"order of returns": list(self.returns)}, {"order of returns": list(other.returns)}
        for name in ("delta", "upper", "lower", "regressor"):
            if getattr(self, name) != getattr(other, name):
                return {name: str(getattr(self, name))}, {name: str(getattr(other, name))}
        return SAME
