"""Arguments and results as a user's code may write them, turned into forms that cannot be changed.

The monitor and the caller then get the very same thing, so what is judged is what is used.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import replace
from operator import index
from typing import Any

from lsvee_checked.errors import UsageError
from lsvee_contracts.betting import Round, Standing
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Listed, Survivors, Trellis
from lsvee_contracts.exact import Q, Real, rational
from lsvee_contracts.protocol import Agreement, Certificate, Learned, Trained

LARGEST = 10**30


def as_survivors(members: Iterable[int], like: Survivors) -> Survivors:
    """`members`, of the class that `like` is part of. A set, which has no order, gets the class's."""
    if type(members) is Listed or type(members) is Trellis:
        return members
    listed = tuple(map(index, sorted(members) if isinstance(members, Set) else members))
    if like == listed:
        return like
    return Listed(listed, like.N if isinstance(like, Listed) else like.product.size, like.product)


def is_subset(F: Survivors) -> bool:
    """Whether F has members, each once and each of its class."""
    return bool(F) and (isinstance(F, Trellis) or (len(set(F)) == len(F) and 0 <= min(F) <= max(F) < F.N))


def as_number(value: object) -> Q:
    if isinstance(value, Real):
        raise UsageError(f"an estimate must be rational, and {value} is not; round it with float()")
    number = rational(value)
    if abs(number) > LARGEST:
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


RESULTS: dict[str, tuple[str, Callable[..., Any]]] = {
    "lsvee": ("(regressor, survivors)", _learned),
    "dfs_learn": ("(survivors, estimates)", _trained),
    "consensus": ("(agreed, estimates)", _agreement),
    "td_elim": ("(survivors, estimates)", _trained),
    "explore_on_demand": ("(regressor, survivors)", _learned),
    "certified_search": ("(regressor, survivors)", _learned),
    "certify": ("(regressor, upper, lower, paths)", _certificate),
    **dict.fromkeys(("betting", "eliminate", "bound_optimum", "bound_return"), ("a Standing", _standing)),
    "settle": ("(standing, steps, returns)", _round),
    "strategy": ("a Plan", lambda plan: plan),  # the checker reads it, whoever made it
}
"""For each subroutine: what it returns, and a function of that and of its arguments that gives the form."""
