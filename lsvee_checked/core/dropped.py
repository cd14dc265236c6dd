"""Refuses code that drops a part of its claim where no run could see it.

`unread_checks` notices an `at_most` that is made and never read. But a generator that is never started makes
none, and a plain comparison leaves no trace, so those are looked for in the source.
"""

from __future__ import annotations

import ast
import inspect
import linecache
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType
from typing import Any

from lsvee_checked.core.copies import names_in
from lsvee_checked.errors import UsageError
from lsvee_checked.guard import is_library


def refuse_dropped(id: str, function: Callable[..., Any]) -> None:
    """Look through a user's function, and the helpers that it names."""
    todo, seen = list[Any]([function]), set[object]()
    while todo:
        if not inspect.isfunction(body := todo.pop()) or body in seen or _is_library(body.__code__):
            continue
        seen.add(body)
        scope = {name: body.__globals__.get(name) for name in names_in(body.__code__)}
        with suppress(ValueError):  # a variable that it closes over has no value yet
            scope |= inspect.getclosurevars(body).nonlocals
        todo += scope.values()
        generators = frozenset(name for name, value in scope.items() if inspect.isgeneratorfunction(value))
        if line := _first_dropped(body.__code__, generators):
            raise UsageError(
                f"{id} states something at line {line} of {body.__name__} and never uses it. Return or yield "
                "each part. A list or a generator counts as true inside all(…) and before `and`"
            )


@lru_cache(256)
def _is_library(code: CodeType) -> bool:
    return is_library(code.co_filename)


@lru_cache(256)
def _first_dropped(code: CodeType, generators: frozenset[str]) -> int | None:
    def is_unread(node: ast.expr) -> bool:
        """Tell whether its truth says nothing of the claims that it holds."""
        if isinstance(node, ast.Call):
            return isinstance(node.func, ast.Name) and node.func.id in generators
        return isinstance(node, ast.GeneratorExp) or any(isinstance(e, ast.Compare) for e in _elements(node))

    for node in (node for function in _definitions(code) for node in ast.walk(function)):
        if isinstance(node, ast.Expr) and (isinstance(node.value, ast.Compare) or is_unread(node.value)):
            return node.lineno
        if isinstance(node, ast.BoolOp) and any(map(is_unread, node.values[:-1])):
            return node.lineno
        is_all = isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "all"
        if (
            isinstance(node, ast.Call)
            and is_all
            and node.args
            and any(map(is_unread, _elements(node.args[0])))
        ):
            return node.lineno
    return None


def _elements(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.ListComp | ast.GeneratorExp):
        return [node.elt]
    return node.elts if isinstance(node, ast.List | ast.Tuple) else []


def _definitions(code: CodeType) -> Iterator[ast.AST]:
    """Find the code in its file or notebook cell. Code that has neither is not looked at."""
    linecache.checkcache(code.co_filename)
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    except SyntaxError:
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = getattr(node, "decorator_list", None) or [node]
            if (first[0].lineno, getattr(node, "name", "<lambda>")) == (code.co_firstlineno, code.co_name):
                yield node
