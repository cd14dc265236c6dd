"""A user's file run again with another value for a top-level number, so that what it defines moves too."""

from __future__ import annotations

import ast
import inspect
import sys
from collections.abc import Callable, Mapping
from numbers import Rational
from pathlib import Path
from types import ModuleType
from typing import Any

from lsvee_checked.errors import UsageError
from lsvee_checked.runs.user_code import load_function, loading
from lsvee_contracts.exact import Q, rational

Function = Callable[..., Any]
_MODULE = "lsvee_user_edited"


def _file_of(function: Function) -> Path | None:
    """Find the file that defines the function at its top level, if one does."""
    if (
        inspect.isfunction(body := inspect.unwrap(function))
        and body.__globals__.get(body.__name__) is function
    ):
        file = Path(body.__code__.co_filename)
        return file if file.is_file() else None
    return None


def own_function(algorithm: Any) -> Any:
    """Load an algorithm that is named as FILE.py:NAME."""
    return load_function(algorithm) if isinstance(algorithm, str) and ":" in algorithm else algorithm


def _source(conjecture: Function) -> tuple[Path, ast.Module]:
    if (file := _file_of(conjecture)) is None:
        raise UsageError(
            "to have a number changed, a conjecture or algorithm must stand at the top level of a file"
        )
    return file, ast.parse(file.read_bytes(), file)


def _assignment(tree: ast.Module, name: str, file: Path) -> ast.Assign | ast.AnnAssign:
    def sets(node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store)

    outside = [node for node in tree.body if not isinstance(node, ast.FunctionDef | ast.ClassDef)]
    match [node for node in outside if any(map(sets, ast.walk(node)))]:
        case [ast.Assign(targets=[ast.Name()]) | ast.AnnAssign(target=ast.Name()) as line]:
            return line
    raise UsageError(f"{str(file)!r} must set {name!r} once, on a top-level line of its own such as `C = 7`")


def number_in(conjecture: Function, name: str) -> Q:
    """Read the value that the conjecture's file gives to `name`."""
    file, tree = _source(conjecture)
    _assignment(tree, name, file)
    if sum(isinstance(node, ast.Name) and node.id == name for node in ast.walk(tree)) == 1:
        raise UsageError(f"{str(file)!r} sets {name!r} and never uses it")
    value = inspect.unwrap(conjecture).__globals__.get(name)
    number = rational(value) if isinstance(value, Rational) and not isinstance(value, bool) else Q(0)
    if not Q(1, 10**6) <= number <= 10**6:
        raise UsageError(f"{name} must be an int or a fraction from 1e-6 to 1e6, not {value!r:.80}")
    return number


def with_numbers(
    numbers: Mapping[str, Q], conjecture: Any, replace: Mapping[str, Any], algorithm: Any
) -> tuple[Any, dict[str, Any], Any]:
    """Edit the file of the conjecture, or else of the algorithm. The other functions there change with it."""
    algorithm = own_function(algorithm)
    file, tree = _source(conjecture or algorithm)
    for name in numbers:  # the module starts with the new value
        _assignment(tree, name, file).value = ast.Name(name, ast.Load())
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    vars(module).update(numbers, __file__=str(file))
    values = ", ".join(f"{name} = {value}" for name, value in numbers.items())
    try:
        with loading(f"{str(file)!r} with {values}"):
            exec(compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True), vars(module))
    finally:
        del sys.modules[_MODULE]

    def again(function: Function) -> Function:
        same: Function = getattr(module, function.__name__) if _file_of(function) == file else function
        return same

    return again(conjecture), {name: again(function) for name, function in replace.items()}, again(algorithm)
