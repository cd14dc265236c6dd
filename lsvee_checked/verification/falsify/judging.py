"""What one case shows about the claims, or about a conjecture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.numerals import show
from lsvee_checked.runs.result import Result, Violation
from lsvee_checked.runs.user_code import blaming
from lsvee_checked.verification.falsify.cases import Case
from lsvee_checked.verification.falsify.catalogue import STATEFUL
from lsvee_checked.verification.falsify.closeness import CLOSENESS
from lsvee_checked.verification.falsify.conjectures import Conjecture
from lsvee_checked.verification.falsify.running import CaseRun, Variant
from lsvee_contracts.catalogue import CLAIMS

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
    too_long: bool = False
    crash: UsageError | None = None


def judge(
    case: Case, variant: Variant, claims: Sequence[str] = (), conjecture: Conjecture | None = None
) -> Verdict:
    """Make the calls of the case. Any violation is reported, and the `claims` get readings."""
    verdict = Verdict(run := CaseRun(case, variant, hasty=bool(claims)))
    for call in case.calls:
        try:
            with blaming(variant.replace.values()):
                returned = run.perform(call)
        except Violation:
            break
        except BudgetError:
            verdict.too_long = not run.session.result().findings
            break
        except UsageError as error:
            if not variant.replace:
                raise
            verdict.crash = error
            break
        if conjecture and call.subroutine == conjecture.subroutine and returned:
            with blaming([conjecture.statement]):
                _read_conjecture(verdict, conjecture, returned)
            if verdict.broken:
                break
    result = run.session.result()
    verdict.fallen = _fallen(result)
    for finding in result.findings:
        if finding.verdict == "violated":
            claim = CLAIMS[finding.claim]
            verdict.broken[claim.id] = f"{finding}\n{claim.source}: {claim.statement}"
    if verdict.crash and not verdict.fallen:
        verdict.broken.setdefault(CRASH, f"the call did not return: {verdict.crash}")
    for id in claims:
        if id not in verdict.broken and (reading := _read(run, result, id)):
            verdict.readings[id] = reading
    return verdict


def _fallen(result: Result) -> tuple[str, ...]:
    return tuple(f.claim for f in result.findings if f.verdict == "excused" and f.because is None)


def _read(run: CaseRun, result: Result, id: str) -> Reading | None:
    if id == STATEFUL:
        mixed = len({call.subroutine for call in run.calls}) > 1
        return Reading("excused" if result.findings else "met" if mixed else "vacuous")
    tally = result.claims.get(id)
    if tally is None or not tally.held + tally.excused:
        return None
    if any(finding.claim in _rests_on(id) for finding in result.findings):
        return Reading("excused")
    if tally.held == tally.vacuous:
        return Reading("vacuous")
    return Reading("met", CLOSENESS[id](run) if id in CLOSENESS else tally.share)


@cache
def _rests_on(claim: str) -> frozenset[str]:
    """The claim, its premises, theirs, and so on."""
    found, pending = set(), [claim]
    while pending:
        if (id := pending.pop()) not in found:
            found.add(id)
            pending += CLAIMS[id].premises + CLAIMS[id].earlier
    return frozenset(found)


def _read_conjecture(verdict: Verdict, conjecture: Conjecture, returned: object) -> None:
    fallen = _fallen(verdict.run.session.result())
    if not set(fallen) <= set(conjecture.without):
        verdict.readings[conjecture.id] = Reading("excused")
        return
    check = conjecture.check(verdict.run, verdict.run.calls[-1], returned)
    if check.holds:
        verdict.readings[conjecture.id] = Reading("vacuous" if check.vacuous else "met", check.share)
        return
    sides = f"needs {show(check.measured)} {check.relation} {show(check.bound)}"
    but = f" but {', '.join(fallen)}" if fallen else ""
    why = f"{sides if check.bound is not None else 'it is false'}, though every premise{but} held"
    verdict.broken[conjecture.id] = why
