"""Runs a mutant under the real monitor until a claim is violated."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from lsvee_checked.errors import LsveeError
from lsvee_checked.numerals import read_whole
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.result import Finding, Violation
from lsvee_checked.runs.session import Session
from lsvee_checked.verification.editing import StaleEdit
from lsvee_checked.verification.items import Item
from lsvee_checked.verification.mutants.mutant import Mutant
from lsvee_checked.verification.mutants.setups import OPTIONS, Setup, setups


class _ControlFailed(LsveeError):
    """The unedited learner broke a claim or crashed, so a mutant's failure would show nothing."""


class _Run(NamedTuple):
    """`ending` is the run's outcome, or the exception that cut it short."""

    ending: str
    finding: Finding | None = None
    violated: tuple[str, ...] = ()


class _Hunt(NamedTuple):
    """The first violation if there was one, and the endings of the runs before it."""

    catch: dict[str, Any] | None
    misses: list[str]

    def summary(self) -> str:
        if self.catch:
            return ", ".join(self.catch["violated"])
        runs = ", ".join(f"{self.misses.count(ending)} {ending}" for ending in dict.fromkeys(self.misses))
        return f"none ({runs or 'no run'})"


def _run(mutant: Mutant, setup: Setup, seed: int, theorems_only: bool) -> _Run:
    try:
        with mutant.planted() as replace:
            session = Session(
                setup.task,
                epsilon=setup.epsilon,
                seed=seed,
                schedule=mutant.schedule,
                replace=replace,
                theorems_only=theorems_only,
                **OPTIONS,
            )
            session.lsvee()
    except StaleEdit:
        raise
    except Violation as violation:
        violated = tuple(f.claim for f in violation.result.findings if f.verdict == "violated")
        return _Run("violated", violation.finding, violated)
    except Exception as error:  # a crash is not a catch: no contract saw it
        return _Run(f"ended by {type(error).__name__}")
    return _Run(session.result().outcome)


@cache
def _control_holds(schedule: str, setup: Setup, seed: int) -> bool:
    """Whether every claim held for the unedited learner. If it had bad luck, the run is left out."""
    ending, finding, _ = _run(Mutant("control", "none", schedule=schedule), setup, seed, theorems_only=False)
    if ending not in ("held", "excused"):
        raise _ControlFailed(f"the unedited learner on {setup.name}, seed {seed}: {finding or ending}")
    return ending == "held"


def _hunt(mutant: Mutant, seeds: int, theorems_only: bool) -> _Hunt:
    misses: list[str] = []
    for seed in range(seeds):
        for setup in setups(mutant.schedule):
            if _control_holds(mutant.schedule, setup, seed):
                ending, finding, violated = _run(mutant, setup, seed, theorems_only)
                if finding:
                    catch = {"claim": finding.claim, "problem": setup.name, "seed": seed}
                    return _Hunt({**catch, "finding": str(finding), "violated": list(violated)}, misses)
                misses.append(ending)
    return _Hunt(None, misses)


def describe(data: Mapping[str, Any]) -> str:
    """The bug, its edit and its violations, from the `data` of its item."""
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
        every, theorems = (_hunt(mutant, seeds, theorems_only) for theorems_only in (False, True))
    except StaleEdit as error:
        return Item(mutant.id, False, "edit does not apply", str(error))
    except _ControlFailed as error:
        return Item(mutant.id, False, "control failed", str(error))
    data = {
        "bug": mutant.bug,
        "schedule": mutant.schedule,
        "where": mutant.where,
        "diff": diff,
        "caught": every.catch,
        "theorems_only": theorems.catch,
    }
    if not every.catch:
        detail = f"{describe(data)}\n  claims violated: {every.summary()}"
        return Item(mutant.id, False, "survived", detail, data=data)
    claims = tuple(dict.fromkeys(hunt.catch["claim"] for hunt in (every, theorems) if hunt.catch))
    detail = f"theorems only: {theorems.summary()}"
    return Item(mutant.id, True, f"violated {claims[0]}", detail, claims, data)
