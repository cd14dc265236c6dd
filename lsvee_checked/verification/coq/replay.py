"""The tie between the code and the proofs: Coq runs its own LSVEE on a transcript, and tests its numbers."""

from __future__ import annotations

import ast
import re
import reprlib
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from lsvee_checked.errors import UsageError
from lsvee_checked.learner.transcripts.betting import BettingTranscript
from lsvee_checked.learner.transcripts.checkers import CheckerTranscript
from lsvee_checked.learner.transcripts.lsvee import (
    AnyTranscript,
    ExploreRequest,
    Observe,
    Rollout,
    Transcript,
)
from lsvee_checked.verification.coq import betting, checkers, hypotheses, policies, sources, terms
from lsvee_checked.verification.coq.programs import TimeLimit, call, check_version, evaluate
from lsvee_checked.verification.coq.terms import many
from lsvee_checked.verification.items import Item
from lsvee_contracts.exact import Q


class Tie(NamedTuple):
    """Coq's names for a schedule: its `theorem`, the `checks` of that theorem's hypotheses, and the
    `program` that it is about. The last two are terms in `eps`, `delta` and those of `terms.definitions`.
    """

    theorem: str
    checks: str
    program: str


TIES = {
    "paper": Tie("theorem1", "@paper_checks told eps delta given", "@lsvee told (schedule_of given)"),
    "tight": Tie(
        "tight_is_pac", "@tight_checks told eps delta given", "@lsvee told (@tight_of told eps given)"
    ),
    "adaptive": Tie(
        "adaptive_is_pac",
        "@adaptive_checks told eps delta given taken",
        "@certified_search told (@adaptive_of told eps given taken) eps delta",
    ),
}

PROGRAMS = ("Program", "Lsvee", "Adaptive", "Numbers", "TightNumbers", "AdaptiveNumbers", "Replay")
"""The files of Algorithm/ that a replay needs, each after those that it imports."""

_PREAMBLE = f"""From Coq Require Import String.
From Lsvee Require Import {" ".join(f"Algorithm.{name}" for name in PROGRAMS)}.
From Lsvee Require Algorithm.CheckerReplay.
Set Printing Depth 10000000. Set Printing Width 10000000.
Open Scope uint63_scope.
"""


class Coq:
    """The executable definitions, compiled afresh in a scratch folder. Use it in a `with` block.

    `seconds` is for compiling them and all that is computed after.
    """

    def __init__(self, seconds: float | None = None) -> None:
        self._limit = None if seconds is None else TimeLimit(seconds)

    def __enter__(self) -> Coq:
        check_version()
        self._scratch = TemporaryDirectory()
        self._library = Path(self._scratch.name, "library")
        (self._library / "Algorithm").mkdir(parents=True)
        try:
            for file in (
                f"Algorithm/{name}.v" for name in (*PROGRAMS, *betting.PROGRAMS, *checkers.PROGRAMS)
            ):
                shutil.copyfile(sources.ROOT / file, self._library / file)
                flags = "-q", "-noglob", "-Q", ".", sources.LIBRARY
                call("coqc", *flags, file, folder=self._library, limit=self._limit)
        except BaseException:
            self._scratch.cleanup()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()

    def compute(self, lines: Iterable[str]) -> list[Any]:
        """The value of each `Compute` in the script. They must be lists of numbers or of strings."""
        script = _PREAMBLE + "\n".join(lines) + "\n"
        printed = evaluate(script, self._library, Path(self._scratch.name), self._limit)
        values = re.findall(r"^\s+= (.*?)\n\s+: ", printed, re.MULTILINE | re.DOTALL)
        return [ast.literal_eval(re.sub(r"%\w+", "", value).replace(";", ",")) for value in values]

    def replay(self, transcripts: Sequence[AnyTranscript]) -> list[list[Item]]:
        """For each transcript, the items that `lsvee coq` prints."""
        lines = []
        for i, t in enumerate(transcripts):
            lines += [f"Module Run{i}.", *_REPLAYS[type(t)][0](t), f"End Run{i}."]
        values = iter(self.compute(lines))
        return [_REPLAYS[type(t)][1](t, values) for t in transcripts]


