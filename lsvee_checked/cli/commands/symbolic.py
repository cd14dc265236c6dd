from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import report_items
from lsvee_checked.numerals import read_seconds
from lsvee_checked.runs.user_code import load_function
from lsvee_checked.verification.symbolic.checking import SECONDS, check, plan, run_jobs

_FOOTER = "A confirmation is a proof at the sizes of its harness. Refutations are replayed in plain Python."
_OWN_FOOTER = "A confirmation says nothing of other sizes. Refutations are real calls, under the monitor."


def command(
    ids: options.Ids = None,
    file: Annotated[
        str | None, typer.Option(metavar="FILE.py", help="Run the harnesses of this file instead.")
    ] = None,
    conjecture: options.Conjectures = None,
    replace: options.Replace = None,
    theorems_only: options.TheoremsOnly = False,
    waive: options.Waive = None,
    seconds: Annotated[float, typer.Option(help="CPU time for each tool, on each claim.")] = SECONDS,
    save_to: options.SaveTo = Path("counterexamples"),
    as_json: options.Json = False,
) -> None:
    """Explore every path at fixed sizes: of steps of the proof, or of your conjecture or subroutine."""
    if not (conjecture or replace or theorems_only or waive):
        limit, jobs = read_seconds(seconds), plan(ids or (), file)
        report_items(run_jobs(jobs, limit), len(jobs), as_json, _FOOTER)
        return
    items = check(
        *ids or (),
        file=file,
        conjectures=map(load_function, conjecture or ()),
        replace=options.replacements(replace),
        theorems_only=theorems_only,
        waive=waive or (),
        seconds=seconds,
        save_to=save_to,
    )
    report_items(items, len(items), as_json, _OWN_FOOTER)
