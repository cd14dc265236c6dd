"""Copies of arguments and results, so that a learner and a claim never hold the same mutable object."""

from __future__ import annotations

import io
import pickle
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

from lsvee_checked.errors import UsageError
from lsvee_checked.guard import is_library
from lsvee_contracts.exact import Q

_T = TypeVar("_T")
_PLAIN = frozenset({type(None), bool, int, float, str, bytes, tuple, list, dict, set, frozenset})


def copied(value: _T, what: str) -> _T:
    """Copy deeply. Unlike `deepcopy`, that includes the data that a user's function closes over or names."""
    try:
        return _copy(value, {})
    except (TypeError, pickle.PicklingError) as error:
        raise UsageError(f"claims read a copy of {what}, and there is none: {error}") from None


def names_in(code: CodeType) -> Iterator[str]:
    """List the global names and attributes that some code mentions."""
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from names_in(inner)


class _Writer(pickle.Pickler):
    """Sets aside in `kept` what pickling would not copy rightly, or need not copy."""

    kept: list[object]
    functions: dict[FunctionType, FunctionType]

    def persistent_id(self, part: Any) -> int | None:
        if type(part) in _PLAIN:
            return None
        if isinstance(part, Iterator):
            raise TypeError(f"a {type(part).__name__} can be read only once, so make a list of it")
        if type(part) is FunctionType:
            self.kept.append(_function(part, self.functions))
        elif isinstance(part, Q | type | ModuleType) or hasattr(type(part), "cache_info"):
            self.kept.append(part)
        elif hasattr(type(part), "__deepcopy__"):
            self.kept.append(deepcopy(part))
        else:
            return None
        return len(self.kept) - 1


class _Unpickler(pickle.Unpickler):
    kept: list[object]

    def persistent_load(self, place: int) -> object:
        return self.kept[place]


def _copy(value: _T, functions: dict[FunctionType, FunctionType]) -> _T:
    writer = _Writer(file := io.BytesIO())
    writer.kept, writer.functions = [], functions
    writer.dump(value)
    reader = _Unpickler(io.BytesIO(file.getvalue()))
    reader.kept = writer.kept
    copy: _T = reader.load()
    return copy


def _function(function: FunctionType, functions: dict[FunctionType, FunctionType]) -> FunctionType:
    """What it refers to and cannot be copied, such as an open file, stays shared."""
    code = function.__code__
    if function in functions or is_library(code.co_filename):
        return functions.get(function, function)

    def own(part: _T) -> _T:
        with suppress(TypeError, pickle.PicklingError):
            return _copy(part, functions)
        return part

    cells, names = tuple(CellType() for _ in code.co_freevars), dict(function.__globals__)
    copy = functions[function] = FunctionType(code, names, function.__name__, None, cells)
    copy.__defaults__, copy.__kwdefaults__ = own(function.__defaults__), own(function.__kwdefaults__)
    vars(copy).update(own(vars(function)))
    names.update({name: own(names[name]) for name in names.keys() & names_in(code)})
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it is still empty
            cell.cell_contents = own(original.cell_contents)
    return copy
