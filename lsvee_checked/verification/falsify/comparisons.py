"""Watches the comparisons inside a claim, so that one which returns a bare bool still steers the search.

While they are watched, the claim and the helpers in its file run a copy of their code in which each operand
of a comparison or of `at_most` passes through `_HOOK`, which returns it unchanged.
"""

from __future__ import annotations

import ast
import inspect
import linecache
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from numbers import Rational
from types import CodeType
from typing import Any

from lsvee_checked.core.copies import names_in
from lsvee_checked.core.dropped import recompiled
from lsvee_contracts.exact import Real

_HOOK = "__lsvee_operand__"
_TESTS = {"Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge", "Eq": "eq", "NotEq": "ne"}
_TINY = 1e-300


class _Marker(ast.NodeTransformer):
    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        tests = [_TESTS.get(type(op).__name__, "") for op in node.ops]
        node.left, *node.comparators = self._marked(node, [node.left, *node.comparators], tests)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        plain = len(node.args) > 1 and not any(isinstance(part, ast.Starred) for part in node.args)
        if not (plain and ast.unparse(node.func).endswith("at_most")):
            return self.generic_visit(node)
        node.args[:2] = self._marked(node, node.args[:2], ["le"])
        return node

    def _marked(self, node: ast.expr, operands: list[ast.expr], tests: list[str]) -> list[ast.expr]:
        site = f"line {node.lineno}: {ast.unparse(node)}"
        zero = any(isinstance(side, ast.Constant) and side.value == 0 for side in operands)
        return [
            ast.Call(
                ast.Name(_HOOK, ast.Load()),
                [self.visit(side), ast.Constant(site), ast.Constant(test), ast.Constant(zero)],
                [],
            )
            for side, test in zip(operands, ["", *tests], strict=True)
        ]


class Comparisons:
    """`margins` has the least and the greatest margin of each comparison: above 0 where it was true.

    A comparison counts apart for each outcome of the one before it, since a claim may need both to turn.
    A margin is relative to the sides. Between values it is relative to a few `unit`s at most, or else
    8φ + τ₁ would seem nearly passed whenever τ₁ dwarfs φ.
    """

    def __init__(self, unit: Any = None) -> None:
        self._unit = unit
        self.margins: dict[str, tuple[float, float]] = {}
        self.latest: list[tuple[str, Any, Any, bool, dict[str, Any]]] | None = None
        """If this is a list, each comparison is added: its text, sides, outcome and local variables."""
        self._left: dict[str, Any] = {}
        self._last, self._before = ("", True), ""

    @contextmanager
    def watching(self, statements: Iterable[Callable[..., Any]]) -> Iterator[None]:
        codes, pending = dict[Any, CodeType](), list(statements)
        while pending:
            if (function := pending.pop()) not in codes:
                codes[function] = function.__code__
                near = [*map(function.__globals__.get, names_in(function.__code__))]
                near += inspect.getclosurevars(function).nonlocals.values()
                pending += [
                    f for f in near if inspect.isfunction(f) and f.__globals__ is function.__globals__
                ]
        try:
            for function, code in codes.items():
                source = "".join(linecache.getlines(code.co_filename))
                function.__code__ = recompiled(source, code.co_filename, _Marker).get(code, code)
                function.__globals__[_HOOK] = self._operand
            yield
        finally:
            for function, code in codes.items():
                function.__code__ = code

    def _operand(self, right: Any, site: str, test: str, with_zero: bool) -> Any:
        left, self._left[site] = self._left.get(site), right
        if test and isinstance(left, Rational | Real) and isinstance(right, Rational | Real):
            exact = isinstance(left, Rational) and isinstance(right, Rational)
            sides: Any = (left, right) if exact else (float(left), float(right))
            a, b = sides
            holds = getattr(operator, test)(a, b)
            gap, scale = float(abs(a - b)), float(abs(a) + abs(b)) + with_zero
            if self._unit and scale <= 4:
                scale = min(scale, gap + 8 * float(self._unit))
            size = max(_TINY, gap / (scale or 1))
            if site != self._last[0]:
                self._before = f"{self._last[0]} was {self._last[1]}"
            self._last, key = (site, holds), f"{site}, after {self._before}"
            least, most = self.margins.get(key, (1.0, -1.0))
            margin = size if holds else -size
            self.margins[key] = min(least, margin), max(most, margin)
            if self.latest is not None:
                self.latest.append((site, left, right, holds, dict(sys._getframe(1).f_locals)))
        return right

    def goals(self) -> Iterator[tuple[str, float]]:
        """List the ways in which a comparison can turn, each with a score that is above 0 once it has."""
        for key, (least, most) in self.margins.items():
            yield from ((f"true: {key}", most), (f"false: {key}", -least))
            if least < most:
                yield from ((f"always true: {key}", least), (f"always false: {key}", -most))
