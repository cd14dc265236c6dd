"""The kernels, broken."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from lsvee_checked.learner import kernels
from lsvee_checked.verification.symbolic.harnesses.equivalence import (
    cells,
    reference_agree,
    reference_passes,
    reference_survive,
    reference_total_risk,
    reference_total_value,
)
from lsvee_checked.verification.symbolic.terms import Table, Three, Two


def agree(estimates: Three, epsilon_test: int) -> bool:
    """Only neighbours are compared.

    post: _ == reference_agree(estimates, epsilon_test)
    """
    return all(kernels.agree(pair, epsilon_test) for pair in pairwise(estimates))


def survive(risks: Three, margin: int) -> list[bool]:
    """The filter is strict: < for ≤.

    post: _ == reference_survive(risks, margin)
    """
    return [risk - min(risks) < margin for risk in risks]


def passes(estimate: int, v_star_estimate: int, epsilon_demand: int) -> bool:
    """The test is one-sided.

    post: _ == reference_passes(estimate, v_star_estimate, epsilon_demand)
    """
    return v_star_estimate - estimate <= epsilon_demand


def total_risk(rows: Table, ahead: Two, rewards: Table) -> Any:
    """The children's estimates are swapped.

    post: _ == reference_total_risk(rows, ahead, rewards)
    """
    return kernels.total_risk(rows, ahead[::-1], cells(rewards))


def total_value(counts: Three, values: Three) -> Any:
    """The counts are ignored.

    post: _ == reference_total_value(counts, values)
    """
    return kernels.total_value([1, 1, 1], values)
