"""The user's functions, and what in them could tell a symbolic number from a real one."""

from __future__ import annotations

import ast
import builtins
import inspect
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from functools import partial
from types import CodeType, FunctionType
from typing import Any
from unittest.mock import patch

from lsvee_checked.core.copies import names_in
from lsvee_checked.core.reachable import CONTAINERS, is_users_own, module_of, named_by, reachable
from lsvee_checked.verification.reals.numbers import Number, largest, least
from lsvee_checked.verification.symbolic.conditions import Condition
from lsvee_contracts.exact import ONE, Q

_PURE = {"lsvee_checked", "lsvee_contracts", "__future__", "builtins", "typing", "types", "dataclasses"}
_PURE |= {
    "math",
    "fractions",
    "gmpy2",
    "operator",
    "itertools",
    "functools",
    "collections",
    "heapq",
    "bisect",
}
_OUTSIDE = {"os", "posix", "nt", "io", "pathlib", "time", "datetime", "random", "secrets", "uuid"}
_UNSAFE = {"id", "is_", "is_not", "open", "input", "eval", "exec", "globals", "__import__"}
_REFLECTION = {"isinstance", "type", "hasattr", "__class__", "__dict__", "vars", "dir", "singledispatch"}
_WIDE = {"Exception", "BaseException", "TypeError", "AttributeError", "NameError"}


def _by_identity(operator: ast.cmpop, other: ast.expr) -> bool:
    singleton = isinstance(other, ast.Constant) and isinstance(other.value, bool | None)
    return isinstance(operator, ast.Is | ast.IsNot) and not singleton


def _catches_widely(caught: ast.expr | None) -> bool:
    return caught is None or any(getattr(node, "id", "") in _WIDE for node in ast.walk(caught))


def _quotient(make: Callable[..., Any], top: Any = 0, *bottom: Any) -> Any:
    if any(isinstance(number, Number) for number in (top, *bottom)):
        return top * ONE / (bottom[0] if bottom else 1)
    return make(top, *bottom)


class OwnCode:
    """All that the `roots` and `conditions` can reach by name. `doubt` says why a confirmation is unsafe.

    Code that CrossHair has `traced` may also ask about types and use the standard library, which it models.
    """

    def __init__(
        self, roots: Iterable[Callable[..., Any]], conditions: Iterable[Condition] = (), traced: bool = False
    ) -> None:
        self._traced, lines = traced, list(conditions)
        things = list(reachable([*roots, [named_by(line.code, line.names) for line in lines]]))
        self._functions = [f for f in things if isinstance(f, FunctionType) and is_users_own(f)]
        self._data: list[Any] = [vars(c) for c in things if isinstance(c, type) and is_users_own(c)]
        self._data += [thing for thing in things if isinstance(thing, CONTAINERS)]
        doubts = [doubt for thing in things for doubt in self._about(thing)]
        doubts += [doubt for line in lines for doubt in self._in(f"`{line.text}`", line.code, line.tree)]
        self.doubt, self._before = next(iter(doubts), ""), self._state()

    def _about(self, thing: Any) -> Iterator[str]:
        package = module_of(thing).partition(".")[0]
        modelled = self._traced and package in sys.stdlib_module_names and package.lstrip("_") not in _OUTSIDE
        if isinstance(thing, Iterator):
            yield "it reads an iterator that outlives the call"
        elif not (is_users_own(thing) or package in _PURE or package.lstrip("_") in _PURE or modelled):
            yield f"it uses {package}, which may not treat symbolic numbers as it does real ones"
        elif isinstance(thing, FunctionType) and is_users_own(thing):
            tree = ast.parse("")
            try:
                tree = ast.parse(textwrap.dedent(inspect.getsource(thing.__code__)))
            except (OSError, SyntaxError):
                if thing.__code__.co_filename != "<string>":  # as dataclasses and named tuples write them
                    yield f"the source of {thing.__name__} cannot be read"
            yield from self._in(thing.__name__, thing.__code__, tree)

    def _in(self, what: str, code: CodeType, tree: ast.AST) -> Iterator[str]:
        unsafe = _UNSAFE if self._traced else _UNSAFE | _REFLECTION
        yield from (f"{what} uses {name}" for name in sorted(unsafe.intersection(names_in(code))))
        statements = ast.Global, ast.Import, ast.ImportFrom, *([] if self._traced else [ast.Match])
        for node in ast.walk(tree):
            if isinstance(node, statements):
                yield f"{what} has `{ast.unparse(node).splitlines()[0]}` inside it"
            elif isinstance(node, ast.Compare) and any(map(_by_identity, node.ops, node.comparators)):
                yield f"{what} compares with `is`; use =="
            elif isinstance(node, ast.ExceptHandler) and _catches_widely(node.type):
                yield f"{what} catches errors that a symbolic number may cause"

    def _state(self) -> list[list[object]]:
        cells = [cell.cell_contents for function in self._functions for cell in function.__closure__ or ()]
        stores: list[Any] = [*self._data, *map(vars, self._functions)]
        return [cells, *(list(store.values() if isinstance(store, Mapping) else store) for store in stores)]

    def doubt_after_calls(self) -> str:
        """Return the `doubt`, which now counts anything that a call has left behind for the next."""
        now, before = ([list(map(id, part)) for part in state] for state in (self._state(), self._before))
        return self.doubt if now == before else "it keeps something from one call to the next"

    @contextmanager
    def on_symbols(self) -> Iterator[None]:
        """Let `Q(count, n)` and `Fraction(count, n)` take symbolic numbers, and `max` and `min` not fork."""
        with patch.multiple(builtins, max=largest, min=least), ExitStack() as stack:
            for names in {id(f.__globals__): f.__globals__ for f in self._functions}.values():
                makers = {k: partial(_quotient, v) for k, v in names.items() if v is Q or v is Fraction}
                stack.enter_context(patch.dict(names, makers))
            yield
