from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import report_items
from lsvee_checked.cli.process import print_result
from lsvee_checked.errors import UsageError


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A counterexample that falsify saved.")],
    conjecture: Annotated[
        str | None, typer.Option(metavar="FILE.py:NAME", help="The conjecture to check on this case.")
    ] = None,
    replace: options.Replace = None,
    constant: options.Constant = None,
    algorithm: options.AlgorithmName = None,
    latex: Annotated[
        bool, typer.Option("--latex", help="Print the counterexample as a LaTeX table.")
    ] = False,
    pytest: Annotated[
        bool, typer.Option("--pytest", help="Print a test that fails until the case is mended. Runs nothing.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Run a saved counterexample again. Exits 1 if it still breaks a claim, and 0 if you have mended it.

    Code that the file names is never loaded. Pass --replace, --conjecture and --algorithm again.
    """
    from lsvee_checked.verification.falsify.describe import as_pytest
    from lsvee_checked.verification.falsify.rerun import NOT_REPRODUCED, replay
    from lsvee_checked.verification.falsify.storage import load

    if latex + pytest + as_json > 1:
        raise UsageError("give only one of --latex, --pytest and --json")
    if pytest:
        print_result(as_pytest(load(file), file))
        return
    item = replay(
        file,
        conjecture=conjecture,
        replace=options.replacements(replace),
        constants=options.assignments("--constant", constant),
        algorithm=algorithm,
    )
    if latex:
        if "latex" not in item.data:
            raise UsageError(
                f"{item.id}: {item.status}, so there is no counterexample to print. {item.detail}"
            )
        print_result(item.data["latex"])
        return
    if not item.ok and item.status == NOT_REPRODUCED:
        raise UsageError(f"{item.id}: {item.status}. {item.detail}")
    report_items([item], 1, as_json)
