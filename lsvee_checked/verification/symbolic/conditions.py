"""The text of a contract. Python and CrossHair each let some mistakes in it pass for true."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Number
from typing import Any

from crosshair.condition_parser import ConditionExpr, ImpliesTransformer

from lsvee_checked.errors import UsageError
from lsvee_contracts.claims.registry import Check

_HEADING = re.compile(r":?(pre|post)(\[[\w\s,.]*\])?::?(.*)")
_CONCLUSION = re.compile(r"(?i)[-*:\s]*(?:post[- ]?(?:conditions?)?|ensures?)\s*(?:\[.*?\])?\s*:+(.*)")
_DISPLAYS = ast.Tuple, ast.List, ast.Set, ast.Dict, ast.GeneratorExp, ast.Lambda, ast.JoinedStr


def _is_code(text: str) -> bool:
    try:
        ast.parse(text.strip(), mode="eval")
    except SyntaxError:
        return False
    return True


def _concludes(line: str) -> bool:
    """It is a `post:` line, or was surely meant for one."""
    meant = _CONCLUSION.match(line)
    return bool(meant and (_HEADING.fullmatch(line.strip()) or _is_code(meant[1])))


def definitions(source: bytes) -> Iterator[tuple[str, int]]:
    """The name and first line of every function with a `post:` in its docstring, wherever it stands."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and any(
            map(_concludes, (ast.get_docstring(node) or "").splitlines())
        ):
            yield node.name, min(part.lineno for part in (node, *node.decorator_list))


def refuse_unread_lines(function: Callable[..., Any]) -> None:
    """CrossHair takes a misspelt heading, or a condition's second line, for prose."""
    above = ""
    for line in map(str.strip, (function.__doc__ or "").splitlines()):
        heading = _HEADING.fullmatch(line)
        if not heading and _concludes(line):
            raise UsageError(f"{line!r} would be skipped; write `post:`")
        if not heading and above and line and not line.startswith("#") and _is_code(f"{above} {line}"):
            raise UsageError(f"{line!r} would be skipped; keep a condition on one line")
        above = heading[3].strip() if heading else ""


def _verdict(value: Any, text: str, *, premise: bool) -> Any:
    """`value`, if its truth says something. A premise may also ask whether a collection is empty."""
    if value is None or isinstance(value, bool | Check | Number) or hasattr(value, "__float__"):
        return value
    if premise and hasattr(value, "__len__") and not any(isinstance(part, bool | Check) for part in value):
        return value
    raise TypeError(
        f"`{text}` takes a {type(value).__name__} for true or false, whatever it holds; "
        "use all(...), len(...) or a comparison"
    )


class _Tests(ast.NodeTransformer):
    """Passes every value whose truth is asked through `__verdict__`."""

    def __init__(self, condition: ConditionExpr) -> None:
        self.condition = condition

    def asked(self, node: ast.expr) -> ast.expr:
        if isinstance(node, _DISPLAYS) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            where = f"{self.condition.filename!r}, line {self.condition.line}"
            raise UsageError(
                f"{where}: `{ast.unparse(node)}` is true whatever it holds. "
                "Join conditions with `and` or all(...), and put a message after a #"
            )
        if isinstance(node, ast.Compare):
            return node
        return ast.Call(ast.Name("__verdict__", ast.Load()), [node], [])

    def whole(self, node: ast.expr) -> ast.expr:
        """`node` stands where only its truth matters, and so do the operands of its `and` and `or`."""
        if isinstance(node, ast.BoolOp):
            return ast.BoolOp(node.op, list(map(self.whole, node.values)))
        return self.asked(self.visit(node))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return ast.UnaryOp(node.op, self.whole(node.operand))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = getattr(node.func, "id", None)
        if name == "bool" and len(node.args) == 1:
            return ast.Call(node.func, [self.whole(node.args[0])], [])
        self.generic_visit(node)
        if name in ("all", "any") and len(node.args) == 1:
            node.args = [ast.Call(ast.Name("__each__", ast.Load()), node.args, [])]
        return node


class Condition:
    """A `pre:` or `post:` line, which raises where it would take a list or a function for true."""

    def __init__(self, line: ConditionExpr, names: Mapping[str, Any], *, premise: bool) -> None:
        self.text, self.names, self._premise = line.expr_source, names, premise
        self.tree = ImpliesTransformer().visit(ast.parse(self.text, mode="eval"))
        self.tree.body = _Tests(line).whole(self.tree.body)
        self.code = compile(ast.fix_missing_locations(self.tree), "<condition>", "eval")
        self._known = {**names, "__verdict__": self._verdict, "__each__": self._each}

    def _verdict(self, value: Any) -> Any:
        return _verdict(value, self.text, premise=self._premise)

    def _each(self, values: Iterable[Any]) -> Iterator[Any]:
        return (self._verdict(value) for value in values)

    def __call__(self, arguments: Mapping[str, Any]) -> Any:
        return eval(self.code, {**self._known, **arguments})
