"""Choosing steps, proving them and writing them out."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lsvee_checked.errors import UsageError
from lsvee_checked.extras import how_to_install
from lsvee_checked.files import replacing
from lsvee_checked.numerals import read_seconds
from lsvee_checked.runs.options import Numeric, Options
from lsvee_checked.verification.items import Item, select
from lsvee_checked.verification.prove.obligation import Obligation, Question
from lsvee_checked.verification.prove.own_steps import steps_in
from lsvee_checked.verification.prove.solvers import has_cvc5
from lsvee_checked.verification.prove.step import TRUSTED
from lsvee_checked.verification.prove.steps import CATALOGUE
from lsvee_checked.verification.prove.verdict import decide

SECONDS = 20
MAX_DIGITS = 40
"""The most digits in a constant's fraction. z3 can overrun its time limit on far longer ones."""


def prove(
    *ids: str,
    constants: Mapping[str, Numeric] | None = None,
    seconds: Numeric = SECONDS,
    file: str | os.PathLike[str] | None = None,
) -> list[Item]:
    """Prove the steps that have or bear on one of the `ids`, or all of them.

    `constants` change the paper's schedule, as in a run. `seconds` limits each question to a solver.
    With a `file`, the steps are its own.
    """
    limit = read_seconds(seconds)
    return [decide(obligation, limit) for obligation in obligations(ids, constants or {}, file)]


def obligations(
    ids: Sequence[str], constants: Mapping[str, Numeric], file: str | os.PathLike[str] | None = None
) -> list[Obligation]:
    changed = Options.read({"constants": constants}).constants
    for name, value in changed.items():
        if max(value.numerator, value.denominator) >= 10**MAX_DIGITS:
            raise UsageError(f"{name}, as a fraction, is past the limit of {MAX_DIGITS} digits for a proof")
    if file is None:
        return [Obligation(step, changed) for step in select(ids, CATALOGUE)]
    return [Obligation(step, changed) for step in select(ids, steps_in(Path(file)))]


def caveats(chosen: Iterable[Obligation]) -> str:
    """Say what the proofs of these steps do not cover."""
    used = {name for obligation in chosen for name in obligation.step.trusts}
    trusted = [*(meaning for name, meaning in TRUSTED.items() if name in used), "that the steps fit together"]
    line = f"Trusted and not proved: {'; '.join(trusted)}."
    return line if has_cvc5() else f"{line}\nFor a second opinion: {how_to_install('cvc5')}"


def export(chosen: Iterable[Obligation], folder: str) -> None:
    """Write ID.proof.smt2, ID.hypotheses.smt2 and ID.neighbour.smt2 for each."""
    if not folder:
        raise UsageError("--export needs a folder's name")
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make the folder {folder!r}: {error.strerror}") from None
    for obligation in chosen:
        for question in Question:
            if question is Question.NEIGHBOUR and not obligation.has_neighbour:
                continue
            with replacing(Path(folder, f"{obligation.step.id}.{question}.smt2")) as scratch:
                scratch.write_text(obligation.script(question), encoding="utf-8")
