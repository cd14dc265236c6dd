"""Turns each evaluation of a claim into one of the four verdicts, and keeps count."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from lsvee_checked.errors import UsageError
from lsvee_contracts.claims.registry import Check, Claim, Kind, share_used
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.protocol import Path

_DETERMINISM = "assumption.deterministic"
Verdict = Literal["held", "vacuous", "violated", "excused", "unchecked"]


@dataclass(slots=True)
class Tally:
    """The verdicts on one claim. Of those `held`, the `vacuous` were implications whose condition was false.

    `closest` is the evaluation that used the largest `share` of its bound. For a plain good event,
    `allotted` is the sum of its shares of δ over the calls in which it was evaluated, and `by_call` has each
    under its call's number. `reason` says why it first went unchecked.
    """

    held: int = 0
    violated: int = 0
    excused: int = 0
    unchecked: int = 0
    vacuous: int = 0
    share: float | None = None
    closest: Check | None = None
    allotted: Q = ZERO
    reason: str | None = None
    by_call: dict[int, float] | None = None

    def count(self, verdict: Verdict) -> None:
        setattr(self, verdict, getattr(self, verdict) + 1)
        if verdict == "vacuous":
            self.held += 1

    def measure(self, check: Check) -> None:
        share = share_used(check)
        if share is not None and (self.share is None or share > self.share):
            self.share, self.closest = share, check


class Site(NamedTuple):
    """The call in which claims are being evaluated. Calls count from 1 in the order that they start."""

    call: int = 0
    subroutine: str = ""
    path: Path | None = None
    caller: str | None = None
    """None if the user made the call, so that its preconditions are the user's."""


class Failure(NamedTuple):
    """A claim that was false. `because` names a premise that was false before it, if there is one."""

    claim: str
    verdict: Literal["violated", "excused"]
    site: Site
    check: Check
    because: str | None
    kind: Kind


class Scoreboard:
    """For the `claims` of one run. With `blind` it has no truth. The `excusable` are never violated."""

    def __init__(self, claims: Iterable[Claim], blind: bool, excusable: Collection[str] = ()) -> None:
        self.claims: dict[str, Claim] = {}
        self.failures: dict[tuple[str, str], Failure] = {}
        """The first failure of each claim with each verdict, in the order of events."""
        self.counts: dict[str, Tally] = {}
        self._blind, self.excusable = blind, excusable
        self._excused: dict[str, int] = {}
        """The latest call in which each claim was excused."""
        self._violated: dict[str, int] = {}
        for claim in claims:
            self.add(claim)

    def add(self, claim: Claim) -> None:
        known = self.claims.setdefault(claim.id, claim)
        if known.predicate.__code__ != claim.predicate.__code__:
            raise UsageError(f"two different functions are named {claim.id}; rename one")
        self.counts.setdefault(claim.id, Tally())

    def tallies(self) -> dict[str, Tally]:
        """A copy of the counts so far."""
        return {id: replace(tally) for id, tally in self.counts.items()}

    def allot(self, claim: Claim, call: int, delta: Q) -> Q:
        """Give a good event its share for one call, and return how much that adds to what it had."""
        tally = self.counts[claim.id]
        if claim.anytime:
            delta = max(ZERO, delta - tally.allotted)
        else:
            tally.by_call = tally.by_call or {}
            tally.by_call[call] = tally.by_call.get(call, 0) + float(delta)
        tally.allotted += delta
        return delta

    def record(self, claim: Claim, check: Check | None, site: Site, reason: str) -> Verdict:
        """Count an evaluation. None is a claim that applies and cannot be evaluated, for that `reason`."""
        id, tally = claim.id, self.counts[claim.id]
        verdict: Verdict = "unchecked"
        if check is None:
            tally.reason = tally.reason or reason
        elif check.holds:
            verdict = "vacuous" if check.vacuous else "held"
        else:
            failure = self._failure(claim, check, site)
            verdict = self.failures.setdefault((id, failure.verdict), failure).verdict
            (self._excused if verdict == "excused" else self._violated)[id] = site.call
        if check is not None:
            tally.measure(check)
        tally.count(verdict)
        return verdict

    def forget_luck(self) -> None:
        """Before a call by the user: it stands on its own preconditions, not on earlier calls."""
        self._excused = {id: call for id, call in self._excused.items() if call == 0}
        self._violated.clear()

    def _failure(self, claim: Claim, check: Check, site: Site) -> Failure:
        if claim.kind is Kind.EVENT:
            claim = replace(claim, premises=()) if check.owed else replace(claim, earlier=())
        given = claim.kind is Kind.ASSUMPTION or (claim.kind is Kind.EVENT and not check.owed)
        given = given or claim.id in self.excusable or (claim.kind is Kind.PRECONDITION and not site.caller)
        excuse = self._first_of(self._excused, claim, site) or (None if given else self._unseen(claim))
        because = excuse or self._first_of(self._violated, claim, site)
        return Failure(
            claim.id, "excused" if given or excuse else "violated", site, check, because, claim.kind
        )

    def _first_of(self, failed: dict[str, int], claim: Claim, site: Site) -> str | None:
        for id in claim.premises:
            if id in failed and (failed[id] >= site.call or self.claims[id].kind is Kind.ASSUMPTION):
                return id
        earlier = [id for id in claim.earlier if id in failed]
        # The latest bad luck is the likeliest cause.
        if earlier and self.claims[earlier[0]].kind is Kind.EVENT:
            return max((id for id in earlier if self.claims[id].kind is Kind.EVENT), key=failed.__getitem__)
        return next(iter(earlier), None)

    def _unseen(self, claim: Claim) -> str | None:
        """A premise may have failed unseen, and every proof has the model's determinism for one."""
        for id in claim.premises + claim.earlier:
            unchecked = id in self.counts and self.counts[id].unchecked
            if unchecked and (self._blind or self.claims[id].kind is Kind.EVENT):
                return f"{id} (unchecked)"
        proved = claim.kind not in (Kind.PSEUDOCODE, Kind.EVENT) and (claim.premises or claim.earlier)
        return _DETERMINISM if proved and _DETERMINISM in self._excused else None


def with_inherited(claim: Claim, others: Iterable[Claim]) -> Claim:
    """Spell out the premises that a claim `inherits` from the `others` of its run."""
    if not claim.inherits:
        return claim
    given = [c for c in others if c.kind in claim.inherits and not c.subroutine and c.id not in claim.without]
    return replace(
        claim,
        premises=(*claim.premises, *(c.id for c in given if c.kind is Kind.ASSUMPTION)),
        earlier=(*claim.earlier, *(c.id for c in given if c.kind is not Kind.ASSUMPTION)),
    )
