"""What one case shows about the claims, and how near it came to breaking each."""

from __future__ import annotations

import traceback
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from lsvee_checked.core.claims import GIVEN
from lsvee_checked.core.facts import answer_of
from lsvee_checked.errors import BudgetError, LsveeError, UsageError
from lsvee_checked.runs.result import Finding, Result, Violation
from lsvee_checked.verification.falsify.cases import STATEFUL, Case
from lsvee_checked.verification.falsify.climb import EFFORT, REACHED
from lsvee_checked.verification.falsify.comparisons import distance
from lsvee_checked.verification.falsify.running import CaseRun, rests_on
from lsvee_contracts.claims.registry import Check, Claim
from lsvee_contracts.classes.product import TooManyToList

CRASH = "call.result"
"""The claim that a user's algorithm or replacement breaks by raising an error."""
_CHEAP = 1_000
"""Cases with less `CaseRun.work` than this count as equally cheap."""


class ClaimOutcome(NamedTuple):
    """A claim was `met` if its premises held and it said something. Then it used a `share` of its bound."""

    status: Literal["met", "vacuous", "excused"]
    share: float | None = None
    closest: Check | None = None


@dataclass
class CaseVerdict:
    run: CaseRun
    work: int = 0
    outcomes: dict[str, ClaimOutcome] = field(default_factory=dict)
    """One for each subject that was evaluated and not broken."""
    broken: dict[str, str] = field(default_factory=dict)
    """The claims or the conjecture that the case refutes, each with the reason."""
    false_premises: tuple[str, ...] = ()
    """The assumptions, preconditions and good events that were false, and not through another."""
    notes: list[str] = field(default_factory=list)
    unchecked: str = ""
    """Why a subject went unchecked, if one did."""
    too_long: bool = False
    crash: LsveeError | None = None
    uncalled: tuple[str, ...] = ()
    """The replacements that never ran."""

    def targets(self) -> Iterator[tuple[str, float]]:
        """Score the case for `hypothesis.target`, on each bound and comparison. At 0 one would turn.

        Cases of different kinds are scored apart, since one kind's best is often a dead end.
        """
        run, outcomes = self.run, self.outcomes.items()
        owed = {id: r for id, r in outcomes if r.status != "excused" and id != "delta.allotted"}
        if not owed:
            return
        kind = self.false_premises[:1] or run.kind
        yield EFFORT, 1 / max(self.work, _CHEAP)
        goals = list(run.comparisons.goals())
        bounds = any(goal.startswith("climb") for goal, _ in goals)
        for id, (status, share, check) in owed.items():
            if status == "met" and id != STATEFUL and not (bounds and run.claims[id].plain):
                if share is not None and check and (phi := run.case.calls[0].phi):
                    yield f"climb: {id} | {kind}", -distance(check.measured, check.bound, phi)
                elif share is not None:
                    yield f"climb: {id} | {kind}", max(-1e9, min(share, 1e9)) - 1
                elif run.claims[id].plain:  # with no bound to climb, stay where it claims something
                    yield f"comparisons: {id} | {kind}", -1
        if run.session.options.replace and run.adversary.drawn:  # the pseudocode has no bound to climb
            depth = max(len(request.path) + sum(map(bool, request.path)) for request in run.adversary.drawn)
            for goal, size, enough in ("deep", depth, 10), ("many", len(run.adversary.drawn), 40):
                yield f"climb: a variant's {goal} paths", REACHED if size >= enough else size / enough - 1
        for goal, score in goals:
            if not (goal.startswith("climb") and score > 0):  # that bound was excused
                yield f"{goal} | {kind}", REACHED if score > 0 else score


