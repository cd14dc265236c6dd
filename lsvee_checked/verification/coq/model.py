"""The numbers of a transcript that show its problem to be outside the model.

A transcript shows only what came up, so finding none proves nothing and makes no item.
"""

from __future__ import annotations

from collections.abc import Iterator

from lsvee_checked.numerals import show
from lsvee_checked.runs.betting_transcript import BettingTranscript, Round
from lsvee_checked.runs.transcript import AnyTranscript, Explore, Rollout
from lsvee_checked.verification.coq.words import many
from lsvee_checked.verification.items import Item
from lsvee_contracts.exact import Q


def outside(transcript: AnyTranscript) -> list[Item]:
    """The item `model`, for the first such number, if there is one."""
    for place, what, value in _bounded(transcript):
        if not 0 <= value <= 1:
            detail = (
                f"{place} has {what} of {show(value)}. The model needs every prediction, every reward "
                "and every episode's total to be in [0, 1]."
            )
            return [Item("model", False, "outside the model", detail)]
    return []


def _bounded(transcript: AnyTranscript) -> Iterator[tuple[str, str, Q]]:
    for x, table in enumerate(transcript.rows):
        for f, row in enumerate(table):
            place = f"rows[{x}][{f}]"
            yield from ((place, "a prediction", value) for value in row)
    if isinstance(transcript, BettingTranscript):
        for i, move in enumerate(transcript.moves):
            for j, played in enumerate(move.episodes if isinstance(move, Round) else ()):
                place, rewards = f"moves[{i}].episodes[{j}]", [r for _, _, r in played.steps]
                yield from ((place, "a reward", r) for r in rewards)
                yield place, "a total", sum(rewards, Q(0))
        return
    for i, request in enumerate(transcript.requests):
        place = f"requests[{i}]"
        if isinstance(request, Explore):
            yield from ((place, "a reward", r) for _, _, r, _ in request.sample)
        elif isinstance(request, Rollout):
            yield place, f"{many(request.n, 'episode')} with a mean total", request.total / request.n
