"""The transcript of a race. A row has each regressor's predictions in turn."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from lsvee_checked.core.call import Call
from lsvee_checked.learner.transcripts.checkers import CheckerRecorder, CheckerTranscript
from lsvee_contracts.exact import Q


class RaceTranscript(CheckerTranscript):
    kinds = ("round",)

    def fits(self, row: list[Q]) -> bool:
        return len(row) == self.width * self.K


class RaceRecorder(CheckerRecorder):
    kind = RaceTranscript

    def begin(self, F: Any) -> None:
        super().begin(F)
        self._place = {f: i for i, f in enumerate(F)}

    def row(self, x: Hashable) -> tuple[Q, ...]:
        predictions = self.task.regressors().predict(x)
        return tuple(value for f in self._place for value in predictions[f])

    def entered(self, call: Call) -> None:
        if call.name == "play_round":
            plan, place = call.arguments["plan"], {None: -1, **self._place}
            bets = ([place[f], place[g], *bet] for (f, g), bet in plan.bets.items() if g in place)
            self.add("round", [[place[plan.policy], plan.n], *bets])

    def returned(self, call: Call) -> None:
        self.playing = False
        if call.name in ("announce", "race"):
            answer = call.result
            bounds = answer.certificate[0], answer.class_upper, answer.class_gap
            self.add("answer", [[self._place[answer.regressor]]], *bounds)

    def document(self, run: Call, error: BaseException | None) -> dict[str, Any]:
        N, share = len(self._place), 3 * self.settings.delta / 10
        return self.written(N, 1, [share / N, share], finished=not error)
