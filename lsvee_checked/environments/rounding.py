"""What input written in floats is allowed for its rounding. Every adjustment comes with a notice."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from lsvee_checked.environments.document import JsonFloat
from lsvee_checked.environments.rewards import with_rewards
from lsvee_checked.errors import Notice, UsageError
from lsvee_checked.numerals import read_number, show
from lsvee_contracts.assumptions import best_episode
from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Row
from lsvee_contracts.truth import Truth

FLOAT64_ALLOWANCE = Q(1, 10**12)
"""The allowance of float64, and of numbers whose type is not known."""

_NARROW: dict[type, Q] = {np.float32: Q(1, 10**6), np.float16: Q(1, 125)}
"""About eight units in the last place of 1."""

_MOST = Q(1, 100)


def allowance(types: Iterable[type], steps: int = 1) -> Q:
    """Bound the rounding of a number near 1 that was worked out in these types, in so many `steps`."""
    narrow = max((_NARROW.get(kind, ZERO) for kind in types), default=ZERO)
    return max(FLOAT64_ALLOWANCE, min(_MOST, narrow * max(ONE, Q(steps, 8))))


def clipped(value: Q) -> Q:
    return ZERO if value < ZERO else ONE if value > ONE else value


def shortened(row: Row) -> Row:
    """Cut a row to 30 decimals, which is far within the allowance."""
    return tuple(Q(value.numerator * 10**30 // value.denominator, 10**30) for value in row)


def substituted(problem: Problem, old: Mapping[int, Row], new: Mapping[int, Row]) -> Problem:
    """Give the `new` rows to each regressor or factor that has the `old` ones."""
    table = list(problem.table)
    for names, observations in problem.parts:
        seen = [x for x in observations if x in old]
        equal = {i for i in range(len(names)) if all(table[x][i] == old[x] for x in seen)}
        for x in seen:
            table[x] = tuple(new[x] if i in equal else row for i, row in enumerate(table[x]))
    return replace(problem, table=tuple(table))


def notify(what: str, size: Q, places: list[str]) -> None:
    """Warn of an adjustment. `what` has a {} for the `size` of the allowance."""
    more = f" and {len(places) - 1} more" if len(places) > 1 else ""
    where = f": {places[0]}{more}" if places else ""
    warnings.warn(what.format(f"{float(size):.2g}") + where, Notice, stacklevel=3)


def _any_float(types: Iterable[type]) -> bool:
    return any(issubclass(kind, float | np.floating | JsonFloat) for kind in types)


@dataclass
class Rounding:
    """The types in which one problem's numbers came. With `exact`, nothing is allowed."""

    exact: bool = False
    probabilities: set[type] = field(default_factory=set)
    rewards: set[type] = field(default_factory=set)
    predictions: set[type] = field(default_factory=set)
    below_zero: Q = ZERO
    sums: dict[str, Q] = field(default_factory=dict)
    """By its place, what each law summed to that had to be rescaled."""

    def reward(self, value: object) -> Q:
        self.rewards.add(type(value))
        return read_number(value)

    def probability(self, value: object, kind: type | None = None) -> Q:
        """`kind` is the type that `value` came in, if that is not its own."""
        self.probabilities.add(kind := kind or type(value))
        number = read_number(value)
        if number >= 0:
            return number
        if self.exact or not _any_float([kind]) or -number > allowance([kind]):
            raise UsageError(f"a probability cannot be negative, and this is {value}")
        self.below_zero = max(self.below_zero, allowance([kind]))
        return ZERO

    def check_sums(self) -> None:
        """Refuse a sum further from 1 than rounding explains, once every probability has been read."""
        size = ZERO if self.exact else allowance(self.probabilities)
        for place, whole in self.sums.items():
            if abs(whole - 1) > size:
                raise UsageError(f"{place}: the probabilities sum to {show(whole, 17)}, not 1")
        if self.sums:
            notify("probabilities within {} of summing to 1 were rescaled", size, list(self.sums))

    def settle(self, problem: Problem) -> Problem:
        """Move into [0, 1], or onto Q*, each number that only rounding keeps from being there."""
        if self.exact:
            return problem
        if self.below_zero:
            notify("a probability within {} below 0 is taken as 0", self.below_zero, [])
        H = problem.shape.H
        if _any_float(self.rewards):
            problem = _bound_rewards(problem, allowance(self.rewards))
        if not problem.regressors:
            return problem
        problem = _snap(problem, allowance(self.probabilities | self.rewards | self.predictions, H))
        if _any_float(self.predictions):
            problem = _bound_predictions(problem, allowance(self.predictions, H))
        return problem


def _bound_rewards(problem: Problem, size: Q) -> Problem:
    laws = (law for state in problem.states for e in state.emissions for law in e.rewards)
    if any(-size <= reward < 0 for law in laws for reward, _ in law):
        notify("a reward within {} below 0 is taken as 0", size, [])
        problem = with_rewards(problem, lambda reward: ZERO if -size <= reward < 0 else reward)
    most, _ = best_episode(problem)
    if 1 < most <= 1 + size:
        notify("rewards that total within {} above 1 were rescaled to total 1", size, [])
        problem = with_rewards(problem, lambda reward: reward / most)
    return problem


def _bound_predictions(problem: Problem, size: Q) -> Problem:
    strays = {v for x in range(len(problem.table)) for v in problem.column(x).values if not ZERO <= v <= ONE}
    if not strays or min(strays) < -size or max(strays) > 1 + size:
        return problem
    notify("a prediction within {} outside [0, 1] is taken as 0 or 1", size, [])
    table = tuple(tuple(tuple(map(clipped, row)) for row in rows) for rows in problem.table)
    return replace(problem, table=table)


def _snap(problem: Problem, size: Q) -> Problem:
    """Take as Q* whatever is within float64's allowance of it; or, if nothing is, within `size`."""
    best, table, taken, used = Truth(problem).q_star_rows, list(problem.table), list[str](), FLOAT64_ALLOWANCE
    for names, observations in problem.parts:
        seen = [x for x in observations if x in best]
        for limit in sorted({FLOAT64_ALLOWANCE, size}):
            marks = [problem.column(x).near(best[x], limit) for x in seen]
            near = np.flatnonzero(np.all(marks, axis=0)).tolist()
            if near:
                break
        if moved := {i for i in near if any(table[x][i] != best[x] for x in seen)}:
            taken, used = taken + [repr(names[i]) for i in sorted(moved)], max(used, limit)
            for x in seen:
                table[x] = tuple(best[x] if i in moved else row for i, row in enumerate(table[x]))
    if not taken:
        return problem
    what = "factor" if isinstance(problem.regressors, Product) else "regressor"
    notify(f"a {what} within {{}} of Q* is taken as Q*", used, taken)
    return replace(problem, table=tuple(table))
