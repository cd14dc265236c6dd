from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import report_items
from lsvee_checked.errors import UsageError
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
    waive: options.Waive = None,
    schedule: Annotated[
        str | None, typer.Option(help="Search this schedule only. With --replace, the default is paper.")
    ] = None,
    algorithm: options.AlgorithmName = None,
    problems: Annotated[
        str | None,
        typer.Option(metavar="FILE.py:NAME", help="A function that returns a Hypothesis strategy."),
    ] = None,
    examples: Annotated[
        int | None, typer.Option(help="How many to try in each search. The default is 150 to 6,000.")
    ] = None,
    seed: options.Seed = 0,
    save_to: options.SaveTo = Path("counterexamples"),
    as_json: options.Json = False,
) -> None:
    """Search for counterexamples to the claims, or to your own conjecture, variant or algorithm."""
    from lsvee_checked.verification.falsify.falsifier import Falsifier

    chosen = {
        "replace": options.replacements(replace),
        "constants": options.assignments("--constant", constant),
        "theorems_only": theorems_only,
        "waive": waive,
        "schedule": schedule,
        "algorithm": algorithm,
        "seed": seed,
    }
    strategy = None
    if problems:
        make = load_function(problems)
        try:
            strategy = make()
        except Exception as error:
            raise UsageError(
                f"{problems!r} must return a strategy: {type(error).__name__}: {error}"
            ) from None
        if strategy is None:
            raise UsageError(f"{problems!r} must return a strategy, and returned nothing")
    falsifier = Falsifier(chosen, examples, save_to, strategy)
    groups = falsifier.groups(ids or (), map(load_function, conjecture or ()))
    footer = "A search that finds nothing is not a proof."
    if not ids and not conjecture and falsifier.default_schedule:
        footer += f" Your code ran under {falsifier.default_schedule}; --schedule picks another."
    report_items(falsifier.items(groups), sum(len(group.properties) for group in groups), as_json, footer)
