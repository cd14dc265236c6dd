"""What one case shows about one claim or conjecture."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from lsvee_checked.errors import BudgetError
from lsvee_checked.numerals import show
from lsvee_checked.runs.result import Result, Violation
from lsvee_checked.verification.falsify.catalogue import STATEFUL, Property
from lsvee_checked.verification.falsify.conjectures import Conjecture
from lsvee_checked.verification.falsify.trial import Trial
from lsvee_contracts.catalogue import CLAIMS


class Verdict(NamedTuple):
    """`broken` is the claim or conjecture that the case refutes, if any, and `why` says how.

    `met` means that the premises held and that the claim said something. `share` is how much of its
    bound was used, and `score` is what the search climbs.
    """

    met: bool = False
    share: float | None = None
    score: float | None = None
    broken: str | None = None
    why: str = ""
    too_long: bool = False


def judge(trial: Trial, subject: Property | Conjecture | None) -> Verdict:
    """Make the calls of the trial's case. With no `subject`, look only for a violation."""
    verdict = Verdict()
    try:
        for step in trial.case.steps:
            returned = trial.perform(step)
            if isinstance(subject, Conjecture) and step.subroutine == subject.subroutine and returned:
                verdict = _conjectured(trial, subject, returned)
                if verdict.broken:
                    break
    except (Violation, BudgetError) as error:
        return cut_short(error)
    return unbroken(trial, subject) if isinstance(subject, Property) else verdict


def cut_short(error: Violation | BudgetError) -> Verdict:
    if isinstance(error, BudgetError):
        return Verdict(too_long=True)
    claim = CLAIMS[error.finding.claim]
    return Verdict(broken=claim.id, why=f"{error.finding}\n{claim.source}: {claim.statement}")


def unbroken(trial: Trial, subject: Property) -> Verdict:
    """Of a trial that ended with nothing violated."""
    result = trial.session.result()
    if subject.scene == STATEFUL:
        return Verdict(met=not result.findings and len({step.subroutine for step in trial.steps}) > 1)
    (claim,) = subject.claims
    tally = result.claims[claim]
    if tally.held == tally.vacuous or any(finding.claim in _rests_on(claim) for finding in result.findings):
        return Verdict()
    return Verdict(True, tally.share, result.claims[subject.toward].share if subject.toward else None)


@cache
def _rests_on(claim: str) -> frozenset[str]:
    """The claim, its premises, theirs, and so on."""
    found, pending = set(), [claim]
    while pending:
        if (id := pending.pop()) not in found:
            found.add(id)
            pending += CLAIMS[id].premises + CLAIMS[id].earlier
    return frozenset(found)


def fallen_premises(result: Result) -> list[str]:
    """The assumptions, preconditions and good events that were false of their own accord."""
    return [finding.claim for finding in result.findings if finding.because is None]


def _conjectured(trial: Trial, subject: Conjecture, returned: object) -> Verdict:
    fallen = fallen_premises(trial.session.result())
    if not set(fallen) <= set(subject.without):
        return Verdict()
    check = subject.check(trial, trial.steps[-1], returned)
    if check.holds:
        return Verdict(not check.vacuous, check.share, check.share)
    sides = f"needs {show(check.measured)} {check.relation} {show(check.bound)}"
    but = f" but {', '.join(fallen)}" if fallen else ""
    why = f"{sides if check.bound is not None else 'it is false'}, though every premise{but} held"
    return Verdict(broken=subject.id, why=why)
