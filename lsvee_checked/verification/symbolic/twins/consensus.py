"""Algorithm 6 and Theorem 4, broken."""

from __future__ import annotations

from lsvee_checked.learner.kernels import agree
from lsvee_checked.verification.symbolic.terms import Three, by_regressor, estimated, hold
from lsvee_contracts.claims.consensus import thm4_complete, thm4_sound
from lsvee_contracts.claims.pseudocode import consensus_decision
from lsvee_contracts.claims.registry import Check


def decision(estimates: Three, epsilon_test: int) -> Check:
    """The test is strict: < for ≤.

    post: hold(_)
    """
    agreed = max(estimates) - min(estimates) < epsilon_test
    return consensus_decision(agreed, by_regressor(estimates), epsilon_test)


def complete(estimates: Three, values: Three, epsilon_test: int, phi: int) -> Check:
    """The test allows for the error of one estimate, not two.

    pre: estimated(estimates, values, phi)
    pre: all(a - b <= epsilon_test - 2 * phi for a in values for b in values)
    post: hold(_)
    """
    return thm4_complete(agree(estimates, epsilon_test - phi), by_regressor(values), epsilon_test, phi)


def sound(estimates: Three, values: Three, epsilon_test: int, phi: int) -> Check:
    """The last regressor is left out of the test.

    pre: estimated(estimates, values, phi)
    post: _.holds
    """
    return thm4_sound(agree(estimates[:-1], epsilon_test), by_regressor(values), epsilon_test, phi)
