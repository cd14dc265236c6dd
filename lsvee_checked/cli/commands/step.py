from __future__ import annotations

import sys
from contextlib import closing
from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.run_flags import RunFlags, with_run_flags
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.reports.run import say_result
from lsvee_checked.reports.terminal import ask, say
from lsvee_checked.runs.result import Refuted, Violation
from lsvee_checked.runs.session import Session, all_called


@with_run_flags
def command(
    problem: options.ProblemName,
    flags: RunFlags,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Show only this subroutine. May be repeated.")
    ] = None,
) -> None:
    """Go through a run call by call. In a terminal it waits after each; otherwise it prints them all."""
    session = Session(flags.recipe(problem).task(), **flags.keywords())
    algorithm = session.options.algorithm
    watched = [name for name in algorithm.functions if name not in algorithm.free]
    if unknown := [name for name in only or () if name not in watched]:
        raise UsageError(f"--only takes {', '.join(watched)}; not {unknown[0]!r}")
    answer = ""
    with closing(session.steps()) as steps:
        for step in steps:
            if answer != "c" and step.name in (only or [step.name]):
                say(f"{step}\n")
                if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
                    answer = ask("Enter for the next call, c to continue to the summary, q to quit: ", "q")
                if answer == "q":
                    if (result := session.result()).outcome == "violated":
                        raise Violation(result)
                    say(f"Left after call {step.number}, with the run unfinished.")
                    return
    say_result(result := all_called(session.result()))
    if result.refuted:
        raise Refuted(result)
    if result.gap_open:
        raise typer.Exit(BudgetError.exit_code)
