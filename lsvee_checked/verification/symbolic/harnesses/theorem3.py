"""Theorem 3's bias. `rate` is log(2N/δ)/n, which is at most the log(4N/δ)/n of n_train."""

from lsvee_checked.verification.symbolic.harnesses.shared import Bug, hold
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.claims.td_elim import lemma4, thm3_bias
from lsvee_contracts.schedules.paper import PRINTED, n_train


def bias(f: Ratio, g: Ratio, sqrt_k: Ratio, phi: Ratio, tau1: Ratio, rate: Ratio, bug: Bug = False) -> Check:
    """Lemma 4 and n_train give equation 7, for two regressors with the values f and g.

    pre: sqrt_k >= 1 and phi > 0 and tau1 >= 0 and 0 < rate * n_train(PRINTED, phi, 1) <= 1
    pre: hold(lemma4({0: f, 1: g}, phi, sqrt_k, tau1, rate))
    post: hold(_)
    """
    return thm3_bias({0: f, 1: g}, phi, sqrt_k * 3 / 4 if bug else sqrt_k, tau1)
