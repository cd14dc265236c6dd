from __future__ import annotations

from dataclasses import replace
from itertools import tee
from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import report_items
from lsvee_checked.reports.terminal import say
from lsvee_checked.verification.items import select


def command(
    ids: options.Ids = None,
    sizes: Annotated[int, typer.Option(help="How many cases of each, from the smallest up. At most 8.")] = 3,
    as_json: options.Json = False,
) -> None:
    """Compute where the paper fails as printed, and that each repair holds there."""
    from lsvee_checked.verification.errata.catalogue import CATALOGUE
    from lsvee_checked.verification.errata.erratum import check_erratum

    chosen = select(ids or (), CATALOGUE)
    footer = f"Cases of each: {sizes}. The smallest is below, and --json has all."
    items, again = tee(check_erratum(erratum, sizes) for erratum in chosen)
    rows = (item if as_json or not item.ok else replace(item, detail=item.data["source"]) for item in items)
    report_items(rows, len(chosen), as_json, footer)
    for item in () if as_json else again:
        say(f"\n{item.id}, {item.detail}")
