"""Cases for the two errata of Appendix A, the lower bounds."""

from __future__ import annotations

from itertools import product

from lsvee_checked.environments.builtin.needle import needle_at
from lsvee_checked.verification.errata.erratum import Assessment, ErratumCase
from lsvee_contracts.claims.exploration import thm1_optimal
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.lower_bounds import arm_mean, thm2
from lsvee_contracts.truth import Truth

_EPSILON = Q(1, 10)


def gap_epsilon(H: int) -> ErratumCase:
    """A.1 needs the best policy to be the only one that is within ε of V*."""
    paths = list(product(range(2), repeat=H))

    def reading(gap: Q) -> Assessment:
        truth = Truth(needle_at(paths[-1], 2, gap, paths))
        good = sum(
            thm1_optimal(truth.v_star[0], truth.policy_value(f), _EPSILON).holds for f in range(len(paths))
        )
        return Assessment(good == 1, f"at gap {gap}, policies within ε of V*: {good} of {len(paths)}")

    return ErratumCase(f"H = {H}, K = 2, ε = {_EPSILON}", reading(_EPSILON), reading(2 * _EPSILON))


def _error(algorithm: tuple[int, ...], best: int) -> Q:
    """The chance of a wrong answer from (the arm pulled, the answer after a 0, the answer after a 1)."""
    arm, after_loss, after_win = algorithm
    win = arm_mean(arm == best, _EPSILON)
    return (1 - win) * (after_loss != best) + win * (after_win != best)


def derandomise(size: int) -> ErratumCase:
    """A seed z fixes a deterministic algorithm. These are all of those that pull one arm."""
    K = size + 1
    errors = [[_error(algorithm, best) for best in range(K)] for algorithm in product(range(K), repeat=3)]
    fixed_first = max(map(min, zip(*errors, strict=True)))
    averaged = min(sum(row, ZERO) / K for row in errors)
    return ErratumCase(
        f"K = {K}, T = 1, ε = {_EPSILON}, all {len(errors)} deterministic algorithms",
        Assessment(
            thm2(fixed_first, 1, K, _EPSILON).holds,
            f"whichever i* is fixed, some algorithm has error {fixed_first}, against 1/3",
        ),
        Assessment(
            thm2(averaged, 1, K, _EPSILON).holds,
            f"averaged over i*, the least error of any algorithm is {averaged}, against 1/3",
        ),
    )
