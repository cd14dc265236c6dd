from __future__ import annotations

from typing import Annotated

import typer

from lsvee_checked.cli import options
from lsvee_checked.cli.experiments import Dask, FirstSeed, Jobs, Results, counting_runs, shared_keywords
from lsvee_checked.cli.output import print_json
from lsvee_checked.experiments.auditing import DEFAULT_RUNS, audit
from lsvee_checked.files import refuse_same_files
from lsvee_checked.reports.experiments import say_audit, say_void
from lsvee_checked.runs.options import MAX_CALLS


def command(
    problem: options.ProblemName,
    runs: Annotated[int, typer.Option(help="How many runs.")] = DEFAULT_RUNS,
    epsilon: options.Epsilon = "0.1",
    delta: options.Delta = "0.1",
    seed: FirstSeed = 0,
    schedule: options.ScheduleName = "paper",
    sample_scale: options.SampleScale = "1",
    force: options.Force = False,
    stepped: options.Stepped = False,
    replace: options.Replace = None,
    constant: options.Constant = None,
    theorems_only: options.TheoremsOnly = False,
    max_episodes: options.MaxEpisodes = None,
    max_calls: options.MaxCalls = MAX_CALLS,
    jobs: Jobs = 1,
    dask: Dask = None,
    results: Results = None,
    as_json: options.Json = False,
) -> None:
    """Count failures over many seeded runs, and hold each rate to its share of δ."""
    refuse_same_files(problem, results)
    keywords = shared_keywords(locals(), "epsilon", "schedule", "sample_scale")
    with counting_runs(results) as on_progress:
        report = audit(problem, runs, on_progress=on_progress, **keywords)
    if as_json:
        print_json(report.to_dict())
        say_void(report.records, stderr=True)
    else:
        say_audit(report)
    if report.verdict == "failed":
        raise typer.Exit(1)
