"""Writing down a run of `betting` as it goes. A plan is copied before any of its episodes is drawn."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from lsvee_checked.core.events import Drew, Entered, Event, Left
from lsvee_checked.environments.task import Task
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.files import check_outputs
from lsvee_checked.guard import Breach
from lsvee_checked.learner.transcripts.betting import MAX_PAIRS, BettingTranscript, count_pairs
from lsvee_checked.learner.transcripts.lsvee import save_transcript
from lsvee_checked.learner.transcripts.parts import MAX_NUMBERS, MAX_REGRESSORS
from lsvee_checked.settings import Settings
from lsvee_contracts.betting import FixedBets, FixedPlan, Standing
from lsvee_contracts.episodes import Detour, EpisodeCounts
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation
from lsvee_contracts.schedules.betting import lower_share, pair_share, threshold, upper_share


class BettingRecorder:
    """A listener that writes `file` when the whole algorithm returns or breaks a claim."""

    def __init__(
        self, file: str | os.PathLike[str], task: Task, options: Settings, assumptions: Mapping[str, str]
    ) -> None:
        self._regressors, self._H = task.regressors(), task.shape.H
        product = self._regressors.product
        self._widths = list(product.widths) if product else [task.shape.N] * self._H
        if max(self._widths) > MAX_REGRESSORS or count_pairs(self._widths, bool(product)) > MAX_PAIRS:
            raise UsageError(
                f"a transcript lists every pair of factors, and allows {MAX_REGRESSORS:,} factors a level "
                f"and {MAX_PAIRS:,} pairs over all levels"
            )
        check_outputs(file)
        self._file, self._K = file, task.shape.K
        self._head = {
            "problem": task.name,
            "K": self._K,
            "widths": self._widths,
            "product": bool(product),
            "epsilon": options.epsilon,
            "delta": options.delta,
            "assumptions": assumptions,
            "misspecification": options.misspecification,
        }
        self._begin()

    def _begin(self) -> None:
        self._positions: list[dict[Observation, int]] = [{} for _ in range(self._H)]
        self._rows: list[list[Any]] = []
        self._moves: list[dict[str, Any]] = []
        self._move: dict[str, Any] = {"episodes": []}
        self._thresholds: list[int] = []
        self._standing: Standing | None = None
        self._size = 0

    def __call__(self, event: Event) -> None:
        match event:
            case Entered(call) if call.name == "betting":
                if self._regressors.everyone() != call.arguments["F"]:
                    raise UsageError("a transcript of betting is of a run on the whole class")
                self._begin()
            case Entered(call) if call.name == "settle":
                if (standing := call.arguments["standing"]) is not self._standing:
                    self._start(standing)
                self._move = {**self._plan(standing, call.arguments["plan"]), "episodes": []}
            case Drew(_, sample) if sample.kind == "play":
                self._played(sample.counts)
            case Left(call, None) if call.name == "settle":
                self._settled(call.arguments["standing"].delta, call.result.standing)
            case Left(call, None) if call.name == "betting":
                self._save(self._ending(call.result, call.arguments["epsilon"]))
            case Left(call, Breach()) if call.name == "betting":
                self._save(None)

    def _settled(self, delta: Q, after: Standing) -> None:
        self._moves.append({**self._move, "after": self._state(after)})
        for k in range(len(self._thresholds) - 1, len(after.returns) + 1):
            self._thresholds.append(threshold(lower_share(delta, k)))
        self._standing = after

    def _played(self, played: Mapping[Detour | None, EpisodeCounts]) -> None:
        for detour, episodes in played.items():
            self._grow(3 * self._H * len(episodes))
            for episode, times in episodes.items():
                steps = [(self._position(h, x), int(a), r) for h, (x, a, r) in enumerate(episode)]
                self._move["episodes"].append({"detour": detour, "times": int(times), "steps": steps})

    def _start(self, standing: Standing) -> None:
        shares = pair_share(standing.delta, self._H), upper_share(standing.delta)
        self._thresholds = list(map(threshold, shares))
        self._moves.append({"kind": "start", "thresholds": self._thresholds, "after": self._state(standing)})

    def _plan(self, standing: Standing, plan: FixedPlan) -> dict[str, Any]:
        return {
            "kind": "round",
            "played": self._factors(standing, plan.regressor),
            "planned": list(plan.counts.items()),
            "bets": [self._bets(h, bets) for h, bets in plan.bets.items()],
            "on_start": plan.on_start.tolist(),
            "on_return": plan.on_return,
        }

    def _bets(self, h: int, bets: FixedBets) -> dict[str, Any]:
        """A stake on an observation that has not come up is left out, so Coq differs if it is ever paid."""
        known = list(self._positions[h].values())
        cells = [(number, a) for number, a in bets.cells if 0 <= number < len(known) and 0 <= a < self._K]
        stakes = bets.stakes[:, [bets.cells[cell] for cell in cells]].tolist()
        self._grow(len(stakes) * (3 + len(cells)))
        rows = list(map(list.__add__, bets.weights.tolist(), stakes))
        return {"level": h, "cells": [(known[number], a) for number, a in cells], "rows": rows}

    def _state(self, standing: Standing) -> dict[str, Any]:
        self._grow(3 * sum(map(len, standing.wealth)))
        levels = ((*standing.F.pairs(h), wealth) for h, wealth in enumerate(standing.wealth))
        return {
            "delta": standing.delta,
            "upper": standing.upper,
            "lower": standing.lower,
            "chosen": self._factors(standing, standing.regressor),
            "pairs": [list(zip(*(column.tolist() for column in level), strict=True)) for level in levels],
        }

    def _ending(self, standing: Standing, epsilon: Q) -> dict[str, Any]:
        verdict = "refuted" if standing.refuted else "certified" if standing.closed(epsilon) else "undecided"
        chosen = self._factors(standing, standing.regressor)
        return {"verdict": verdict, "chosen": chosen, "lower": standing.lower, "upper": standing.upper}

    def _factors(self, standing: Standing, f: int) -> list[int]:
        return [int(standing.F.factor(f, h)) for h in range(self._H)]

    def _position(self, h: int, x: Observation) -> int:
        if x not in self._positions[h]:
            self._grow(self._widths[h] * self._K)
            self._positions[h][x], rows = len(self._rows), self._regressors.rows(x)
            self._rows.append([rows[i] for i in range(self._widths[h])])
        return self._positions[h][x]

    def _grow(self, numbers: int) -> None:
        self._size += numbers
        if self._size > MAX_NUMBERS:
            raise BudgetError(
                f"the transcript would hold more than {MAX_NUMBERS:,} numbers. "
                "Try a smaller problem or a larger --epsilon"
            )

    def _save(self, ending: dict[str, Any] | None) -> None:
        document = {**self._head, "rows": self._rows, "moves": self._moves, "ending": ending}
        save_transcript(BettingTranscript, document, self._file)
