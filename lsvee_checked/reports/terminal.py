"""Lines, tables and progress in a terminal. Users' text goes in as `Text`, never as markup."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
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

HEARTBEAT = 10
"""Seconds between signs of life."""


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


_asking = threading.Event()


def ask(prompt: str, at_end: str) -> str:
    """Wait for a line, with no heartbeat meanwhile. `at_end` stands for the end of the input."""
    _asking.set()
    try:
        write(prompt)
        return (sys.stdin.readline() or at_end).strip().lower()
    finally:
        _asking.clear()


class Meter:
    """How far some work has come."""

    def __init__(self, display: Progress, total: int | None) -> None:
        self.live = not display.disable
        self._display, self._task = display, display.add_task("", total=total)

    def update(self, description: str, completed: int | None = None, total: int | None = None) -> None:
        self._display.update(
            self._task, description=text.printable(description), completed=completed, total=total
        )

    def __str__(self) -> str:
        task = self._display.tasks[0]
        count = f"{task.completed:,.0f}/{task.total:,.0f}" if task.total else ""
        return " ".join(filter(None, (count, task.description)))


_meters: list[Meter] = []


@contextmanager
def progress(total: int | None = None) -> Iterator[Meter]:
    """A live bar on standard error if that is a terminal. Otherwise the `heartbeat` reads the meter."""
    console = Console(stderr=True)
    counter = TaskProgressColumn("{task.completed:,.0f}/{task.total:,.0f}")
    columns = (BarColumn(), counter, TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    display = Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_interactive
    )
    with nullcontext() if display.disable else display:
        _meters.append(Meter(display, total))
        try:
            yield _meters[-1]
        finally:
            _meters.pop()


@contextmanager
def heartbeat() -> Iterator[None]:
    """A line on standard error whenever no live bar shows, from a thread that no long step can silence.

    The pauses grow with the time taken, up to a minute.
    """
    over, start = threading.Event(), time.monotonic()

    def beat() -> None:
        while not over.wait(max(HEARTBEAT, min(60, (time.monotonic() - start) / 2))):
            meters = _meters[-1:]
            if not _asking.is_set() and not any(meter.live for meter in meters):
                parts = (f"working for {time.monotonic() - start:.0f} s", *map(str, meters))
                sys.stderr.write(": ".join(filter(None, parts)) + "\n")

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        over.set()
