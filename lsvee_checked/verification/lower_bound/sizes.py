"""The sizes at which the lower bounds are computed: a grid, cut down by the user and by the budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby, product
from typing import NamedTuple, TypeVar

from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.numerals import read_number
from lsvee_checked.verification.lower_bound.best_error import table_size
from lsvee_checked.verification.lower_bound.divergence import algorithms
from lsvee_contracts.exact import Q
from lsvee_contracts.lower_bounds import few_samples

BUDGET = 100_000
MAX_PULLS = 100
_LIMITS = {"K": (2, 10**6), "T": (0, MAX_PULLS), "H": (1, 100), "budget": (1, 10**7)}
_GAP_DIGITS = 30
_LISTED_PULLS = 4
"""Five pulls have 2^31 algorithms, which is past any budget."""

_GAPS = (Q(7, 20), Q(1, 10), Q(1, 20), Q(1, 40))
"""The first is just under √(1/8)."""

Case = TypeVar("Case")


class Listing(NamedTuple):
    T: int
    gap: Q

    def __str__(self) -> str:
        return f"T = {self.T}, ε = {self.gap}"


class Bandit(NamedTuple):
    K: int
    T: int
    gap: Q

    def __str__(self) -> str:
        return f"K = {self.K}, T = {self.T}, ε = {self.gap}"


class NeedleFamily(NamedTuple):
    K: int
    H: int
    gap: Q

    def __str__(self) -> str:
        return f"K = {self.K}, H = {self.H}, ε = {self.gap}"


def covered_pulls(K: int, gap: Q) -> int:
    """The most pulls that Theorem 2 speaks of, or one past the limit if that is fewer."""
    return sum(few_samples(T, K, gap).holds for T in range(1, MAX_PULLS + 2))


def read_gap(value: object) -> Q:
    gap = read_number(value, "gap")
    if not Q(1, 10**6) <= gap < Q(1, 2):
        raise UsageError("gap must be at least 1e-6 and below 1/2")
    if gap.denominator > 10**_GAP_DIGITS:
        raise UsageError(f"gap has a denominator past the limit of 10^{_GAP_DIGITS}")
    return gap


@dataclass(frozen=True)
class Grid:
    """A size that is given replaces that axis of the grid. A case that costs over `budget` is left out."""

    K: int | None = None
    T: int | None = None
    H: int | None = None
    gap: Q | None = None
    budget: int = BUDGET

    def __post_init__(self) -> None:
        for name, (least, most) in _LIMITS.items():
            size = getattr(self, name)
            if size is not None and not (isinstance(size, int) and least <= size <= most):
                raise UsageError(f"{name} must be a whole number from {least} to {most:,}")

    def gaps(self) -> list[Q]:
        return _axis(self.gap, _GAPS)

    def listings(self) -> list[Listing]:
        """List the numbers of pulls and the gaps. A case costs its number of algorithms."""
        grid = [Listing(T, gap) for T in range(1, _LISTED_PULLS + 1) for gap in self.gaps()]
        return self._affordable(grid, lambda case: algorithms(case.T))

    def bandits(self) -> list[Bandit]:
        """List the bandits, by default at the most T that Theorem 2 covers. A case costs its records."""
        grid = [
            Bandit(K, covered_pulls(K, gap) if self.T is None else self.T, gap)
            for K, gap in product(_axis(self.K, (2, 3, 4, 8, 16, 64)), self.gaps())
        ]
        grid = [case for case in grid if case.T <= MAX_PULLS]
        if not grid:
            raise BudgetError(f"Theorem 2 covers more than the limit of {MAX_PULLS} pulls here; give T")
        with_pulls = [case for case in grid if case.T]
        return self._affordable(with_pulls or grid, lambda case: table_size(case.K, case.T))

    def families(self) -> list[NeedleFamily]:
        """List the families. A case costs H steps for each of K^H policies in each of K^H problems."""
        grid = product(_axis(self.K, (2, 3, 4)), _axis(self.H, range(1, 11)), _axis(self.gap, [Q(1, 10)]))
        return self._affordable([NeedleFamily(*case) for case in grid], lambda c: c.H * c.K ** (2 * c.H))

    def _affordable(self, grid: list[Case], cost: Callable[[Case], int]) -> list[Case]:
        costs = {case: cost(case) for case in grid}
        cheapest, most = min(costs, key=costs.__getitem__), _LIMITS["budget"][1]
        if costs[cheapest] > most:
            raise BudgetError(f"{cheapest} needs a budget past the limit of {most:,}")
        if costs[cheapest] > self.budget:
            raise BudgetError(f"{cheapest} needs a budget of {costs[cheapest]}")
        return [case for case in grid if costs[case] <= self.budget]


def _axis(given: Case | None, default: Iterable[Case]) -> list[Case]:
    return list(default) if given is None else [given]


def show_gaps(gaps: Iterable[Q]) -> str:
    return f"ε = {', '.join(map(str, dict.fromkeys(gaps)))}"


def show_listings(cases: list[Listing]) -> str:
    return (
        f"every deterministic algorithm of T ≤ {cases[-1].T} pulls, any K, {show_gaps(c.gap for c in cases)}"
    )


def show_bandits(cases: list[Bandit]) -> str:
    triples = ", ".join(f"({K}, {T}, {gap})" for K, T, gap in cases)
    return f"the best adaptive algorithm at (K, T, ε) = {triples}"


def show_families(cases: list[NeedleFamily]) -> str:
    horizons = {K: [case.H for case in group] for K, group in groupby(cases, lambda case: case.K)}
    parts = [f"K = {K}, H {'≤' if len(Hs) > 1 else '='} {Hs[-1]}" for K, Hs in horizons.items()]
    return f"all K^H problems at {'; '.join(parts)}; {show_gaps(c.gap for c in cases)}"
