"""Where CrossHair's numbers are known to behave unlike Python's. A run that meets one confirms nothing."""

from __future__ import annotations

import ast
import dis
import inspect
import operator
import sysconfig
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any
from unittest.mock import patch

import crosshair
from crosshair.core import ShortCircuitingContext, python_type  # type: ignore[attr-defined]
from crosshair.libimpl import builtinslib
from crosshair.tracers import PushedModule, TracingModule, frame_stack_read  # type: ignore[attr-defined]
from crosshair.util import CrossHairValue

from lsvee_checked.verification.symbolic import ratio

MISUNDERSTOOD = TypeError, AttributeError, NameError
"""What code raises when it cannot take a symbolic number, or has a slip of the pen."""

_WIDE = {"Exception", "BaseException", *(kind.__name__ for kind in MISUNDERSTOOD)}
_LIBRARIES = (
    "<",
    ratio.__file__,
    str(Path(crosshair.__file__).parent),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib")),
)
_OUTSIDE = {"posix", "nt", "io", "_io", "time", "random", "_random", "secrets"}
_IDENTITY = "it asks whether two numbers are the same object, which CrossHair cannot tell; use =="


def _own(code: CodeType) -> bool:
    return code.co_filename == "<condition>" or not code.co_filename.startswith(_LIBRARIES)


@cache
def catches_widely(code: CodeType) -> bool:
    if not code.co_exceptiontable or code.co_name.startswith("<"):
        return False
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(code)))
    except (OSError, SyntaxError):
        return True
    caught = [node.type for node in ast.walk(tree) if isinstance(node, ast.ExceptHandler)]
    return any(
        kinds is None or any(getattr(node, "id", "") in _WIDE for node in ast.walk(kinds)) for kinds in caught
    )


class _Identities(TracingModule):  # type: ignore[no-untyped-call]
    opcodes_wanted = frozenset([dis.opmap["IS_OP"]])

    def __init__(self, doubts: Doubts) -> None:
        self.doubts = doubts

    def trace_op(self, frame: Any, codeobj: Any, opcodenum: int) -> None:
        a, b = frame_stack_read(frame, -1), frame_stack_read(frame, -2)
        symbolic = isinstance(a, CrossHairValue) or isinstance(b, CrossHairValue)
        if symbolic and a is not b and _own(frame.f_code) and python_type(a) is python_type(b) is not bool:
            self.doubts.reason = _IDENTITY


class Doubts(TracingModule):  # type: ignore[no-untyped-call]
    reason = ""

    def trace_call(self, frame: Any, fn: Callable[..., Any], binding_target: object) -> None:
        owner = fn if binding_target is None else binding_target
        home = str(getattr(fn, "__module__", None) or type(owner).__module__)
        if home.partition(".")[0] == "numpy":
            self.reason = "it calls numpy, whose integers overflow where CrossHair's do not"
        elif not _own(frame.f_code):
            return
        elif home in _OUTSIDE:
            self.reason = f"it calls {home}.{getattr(fn, '__name__', '')}, so its arguments do not decide it"
        elif fn is id or fn is operator.is_ or fn is operator.is_not:
            self.reason = _IDENTITY
        else:
            self.called(fn)

    def called(self, function: Callable[..., Any]) -> None:
        if inspect.isfunction(function) and _own(function.__code__) and catches_widely(function.__code__):
            self.reason = f"{function.__name__} catches the errors by which CrossHair says it cannot follow"

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Also makes CrossHair run each function that is called, where it might assume its contract."""
        operate = builtinslib.numeric_binop_internal

        def noting(op: Any, a: Any, b: Any) -> Any:
            result = operate(op, a, b)
            if result is NotImplemented and op in (operator.eq, operator.ne):
                for kind in type(a), type(b):
                    if kind.__module__.partition(".")[0] in ("gmpy2", "numpy"):
                        self.reason = (
                            f"it compares an int with {kind.__name__}, which CrossHair cannot; use Ratio"
                        )
            return result

        with (
            patch.object(builtinslib, "numeric_binop_internal", noting),
            patch.object(ShortCircuitingContext, "make_interceptor", lambda _, function: function),
            PushedModule(self),
            PushedModule(_Identities(self)),
        ):
            yield
