"""Runs and verification results in a terminal. Users' text goes in as `Text`, never as markup."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Table
from rich.text import Text

from lsvee_checked.reports import text
from lsvee_checked.runs.result import VERDICTS, Result

HEARTBEAT = 10
STYLES = {"held": "green", "violated": "bold red", "excused": "yellow", "unchecked": "cyan"}


def write(output: str) -> None:
    print(output, end="", flush=True)


def _rendered(console: Console, content: RenderableType, **how: Any) -> str:
    with console.capture() as capture:
        console.print(content, **how)
    return capture.get()


def say(line: str = "", style: str = "", *, stderr: bool = False) -> None:
    """Print one line as it is, unwrapped, so that commands and paths can be copied."""
    content = Text("\n".join(map(text.printable, line.split("\n"))), style)
    if stderr:
        Console(stderr=True).print(content, soft_wrap=True)
    else:
        write(_rendered(Console(), content, soft_wrap=True))


def say_facts(lines: Sequence[tuple[str, str]]) -> None:
    width = max(len(label) for label, _ in lines)
    for label, fact in lines:
        say(text.printable(f"{label:<{width}}  {fact}"))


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
    """Progress on standard error: live in a terminal, and otherwise a line every `HEARTBEAT` seconds."""

    def __init__(self, display: Progress, total: int | None) -> None:
        self._display, self._task = display, display.add_task("", total=total)

    def update(self, description: str, completed: int | None = None, total: int | None = None) -> None:
        self._display.update(
            self._task, description=text.printable(description), completed=completed, total=total
        )

    def beat_until(self, over: threading.Event) -> None:
        """In a thread of its own, so that one long step does not silence it."""
        while not over.wait(HEARTBEAT):
            task = self._display.tasks[0]
            count = f"{task.completed:,.0f}/{task.total:,.0f}" if task.total else ""
            status = " ".join(filter(None, (count, task.description)))
            say(f"working for {task.elapsed:.0f} s" + f": {status}" * bool(status), stderr=True)


@contextmanager
def progress(total: int | None = None) -> Iterator[Meter]:
    console, over = Console(stderr=True), threading.Event()
    counter = TaskProgressColumn("{task.completed:,.0f}/{task.total:,.0f}")
    columns = (BarColumn(), counter, TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_interactive
    ) as display:
        meter = Meter(display, total)
        if not console.is_interactive:
            threading.Thread(target=meter.beat_until, args=[over], daemon=True).start()
        try:
            yield meter
        finally:
            over.set()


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
