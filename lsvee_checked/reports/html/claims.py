"""Each claim's row: one word for its verdicts, and its measured value against its bound."""

from __future__ import annotations

from typing import NamedTuple

from lsvee_checked.numerals import sides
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


def claim_rows(result: Result) -> list[Row]:
    findings = {finding.claim: finding for finding in result.findings}  # a violation comes last, and wins
    return [_row(result, id, findings.get(id)) for id in result.claims]


def _row(result: Result, id: str, finding: Finding | None) -> Row:
    claim, tally, share = result.claim(id), result.claims[id], result.bound_used(id)
    counts = {verdict: n for verdict in VERDICTS if (n := getattr(tally, verdict))}
    row = Row(claim, text.label(tally) or "unreached", counts, tally.vacuous, None, None)
    closest = tally.closest
    if finding and (closest is None or closest.holds or (tally.violated and tally.excused)):
        # The largest share is not from the failure, and would make a false claim look true.
        has_sides = finding.measured is not None
        return row._replace(sides=(finding.measured, finding.relation, finding.bound) if has_sides else None)
    if closest is None or (share is None and closest.holds):
        return row
    measured, bound = sides(closest.measured, closest.bound)
    return row._replace(sides=(measured, closest.relation, bound), share=share)
