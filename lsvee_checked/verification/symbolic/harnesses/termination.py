"""Algorithm 8's test."""

from lsvee_checked.learner.kernels import passes
from lsvee_checked.verification.symbolic.harnesses.shared import Bug, hold
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_contracts.claims import exploration
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.schedules.paper import PRINTED, epsilon_demand


def lemma6(
    estimate: Ratio, value: Ratio, v_star_estimate: Ratio, v_star: Ratio, epsilon: Ratio, bug: Bug = False
) -> Check:
    """A policy that passes is ε-optimal.

    pre: epsilon > 0 and hold(exploration.thm6_event(estimate, value, epsilon))
    pre: hold(exploration.thm6_pre(v_star_estimate, v_star, epsilon, True, True))
    post: _.holds
    """
    passed = passes(estimate, v_star_estimate, epsilon if bug else epsilon_demand(PRINTED, epsilon))
    return exploration.lemma6(passed, v_star, value, epsilon)
