"""Problems by name: `lock`, `lock:H=10,K=4`, or the path of a file."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from lsvee_checked.environments.builtin.lock import lock
from lsvee_checked.environments.builtin.needle import needle
from lsvee_checked.environments.builtin.random import random, shared
from lsvee_checked.environments.reader import load_problem
from lsvee_checked.environments.task import Task, counted
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number
from lsvee_contracts.model import Problem

BUILTINS: dict[str, Callable[..., Problem]] = {
    "lock": lock,
    "random": random,
    "shared": shared,
    "needle": needle,
}


def defaults(name: str) -> dict[str, Any]:
    """The options of a built-in."""
    return {option: p.default for option, p in inspect.signature(BUILTINS[name]).parameters.items()}


def builtin(name: str, /, **options: object) -> Problem:
    """A built-in problem, such as `builtin("lock", H=10, K=4, N=256)`."""
    if name not in BUILTINS:
        raise UsageError(f"there is no built-in {name!r}; there are {', '.join(BUILTINS)}")
    values = {option: _option(name, option, value) for option, value in options.items()}
    return replace(BUILTINS[name](**values), source=join_name(name, values))


def _option(name: str, option: str, value: object) -> object:
    known = defaults(name)
    if option not in known:
        raise UsageError(f"{name} has no option {option!r}; it has {', '.join(known)}")
    number = read_number(value, option)
    if not isinstance(known[option], int):
        if not 0 <= number <= 1:
            raise UsageError(f"{option} must be between 0 and 1, not {value}")
        return number
    least = 0 if option == "seed" else 1
    if number.denominator != 1 or not least <= number < 2**64:
        raise UsageError(f"{option} must be a whole number from {least} to 2^64 − 1, not {value}")
    return int(number)


def join_name(name: str, options: Mapping[str, object]) -> str:
    return f"{name}:{','.join(f'{key}={value}' for key, value in options.items())}" if options else name


def split_name(text: str) -> tuple[str, dict[str, str]] | None:
    """The built-in and options that `text` names, or None if it names a file."""
    name, _, rest = text.partition(":")
    if name not in BUILTINS:
        return None
    options: dict[str, str] = {}
    for item in filter(None, rest.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals or key in options:
            raise UsageError(f"{item!r} in {text!r}: give each option once, as in {name}:H=3,K=2")
        options[key] = value
    return name, options


def find_problem(text: str) -> Problem:
    """A built-in's name comes before a file's; write ./lock for a file of that name."""
    if named := split_name(text):
        return builtin(named[0], **named[1])
    if not os.path.exists(text):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise UsageError(f"{text!r} is neither a file nor a built-in problem ({', '.join(BUILTINS)})")
    return load_problem(text)


def find_task(text: str, stepped: bool = False) -> Task:
    """Where `lsvee run TEXT` runs."""
    if stepped:
        raise UsageError("there are no stepped environments in this release")
    return counted(find_problem(text))
