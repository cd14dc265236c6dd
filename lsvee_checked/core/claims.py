"""The decorators that make a claim of a plain function of a call."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from typing import Any, TypeVar, overload

from lsvee_checked.core.facts import Statement, answer_of, ask
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number
from lsvee_contracts.claims.registry import Check, Claim, Kind, claim_of, statement_of
from lsvee_contracts.exact import Q

__all__ = ["GIVEN", "Statement", "assumption", "claim", "claim_of", "conjecture", "good_event", "several"]

_F = TypeVar("_F", bound=Statement)
_Premises = Iterable[str | Statement]
GIVEN = (Kind.ASSUMPTION, Kind.PRECONDITION, Kind.EVENT)


@overload
def claim(function: _F, /) -> _F: ...
@overload
def claim(*, premises: _Premises = ..., id: str = ..., pseudocode: bool = ...) -> Callable[[_F], _F]: ...
def claim(
    function: Any = None, /, *, premises: _Premises = (), id: str = "", pseudocode: bool = False
) -> Any:
    """Mark a function of a call as a claim, for a contract to require or ensure.

    It returns `at_most(measured, bound)`, a bool, several of those, or None where it claims nothing. When it
    is false it is violated, unless one of its `premises` failed in this call, before it or below it, or the
    contract's own `requires` did. With `pseudocode` it says that the call followed its listing, and can be
    waived for a variant.
    """
    ids, claims = _premises(premises)
    kind = Kind.PSEUDOCODE if pseudocode else Kind.CONCLUSION
    mark = partial(_mark, "claim", id, kind, earlier=ids, rests_on=claims)
    return mark if function is None else mark(function)


@overload
def good_event(subroutine: _F, /) -> _F: ...
@overload
def good_event(
    subroutine: str = ...,
    *,
    share: float | str | Q = ...,
    schedule: str = ...,
    id: str = ...,
    anytime: bool = ...,
) -> Callable[[_F], _F]: ...
def good_event(
    subroutine: Any = None,
    *,
    share: float | str | Q = 1,
    schedule: str = "paper",
    id: str = "",
    anytime: bool = False,
) -> Any:
    """Mark a function of a call as true with probability at least 1 − `share` × the call's δ.

    When it is false it is excused, and so are the claims that name it among their premises. `audit` measures
    how often that happens. With no `subroutine`, a contract attaches it. An event that is `anytime` holds
    at all its calls together with that probability, as by Ville's inequality, so its share counts once.
    """
    if not 0 < (fraction := read_number(share, "share")) <= 1:
        raise UsageError(f"share is the part of the call's δ that the event gets, in (0, 1], and not {share}")
    mark = partial(_mark, share=fraction, anytime=anytime)
    if isinstance(subroutine, str):
        return partial(mark, "conjecture", id, Kind.EVENT, subroutine=subroutine, schedules=(schedule,))
    mark = partial(mark, "claim", id, Kind.EVENT)
    return mark if subroutine is None else mark(subroutine)


def conjecture(
    subroutine: str,
    *,
    schedule: str = "paper",
    without: Iterable[str] = (),
    premises: _Premises | None = None,
) -> Callable[[_F], _F]:
    """Mark a function of a call as a claim about every call of `subroutine`, from outside its contract.

    It is owed only when the assumptions and its `premises` hold, except those that it is claimed `without`.
    Premises are ids, or claims of your own. They default to every precondition and good event of the
    algorithm. `schedule` is the one under which it is searched.
    """
    if not isinstance(subroutine, str):
        raise UsageError('a conjecture names the subroutine that it is about, as in @conjecture("td_elim")')
    ids, claims = _premises(premises)
    mark = partial(
        _mark,
        "conjecture",
        "",
        Kind.CONCLUSION,
        premises=ids,
        rests_on=claims,
        inherits=GIVEN if premises is None else (Kind.ASSUMPTION,),
        without=tuple(several(without, "without")),
        subroutine=subroutine,
        schedules=(schedule,),
    )
    return lambda function: for_crosshair(mark(function), subroutine, schedule)


def for_crosshair(function: _F, subroutine: str, schedule: str = "paper") -> _F:
    """Give `crosshair check`, `watch` or `cover` a contract on the function, if one of them is running."""
    if "crosshair.watcher" in sys.modules:
        plain = import_module("lsvee_checked.verification.symbolic.plain")
        function = plain.offered(function, subroutine, schedule)
    return function


def assumption(function: _F) -> _F:
    """Mark a function of the exact model as an assumption, for a contract to require.

    A problem on which it is false is refused. Without a model, `--assume` takes its name.
    """
    id = _id("assumption", function)
    name = id.partition(".")[2]
    return _mark(
        "assumption", id, Kind.ASSUMPTION, function, of_model=name, on=partial(_of_model, id, function)
    )


def _of_model(id: str, statement: Statement, context: Any) -> Check:
    return answer_of(id, statement, context.model)


def several(items: Any, what: str) -> list[Any]:
    """One id or function, or any number of them, as a list."""
    if isinstance(items, str) or callable(items):
        return [items]
    if not isinstance(items, Iterable | None):
        raise UsageError(f"{what} must be a list, not {items!r:.80}")
    return list(items or ())


def _premises(premises: _Premises | None) -> tuple[tuple[str, ...], tuple[Claim, ...]]:
    """Return the ids of all the premises, and those that were given as functions."""
    named = [p if isinstance(p, str) else claim_of(p) for p in several(premises, "premises")]
    ids = tuple(p if isinstance(p, str) else p.id for p in named)
    return ids, tuple(p for p in named if isinstance(p, Claim))


def _id(prefix: str, function: object) -> str:
    if not inspect.isfunction(function) or len(inspect.signature(function).parameters) != 1:
        raise UsageError("a claim or conjecture must be a function of one argument, the call")
    return f"{prefix}." + re.sub(r"\W", "", function.__name__)


def _mark(prefix: str, id: str, kind: Kind, function: _F, **terms: Any) -> _F:
    usual = _id(prefix, function)
    if id and not re.fullmatch(r"[\w.]+", id):
        raise UsageError(f"an id has only letters, digits, underscores and dots, and {id!r:.80} has more")
    if "claim" in vars(function):
        raise UsageError(f"{function.__name__} is already a claim or conjecture; write one function for each")
    source = "Good event" if kind is Kind.EVENT else prefix.capitalize()
    source = f"Your {source.lower()}" if prefix == "conjecture" else source
    terms.setdefault("on", partial(ask, id or usual, function))
    vars(function)["claim"] = Claim(
        id or usual, source, kind, statement_of(function), function, plain=True, **terms
    )
    return function
