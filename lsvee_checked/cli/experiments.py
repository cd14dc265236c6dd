"""What `audit` and `sweep` share: their flags, and their progress."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from lsvee_checked.reports.terminal import progress, say

Jobs = Annotated[int, typer.Option(help="Worker processes; -1 is one for each core. Changes no result.")]
Dask = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask scheduler there, and not on --jobs.")
]
Results = Annotated[
    Path | None,
    typer.Option(metavar="FILE.jsonl", help="Write each run here as it ends. The same command resumes."),
]


@contextmanager
def counting_runs(results: Path | None) -> Iterator[Callable[[int, int], None]]:
    """Show progress, and say what a resumed command found and what an interrupted one leaves."""
    kept = ""

    def show(done: int, total: int) -> None:
        nonlocal kept
        first, kept = not kept, f"{done:,} of {total:,} runs are in {str(results)!r}"
        if first and done:
            say(f"resuming: {kept}", stderr=True)
        meter.update("runs", done, total)

    try:
        with progress() as meter:
            yield show
    except KeyboardInterrupt:
        if kept:
            advice = (
                f"{kept}, and the same command resumes" if results else "--results FILE would keep the runs"
            )
            say(f"interrupted: {advice}", stderr=True)
        raise
