"""Transcripts of `betting`: every plan, its episodes, and the checker's state after it.

A regressor is written as its H factors, and observations go by their position in `rows`. Bets, wealth and
thresholds are the integers of lsvee_contracts/schedules/betting.py.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from lsvee_checked.core.call import Call
from lsvee_checked.core.events import Sample
from lsvee_checked.errors import UsageError
from lsvee_checked.learner.transcripts import parts
from lsvee_checked.learner.transcripts.parts import Episode, Head, Index, Integer, Number, Part, Small, need
from lsvee_checked.learner.transcripts.recorder import Recorder
from lsvee_contracts.betting import FixedBets, FixedPlan, Standing
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation
from lsvee_contracts.schedules.betting import MAX_ROUND, lower_share, pair_share, threshold, upper_share

MAX_FACTORS = parts.MAX_REGRESSORS
MAX_PAIRS = 10**5

Factor = Annotated[Index, Field(lt=MAX_FACTORS)]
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
    steps: Episode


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
    widths: Annotated[list[Annotated[Small, Field(le=MAX_FACTORS)]], Field(min_length=1)]
    product: bool
    misspecification: Number
    rows: list[list[list[Number]]]
    moves: list[Annotated[Start | StoredRound, Field(discriminator="kind")]]
    ending: BettingEnding | None

    @property
    def rounds(self) -> list[StoredRound]:
        return [move for move in self.moves if isinstance(move, StoredRound)]

    def bounded(self) -> Iterator[tuple[str, Q]]:
        yield from parts.predictions_in(self.rows)
        for i, move in enumerate(self.moves):
            for j, played in enumerate(move.episodes if isinstance(move, StoredRound) else ()):
                yield from parts.rewards_in(f"moves[{i}].episodes[{j}]", played.steps)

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


class BettingRecorder(Recorder):
    """A plan is copied before any of its episodes is drawn."""

    kind = BettingTranscript

    def begin(self, F: Any) -> None:
        self._regressors, (H, _, _, N) = self.task.regressors(), self.task.shape
        product = self._regressors.product
        self._widths = list(product.widths) if product else [N] * H
        if max(self._widths) > MAX_FACTORS or count_pairs(self._widths, bool(product)) > MAX_PAIRS:
            raise UsageError(
                f"a transcript lists every pair of factors, and allows {MAX_FACTORS:,} factors a level "
                f"and {MAX_PAIRS:,} pairs over all levels"
            )
        if self._regressors.everyone() != F:
            raise UsageError("a transcript of betting is of a run on the whole class")
        self._positions: list[dict[Observation, int]] = [{} for _ in range(H)]
        self._rows: list[list[Any]] = []
        self._moves: list[dict[str, Any]] = []
        self._round: dict[str, Any] = {"episodes": []}
        self._standing: Standing | None = None

    def entered(self, call: Call) -> None:
        if call.name != "settle":
            return
        if (standing := call.arguments["standing"]) is not self._standing:
            shares = pair_share(standing.delta, self.task.shape.H), upper_share(standing.delta)
            self._thresholds, after = list(map(threshold, shares)), self._state(standing)
            self._moves.append({"kind": "start", "thresholds": self._thresholds, "after": after})
        self._round = self._plan(standing, call.arguments["plan"])

    def drew(self, sample: Sample) -> None:
        for detour, episodes in sample.counts.items() if sample.kind == "play" else ():
            self.grow(3 * self.task.shape.H * len(episodes))
            for episode, times in episodes.items():
                steps = [(self._position(h, x), int(a), r) for h, (x, a, r) in enumerate(episode)]
                self._round["episodes"].append({"detour": detour, "times": int(times), "steps": steps})

    def returned(self, call: Call) -> None:
        if call.name == "settle":
            self._standing = after = call.result.standing
            self._moves.append({**self._round, "after": self._state(after)})
            for k in range(len(self._thresholds) - 1, len(after.returns) + 1):
                self._thresholds.append(threshold(lower_share(call.arguments["standing"].delta, k)))

    def document(self, run: Call, error: BaseException | None) -> dict[str, Any]:
        return {
            "K": self.task.shape.K,
            "widths": self._widths,
            "product": bool(self._regressors.product),
            "misspecification": self.settings.misspecification,
            "rows": self._rows,
            "moves": self._moves,
            "ending": None if error else self._ending(run.result, run.arguments["epsilon"]),
        }

    def _ending(self, standing: Standing, epsilon: Q) -> dict[str, Any]:
        verdict = "refuted" if standing.refuted else "certified" if standing.closed(epsilon) else "undecided"
        chosen = self._factors(standing, standing.regressor)
        return {"verdict": verdict, "chosen": chosen, "lower": standing.lower, "upper": standing.upper}

    def _plan(self, standing: Standing, plan: FixedPlan) -> dict[str, Any]:
        return {
            "kind": "round",
            "played": self._factors(standing, plan.regressor),
            "planned": list(plan.counts.items()),
            "bets": [self._bets(h, bets) for h, bets in plan.bets.items()],
            "on_start": plan.on_start.tolist(),
            "on_return": plan.on_return,
            "episodes": [],
        }

    def _bets(self, h: int, bets: FixedBets) -> dict[str, Any]:
        """A stake on an observation that has not come up is left out, so Coq differs if it is ever paid."""
        known = list(self._positions[h].values())
        cells = [
            (number, a) for number, a in bets.cells if 0 <= number < len(known) and 0 <= a < self.task.shape.K
        ]
        stakes = bets.stakes[:, [bets.cells[cell] for cell in cells]].tolist()
        self.grow(len(stakes) * (3 + len(cells)))
        rows = list(map(list.__add__, bets.weights.tolist(), stakes))
        return {"level": h, "cells": [(known[number], a) for number, a in cells], "rows": rows}

    def _state(self, standing: Standing) -> dict[str, Any]:
        self.grow(3 * sum(map(len, standing.wealth)))
        levels = ((*standing.F.pairs(h), wealth) for h, wealth in enumerate(standing.wealth))
        return {
            "delta": standing.delta,
            "upper": standing.upper,
            "lower": standing.lower,
            "chosen": self._factors(standing, standing.regressor),
            "pairs": [list(zip(*(column.tolist() for column in level), strict=True)) for level in levels],
        }

    def _factors(self, standing: Standing, f: int) -> list[int]:
        return [int(standing.F.factor(f, h)) for h in range(self.task.shape.H)]

    def _position(self, h: int, x: Observation) -> int:
        if x not in self._positions[h]:
            self.grow(self._widths[h] * self.task.shape.K)
            self._positions[h][x], rows = len(self._rows), self._regressors.rows(x)
            self._rows.append([rows[i] for i in range(self._widths[h])])
        return self._positions[h][x]
