"""Start the worker, put questions to it, and turn its death into a verdict."""

from __future__ import annotations

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lsvee_checked.errors import UsageError
from lsvee_checked.verification.symbolic.verdicts import Status, Tool, Verdict, out_of_time

OUT_OF_TIME = 124
"""The worker's exit code when it ends itself."""
LOADING_SECONDS = 30


class WorkerRequest(NamedTuple):
    """Check a function of a module or a file, with its `bug` on if asked. With no `name`, list them."""

    source: str | Path
    name: str | None
    seconds: float
    bug: bool = False
    tool: Tool = "crosshair"


class CallRequest(NamedTuple):
    """A pickled `CallQuestion`, with the folders in which the user's modules are found."""

    question: bytes
    folders: list[str]
    seconds: float


def answers(requests: Iterable[WorkerRequest | CallRequest]) -> Iterator[Any]:
    """A `Verdict` or a list of names for each request. One worker serves them all, unless it dies."""
    waiting = list(requests)
    command = [sys.executable, "-P", "-m", f"{__package__}.worker"]
    while waiting:
        with (
            tempfile.TemporaryFile() as log,
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, bufsize=0
            ) as worker,
        ):
            assert worker.stdin and worker.stdout
            try:
                while waiting:
                    request = waiting.pop(0)
                    pickle.dump(request, worker.stdin)
                    reply = pickle.load(worker.stdout)
                    if isinstance(reply, UsageError):
                        raise reply
                    yield reply
            except (EOFError, BrokenPipeError):
                code = worker.wait()
                log.seek(0)
                yield _death(code, log.read().decode(errors="replace"), request.seconds)
            finally:
                worker.kill()


def _death(code: int, log: str, seconds: float) -> Verdict:
    if code == OUT_OF_TIME:
        return out_of_time(seconds)
    if "Timeout (" in log:  # the heading of faulthandler's report
        return out_of_time(seconds)._replace(detail="it was stuck in one call, and was stopped")
    last_words = "".join(log.strip().splitlines()[-1:])
    return Verdict(Status.CRASHED, f"CrossHair's process ended with code {code}. {last_words}".strip())
