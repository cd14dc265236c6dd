"""Problems by name: `lock`, `lock:H=10,K=4`, the path of a file, or `tiger.pomdp:H=4`."""

from __future__ import annotations

import inspect
import os
import re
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
from lsvee_checked.environments.pomdp.loading import load_pomdp
from lsvee_checked.environments.reader import load_problem
from lsvee_checked.environments.stepped import stepped
from lsvee_checked.environments.task import Task, counted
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

_POMDP = re.compile(r"(?P<path>.*\.(?:po)?mdp)(?::(?P<options>\w+=[^:]*))?", re.IGNORECASE | re.DOTALL)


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
    return _build(name, options, bool(stepped))


def _build(name: str, options: Mapping[str, object], really: bool) -> Problem | Task:
    if name not in BUILTINS:
        raise UsageError(f"there is no built-in {name!r}; there are {', '.join(BUILTINS)}")
    values = {option: _option(name, option, value) for option, value in options.items()}
    built, source = BUILTINS[name](**values), join_name(name, values)
    if isinstance(built, Task):
        return replace(built, arguments=(source,))
    if not really:
        return replace(built, source=source)
    task = _ORIGINALS[name](built, **defaults(name) | values) if name in _ORIGINALS else stepped(built)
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


def split_name(text: str) -> tuple[str, dict[str, str]] | None:
    """The built-in and options that `text` names, or None if it names a file."""
    name, _, rest = text.partition(":")
    return (name, split_options(rest, text)) if name in BUILTINS else None


def split_options(rest: str, text: str) -> dict[str, str]:
    """Read the options at the end of `text`, which are its `rest`."""
    options: dict[str, str] = {}
    for item in filter(None, rest.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals or key in options:
            raise UsageError(f"{item!r} in {text!r}: give each option once, as in H=3,K=2")
        options[key] = value
    return options


def split_pomdp(text: str) -> tuple[str, dict[str, str]] | None:
    """Split FILE.pomdp or FILE.pomdp:H=4,discount=1 into its path and options. Other text gives None."""
    if not (named := _POMDP.fullmatch(text)):
        return None
    if (options := split_options(named["options"] or "", text)).keys() - {"H", "discount"}:
        example = f"{named['path']}:H=4,discount=1"
        raise UsageError(f"{text!r}: a .pomdp file takes only its horizon and discount, as in {example}")
    return named["path"], options


def with_horizon(text: str, horizon: int | None, discount: str | None = None) -> str:
    """Add to the name of a problem the `horizon` and the `discount` that are given."""
    given = {key: value for key, value in (("H", horizon), ("discount", discount)) if value is not None}
    if not given:
        return text
    if discount is not None and not split_pomdp(text):
        raise UsageError(f"--discount goes with a .pomdp or .mdp file, and {text!r} is neither")
    if not (named := split_name(text) or split_pomdp(text)):
        raise UsageError(f"--horizon goes with a .pomdp file or a built-in, and {text!r} is neither")
    if twice := given.keys() & named[1].keys():
        raise UsageError(f"{min(twice)} is given twice: in {text!r}, and by a flag")
    return join_name(named[0], {**named[1], **given})


def _find(text: str, really: bool) -> Problem | Task:
    """A built-in's name comes before a file's; write ./lock for a file of that name."""
    if named := split_name(text):
        return _build(*named, really)
    if file := split_pomdp(text):
        problem = load_pomdp(file[0], file[1].get("H"), file[1].get("discount"))
    elif os.path.exists(text):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        problem = load_problem(text)
    else:
        raise UsageError(f"{text!r} is neither a file nor a built-in problem ({', '.join(BUILTINS)})")
    return stepped(problem) if really else problem


def find_problem(text: str) -> Problem:
    """The finite problem that `text` names."""
    found = _find(text, False)
    if isinstance(found, Task):
        raise UsageError(
            f"{text!r} has too many observations to list, so it has no model; it can only be run"
        )
    return found


def find_task(text: str, stepped: bool = False) -> Task:
    """Where `lsvee run TEXT` runs."""
    found = _find(text, stepped)
    return found if isinstance(found, Task) else counted(found)
