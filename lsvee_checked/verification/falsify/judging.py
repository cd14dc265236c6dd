"""What one case shows about the claims, or about a conjecture."""

from __future__ import annotations

import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from lsvee_checked.core.claims import GIVEN
from lsvee_checked.core.facts import answer_of
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.runs.result import Finding, Result, Violation
from lsvee_checked.verification.falsify.cases import Case
from lsvee_checked.verification.falsify.catalogue import STATEFUL
from lsvee_checked.verification.falsify.closeness import CLOSENESS
from lsvee_checked.verification.falsify.running import CaseRun, Variant
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Claim
from lsvee_contracts.classes.product import TooManyToList

CRASH = "call.result"
"""The claim that a replacement breaks by raising an error."""


class Reading(NamedTuple):
    """A claim was `met` if its premises held and it said something. Then it used a `share` of its bound."""

    standing: Literal["met", "vacuous", "excused"]
    share: float | None = None


@dataclass
class Verdict:
    run: CaseRun
    readings: dict[str, Reading] = field(default_factory=dict)
    """Of the claims that were evaluated and not broken."""
    broken: dict[str, str] = field(default_factory=dict)
    """The claims or the conjecture that the case refutes, each with the reason."""
    fallen: tuple[str, ...] = ()
    """The assumptions, preconditions and good events that were false of their own accord."""
    own_luck: float = 0
    """The largest share of its bound that one of the user's good events used."""
    too_long: bool = False
    crash: UsageError | None = None
    needs_a_table: UsageError | None = None
    uncalled: tuple[str, ...] = ()
    """The replacements that never ran."""


def judge(
    case: Case, variant: Variant, claims: Sequence[str] = (), conjecture: Claim | None = None
) -> Verdict:
    """Make the calls of the case. Any violation is reported, and the `claims` get readings."""
    verdict = Verdict(run := CaseRun(case, variant, bool(claims), conjecture))
    own = run.session.options.own_claims()
    try:
        for call in case.calls:
            run.perform(call)
    except Violation:
        pass
    except BudgetError:
        verdict.too_long = not run.session.result().findings
    except UsageError as error:
        if not variant.replace or isinstance(error, TooManyToList) or _in_a_conjecture(error):
            raise
        verdict.crash = error
    result = run.session.result()
    verdict.fallen, verdict.uncalled = _fallen(result), result.uncalled
    verdict.own_luck = max((result.claims[c.id].share or 0 for c in own if c.share is not None), default=0)
    named = {c.id for c in own if c.inherits != GIVEN}
    for finding in result.findings:
        if finding.verdict == "violated":
            verdict.broken[finding.claim] = _why(finding, verdict.fallen, finding.claim in named)
    if verdict.crash and not verdict.fallen:
        verdict.broken.setdefault(CRASH, f"the call did not return: {verdict.crash}")
    for id in (*claims, *([conjecture.id] if conjecture else ())):
        if id not in verdict.broken and (reading := _read(run, result, id)):
            verdict.readings[id] = reading
    return verdict


def _in_a_conjecture(error: BaseException) -> bool:
    frames = (frame for e in (error, error.__cause__) if e for frame, _ in traceback.walk_tb(e.__traceback__))
    return any(frame.f_code is answer_of.__code__ for frame in frames)


def _why(finding: Finding, fallen: Sequence[str], names_premises: bool) -> str:
    if claim := CLAIMS.get(finding.claim):
        return f"{finding}\n{claim.source}: {claim.statement}"
    what, others = str(finding).removesuffix(": "), ", ".join(fallen)
    if names_premises:
        return f"{what}, though its premises held" + f". False here, and not among them: {others}" * bool(
            fallen
        )
    return f"{what}, though every premise{f' but {others}' * bool(fallen)} held"


def _fallen(result: Result) -> tuple[str, ...]:
    return tuple(f.claim for f in result.findings if f.verdict == "excused" and f.because is None)


def _read(run: CaseRun, result: Result, id: str) -> Reading | None:
    if id == STATEFUL:
        mixed = len({call.subroutine for call in run.calls}) > 1
        return Reading("excused" if result.findings else "met" if mixed else "vacuous")
    tally = result.claims.get(id)
    if tally is None or not tally.held + tally.excused:
        return None
    if result.findings and not _premises(result, id).isdisjoint(f.claim for f in result.findings):
        return Reading("excused")
    if tally.held == tally.vacuous:
        return Reading("vacuous")
    return Reading("met", CLOSENESS[id](run) if id in CLOSENESS else tally.share)


def _premises(result: Result, id: str) -> frozenset[str]:
    if id in CLAIMS:
        return _rests_on(id)
    claim = result.claim(id)
    return frozenset((id, *claim.premises, *claim.earlier))


@cache
def _rests_on(claim: str) -> frozenset[str]:
    """The claim, its premises, theirs, and so on."""
    found, pending = set(), [claim]
    while pending:
        if (id := pending.pop()) not in found:
            found.add(id)
            pending += CLAIMS[id].premises + CLAIMS[id].earlier
    return frozenset(found)
