"""The process in which CrossHair runs. It answers each pickled `WorkerRequest` on standard input.

CrossHair cannot interrupt z3 or a concrete loop, and its guard against side effects cannot be removed, so
it gets a process that can be thrown away.
"""

from __future__ import annotations

import faulthandler
import importlib
import importlib.util
import inspect
import os
import pickle
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType

from crosshair.auditwall import engage_auditwall

from lsvee_checked.errors import UsageError
from lsvee_checked.runs.user_code import run_file
from lsvee_checked.verification.symbolic import analysis
from lsvee_checked.verification.symbolic.analysis import Function
from lsvee_checked.verification.symbolic.conditions import definitions
from lsvee_checked.verification.symbolic.process import (
    LOADING_SECONDS,
    OUT_OF_TIME,
    CallRequest,
    WorkerRequest,
)
from lsvee_checked.verification.symbolic.verdicts import Status, Verdict

_GRACE_SECONDS = 1
"""CrossHair's own limit comes first, since it can say how far it got."""
_SOLVER_SECONDS = 5
"""For a question to z3 that was put just before the time ran out."""
_SLOWDOWN = 20
"""How many times its CPU budget a harness may take on the clock: for one that waits, or holds the GIL."""


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """End the process if the block takes more CPU time."""
    deadline, done = time.process_time() + seconds, threading.Event()

    def watch() -> None:
        while not done.wait(0.2):
            if time.process_time() > deadline:
                os._exit(OUT_OF_TIME)

    threading.Thread(target=watch, daemon=True).start()
    faulthandler.dump_traceback_later(_SLOWDOWN * seconds, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        done.set()


@cache
def _load(source: str | Path) -> ModuleType:
    """A user's file stays in `sys.modules`, where CrossHair looks for its directives and types."""
    if isinstance(source, str):
        return importlib.import_module(source)
    try:
        return run_file(source.resolve(), "lsvee_user_harnesses")
    except BaseException as error:  # sys.exit too
        raise UsageError(f"cannot load {str(source)!r}: {type(error).__name__}: {error}") from None


@cache
def _harnesses(module: ModuleType) -> dict[str, Function | None]:
    """Every function with a `post:`, or None for one that cannot be run. None may be left out in silence."""
    found: dict[str, Function | None] = {}
    lines = set()
    for name, member in vars(module).items():
        plain = inspect.unwrap(member) if callable(member) else None
        if inspect.isfunction(plain) and plain.__module__ == module.__name__ and analysis.contract_of(plain):
            found[name] = member
            lines.add(plain.__code__.co_firstlineno)
    for name, line in definitions(Path(str(module.__file__)).read_bytes()):
        if line not in lines:
            found[f"{name}.line{line}" if name in found else name] = None
    return found


def _answer_about_calls(request: CallRequest) -> Verdict:
    from lsvee_checked.verification.symbolic.calls.deciding import decide

    sys.path += [folder for folder in request.folders if folder not in sys.path]
    with _within(LOADING_SECONDS):
        question = pickle.loads(request.question)
    with _within(2 * request.seconds + _SOLVER_SECONDS):
        return decide(question, request.seconds)


def _answer(request: WorkerRequest | CallRequest) -> Verdict | list[str]:
    if isinstance(request, CallRequest):
        return _answer_about_calls(request)
    with _within(LOADING_SECONDS):
        module = _load(request.source)
        if request.name is None:
            return list(_harnesses(module))
        own = isinstance(request.source, Path)
        function = _harnesses(module)[request.name] if own else getattr(module, request.name)
    if function is None:
        return Verdict(
            Status.REFUSED,
            "it would be skipped. A harness is a plain top-level function with a name of its own, "
            "whose docstring is in triple quotes and has a line `post: CONDITION`",
        )
    with _within(request.seconds + _GRACE_SECONDS):
        fixed = {"bug": True} if request.bug else {}
        return analysis.check_contract(function, request.seconds, request.tool, fixed)


def _serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    engage_auditwall()
    while requests.peek(1):
        reply: Verdict | list[str] | UsageError
        try:
            reply = _answer(pickle.load(requests))
        except UsageError as error:
            reply = error
        except BaseException as error:  # CrossHair's internal errors are not Exceptions
            reply = Verdict(Status.CRASHED, f"{type(error).__name__}: {error}")
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
