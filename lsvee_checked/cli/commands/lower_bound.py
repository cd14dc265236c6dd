from __future__ import annotations

from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import report_items
from lsvee_checked.verification.items import select
from lsvee_checked.verification.lower_bound.checks import CATALOGUE
from lsvee_checked.verification.lower_bound.sizes import BUDGET, Grid, read_gap


def command(
    ids: options.Ids = None,
    K: Annotated[int | None, typer.Option("-K", "--actions", help="Only this many arms or actions.")] = None,
    T: Annotated[
        int | None,
        typer.Option("-T", "--pulls", help="Pulls of the best algorithm. By default, ⌊K/(72ε²)⌋."),
    ] = None,
    H: Annotated[int | None, typer.Option("-H", "--horizon", help="Only this many levels.")] = None,
    gap: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Only this ε: the best arm pays 1/2 + ε.")
    ] = None,
    budget: Annotated[
        int, typer.Option(help="The most table entries in one case. A larger budget adds larger cases.")
    ] = BUDGET,
    as_json: options.Json = False,
) -> None:
    """Compute the lower bounds of Appendix A exactly, at small sizes."""
    sizes = Grid(K, T, H, None if gap is None else read_gap(gap), budget)
    chosen = select(ids or (), CATALOGUE)
    footer = "Exact at the sizes shown; this proves nothing about other sizes."
    report_items((entry.run(sizes) for entry in chosen), len(chosen), as_json, footer)
