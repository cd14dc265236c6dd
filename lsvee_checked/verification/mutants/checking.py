"""Runs a mutant under the real monitor until a claim is violated."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Any

from lsvee_checked.errors import LsveeError
from lsvee_checked.numerals import read_whole
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.result import Violation
from lsvee_checked.runs.session import Session
from lsvee_checked.verification.editing import StaleEdit
from lsvee_checked.verification.items import Item
from lsvee_checked.verification.mutants.mutant import Mutant
from lsvee_checked.verification.mutants.setups import OPTIONS, Setup, setups


class _ControlFailed(LsveeError):
    """The unedited learner broke a claim or crashed, so a mutant's failure would show nothing."""


def _run(mutant: Mutant, setup: Setup, seed: int, theorems_only: bool = False) -> Violation | str:
    """Return the violation, or else the run's outcome or the exception that cut it short."""
    options = {"epsilon": setup.epsilon, "seed": seed, "theorems_only": theorems_only, **OPTIONS}
    try:
        with mutant.planted() as replace:
            session = Session(setup.task, schedule=mutant.schedule, replace=replace, **options)
            session.lsvee()
    except StaleEdit:
        raise
    except Violation as violation:
        return violation
    except Exception as error:  # a crash is not a catch: no contract saw it
        return f"ended by {type(error).__name__}"
    return session.result().outcome


@cache
def _control_holds(schedule: str, setup: Setup, seed: int) -> bool:
    """Say whether every claim held for the unedited learner. If it had bad luck, the run is left out."""
    ending = _run(Mutant("control", "none", schedule=schedule), setup, seed)
    if ending not in ("held", "excused"):
        reason = ending.finding if isinstance(ending, Violation) else ending
        raise _ControlFailed(f"the unedited learner on {setup.name}, seed {seed}: {reason}")
    return ending == "held"


def _first_catch(mutant: Mutant, seeds: int, theorems_only: bool) -> tuple[dict[str, Any] | None, str]:
    """Find the first violation. The words list the claims violated, or else how the runs ended."""
    misses = Counter[str]()
    for seed, setup in ((seed, setup) for seed in range(seeds) for setup in setups(mutant.schedule)):
        if not _control_holds(mutant.schedule, setup, seed):
            continue
        ending = _run(mutant, setup, seed, theorems_only)
        if isinstance(ending, Violation):
            violated = [finding.claim for finding in ending.result.findings if finding.verdict == "violated"]
            catch = {"claim": ending.finding.claim, "problem": setup.name, "seed": seed}
            return {**catch, "finding": str(ending.finding), "violated": violated}, ", ".join(violated)
        misses[ending] += 1
    return None, f"none ({', '.join(f'{n} {ending}' for ending, n in misses.items()) or 'no run'})"


def describe(data: Mapping[str, Any]) -> str:
    """Write out the bug, its edit and its violations, from the `data` of its item."""
    lines = [f"{data['bug']} ({data['where']})", *data["diff"]]
    for key, label in (("caught", "all claims"), ("theorems_only", "theorems only")):
        if catch := data[key]:
            lines.append(f"{label}, on {catch['problem']} with seed {catch['seed']}: {catch['finding']}")
    return "\n  ".join(lines)


def check_mutant(mutant: Mutant, seeds: int = 1) -> Item:
    """Try `mutant` on each problem with each of `seeds` seeds, with all claims and then without the
    pseudocode's. The item is `ok` if a claim was violated where all held for the unedited learner.
    """
    read_whole(seeds, "seeds", 1)
    Options.read({"schedule": mutant.schedule})
    try:
        diff = mutant.edit.diff() if mutant.edit else []
        caught, violated = _first_catch(mutant, seeds, theorems_only=False)
        by_theorem, theorems = _first_catch(mutant, seeds, theorems_only=True)
    except StaleEdit as error:
        return Item(mutant.id, False, "edit does not apply", str(error))
    except _ControlFailed as error:
        return Item(mutant.id, False, "control failed", str(error))
    data = {
        "bug": mutant.bug,
        "schedule": mutant.schedule,
        "where": mutant.where,
        "diff": diff,
        "caught": caught,
        "theorems_only": by_theorem,
    }
    if not caught:
        detail = f"{describe(data)}\n  claims violated: {violated}"
        return Item(mutant.id, False, "survived", detail, data=data)
    claims = tuple(dict.fromkeys(catch["claim"] for catch in (caught, by_theorem) if catch))
    detail = f"theorems only: {theorems}"
    return Item(mutant.id, True, f"violated {claims[0]}", detail, claims, data)
