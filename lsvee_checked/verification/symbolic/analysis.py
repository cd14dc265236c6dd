"""Explore one harness, and make one call from each path again in plain Python before believing the answer."""

from __future__ import annotations

import copy
import inspect
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal, get_args, get_origin, get_type_hints

from crosshair import deep_realize
from crosshair.statespace import prefer_true

from lsvee_checked.core.dropped import watched, watching
from lsvee_checked.errors import UsageError
from lsvee_checked.runs.user_code import loading, run_file
from lsvee_checked.verification.reals.explorer import CannotFollow, OutOfTime
from lsvee_checked.verification.reals.solving import Z3Explorer, is_impossible, points
from lsvee_checked.verification.symbolic import engine
from lsvee_checked.verification.symbolic.conditions import (
    Condition,
    conditions_of,
    harnesses_in,
    refuse_unread_lines,
)
from lsvee_checked.verification.symbolic.own_code import OwnCode
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.verdicts import Status, Tool, Verdict, out_of_time
from lsvee_checked.verification.symbolic.worker import LOADING_SECONDS, within
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.exact import Q

Function = Callable[..., Any]
_Ended = tuple[Verdict, list[dict[str, Any]]]
"""How a path ended, and plain arguments that should take it."""

_MISUNDERSTOOD = TypeError, AttributeError, NameError
"""What code raises when it cannot take a symbolic number, or has a slip of the pen."""
_GRACE_SECONDS = 1
"""CrossHair's own limit comes before the worker's, since it can say how far it got."""
_FAILURES = Status.REFUTED, Status.CRASHED, Status.REFUSED
_SKIPPED = Verdict(Status.UNMET, "no argument was found that meets `pre:`")
_EMPTY = Verdict(Status.UNMET, "every call raises or claims nothing, so `post:` was never put to a test")


def _resolve_named_tuples(hint: Any) -> None:
    """CrossHair reads a named tuple's fields from `__new__`, where postponed annotations are unresolved."""
    parts = get_args(hint)
    if hasattr(hint, "_fields"):
        hint.__new__.__annotations__ = get_type_hints(hint)
        parts = tuple(get_type_hints(hint).values())
    for part in parts:
        _resolve_named_tuples(part)


def _argument(hint: Any, name: str, leaf: Callable[[Any, str], Any]) -> Any:
    """Build a value of the type `hint`, with `leaf(hint, name)` for each number or bool in it."""
    named = hasattr(hint, "_fields")
    if not named and get_origin(hint) is not tuple:
        return get_args(hint)[0] if hint == Literal[False] else leaf(hint, name)
    hints = get_type_hints(hint).values() if named else get_args(hint)
    parts = [_argument(part, f"{name}.{i}", leaf) for i, part in enumerate(hints)]
    return hint(*parts) if named else tuple(parts)


def _code(value: Any) -> str:
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return f"{type(value).__name__}({', '.join(map(_code, value))})"
    if isinstance(value, tuple):
        return f"({_code(value[0])},)" if len(value) == 1 else f"({', '.join(map(_code, value))})"
    return f"Ratio({value.numerator}, {value.denominator})" if isinstance(value, Q) else repr(value)


class _Harness:
    """`fixed` are keywords that override its arguments, as `bug=True` does for a twin."""

    def __init__(self, function: Function, fixed: Mapping[str, Any]) -> None:
        contract = conditions_of(function)
        assert contract is not None
        self.function, self.contract, self.fixed, self.signature = function, contract, fixed, contract.sig
        self.watched = watched(function)
        names = inspect.unwrap(function).__globals__
        self.pre = [Condition(line.expr_source, names, premise=True) for line in contract.pre]
        self.post = [Condition(line.expr_source, names, premise=False) for line in contract.post]
        self.copies = contract.mutable_args is not None or any("__old__" in c.text for c in self.post)
        for parameter in self.signature.parameters.values():
            _resolve_named_tuples(parameter.annotation)

    def call(
        self, given: Mapping[str, Any], wanted: Callable[[Any], bool] = bool, plain: bool = False
    ) -> Verdict:
        """Judge one call, on plain or on symbolic arguments."""
        names = {**given, **self.fixed}
        arguments = inspect.BoundArguments(self.signature, dict(names))
        names["__old__"] = old = SimpleNamespace(**(copy.deepcopy(names) if self.copies else names))
        started = False
        try:
            for pre in self.pre:
                if not wanted(pre(names)):
                    return _SKIPPED
            started = True
            with watching("it") as refuse_dropped:
                result = names["_"] = names["__return__"] = self.watched(*arguments.args, **arguments.kwargs)
                for post in self.post:
                    if not post(names):
                        return Verdict(Status.REFUTED, _failure(result, post) if plain else "")
                refuse_dropped()
        except UsageError as error:
            return Verdict(Status.REFUSED, str(error) if plain else "")
        except Exception as error:
            if isinstance(error, _MISUNDERSTOOD) or (
                started and not isinstance(error, (*self.contract.raises,))
            ):
                return Verdict(Status.CRASHED, type(error).__name__ + (f": {error}" if plain else ""))
            return _EMPTY if started else _SKIPPED
        for name in given if (may_change := self.contract.mutable_args) is not None else ():
            if name not in (may_change or ()) and names[name] != getattr(old, name):
                return Verdict(Status.REFUTED, f"it changes {name}, which `post[…]` does not list")
        return _EMPTY if isinstance(result, Check) and result.vacuous else Verdict(Status.CONFIRMED)

    def replay(self, given: Mapping[str, Any]) -> Verdict:
        mine, kinds = copy.deepcopy(given), Counter(map(type, given.values()))
        verdict = self.call(mine, plain=True)
        for name, value in mine.items() if verdict.status is Status.CONFIRMED else ():
            if isinstance(value, list | dict | set) and kinds[type(value)] > 1 and value != given[name]:
                return Verdict(
                    Status.NOT_CONFIRMED, f"it changes {name}, and is never given one object twice"
                )
        shown = [_code(value) for name, value in given.items() if name not in self.fixed]
        shown += [f"{name}={value}" for name, value in self.fixed.items()]
        return verdict._replace(call=f"{self.function.__name__}({', '.join(shown)})")

    def by_crosshair(self, seconds: float) -> Iterator[_Ended | CannotFollow]:
        def ended(verdict: Verdict, arguments: inspect.BoundArguments) -> _Ended:
            return verdict, [] if verdict is _SKIPPED else [deep_realize(arguments.arguments)]

        return engine.paths(
            lambda given: self.call(given.arguments, prefer_true), self.signature, ended, seconds
        )

    def by_z3(self, seconds: float) -> Iterator[_Ended | CannotFollow]:
        """An int is taken for any real, so a proof holds, but a failure may not replay."""
        explorer, bools = Z3Explorer(time.process_time() + seconds), dict[str, bool]()

        def arguments(leaf: Callable[[Any, str], Any]) -> dict[str, Any]:
            return {
                name: _argument(p.annotation, name, leaf) for name, p in self.signature.parameters.items()
            }

        def symbol(hint: Any, name: str) -> Any:
            if hint is bool:
                bools[name] = explorer.choose(name, lambda: [False, True])
                return bools[name]
            if hint not in (int, Ratio):
                explorer.give_up(f"z3 cannot take {name}")
            return explorer.variable(name, whole=hint is int)

        def value(point: Mapping[str, Q], hint: Any, name: str) -> Any:
            return bools[name] if hint is bool else int(point[name]) if hint is int else point[name]

        for end in explorer.explore(lambda: self.call(arguments(symbol))):
            if end is not _SKIPPED and not is_impossible(explorer):
                yield (
                    end
                    if isinstance(end, CannotFollow)
                    else (end, [arguments(partial(value, p)) for p in points(explorer)])
                )


