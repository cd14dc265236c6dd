"""The arguments that several commands share."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from lsvee_checked.cli.process import reserving_stdout
from lsvee_checked.errors import UsageError
from lsvee_checked.learner import Subroutine
from lsvee_checked.runs.user_code import load_function


def _only_json(context: typer.Context, asked: bool) -> bool:
    if asked:
        context.with_resource(reserving_stdout())
    return asked


ProblemName = Annotated[
    str,
    typer.Argument(
        metavar="PROBLEM", help="A problem file, or a built-in such as lock or lock:H=10,K=4,N=256."
    ),
]
Horizon = Annotated[
    int | None, typer.Option("--horizon", "-H", min=1, help="How many steps of a .pomdp file to unroll.")
]
Discount = Annotated[
    str | None, typer.Option(metavar="NUMBER", help="Use this in place of a .pomdp file's own discount.")
]
Epsilon = Annotated[str, typer.Option(metavar="NUMBER", help="How far below V* the policy may be.")]
Delta = Annotated[str, typer.Option(metavar="NUMBER", help="The probability that it may be further.")]
Seed = Annotated[
    int, typer.Option(help="The same seed gives the same output. Several runs count up from it.")
]
AlgorithmName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|FILE.py:NAME",
        help="backups, race, olive, or your function of (run, F, epsilon, delta).",
    ),
]
ScheduleName = Annotated[
    str, typer.Option("--schedule", metavar="paper|tight|adaptive|betting", help="Which algorithm and sizes.")
]
Misspecification = Annotated[
    str, typer.Option(metavar="ZETA", help="Under betting: some regressor is within this of Q* everywhere.")
]
Replace = Annotated[
    list[str] | None,
    typer.Option(metavar="SUBROUTINE=FILE.py:NAME", help="Run your own function in a subroutine's place."),
]
Constant = Annotated[
    list[str] | None, typer.Option(metavar="NAME=NUMBER", help="Change a constant of the paper schedule.")
]
TheoremsOnly = Annotated[
    bool,
    typer.Option("--theorems-only", help="Let a variant depart from the pseudocode; check the theorems."),
]
Conjectures = Annotated[
    list[str] | None, typer.Option(metavar="FILE.py:NAME", help="Check a claim of your own at every call.")
]
Waive = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="Leave this claim of the pseudocode unchecked in your replacements."),
]
Json = Annotated[
    bool, typer.Option("--json", callback=_only_json, help="Print one JSON object and nothing else.")
]
SaveTo = Annotated[Path, typer.Option(metavar="FOLDER", help="Where counterexamples go.")]
Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Only these claims or items.")]


def assignments(flag: str, items: Sequence[str] | None) -> dict[str, str]:
    """NAME=VALUE pairs, each name once."""
    pairs: dict[str, str] = {}
    for item in items or ():
        name, equals, value = item.partition("=")
        if not equals or name in pairs:
            form = "SUBROUTINE=FILE.py:FUNCTION" if flag == "--replace" else "NAME=VALUE"
            raise UsageError(f"{flag} takes {form}, each name once; {item!r} is not that")
        pairs[name] = value
    return pairs


def replacements(items: Sequence[str] | None) -> dict[str, Subroutine]:
    return {name: load_function(reference) for name, reference in assignments("--replace", items).items()}
