"""Finds harnesses and reads their contracts. Python and CrossHair each let some mistakes pass for true."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Callable, Mapping
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any

from crosshair.condition_parser import Conditions, ImpliesTransformer, Pep316Parser
from crosshair.fnutil import FunctionInfo

from lsvee_checked.core.dropped import Hooks
from lsvee_checked.core.sinks import HOOKS, Sinks
from lsvee_checked.errors import UsageError
from lsvee_contracts.claims.registry import Check

_HEADING = re.compile(r":?(pre|post)(\[[\w\s,.]*\])?::?(.*)")
_WHOLE = -1
_CONCLUSION = re.compile(r"(?i)[-*:\s]*(?:post[- ]?(?:conditions?)?|ensures?)\s*(?:\[.*?\])?\s*:+(.*)")


def _is_code(text: str) -> bool:
    try:
        ast.parse(text.strip(), mode="eval")
    except SyntaxError:
        return False
    return True


def _concludes(line: str) -> bool:
    """Tell whether it is a `post:` line, or was surely meant for one."""
    meant = _CONCLUSION.match(line)
    return bool(meant and (_HEADING.fullmatch(line.strip()) or _is_code(meant[1])))


def conditions_of(function: Callable[..., Any]) -> Conditions | None:
    """Read a function's docstring as CrossHair does. Return None if it has no `post:`."""
    contract = Pep316Parser().get_fn_conditions(FunctionInfo.from_fn(function))
    if contract and (error := next(iter(contract.syntax_messages()), None)):
        raise UsageError(f"{error.filename!r}, line {error.line_num}: bad condition: {error.message}")
    return contract if contract and any(post.expr_source for post in contract.post) else None


def harnesses_in(module: ModuleType) -> dict[str, Callable[..., Any] | None]:
    """Find every function with a `post:`, wherever it stands. One that cannot be run is None."""
    found: dict[str, Any] = {}
    for name, member in vars(module).items():
        plain = inspect.unwrap(member) if callable(member) else None
        if inspect.isfunction(plain) and plain.__module__ == module.__name__ and conditions_of(plain):
            found[name] = member
    lines = {inspect.unwrap(member).__code__.co_firstlineno for member in found.values()}
    for node in ast.walk(ast.parse(Path(str(module.__file__)).read_bytes())):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            line = min(part.lineno for part in (node, *node.decorator_list))
            if line not in lines and any(map(_concludes, (ast.get_docstring(node) or "").splitlines())):
                found[f"{node.name}.line{line}" if node.name in found else node.name] = None
    return found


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


class Condition(Hooks):
    """A `pre:` or `post:` line, which raises where it would take a list or a function for true."""

    def __init__(self, text: str, names: Mapping[str, Any], *, premise: bool) -> None:
        self.text, self.names, self._premise = text, names, premise
        self.tree = ImpliesTransformer().visit(ast.parse(text, mode="eval"))
        self.code = compile(ast.fix_missing_locations(Sinks().visit(self.tree)), "<condition>", "eval")
        self._known = {**names, HOOKS: self}

    def tested(self, value: Any, line: int) -> Any:
        """A premise, or a part of a conclusion, may also ask whether a collection is empty."""
        if value is None or isinstance(value, bool | Check | Number) or hasattr(value, "__float__"):
            return value
        collection = (self._premise or line != _WHOLE) and hasattr(value, "__len__")
        if collection and not any(isinstance(part, bool | Check) for part in value):
            return value
        raise UsageError(
            f"`{self.text}` takes a {type(value).__name__} for true whatever it holds. "
            "Use all(...), len(...) or a comparison, and put a message after a #"
        )

    def __call__(self, arguments: Mapping[str, Any]) -> Any:
        return self.tested(eval(self.code, {**self._known, **arguments}), _WHOLE)