def _failure(result: object, post: Condition) -> str:
    if isinstance(result, Check) and not result.holds:
        return result.witness or f"{result.measured} {result.relation} {result.bound} is false"
    return f"`{post.text}` is false"


def _decide(harness: _Harness, seconds: float, tool: Tool) -> Verdict:
    code = OwnCode([harness.function], [*harness.pre, *harness.post], traced=tool == "crosshair")
    best, trouble, paths = _SKIPPED, None, 0
    try:
        for path in (harness.by_crosshair if tool == "crosshair" else harness.by_z3)(seconds):
            paths += 1
            if isinstance(path, CannotFollow):
                trouble = trouble or Verdict(Status.NOT_CONFIRMED, code.doubt or str(path))
                continue
            end, calls = path
            for plain in map(harness.replay, calls):
                if plain.status in _FAILURES:
                    return plain._replace(paths=paths)
                if plain.status is Status.NOT_CONFIRMED:
                    trouble = plain
                elif best.status is not Status.CONFIRMED:
                    best = plain._replace(call=None)
            if end.status is Status.CRASHED:
                detail = code.doubt or f"on symbolic numbers it raises {end.detail}"
                trouble = trouble or Verdict(Status.NOT_CONFIRMED, detail)
            elif end.status in _FAILURES:
                trouble = Verdict(
                    Status.NOT_REPRODUCED, "a path fails, but no call on it did in plain Python"
                )
    except OutOfTime:
        return out_of_time(seconds, paths, Status.UNMET if best is _SKIPPED else Status.NOT_CONFIRMED)
    if not trouble and (doubt := code.doubt_after_calls()):
        trouble = Verdict(Status.NOT_CONFIRMED, doubt)
    return (trouble or best)._replace(paths=paths)


@cache
def _harnesses(source: str | Path) -> dict[str, Function | None]:
    """Load a module of ours or a user's file, which stays in `sys.modules` for CrossHair to read."""
    with within(LOADING_SECONDS):
        with loading(repr(str(source))):
            if isinstance(source, str):
                module = import_module(source)
            else:
                module = run_file(source.resolve(), "lsvee_user_harnesses")
        return harnesses_in(module)


def names_of_harnesses(file: Path) -> list[str]:
    return list(_harnesses(file))


def answer(source: str | Path, name: str, fixed: Mapping[str, Any], seconds: float, tool: Tool) -> Verdict:
    """In the worker, check one harness."""
    if (function := _harnesses(source)[name]) is None:
        return Verdict(
            Status.REFUSED,
            "it would be skipped. A harness is a plain top-level function with a name of its own, "
            "whose docstring is in triple quotes and has a line `post: CONDITION`",
        )
    with within(seconds + _GRACE_SECONDS):
        return check_contract(function, seconds, tool, fixed)


def check_contract(function: Function, seconds: float, tool: Tool, fixed: Mapping[str, Any]) -> Verdict:
    if inspect.isgeneratorfunction(function):
        return Verdict(Status.REFUSED, "it yields, so a call runs none of its code; return a list")
    try:
        refuse_unread_lines(function)
        return _decide(_Harness(function, fixed), seconds, tool)._replace(tool=tool)
    except UsageError as error:
        return Verdict(Status.REFUSED, str(error))
