"""Transcripts of `race` and `backups`: each move that reached the checker, and each answer that it gave.

A plan is rows of integers, which docs/formats.md describes and Algorithm/CheckerReplay.v reads.
"""

from __future__ import annotations

from typing import Literal, Self

from pydantic import model_validator

from lsvee_checked.learner.transcripts.betting import Integer
from lsvee_checked.learner.transcripts.parts import MAX_NUMBERS, Head, Index, Number, Part, Small, need

_KINDS = {"race": ("round", "answer"), "backups": ("explore", "evaluate", "propose", "answer")}


class Move(Part):
    """Each of the `episodes` has how often it came up. An answer's `bounds` are lower, upper and gap."""

    kind: str
    plan: list[list[Integer]]
    episodes: list[tuple[Small, list[tuple[Index, Index, Number]]]]
    bounds: list[Number]


class CheckerTranscript(Head):
    """`rows[x]` has each regressor's predictions under `race`, and each decoder's state under `backups`."""

    format: Literal[2] = 2
    schedule: Literal["race", "backups"]
    H: Small
    K: Small
    width: Small
    states: Small
    pooled: bool
    thresholds: list[Integer]
    rows: list[list[Number]]
    moves: list[Move]
    finished: bool

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        """What an environment guarantees. Whether the checker was right is for Coq to say."""
        for x, row in enumerate(self.rows):
            states = len(row) in (0, self.width) and all(z > 0 and z.denominator == 1 for z in row)
            fits = len(row) == self.width * self.K if self.schedule == "race" else states
            need(fits, f"rows[{x}] does not fit the width")
        for i, move in enumerate(self.moves):
            need(move.kind in _KINDS[self.schedule], f"moves[{i}] is no move of {self.schedule}")
            need(not (move.kind == "answer" and move.episodes), f"moves[{i}] is an answer with episodes")
            for _, steps in move.episodes:
                known = len(steps) == self.H and all(x < len(self.rows) for x, _, _ in steps)
                need(known, f"moves[{i}] has an episode that is not {self.H} steps of this problem")
        need(self.H * self.episodes <= MAX_NUMBERS, f"the limit is {MAX_NUMBERS:,} steps")
        answered = bool(self.moves) and self.moves[-1].kind == "answer"
        need(answered or not self.finished, "a finished run must end with an answer")
        return self

    @property
    def episodes(self) -> int:
        return sum(times for move in self.moves for times, _ in move.episodes)
