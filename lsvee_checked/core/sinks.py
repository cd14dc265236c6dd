"""Rewrites source so that each value which it may let go of passes through the hooks of dropped.py."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

HOOKS = "__lsvee_hooks__"


def _through(hook: str, node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Constant):
        return node
    method = ast.Attribute(ast.Name(HOOKS, ast.Load()), hook, ast.Load())
    return ast.copy_location(ast.Call(method, [node, ast.Constant(getattr(node, "lineno", 0))], []), node)


class Sinks(ast.NodeTransformer):
    def __init__(self) -> None:
        self._unread: set[ast.stmt] = set()

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.FunctionDef):
            self._unread.update(_unread_assignments(node))
        self.generic_visit(node)
        match node:
            case ast.Expr(value=value):
                node.value = _through("discarded", value)
            case ast.stmt() if _assigned(node):
                hook = "discarded" if node in self._unread else "stored"
                node.value = _through(hook, node.value)  # type: ignore[attr-defined]
            case ast.If() | ast.While() | ast.IfExp() | ast.Assert():
                node.test = _through("tested", node.test)
            case ast.BoolOp(values=[*first, last]):
                node.values = [*(_through("tested", value) for value in first), last]
            case ast.UnaryOp(op=ast.Not()):
                node.operand = _through("tested", node.operand)
            case ast.comprehension():
                node.ifs = [_through("tested", test) for test in node.ifs]
            case ast.Call():
                node.func = _through("called", node.func)
        return node


def _assigned(node: ast.AST) -> str | None:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AugAssign(target=ast.Name(id=name)):
            return name
        case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr()):
            return name
    return None


def _reads(node: ast.AST, name: str) -> bool:
    """Tell whether the code can pass on what the variable holds. Adding to it does not."""
    match node:
        case ast.Name(id=id, ctx=ast.Load()):
            return id == name
        case ast.Global(names=names) | ast.Nonlocal(names=names):
            return name in names
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(), attr="append" | "extend" | "add"))):
            return any(_reads(argument, name) for argument in node.value.args)  # type: ignore[attr-defined]
        case ast.Subscript(value=ast.Name(), ctx=ast.Store()):
            return _reads(node.slice, name)
    return _assigned(node) != name and any(_reads(child, name) for child in ast.iter_child_nodes(node))


def _overwrites(node: Any, name: str) -> bool:
    plain = _assigned(node) == name and not isinstance(node, ast.AugAssign)
    return plain and not _reads(node.value, name)


def _is_lost(name: str, later: list[ast.stmt]) -> bool:
    """Tell whether the statements that run next overwrite the variable before any can read it or leave."""
    for statement in later:
        leaves = any(isinstance(node, ast.Break | ast.Continue) for node in ast.walk(statement))
        if leaves or _reads(statement, name) or _assigned(statement) == name:
            return _overwrites(statement, name)
    return False


def _unread_assignments(function: ast.FunctionDef) -> Iterator[ast.stmt]:
    for owner in ast.walk(function):
        for block in (part for _, part in ast.iter_fields(owner) if isinstance(part, list)):
            for i, statement in enumerate(block):
                name = _assigned(statement)
                if not name or isinstance(statement.value, ast.Constant | ast.Attribute | ast.Subscript):
                    continue
                again = isinstance(owner, ast.For) and block is owner.body
                later = block[i + 1 :] + (block[: i + 1] if again else [])
                if not _reads(function, name) or _is_lost(name, later):
                    yield statement
