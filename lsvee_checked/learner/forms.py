"""Arguments and results as a user's code may write them, turned into forms that cannot be changed.

The monitor and the caller then get the very same thing, so what is judged is what is used.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from operator import index
from typing import Any

from lsvee_checked.core.contract import Form
from lsvee_checked.errors import UsageError
from lsvee_contracts.betting import Round, Standing
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Listed, Survivors, Trellis, as_survivors, is_subset
from lsvee_contracts.exact import Q, Real, rational
from lsvee_contracts.protocol import Agreement, Certificate, Learned, Trained

LARGEST = 10**30


def as_number(value: object) -> Q:
    if isinstance(value, Real):
        raise UsageError(f"an estimate must be rational, and {value} is not; round it with float()")
    number = rational(value)
    if type(number) is Q and abs(number) > LARGEST:
        raise UsageError("an estimate is past the limit of ±1e30")
    return number


def as_estimates(estimates: Any, F: Survivors, level: int) -> Estimates:
    """`estimates`, a mapping or pairs, for those of F that have one."""
    if type(estimates) is Estimates and (estimates.level == level or F.product is None):
        return estimates
    given: Mapping[int, object] = estimates if isinstance(estimates, Mapping) else dict(estimates)
    have = as_survivors([f for f in F if f in given] if is_subset(F) else (), F)
    by_factor: dict[int, Q] = {}
    for f in have:
        if by_factor.setdefault(F.factor(f, level), value := as_number(given[f])) != value:
            raise UsageError(
                f"on a product class, regressors with the same factor at level {level + 1} need the same "
                "estimate there"
            )
    return Estimates.by_factor(have, level, by_factor)


def _agreement(returned: Any, path: tuple[int, ...], F: Survivors, *_: object) -> Agreement:
    agreed, estimates = returned
    return Agreement(bool(agreed), as_estimates(estimates, F, len(path)))


def _trained(returned: Any, path: tuple[int, ...], F: Survivors, *_: object) -> Trained:
    survivors, estimates = returned
    kept = as_survivors(survivors, F)
    return Trained(kept, as_estimates(estimates, kept, len(path)))


def _learned(returned: Any, F: Survivors, *_: object) -> Learned:
    regressor, survivors = returned
    return Learned(index(regressor), as_survivors(survivors, F))


def _certificate(returned: Any, *_: object) -> Certificate:
    regressor, upper, lower, paths = returned
    return Certificate(index(regressor), as_number(upper), as_number(lower), paths)


def _standing(returned: Any, *_: object) -> Standing:
    if type(returned) is not Standing or type(returned.F) not in (Listed, Trellis):
        raise TypeError("make one with dataclasses.replace, and its survivors with F.keep")
    upper, lower = as_number(returned.upper), as_number(returned.lower)
    return replace(returned, regressor=index(returned.regressor), upper=upper, lower=lower)


def _round(returned: Any, *_: object) -> Round:
    standing, steps, returns = returned
    return Round(_standing(standing), steps, returns)


LEARNED = Form("(regressor, survivors)", _learned)
TRAINED = Form("(survivors, estimates)", _trained)
AGREEMENT = Form("(agreed, estimates)", _agreement)
CERTIFICATE = Form("(regressor, upper, lower, paths)", _certificate)
STANDING = Form("a Standing", _standing)
ROUND = Form("(standing, steps, returns)", _round)
