"""The item `policies`: the tested policies acted as Coq's do, which accounts for their episodes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from lsvee_checked.learner.transcripts.lsvee import Rollout, Transcript
from lsvee_checked.verification.coq.terms import many
from lsvee_checked.verification.items import Item


def judge(transcript: Transcript, wrong: list[list[int]]) -> list[Item]:
    """Make the item, if there is something to compare. `wrong` is the value of Coq's `wrong_choices`."""
    if wrong:
        f, x, played, greedy = wrong[0]
        detail = f"At observation {x}, regressor {f} took action {played}, and in Coq it takes {greedy}."
        return [Item("policies", False, "differs", detail)]
    if detail := next(_unexplained(transcript), ""):
        return [Item("policies", False, "unsupported", detail)]
    tested = {request.regressor for request in transcript.requests if isinstance(request, Rollout)}
    pairs = many(len({(f, x) for f, x, _ in transcript.choices if f in tested}), "pair")
    detail = f"on the action at {pairs} of a tested policy and an observation"
    return [Item("policies", True, "agrees", detail)] if tested else []


def _unexplained(transcript: Transcript) -> Iterator[str]:
    """A kept path has no observations, so each of its actions need only be a choice at that level.

    An observation belongs to one level. A sample shows which, and one that is in no sample may be at any.
    """
    level = {
        cell[0]: len(request.path)
        for request in transcript.requests
        if not isinstance(request, Rollout)
        for cell in request.sample
    }
    chosen: dict[tuple[int, int | None], set[int]] = defaultdict(set)
    for f, x, a in transcript.choices:
        chosen[f, level.get(x)].add(a)
    for i, request in enumerate(transcript.requests):
        if isinstance(request, Rollout):
            f = request.regressor
            for h in range(transcript.shape.H):
                possible = chosen[f, h] | chosen[f, None]
                if not possible:
                    yield (
                        f"requests[{i}] tests regressor {f}, "
                        f"but `choices` has no action of it at step {h + 1}."
                    )
                for a in sorted({path[h] for path in request.paths} - possible):
                    yield (
                        f"requests[{i}] keeps a path with action {a} at step {h + 1}, "
                        f"but by `choices` regressor {f} never takes it there."
                    )
