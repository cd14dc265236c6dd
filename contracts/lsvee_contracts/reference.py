"""The decisions of Algorithms 6 to 8 as printed. Slow on purpose, and shares no formula with the learner."""

from __future__ import annotations

from collections.abc import Sequence

from lsvee_contracts.exact import Num


def all_within(estimates: Sequence[Num], epsilon_test: Num) -> bool:
    """Algorithm 6's test."""
    return all(abs(a - b) <= epsilon_test for a in estimates for b in estimates)


def squared_loss(samples: Sequence[tuple[Num, Num, Num]]) -> Num:
    """n·R̃(f) of equation 6, from (f(x, a), r, V̂^f(p∘a)) for each episode."""
    return sum((value - reward - child) * (value - reward - child) for value, reward, child in samples)


def filtered(risks: Sequence[Num], margin: Num) -> list[bool]:
    """Equation 6: whether each regressor stays."""
    return [all(risk <= other + margin for other in risks) for risk in risks]


def terminates(estimate: Num, v_star_estimate: Num, epsilon_demand: Num) -> bool:
    """Algorithm 8's test."""
    return bool(-epsilon_demand <= estimate - v_star_estimate <= epsilon_demand)
