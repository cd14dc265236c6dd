"""What `audit` and `sweep` share: their flags, and their progress."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from lsvee_checked.cli import options
from lsvee_checked.reports.terminal import Meter, progress, say

Jobs = Annotated[int, typer.Option(help="Worker processes; -1 is one for each core. Changes no result.")]
Dask = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask scheduler there, and not on --jobs.")
]
Results = Annotated[
    Path | None,
    typer.Option(metavar="FILE.jsonl", help="Write each run here as it ends. The same command resumes."),
]
FirstSeed = Annotated[int, typer.Option("--seed", help="Of the first run; the others count up from it.")]


def shared_keywords(given: Mapping[str, Any], *more: str) -> dict[str, Any]:
    """From a command's parameters, the keywords that `audit` and `sweep` both take, and `more`."""
    plain = "stepped jobs dask results delta seed force theorems_only max_episodes max_calls"
    return {
        **{name: given[name] for name in (*plain.split(), *more)},
        "replace": options.replacements(given["replace"]),
        "constants": options.assignments("--constant", given["constant"]),
    }


@contextmanager
def counting_runs(results: Path | None) -> Iterator[Callable[[int, int], None]]:
    """Show progress, and say what a resumed command found and what an interrupted one leaves."""
    meter: Meter | None = None
    kept = ""

    def show(done: int, total: int) -> None:
        nonlocal meter, kept
        kept = f"{done:,} of {total:,} runs are in {str(results)!r}"
        if meter is None:
            if done:
                say(f"resuming: {kept}", stderr=True)
            meter = stack.enter_context(progress(total))
        meter.update("runs", done)

    try:
        with ExitStack() as stack:
            yield show
    except KeyboardInterrupt:
        if kept:
            advice = (
                f"{kept}, and the same command resumes" if results else "--results FILE would keep the runs"
            )
            say(f"interrupted: {advice}", stderr=True)
        raise
