"""The transcript of `backups`. A row has each decoder's state, from 1, or none after an episode's end."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from itertools import count
from typing import Any

import numpy as np

from lsvee_checked.core.call import Call
from lsvee_checked.environments.stepped.latent import MAX_STATES
from lsvee_checked.learner.transcripts.checkers import CheckerRecorder, CheckerTranscript
from lsvee_contracts.episodes import TablePolicy
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import S, lower_share


class BackupsTranscript(CheckerTranscript):
    kinds = ("explore", "evaluate", "propose")

    def fits(self, row: list[Q]) -> bool:
        return len(row) in (0, self.width) and all(z > 0 and z.denominator == 1 for z in row)


class BackupsRecorder(CheckerRecorder):
    kind = BackupsTranscript

    def begin(self, F: Any) -> None:
        super().begin(F)
        self._decoders: Any = self.task.decoders()
        self._number = defaultdict[Hashable, int](count(1).__next__)

    def row(self, x: Hashable) -> tuple[int, ...]:
        return tuple(self._number[z] for z in self._decoders.decode(x) or ())

    def entered(self, call: Call) -> None:
        given = call.arguments
        if call.name == "explore":
            self.add("explore", [[given["n"]]])
        elif call.name == "evaluate":
            self.add("evaluate", [[given["n"], given["centre"], given["bet"]], self._rules(given["policy"])])
        elif call.name == "back_up":
            numbers = [0, *(self._number[z] for z in given["states"])]
            levels = reversed(range(-1, self.task.shape.H))
            self.add("propose", [self._table(given["tables"][h], numbers) for h in levels])

    def returned(self, call: Call) -> None:
        self.playing = False
        if call.name in ("evaluate", "back_up", "backups"):
            lower, upper = call.result.certificate
            self.add("answer", [self._rules(call.result.policy)], lower, upper, upper - lower)

    def document(self, run: Call, error: BaseException | None) -> dict[str, Any]:
        policies = {tuple(move["plan"][1]) for move in self.moves if move["kind"] == "evaluate"}
        shares = [lower_share(self.settings.delta, k + 1) for k in range(len(policies))]
        return self.written(len(self._decoders.names), self._decoders.states or MAX_STATES, shares, not error)

    def _table(self, table: Any, numbers: list[int]) -> list[int]:
        row = [table.splitter]
        for d, z, a in np.argwhere(table.bound < S):
            part = numbers[table.part[d, z, a]]
            row += [d, numbers[z], a, table.bound[d, z, a], table.bet[d, z, a], part]
        return row

    def _rules(self, policy: TablePolicy) -> list[int]:
        """List them in order, so that two policies are equal just if their rules are."""
        rules: list[int] = []
        for h, (d, table) in enumerate(policy.levels):
            for z, a in sorted([(0, 0), *((self._number[z], a) for z, a in table.items())]):
                rules += [h, d, z, a]
        return rules
