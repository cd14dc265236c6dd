"""The `lsvee` command. Each module of `commands` parses, calls the library and prints."""

from __future__ import annotations

import importlib
import importlib.metadata
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from lsvee_checked.cli import commands
from lsvee_checked.cli.process import guarding_output, unwinding_on_signals
from lsvee_checked.errors import LsveeError, Notice
from lsvee_checked.reports.terminal import heartbeat, say


def _version(asked: bool) -> None:
    if asked:
        say(f"lsvee-checked {importlib.metadata.version('lsvee-checked')}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """LSVEE, with the paper's claims checked as it runs.

    Exit codes: 0 nothing violated; 1 a contract or a check failed; 2 bad arguments or a malformed
    file; 3 the problem breaks an assumption; 4 a budget ran out.
    """


def _application() -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{module.name}").command
        app.command(module.name.replace("_", "-"))(command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    with guarding_output(), unwinding_on_signals(), heartbeat(), warnings.catch_warnings():
        warnings.simplefilter("always", Notice)
        warnings.showwarning = lambda message, *rest, **more: say(f"notice: {message}", stderr=True)
        try:
            _application()(args=arguments, prog_name="lsvee")
        except LsveeError as error:
            say(f"error: {error}", stderr=True)
            sys.exit(error.exit_code)
