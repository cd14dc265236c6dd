"""Reading a transcript, and having Coq replay it."""

from __future__ import annotations

import ast
import os
import re
import reprlib
import shutil
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.files import Name, read_json
from lsvee_checked.learner.transcripts.parts import Head
from lsvee_checked.verification.coq import betting, checkers, lsvee
from lsvee_checked.verification.coq.programs import call, check_version
from lsvee_checked.verification.coq.sources import LIBRARY, ROOT
from lsvee_checked.verification.coq.terms import rational
from lsvee_checked.verification.items import Item

TIES = {
    "paper": lsvee.PAPER,
    "tight": lsvee.TIGHT,
    "adaptive": lsvee.ADAPTIVE,
    "betting": betting.BETTING,
    "race": checkers.RACE,
    "backups": checkers.BACKUPS,
}

_IMPORTED = ("Program", "Lsvee", "Adaptive", "Numbers", "TightNumbers", "AdaptiveNumbers", "Replay")
_COMPILED = (*_IMPORTED, "Betting", "Stages", "BettingReplay", "Race", "Backups", "CheckerReplay")
"""The files of Algorithm/ that a replay needs, each after those that it imports."""

_PREAMBLE = f"""From Coq Require Import String.
From Lsvee Require Import {" ".join(f"Algorithm.{name}" for name in _IMPORTED)}.
From Lsvee Require Algorithm.CheckerReplay.
Set Printing Depth 10000000. Set Printing Width 10000000.
Open Scope uint63_scope.
"""


def load_transcript(path: Name) -> Head:
    name = repr(os.fspath(path))

    def unrepeated(pairs: list[tuple[str, object]]) -> dict[str, object]:
        found: dict[str, object] = {}
        for key, value in pairs:
            if key in found:
                raise UsageError(f"{name}: the key {key!r:.80} is repeated")
            found[key] = value
        return found

    document = read_json(path, object_pairs_hook=unrepeated)
    if not isinstance(document, dict) or document.get("kind") != "transcript":
        raise UsageError(f"{name} is not a transcript; `lsvee run PROBLEM --transcript FILE` writes one")
    if document.get("format") not in (1, 2):
        raise UsageError(f"{name} has format {document.get('format')!r:.40}; this release reads 1 and 2")
    if not (tie := TIES.get(schedule := str(document.get("schedule")))):
        raise UsageError(f"Coq replays the schedules {', '.join(TIES)}, and not {reprlib.repr(schedule)}")
    return tie.kind.read(document, name)


def definitions(transcript: Head) -> Iterator[str]:
    yield f"Definition eps := {rational(transcript.epsilon)}."
    yield f"Definition delta := {rational(transcript.delta)}."
    yield from TIES[transcript.schedule].script(transcript)


class Coq(NamedTuple):
    """A `folder` with the executable definitions, and the time by which Coq must be done with them."""

    folder: Path
    deadline: float | None

    def compile(self, file: str) -> str:
        left = self.deadline and max(0, self.deadline - time.monotonic())
        return call("coqc", "-q", "-noglob", "-Q", ".", LIBRARY, file, folder=self.folder, timeout=left)

    def compute(self, lines: Iterable[str]) -> list[Any]:
        """Give the value of each `Compute` in the script. They must be lists of numbers or of strings."""
        (self.folder / "Script.v").write_text(_PREAMBLE + "\n".join(lines) + "\n", encoding="utf-8")
        values = re.findall(r"^\s+= (.*?)\n\s+: ", self.compile("Script.v"), re.MULTILINE | re.DOTALL)
        return [ast.literal_eval(re.sub(r"%\w+", "", value).replace(";", ",")) for value in values]

    def replay(self, transcripts: Sequence[Head]) -> list[list[Item]]:
        """Make the items that `lsvee coq` prints, for each transcript."""
        lines = []
        for i, t in enumerate(transcripts):
            checks = f"Compute unmet ({TIES[t.schedule].checks})."
            lines += [f"Module Run{i}.", *definitions(t), checks, f"End Run{i}."]
        values = iter(self.compute(lines))
        return [TIES[t.schedule].judge(t, values) for t in transcripts]


@contextmanager
def compiled(seconds: float | None = None) -> Iterator[Coq]:
    """Compile the definitions afresh in a scratch folder. `seconds` is for that and the whole block."""
    check_version()
    with TemporaryDirectory() as scratch:
        coq = Coq(Path(scratch), seconds and time.monotonic() + seconds)
        (coq.folder / "Algorithm").mkdir()
        try:
            for file in (f"Algorithm/{name}.v" for name in _COMPILED):
                shutil.copyfile(ROOT / file, coq.folder / file)
                coq.compile(file)
            yield coq
        except subprocess.TimeoutExpired:
            raise BudgetError(f"Coq had no answer after {seconds:g} s. Raise --timeout to go on") from None
