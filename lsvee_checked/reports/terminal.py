"""Runs and verification results in a terminal. Users' text goes in as `Text`, never as markup."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Table
from rich.text import Text

from lsvee_checked.errors import UsageError
from lsvee_checked.reports import text
from lsvee_checked.runs.result import VERDICTS, Result

STYLES = {"held": "green", "violated": "bold red", "excused": "yellow", "unchecked": "cyan"}


@contextmanager
def _printing() -> Iterator[None]:
    """If standard output fails, the exit code must not be 1, which means that a check failed."""
    try:
        yield
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
        if isinstance(error, BrokenPipeError):
            sys.exit(141)  # what a shell reports for SIGPIPE
        raise UsageError(f"cannot write to standard output: {error.strerror}") from None


def write(output: str) -> None:
    with _printing():
        print(output, end="", flush=True)


def _rendered(console: Console, content: RenderableType, **how: Any) -> str:
    with _printing(), console.capture() as capture:
        console.print(content, **how)
    return capture.get()


def say(line: str = "", style: str = "", *, stderr: bool = False) -> None:
    """Print one line as it is, unwrapped, so that commands and paths can be copied."""
    content = Text(text.printable(line), style)
    if stderr:
        Console(stderr=True).print(content, soft_wrap=True)
    else:
        write(_rendered(Console(), content, soft_wrap=True))


def say_facts(lines: Sequence[tuple[str, str]]) -> None:
    width = max(len(label) for label, _ in lines)
    for label, fact in lines:
        say(f"{label:<{width}}  {fact}")


def say_table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]], left: int = 1) -> None:
    """The first `left` columns are text, and the rest figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for i, header in enumerate(headers):
        table.add_column(Text(header), justify="left" if i < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(text.printable(cell)) if isinstance(cell, str) else cell for cell in row))
    table.columns[0].no_wrap = True
    lines = _rendered(Console() if Console().is_terminal else Console(width=160), table).splitlines()
    write("".join(f"{line.rstrip()}\n" for line in lines))


class Meter:
    """Progress on standard error: live in a terminal, and otherwise a line every ten seconds."""

    def __init__(self, display: Progress, total: int | None) -> None:
        self._display, self._task = display, display.add_task("", total=total)
        self._next_line = display.get_time() + 10

    def update(self, description: str, completed: int | None = None) -> None:
        self._display.update(self._task, description=text.printable(description), completed=completed)
        if not self._display.console.is_terminal and (now := self._display.get_time()) >= self._next_line:
            self._next_line, task = now + 10, self._display.tasks[0]
            say(
                f"{task.completed:.0f}/{task.total} {description}" if task.total else description, stderr=True
            )


@contextmanager
def progress(total: int | None = None) -> Iterator[Meter]:
    console = Console(stderr=True)
    bar = (BarColumn(), MofNCompleteColumn()) if total else (SpinnerColumn(),)
    columns = (*bar, TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as display:
        yield Meter(display, total)


def say_result(result: Result) -> None:
    say(f"{result.outcome}: {text.headline(result)}", STYLES[result.outcome])
    for caveat in text.caveats(result):
        say(caveat, "yellow")
    say_facts(text.facts(result))
    if result.findings:
        say("\nWhat fell, in order:")
        for i, finding in enumerate(result.findings, 1):
            say(f"{i:>3}. {finding}", STYLES[finding.verdict])
    rows: list[list[str | Text]] = []
    for id, tally in result.claims.items():
        counts = {verdict: getattr(tally, verdict) for verdict in VERDICTS}
        if any(counts.values()):
            cells = [Text(f"{n:,}" if n else "-", STYLES[v] if n else "dim") for v, n in counts.items()]
            marked = id + "*" * (tally.vacuous == tally.held > 0)
            rows.append([marked, *cells, text.share(tally.share)])
    if rows:
        say()
        say_table(["claim", *VERDICTS, "bound used"], rows)
        if any(tally.vacuous == tally.held > 0 for tally in result.claims.values()):
            say("* held only vacuously: its condition never arose.")
