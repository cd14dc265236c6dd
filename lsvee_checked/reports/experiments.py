"""Audits and sweeps in a terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from lsvee_checked.experiments import Audit, Record, Sweep
from lsvee_checked.experiments.auditing import CONCLUSIONS, Rate
from lsvee_checked.experiments.binomial import upper_bound
from lsvee_checked.experiments.curves import Point, describe
from lsvee_checked.reports import text
from lsvee_checked.reports.terminal import say, say_facts, say_table

_STYLES = {
    "passed": "green",
    "within": "green",
    "failed": "bold red",
    "exceeded": "bold red",
    "undecided": "yellow",
    "too few runs": "yellow",
    "unchecked": "cyan",
    "never arose": "dim",
}
_SHOWN = 5


def _headline(audit: Audit) -> str:
    def having(verdict: str) -> str:
        return ", ".join(id for id, rate in audit.rates.items() if rate.verdict == verdict)

    if audit.violations:
        return f"a claim was violated in {len(audit.violations):,} of {audit.runs:,} runs"
    if having("exceeded"):
        return f"more failures than δ allows, for {having('exceeded')}"
    if strict := sum(bool(record.strict_failure) for record in audit.records):
        return f"under strict, a claim was excused or unchecked in {strict:,} of {audit.runs:,} runs"
    if having("unchecked") == CONCLUSIONS:
        return "the algorithm's own contract ensured nothing that every run could check"
    if having("unchecked"):
        return f"some run could not check {having('unchecked')}"
    if audit.runs < audit.runs_needed:
        return f"too few runs to tell; even with no failure, it takes {audit.runs_needed:,}"
    if having("too few runs"):
        return f"too few runs to tell, for {having('too few runs')}"
    return "each failure rate is within its share of δ, with 95% confidence"


def _heading(record: Record) -> str:
    if record.refuted and record.outcome != "violated":
        return "refuted"
    if record.complete or record.outcome not in ("held", "excused"):
        return "out of budget" if record.outcome == "budget" else record.outcome
    return "partly checked" if record.outcome == "held" else "partly checked and excused"


def _outcomes(records: Sequence[Record]) -> str:
    return ", ".join(f"{n:,} {heading}" for heading, n in sorted(Counter(map(_heading, records)).items()))


def say_void(records: Sequence[Record], *, stderr: bool = False) -> None:
    if void := Counter(record.guarantee_void for record in records if record.guarantee_void):
        ids = ", ".join(dict.fromkeys(" ".join(void).split()))
        line = f"The guarantee is gone in {void.total():,} of {len(records):,} runs: {ids} did not hold."
        say(line, "yellow", stderr=stderr)
    if assumed := dict.fromkeys(name for record in records for name in record.assumed.split()):
        say(f"Assumed, and not checked: {', '.join(assumed)}.", "yellow", stderr=stderr)
    if n := sum(bool(record.gap_open) for record in records):
        say(f"The certificate did not close to ε in {n:,} of {len(records):,} runs.", "yellow", stderr=stderr)
    for name, n in Counter(name for record in records for name in record.uncalled.split()).items():
        line = f"The replacement for {name} was not called in {n:,} of {len(records):,} runs."
        say(line, "yellow", stderr=stderr)


def say_unfinished(records: Sequence[Record], *, stderr: bool = False) -> None:
    """The first run that was violated, the first other unfinished one, and the first that strict fails."""
    causes = (
        ((r, r.message) for r in records if r.outcome == "violated"),
        ((r, r.message) for r in records if r.outcome != "violated" and not r.finished),
        ((r, f"under strict, {r.strict_failure}") for r in records if r.strict_failure),
    )
    for record, message in filter(None, (next(cause, None) for cause in causes)):
        line = text.printable(f"seed {record.seed}: {message}")
        say(f"\n{line}\nReplay: {record.replay}", "red", stderr=stderr)


def _rate_row(id: str, rate: Rate) -> list[str | Text]:
    counts = (
        (f"{rate.failures:,}", f"{rate.ever:,}") if rate.ever or rate.verdict != "unchecked" else ("-", "-")
    )
    bound = "-" if rate.upper_bound is None else f"{rate.upper_bound:.3g}"
    return [id, Text(rate.verdict, _STYLES[rate.verdict]), *counts, bound, f"{float(rate.allotted):.3g}"]


def say_audit(audit: Audit) -> None:
    options, first, last = audit.options, audit.records[0], audit.records[-1]
    say(f"{audit.heading}: {_headline(audit)}", _STYLES[audit.verdict])
    say_void(audit.records)
    say_facts(
        [
            ("problem", f"{audit.problem}: {text.sizes(audit.shape)}"),
            ("schedule", f"{options.schedule}, ε = {options.epsilon}, δ = {options.delta}"),
            ("runs", f"{audit.runs:,}, with seeds {first.seed} to {last.seed}: {_outcomes(audit.records)}"),
            ("replay", first.replay),
        ]
    )
    say()
    rows = [_rate_row(id, rate) for id, rate in audit.rates.items()]
    say_table(["claim", "verdict", "failures", "ever", "95% bound", "allotted"], rows, left=2)
    if any(rate.ever > rate.failures for rate in audit.rates.values()):
        say("A good event's failures are the runs in which it fell first; `ever` adds those after another.")
    seeds = [
        (id, ", ".join(map(str, rate.seeds[:_SHOWN])) + (", …" if rate.failures > _SHOWN else ""))
        for id, rate in audit.rates.items()
        if rate.seeds
    ]
    if seeds:
        say("\nSeeds of the failures:")
        say_facts(seeds)
    say_unfinished(audit.records)


def _row(point: Point) -> list[str]:
    episodes, failures, events = point.episodes, point.failures, point.event_failures
    used = failed = ("-", "-")
    if episodes:
        used = f"{episodes[1]:.3g}", f"{episodes[0]:.3g} to {episodes[2]:.3g}"
    if failures is not None:
        failed = f"{failures:,}", f"{upper_bound(failures, len(point.records)):.3g}"
    return [describe(point.values) or "as given", *used, *failed, "-" if events is None else f"{events:,}"]


def say_sweep(sweep: Sweep) -> None:
    records, points = sweep.records, sweep.points
    grid = f"{len(points):,} points × {len(points[0].records):,} runs"
    say(f"{grid} of {text.printable(records[0].problem)}: {_outcomes(records)}")
    say_void(records)
    say()
    say_table(["point", "episodes", "10% to 90%", "failures", "95% bound", "bad events"], map(_row, points))
    if any(point.unfinished for point in points):
        say("A point has no figures, and is in no slope or plot, if one of its runs was cut short.")
    if powers := [curve for curve in sweep.curves if curve.parameter != "N"]:
        say()
        slopes = [
            [c.parameter, describe(c.fixed), c.describe_fit(), "-" if c.exponent is None else str(c.exponent)]
            for c in powers
        ]
        say_table(["episodes against", "at", "fitted slope", "Theorem 1"], slopes, left=2)
    if logarithms := [curve for curve in sweep.curves if curve.parameter == "N"]:
        say()
        fits = [
            [
                "log N",
                describe(curve.fixed),
                "unknown" if curve.per_decade is None else f"{curve.per_decade:z.3g}",
                text.share(curve.bound_used) or "-",
            ]
            for curve in logarithms
        ]
        say_table(["episodes against", "at", "more for each tenfold N", "most of the bound"], fits, left=2)
    say_unfinished(records)
