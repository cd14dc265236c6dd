"""How the command ends when its output is lost or it is told to stop. Neither is a failed check."""

from __future__ import annotations

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from lsvee_checked.errors import UsageError

CLOSED_PIPE = 141
"""What a shell reports for SIGPIPE."""
_reserved: list[TextIO] = []


class _Outlet(io.FileIO):
    """A standard stream that notes its `failure` and goes on, so that the command still writes its files."""

    failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.failure = error
            return len(data)

    def as_text(self, like: TextIO) -> TextIO:
        return io.TextIOWrapper(
            io.BufferedWriter(self), like.encoding, "backslashreplace", line_buffering=True
        )


@contextmanager
def guarding_output() -> Iterator[None]:
    """At the end, exit with 141 if a pipe was closed, and with 2 if standard output failed otherwise."""
    streams = sys.stdout, sys.stderr
    if not all(streams) or streams != (sys.__stdout__, sys.__stderr__):
        yield  # there are no streams, or they are a caller's own
        return
    out, err = (_Outlet(os.dup(stream.fileno()), "w", closefd=False) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out.as_text(sys.stdout)), redirect_stderr(err.as_text(sys.stderr)):
        try:
            yield
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            if any(isinstance(outlet.failure, BrokenPipeError) for outlet in (out, err)):
                sys.exit(CLOSED_PIPE)
            if out.failure:
                print(f"error: cannot write to standard output: {out.failure.strerror}", file=sys.stderr)
                sys.exit(UsageError.exit_code)


@contextmanager
def reserving_stdout() -> Iterator[None]:
    """Keep standard output for `print_result`. Whatever else is printed goes to standard error."""
    if isinstance(getattr(getattr(sys.stdout, "buffer", None), "raw", None), _Outlet):
        os.dup2(2, 1)  # for workers and C libraries, which may print until the process ends
    _reserved.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _reserved.pop()


def print_result(text: str) -> None:
    print(text, file=_reserved[-1] if _reserved else sys.stdout, flush=True)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP act as Ctrl-C does, so no scratch file or worker is left. A second one kills."""
    received: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)
        raise KeyboardInterrupt

    with ExitStack() as stack:
        for stop in signal.Signals if threading.current_thread() is threading.main_thread() else ():
            if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) == signal.SIG_DFL:
                stack.callback(signal.signal, stop, signal.signal(stop, interrupt))
        try:
            yield
        finally:
            if received:
                sys.exit(128 + received[0])
