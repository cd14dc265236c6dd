"""What a claim is, and what evaluating one gives."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, ValuesView
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from enum import StrEnum
from types import MethodType
from typing import Any, TypeAlias, TypeVar

from lsvee_contracts.errors import UsageError
from lsvee_contracts.exact import Num, Q, Real, Symbolic, is_rounded

PAPER = ("paper",)
TIGHT = ("tight", "adaptive")
"""`adaptive` shares TD-ELIM's analysis with `tight`, and falls back on the whole of it."""
ADAPTIVE = ("adaptive",)
EVERY = PAPER + TIGHT
"""Every schedule of LSVEE's subroutines."""
BETTING = ("betting",)


class Kind(StrEnum):
    ASSUMPTION = "assumption"
    """Given by the user. When false, it is excused."""
    EVENT = "good event"
    """True with high probability. When false, it is excused."""
    PRECONDITION = "precondition"
    """Owed by the caller: a conclusion inside a run, an assumption when a subroutine is called alone."""
    CONCLUSION = "conclusion"
    """Follows from its premises. False while they hold, it is violated."""
    PSEUDOCODE = "pseudocode"
    """A subroutine did what its listing says. When false, it is violated."""


@dataclass(slots=True, eq=False)
class Check:
    """One evaluation: whether `measured relation bound`, and for which `regressors`.

    It is true or false as it `holds`, so `and`, `or`, `not`, `==`, `!=`, `all` and `any` mean what they say.
    `vacuous` marks an implication that holds because its condition does not. `owed` marks a good event
    that is false of what a call returned, though its sample was not to blame.
    """

    holds: bool
    measured: Any = None
    bound: Any = None
    regressors: tuple[int, ...] = ()
    relation: str = "≤"
    witness: str = ""
    vacuous: bool = False
    owed: bool = False

    def __bool__(self) -> bool:
        return bool(self._truth())

    def __eq__(self, other: object) -> Any:
        return self._truth() == (other._truth() if isinstance(other, Check) else other)

    def __ne__(self, other: object) -> Any:
        return self._truth() != (other._truth() if isinstance(other, Check) else other)

    def __hash__(self) -> int:
        return hash(bool(self))

    def _truth(self) -> Any:
        self.require_exact()
        return self.holds

    def require_exact(self) -> None:
        for side in self.measured, self.bound:
            if is_rounded(side):
                raise UsageError(
                    f"a claim compares a rounded number, {side}. Write x / 2 for 0.5 * x, and take "
                    "sqrt and log from lsvee_checked"
                )

    def _replace(self, **changes: Any) -> Check:
        return replace(self, **changes)

    @property
    def share(self) -> float | None:
        return share_used(self)


def share_used(check: Check) -> float | None:
    """Say how much of the bound was used: 1 on it, more past it. It is for display, never for a verdict."""
    small, large = check.measured, check.bound
    if large is None or check.relation == "=" or isinstance(small, Symbolic) or isinstance(large, Symbolic):
        return None
    if check.relation in "≥>":
        small, large = large, small
    return float(small) / room if (room := float(large)) > 0 else None


HELD = Check(True)
VACUOUS = Check(True, vacuous=True)


_UNREAD: ContextVar[dict[int, Check] | None] = ContextVar("unread", default=None)


class _Watched(Check):
    """A check made inside `unread_checks`. It is unread until something asks whether it holds."""

    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        if name == "holds" and (unread := _UNREAD.get()):
            unread.pop(id(self), None)
        return super().__getattribute__(name)

    def __bool__(self) -> bool:
        """Count the checks made after it as read too, since `any([a, b])` and `a or b` may stop at a.

        A true one never stops `all`, so in `all([a, [b]])` nothing speaks for b.
        """
        unread, names = _UNREAD.get() or {}, sys._getframe(1).f_code.co_names
        may_stop = "any" in names or "all" not in names or not super().__getattribute__("holds")
        while may_stop and id(self) in unread:
            unread.popitem()
        return super().__bool__()


@contextmanager
def unread_checks() -> Iterator[ValuesView[Check]]:
    """Collect the checks that `at_most` makes in the block and that nothing reads there.

    A list is true whatever it holds, so `all([[a, b]])` and `[a] and b` drop checks, as a forgotten `yield`
    does. Run a user's statement and read its answer inside the block, and give no clean verdict if a check
    that is left may be false.
    """
    unread: dict[int, Check] = {}
    token = _UNREAD.set(unread)
    try:
        yield unread.values()
    finally:
        _UNREAD.reset(token)


def never_read(statement: str) -> UsageError:
    """Make the error for a statement that left a check unread."""
    return UsageError(
        f"{statement} stated something that can be false and never used it. Return or yield each part. "
        "A list or a generator counts as true inside all(…) and before `and`, so return those themselves"
    )


def at_most(measured: Num, bound: Num, regressors: tuple[int, ...] = ()) -> Check:
    """Claim that measured ≤ bound."""
    holds = bound >= measured if isinstance(bound, Real) else measured <= bound  # a rational is slow to defer
    if (unread := _UNREAD.get()) is None:
        return Check(holds, measured, bound, regressors)
    check = _Watched(holds, measured, bound, regressors)
    unread[id(check)] = check
    return check


def above(measured: Num, bound: Num) -> Check:
    return Check(measured > bound, measured, bound, relation=">")


def equal(measured: object, expected: object, regressors: tuple[int, ...] = ()) -> Check:
    return HELD if measured == expected else Check(False, measured, expected, regressors, "=")


