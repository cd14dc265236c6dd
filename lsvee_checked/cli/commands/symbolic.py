from __future__ import annotations

from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import report_items
from lsvee_checked.verification.symbolic.checking import SECONDS, plan, run_jobs

_FOOTER = "A confirmation is a proof at the sizes of its harness. Refutations are replayed in plain Python."


def command(
    ids: options.Ids = None,
    file: Annotated[
        str | None, typer.Option(metavar="FILE.py", help="Run the harnesses of this file instead.")
    ] = None,
    seconds: Annotated[float, typer.Option(help="CPU time for each harness.")] = SECONDS,
    as_json: options.Json = False,
) -> None:
    """Confirm steps of the proof over all paths with CrossHair, and refute a broken twin of each."""
    jobs = plan(ids or (), file, seconds)
    report_items(run_jobs(jobs), len(jobs), as_json, _FOOTER)
