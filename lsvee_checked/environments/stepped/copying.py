"""Pickles that hold an environment as it is now, and a function with the name of its file."""

from __future__ import annotations

import functools
import io
import linecache
import marshal
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

_LRU_CACHE: Any = type(functools.cache(len))


def _restore(env: object, attributes: dict[str, Any]) -> None:
    vars(env).update(attributes)


def _code(data: bytes, lines: list[str]) -> object:
    """A notebook's cell has no file, so its `lines` travel with it."""
    file = (code := marshal.loads(data)).co_filename
    if lines:
        linecache.cache[file] = 0, None, lines, file
    return code


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


class Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle, for what it would refuse or would give back changed."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # cloudpickle drops its file's name, which errors and solvers need
            file = value.co_filename
            return _code, (marshal.dumps(value), [] if Path(file).exists() else linecache.getlines(file))
        if isinstance(value, _LRU_CACHE) and not _importable(value):
            return _cached, (value.__wrapped__, value.cache_parameters()), _own_attributes(value)
        if isinstance(value, functools.cached_property):  # it holds a lock before Python 3.12
            return type(value), (value.func,), {"attrname": value.attrname}
        module = sys.modules.get("gymnasium.utils.ezpickle")
        if module and isinstance(value, module.EzPickle):  # it would keep only its constructor's arguments
            return object.__new__, (type(value),), vars(value), None, None, _restore
        return super().reducer_override(value)


def _importable(function: Any) -> bool:
    module = function.__module__
    return module != "__main__" and module in sys.modules and "<locals>" not in function.__qualname__


def _own_attributes(function: object) -> dict[str, Any]:
    return {name: value for name, value in vars(function).items() if name != "cache_parameters"}


def dumps(value: object) -> bytes:
    Packer(file := io.BytesIO()).dump(value)
    return file.getvalue()
