"""Each claim's row: one word for its verdicts, and its measured value against its bound."""

from __future__ import annotations

from typing import NamedTuple

from lsvee_checked.core.scoreboard import Tally
from lsvee_checked.numerals import show
from lsvee_checked.reports import text
from lsvee_checked.runs.result import VERDICTS, Finding, Result
from lsvee_contracts.claims.registry import Claim


class Row(NamedTuple):
    """`sides` is (measured, relation, bound), and `share` how much of that bound was used."""

    claim: Claim
    standing: str
    counts: dict[str, int]
    vacuous: int
    sides: tuple[str | None, str, str | None] | None
    share: float | None


def standing(tally: Tally) -> str:
    """A claim is "held" only if every evaluation was made and true, and one of them had content."""
    return text.label(tally) or "unreached"


def claim_rows(result: Result) -> list[Row]:
    findings = {finding.claim: finding for finding in result.findings}  # a violation comes last, and wins
    return [_row(result.claim(id), tally, findings.get(id)) for id, tally in result.claims.items()]


def _row(claim: Claim, tally: Tally, finding: Finding | None) -> Row:
    counts = {verdict: n for verdict in VERDICTS if (n := getattr(tally, verdict))}
    row = Row(claim, standing(tally), counts, tally.vacuous, None, None)
    closest = tally.closest
    if finding and (closest is None or closest.holds or (tally.violated and tally.excused)):
        # The largest share is not from the failure, and would make a false claim look true.
        has_sides = finding.measured is not None
        return row._replace(sides=(finding.measured, finding.relation, finding.bound) if has_sides else None)
    if closest is None or tally.share is None:
        return row
    digits = 12 if abs(tally.share - 1) < 0.01 else 4
    sides = show(closest.measured, digits), closest.relation, show(closest.bound, digits)
    return row._replace(sides=sides, share=tally.share)
