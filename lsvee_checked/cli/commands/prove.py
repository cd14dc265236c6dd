from __future__ import annotations

from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import report_items
from lsvee_checked.numerals import read_seconds
from lsvee_checked.verification.prove import driver
from lsvee_checked.verification.prove.verdict import decide


def command(
    ids: options.Ids = None,
    file: Annotated[
        str | None, typer.Option(metavar="FILE.py", help="Prove the steps of this file instead.")
    ] = None,
    constant: options.Constant = None,
    seconds: Annotated[float, typer.Option(help="Time for each question to a solver.")] = driver.SECONDS,
    export: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Also write each question there, as SMT-LIB.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Prove the deterministic steps for all sizes, with z3 and, if it is installed, cvc5."""
    limit = read_seconds(seconds)
    chosen = driver.obligations(ids or (), options.assignments("--constant", constant), file)
    if export is not None:
        driver.export(chosen, export)
    items = (decide(obligation, limit) for obligation in chosen)
    report_items(items, len(chosen), as_json, driver.caveats(chosen))
