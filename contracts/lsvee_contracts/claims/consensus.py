"""Theorem 4: one call of CONSENSUS."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from lsvee_contracts.claims.registry import HELD, VACUOUS, Check, Kind, claim, errors_at_most, spread_at_most
from lsvee_contracts.exact import Num

ESTIMATION = "thm4.estimation thm3.estimation tight.estimation"


def estimated(call: Any, predicate: Callable[..., Check], radius: Num) -> Check:
    """A good event about estimates, judged on those that the call returned.

    They may be far off by bad luck only if the sample's own means are.
    """
    if call.sample:
        sampled = predicate(call.sample_means, call.values, radius)
        if call.returned_the_means or not sampled.holds:
            return sampled
    returned = predicate(call.estimates, call.values, radius)
    if not call.sample and call.sampled_otherwise:  # whose luck cannot be judged
        return returned
    witness = "the estimates that it returned are off, and no sample of its own is to blame"
    return returned if returned.holds else returned._replace(owed=True, witness=witness)


@claim("thm4.pre", "Theorem 4", Kind.PRECONDITION, on=lambda check, call: check(call.epsilon_test, call.phi))
def threshold(epsilon_test: Num, phi: Num) -> Check:
    """ε_test ≥ 2φ."""
    return HELD if epsilon_test >= 2 * phi else Check(False, epsilon_test, 2 * phi, relation="≥")


@claim(
    "thm4.estimation",
    "Theorem 4 (i)",
    Kind.EVENT,
    premises="delta.earned",
    earlier=ESTIMATION,
    on=lambda check, call: estimated(call, check, call.phi),
)
def thm4_estimation(estimates: Mapping[int, Num], values: Mapping[int, Num], phi: Num) -> Check:
    """|V̂^f(p) − V^f(p)| ≤ φ for every f, from CONSENSUS's sample."""
    return errors_at_most(estimates, values, phi)


@claim(
    "thm4.complete",
    "Theorem 4 (ii)",
    premises="thm4.estimation",
    on=lambda check, call: check(call.agreed, call.values, call.epsilon_test, call.phi),
)
def thm4_complete(agreed: bool, values: Mapping[int, Num], epsilon_test: Num, phi: Num) -> Check:
    """If the true values are within ε_test − 2φ of each other, CONSENSUS returns true."""
    close = spread_at_most(values, epsilon_test - 2 * phi)
    if not close.holds:
        return VACUOUS
    if agreed:
        return HELD
    witness = f"it returned false though the values are within {close.measured} ≤ {close.bound}"
    return Check(False, regressors=close.regressors, witness=witness)


@claim(
    "thm4.sound",
    "Theorem 4 (iii)",
    premises="thm4.estimation",
    on=lambda check, call: check(call.agreed, call.values, call.epsilon_test, call.phi),
)
def thm4_sound(agreed: bool, values: Mapping[int, Num], epsilon_test: Num, phi: Num) -> Check:
    """If CONSENSUS returns true, the true values are within ε_test + 2φ of each other."""
    return spread_at_most(values, epsilon_test + 2 * phi) if agreed else VACUOUS
