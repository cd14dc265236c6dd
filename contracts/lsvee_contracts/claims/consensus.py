"""Theorem 4: one call of CONSENSUS."""

from __future__ import annotations

from collections.abc import Mapping

from lsvee_contracts.claims.registry import HELD, VACUOUS, Check, Kind, claim, errors_at_most, spread_at_most
from lsvee_contracts.exact import Num


@claim("thm4.estimation", "Theorem 4 (i)", Kind.EVENT)
def thm4_estimation(estimates: Mapping[int, Num], values: Mapping[int, Num], phi: Num) -> Check:
    """|V̂^f(p) − V^f(p)| ≤ φ for every f, from CONSENSUS's sample."""
    return errors_at_most(estimates, values, phi)


@claim("thm4.complete", "Theorem 4 (ii)", premises="thm4.estimation")
def thm4_complete(agreed: bool, values: Mapping[int, Num], epsilon_test: Num, phi: Num) -> Check:
    """If the true values are within ε_test − 2φ of each other, CONSENSUS returns true."""
    close = spread_at_most(values, epsilon_test - 2 * phi)
    if not close.holds:
        return VACUOUS
    if agreed:
        return HELD
    witness = f"it returned false though the values are within {close.measured} ≤ {close.bound}"
    return Check(False, regressors=close.regressors, witness=witness)


@claim("thm4.sound", "Theorem 4 (iii)", premises="thm4.estimation")
def thm4_sound(agreed: bool, values: Mapping[int, Num], epsilon_test: Num, phi: Num) -> Check:
    """If CONSENSUS returns true, the true values are within ε_test + 2φ of each other."""
    return spread_at_most(values, epsilon_test + 2 * phi) if agreed else VACUOUS
