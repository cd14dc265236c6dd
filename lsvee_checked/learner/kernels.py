"""The learner's arithmetic and its three decisions.

Generic, and free of division, roots and numpy, so that CrossHair and the solvers can run them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from lsvee_contracts.exact import Num


def total_value(counts: Iterable[Num], values: Iterable[Num]) -> Any:
    """n·V̂^f: the sum of f(x, π_f(x)) over the sample."""
    total = 0
    for count, value in zip(counts, values):  # noqa: B905
        total += count * value
    return total


def total_risk(
    rows: Sequence[Sequence[Num]], ahead: Sequence[Num], cells: Iterable[tuple[int, int, Num, Num]]
) -> Any:
    """n·R̃(f) of equation 6, from cells (x, a, r, count), `rows[x][a]` = f(x, a) and V̂^f(p∘a)."""
    total = 0
    for x, a, reward, count in cells:
        residual = rows[x][a] - reward - ahead[a]
        total += residual * residual * count
    return total


def agree(estimates: Sequence[Num], epsilon_test: Num) -> bool:
    """Algorithm 6: every two estimates are within ε_test."""
    return bool(max(estimates) - min(estimates) <= epsilon_test)


def survive(risks: Sequence[Num], margin: Num) -> list[bool]:
    """Equation 6: whether each risk is within the margin of the least."""
    least = min(risks)
    return [margin >= risk - least for risk in risks]


def passes(estimate: Num, v_star_estimate: Num, epsilon_demand: Num) -> bool:
    """Algorithm 8: |V̂(π_f) − V̂*| ≤ ε_demand."""
    return bool(abs(estimate - v_star_estimate) <= epsilon_demand)
