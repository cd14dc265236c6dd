from __future__ import annotations

from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.experiments import Dask, Jobs, Results, counting_runs
from lsvee_checked.cli.output import print_json
from lsvee_checked.cli.run_flags import RunFlags, with_run_flags
from lsvee_checked.experiments.auditing import DEFAULT_RUNS, audit
from lsvee_checked.files import check_outputs
from lsvee_checked.reports.experiments import say_audit, say_void


@with_run_flags
def command(
    problem: options.ProblemName,
    flags: RunFlags,
    runs: Annotated[int, typer.Option(help="How many runs.")] = DEFAULT_RUNS,
    jobs: Jobs = 1,
    dask: Dask = None,
    results: Results = None,
    as_json: options.Json = False,
) -> None:
    """Count failures over many seeded runs, and hold each rate to its share of δ."""
    check_outputs(results, inputs=[problem])
    how = {"jobs": jobs, "dask": dask, "results": results, **flags.keywords()}
    with counting_runs(results) as on_progress:
        report = audit(flags.recipe(problem), runs, on_progress=on_progress, **how)
    if as_json:
        print_json(report.to_dict())
        say_void(report.records, stderr=True)
    else:
        say_audit(report)
    if report.verdict == "failed":
        raise typer.Exit(1)
