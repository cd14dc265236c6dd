"""The items of a replay that ask whether a run is within its theorem: its numbers, and its problem."""

from __future__ import annotations

from collections.abc import Iterator

from lsvee_checked.learner.transcripts.betting import BettingTranscript, StoredRound
from lsvee_checked.learner.transcripts.checkers import CheckerTranscript
from lsvee_checked.learner.transcripts.lsvee import AnyTranscript, ExploreRequest, Rollout
from lsvee_checked.numerals import show
from lsvee_checked.settings import ASSUMABLE
from lsvee_checked.verification.coq.terms import many
from lsvee_checked.verification.items import Item
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.exact import Q


def schedule(transcript: AnyTranscript, theorem: str, unmet: list[str]) -> Item:
    """Make the item `schedule` from the hypotheses that Coq found `unmet`."""
    epsilon, delta = transcript.epsilon, transcript.delta
    data = {"theorem": theorem, "epsilon": str(epsilon), "delta": str(delta), "unmet": unmet}
    hypotheses = f"the hypotheses of {theorem} at ε = {show(epsilon)}, δ = {show(delta)}"
    if unmet:
        detail = f"These do not meet {hypotheses}: {'; '.join(unmet)}."
        return Item("schedule", False, "outside the theorem", detail, data=data)
    return Item("schedule", True, "fits", f"its numbers meet {hypotheses}", data=data)


def problem(transcript: AnyTranscript) -> Iterator[Item]:
    """Yield the items `assumptions` and `model` if they fail. A transcript cannot show that they hold."""
    statuses = transcript.assumptions.items()
    if ids := [id for id, status in statuses if status == "false"]:
        detail = f"The run was forced on a problem that breaks {', '.join(ids)}, so no theorem covers it."
        yield Item("assumptions", False, "false", detail)
    elif names := [
        name
        for id, s in statuses
        if s == "unchecked" and id in CLAIMS and (name := CLAIMS[id].of_model) in ASSUMABLE
    ]:
        detail = f"The theorem needs what the run neither checked nor had in --assume: {', '.join(names)}."
        yield Item("assumptions", False, "unchecked", detail)
    for place, what, value in _bounded(transcript):
        if not 0 <= value <= 1:
            detail = (
                f"{place} has {what} of {show(value)}. The model needs every prediction, every reward "
                "and every episode's total to be in [0, 1]."
            )
            yield Item("model", False, "outside the model", detail)
            return


def _rewards(place: str, steps: list[tuple[int, int, Q]]) -> Iterator[tuple[str, str, Q]]:
    yield from ((place, "a reward", r) for _, _, r in steps)
    yield place, "a total", sum((r for _, _, r in steps), Q(0))


def _bounded(transcript: AnyTranscript) -> Iterator[tuple[str, str, Q]]:
    if isinstance(transcript, CheckerTranscript):
        for i, made in enumerate(transcript.moves):
            for j, (_, steps) in enumerate(made.episodes):
                yield from _rewards(f"moves[{i}].episodes[{j}]", steps)
        return
    for x, table in enumerate(transcript.rows):
        for f, row in enumerate(table):
            place = f"rows[{x}][{f}]"
            yield from ((place, "a prediction", value) for value in row)
    if isinstance(transcript, BettingTranscript):
        for i, move in enumerate(transcript.moves):
            for j, played in enumerate(move.episodes if isinstance(move, StoredRound) else ()):
                yield from _rewards(f"moves[{i}].episodes[{j}]", played.steps)
        return
    for i, request in enumerate(transcript.requests):
        place = f"requests[{i}]"
        if isinstance(request, ExploreRequest):
            yield from ((place, "a reward", r) for _, _, r, _ in request.sample)
        elif isinstance(request, Rollout):
            yield place, f"{many(request.n, 'episode')} with a mean total", request.total / request.n
