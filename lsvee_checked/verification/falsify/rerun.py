"""Runs one case, from a strategy or from a file, with no search."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import hypothesis
from hypothesis.control import current_build_context

from lsvee_checked.core.claims import Statement, claim_of, several
from lsvee_checked.errors import AssumptionError, UsageError
from lsvee_checked.numerals import read_number
from lsvee_checked.runs.options import Numeric, Options
from lsvee_checked.runs.result import Result, Violation
from lsvee_checked.runs.user_code import load_function
from lsvee_checked.verification.falsify.cases import MAX_DRAWS, Case
from lsvee_checked.verification.falsify.catalogue import reached
from lsvee_checked.verification.falsify.climb import climbing
from lsvee_checked.verification.falsify.describe import as_latex, as_text, replay_command, tables
from lsvee_checked.verification.falsify.generate.common import Domain
from lsvee_checked.verification.falsify.judging import CRASH, CaseVerdict, judge
from lsvee_checked.verification.falsify.numbers import with_numbers
from lsvee_checked.verification.falsify.storage import Counterexample, load
from lsvee_checked.verification.items import Item
from lsvee_contracts.claims.registry import Kind

NOT_REPRODUCED = "not reproduced"


def load_case(file: str | os.PathLike[str]) -> Case:
    """Read the case of a saved counterexample, for `run_case` or for Hypothesis's `@example`."""
    return load(file).case


def under(case: Case, algorithm: Any) -> Case:
    """Give a case to another algorithm."""
    if algorithm is None:
        return case
    options = Options.read({"algorithm": algorithm})
    return dataclasses.replace(case, schedule=Domain(options).schedule, algorithm=options.own_algorithm)


def run_case(case: Case, **options: Any) -> Result:
    """Make the calls of one of `strategies.cases`, under the options of `run`. Raise `Violation` as it does.

    Inside a Hypothesis test, this also reports to `target` how near the case came to breaking each claim.
    """
    __tracebackhide__ = True
    case = under(case, options.pop("algorithm", None) or options.pop("schedule", None))
    options["conjectures"] = several(options.get("conjectures"), "conjectures")
    chosen = Options.read({"algorithm": case.algorithm or case.schedule, **options})
    called = {
        name for call in case.calls for name in (call.subroutine, *reached(call.subroutine, Domain(chosen)))
    }
    for lemma in map(claim_of, options["conjectures"]):
        if lemma.share is None and lemma.subroutine not in (None, *called):
            raise UsageError(f"{lemma.id} is about {lemma.subroutine}, which this case can never call")
    claims = chosen.claims().values()
    owed = [claim for claim in claims if claim.kind is Kind.CONCLUSION]
    subjects = [claim.id for claim in [claim for claim in owed if claim.subroutine] or owed]
    testing = hypothesis.currently_in_test_context()
    try:
        verdict = judge(case, options, subjects)
    except AssumptionError:
        if testing and case.algorithm:  # one of the user's own, which the generator does not know
            hypothesis.reject()
        raise
    if testing:
        hypothesis.assume(not verdict.too_long or case.max_draws == MAX_DRAWS)
        _steer(verdict)
    error = verdict.run.error
    if isinstance(error, Violation) and (not testing or current_build_context().is_final):
        error.add_note(as_text(tables(verdict.run)))
    if error and (verdict.broken or verdict.too_long):
        raise error
    return verdict.run.session.result()


def _steer(verdict: CaseVerdict) -> None:
    """Give our backend every score. Any other gets one for each bound, since a failure prints them all."""
    if backend := climbing():
        backend.example.scores.update(verdict.targets())
        return
    for id, outcome in verdict.outcomes.items():
        if outcome.share is not None:
            with suppress(hypothesis.errors.InvalidArgument):  # a test may run two cases
                hypothesis.target(max(-1e9, min(outcome.share, 1e9)), label=id)


