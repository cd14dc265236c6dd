"""Small edits of the real source, in force for the length of a `with` block. No file is touched."""

from __future__ import annotations

import ast
import difflib
import importlib
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from types import CodeType, FunctionType
from typing import Any

from lsvee_checked.errors import LsveeError

_PACKAGES = {
    "learner": "lsvee_checked",
    "schedules": "lsvee_contracts",
    "classes": "lsvee_contracts",
    "regressors": "lsvee_contracts",
}
"""What the learner runs on. The monitor and the claims cannot be edited."""


class StaleEdit(LsveeError):
    """An edit does not fit the source as it now stands. That says nothing about the contracts."""


@cache
def _source(module: str) -> str:
    return inspect.getsource(importlib.import_module(module))


def _code_named(code: CodeType, name: str) -> CodeType:
    for part in name.split("."):
        code = next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == part)
    return code


@dataclass(frozen=True)
class Edit:
    """`new` in place of `old`, which must occur exactly once in the function at `where`.

    `where` is MODULE:FUNCTION, and MODULE is a file of the learner or of the schedules, such as
    `learner.kernels` or `schedules.tight`.
    """

    where: str
    old: str
    new: str

    @property
    def module(self) -> str:
        name = self.where.partition(":")[0]
        try:
            return importlib.import_module(f"{_PACKAGES[name.partition('.')[0]]}.{name}").__name__
        except (KeyError, ImportError):
            raise StaleEdit(f"cannot edit {name!r}, only the modules of {', '.join(_PACKAGES)}") from None

    @cached_property
    def source(self) -> str:
        """The whole module, edited."""
        original, name = _source(self.module), self.where.partition(":")[2]
        tree, lines = ast.parse(original), original.splitlines(keepends=True)
        node: Any = tree
        for part in name.split("."):
            node = next((child for child in node.body if getattr(child, "name", None) == part), None)
            if node is None:
                raise StaleEdit(f"{self.module} has no function {name!r}")
        if not isinstance(node, ast.FunctionDef):
            raise StaleEdit(f"{self.where} is not a function")
        span = slice(node.lineno - 1, node.end_lineno)
        function = "".join(lines[span])
        if (times := function.count(self.old)) != 1:
            raise StaleEdit(f"{self.old!r} occurs {times} times in {self.where}, and must occur once")
        lines[span] = [function.replace(self.old, self.new)]
        edited = "".join(lines)
        try:
            if ast.dump(ast.parse(edited)) == ast.dump(tree):
                raise StaleEdit(f"{self.new!r} for {self.old!r} changes no code in {self.where}")
        except SyntaxError as error:
            raise StaleEdit(f"{self.new!r} for {self.old!r} breaks {self.where}: {error.msg}") from None
        return edited

    def diff(self) -> list[str]:
        """The lines that go, each after a minus, and those that come, each after a plus."""
        lines = difflib.unified_diff(_source(self.module).splitlines(), self.source.splitlines(), n=0)
        return [f"{line[0]} {line[1:].strip()}" for line in list(lines)[2:] if line[0] in "+-"]

    @cached_property
    def _code(self) -> CodeType:
        edited = compile(self.source, f"<edit of {self.module}>", "exec", dont_inherit=True)
        return _code_named(edited, self.where.partition(":")[2])

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Give the function its edited body, for everyone who calls it, as a real bug would."""
        code = self._code
        found: Any = importlib.import_module(self.module)
        for part in self.where.partition(":")[2].split("."):
            found = vars(found)[part]
        for holder in ("fget", "func", "__func__", "__wrapped__"):  # a property, a method or a cache
            found = getattr(found, holder, found)
        if not isinstance(found, FunctionType) or found.__code__.co_freevars != code.co_freevars:
            raise StaleEdit(f"the edit changes more than the body of {self.where}")
        original, found.__code__ = found.__code__, code
        try:
            yield
        finally:
            found.__code__ = original
