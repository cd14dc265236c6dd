"""Notices at run time that a user's claim has let go of a part that is false.

Python lets go of a value in three ways: a statement discards it, a variable that nothing reads holds it, or
only its truth is asked, which for a list or a generator says nothing of the contents. So a claim and the
helpers that it calls run from a copy of their source in which all such values pass through `Hooks`.
Code whose source is gone has no copy, and its claim is unchecked if its bytecode could let go of a value.
"""

from __future__ import annotations

import ast
import builtins
import dis
import linecache
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, partial
from itertools import islice
from types import CodeType, FunctionType, GeneratorType, MethodType
from typing import Any

import numpy as np

from lsvee_checked.core.copies import names_in
from lsvee_checked.core.reachable import is_users_own, reachable
from lsvee_checked.core.sinks import HOOKS, Sinks
from lsvee_checked.guard import is_library
from lsvee_contracts.claims.registry import Check, Unknown, never_read, unread_checks

_LET_GO: ContextVar[list[tuple[object, int]] | None] = ContextVar("let go", default=None)
_COLLECTIONS: Any = list, tuple, set, frozenset, dict, type({}.values()), GeneratorType, map
_MOST_PARTS = 100_000
"""Of one collection, since a generator may have no end."""
_BETWEEN = "PRECALL", "TO_BOOL", "COPY", "UNARY_NOT", "EXTENDED_ARG"
_NO_SOURCE = "Python has no source for {}, so a false part that it dropped would go unseen; put it in a file"
_COPIES: dict[int, tuple[CodeType, CodeType | None]] = {}
_FILES: dict[tuple[object, ...], dict[CodeType, CodeType]] = {}


@contextmanager
def watching(id: str, *truths: type) -> Iterator[Callable[..., Unknown | None]]:
    """Run a `watched` claim in the block. If it holds, call what this yields, which refuses a false part.

    If the claim was `vacuous` it refuses a true part too, as after a forgotten `return`. It returns why a
    part may have gone unseen, if so. `truths` are further types that are true or false.
    """

    def is_false(value: Any) -> bool:
        if isinstance(value, np.ndarray | np.bool_):
            return value.dtype == bool and not value.all()
        if type(value) in _COLLECTIONS:
            return any(map(is_false, islice(value.values() if type(value) is dict else value, _MOST_PARTS)))
        return isinstance(value, (bool, Check, *truths)) and not value

    def refuse(vacuous: bool = False) -> Unknown | None:
        for value, line in let_go:
            if is_false(value) or (vacuous and isinstance(value, Check | bool)):
                raise never_read(f"{id}, at line {line},")
        if not all(list(unread)):
            raise never_read(id)
        return next((value for value, _ in let_go if isinstance(value, Unknown)), None)

    token = _LET_GO.set(let_go := list[tuple[object, int]]())
    try:
        with unread_checks() as unread:
            yield refuse
    finally:
        _LET_GO.reset(token)


class Hooks:
    """What the copy of a claim calls. Each method returns its value, or one that acts the same."""

    def discarded(self, value: Any, line: int) -> Any:
        if value is not None and (let_go := _LET_GO.get()) is not None:
            let_go.append((value, line))
        return value

    def stored(self, value: Any, line: int) -> Any:
        """Count a check as read once it is in a variable that the function reads, if only on some branch."""
        if isinstance(value, Check):
            _ = value.holds
        return value

    def tested(self, value: Any, line: int) -> Any:
        return self.discarded(value, line) if type(value) in _COLLECTIONS else value

    def called(self, function: Any, line: int) -> Any:
        if function is all or function is any:
            return partial(self._each_tested, function, line)
        if function is np.all or function is np.any:
            return lambda values, *rest, **how: function(self._as_array(values, line), *rest, **how)
        if function is bool:
            return lambda value=False: bool(self.tested(value, line))
        if function is map:
            return lambda first, *rest, **how: map(self.called(first, line), *rest, **how)
        return watched(function)

    def _each_tested(self, function: Any, line: int, values: Any) -> Any:
        if type(values) is dict:  # only its keys are read
            self.discarded(values, line)
        return function(self.tested(value, line) for value in values)

    def _as_array(self, values: Any, line: int) -> Any:
        """NumPy looks inside lists and tuples, and takes any other collection for one true thing."""
        if type(values) in (list, tuple):
            return [self._as_array(value, line) for value in values]
        return self.tested(values, line)


