"""Values that are worked out when they are first asked for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_T = TypeVar("_T")


class once(Generic[_T]):
    """`functools.cached_property` as Python 3.12 has it. Before that, it takes a lock on every call."""

    def __init__(self, method: Callable[[Any], _T]) -> None:
        self._method, self._name, self.__doc__ = method, method.__name__, method.__doc__

    def __get__(self, instance: object, owner: object = None) -> _T:
        if instance is None:
            return self  # type: ignore[return-value]
        setattr(instance, self._name, value := self._method(instance))
        return value


class ByGroup(dict[int, _T]):
    """`function(g)`, for the few groups g that are asked for."""

    def __init__(self, function: Callable[[int], _T]) -> None:
        self._function = function

    def __missing__(self, g: int) -> _T:
        self[g] = value = self._function(g)
        return value
