"""A round's raw episodes, and what the plan's bets won on them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from lsvee_checked.learner.betting.checks.rules import UNIT, log_gains, most, rounded
from lsvee_checked.truth.context import Context
from lsvee_contracts.betting import FixedBets
from lsvee_contracts.classes.survivors import Layer, Survivors
from lsvee_contracts.episodes import Detour, EpisodeCounts
from lsvee_contracts.exact import ZERO
from lsvee_contracts.protocol import Observation

_ENTRIES = 1 << 16
_REMEMBERED = 1 << 23


def predictor(context: Context, F: Survivors) -> Callable[[int, Observation], Any]:
    """From a level and an observation to rounded values by factor and action, for the factors of F."""
    H, K, _, _ = context.shape

    @lru_cache(max(1, _REMEMBERED // (K * max(F.layer(h).width for h in range(H)))))
    def predict(h: int, x: Observation) -> Any:
        rows, values = context.regressors.rows(x), np.zeros((F.layer(h).width, K), np.int64)
        values[F.nodes(h)] = [list(map(rounded, rows[i])) for i in F.nodes(h).tolist()]
        return values

    return predict


class Played:
    def __init__(
        self, drawn: Mapping[Detour | None, EpisodeCounts], predict: Callable[[int, Observation], Any]
    ) -> None:
        self._episodes = [pair for episodes in drawn.values() for pair in episodes.items()]
        self._predict = predict
        self.returns = Counter[int]()
        """Of the episodes without a detour."""
        for episode, count in drawn.get(None, {}).items():
            self.returns[rounded(sum((r for _, _, r in episode), ZERO))] += count

    def first_predictions(self) -> tuple[Any, Any]:
        """max f(x₁, ·) by distinct observation and factor, and how often each observation came up."""
        seen = Counter[Observation]()
        for episode, count in self._episodes:
            seen[episode[0][0]] += count
        return np.array([self._predict(0, x).max(axis=1) for x in seen]), np.array(list(seen.values()))

    def won(self, h: int, layer: Layer, bets: FixedBets, fee: int) -> Any:
        """By each pair of `layer`, in log wealth."""
        steps = Counter[Any]()
        for episode, count in self._episodes:
            steps[episode[h], tuple(x for x, _, _ in episode[h + 1 : h + 2])] += count
        columns = {(bets.observations[number], a): column for (number, a), column in bets.cells.items()}
        listed, some = list(steps.items()), max(1, _ENTRIES // len(layer.here))
        total = np.zeros(len(layer.here), object)
        for start in range(0, len(listed), some):
            said, chosen, target, staked, counts = [], [], [], [], []
            for ((x, a, r), after), count in listed[start : start + some]:
                rows = self._predict(h, x)
                said.append(rows[:, a])
                chosen.append(rows.argmax(axis=1) == a)
                ahead = self._predict(h + 1, *after).max(axis=1)[layer.ahead] if after else 0 * layer.ahead
                target.append(ahead + np.int64(rounded(r)))
                staked.append(bets.stakes[:, columns[x, a]] if (x, a) in columns else 0 * layer.here)
                counts.append(count)
            p, greedy = np.array(said)[:, layer.here], np.array(chosen)[:, layer.here]
            w = bets.weights.T
            bet = np.array(staked) + w[0] + np.where(greedy, w[1], 0) + w[2] * p // UNIT
            size = np.minimum(abs(bet), most(np.where(bet > 0, p, UNIT - p) + fee))
            residual = np.minimum(np.array(target), UNIT) - p
            total += log_gains(size * (np.sign(bet) * residual - fee), np.array(counts))
        return total
