"""A user's own functions, named on the command line as FILE.py:NAME or MODULE:NAME."""

from __future__ import annotations

import importlib
import inspect
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from lsvee_checked.errors import LsveeError, UsageError
from lsvee_checked.guard import guarding

NAMELESS = "FILE.py:NAME"
_LOADED: dict[int, tuple[object, Path | str, str]] = {}
"""By its id, each function that was loaded by name, with where it came from."""


def run_file(path: Path, name: str) -> ModuleType:
    """Run a user's file as the module `name`, and leave that in `sys.modules`."""
    spec = spec_from_file_location(name, path, loader=SourceFileLoader(name, str(path)))
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)  # dataclasses look it up while it is being run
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


@contextmanager
def loading(what: str) -> Iterator[None]:
    """Turn any error in the block, which runs a user's file, into one line that names `what`."""
    try:
        with guarding("it"):
            yield
    except LsveeError as error:  # even a violation: it is not of the run that was asked for
        raise UsageError(f"cannot load {what}: {error}") from error


def load_function(reference: str, also: type | tuple[()] = ()) -> Any:
    """Run or import the code that `reference` names, and return that function or object of type `also`."""
    source, _, name = reference.rpartition(":")
    if not source:
        raise UsageError(f"name a function as FILE.py:NAME or MODULE:NAME, not {reference!r}")
    origin = Path(source).resolve() if source.endswith(".py") else source
    with loading(repr(source)):
        module = _load_file(origin) if isinstance(origin, Path) else importlib.import_module(source)
    function = getattr(module, name, None)
    if not callable(function) and not isinstance(function, also):
        raise UsageError(f"{source!r} has no function {name!r}")
    _LOADED[id(function)] = function, origin, name
    return function


def reference_to(function: Any) -> str:
    """What `load_function` needs to find `function` again from the working folder, or else `NAMELESS`.

    A function of the running script has no such name: loading its file would run the script again.
    """
    name = getattr(function, "__name__", "")
    if (reference := _LOADED.get(id(function))) is not None:
        source, name = reference[1:]
    elif inspect.isfunction(body := inspect.unwrap(function)) and body.__globals__.get(name) is function:
        module, file = str(body.__module__), Path(body.__code__.co_filename)
        if module == "__main__" or not file.is_file():
            return NAMELESS
        source = module if module.partition(".")[0] == "lsvee_checked" else file
    else:
        return NAMELESS
    return f"{os.path.relpath(source) if isinstance(source, Path) else source}:{name}"
