from __future__ import annotations

from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import report_items
from lsvee_checked.reports.terminal import say
from lsvee_checked.verification.items import select


def command(
    ids: options.Ids = None,
    seeds: Annotated[int, typer.Option(help="How many seeds to try on each problem.")] = 1,
    verbose: Annotated[bool, typer.Option("--verbose", help="Show each edit and each violation.")] = False,
    as_json: options.Json = False,
) -> None:
    """Plant bugs in the learner, and show which contract catches each."""
    from lsvee_checked.verification.mutants import check_mutant
    from lsvee_checked.verification.mutants.catalogue import CATALOGUE
    from lsvee_checked.verification.mutants.checking import describe

    chosen = select(ids or (), CATALOGUE)
    caught = report_items((check_mutant(mutant, seeds) for mutant in chosen), len(chosen), as_json)
    if not as_json:
        by_theorem = sum(item.data["theorems_only"] is not None for item in caught)
        say(f"With the pseudocode's claims off, another claim still caught {by_theorem} of {len(caught)}.")
        for item in caught if verbose else ():
            say(f"\n{item.id}: {describe(item.data)}")
