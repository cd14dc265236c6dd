"""A digest of a problem and of the user's code, which is the same in every process.

A pickle would not do: its bytes depend on object identities and hash seeds, and it holds an
importable function by name alone. Here the user's functions count by their code and by every value
that they can reach, so an edit elsewhere in their file changes nothing. Libraries count by name.
"""

from __future__ import annotations

import hashlib
import json
import sys
import sysconfig
from collections.abc import Iterator, Mapping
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


def _names(code: CodeType) -> set[str]:
    """Of the globals and attributes that `code` mentions."""
    return set(code.co_names).union(*(_names(c) for c in code.co_consts if isinstance(c, CodeType)))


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
            return [value.__code__, _reached(value.__globals__, _names(value.__code__)), *bound]
        case CellType():
            return [value.cell_contents]
        case type() if _in_library(value.__module__):
            return [value.__module__, value.__qualname__]
        case type():
            own = {k: v for k, v in vars(value).items() if callable(v) or not k.startswith("__")}
            return [value.__qualname__, value.__bases__, own]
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
