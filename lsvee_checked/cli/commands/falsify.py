from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import report_items
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.user_code import load_function


def command(
    ids: options.Ids = None,
    conjecture: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE.py:NAME", help="Search for a counterexample to your own claim."),
    ] = None,
    replace: options.Replace = None,
    constant: options.Constant = None,
    theorems_only: options.TheoremsOnly = False,
    examples: Annotated[
        int | None, typer.Option(help="How many to try for each property. The default is 15 to 120.")
    ] = None,
    seed: options.Seed = 0,
    save_to: Annotated[Path, typer.Option(metavar="FOLDER", help="Where counterexamples go.")] = Path(
        "counterexamples"
    ),
    as_json: options.Json = False,
) -> None:
    """Search for counterexamples to the claims, to your variant, or to your conjecture."""
    from lsvee_checked.verification.falsify.hunt import Hunt

    named = [*options.assignments("--replace", replace).values(), *(conjecture or ())]
    chosen = {
        "replace": options.replacements(replace),
        "constants": options.assignments("--constant", constant),
        "theorems_only": theorems_only,
        "seed": seed,
    }
    hunt = Hunt(Options.read(chosen), examples, save_to, {load_function(name): name for name in named})
    subjects = hunt.subjects(ids or (), map(load_function, conjecture or ()))
    report_items(hunt.items(subjects), len(subjects), as_json, "A search that finds nothing is not a proof.")