def _judge(transcript: Transcript, values: Iterator[Any]) -> list[Item]:
    items = [
        _run(transcript, next(values)),
        *policies.judge(transcript, next(values)),
        hypotheses.schedule(transcript, _tie(transcript.schedule).theorem, next(values)),
        *hypotheses.problem(transcript),
    ]
    if transcript.ending and transcript.ending.regressor is None:
        detail = (
            "The run stopped at its cap and returned no policy, so it has no guarantee, even if Coq agrees "
            "with every step. Under the theorem's hypotheses that has probability at most δ: "
            "check the problem with `lsvee validate`."
        )
        items.append(Item("ending", False, "stopped at its cap", detail))
    return items


def _script(transcript: Transcript) -> list[str]:
    tie, let = _tie(transcript.schedule), accuracies(transcript.epsilon, transcript.delta)
    return [
        *terms.definitions(transcript),
        f"Compute {let} report (replay ({tie.program} (seq 0 (@N told))) record 0%Z).",
        "Compute firstn 1 (@wrong_choices told choices).",
        f"Compute {let} unmet ({tie.checks}).",
    ]


_REPLAYS: dict[type, tuple[Callable[..., Iterable[str]], Callable[..., list[Item]]]] = {
    Transcript: (_script, _judge),
    BettingTranscript: (betting.script, betting.judge),
    CheckerTranscript: (checkers.script, checkers.judge),
}


def _tie(schedule: str) -> Tie:
    if schedule not in TIES:
        known = ", ".join([*TIES, "betting", "race", "backups"])
        raise UsageError(f"Coq replays the schedules {known}, and not {reprlib.repr(schedule)}")
    return TIES[schedule]


def accuracies(epsilon: Q, delta: Q) -> str:
    return f"let eps := {terms.rational(epsilon)} in let delta := {terms.rational(delta)} in"


def _run(transcript: Transcript, report: list[list[int]]) -> Item:
    (agreed, code, *numbers), F, *path = report
    requests, ending = transcript.requests, transcript.ending
    if code < 2:
        coq = _ends(numbers[0] if numbers else None)
    else:
        n, f, keep = numbers
        coq = (
            _rolls_out(f, n, keep) if code == 4 else _samples(("observes", "explores")[code - 2], path[0], n)
        )
    data = {"requests": len(requests), "agreed": agreed}
    asked = many(agreed, "request")
    if agreed < len(requests):
        request = requests[agreed]
        recorded, survivors = _asks(request), transcript.survivor_sets[request.survivors]
    elif ending is None:
        detail = f"Coq agrees on {asked}, and then the transcript breaks off, as after a violation"
        return Item("run", False, "unfinished", detail, data=data)
    else:
        recorded, survivors = _ends(ending.regressor), ending.survivors
        if (recorded, survivors) == (coq, F):
            detail = f"on {asked}, the survivors at each, and the end: it {coq}"
            return Item("run", True, "agrees", detail, data=data)
    detail = f"After agreeing on {asked}, the run {recorded}, and Coq's LSVEE {coq}."
    if survivors != F:
        sides = (("the run", {*survivors} - {*F}), ("Coq", {*F} - {*survivors}))
        differ = ", and ".join(f"only {who} has {reprlib.repr(sorted(own))}" for who, own in sides if own)
        detail += f" The survivors differ: {differ or 'in their order, or by a repeat'}."
    return Item("run", False, "differs", detail, data=data)


def _asks(request: Observe | ExploreRequest | Rollout) -> str:
    if isinstance(request, Rollout):
        return _rolls_out(request.regressor, request.n, request.keep)
    if isinstance(request, Observe):
        return _samples("observes", request.path, request.n)
    return _samples("explores" if request.uniform else "explores unevenly", request.path, request.n)


def _samples(verb: str, path: list[int], n: int) -> str:
    return f"{verb} at path {path} for {many(n, 'episode')}"


def _rolls_out(f: int, n: int, keep: int) -> str:
    return f"tests regressor {f} for {many(n, 'episode')} and keeps {keep:,}"


def _ends(f: int | None) -> str:
    return "stops at a cap" if f is None else f"returns regressor {f}"
