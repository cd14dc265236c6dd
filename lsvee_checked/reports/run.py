"""One run in a terminal: a summary that fits a screen, and on request every claim."""

from __future__ import annotations

from rich.text import Text

from lsvee_checked.reports import text
from lsvee_checked.reports.terminal import say, say_facts, say_table
from lsvee_checked.runs.result import VERDICTS, Result

STYLES = {
    "held": "green",
    "violated": "bold red",
    "excused": "yellow",
    "unchecked": "cyan",
}
SUMMARY_LINES = 16
"""A violation's error takes up to four more."""


def say_result(result: Result, in_full: bool = False) -> None:
    caveats, facts = text.caveats(result), text.facts(result)
    if result.claims:
        facts.append(("claims", text.census(result) + ("" if in_full else "; --claims lists them")))
    say(f"{result.heading}: {text.headline(result)}", STYLES[text.hue(result)])
    for caveat in caveats:
        say(text.printable(caveat), "yellow")
    say_facts(facts)
    if result.findings:
        _say_findings(result, None if in_full else SUMMARY_LINES - 2 - len(caveats) - len(facts))
    if in_full and result.claims:
        _say_claims(result)


def _say_findings(result: Result, lines: int | None) -> None:
    """Where `lines` are too few for all, violations come before excuses."""
    numbered = shown = list(enumerate(result.findings, 1))
    if lines is not None and len(numbered) > lines:
        shown = sorted(sorted(numbered, key=lambda item: item[1].verdict != "violated")[: max(1, lines - 1)])
    say("False claims, in order:")
    for i, finding in shown:
        line = text.printable(str(finding))
        say(f"{i:>3}. {line if lines is None else text.clip(line, 400)}", STYLES[finding.verdict])
    if rest := [finding.claim for i, finding in numbered if (i, finding) not in shown]:
        say(f"     and {len(rest)} more: {', '.join(rest)}")


def _say_claims(result: Result) -> None:
    rows: list[list[str | Text]] = []
    vacuous = {id for id, tally in result.claims.items() if tally.vacuous == tally.held > 0}
    for id, tally in result.claims.items():
        counts = {verdict: getattr(tally, verdict) for verdict in VERDICTS}
        if any(counts.values()):
            cells = [Text(f"{n:,}" if n else "-", STYLES[v] if n else "dim") for v, n in counts.items()]
            rows.append([f"{id}*" if id in vacuous else id, *cells, text.share(result.bound_used(id))])
    say()
    say_table(["claim", *VERDICTS, "bound used"], rows)
    if vacuous:
        say("* held only vacuously: its condition never arose.")
