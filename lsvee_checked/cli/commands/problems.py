from __future__ import annotations

import inspect
from pathlib import Path
from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.output import FORMAT, print_json
from lsvee_checked.environments.catalogue import (
    BUILTINS,
    defaults,
    find_problem,
    join_name,
    split_name,
    with_horizon,
)
from lsvee_checked.environments.writer import problem_to_dict, save_problem
from lsvee_checked.errors import UsageError
from lsvee_checked.files import check_kind, check_outputs, replacing
from lsvee_checked.reports.drawing import as_svg, as_table
from lsvee_checked.reports.terminal import say, say_table
from lsvee_contracts.model import Problem


def _draw(problem: Problem, output: Path | None) -> None:
    if output is None:
        say_table(*as_table(problem), left=4)
        return
    check_kind(output, "a picture")
    with replacing(output) as scratch:
        scratch.write_text(f'<?xml version="1.0" encoding="utf-8"?>{as_svg(problem)}', encoding="utf-8")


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
    if draw:
        if not problem or as_json:
            raise UsageError("--draw takes a problem and no --json, as in: lsvee problems lock --draw")
        _draw(find_problem(with_horizon(problem, horizon, discount)), output)
    elif problem and output:
        save_problem(find_problem(with_horizon(problem, horizon, discount)), output)
    elif problem:
        print_json(problem_to_dict(find_problem(with_horizon(problem, horizon, discount))))
    elif output:
        raise UsageError("name the problem to export, as in: lsvee problems lock:H=5 --output lock.json")
    else:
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
