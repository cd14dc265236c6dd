"""z3 and cvc5 on SMT-LIB text. Each answers sat, unsat or unknown."""

from __future__ import annotations

import importlib.util
import itertools
import math
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

from lsvee_checked.verification.prove import cvc5_process
from lsvee_checked.verification.prove.theory import symbol
from lsvee_contracts.exact import Q

_DIGITS = 30


class SolverAnswer(NamedTuple):
    verdict: str
    points: list[dict[str, Q]]
    """After sat, the values asked for, with the irrational ones rounded down and up in every way."""


def ask_z3(script: str, seconds: float, names: Sequence[str] = ()) -> SolverAnswer:
    import z3

    context = z3.Context()  # a fresh one, so that no answer depends on the questions before it
    solver = z3.SolverFor("QF_NRA", ctx=context)
    solver.set(timeout=math.ceil(1000 * seconds), ctrl_c=False)
    solver.from_string(script)
    if (verdict := str(solver.check())) != "sat":
        return SolverAnswer(verdict, [])

    def roundings(name: str) -> list[Q]:
        value = solver.model().eval(z3.Real(symbol(name), context), model_completion=True)
        if not z3.is_algebraic_value(value):
            return [Q(value.as_string())]
        return [Q(value.approx(_DIGITS).as_string()) + Q(side, 10**_DIGITS) for side in (-1, 1)]

    corners = itertools.islice(itertools.product(*map(roundings, names)), 256)
    return SolverAnswer(verdict, [dict(zip(names, corner, strict=True)) for corner in corners])


def has_cvc5() -> bool:
    return importlib.util.find_spec("cvc5") is not None


def ask_cvc5(script: str, seconds: float) -> str:
    command = [sys.executable, "-P", cvc5_process.__file__, str(max(seconds, 0.001))]
    printed = subprocess.run(command, input=script.encode(), capture_output=True, check=False).stdout.strip()
    return printed.decode() if printed in (b"sat", b"unsat") else "unknown"
