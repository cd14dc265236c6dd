"""Runs a saved counterexample again, with no search and no randomness."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping

from lsvee_checked.core.claims import Statement, claim_of
from lsvee_checked.errors import UsageError
from lsvee_checked.learner import Subroutine
from lsvee_checked.runs.options import Numeric, Options
from lsvee_checked.verification.falsify.adversary import MAX_DRAWS
from lsvee_checked.verification.falsify.describe import describe, replay_command
from lsvee_checked.verification.falsify.judging import CRASH, Verdict, judge
from lsvee_checked.verification.falsify.numbers import with_numbers
from lsvee_checked.verification.falsify.running import Variant
from lsvee_checked.verification.falsify.storage import Counterexample, load
from lsvee_checked.verification.items import Item
from lsvee_contracts.catalogue import CLAIMS

NOT_REPRODUCED = "not reproduced"


def replay(
    file: str | os.PathLike[str],
    *,
    conjecture: Statement | None = None,
    replace: Mapping[str, Subroutine] | None = None,
    constants: Mapping[str, Numeric] | None = None,
) -> Item:
    """The item is `ok` if, with the code or constants that you give, the case breaks nothing.

    Code that the file names is never loaded: pass it again, or a mended version. The file's constants
    apply unless `constants` overrides them.
    """
    found, replace = load(file), replace or {}
    if found.replace.keys() - replace.keys() or (found.conjecture and not conjecture):
        raise UsageError(
            "this case needs the code that it was found with, and replay runs only code that you name. "
            f"If you trust the code that the file names, run:\n{replay_command(found, file)}"
        )
    if found.numbers and conjecture:
        conjecture, replace = with_numbers(found.numbers, conjecture, replace)
    case, subject = found.case, claim_of(conjecture) if conjecture else None
    changed = Options.read({"schedule": case.schedule, "constants": {**case.constants, **(constants or {})}})
    variant = Variant(replace, found.theorems_only, found.waive)
    claims = [found.claim] * (found.claim in CLAIMS)
    verdict = judge(dataclasses.replace(case, constants=changed.constants), variant, claims, subject)
    if verdict.crash and (found.claim != CRASH or not verdict.broken):
        raise verdict.crash

    id = subject.id if subject and found.claim not in verdict.broken else found.claim
    if subject and not verdict.broken and not verdict.too_long and subject.id not in verdict.readings:
        raise UsageError(f"{subject.id} is about {subject.subroutine}, and this case never calls that")
    if verdict.uncalled and not verdict.broken and not verdict.too_long:
        raise UsageError(f"this case never calls {' or '.join(verdict.uncalled)}, so it does not test yours")
    notes = [f"With {name} = {value} in the conjecture's file." for name, value in found.numbers.items()]
    if unsaved := len(verdict.run.adversary.drawn.keys() - case.samples.keys()):
        notes.append(f"Requests with no sample in the file, which got their expected counts: {unsaved}.")
    if verdict.too_long:
        return Item(
            id, False, "too long", f"It needs over {MAX_DRAWS:,} samples or calls.", out_of_budget=True
        )
    if verdict.broken:
        status = "reproduced" if id in verdict.broken else f"breaks {next(iter(verdict.broken))}"
        broken = tuple(claim for claim in verdict.broken if claim in CLAIMS)
        return Item(id, False, status, "\n".join([*verdict.broken.values(), describe(case), *notes]), broken)
    if verdict.fallen:
        notes.append(f"Premises that failed: {', '.join(verdict.fallen)}.")
    if doubt := _doubt(found, verdict, bool(replace or conjecture) or changed.constants != case.constants):
        return Item(id, False, NOT_REPRODUCED, " ".join([doubt, *notes]))
    return Item(id, True, NOT_REPRODUCED, " ".join(["Nothing is violated in this case.", *notes]))


def _doubt(found: Counterexample, verdict: Verdict, may_be_mended: bool) -> str | None:
    """Why a case that breaks nothing is no sign of a repair."""
    if not may_be_mended:
        return (
            f"The file says that this case breaks {found.claim}, and it does not, though you gave no other "
            "code or constant. The file or the package has changed since it was saved."
        )
    if found.claim in CLAIMS and found.claim not in verdict.readings:
        return f"{found.claim} was never evaluated, so this shows no repair."
    if found.claim in CLAIMS and verdict.readings[found.claim].standing == "excused":
        return f"{found.claim} is excused here and not kept, so this shows no repair."
    return None
