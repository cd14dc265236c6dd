"""Turns each evaluation of a claim into one of the four verdicts, and keeps count."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import HELD, VACUOUS, Check, Claim, Kind
from lsvee_contracts.protocol import Path

Checks: TypeAlias = Iterable[tuple[str, Check | None]]
"""Evaluations by claim id. None is a claim that applies and cannot be evaluated."""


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


@dataclass(slots=True)
class _Repeats:
    """How often some evaluations that all held have come up again, since the tallies were last read."""

    count: int = 0


class Breach(BaseException):
    """Unwinds a run at a violation. Not an `Exception`, so that no subroutine swallows it by accident."""


class Scoreboard:
    """With `blind`, there is no truth. With `theorems_only`, the pseudocode's claims go unchecked."""

    def __init__(self, schedule: str, blind: bool, theorems_only: bool, remember: int) -> None:
        self._tallies = {id: Tally() for id, claim in CLAIMS.items() if schedule in claim.schedules}
        self.failures: dict[tuple[str, str], Failure] = {}
        """The first failure of each claim with each verdict, in the order of events."""
        self.locate: Callable[[], Site] = Site
        self.on_failure: Callable[[Failure], None] = lambda failure: None
        self._blind, self._remember = blind, remember
        self._ignored = {id for id in self._tallies if theorems_only and CLAIMS[id].kind is Kind.PSEUDOCODE}
        self._fell: dict[str, int] = {}
        """The latest call in which each claim was false."""
        self._held: dict[Hashable, _Repeats] = {}
        self._repeats: dict[tuple[tuple[str, Check | None], ...], _Repeats] = defaultdict(_Repeats)

    @property
    def tallies(self) -> dict[str, Tally]:
        for checks, repeats in self._repeats.items():
            for id, check in checks:
                self.record(id, check, repeats.count)
            repeats.count = 0
        return self._tallies

    def record(self, id: str, check: Check | None, times: int = 1) -> None:
        """Count an evaluation. A violation raises `Breach`."""
        tally = self._tallies[id]
        if check is None or id in self._ignored:
            tally.unchecked += times
            return
        if check.bound is not None:
            share = check.share
            if share is not None and (tally.share is None or share > tally.share):
                tally.share, tally.closest = share, check
        if check.holds:
            tally.held += times
            if check.vacuous:
                tally.vacuous += times
        else:
            self._fail(CLAIMS[id], check, tally)

    def record_from(self, evaluate: Callable[..., Checks], *arguments: Hashable) -> None:
        """Count `evaluate(*arguments)`, which must depend on nothing else that changes during a run.

        If the very same arguments came up before and nothing was false, the same verdicts are counted again.
        """
        key = (evaluate, *arguments)
        if repeats := self._held.get(key):
            repeats.count += 1
            return
        verdicts, failed = [], False
        for id, check in evaluate(*arguments):
            self.record(id, check)
            verdicts.append((id, None if check is None else VACUOUS if check.vacuous else HELD))
            failed = failed or (check is not None and not check.holds)
        if not failed:
            if len(self._held) == self._remember:
                self._held.clear()
            self._held[key] = self._repeats[tuple(verdicts)]

    def skip(self, *ids: str) -> None:
        """Count claims that apply here and cannot be evaluated."""
        for id in ids:
            self.record(id, None)

    def forget_luck(self) -> None:
        """Before a call by the user: it stands on its own preconditions, not on earlier calls."""
        self._fell = {id: call for id, call in self._fell.items() if call == 0}

    def _fail(self, claim: Claim, check: Check, tally: Tally) -> None:
        site = self.locate()
        given = claim.kind in (Kind.ASSUMPTION, Kind.EVENT) or (
            claim.kind is Kind.PRECONDITION and site.alone
        )
        because = self._excuse(claim, site)
        failure = Failure(claim.id, "excused" if given or because else "violated", site, check, because)
        self.failures.setdefault((claim.id, failure.verdict), failure)
        self._fell[claim.id] = site.call
        self.on_failure(failure)
        if failure.verdict == "violated":
            tally.violated += 1
            raise Breach
        tally.excused += 1

    def _excuse(self, claim: Claim, site: Site) -> str | None:
        for id in claim.premises:
            if id in self._fell and (self._fell[id] == site.call or CLAIMS[id].kind is Kind.ASSUMPTION):
                return id
        for id in claim.earlier:
            if id in self._fell:
                return id
        if self._blind:  # a premise may have failed unseen, so nothing that has one can be called a bug
            for id in claim.premises + claim.earlier:
                if id in self._tallies and self._tallies[id].unchecked:
                    return f"{id} (unchecked)"
        return None
