"""One backward pass in floats: tables for the checker, a policy, and where to explore. It is not trusted."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from lsvee_checked.learner.backups.books import START, Array, Books, SeenSteps
from lsvee_checked.learner.backups.checker import ProposedBound, bets, threshold
from lsvee_contracts.episodes import TablePolicy
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import S

FEW_STEPS = 4096
MOST_RIVALS = 3
ROUNDING = 32 / S
"""More than the checker's logarithms lose on a step."""


class OptimisticPlan(NamedTuple):
    """`policy` is greedy in the sample means, by which it earns `value`. The `tables` bound V* by `upper`.

    `hopes[h]` has the working decoders, and for each of their states the actions' bounds, means and visits.
    """

    policy: TablePolicy
    value: float
    upper: float
    tables: list[ProposedBound]
    hopes: list[tuple[list[int], Array]]


class Planner:
    """A pass over all pairs of decoders is slow, so most passes use only a few `working` ones on each level.

    The first of them fits the steps best, and gives the policy and the bins. The others, its rivals, were
    the most hopeful at the last pass over everyone.
    """

    def __init__(self, books: Books, epsilon: Q, delta: Q) -> None:
        self.books, self.bets = books, np.array(bets(epsilon)) / S
        self.threshold = threshold(books, epsilon, delta) / S * math.log(2)
        self.working = [[0] for _ in range(books.H + 1)]

    def plan(self, survey: bool) -> OptimisticPlan:
        """With `survey`, make tables for every decoder, and choose the rivals anew."""
        books, M, everyone = self.books, self.books.shape[1], list(range(self.books.D))
        later, leaders, ahead, fitted = [0], [0], np.zeros((1, M)), np.zeros((1, M))
        tables, hopes, policy = list[Any](), list[Any](), list[Any]()
        for h in reversed(range(START, books.H)):
            steps, rivals = books.steps(h), self.working[h][1:]
            targets, places = steps.targets(ahead, later), [later.index(d) for d in leaders]
            fits = np.c_[steps.targets(fitted, leaders[:1]), targets[:, places[0]]]
            best = self._best(steps, fits, everyone if survey or len(fits) <= FEW_STEPS else self.working[h])
            leaders = [best, *(d for d in rivals if d != best)]
            later = everyone if survey else leaders
            table = self._table(steps, later, best, targets, places)
            ahead = books.values(h, table.bound)
            if survey:
                leaders = self._leaders(steps, best, ahead)
            means, visits = self._means(steps, leaders, np.c_[fits[:, 0], targets[:, places].max(1)])
            fitted, self.working[h] = books.values(h, means[:1, ..., 0]), leaders
            bounds = table.bound[[later.index(d) for d in leaders]]
            tables.append(table)
            hopes.append((leaders, np.stack([bounds, means[..., 1], visits], 2)))
            policy.append((best, dict(zip(books.number, means[0, 1:, :, 0].argmax(1).tolist(), strict=True))))
        value, upper = means[0, 0, 0, 0] / S, tables[-1].bound[0, 0, 0] / S
        tables = [*tables[-2::-1], tables[-1]]
        return OptimisticPlan(
            TablePolicy(books.decoders, policy[-2::-1]), value, upper, tables, hopes[-2::-1]
        )

    def _means(self, steps: SeenSteps, decoders: list[int], targets: Array) -> tuple[Array, Array]:
        """Return the mean of each column of `targets` in each cell, and the cell's visits."""
        shape = len(decoders), *self.books.shape[1:]
        tally = steps.tally(self.books.cells(steps, decoders), math.prod(shape))
        visits = tally.sum(1).reshape(shape)
        return (tally @ targets).reshape(*shape, -1) / np.maximum(visits, 1)[..., None], visits

    def _best(self, steps: SeenSteps, targets: Array, decoders: list[int]) -> int:
        """Choose by least squares."""
        if len(decoders) == 1:
            return decoders[0]
        means, visits = self._means(steps, decoders, targets)
        return decoders[int(((means**2).sum(-1) * visits).sum((1, 2)).argmax())]

    def _leaders(self, steps: SeenSteps, best: int, values: Array) -> list[int]:
        """List `best`, and the decoders that value its commonest states the highest."""
        tally = steps.tally(steps.here[:, [best]], values.shape[1])
        hope = tally @ values[np.arange(len(values)), steps.here]
        common = np.argsort(-tally.sum(1))[:MOST_RIVALS]
        return list(
            dict.fromkeys([best, *(int(hope[z].argmax()) for z in common if hope[z].max() > hope[z, best])])
        )

    def _table(
        self, steps: SeenSteps, decoders: list[int], splitter: int, targets: Array, few: list[int]
    ) -> ProposedBound:
        """Choose each entry's bin by a `few` columns of `targets`, and then its bet and bound by all."""
        _, M, K = self.books.shape
        size, parts, J = len(decoders) * M * K, M if self.books.D > 1 else 1, len(self.bets)
        cells, shortfalls = self.books.cells(steps, decoders), 1 - targets / S
        split = steps.here[:, [splitter]] * (parts > 1)
        tally = steps.tally(cells * parts + split, size * parts)
        logs = np.log1p(shortfalls[:, few, None] * self.bets).reshape(len(cells), len(few) * J)
        won, n = (tally @ logs).reshape(size, parts, len(few), J), tally.sum(1).reshape(size, parts)
        won[:, 0], n[:, 0] = won.sum(1), n.sum(1)
        bounds = self._bound(won.min(2), n[..., None], self.bets).reshape(size, -1)
        (part, j), bound = np.divmod(bounds.argmin(1), J), bounds.min(1)
        if len(few) < targets.shape[1]:
            # A decoder whose targets vary much needs a smaller bet than the few do, even if its mean is low.
            tally = steps.tally(cells, size, (part[cells] == 0) | (part[cells] == split))
            won = np.array([(tally @ np.log1p(bet * shortfalls)).min(1) for bet in self.bets]).T
            bounds = self._bound(won, tally.sum(1)[:, None], self.bets)
            j, bound = bounds.argmin(1), bounds.min(1)
        entries = np.array([np.ceil(S * bound.clip(0, 1)), S * self.bets[j], part], int).reshape(3, -1, M, K)
        return ProposedBound(entries[0], entries[1], entries[2], splitter)

    def _bound(self, won: Array, n: Array, bet: Any) -> Array:
        """Solve won − n·ln(1 + bet·(1 − m)) = threshold for m."""
        return np.asarray(1 - np.expm1((won - self.threshold) / np.maximum(n, 1) - ROUNDING) / bet)
