"""Small edits of the real source, loaded as private copies. The installed modules are never touched."""

from __future__ import annotations

import ast
import builtins
import difflib
import importlib
import inspect
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from types import CodeType, ModuleType
from typing import Any

from lsvee_checked.errors import LsveeError
from lsvee_checked.learner import SUBROUTINES, Subroutine
from lsvee_checked.runs.options import SCHEDULES
from lsvee_contracts.schedules.base import Schedule

_LEARNER = [f"lsvee_checked.learner.{file}" for file in ("algorithms", "adaptive", "kernels", "statistics")]
_SCHEDULES = [schedule.__module__ for schedule in SCHEDULES.values()]


class StaleEdit(LsveeError):
    """An edit does not fit the source as it now stands. That says nothing about the contracts."""


@cache
def _source(module: str) -> str:
    return inspect.getsource(importlib.import_module(module))


@lru_cache(32)
def _compiled(module: str, source: str) -> CodeType:
    return compile(source, f"<copy of {module}>", "exec")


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
        modules = {module.partition(".")[2]: module for module in _LEARNER + _SCHEDULES}
        if name not in modules:
            raise StaleEdit(f"cannot edit {name!r}, only {', '.join(modules)}")
        return modules[name]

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


class Copy:
    """The learner's modules, run afresh from their source with `edit` if there is one.

    Copies import each other, so an edited kernel is the one that the subroutines call. The
    schedules are copied too if the edit is in one of them.
    """

    def __init__(self, edit: Edit | None = None) -> None:
        copied = _LEARNER + _SCHEDULES if edit and edit.module in _SCHEDULES else _LEARNER
        self._sources = {module: _source(module) for module in copied}
        if edit:
            self._sources[edit.module] = edit.source
        self._modules: dict[str, ModuleType] = {}

    def subroutines(self) -> dict[str, Subroutine]:
        """A replacement for each subroutine."""
        return {name: getattr(self._load(real.__module__), name) for name, real in SUBROUTINES.items()}

    def schedule(self, name: str) -> type[Schedule]:
        """The schedule of that name. A copy is a subclass of the real one, and passes for it."""
        real = SCHEDULES[name]
        if real.__module__ not in self._sources:
            return real
        return type(real.__name__, (getattr(self._load(real.__module__), real.__name__), real), {})

    def _load(self, name: str) -> ModuleType:
        if name not in self._modules:
            module = self._modules[name] = ModuleType(name)
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._import}
            exec(_compiled(name, self._sources[name]), vars(module))
        return self._modules[name]

    def _import(self, name: str, *rest: Any) -> ModuleType:
        return self._load(name) if name in self._sources else builtins.__import__(name, *rest)
