"""A digest of a problem and of the user's code, which is the same in every process.

A pickle would not do: its bytes depend on object identities and hash seeds, and it holds an
importable function by name alone. Here the user's functions count by their code and by every value
that they can reach, so an edit elsewhere in their file changes nothing. Libraries count by name.
"""

from __future__ import annotations

import copyreg
import dis
import hashlib
import importlib.util
import json
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from lsvee_checked.environments.writer import problem_to_dict
from lsvee_contracts.model import Problem

_LIBRARY_FOLDERS = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
_OURS = ("lsvee_checked", "lsvee_contracts")


def _in_library(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    top = module.partition(".")[0]
    return top in _OURS or top in sys.stdlib_module_names or file.startswith(_LIBRARY_FOLDERS)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _names(code: CodeType) -> set[str]:
    """Of the globals and attributes that `code` mentions."""
    return {name for part in _nested(code) for name in part.co_names}


def _imports(code: CodeType) -> Iterator[tuple[str, Any, int]]:
    """The name, `fromlist` and level of each import that `code` makes as it runs."""
    for part in _nested(code):
        steps = [step for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]
        for level, fromlist, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                yield step.argval, fromlist.argval, level.argval
        if {"import_module", "__import__"} & set(part.co_names):
            yield from ((name, ["*"], 0) for name in part.co_consts if isinstance(name, str))


def _is_users(top: str) -> bool:
    """Whether the top-level module of this name is the user's own. It is not imported to find out."""
    spec = None if top in sys.modules else importlib.util.find_spec(top)
    places = spec and (spec.submodule_search_locations or [spec.origin or ""])
    return not _in_library(top) and not any(place.startswith(_LIBRARY_FOLDERS) for place in places or ())


def _imported(function: FunctionType) -> Iterator[dict[str, Any]]:
    """What `function` reaches in the user's modules that it imports in its body."""
    for name, fromlist, level in _imports(function.__code__):
        with suppress(Exception, SystemExit):  # the run will meet the same error, if it comes to that line
            if level or _is_users(name.partition(".")[0]):
                module = __import__(name, function.__globals__, None, fromlist, level)
                yield _reached(vars(module), _names(function.__code__))


def _reached(scope: Mapping[str, Any], names: set[str], depth: int = 3) -> dict[str, Any]:
    """The values of `names` in `scope`, and in the user's modules that it holds."""
    return {
        name: _reached(vars(value), names, depth - 1)
        if isinstance(value, ModuleType) and depth and not _in_library(value.__name__)
        else value
        for name in sorted(names & scope.keys())
        for value in [scope[name]]
    }


def _parts(value: Any) -> list[Any]:
    """What `value` is made of."""
    match value:
        case Problem():
            return [json.dumps(problem_to_dict(value))]
        case list() | tuple() | set() | frozenset() | Iterator() if type(value).__module__ == "builtins":
            return list(value)
        case dict():
            return list(value.items())
        case ModuleType():
            return [value.__name__]
        case CodeType():
            return [value.co_code, value.co_consts, value.co_names]
        case FunctionType():
            bound = [value.__closure__, value.__defaults__, value.__kwdefaults__]
            if _in_library(value.__module__ or ""):
                return [value.__module__, value.__qualname__, *bound]
            reached = _reached(value.__globals__, _names(value.__code__))
            return [value.__code__, reached, *bound, *_imported(value)]
        case CellType():
            return [value.cell_contents]
        case type() if _in_library(value.__module__):
            return [value.__module__, value.__qualname__]
        case type():
            own = {k: v for k, v in vars(value).items() if callable(v) or not k.startswith("__")}
            return [value.__qualname__, value.__bases__, own]
    if reduce := copyreg.dispatch_table.get(type(value)):  # exact numbers and patterns, among others
        return [reduce(value)]
    try:
        return [getattr(value, "__wrapped__", None) or getattr(value, "fget", None) or value.__reduce_ex__(4)]
    except TypeError:  # a lock or an open file, say: it counts by its type
        return []


def fingerprint(root: object) -> str:
    known: dict[int, tuple[object, str]] = {}

    def digest(value: object) -> str:
        if value is None or isinstance(value, str | bytes | int | float):
            return repr(value)
        if id(value) not in known:
            known[id(value)] = value, "itself"
            parts = list(map(digest, _parts(value)))
            text = ascii(
                (type(value).__name__, sorted(parts) if isinstance(value, set | frozenset) else parts)
            )
            known[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()[:16]
        return known[id(value)][1]

    return digest([root])
