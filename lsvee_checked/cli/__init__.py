"""The `lsvee` command. Each module of `commands` parses, calls the library and prints.

Only the module of the command that was asked for is imported, so that `lsvee --help` is quick.
"""

from __future__ import annotations

import importlib
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from lsvee_checked.cli.process import guarding_output, unwinding_on_signals
from lsvee_checked.errors import LsveeError, Notice

COMMANDS = {
    "Run and inspect: what happens on this problem?": {
        "run": "Run an algorithm, and check every claim against the truth.",
        "step": "Go through a run call by call.",
        "validate": "Check a problem against the assumptions of a schedule.",
        "problems": "List the built-in problems, or export or draw one.",
        "budget": "Print sample sizes and episode bounds, without running.",
        "explain": "Print a claim's statement, assumptions and evidence.",
    },
    "Search for counterexamples: is this claim false?": {
        "falsify": "Search for a case that breaks a claim.",
        "replay": "Run a saved counterexample again.",
        "sharpen": "Find how small a constant can be.",
        "errata": "Compute where the paper fails as printed.",
        "mutants": "Plant bugs, and show which contract catches each.",
    },
    "Prove: is this claim true?": {
        "symbolic": "Explore every path, at fixed sizes.",
        "prove": "Prove the deterministic steps, for all sizes.",
        "coq": "Replay a run through the program that Coq's theorems cover.",
        "lower-bound": "Compute the paper's lower bounds exactly, at small sizes.",
    },
    "Experiment: how often, and at what cost?": {
        "audit": "Count failures over many runs, and compare them with δ.",
        "sweep": "Run a grid of sizes, and tabulate and plot the results.",
    },
}


class _Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # Typer takes its "Did you mean" from these.
        self.commands = {name: TyperCommand(name) for group in COMMANDS.values() for name in group}

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.commands:
            return None
        module = importlib.import_module(f"{__name__}.commands.{cmd_name.replace('-', '_')}")
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(cmd_name)(module.command)
        return typer.main.get_command(app)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for question, group in COMMANDS.items():
            formatter.write(f"\n{question}\n")
            with formatter.indentation():
                formatter.write_dl([(f"{name:<11}", summary) for name, summary in group.items()])


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"lsvee-checked {version('lsvee-checked')}")
        raise typer.Exit


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """LSVEE, with the paper's claims checked as it runs.

    Exit codes: 0 nothing violated; 1 a contract or a check failed; 2 bad arguments or a malformed
    file; 3 the problem breaks an assumption; 4 a budget ran out.
    """
    from lsvee_checked.reports.terminal import heartbeat

    context.with_resource(heartbeat())


def _complain(line: str) -> None:
    from lsvee_checked.reports.terminal import say

    say(line, stderr=True)


def main(arguments: Sequence[str] | None = None) -> None:
    app = typer.Typer(
        cls=_Commands,
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    with guarding_output(), unwinding_on_signals(), warnings.catch_warnings():
        warnings.simplefilter("always", Notice)
        warnings.showwarning = lambda message, *rest, **more: _complain(f"notice: {message}")
        try:
            app(args=arguments, prog_name="lsvee")
        except LsveeError as error:
            _complain(f"error: {error}")
            sys.exit(error.exit_code)
