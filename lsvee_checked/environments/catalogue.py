"""The built-in problems by name, with their options: `lock`, or `lock:H=10,K=4`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal, overload

from lsvee_checked.environments.builtin.bit_lock import bit_lock
from lsvee_checked.environments.builtin.close_call import close_call
from lsvee_checked.environments.builtin.decoder_lock import decoder_lock
from lsvee_checked.environments.builtin.deep_sea import deep_sea, step_deep_sea
from lsvee_checked.environments.builtin.diabolical_lock import diabolical_lock
from lsvee_checked.environments.builtin.frozen_lake import frozen_lake, step_frozen_lake
from lsvee_checked.environments.builtin.lock import lock
from lsvee_checked.environments.builtin.near_miss import near_miss
from lsvee_checked.environments.builtin.needle import needle
from lsvee_checked.environments.builtin.product_lock import product_lock
from lsvee_checked.environments.builtin.random import random, shared
from lsvee_checked.environments.builtin.taxi import step_taxi, taxi
from lsvee_checked.environments.stepped import tasks
from lsvee_checked.environments.task import Task
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number
from lsvee_contracts.model import Problem

BUILTINS: dict[str, Callable[..., Problem | Task]] = {
    "close-call": close_call,
    "lock": lock,
    "product-lock": product_lock,
    "decoder-lock": decoder_lock,
    "diabolical-lock": diabolical_lock,
    "random": random,
    "shared": shared,
    "near-miss": near_miss,
    "needle": needle,
    "frozen-lake": frozen_lake,
    "taxi": taxi,
    "deep-sea": deep_sea,
    "bit-lock": bit_lock,
}

_ORIGINALS: dict[str, Callable[..., Task]] = {
    "frozen-lake": step_frozen_lake,
    "taxi": step_taxi,
    "deep-sea": step_deep_sea,
}
"""These model another library's environment. A stepped run steps that, and not the model."""


def defaults(name: str) -> dict[str, Any]:
    """The options of a built-in."""
    return {option: p.default for option, p in inspect.signature(BUILTINS[name]).parameters.items()}


@overload
def builtin(name: Literal["bit-lock"], /, **options: object) -> Task: ...  # type: ignore[overload-overlap]
@overload
def builtin(name: str, /, *, stepped: Literal[True], **options: object) -> Task: ...  # type: ignore[overload-overlap]
@overload
def builtin(name: str, /, **options: object) -> Problem: ...
def builtin(name: str, /, *, stepped: object = False, **options: object) -> Problem | Task:
    """A built-in problem, such as `builtin("lock", H=10, K=4, N=256)`.

    With `stepped=True`, and for "bit-lock", it is a task in which every episode is really stepped.
    """
    if name not in BUILTINS:
        raise UsageError(f"there is no built-in {name!r}; there are {', '.join(BUILTINS)}")
    values = {option: _option(name, option, value) for option, value in options.items()}
    built, source = BUILTINS[name](**values), join_name(name, values)
    if isinstance(built, Task):
        return replace(built, arguments=(source,))
    if not stepped:
        return replace(built, source=source)
    task = _ORIGINALS[name](built, **defaults(name) | values) if name in _ORIGINALS else tasks.stepped(built)
    return replace(task, arguments=(source, "--stepped"))


def _option(name: str, option: str, value: object) -> object:
    known = defaults(name)
    if option not in known:
        raise UsageError(f"{name} has no option {option!r}; it has {', '.join(known)}")
    if isinstance(known[option], bool):
        if (answer := str(value).lower()) not in ("true", "false", "1", "0"):
            raise UsageError(f"{option} must be true or false, not {value}")
        return answer in ("true", "1")
    if known[option] == "all" == value:
        return value
    number = read_number(value, option)
    if not isinstance(known[option], int | str):
        if not 0 <= number <= 1:
            raise UsageError(f"{option} must be between 0 and 1, not {value}")
        return number
    least, unbounded = 0 if option == "seed" else 1, known[option] == "all"
    if number.denominator != 1 or number < least or (number >= 2**64 and not unbounded):
        span = ", 1 or more, or all;" if unbounded else f" from {least} to 2^64 − 1,"
        raise UsageError(f"{option} must be a whole number{span} not {value}")
    return int(number)


def join_name(name: str, options: Mapping[str, object]) -> str:
    return f"{name}:{','.join(f'{key}={value}' for key, value in options.items())}" if options else name


def split_name(text: str) -> tuple[str, dict[str, Any]] | None:
    """The built-in and options that `text` names, or None if it names a file."""
    name, _, rest = text.partition(":")
    if name not in BUILTINS:
        return None
    return name, {option: _option(name, option, value) for option, value in split_options(rest, text).items()}


def split_options(rest: str, text: str) -> dict[str, str]:
    """Read the options at the end of `text`, which are its `rest`."""
    options: dict[str, str] = {}
    for item in filter(None, rest.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals or key in options:
            raise UsageError(f"{item!r} in {text!r}: give each option once, as in H=3,K=2")
        options[key] = value
    return options
