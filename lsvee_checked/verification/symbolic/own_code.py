"""The user's functions, and what in them could tell a symbolic number from a real one."""

from __future__ import annotations

import ast
import inspect
import sys
import sysconfig
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any
from unittest.mock import patch

from lsvee_checked.verification.reals.numbers import Number, largest, least
from lsvee_checked.verification.symbolic.conditions import Condition
from lsvee_contracts.exact import ONE, Q, rational

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib"))
_OURS = {"lsvee_checked", "lsvee_contracts"}
_PURE = _OURS | {"__future__", "builtins", "typing", "types", "math", "fractions", "gmpy2", "dataclasses"}
_PURE |= {"operator", "itertools", "functools", "collections", "heapq", "bisect"}
_PURE |= {"_operator", "_functools", "_heapq", "_bisect"}
_OUTSIDE = {"os", "posix", "nt", "io", "_io", "pathlib", "time", "datetime", "random", "secrets", "uuid"}
_UNSAFE = {"id", "is_", "is_not", "open", "input", "eval", "exec", "globals", "__import__"}
_REFLECTION = {"isinstance", "type", "hasattr", "__class__", "__dict__", "vars", "dir", "singledispatch"}
_WIDE = {"Exception", "BaseException", "TypeError", "AttributeError", "NameError"}


def _package(thing: object) -> str:
    name = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
    return str(name or type(thing).__module__).partition(".")[0]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _by_identity(operator: ast.cmpop, other: ast.expr) -> bool:
    singleton = isinstance(other, ast.Constant) and isinstance(other.value, bool | None)
    return isinstance(operator, ast.Is | ast.IsNot) and not singleton


def _catches_widely(caught: ast.expr | None) -> bool:
    return caught is None or any(getattr(node, "id", "") in _WIDE for node in ast.walk(caught))


class OwnCode:
    """All that the `roots` and `conditions` can reach by name. `doubt` says why a confirmation is unsafe.

    Code that CrossHair has `traced` may also ask about types and use the standard library, which it models.
    """

    def __init__(
        self, roots: Iterable[Callable[..., Any]], conditions: Iterable[Condition] = (), traced: bool = False
    ) -> None:
        self.doubt, self._traced = "", traced
        self._safe = _PURE | (sys.stdlib_module_names - _OUTSIDE if traced else set())
        self._functions: list[FunctionType] = []
        self._data: list[object] = []
        self._seen: dict[int, object] = {}
        for root in roots:
            self._visit(root, set())
        for line in conditions:
            used, names = self._inspect(f"`{line.text}`", line.code, line.tree, line.names)
            self._visit(used, names)
        self._before = self._state()

    def _visit(self, thing: Any, names: set[str]) -> None:
        if id(thing) in self._seen and not isinstance(thing, ModuleType):
            return
        self._seen[id(thing)] = thing
        parts: Iterable[object] = ()
        if isinstance(thing, list | tuple | set | frozenset | dict):
            self._data.append(thing)
            parts = thing.values() if isinstance(thing, dict) else thing
        elif isinstance(thing, partial):
            parts = thing.func, thing.args, thing.keywords
        elif isinstance(thing, property | staticmethod | classmethod) or inspect.ismethod(thing):
            parts = [getattr(thing, name, None) for name in ("fget", "__func__", "__self__")]
        elif isinstance(thing, Iterator):
            self._doubt("it reads an iterator that outlives the call")
        elif hasattr(thing, "cache_info"):
            parts = [thing.__wrapped__]
        elif _package(thing) in self._safe:
            return
        elif isinstance(thing, FunctionType) and not thing.__code__.co_filename.startswith(_LIBRARIES):
            parts, names = self._read(thing)
        elif isinstance(thing, ModuleType) and not getattr(thing, "__file__", _LIBRARIES[0]).startswith(
            _LIBRARIES
        ):
            parts, names = [vars(thing)[name] for name in names & vars(thing).keys()], set()
        elif isinstance(thing, type) and _package(thing) not in sys.stdlib_module_names:
            self._data.append(vars(thing))
            parts = [*thing.__bases__, *(v for k, v in vars(thing).items() if callable(v) or "__" not in k)]
        elif hasattr(thing, "__dict__") and not isinstance(thing, type | ModuleType | FunctionType):
            parts = type(thing), vars(thing)
        else:
            self._doubt(
                f"it uses {_package(thing)}, which may not treat symbolic numbers as it does real ones"
            )
        for part in list(parts):
            self._visit(part, names)

    def _read(self, function: FunctionType) -> tuple[list[object], set[str]]:
        self._functions.append(function)
        tree = ast.parse("")
        try:
            tree = ast.parse(textwrap.dedent(inspect.getsource(function.__code__)))
        except (OSError, SyntaxError):
            if function.__code__.co_filename != "<string>":  # as dataclasses and named tuples write them
                self._doubt(f"the source of {function.__name__} cannot be read")
        used, names = self._inspect(function.__name__, function.__code__, tree, function.__globals__)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        return [*used, *cells, function.__defaults__, function.__kwdefaults__], names

    def _inspect(
        self, what: str, code: CodeType, tree: ast.AST, scope: Mapping[str, object]
    ) -> tuple[list[object], set[str]]:
        """Note any doubt about a piece of code, and return the globals and the names that it uses."""
        names = set(_names(code))
        if unsafe := sorted(names & (_UNSAFE if self._traced else _UNSAFE | _REFLECTION)):
            self._doubt(f"{what} uses {unsafe[0]}")
        statements = ast.Global, ast.Import, ast.ImportFrom, *([] if self._traced else [ast.Match])
        for node in ast.walk(tree):
            if isinstance(node, statements):
                self._doubt(f"{what} has `{ast.unparse(node).splitlines()[0]}` inside it")
            elif isinstance(node, ast.Compare) and any(map(_by_identity, node.ops, node.comparators)):
                self._doubt(f"{what} compares with `is`; use ==")
            elif isinstance(node, ast.ExceptHandler) and _catches_widely(node.type):
                self._doubt(f"{what} catches errors that a symbolic number may cause")
        return [scope[name] for name in sorted(names & scope.keys())], names

    def _doubt(self, reason: str) -> None:
        self.doubt = self.doubt or reason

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

        def lenient(make: Callable[..., Any], top: Any = 0, *bottom: Any) -> Any:
            if any(isinstance(number, Number) for number in (top, *bottom)):
                return top * ONE / (bottom[0] if bottom else 1)
            return make(top, *bottom)

        with ExitStack() as stack:
            for names in {id(f.__globals__): f.__globals__ for f in self._functions}.values():
                makers = {
                    k: partial(lenient, v)
                    for k, v in names.items()
                    if v is Q or v is Fraction or v is rational
                }
                ends = {k: v for k, v in (("max", largest), ("min", least)) if k not in names}
                stack.enter_context(patch.dict(names, {**ends, **makers}))
            yield
