"""Jobs on this machine's cores, through joblib."""

from __future__ import annotations

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, contextmanager

import joblib

from lsvee_checked.errors import BudgetError
from lsvee_checked.experiments.jobs import PackedRun, perform
from lsvee_checked.experiments.records import Record


def _serve(parent: int) -> None:
    """Do not outlive the parent: a killed one cannot stop its workers."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Workers started meanwhile inherit this, and so leave Ctrl-C to the parent from their first line."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


@contextmanager
def _cancelling_quietly() -> Iterator[None]:
    """Having killed its workers, loky's manager thread may trip over a job that it has just dropped."""
    report = threading.excepthook

    def unless_loky(failure: threading.ExceptHookArgs) -> None:
        if (failure.exc_type, getattr(failure.thread, "name", "")) != (KeyError, "ExecutorManagerThread"):
            report(failure)

    threading.excepthook = unless_loky
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # joblib's advice
            yield
    finally:
        threading.excepthook = report


def perform_here(jobs: Iterable[PackedRun], workers: int, keep: Callable[[Record], None]) -> None:
    """Hand `keep` each record as its run ends. -1 `workers` is one for each core."""
    parallel = joblib.Parallel(
        min(workers, 2 * joblib.cpu_count()),
        backend="loky",
        return_as="generator_unordered",
        batch_size=1,  # a batch holds its finished runs back until the last one ends
        initializer=_serve,
        initargs=(os.getpid(),),
    )
    try:
        with _ignoring_ctrl_c():
            records = parallel(map(joblib.delayed(perform), jobs))
        with _cancelling_quietly(), closing(records):
            for record in records:
                keep(record)
    except BrokenExecutor:
        raise BudgetError("a worker process died, perhaps for lack of memory; try fewer --jobs") from None