def judge(
    case: Case, options: Mapping[str, Any], subjects: Sequence[str] = (), quick: bool = False
) -> CaseVerdict:
    """Make the calls of the case under the `options` of a run. Report on each of the `subjects`.

    If plain good events show that its samples are not on their edge, it is run again with those rescaled.
    So is a `quick` run, under every claim, if the claims left out might excuse what it broke.
    """
    verdict = read(CaseRun(case, options, subjects, quick).perform(), subjects)
    for near in (0.99, 0.8):
        if verdict.broken or verdict.run.error or not (refitted := verdict.run.refitted(near)):
            break
        again = read(CaseRun(refitted, options, subjects, quick).perform(), subjects)
        again.work += verdict.work
        verdict = again
    doubtful = quick and verdict.broken and (verdict.false_premises or verdict.broken.keys() - subjects)
    return judge(verdict.run.case, options, subjects) if doubtful else verdict


def read(run: CaseRun, subjects: Sequence[str]) -> CaseVerdict:
    verdict, result, error = CaseVerdict(run, run.work), run.session.result(), run.error
    excused = [f.claim for f in result.findings if f.verdict == "excused" and f.because is None]
    verdict.false_premises = tuple(id for id in excused if id not in run.lenient)
    verdict.notes = [f"your variant also breaks {id}" for id in excused if id in run.lenient]
    verdict.uncalled = result.uncalled
    for finding in result.findings:
        if finding.verdict == "violated":
            verdict.broken[finding.claim] = _why(finding, result.claim(finding.claim), verdict.false_premises)
    if run.comparisons.rounded and any(run.claims[id].plain for id in verdict.broken):
        raise UsageError(
            f"{next(iter(verdict.broken))} compares a rounded number, in {run.comparisons.rounded}. Rounding "
            "may have decided that: write x / 2 for 0.5 * x, and take sqrt and log from lsvee_checked"
        )
    if isinstance(error, BudgetError):
        verdict.too_long = not result.findings
    elif error and not isinstance(error, Violation):
        own_code = result.options.replace or result.options.own_algorithm
        if own_code and not isinstance(error, TooManyToList) and not _in_a_claim(error):
            verdict.crash = error
            if not verdict.false_premises:
                verdict.broken.setdefault(CRASH, f"the call did not return: {error}")
        elif verdict.false_premises and _in_a_claim(error):
            verdict.notes.append(f"where {verdict.false_premises[0]} was false, {error}")
        else:
            error.args = ("\n  ".join([f"{error}\nThe case was:", *run.case.lines()]),)
            raise error
    for id in subjects:
        if id not in verdict.broken and (outcome := _outcome(run, result, id)):
            verdict.outcomes[id] = outcome
        elif (tally := result.claims.get(id)) and tally.reason and run.claims[id].plain:
            verdict.unchecked = tally.reason
    return verdict


def _in_a_claim(error: BaseException) -> bool:
    frames = (frame for e in (error, error.__cause__) if e for frame, _ in traceback.walk_tb(e.__traceback__))
    return any(frame.f_code is answer_of.__code__ for frame in frames)


def _why(finding: Finding, claim: Claim, false_premises: Sequence[str]) -> str:
    what, others = str(finding).removesuffix(": "), ", ".join(false_premises)
    if not claim.plain:
        return f"{what}\n{claim.source}: {claim.statement}"
    if claim.inherits == GIVEN:
        return f"{what}, though every premise{others and f' but {others}'} held"
    return f"{what}, though its premises held{others and f'. False here, and not among them: {others}'}"


def _outcome(run: CaseRun, result: Result, id: str) -> ClaimOutcome | None:
    if id == STATEFUL:
        mixed = len({call.subroutine for call in run.calls}) > 1
        return ClaimOutcome("excused" if result.findings else "met" if mixed else "vacuous")
    tally = result.claims.get(id)
    if tally is None or not tally.held + tally.excused:
        return None
    if result.findings and not rests_on(run.claims, id).isdisjoint(f.claim for f in result.findings):
        return ClaimOutcome("excused")
    if tally.held == tally.vacuous:
        return ClaimOutcome("vacuous")
    return ClaimOutcome("met", tally.share, tally.closest)
