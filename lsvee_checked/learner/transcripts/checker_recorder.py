"""Writing down a run of `race` or `backups`. A plan is copied before any of its episodes is drawn."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import count
from typing import Any

import numpy as np

from lsvee_checked.core.events import Drew, Entered, Event, Left
from lsvee_checked.environments.stepped.latent import MAX_STATES
from lsvee_checked.environments.task import Task
from lsvee_checked.errors import BudgetError
from lsvee_checked.files import check_outputs
from lsvee_checked.guard import Breach
from lsvee_checked.learner.transcripts.checkers import CheckerTranscript
from lsvee_checked.learner.transcripts.lsvee import save_transcript
from lsvee_checked.learner.transcripts.parts import MAX_NUMBERS
from lsvee_checked.settings import Settings
from lsvee_contracts.episodes import EpisodeCounts, TablePolicy
from lsvee_contracts.schedules.betting import S, lower_share, threshold

_MOVES = {"play_round": "round", "explore": "explore", "evaluate": "evaluate", "back_up": "propose"}


class CheckerRecorder:
    """A listener that writes `file` when the algorithm `name` returns or breaks a claim."""

    def __init__(
        self,
        name: str,
        file: str | os.PathLike[str],
        task: Task,
        options: Settings,
        assumptions: Mapping[str, str],
    ) -> None:
        check_outputs(file)
        self._name, self._file, self._delta, self._H = name, file, options.delta, task.shape.H
        self._head = {"schedule": name, "problem": task.name, "H": self._H, "K": task.shape.K}
        self._head |= {"epsilon": options.epsilon, "delta": options.delta, "assumptions": assumptions}
        self._head["pooled"] = "stationary" in options.assume
        self._task, self._open = task, False
        self._decoders: Any = task.decoders() if name == "backups" else None

    def __call__(self, event: Event) -> None:
        match event:
            case Entered(call) if call.name == self._name:
                self._begin(call.arguments["F"])
            case Entered(call) if call.name in _MOVES:
                self._add(_MOVES[call.name], self._plan(call.name, call.arguments))
                self._open = True
            case Drew(_, sample) if self._open and sample.kind in ("play", "episodes"):
                self._played(sample.counts.get(None, {}) if sample.kind == "play" else sample.counts)
            case Left(call, None) if call.name in (*_MOVES, "announce", self._name):
                self._open = False
                if call.name not in ("play_round", "explore"):
                    self._answered(call.result)
                if call.name == self._name:
                    self._save(finished=True)
            case Left(call, Breach()) if call.name == self._name:
                self._save(finished=False)

    def _begin(self, F: Any) -> None:
        self._size, self._moves = 0, list[dict[str, Any]]()
        self._place = {f: i for i, f in enumerate(F)} if self._name == "race" else {}
        self._number = defaultdict[Hashable, int](count(1).__next__)
        self._rows, self._positions = dict[tuple[Any, ...], int](), dict[Hashable, int]()

    def _add(self, kind: str, plan: list[list[Any]], *bounds: Any) -> None:
        self._grow(sum(map(len, plan)))
        rows = [list(map(int, row)) for row in plan]
        self._moves.append({"kind": kind, "plan": rows, "episodes": [], "bounds": bounds})

    def _plan(self, name: str, given: Mapping[str, Any]) -> list[list[Any]]:
        if name == "play_round":
            plan, place = given["plan"], {None: -1, **self._place}
            bets = ([place[f], place[g], *bet] for (f, g), bet in plan.bets.items() if g in place)
            return [[place[plan.policy], plan.n], *bets]
        if name == "back_up":
            numbers = [0, *map(self._number.__getitem__, given["states"])]
            return [self._table(given["tables"][h], numbers) for h in reversed(range(-1, self._H))]
        if name == "evaluate":
            return [[given["n"], given["centre"], given["bet"]], self._rules(given["policy"])]
        return [[given["n"]]]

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

    def _answered(self, answer: Any) -> None:
        lower, upper = answer.certificate
        if self._name == "race":
            self._add(
                "answer", [[self._place[answer.regressor]]], lower, answer.class_upper, answer.class_gap
            )
        else:
            self._add("answer", [self._rules(answer.policy)], lower, upper, upper - lower)

    def _played(self, episodes: EpisodeCounts) -> None:
        for episode, times in episodes.items():
            self._grow(self._H * times)
            steps = [(self._position(x), int(a), r) for x, a, r in episode]
            self._moves[-1]["episodes"].append((int(times), steps))

    def _position(self, x: Hashable) -> int:
        """Observations that the checker cannot tell apart share a row."""
        if x not in self._positions:
            if self._name == "race":
                predictions = self._task.regressors().predict(x)
                row = tuple(value for f in self._place for value in predictions[f])
            else:
                row = tuple(map(self._number.__getitem__, self._decoders.decode(x) or ()))
            self._grow(0 if row in self._rows else len(row))
            self._positions[x] = self._rows.setdefault(row, len(self._rows))
        return self._positions[x]

    def _grow(self, numbers: int) -> None:
        self._size += numbers
        if self._size > MAX_NUMBERS:
            raise BudgetError(
                f"the transcript would hold more than {MAX_NUMBERS:,} steps and numbers. "
                "Try a smaller problem or a larger --epsilon"
            )

    def _save(self, finished: bool) -> None:
        if self._name == "race":
            sizes = {"width": len(self._place), "states": 1}
            shares = [3 * self._delta / 10 / len(self._place), 3 * self._delta / 10]
        else:
            sizes = {"width": len(self._decoders.names), "states": self._decoders.states or MAX_STATES}
            policies = {tuple(move["plan"][1]) for move in self._moves if move["kind"] == "evaluate"}
            shares = [lower_share(self._delta, k + 1) for k in range(len(policies))]
        document = {**self._head, **sizes, "thresholds": list(map(threshold, shares)), "finished": finished}
        document |= {"rows": list(self._rows), "moves": self._moves}
        save_transcript(CheckerTranscript, document, self._file)
