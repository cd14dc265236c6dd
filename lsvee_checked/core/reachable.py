"""Finds all that some code can reach by name."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from lsvee_checked.core.copies import names_in
from lsvee_checked.guard import is_library

CONTAINERS = list, tuple, set, frozenset, dict
_is_library = cache(is_library)


def module_of(thing: object) -> str:
    """Name the module in which a function or class was written, or for any other object its class."""
    if isinstance(thing, FunctionType):
        return str(thing.__globals__.get("__name__"))
    if isinstance(thing, ModuleType):
        return thing.__name__
    return str((thing if isinstance(thing, type) else type(thing)).__module__)


def is_users_own(thing: object) -> bool:
    if isinstance(thing, FunctionType):
        return not _is_library(thing.__code__.co_filename)
    name = module_of(thing)
    file = getattr(sys.modules.get(name), "__file__", None)
    return not _is_library(file) if file else name.partition(".")[0] not in sys.stdlib_module_names


def named_by(code: CodeType, scope: Mapping[str, object]) -> list[object]:
    """List the globals that the code names, and what it may name in those that are modules."""
    names = list(dict.fromkeys(names_in(code)))
    found = [scope[name] for name in names if name in scope]
    for module in (thing for thing in found if isinstance(thing, ModuleType)):
        inside = (vars(module)[name] for name in names if name in vars(module))
        found += [thing for thing in inside if not any(thing is known for known in found)]
    return found


def reachable(roots: Iterable[object], opens: Callable[[Any], bool] = is_users_own) -> Iterator[Any]:
    """Yield each thing once, depth first. Look inside only the functions, classes and objects it `opens`."""
    todo, seen = list(roots)[::-1], dict[int, object]()
    while todo:
        if id(thing := todo.pop()) not in seen and not isinstance(thing, int | float | str | None):
            seen[id(thing)] = thing
            yield thing
            todo += list(_parts(thing, opens))[::-1]


def _parts(thing: Any, opens: Callable[[Any], bool]) -> Iterator[object]:
    if isinstance(thing, CONTAINERS):
        yield from thing.values() if isinstance(thing, dict) else thing
    elif isinstance(thing, partial):
        yield from (thing.func, thing.args, thing.keywords)
    elif isinstance(thing, property | staticmethod | classmethod | MethodType | BuiltinMethodType):
        yield from (getattr(thing, name, None) for name in ("fget", "__func__", "__self__"))
    elif isinstance(thing, FunctionType) or hasattr(type(thing), "cache_info"):
        yield getattr(thing, "__wrapped__", None)
    if isinstance(thing, ModuleType) or not opens(thing):
        return
    if isinstance(thing, FunctionType):
        yield from named_by(thing.__code__, thing.__globals__)
        for cell in thing.__closure__ or ():
            with suppress(ValueError):  # it is still empty
                yield cell.cell_contents
        yield from (thing.__defaults__, thing.__kwdefaults__)
    elif isinstance(thing, type):
        yield from (value for name, value in vars(thing).items() if callable(value) or "__" not in name)
        yield from thing.__bases__
    else:
        yield from (type(thing), getattr(thing, "__dict__", None))
