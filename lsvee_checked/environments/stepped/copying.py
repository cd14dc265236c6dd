"""Pickles that hold an environment as it is now, and a function with the name of its file."""

from __future__ import annotations

import io
import marshal
import pickle
import sys
import warnings
from types import CodeType
from typing import Any

import cloudpickle

from lsvee_checked.errors import Notice


def _restore(env: object, attributes: dict[str, Any]) -> None:
    vars(env).update(attributes)


class _ByAttributes(cloudpickle.Pickler):  # type: ignore[misc]
    """`EzPickle` keeps only a constructor's arguments, so it may unpickle as another environment."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, CodeType):  # cloudpickle drops its file's name, which errors and solvers need
            return marshal.loads, (marshal.dumps(value),)
        module = sys.modules.get("gymnasium.utils.ezpickle")
        if module and isinstance(value, module.EzPickle):
            return object.__new__, (type(value),), vars(value), None, None, _restore
        return super().reducer_override(value)


def dumps(value: object) -> bytes:
    """As `cloudpickle.dumps`."""
    try:
        _ByAttributes(file := io.BytesIO()).dump(value)
    except (
        TypeError,
        pickle.PicklingError,
    ):  # a handle to a physics engine, say
        data = bytes(cloudpickle.dumps(value))
        warnings.warn(
            "each run rebuilds this EzPickle environment from its constructor's arguments, so changes made "
            "to it since are lost; pass a function that makes it",
            Notice,
            stacklevel=2,
        )
        return data
    return file.getvalue()
