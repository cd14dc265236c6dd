"""How the default strategy bets on residuals: Kelly's rule, on forecasts from the earlier rounds."""

from __future__ import annotations

import numpy as np

from lsvee_checked.learner.betting.arithmetic import places
from lsvee_contracts.betting import Bets, Floats, Integers, Steps
from lsvee_contracts.classes.survivors import Layer

RIDGE = 0.1
"""The squared residuals that every fit starts with, as if their mean had been 0."""
NOISE = 2
"""A cell gets a stake of its own once its mean residual is √NOISE standard errors from the linear fit."""
RISK = 0.85
"""The most of its wealth that a pair stakes on one step."""
MAX_ENTRIES = 2**23
"""Of (cell, pair) over all levels. Cells after those have only the linear fit."""
_BLOCK = 2**18


class Forecast:
    """What one level's residuals have been, pair by pair. For small D, Kelly's bet is E D / E D²."""

    def __init__(self, layer: Layer, H: int) -> None:
        self._layer, self._entries = layer, MAX_ENTRIES // H
        pairs = len(layer.here)
        self._linear, self._quadratic = np.zeros((pairs, 3)), np.zeros((pairs, 3, 3))
        """Σ φD and Σ φφᵀD², for the three features φ of `Bets`."""
        self._cells: dict[tuple[int, int], int] = {}
        self._by_cell = np.zeros((4, 0, pairs))
        """Σ D and Σ D² at each cell, with the features 1[a = π_f(x)] and f(x, a) there."""
        self._visits = np.zeros(0)

    def narrow(self, layer: Layer) -> None:
        """Forget the pairs that have gone."""
        kept, self._layer = places(self._layer, layer), layer
        self._linear, self._quadratic = self._linear[kept], self._quadratic[kept]
        self._by_cell = self._by_cell[:, :, kept]

    def fade(self, share: float) -> None:
        """A new policy visits other states, so the linear fit of the old one counts for less."""
        self._linear *= share
        self._quadratic *= share

    def learn(self, steps: Steps, ahead: Floats) -> None:
        """`ahead[x′, factor]` is the next level's max f(x′, ·)."""
        order, K = np.lexsort((steps.action, steps.x)), steps.values.shape[2]
        codes, starts = np.unique((steps.x * K + steps.action)[order], return_index=True)
        (x, a), times = np.divmod(codes, K), steps.times[order]
        target = np.minimum(1, steps.reward[:, None] + ahead[steps.after])[order]
        n = np.add.reduceat(times, starts)[:, None]
        first, second = (np.add.reduceat(times[:, None] * target**k, starts) for k in (1, 2))
        predicted, greedy = steps.values[x, :, a], steps.values.argmax(axis=2)[x] == a[:, None]
        rows = self._rows(steps.numbers[x], a)
        known = rows >= 0
        self._visits[rows[known]] += n[known, 0]
        width = max(1, _BLOCK // len(codes))
        for start in range(0, len(self._linear), width):
            block = slice(start, start + width)
            i, j = self._layer.here[block], self._layer.ahead[block]
            p, g, total = predicted[:, i], greedy[:, i], first[:, j]
            sums, squares = total - n * p, np.maximum(0, second[:, j] - p * (2 * total - n * p))
            features = np.stack([np.ones_like(p), g, p]).transpose(2, 0, 1)
            self._linear[block] += (features @ sums.T[..., None])[..., 0]
            self._quadratic[block] += (features * squares.T[:, None]) @ features.transpose(0, 2, 1)
            self._by_cell[:2, rows[known], block] += np.stack([sums[known], squares[known]])
            self._by_cell[2:, rows[known], block] = g[known], p[known]

    def bets(self, fee: float) -> Bets:
        """The linear fit, and at each cell as much of a correction as stands out from the noise."""
        weights = np.linalg.solve(self._quadratic + RIDGE * np.eye(3), self._linear[..., None])[..., 0]
        sums, squares, greedy, predicted = self._by_cell
        fitted = weights[:, 0] + weights[:, 1] * greedy + weights[:, 2] * predicted
        surprise = sums - fitted * squares
        trust = np.maximum(0, 1 - NOISE * squares / (surprise**2 + 1e-12))
        bets = fitted + trust * surprise / (squares + RIDGE / 4)
        bets = bets.clip(-RISK / (1.001 - predicted), RISK / (0.001 + predicted))
        if fee:
            bets *= np.maximum(0, 1 - fee * self._visits[:, None] / (np.abs(sums) + 1e-12))
        return Bets(weights, list(self._cells), (bets - fitted).T)

    def _rows(self, numbers: Integers, actions: Integers) -> Integers:
        """Each cell's row in `_by_cell`, or −1 if there is no room for it."""
        cells, pairs = list(zip(numbers.tolist(), actions.tolist(), strict=True)), len(self._linear)
        for cell in cells:
            if cell[0] >= 0 and len(self._cells) * pairs < self._entries:
                self._cells.setdefault(cell, len(self._cells))
        if new := len(self._cells) - len(self._visits):
            self._by_cell = np.concatenate([self._by_cell, np.zeros((4, new, pairs))], axis=1)
            self._visits = np.concatenate([self._visits, np.zeros(new)])
        return np.array([self._cells.get(cell, -1) for cell in cells])
