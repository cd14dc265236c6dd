"""The process in which CrossHair runs, and how to put requests to it.

CrossHair cannot interrupt z3 or a concrete loop, and its guard against side effects cannot be removed, so
it gets a process that can be thrown away.
"""

from __future__ import annotations

import faulthandler
import os
import pickle
import pkgutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from lsvee_checked.errors import UsageError
from lsvee_checked.verification.symbolic.verdicts import Status, Verdict, out_of_time

LOADING_SECONDS = 30
_OUT_OF_TIME = 124
"""The worker's exit code when it ends itself."""
_SLOWDOWN = 20
"""How many times its CPU budget a request may take on the clock: for code that waits, or holds the GIL."""


def answers(function: str, requests: Iterable[tuple[Any, ...]], seconds: float) -> Iterator[Any]:
    """Yield `function(*request)` for each, or a `Verdict` on the worker's death. It is MODULE:NAME here."""
    waiting = list(requests)
    command = [sys.executable, "-P", "-m", __name__, f"{__package__}.{function}"]
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    while waiting:
        with tempfile.TemporaryFile() as log, subprocess.Popen(command, stderr=log, **pipes) as worker:
            assert worker.stdin and worker.stdout
            try:
                while waiting:
                    pickle.dump(waiting.pop(0), worker.stdin)
                    if isinstance(reply := pickle.load(worker.stdout), UsageError):
                        raise reply
                    yield reply
            except (EOFError, BrokenPipeError):
                code = worker.wait()
                log.seek(0)
                yield _death(code, log.read().decode(errors="replace"), seconds)
            finally:
                worker.kill()


def _death(code: int, log: str, seconds: float) -> Verdict:
    if code == _OUT_OF_TIME:
        return out_of_time(seconds)
    if "Timeout (" in log:  # the heading of faulthandler's report
        return out_of_time(seconds)._replace(detail="it was stuck in one call, and was stopped")
    last_words = "".join(log.strip().splitlines()[-1:])
    return Verdict(Status.CRASHED, f"CrossHair's process ended with code {code}. {last_words}".strip())


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """End the worker if the block takes more CPU time."""
    deadline, done = time.process_time() + seconds, threading.Event()

    def watch() -> None:
        while not done.wait(0.2):
            if time.process_time() > deadline:
                os._exit(_OUT_OF_TIME)

    threading.Thread(target=watch, daemon=True).start()
    faulthandler.dump_traceback_later(_SLOWDOWN * seconds, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        done.set()


def _serve(name: str) -> None:
    from crosshair.auditwall import engage_auditwall

    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    function = pkgutil.resolve_name(name)
    engage_auditwall()
    while requests.peek(1):
        try:
            reply = function(*pickle.load(requests))
        except UsageError as error:
            reply = error
        except BaseException as error:  # CrossHair's internal errors are not Exceptions
            reply = Verdict(Status.CRASHED, f"{type(error).__name__}: {error}")
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    _serve(sys.argv[1])
