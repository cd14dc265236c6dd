from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import report_items
from lsvee_checked.errors import UsageError
from lsvee_checked.runs.user_code import load_function


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A counterexample that falsify saved.")],
    conjecture: Annotated[
        str | None, typer.Option(metavar="FILE.py:NAME", help="The conjecture to check on this case.")
    ] = None,
    replace: options.Replace = None,
    constant: options.Constant = None,
    as_json: options.Json = False,
) -> None:
    """Run a saved counterexample again. Exits 1 if it still breaks a claim, and 0 if you have mended it.

    Code that the file names is never loaded. Pass --replace and --conjecture again.
    """
    from lsvee_checked.verification.falsify.rerun import NOT_REPRODUCED, replay

    item = replay(
        file,
        conjecture=load_function(conjecture) if conjecture else None,
        replace=options.replacements(replace),
        constants=options.assignments("--constant", constant),
    )
    if not item.ok and item.status == NOT_REPRODUCED:
        raise UsageError(f"{item.id}: {item.status}. {item.detail}")
    report_items([item], 1, as_json)
