"""All the runs of an experiment: resumed, shared out, written down and put in order."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from lsvee_checked.errors import UsageError
from lsvee_checked.experiments.jobs import Setting, jobs_of
from lsvee_checked.experiments.journal import open_journal
from lsvee_checked.experiments.records import Record
from lsvee_checked.numerals import read_whole

MAX_RUNS = 10**6


def read_runs(runs: int, settings: int = 1) -> int:
    runs = read_whole(runs, "runs", 1)
    if runs * settings > MAX_RUNS:
        raise UsageError(f"{runs * settings:,} runs are past the limit of {MAX_RUNS:,}")
    return runs


def run_all(
    settings: Sequence[Setting],
    runs: int,
    jobs: int,
    dask: str | None,
    results: str | os.PathLike[str] | None,
    on_progress: Callable[[int, int], None] | None,
    inspect: Callable[[Record], None] = lambda record: None,
) -> tuple[Record, ...]:
    """`runs` records for each setting. `inspect` sees each new one first, and may raise to stop."""
    workers = -1 if jobs == -1 else read_whole(jobs, "jobs, unless -1,", 1)
    total, on_progress = len(settings) * runs, on_progress or (lambda done, total: None)
    with ExitStack() as stack:
        journal = None if results is None else stack.enter_context(open_journal(results, settings, runs))
        done = dict(journal.records) if journal else {}
        due = jobs_of(settings, runs, done)

        def keep(record: Record) -> None:
            inspect(record)
            if journal:
                journal.append(record)
            done[record.run] = record
            on_progress(len(done), total)

        on_progress(len(done), total)
        if len(done) < total and dask is not None:
            from lsvee_checked.experiments.cluster import perform_on_cluster

            perform_on_cluster(due, dask, keep)
        elif len(done) < total:
            from lsvee_checked.experiments.workers import perform_here

            perform_here(due, workers, keep)
        records = tuple(done[run] for run in range(total))
        if journal:
            journal.finish(records)
    _require_calls(records)
    return records


def _require_calls(records: Sequence[Record]) -> None:
    """A replacement may go unused in some runs, as a fallback does, but not in all."""
    never = set.intersection(*(set(record.uncalled.split()) for record in records))
    if never and all(record.finished for record in records):
        raise UsageError(
            f"the replacement for {' and '.join(sorted(never))} was never called in these runs, so they say "
            "nothing about it"
        )
