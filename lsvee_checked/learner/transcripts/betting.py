"""Transcripts of `betting`: every plan, its episodes, and the checker's state after it.

A regressor is written as its H factors, and observations go by their position in `rows`. Bets, wealth and
thresholds are the integers of lsvee_contracts/schedules/betting.py.
"""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from lsvee_checked.learner.transcripts.parts import MAX_REGRESSORS, Head, Index, Number, Part, Small, need
from lsvee_contracts.schedules.betting import MAX_ROUND

MAX_PAIRS = 10**5

Integer = Annotated[int, Field(strict=True, gt=-(2**256), lt=2**256)]
Factor = Annotated[Index, Field(lt=MAX_REGRESSORS)]
Detour = tuple[Index, Index] | None
Verdict = Literal["certified", "refuted", "undecided"]


class CheckerState(Part):
    """`pairs[h]` has both factors and the log wealth of each live pair. `delta` is this checker's share."""

    delta: Number
    upper: Number
    lower: Number
    chosen: list[Factor]
    pairs: list[list[tuple[Factor, Factor, Integer]]]


class Start(Part):
    """A new checker. Its `thresholds` are for pairs, for the upper bound, and for each policy bet on."""

    kind: Literal["start"] = "start"
    thresholds: Annotated[list[Integer], Field(min_length=2)]
    after: CheckerState


class LevelBets(Part):
    """For each live pair, `rows` has three weights and then a stake on each of the `cells` (x, a)."""

    level: Index
    cells: list[tuple[Index, Index]]
    rows: list[list[Integer]]


class PlayedEpisodes(Part):
    detour: Detour
    times: Small
    steps: list[tuple[Index, Index, Number]]


class StoredRound(Part):
    """`on_start` has a centre and a bet for each first factor, live or not."""

    kind: Literal["round"] = "round"
    played: list[Factor]
    planned: list[tuple[Detour, Small]]
    bets: list[LevelBets]
    on_start: list[tuple[Integer, Integer]]
    on_return: tuple[Integer, Integer]
    episodes: list[PlayedEpisodes]
    after: CheckerState


class BettingEnding(Part):
    """What the run gave its caller."""

    verdict: Verdict
    chosen: list[Factor]
    lower: Number
    upper: Number


class BettingTranscript(Head):
    """Level h has `widths[h]` factors. A table's regressor f is its factor f at every level.

    `rows[x][i][a]` is the prediction of factor i of x's level. `ending` is None if the run was cut short.
    """

    schedule: Literal["betting"] = "betting"
    K: Small
    widths: Annotated[list[Annotated[Small, Field(le=MAX_REGRESSORS)]], Field(min_length=1)]
    product: bool
    misspecification: Number
    rows: list[list[list[Number]]]
    moves: list[Annotated[Start | StoredRound, Field(discriminator="kind")]]
    ending: BettingEnding | None

    @property
    def rounds(self) -> list[StoredRound]:
        return [move for move in self.moves if isinstance(move, StoredRound)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        """What an environment and a class guarantee. Whether the checker was right is for Coq to say."""
        need(self.product or len(set(self.widths)) == 1, "a table has one width")
        need(count_pairs(self.widths, self.product) <= MAX_PAIRS, f"the limit is {MAX_PAIRS:,} pairs")
        need(self.misspecification >= 0, "the misspecification is negative")
        need(bool(self.moves), "the run ended before its first round")
        need(isinstance(self.moves[0], Start), "the first move must be a start")
        for x, table in enumerate(self.rows):
            need(all(len(row) == self.K for row in table), f"rows[{x}] must have {self.K} values a row")
        seen: set[tuple[int, int]] = set()
        for i, move in enumerate(self.moves):
            need(self._in_class(move.after.chosen), f"moves[{i}] chooses no regressor of the class")
            need(len(move.after.pairs) == len(self.widths), f"moves[{i}] must list the pairs of each level")
            if isinstance(move, StoredRound):
                self._check_plan(move, f"moves[{i}]", self.moves[i - 1].after, seen)
                self._check_episodes(move, f"moves[{i}]")
                seen.update((h, x) for played in move.episodes for h, (x, _, _) in enumerate(played.steps))
        return self

    def _in_class(self, factors: list[int]) -> bool:
        fits = len(factors) == len(self.widths) and all(map(int.__lt__, factors, self.widths))
        return fits and (self.product or len(set(factors)) == 1)

    def _check_plan(
        self, move: StoredRound, name: str, before: CheckerState, seen: set[tuple[int, int]]
    ) -> None:
        need(self._in_class(move.played), f"{name} plays no regressor of the class")
        need(len(move.on_start) == self.widths[0], f"{name} must have a bet for each first factor")
        levels = [bets.level for bets in move.bets]
        need(len(set(levels) & set(range(len(self.widths)))) == len(levels), f"{name} bets on a wrong level")
        for bets in move.bets:
            shape = [3 + len(bets.cells)] * len(before.pairs[bets.level])
            need([len(row) for row in bets.rows] == shape, f"{name} must have a row of bets for each pair")
            known = all((bets.level, x) in seen for x, _ in bets.cells)
            need(known, f"{name} has a stake on an observation that no earlier round had")

    def _check_episodes(self, move: StoredRound, name: str) -> None:
        H, K = len(self.widths), self.K
        for counts in (move.planned, [(played.detour, played.times) for played in move.episodes]):
            need(sum(n for _, n in counts) <= MAX_ROUND, f"{name} has more than {MAX_ROUND:,} episodes")
            need(all(d is None or (d[0] < H and d[1] < K) for d, _ in counts), f"{name} has a wrong detour")
        for played in move.episodes:
            widths = [len(self.rows[x]) if x < len(self.rows) and a < K else 0 for x, a, _ in played.steps]
            need(widths == self.widths, f"{name} has an episode that is not {H} steps of this problem")


def count_pairs(widths: list[int], product: bool) -> int:
    """Over all levels."""
    return sum(map(int.__mul__, widths, [*widths[1:], 1])) if product else sum(widths)
