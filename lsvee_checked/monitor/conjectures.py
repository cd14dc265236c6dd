"""A user's own claims about a call: conjectures, and the good events that they may rest on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from lsvee_checked.errors import UsageError
from lsvee_checked.guard import guarding
from lsvee_checked.monitor.facts import Facts
from lsvee_checked.monitor.view import CallView
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import (
    VACUOUS,
    Check,
    Claim,
    Kind,
    Unknown,
    never_read,
    unread_checks,
    worst,
)
from lsvee_contracts.classes.product import TooManyToList
from lsvee_contracts.exact import Q, Undecided
from lsvee_contracts.protocol import Stopped

Statement: TypeAlias = Callable[[Facts], Any]
GIVEN = (Kind.ASSUMPTION, Kind.PRECONDITION, Kind.EVENT)


@dataclass(frozen=True)
class Conjecture:
    """A `statement` about every call of `subroutine`. With a `share` of the call's δ it is a good event.

    `premises` are ids and other conjectures. None stands for every precondition and good event.
    """

    id: str
    statement: Statement
    subroutine: str
    schedule: str
    without: tuple[str, ...] = ()
    premises: tuple[str | Conjecture, ...] | None = None
    share: Q | None = None

    def check(self, facts: Any) -> Check:
        """What the statement says of a call."""
        with unread_checks() as unread, guarding(self.id):
            check = as_check(self.statement(facts), self.id)
        if check.holds and not all(unread):
            raise never_read(self.id)
        return check

    def claim(self) -> Claim:
        given = [claim for claim in CLAIMS.values() if claim.kind in GIVEN and claim.id not in self.without]
        assumptions = [claim.id for claim in given if claim.kind is Kind.ASSUMPTION]
        named = [p if isinstance(p, str) else p.id for p in self.premises or ()]
        earlier = [claim.id for claim in given] if self.premises is None else []
        return Claim(
            self.id,
            "Your conjecture" if self.share is None else "Your good event",
            Kind.CONCLUSION if self.share is None else Kind.EVENT,
            (*named, *assumptions) if self.share is None else (),
            tuple(earlier) if self.share is None else (),
            (self.schedule,),
            self.statement,
            self._on,
            self.share,
        )

    def _on(self, view: CallView) -> Check:
        lacked: list[str] = []
        try:
            check = self.check(Facts(view, lacked))
        except (Stopped, TooManyToList) as error:
            raise UsageError(f"{self.id}: {error}") from error
        except Undecided as error:
            raise UsageError(
                f"{self.id} compares two numbers that seem equal but are written differently, as log(4) and "
                "2 * log(2) are. No precision can settle that: write both sides alike"
            ) from error
        except Exception:
            if not lacked:
                raise
        if lacked:
            raise Unknown
        return check


def as_check(answer: object, id: str) -> Check:
    """Several checks must all hold. None, like no check at all, claims nothing."""
    if answer is None:
        return VACUOUS
    if isinstance(answer, bool | np.bool_):
        return Check(True) if answer else Check(False, witness="it returned False")
    if isinstance(answer, Check):
        answer.require_exact()
        if isinstance(answer.holds, bool | np.bool_):
            return answer._replace(holds=bool(answer.holds), vacuous=answer.vacuous and bool(answer.holds))
    elif isinstance(answer, Iterable) and not isinstance(answer, str | bytes | Mapping):
        checks = []
        for part in _parts(answer):
            checks.append(check := as_check(part, id))
            if not check.holds and isinstance(answer, Iterator):
                break  # so that nothing which it goes on to do can hide this
        return worst([check for check in checks if not check.vacuous] or [VACUOUS])
    raise UsageError(f"{id} must return at_most(…), True, False, None or a list of those, not {answer!r:.80}")


def _parts(answer: Iterable[object]) -> Iterator[object]:
    """What a generator returns counts as much as what it yields."""
    returned = yield from answer  # type: ignore[func-returns-value]
    yield returned


def conjecture_of(function: object) -> Conjecture:
    marked = getattr(function, "conjecture", None)
    if not isinstance(marked, Conjecture):
        name = getattr(function, "__name__", function)
        raise UsageError(f'{name!r:.80} is not a conjecture; put a line like @conjecture("td_elim") above it')
    return marked


def with_premises(conjectures: Iterable[Conjecture]) -> list[Conjecture]:
    """Each once, and after the user's claims that it rests on."""
    found: dict[str, Conjecture] = {}

    def add(conjecture: Conjecture) -> None:
        for premise in conjecture.premises or ():
            if isinstance(premise, Conjecture):
                add(premise)
        if found.setdefault(conjecture.id, conjecture).statement is not conjecture.statement:
            raise UsageError(f"two different functions are named {conjecture.id}; rename one")

    for conjecture in conjectures:
        add(conjecture)
    for subroutine in {conjecture.subroutine for conjecture in found.values()}:
        if (total := sum(c.share or 0 for c in found.values() if c.subroutine == subroutine)) > 1:
            raise UsageError(f"your good events share out {total} of the δ of {subroutine}; the most is 1")
    return list(found.values())
