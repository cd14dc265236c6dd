"""A user's own functions, named on the command line as FILE.py:NAME or MODULE:NAME."""

from __future__ import annotations

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from lsvee_checked.errors import LsveeError, UsageError


def run_file(path: Path, name: str) -> ModuleType:
    """Run a user's file as the module `name`, and leave that in `sys.modules`."""
    module = sys.modules[name] = ModuleType(name)  # dataclasses look their module up while it is being run
    module.__file__ = str(path)
    sys.path.append(str(path.parent))
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


@cache
def _load_file(path: Path) -> ModuleType:
    name = f"lsvee_user_{path.stem}"
    try:
        return run_file(path, name)
    finally:
        del sys.modules[name]  # so that workers get its functions by value


def load_function(reference: str) -> Callable[..., Any]:
    """Run or import the code that `reference` names, and return that function of it."""
    source, _, name = reference.rpartition(":")
    if not source:
        raise UsageError(f"name a function as FILE.py:NAME or MODULE:NAME, not {reference!r}")
    try:
        module = (
            _load_file(Path(source).resolve()) if source.endswith(".py") else importlib.import_module(source)
        )
    except (Exception, SystemExit) as error:
        raise UsageError(f"cannot load {source!r}: {type(error).__name__}: {error}") from None
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        raise UsageError(f"{source!r} has no function {name!r}")
    return function


def reference_to(function: Callable[..., Any]) -> str:
    """What `load_function` needs to find `function` again, or a placeholder if it has no such name."""
    name = getattr(function, "__name__", "")
    if inspect.isfunction(function) and function.__globals__.get(name) is function:
        if str(function.__module__).partition(".")[0] == "lsvee_checked":
            return f"{function.__module__}:{name}"
        if Path(function.__code__.co_filename).is_file():
            return f"{function.__code__.co_filename}:{name}"
    return "FILE.py:NAME"


@contextmanager
def blaming(functions: Iterable[Callable[..., Any]]) -> Iterator[None]:
    """Turn a crash inside a user's `functions` into a message that gives their line."""
    files = {function.__code__.co_filename for function in functions if inspect.isfunction(function)}
    try:
        yield
    except LsveeError:
        raise
    except Exception as error:
        lines = [line for line in traceback.extract_tb(error.__traceback__) if line.filename in files]
        if not lines:
            raise
        where = f"{lines[-1].filename!r}, line {lines[-1].lineno}, in {lines[-1].name}"
        raise UsageError(f"{where}: {type(error).__name__}: {error}") from error
