from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import report_items
from lsvee_checked.numerals import read_seconds
from lsvee_checked.verification.coq import replay


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `lsvee run --transcript FILE` wrote.")],
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Give up with exit code 4.")] = 600,
    as_json: options.Json = False,
) -> None:
    """Replay a run through the program that the Coq theorems are about. Exits 1 if the two differ.

    So it does if the run is outside the theorem's hypotheses, or ended with no guarantee. Needs Coq 8.16.
    """
    transcript = replay.load_transcript(file)
    with replay.compiled(read_seconds(timeout)) as coq:
        (items,) = coq.replay([transcript])
    footer = (
        "Agreement is not the guarantee: the theorem also assumes fair draws, "
        "and a problem within the model, which `lsvee validate` decides."
    )
    report_items(items, len(items), as_json, footer)
