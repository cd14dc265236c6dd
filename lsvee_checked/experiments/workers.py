"""Jobs on this machine's cores, through joblib."""

from __future__ import annotations

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor

import joblib

from lsvee_checked.errors import BudgetError
from lsvee_checked.experiments.jobs import Job, perform
from lsvee_checked.experiments.records import Record


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it: a killed one cannot stop its workers."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def perform_here(jobs: Iterable[Job], workers: int, keep: Callable[[Record], None]) -> None:
    """Hand `keep` each record as its run ends. -1 `workers` is one for each core."""
    parallel = joblib.Parallel(
        min(workers, 2 * joblib.cpu_count()),
        backend="loky",
        return_as="generator_unordered",
        batch_size=1,  # a batch holds its finished runs back until the last one ends
        pre_dispatch="4*n_jobs",
        initializer=_serve,
        initargs=(os.getpid(),),
    )
    records = parallel(map(joblib.delayed(perform), jobs))
    try:
        for record in records:
            keep(record)
    except BrokenExecutor:
        raise BudgetError("a worker process died, perhaps for lack of memory; try fewer --jobs") from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the runs that it cancels
            records.close()
