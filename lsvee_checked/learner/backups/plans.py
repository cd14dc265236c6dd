"""One backward pass in floats: tables for the checker, a policy, and where to explore. It is not trusted."""

from __future__ import annotations

import math
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array

from lsvee_checked.learner.backups.books import START, Array, Books, SeenSteps
from lsvee_checked.learner.backups.checker import ProposedBound, bets, threshold
from lsvee_contracts.episodes import TablePolicy
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import S

FEW_STEPS = 4096
COMMON_STATES = 3
DECODERS_A_RIVAL = 80
ROUNDING = 32 / S
"""More than the checker's logarithms lose on a step."""


class LevelEstimates(NamedTuple):
    """The working `decoders` of a level, with arrays by decoder, state and action.

    `means` are of the targets that the `bounds` are for. `moves` is a matrix of the frequencies with which
    the first decoder's states and actions led to each state of the next level's first decoder.
    """

    decoders: list[int]
    rivals: dict[int, list[int]]
    """For each state of the first decoder, the others that value its observations more highly."""
    bounds: Array
    means: Array
    visits: Array
    moves: Any


class OptimisticPlan(NamedTuple):
    """`policy` is greedy in the sample means, by which it earns `value`. The `tables` bound V* by `upper`."""

    policy: TablePolicy
    value: float
    upper: float
    tables: list[ProposedBound]
    levels: list[LevelEstimates]


class Planner:
    """A pass over all pairs of decoders is slow, so most passes use only a few `working` ones on each level.

    The first of them fits the steps best, and gives the policy and the bins. The others, its rivals, were
    the most hopeful at the last pass over everyone.
    """

    def __init__(self, books: Books, epsilon: Q, delta: Q) -> None:
        self.books, self.bets = books, np.array(bets(epsilon)) / S
        self.threshold = threshold(books, epsilon, delta) / S * math.log(2)
        self.working = [[0] for _ in range(books.H + 1)]

    def plan(self, survey: bool, exact: bool = True) -> OptimisticPlan:
        """With `survey`, make tables for every decoder, and choose the rivals anew.

        Unless they are `exact`, they heed only the next level's working decoders, and may be too low.
        """
        books, M, everyone = self.books, self.books.shape[1], list(range(self.books.D))
        later, leaders, ahead, fitted = [0], [0], np.zeros((1, M)), np.zeros((1, M))
        tables, levels, policy = list[Any](), list[Any](), list[Any]()
        for h in reversed(range(START, books.H)):
            if not 0 <= h < books.pooled - 1:
                steps = books.steps(h)
            after = steps.after[:, leaders[0]].copy()
            targets, places = steps.targets(ahead, later), [later.index(d) for d in leaders]
            fits = np.c_[steps.targets(fitted, leaders[:1]), targets[:, places[0]]]
            best = self._best(steps, fits, everyone if survey or len(fits) <= FEW_STEPS else self.working[h])
            leaders = list(dict.fromkeys([best, *self.working[h][1:]]))
            later = everyone if survey else leaders
            table = self._table(steps, later, best, targets, places, exact)
            ahead = books.values(h, table.bound)
            rivals = self._rivals(steps, later, best, ahead)
            if survey:
                leaders = list(dict.fromkeys(chain([best], *islice(rivals.values(), COMMON_STATES))))
            means, visits = self._means(steps, leaders, np.c_[fits[:, 0], targets[:, places].max(1)])
            fitted, self.working[h] = books.values(h, means[:1, ..., 0]), leaders
            bounds = table.bound[[later.index(d) for d in leaders]]
            tables.append(table)
            cells = books.cells(steps, [best])[:, 0]
            moves = coo_array((steps.times / visits[0].ravel()[cells], (cells, after)), (M * books.K, M))
            levels.append(LevelEstimates(leaders, rivals, bounds, means[..., 1], visits, moves))
            policy.append((best, dict(zip(books.number, means[0, 1:, :, 0].argmax(1).tolist(), strict=True))))
        value, upper = means[0, 0, 0, 0] / S, tables[-1].bound[0, 0, 0] / S
        tables, levels = ([*backwards[-2::-1], backwards[-1]] for backwards in (tables, levels))
        return OptimisticPlan(TablePolicy(books.decoders, policy[-2::-1]), value, upper, tables, levels)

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

    def _rivals(
        self, steps: SeenSteps, decoders: list[int], best: int, values: Array
    ) -> dict[int, list[int]]:
        """For each state of `best`, from the commonest, list the `decoders` that value it the highest.

        `values` has a row for each of them. Only those that value it above `best` count.
        """
        if len(decoders) == 1:
            return {}
        tally = steps.tally(steps.here[:, [best]], values.shape[1])
        hope = tally @ values[np.arange(len(decoders)), steps.here.take(decoders, 1)]
        most, own = 2 + self.books.D // DECODERS_A_RIVAL, hope[:, decoders.index(best)]
        return {
            z: [decoders[i] for i in np.argsort(-hope[z])[:most] if hope[z, i] > own[z]]
            for z in np.argsort(-tally.sum(1)).tolist()
        }

    def _table(
        self,
        steps: SeenSteps,
        decoders: list[int],
        splitter: int,
        targets: Array,
        few: list[int],
        exact: bool,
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
        by_few = self._bound(won.min(2), n[..., None], self.bets)
        part, j = np.divmod(by_few.reshape(size, -1).argmin(1), J)
        bounds = by_few[np.arange(size), part]
        if exact and len(few) < targets.shape[1]:
            tally = steps.tally(cells, size, (part[cells] == 0) | (part[cells] == split))
            bounds = self._under_all(tally, shortfalls, bounds, j)
        j, bound = bounds.argmin(1), bounds.min(1)
        entries = np.array([np.ceil(S * bound.clip(0, 1)), S * self.bets[j], part], int).reshape(3, -1, M, K)
        return ProposedBound(entries[0], entries[1], entries[2], splitter)

    def _under_all(self, tally: Any, shortfalls: Array, by_few: Array, largest: Array) -> Array:
        """Bound each entry at each bet up to its `largest`, under the worst column of `shortfalls`.

        A decoder whose targets vary much needs a smaller bet than the few do, even if its mean is low.
        Each bound is at least that `by_few`, which shows most of the bets to be not worth trying.
        """
        bounds, n = np.ones(by_few.shape), tally.sum(1)
        for j, bet in reversed(list(enumerate(self.bets))):
            if len(rows := np.flatnonzero((j <= largest) & (by_few[:, j] < bounds.min(1)))):
                bounds[rows, j] = self._bound((tally[rows] @ np.log1p(bet * shortfalls)).min(1), n[rows], bet)
        return bounds

    def _bound(self, won: Array, n: Array, bet: Any) -> Array:
        """Solve won − n·ln(1 + bet·(1 − m)) = threshold for m."""
        return np.asarray(1 - np.expm1((won - self.threshold) / np.maximum(n, 1) - ROUNDING) / bet)
