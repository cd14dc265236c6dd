"""Algorithm 6 and Theorem 4."""

from lsvee_checked.learner.kernels import agree
from lsvee_checked.verification.symbolic.harnesses.shared import Bug, Three, by_regressor, estimated, hold
from lsvee_contracts.claims.consensus import thm4_sound
from lsvee_contracts.claims.pseudocode import consensus_decision
from lsvee_contracts.claims.registry import Check


def decision(estimates: Three, epsilon_test: int, bug: Bug = False) -> Check:
    """CONSENSUS returns true exactly when its estimates are within ε_test.

    post: hold(_)
    """
    agreed = agree(estimates, epsilon_test - 1 if bug else epsilon_test)
    return consensus_decision(agreed, by_regressor(estimates), epsilon_test)


def sound(estimates: Three, values: Three, epsilon_test: int, phi: int, bug: Bug = False) -> Check:
    """Theorem 4 (iii): accepted values are close.

    pre: estimated(estimates, values, phi)
    post: _.holds
    """
    agreed = agree(estimates[:-1] if bug else estimates, epsilon_test)
    return thm4_sound(agreed, by_regressor(values), epsilon_test, phi)