class Screened:
    """A mapping from regressors to numbers, which can find the few on which a verdict turns."""

    def largest(self, bound: Num) -> tuple[Any, tuple[int]]:
        """A value that is within `bound` only if all are, and its regressor."""
        raise NotImplementedError

    def spread(self, bound: Num) -> tuple[Any, tuple[int, int]]:
        """A difference of two values that is within `bound` only if all are, and their regressors."""
        raise NotImplementedError

    def map(self, function: Callable[..., Any], *others: Mapping[int, Any]) -> Mapping[int, Any]:
        """See `each`."""
        raise NotImplementedError


def each(
    function: Callable[..., Any], values: Mapping[int, Any], *others: Mapping[int, Any]
) -> Mapping[int, Any]:
    """function(values[f], others[0][f], …) for each f. It may only add, subtract, multiply and take abs."""
    if isinstance(values, Screened):
        return values.map(function, *others)
    return {f: function(value, *[other[f] for other in others]) for f, value in values.items()}


def largest_at_most(values: Mapping[int, Num], bound: Num) -> Check:
    """values[f] ≤ bound for every f."""
    if isinstance(values, Screened):
        largest, regressors = values.largest(bound)
        return at_most(largest, bound, regressors)
    f = max(values, key=values.__getitem__)
    return at_most(values[f], bound, (f,))


def spread_at_most(values: Mapping[int, Num], bound: Num) -> Check:
    """|values[f] − values[g]| ≤ bound for every f and g."""
    if isinstance(values, Screened):
        spread, regressors = values.spread(bound)
        return at_most(spread, bound, regressors)
    f, g = max(values, key=values.__getitem__), min(values, key=values.__getitem__)
    return at_most(values[f] - values[g], bound, (f, g))


def errors_at_most(estimates: Mapping[int, Num], values: Mapping[int, Num], bound: Num) -> Check:
    """|estimates[f] − values[f]| ≤ bound for every f that has an estimate."""
    return largest_at_most(each(lambda estimate, value: abs(estimate - value), estimates, values), bound)


def worst(checks: list[Check]) -> Check:
    """A check that fails if there is one, and otherwise the nearest to its bound."""
    if len(checks) <= 1:
        return checks[0] if checks else VACUOUS
    ranks = [(not check.holds, share_used(check) or 0) for check in checks]
    return checks[ranks.index(max(ranks))]


class Unknown(Exception):
    """A claim read something that this run does not have. It goes unchecked, for the reason given."""

    NO_MODEL = "it needs an exact model of the environment, and this run has none"
    CUT_SHORT = "a loop's cap ended the call before it had a result"
    NO_SAMPLE = "the call did not draw the sample that it is about"


OnCall: TypeAlias = Callable[[Any], Check | None]
"""A claim as a function of the monitor's record of a call. None says that it does not apply."""


@dataclass(frozen=True)
class Claim:
    """A predicate with its place in the argument, and how to evaluate it `on` a call.

    A false conclusion is excused only if one of its `premises` was excused in that call or in one that
    it made (or, for an assumption, at all), or one of those in `earlier` at any time before.
    """

    id: str
    source: str
    kind: Kind
    statement: str
    predicate: Callable[..., Any]
    on: OnCall | None = None
    premises: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()
    schedules: tuple[str, ...] = ()
    """Those of our analyses that it belongs to, or the one under which a conjecture is searched."""
    of_model: str = ""
    """For an assumption about the problem, the name by which `--assume` takes it. It is judged once a run."""
    plain: bool = False
    """Whether the `predicate` is itself a function of the call, as a user writes one."""
    share: Q | None = None
    anytime: bool = False
    """A plain good event has a `share` of the δ of each call, or if it is `anytime`, of one call only."""
    subroutine: str | None = None
    """The one whose contract it joins, if it is stated outside that."""
    rests_on: tuple[Claim, ...] = ()
    """Those of its premises that were given as claims and not by id."""
    inherits: tuple[Kind, ...] = ()
    without: tuple[str, ...] = ()
    """The run's claims of the kinds that it `inherits` are premises too, but for those it is `without`."""


def statement_of(predicate: Callable[..., Any]) -> str:
    return " ".join((inspect.getdoc(predicate) or "").split("\n\n")[0].split())


REGISTERED: list[Claim] = []
Predicate = TypeVar("Predicate", bound=Callable[..., Check])


def claim(
    id: str,
    source: str,
    kind: Kind = Kind.CONCLUSION,
    *,
    premises: str = "",
    earlier: str = "",
    schedules: tuple[str, ...] = EVERY,
    of_model: str = "",
    on: Callable[[Any, Any], Check | None] | None = None,
) -> Callable[[Predicate], Predicate]:
    """Register a predicate. Its docstring's first paragraph is the statement.

    `on(check, call)` applies the predicate, `check`, to what it reads of a call. An assumption
    `of_model` reads the run.
    """

    def register(predicate: Predicate) -> Predicate:
        ids = tuple(premises.split()), tuple(earlier.split())
        applied = MethodType(on, predicate) if on else None
        made = Claim(id, source, kind, statement_of(predicate), predicate, applied, *ids, schedules, of_model)
        REGISTERED.append(made)
        vars(predicate)["claim"] = made
        return predicate

    return register


def claim_of(predicate: object) -> Claim:
    if not isinstance(made := getattr(predicate, "claim", None), Claim):
        name = getattr(predicate, "__name__", predicate)
        raise UsageError(f"{name!r:.80} is not a conjecture; put @claim or @conjecture(…) above it")
    return made