vars(builtins)[HOOKS] = Hooks()  # and not among a user's globals, which a resumed audit compares


def watched(function: Any) -> Any:
    """Return the copy of a user's function or method. Anything else comes back as it is."""
    if type(function) is MethodType:
        return MethodType(watched(function.__func__), function.__self__)
    if type(function) is partial:
        return partial(watched(function.func), *function.args, **function.keywords)
    if type(function) is not FunctionType or (code := _copy_of(function)) is function.__code__:
        return function
    if code is None:
        own = (f for f in reachable([function]) if type(f) is FunctionType and is_users_own(f))
        if any(_may_drop(f.__code__, f is function) for f in own):
            Hooks().discarded(Unknown(_NO_SOURCE.format(function.__name__)), 0)
        return function
    copy = FunctionType(code, function.__globals__, None, function.__defaults__, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _copy_of(function: FunctionType) -> CodeType | None:
    """A library's code is its own copy, unless it is a claim, and so is a copy. None has no source."""
    code = function.__code__
    if id(code) not in _COPIES:
        file, names, copies = code.co_filename, set(names_in(code)), {code: code}
        if HOOKS not in names and ("claim" in vars(function) or not is_library(file)):
            linecache.checkcache(file)
            copies = recompiled("".join(linecache.getlines(file)), file)
        if "@pytest_ar" in names:  # pytest has rewritten its asserts
            by_place = {(copy.co_qualname, copy.co_firstlineno): copy for copy in copies.values()}
            _COPIES[id(code)] = code, by_place.get((code.co_qualname, code.co_firstlineno))
        else:
            _COPIES[id(code)] = code, copies.get(code)
    return _COPIES[id(code)][1]


@cache
def _may_drop(code: CodeType, answers: bool) -> bool:
    """Tell whether code ignores what a call returns, or makes a comparison or generator that it may not use.

    It `answers` if what it returns or yields is read, as is a comprehension that such code returns at once.
    """
    steps = [step for step in dis.get_instructions(code) if step.opname not in _BETWEEN]
    read = str([step.argval for step in steps if "LOAD" in step.opname])
    unread = [step for step in steps if step.opname == "STORE_FAST" and repr(step.argval) not in read]
    text = " ".join("POP_TOP" if step in unread else step.opname for step in steps)
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    uses = r"\w*_IF_|RETURN_VALUE|YIELD_VALUE" if answers else r"\w*_IF_"
    loops = re.findall(r"END_FOR(?: POP_\w+| SWAP| STORE_\w+)* (\w+)", text)  # 3.12 inlines a comprehension
    if answers and (code.co_name == "<listcomp>" or set(loops) == {"RETURN_VALUE"}):
        uses += "|LIST_APPEND"
    drops = [r"CALL\w* POP_TOP", rf"(COMPARE|CONTAINS|IS)_OP (?!{uses})"]
    if any(each.co_name == "<genexpr>" for each in inner):
        drops.append("GET_ITER CALL (?!CALL|RETURN_VALUE)")
    if not answers and code.co_name != "<genexpr>":
        drops.append("YIELD_VALUE")
    returned = len(re.findall("GET_ITER (CALL )+RETURN_VALUE", text)) == len(inner)
    return bool(re.search("|".join(drops), text)) or any(_may_drop(c, answers and returned) for c in inner)


def recompiled(source: str, file: str, *rewrites: type[ast.NodeTransformer]) -> dict[CodeType, CodeType]:
    """Map each piece of code in a file to its copy. Code that the file no longer has is not among them."""
    if (key := (source, file, *rewrites)) not in _FILES:
        _FILES[key] = {}
        with suppress(SyntaxError, ValueError):  # such as a notebook's cell that awaits
            plain, tree = ast.parse(source), ast.parse(source)
            for rewrite in *rewrites, Sinks:
                tree = ast.fix_missing_locations(rewrite().visit(tree))
            _FILES[key] = dict(zip(_compiled(plain, file), _compiled(tree, file), strict=True))
    return _FILES[key]


def _compiled(tree: ast.Module, file: str) -> Iterator[CodeType]:
    """Compile as a module is compiled, and as a notebook's cell is: one statement at a time."""
    for body in tree.body, *([statement] for statement in tree.body):
        yield from _codes(compile(ast.Module(body, []), file, "exec", dont_inherit=True))


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)