def replay(
    file: str | os.PathLike[str],
    *,
    conjecture: Statement | str | None = None,
    replace: Mapping[str, Callable[..., Any] | str] | None = None,
    constants: Mapping[str, Numeric] | None = None,
    algorithm: Any = None,
) -> Item:
    """Run a saved case. The item is `ok` if, with the code or constants that you give, it breaks nothing.

    Code that the file names is never loaded: pass it again, or a mended version, as a function or as
    FILE.py:NAME. The file's constants and numbers apply unless `constants` overrides them.
    """
    found = load(file)
    statement = load_function(conjecture) if isinstance(conjecture, str) else conjecture
    functions = {name: load_function(f) if isinstance(f, str) else f for name, f in (replace or {}).items()}
    if (
        found.replace.keys() - functions.keys()
        or (found.conjecture and not statement)
        or (found.algorithm and not algorithm)
    ):
        raise UsageError(
            "this case needs the code that it was found with, and replay runs only code that you name. "
            f"If you trust the code that the file names, run:\n{replay_command(found, file)}"
        )
    constants = dict(constants or {})
    numbers = {name: read_number(constants.pop(name, saved), name) for name, saved in found.numbers.items()}
    if numbers:
        statement, functions, algorithm = with_numbers(numbers, statement, functions, algorithm)
    case, subject = under(found.case, algorithm), claim_of(statement) if statement else None
    changed = Options.read({"constants": {**case.constants, **constants}}).constants
    options = {"replace": functions, "theorems_only": found.theorems_only, "waive": found.waive}
    about_it = subject and found.claim.startswith("conjecture.")
    subjects = [*([] if about_it else [found.claim]), *([subject.id] if subject else [])]
    verdict = judge(
        dataclasses.replace(case, constants=changed), {**options, "conjectures": statement}, subjects
    )
    if verdict.crash and (found.claim != CRASH or not verdict.broken):
        raise verdict.crash

    id = subject.id if subject and found.claim not in verdict.broken else found.claim
    notes = [
        f"With {n} = {value} in your file; --constant {n}=… tries another." for n, value in numbers.items()
    ]
    notes += [f"{note[0].upper()}{note[1:]}." for note in verdict.notes]
    if unsaved := len(verdict.run.adversary.drawn.keys() - case.samples.keys()):
        notes.append(f"Requests with no sample in the file, which got their expected counts: {unsaved}.")
    if verdict.too_long:
        return Item(
            id, False, "too long", f"It needs over {MAX_DRAWS:,} samples or calls.", out_of_budget=True
        )
    if verdict.broken:
        status = "reproduced" if id in verdict.broken else f"breaks {next(iter(verdict.broken))}"
        broken, shown = (
            tuple(c for c in verdict.broken if not c.startswith("conjecture.")),
            tables(verdict.run),
        )
        detail = "\n".join([*verdict.broken.values(), as_text(shown), *notes])
        return Item(id, False, status, detail, broken, {"latex": as_latex(shown)})
    if subject and subject.id not in verdict.outcomes and not verdict.false_premises:
        raise UsageError(f"{subject.id} is about {subject.subroutine}, and this case never calls that")
    if verdict.uncalled:
        raise UsageError(f"this case never calls {' or '.join(verdict.uncalled)}, so it does not test yours")
    if verdict.false_premises:
        notes.append(f"Premises that failed: {', '.join(verdict.false_premises)}.")
    if doubt := _doubt(
        found, verdict, bool(functions or statement or algorithm) or changed != case.constants
    ):
        return Item(id, False, NOT_REPRODUCED, " ".join([doubt, *notes]))
    return Item(id, True, NOT_REPRODUCED, " ".join(["Nothing is violated in this case.", *notes]))


def _doubt(found: Counterexample, verdict: CaseVerdict, may_be_mended: bool) -> str | None:
    """Say why a case that breaks nothing is no sign of a repair."""
    if not may_be_mended:
        return (
            f"The file says that this case breaks {found.claim}, and it does not, though you gave no other "
            "code or constant. The file or the package has changed since it was saved."
        )
    if found.claim.startswith("conjecture.") or (found.claim == CRASH and found.algorithm):
        return None
    if found.claim not in verdict.outcomes:
        return f"{found.claim} was never evaluated, so this shows no repair."
    if verdict.outcomes[found.claim].status == "excused":
        return f"{found.claim} is excused here and not kept, so this shows no repair."
    return None
