"""What a replay needs of each algorithm, and the items that are alike for all of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from decimal import ROUND_HALF_EVEN, Context
from typing import Any, NamedTuple

from lsvee_checked.learner.transcripts.parts import Head
from lsvee_checked.numerals import show
from lsvee_checked.runs.certificates import lacking
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.items import Item
from lsvee_contracts.exact import ZERO, Q


class Tie(NamedTuple):
    """How a `kind` of transcript is put to the program that `theorem` is about.

    The `script` defines terms, given `eps` and `delta`, and computes the values that `compare` reads.
    `checks` is the term that tests the theorem's hypotheses. `conclude` makes the last item, if there is
    one, and is told whether all the others passed.
    """

    kind: type[Head]
    theorem: str
    checks: str
    script: Callable[[Any], Iterable[str]]
    compare: Callable[[Any, Iterator[Any]], Iterable[Item]]
    conclude: Callable[[Any, bool], Item | None]

    def judge(self, transcript: Head, values: Iterator[Any]) -> list[Item]:
        items = [
            *self.compare(transcript, values),
            _schedule(transcript, self.theorem, next(values)),
            *outside_the_model(transcript),
        ]
        last = self.conclude(transcript, all(items))
        return items if last is None else [*items, last]


def many(n: int, noun: str) -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def decimal(value: Q, rounding: str = ROUND_HALF_EVEN) -> str:
    return f"{Context(4, rounding).divide(int(value.numerator), int(value.denominator)):g}"


def run_item(
    agreed: str, difference: str, finished: bool, agreement: str, data: dict[str, int], empty: str = ""
) -> Item:
    """Make the item `run`. A transcript is `empty` of what it would need for agreement to mean anything."""
    if difference:
        return Item("run", False, "differs", f"After agreeing on {agreed}, {difference}.", data=data)
    if not finished:
        detail = f"Coq agrees on {agreed}, and then the transcript breaks off, as after a violation"
        return Item("run", False, "unfinished", detail, data=data)
    if empty:
        return Item(
            "run", False, "empty", f"The transcript has no {empty}, so nothing was tested.", data=data
        )
    return Item("run", True, "agrees", agreement, data=data)


def _schedule(transcript: Head, theorem: str, unmet: list[str]) -> Item:
    epsilon, delta = transcript.epsilon, transcript.delta
    data = {"theorem": theorem, "epsilon": str(epsilon), "delta": str(delta), "unmet": unmet}
    data["assumes"] = needed = _needed(transcript)
    hypotheses = f"the hypotheses of {theorem} at ε = {show(epsilon)}, δ = {show(delta)}"
    if unmet:
        detail = f"These do not meet {hypotheses}: {'; '.join(unmet)}."
        return Item("schedule", False, "outside the theorem", detail, data=data)
    detail = f"its numbers meet {hypotheses}. No replay can test {', '.join(needed)}"
    return Item("schedule", True, "fits", detail, data=data)


def options_of(transcript: Head) -> Options:
    """Those that decide what the theorem assumes. The transcript's own `assumptions` have no say in it."""
    return Options(
        schedule=transcript.schedule,
        misspecification=getattr(transcript, "misspecification", ZERO),
        assume=("stationary",) if getattr(transcript, "pooled", False) else (),
    )


def _needed(transcript: Head) -> list[str]:
    options = options_of(transcript)
    return [claim.id for claim in options.algorithm.assumptions(options)]


def outside_the_model(transcript: Head) -> Iterator[Item]:
    """Yield the items `assumptions` and `model` if they fail. A transcript cannot show that they hold."""
    if fault := _assumptions(transcript):
        yield Item("assumptions", False, *fault)
    if outside := next(((place, q) for place, q in transcript.bounded() if not 0 <= q <= 1), None):
        detail = (
            f"{outside[0]} of {show(outside[1])}. The model needs every prediction, every reward "
            "and every episode's total to be in [0, 1]."
        )
        yield Item("model", False, "outside the model", detail)


def _assumptions(transcript: Head) -> tuple[str, str] | None:
    """Anyone can edit the statuses, so they may fail a replay and vouch for nothing. Format 1 has none."""
    statuses = transcript.assumptions
    if transcript.format == 1 and not statuses:
        return None
    if ids := ", ".join(id for id, status in statuses.items() if status == "false"):
        return "false", f"The run was forced on a problem that breaks {ids}, so no theorem covers it."
    if ids := ", ".join(id for id in _needed(transcript) if id not in statuses):
        return "missing", f"The theorem needs {ids}, of which the transcript says nothing."
    needs = options_of(transcript).upper_needs
    if names := ", ".join(needs[id] for id in lacking(needs, statuses)):
        return "unchecked", f"The theorem needs what the run neither checked nor had in --assume: {names}."
    return None
