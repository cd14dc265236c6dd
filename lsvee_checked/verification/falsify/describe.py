"""A counterexample in words, and the command that replays it."""

from __future__ import annotations

import os

from lsvee_checked.runs.replay import shell_command
from lsvee_checked.verification.falsify.cases import Case
from lsvee_checked.verification.falsify.storage import Counterexample


def replay_command(found: Counterexample, file: str | os.PathLike[str]) -> str:
    name = os.fspath(file)
    words = ["lsvee", "replay", f"./{name}" if name.startswith("-") else name]
    for subroutine, reference in found.replace.items():
        words += ["--replace", f"{subroutine}={reference}"]
    return shell_command(*words, *(("--conjecture", found.conjecture) if found.conjecture else ()))


def describe(case: Case) -> str:
    return "\n  ".join(case.lines())
