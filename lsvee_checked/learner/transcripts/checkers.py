"""Transcripts of a checker, as in `race` and `backups`: each move that reached it, and each answer.

A plan is rows of integers, which docs/formats.md describes and Algorithm/CheckerReplay.v reads.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from lsvee_checked.core.events import Sample
from lsvee_checked.learner.transcripts import parts
from lsvee_checked.learner.transcripts.parts import Episode, Head, Integer, Number, Part, Small, need
from lsvee_checked.learner.transcripts.recorder import Recorder
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import threshold


class Move(Part):
    """Each of the `episodes` has how often it came up. An answer's `bounds` are lower, upper and gap."""

    kind: str
    plan: list[list[Integer]]
    episodes: list[tuple[Small, Episode]]
    bounds: list[Number]


class CheckerTranscript(Head):
    """`rows[x]` is all that the checker reads of observation x. A subclass says what that is."""

    kinds: ClassVar[tuple[str, ...]]
    """Of the moves, besides `answer`."""

    format: Literal[2] = 2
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
            need(self.fits(row), f"rows[{x}] does not fit the width")
        for i, move in enumerate(self.moves):
            need(move.kind in (*self.kinds, "answer"), f"moves[{i}] is no move of {self.schedule}")
            need(not (move.kind == "answer" and move.episodes), f"moves[{i}] is an answer with episodes")
            for _, steps in move.episodes:
                known = len(steps) == self.H and all(x < len(self.rows) for x, _, _ in steps)
                need(known, f"moves[{i}] has an episode that is not {self.H} steps of this problem")
        need(self.H * self.episodes <= parts.MAX_NUMBERS, f"the limit is {parts.MAX_NUMBERS:,} steps")
        answered = bool(self.moves) and self.moves[-1].kind == "answer"
        need(answered or not self.finished, "a finished run must end with an answer")
        return self

    @property
    def episodes(self) -> int:
        return sum(times for move in self.moves for times, _ in move.episodes)

    @abstractmethod
    def fits(self, row: list[Q]) -> bool: ...

    def bounded(self) -> Iterator[tuple[str, Q]]:
        for i, move in enumerate(self.moves):
            for j, (_, steps) in enumerate(move.episodes):
                yield from parts.rewards_in(f"moves[{i}].episodes[{j}]", steps)


class CheckerRecorder(Recorder):
    """A subclass adds each move as it starts. Episodes count only while one is `playing`."""

    def begin(self, F: Any) -> None:
        self.playing = False
        self.moves: list[dict[str, Any]] = []
        self._rows: dict[tuple[Any, ...], int] = {}
        self._positions: dict[Hashable, int] = {}

    @abstractmethod
    def row(self, x: Hashable) -> tuple[Any, ...]: ...

    def add(self, kind: str, plan: list[list[Any]], *bounds: Any) -> None:
        self.grow(sum(map(len, plan)))
        rows = [list(map(int, row)) for row in plan]
        self.moves.append({"kind": kind, "plan": rows, "episodes": [], "bounds": bounds})
        self.playing = kind != "answer"

    def drew(self, sample: Sample) -> None:
        if self.playing and sample.kind in ("play", "episodes"):
            episodes = sample.counts.get(None, {}) if sample.kind == "play" else sample.counts
            for episode, times in episodes.items():
                self.grow(self.task.shape.H * times)
                steps = [(self._position(x), int(a), r) for x, a, r in episode]
                self.moves[-1]["episodes"].append((int(times), steps))

    def _position(self, x: Hashable) -> int:
        """Observations that the checker cannot tell apart share a row."""
        if x not in self._positions:
            row = self.row(x)
            self.grow(0 if row in self._rows else len(row))
            self._positions[x] = self._rows.setdefault(row, len(self._rows))
        return self._positions[x]

    def written(self, width: int, states: int, shares: Iterable[Q], finished: bool) -> dict[str, Any]:
        """Make the document, with a threshold for each of the `shares` of δ."""
        return {
            "H": self.task.shape.H,
            "K": self.task.shape.K,
            "width": width,
            "states": states,
            "pooled": "stationary" in self.settings.assume,
            "thresholds": list(map(threshold, shares)),
            "rows": list(self._rows),
            "moves": self.moves,
            "finished": finished,
        }
