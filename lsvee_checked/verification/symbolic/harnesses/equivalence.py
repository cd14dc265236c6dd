"""The learner's kernels against the reference, in pairs that `crosshair diffbehavior` can take.

diffbehavior ignores contracts, and counts a path that it could not follow as exhausted. So each kernel also
states the equality as a postcondition, which is confirmed only if every path was followed.
"""

from __future__ import annotations

from typing import Any

from lsvee_checked.learner import kernels
from lsvee_checked.verification.symbolic.terms import Table, Three, Two
from lsvee_contracts import estimators, reference

COUNTS = {(0, 0): 3, (0, 1): 1, (1, 0): 0, (1, 1): 2}
"""How often each observation and action was drawn. The reference needs a list of episodes."""


def cells(rewards: Table) -> list[estimators.Cell]:
    return [(x, a, rewards[x][a], count) for (x, a), count in COUNTS.items()]


def reference_agree(estimates: Three, epsilon_test: int) -> bool:
    return reference.all_within(estimates, epsilon_test)


def agree(estimates: Three, epsilon_test: int) -> bool:
    """Algorithm 6's test.

    post: _ == reference_agree(estimates, epsilon_test)
    """
    return kernels.agree(estimates, epsilon_test)


def reference_survive(risks: Three, margin: int) -> list[bool]:
    return reference.filtered(risks, margin)


def survive(risks: Three, margin: int) -> list[bool]:
    """Equation 6's filter.

    post: _ == reference_survive(risks, margin)
    """
    return kernels.survive(risks, margin)


def reference_passes(estimate: int, v_star_estimate: int, epsilon_demand: int) -> bool:
    return reference.terminates(estimate, v_star_estimate, epsilon_demand)


def passes(estimate: int, v_star_estimate: int, epsilon_demand: int) -> bool:
    """Algorithm 8's test.

    post: _ == reference_passes(estimate, v_star_estimate, epsilon_demand)
    """
    return kernels.passes(estimate, v_star_estimate, epsilon_demand)


def reference_total_risk(rows: Table, ahead: Two, rewards: Table) -> Any:
    episodes = [(rows[x][a], r, ahead[a]) for x, a, r, _ in cells(rewards) for _ in range(COUNTS[x, a])]
    return reference.squared_loss(episodes)


def total_risk(rows: Table, ahead: Two, rewards: Table) -> Any:
    """Equation 6's squared loss.

    post: _ == reference_total_risk(rows, ahead, rewards)
    """
    return kernels.total_risk(rows, ahead, cells(rewards))


def reference_total_value(counts: Three, values: Three) -> Any:
    """The monitor's sum. The reference's own starts from a gmpy2 zero, which CrossHair cannot follow."""
    return estimators.weighted_sum(counts, values)


def total_value(counts: Three, values: Three) -> Any:
    """The sum behind every estimate.

    post: _ == reference_total_value(counts, values)
    """
    return kernels.total_value(counts, values)
