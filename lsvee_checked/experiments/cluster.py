"""Jobs on a Dask cluster.

The client is used directly, because joblib's Dask backend waits for ever on a task whose worker dies.
"""

from __future__ import annotations

import importlib.metadata
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.experiments.jobs import PackedRun, perform
from lsvee_checked.experiments.records import Record
from lsvee_checked.extras import needing

with needing("dask"):
    distributed: Any = importlib.import_module("distributed")

PATIENCE = 10
"""Seconds to wait for the scheduler, and then for its first worker."""
_QUEUED = 1000
_VERSION = importlib.metadata.version("lsvee-checked")


def _connect(address: str) -> Any:
    try:
        return distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"no Dask scheduler answers at {address!r} (the form is tcp://HOST:PORT): {error}"
        ) from None


def _check_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise UsageError(f"the Dask scheduler has no worker after {PATIENCE} seconds") from None
    for worker, theirs in client.run(importlib.metadata.version, "lsvee-checked", on_error="return").items():
        if theirs != _VERSION:
            raise UsageError(
                f"the Dask worker {worker} needs lsvee-checked {_VERSION}, and reports: {theirs}"
            )


def perform_on_cluster(jobs: Iterable[PackedRun], address: str, keep: Callable[[Record], None]) -> None:
    """Hand `keep` each record as its run ends."""
    with _connect(address) as client:
        futures = (client.submit(perform, job, pure=False) for job in jobs)
        try:
            _check_workers(client)
            pending = distributed.as_completed(list(islice(futures, _QUEUED)), loop=client.loop)
            for future in pending:
                keep(future.result())
                pending.update(list(islice(futures, 1)))
        except (CancelledError, distributed.KilledWorker, distributed.comm.CommClosedError) as error:
            raise BudgetError(f"the Dask cluster was lost, or lost a run: {error}") from None
