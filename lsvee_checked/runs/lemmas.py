"""The decorators with which users state their own claims."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from lsvee_checked.errors import UsageError
from lsvee_checked.monitor.conjectures import GIVEN, Conjecture, Statement, conjecture_of
from lsvee_checked.numerals import read_number
from lsvee_checked.runs.algorithms import ALGORITHMS, algorithm_named
from lsvee_contracts.exact import Q

_Function = TypeVar("_Function", bound=Statement)


def conjecture(
    subroutine: str,
    *,
    schedule: str = "paper",
    without: Iterable[str] = (),
    premises: Iterable[str | Statement] | None = None,
) -> Callable[[_Function], _Function]:
    """Mark a function of `Facts` as a claim about every call of `subroutine`.

    It returns `at_most(measured, bound)`, a bool, several of those, or None where it claims nothing. It is
    owed only when the assumptions and its `premises` hold, except those that it is claimed `without`.
    Premises are ids, or good events and conjectures of your own. They default to every precondition and
    good event of the paper. `schedule` is the one under which it is searched.
    """
    claims = algorithm_named(schedule).claims
    given = [id for id, claim in claims.items() if claim.kind in GIVEN]
    dropped = tuple(several(without, "without"))
    for id in dropped:
        if id not in given:
            raise UsageError(f"{id!r} is not a premise; these are: {', '.join(given)}")
    named = [p if isinstance(p, str) else conjecture_of(p) for p in several(premises, "premises")]
    for premise in named:
        if isinstance(premise, str) and premise not in claims:
            raise UsageError(f"there is no claim {premise!r} under {schedule}; `lsvee explain` lists them")
    return _marker(subroutine, schedule, without=dropped, premises=None if premises is None else tuple(named))


def good_event(
    subroutine: str, *, share: float | str | Q = 1, schedule: str = "paper"
) -> Callable[[_Function], _Function]:
    """Mark a function of `Facts` as true of a call with probability at least 1 − `share` × the call's δ.

    When it is false it is excused, and so are the conjectures that name it among their premises.
    `audit` measures how often that happens.
    """
    if not 0 < (fraction := read_number(share, "share")) <= 1:
        raise UsageError(f"share is the part of the call's δ that the event gets, in (0, 1], and not {share}")
    algorithm_named(schedule)
    return _marker(subroutine, schedule, share=fraction)


def several(items: Any, what: str) -> list[Any]:
    """One id or function, or any number of them, as a list."""
    if isinstance(items, str) or callable(items):
        return [items]
    if not isinstance(items, Iterable | None):
        raise UsageError(f"{what} must be a list, not {items!r:.80}")
    return list(items or ())


def _marker(subroutine: str, schedule: str, **terms: Any) -> Callable[[_Function], _Function]:
    known = dict.fromkeys(name for algorithm in ALGORITHMS.values() for name in algorithm.subroutines)
    if not isinstance(subroutine, str) or subroutine not in known:
        raise UsageError(f"a conjecture is about one of {', '.join(known)}, not {subroutine!r:.80}")

    def mark(function: _Function) -> _Function:
        if not inspect.isfunction(function) or len(inspect.signature(function).parameters) != 1:
            raise UsageError("a conjecture must be a function of one argument, the call")
        if "conjecture" in vars(function):
            raise UsageError(f"{function.__name__} is already a conjecture; write one function for each")
        id = "conjecture." + re.sub(r"\W", "", function.__name__)
        vars(function)["conjecture"] = Conjecture(id, function, subroutine, schedule, **terms)
        return function

    return mark
