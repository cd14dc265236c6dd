from __future__ import annotations

import inspect
from pathlib import Path
from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import FORMAT, print_json
from lsvee_checked.environments.catalogue import BUILTINS, defaults, join_name, split_name
from lsvee_checked.environments.writer import problem_to_dict, save_problem
from lsvee_checked.errors import UsageError
from lsvee_checked.files import check_outputs, replacing
from lsvee_checked.reports.drawing import as_svg, as_table
from lsvee_checked.reports.terminal import say, say_table
from lsvee_checked.runs.recipes import recipe_of


def _list_builtins(as_json: bool) -> None:
    summaries = {name: (inspect.getdoc(build) or "").split("\n")[0] for name, build in BUILTINS.items()}
    if as_json:
        listed = [
            {"name": name, "summary": summary, "options": {k: str(v) for k, v in defaults(name).items()}}
            for name, summary in summaries.items()
        ]
        print_json({"format": FORMAT, "problems": listed})
        return
    for name, summary in summaries.items():
        say(join_name(name, defaults(name)), "bold")
        say(f"    {summary}")
    say("\nH levels, K actions, M states a level, N regressors, X observations a state,")
    say("D decoders, d bits.")
    say("Give only the options that you change: lsvee run lock:H=10,K=4,N=256")
    say("Really step one: lsvee run frozen-lake --stepped --schedule adaptive")
    say("Export one: lsvee problems lock:H=5 --output lock.json")


def command(
    problem: Annotated[
        str | None, typer.Argument(metavar="[PROBLEM]", help="Export this one, such as lock:H=5,N=16.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Export to a file and not the screen."),
    ] = None,
    horizon: options.Horizon = None,
    discount: options.Discount = None,
    as_json: options.Json = False,
    draw: Annotated[
        bool, typer.Option("--draw", help="Show its states, moves and Q*. With --output, as an SVG picture.")
    ] = False,
) -> None:
    """List the built-in problems, export one as a problem file, or draw one."""
    check_outputs(output, inputs=[None if not problem or split_name(problem) else problem])
    if draw and (not problem or as_json):
        raise UsageError("--draw takes a problem and no --json, as in: lsvee problems lock --draw")
    if output and not problem:
        raise UsageError("name the problem to export, as in: lsvee problems lock:H=5 --output lock.json")
    if not problem:
        _list_builtins(as_json)
        return
    model = recipe_of(problem, horizon=horizon, discount=discount).problem()
    if draw and output:
        with replacing(output) as scratch:
            scratch.write_text(f'<?xml version="1.0" encoding="utf-8"?>{as_svg(model)}', encoding="utf-8")
    elif draw:
        say_table(*as_table(model), left=4)
    elif output:
        save_problem(model, output)
    else:
        print_json(problem_to_dict(model))
