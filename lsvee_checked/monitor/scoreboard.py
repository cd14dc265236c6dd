"""Turns each evaluation of a claim into one of the four verdicts, and keeps count."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Check, Claim, Kind
from lsvee_contracts.protocol import Path


@dataclass(slots=True)
class Tally:
    """The verdicts on one claim. Of those `held`, the `vacuous` were implications whose condition was false.

    `closest` is the evaluation that used the largest `share` of its bound.
    """

    held: int = 0
    violated: int = 0
    excused: int = 0
    unchecked: int = 0
    vacuous: int = 0
    share: float | None = None
    closest: Check | None = None


class Site(NamedTuple):
    """The call in which claims are being evaluated. Calls count from 1 in the order that they start."""

    call: int = 0
    subroutine: str = ""
    path: Path | None = None
    alone: bool = False
    """Called by the user and not by another subroutine, so its preconditions are the user's."""


class Failure(NamedTuple):
    """A claim that was false. `because` names the premise that fell first, if there is one."""

    claim: str
    verdict: Literal["violated", "excused"]
    site: Site
    check: Check
    because: str | None


class Breach(BaseException):
    """Unwinds a run at a violation. Not an `Exception`, so that no subroutine swallows it by accident."""


class Scoreboard:
    """With `blind`, there is no truth. With `theorems_only`, the pseudocode's claims go unchecked."""

    def __init__(self, schedule: str, blind: bool, theorems_only: bool) -> None:
        self.tallies = {id: Tally() for id, claim in CLAIMS.items() if schedule in claim.schedules}
        self.failures: dict[tuple[str, str], Failure] = {}
        """The first failure of each claim with each verdict, in the order of events."""
        self.site = Site()
        self.on_failure: Callable[[Failure], None] = lambda failure: None
        self._blind = blind
        self._ignored = {id for id in self.tallies if theorems_only and CLAIMS[id].kind is Kind.PSEUDOCODE}
        self._fell: dict[str, int] = {}
        """The latest call in which each claim was false."""

    def record(self, id: str, check: Check) -> None:
        """Count one evaluation. A violation raises `Breach`."""
        tally = self.tallies[id]
        if id in self._ignored:
            tally.unchecked += 1
            return
        if check.bound is not None:
            share = check.share
            if share is not None and (tally.share is None or share > tally.share):
                tally.share, tally.closest = share, check
        if check.holds:
            tally.held += 1
            tally.vacuous += check.vacuous
        else:
            self._fail(CLAIMS[id], check, tally)

    def record_all(self, checks: Iterable[tuple[str, Check]]) -> None:
        for id, check in checks:
            self.record(id, check)

    def skip(self, *ids: str) -> None:
        """Count claims that apply here and cannot be evaluated."""
        for id in ids:
            self.tallies[id].unchecked += 1

    def forget_luck(self) -> None:
        """Before a call by the user: it stands on its own preconditions, not on earlier calls."""
        self._fell = {id: call for id, call in self._fell.items() if call == 0}

    def _fail(self, claim: Claim, check: Check, tally: Tally) -> None:
        given = claim.kind in (Kind.ASSUMPTION, Kind.EVENT) or (
            claim.kind is Kind.PRECONDITION and self.site.alone
        )
        because = self._excuse(claim)
        failure = Failure(claim.id, "excused" if given or because else "violated", self.site, check, because)
        self.failures.setdefault((claim.id, failure.verdict), failure)
        self._fell[claim.id] = self.site.call
        self.on_failure(failure)
        if failure.verdict == "violated":
            tally.violated += 1
            raise Breach
        tally.excused += 1

    def _excuse(self, claim: Claim) -> str | None:
        for id in claim.premises:
            if id in self._fell and (self._fell[id] == self.site.call or CLAIMS[id].kind is Kind.ASSUMPTION):
                return id
        for id in claim.earlier:
            if id in self._fell:
                return id
        if self._blind:  # a premise may have failed unseen, so nothing that has one can be called a bug
            for id in claim.premises + claim.earlier:
                if id in self.tallies and self.tallies[id].unchecked:
                    return f"{id} (unchecked)"
        return None
