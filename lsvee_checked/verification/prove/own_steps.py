"""The steps of a user's file."""

from __future__ import annotations

import sys
import traceback
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from lsvee_checked.core.dropped import watched, watching
from lsvee_checked.errors import UsageError
from lsvee_checked.runs.user_code import loading, run_file
from lsvee_checked.verification.prove.obligation import Obligation, checked
from lsvee_checked.verification.prove.step import MADE, Argument, ProofStep
from lsvee_checked.verification.prove.symbols import PointValues, Symbols
from lsvee_checked.verification.prove.theory import Formula


def _guarded(own: ProofStep, file: Path) -> ProofStep:
    def argue(s: Symbols) -> Argument:
        try:
            with redirect_stdout(sys.stderr), watching("it", Formula) as refuse_dropped:
                argument = checked(watched(own.argue)(s))
                refuse_dropped()
            return argument
        except (Exception, SystemExit) as error:
            if isinstance(s, PointValues) and isinstance(error, Obligation.UNDEFINED):
                raise
            lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
            where = f"{str(file)!r}, line {lines[-1]}" if lines else repr(str(file))
            raise UsageError(f"{where}, in {own.id}: {type(error).__name__}: {error}") from None

    return replace(own, argue=argue)


def steps_in(file: Path) -> list[ProofStep]:
    file, steps = file.resolve(), list[ProofStep]()
    token = MADE.set(steps)
    try:
        with redirect_stdout(sys.stderr), loading(repr(str(file))):
            run_file(file, "lsvee_user_steps")
    finally:
        MADE.reset(token)
    if not steps:
        raise UsageError(f"{str(file)!r} has no step: no function in it has @step above it")
    ((id, count),) = Counter(own.id for own in steps).most_common(1)
    if count > 1:
        raise UsageError(f"{str(file)!r} has {count} steps named {id}")
    return [_guarded(own, file) for own in steps]
