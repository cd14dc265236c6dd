"""The learner's kernels against the reference."""

from itertools import pairwise
from typing import Any

from lsvee_checked.learner import kernels
from lsvee_checked.verification.symbolic.harnesses.shared import Bug, Table, Three, Two
from lsvee_contracts import estimators, reference

COUNTS = {(0, 0): 3, (0, 1): 1, (1, 0): 0, (1, 1): 2}
"""How often each observation and action was drawn."""
EPISODES = [cell for cell, count in COUNTS.items() for _ in range(count)]


def agree(estimates: Three, epsilon_test: int, bug: Bug = False) -> bool:
    """Algorithm 6's test.

    post: _ == reference.all_within(estimates, epsilon_test)
    """
    return all(kernels.agree(some, epsilon_test) for some in (pairwise(estimates) if bug else [estimates]))


def survive(risks: Three, margin: int, bug: Bug = False) -> list[bool]:
    """Equation 6's filter.

    post: _ == reference.filtered(risks, margin)
    """
    return kernels.survive(risks, margin - 1 if bug else margin)


def passes(estimate: int, v_star_estimate: int, epsilon_demand: int, bug: Bug = False) -> bool:
    """Algorithm 8's test.

    post: _ == reference.terminates(estimate, v_star_estimate, epsilon_demand)
    """
    return kernels.passes(
        min(estimate, v_star_estimate) if bug else estimate, v_star_estimate, epsilon_demand
    )


def total_risk(rows: Table, ahead: Two, rewards: Table, bug: Bug = False) -> Any:
    """Equation 6's squared loss.

    post: _ == reference.squared_loss([(rows[x][a], rewards[x][a], ahead[a]) for x, a in EPISODES])
    """
    cells = [(x, a, rewards[x][a], count) for (x, a), count in COUNTS.items()]
    return kernels.total_risk(rows, ahead[::-1] if bug else ahead, cells)


def total_value(counts: Three, values: Three, bug: Bug = False) -> Any:
    """The sum behind every estimate.

    post: _ == estimators.weighted_sum(counts, values)
    """
    return kernels.total_value((1, 1, 1) if bug else counts, values)
