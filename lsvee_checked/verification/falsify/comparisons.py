"""Watches the comparisons inside a claim, so that one which returns a bare bool still steers the search.

The comparisons by which an algorithm decides steer it too, towards calls that take other branches.
While they are watched, a function and the helpers in its file run a copy of their code in which each operand
of a comparison or of `at_most` passes through `_HOOK`, which returns it unchanged.
"""

from __future__ import annotations

import ast
import inspect
import linecache
import math
import numbers
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any

from lsvee_checked.core.call import ACTIVE
from lsvee_checked.core.copies import names_in
from lsvee_checked.core.dropped import recompiled
from lsvee_contracts.exact import Real, is_rounded

_HOOK = "__lsvee_operand__"
_TESTS = {"Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge", "Eq": "eq", "NotEq": "ne"}
_MOST = 4000
"""How many operands are measured in one run. Later ones are only counted."""
_TINY = 1e-300
_HUGE: Any = 10**300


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

    def __init__(self, unit: Callable[[], Any]) -> None:
        self._unit = unit
        self.margins: dict[tuple[bool, str, str], tuple[float, float]] = {}
        """The key is whether the comparison is in a claim, its text, and the outcome before it."""
        self.count = 0
        """How many operands have been seen."""
        self.rounded = ""
        """A claim's comparison of floats that were so near that rounding may have decided it."""
        self.latest: list[tuple[str, Any, Any, bool, dict[str, Any]]] | None = None
        """If this is a list, each comparison is added: its text, sides, outcome and local variables."""
        self._left: dict[str, Any] = {}
        self._last: dict[bool, tuple[str, bool, str]] = dict.fromkeys((False, True), ("", True, ""))

    @contextmanager
    def watching(self, statements: Iterable[Callable[..., Any]]) -> Iterator[None]:
        codes, pending = dict[Any, CodeType](), list(statements)
        while pending:
            if (function := pending.pop()) not in codes:
                codes[function] = function.__code__
                near = [*map(function.__globals__.get, names_in(function.__code__))]
                near += inspect.getclosurevars(function).nonlocals.values() if function.__closure__ else ()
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
        self.count += 1
        if self.count > _MOST and self.latest is None:
            return right
        left, self._left[site] = self._left.get(site), right
        if not test or not (measured := _measured(left, right, test)):
            return right
        (holds, gap, scale), claimed = measured, ACTIVE.get() is None
        scale += with_zero
        if claimed and (is_rounded(left) or is_rounded(right)) and gap < 1e-12 * (scale - with_zero):
            self.rounded = site
        counts = isinstance(left, int) and isinstance(right, int)
        size = max(_TINY, _relative(gap, scale, math.inf if counts else self._unit()))
        last, held, before = self._last[claimed]
        before = before if claimed and site == last else f"{last} was {held}"
        self._last[claimed], margin = (site, holds, before), size if holds else -size
        least, most = self.margins.get((claimed, site, before), (1.0, -1.0))
        self.margins[claimed, site, before] = min(least, margin), max(most, margin)
        if self.latest is not None and claimed:
            self.latest.append((site, left, right, holds, dict(sys._getframe(1).f_locals)))
        return right

    def goals(self) -> Iterator[tuple[str, float]]:
        """List the ways in which a comparison can turn, each with a score that is above 0 once it has."""
        for (claimed, site, before), (least, most) in self.margins.items():
            key = f"{site}, after {before}"
            if not claimed:
                yield from ((f"decisions | true: {key}", most), (f"decisions | false: {key}", -least))
            elif "at_most(" in site:
                yield from ((f"comparisons: true: {key}", most), (f"climb: {key}", -least))
            else:
                yield from ((f"comparisons: true: {key}", most), (f"comparisons: false: {key}", -least))
                if least < most:
                    yield f"comparisons: always true: {key}", least
                    yield f"comparisons: always false: {key}", -most


def _relative(gap: float, scale: float, unit: Any) -> float:
    return gap / ((min(scale, gap + 8 * float(unit)) if scale <= 4 else scale) or 1)


def distance(left: Any, right: Any, unit: Any) -> float:
    """Say how far apart two sides are, from 0 to 1, as the margins of `Comparisons` do."""
    left, right = float(left), float(right)
    return _relative(abs(left - right), abs(left) + abs(right), unit)


def _measured(left: Any, right: Any, test: str) -> tuple[bool, float, float] | None:
    """Give the outcome of a comparison of numbers or of rows, the distance of its sides, and their size."""
    if type(left) is type(right) is tuple and len(left) == len(right) and test in ("eq", "ne"):
        pairs = list(zip(left, right, strict=True))
    else:
        pairs = [(left, right)]
    if not all(
        isinstance(side, Real) or (isinstance(side, numbers.Real) and -_HUGE <= side <= _HUGE)
        for pair in pairs
        for side in pair
    ):
        return None
    if isinstance(left, Real) or isinstance(right, Real):
        pairs = [(left := float(left), right := float(right))]
    gap, size = (
        sum(float(abs(a - b)) for a, b in pairs),
        sum(abs(float(a)) + abs(float(b)) for a, b in pairs),
    )
    return bool(getattr(operator, test)(left, right)), gap, size
