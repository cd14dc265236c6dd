from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.experiments import Dask, Jobs, Results, counting_runs
from lsvee_checked.cli.output import print_json
from lsvee_checked.cli.run_flags import RunFlags, with_run_flags
from lsvee_checked.errors import AssumptionError, BudgetError
from lsvee_checked.experiments.grid import PARAMETERS
from lsvee_checked.experiments.sweeping import DEFAULT_RUNS, sweep
from lsvee_checked.files import check_kind, check_outputs
from lsvee_checked.reports.experiments import say_sweep, say_unfinished, say_void

Axis = list[str] | None


def _axis(*flags: str, help: str) -> Any:
    return typer.Option(*flags, metavar="A,B,…", help=help)


@with_run_flags
def command(
    problem: Annotated[
        str,
        typer.Argument(
            metavar="PROBLEM",
            help="A problem file, a built-in, or FILE.py:NAME, your function from sizes to a problem.",
        ),
    ],
    *,
    horizon: Annotated[Axis, _axis("-H", "--horizon", help="Levels.")] = None,
    K: Annotated[Axis, _axis("-K", "--actions", help="Actions.")] = None,
    M: Annotated[Axis, _axis("-M", "--states", help="Hidden states a level.")] = None,
    N: Annotated[Axis, _axis("-N", "--regressors", help="Regressors.")] = None,
    epsilon: Annotated[Axis, _axis("--epsilon", help="Accuracies.  [default: 0.1]")] = None,
    own_epsilon: Annotated[Axis, _axis("--own-epsilon", help="Or in the environment's own units.")] = None,
    delta: Annotated[Axis, _axis("--delta", help="Probabilities of failure.  [default: 0.1]")] = None,
    algorithm: Annotated[Axis, _axis("--algorithm", help="Ours by name, or yours as FILE.py:NAME.")] = None,
    schedule: Annotated[
        Axis, _axis("--schedule", help="Of paper, tight, adaptive, betting.  [default: paper]")
    ] = None,
    sample_scale: Annotated[Axis, _axis("--sample-scale", help="Factors to shrink the samples by.")] = None,
    one_at_a_time: Annotated[
        bool, typer.Option("--one-at-a-time", help="Vary each number with the others at their first values.")
    ] = False,
    runs: Annotated[int, typer.Option(help="How many runs at each point.")] = DEFAULT_RUNS,
    flags: RunFlags,
    jobs: Jobs = 1,
    dask: Dask = None,
    results: Results = None,
    csv: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Write one row for each run. Implies --results FILE.jsonl."),
    ] = None,
    plot: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Draw a .png, .svg or .pdf. May be repeated.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Run at every combination of the values given, and tabulate and plot the results."""
    axes = horizon, K, M, N, epsilon, own_epsilon, delta, schedule, sample_scale
    given = dict(zip(PARAMETERS, axes, strict=True), algorithm=algorithm)
    over = {name: [v.strip() for v in ",".join(lists).split(",")] for name, lists in given.items() if lists}
    check_outputs(csv)
    results = results or (csv and csv.with_suffix(".jsonl"))
    check_outputs(csv, results, *(plot or ()), inputs=[problem])
    check_kind(csv, "a table")
    for path in plot or ():
        from lsvee_checked.reports import plots

        plots.format_of(path)
        check_kind(path, "a picture")
        plots.require_an_axis(any(len(over[name]) > 1 for name in over.keys() - {"schedule", "algorithm"}))
    how = {"jobs": jobs, "dask": dask, "results": results, **flags.keywords(*given)}
    recipe = flags.recipe(problem)
    with counting_runs(results) as on_progress:
        report = sweep(recipe, over, runs, one_at_a_time=one_at_a_time, on_progress=on_progress, **how)
    if as_json:
        print_json(report.to_dict())
        say_void(report.records, stderr=True)
        say_unfinished(report.records, stderr=True)
    else:
        say_sweep(report)
    if csv:
        report.save_csv(csv)
    for path in plot or ():
        report.save_plot(path)
    if any(record.outcome == "violated" or record.strict_failure for record in report.records):
        raise typer.Exit(1)
    if cut_short := {record.outcome for record in report.records if not record.finished}:
        raise typer.Exit((BudgetError if "budget" in cut_short else AssumptionError).exit_code)
    if any(record.gap_open for record in report.records):
        raise typer.Exit(BudgetError.exit_code)
