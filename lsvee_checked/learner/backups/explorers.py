"""Two ways to choose the actions of a round of exploring. Neither is trusted."""

from __future__ import annotations

from typing import Any

import numpy as np

from lsvee_checked.learner.backups.books import START, Array, Books
from lsvee_checked.learner.backups.plans import LevelEstimates
from lsvee_contracts.episodes import Actor
from lsvee_contracts.schedules.betting import S

NEAR_TIE = S / 500
"""Actions whose bounds are about this close share the optimistic policy's visits."""


def explorer(books: Books, levels: list[LevelEstimates], rng: np.random.Generator) -> Actor:
    """The collector knows only the best decoders, and the optimist is lost while the bound on V* is 1."""
    rivals = any(others for level in levels for others in level.rivals.values())
    return (optimist if rivals and levels[START].bounds[0, 0, 0] < S else collector)(books, levels, rng)


def optimist(books: Books, levels: list[LevelEstimates], rng: np.random.Generator) -> Actor:
    """Take the action with the highest bound under the best decoder or one of its rivals.

    A visit lowers its bound as if it had met the mean, so that a round is not spent on one action.
    """
    tables = []
    for decoders, _, bounds, means, visits, _ in levels[:START]:
        bounds = bounds + rng.random(bounds.shape) + (bounds == S) * S / 64 / (1 + visits)
        rows = np.stack([bounds, np.where(visits > 0, means, S / 2), visits], 2)
        tables.append(dict(zip(decoders, rows.tolist(), strict=True)))
    decode, number = books.decoders.decode, books.number.get

    def act(h: int, x: Any) -> int:
        if (states := decode(x)) is None:
            return 0
        best, table = levels[h].decoders[0], tables[h]
        rivals = levels[h].rivals.get(number(states[best], 0), ())
        cells = [table[d][number(states[d], 0)] for d in (best, *rivals) if d in table]
        highest = max([bounds for bounds, _, _ in cells], key=max)
        a: int = highest.index(max(highest))
        for bounds, means, visits in cells:
            visits[a] += 1
            bounds[a] -= (bounds[a] - means[a] + 1) / (visits[a] + 1)
        return a

    return act


def collector(books: Books, levels: list[LevelEstimates], rng: np.random.Generator) -> Actor:
    """Head for the entries where one more step lowers the bound on V* the most. Try every new action.

    A step lowers it by about the entry's weight over its visits. The collector maximises the sum of that over
    an episode, by the moves seen so far.
    """
    weights, visits = _weights(books, levels), [level.visits[0] for level in levels[:START]]
    onward, value = list[Any](), np.zeros(books.shape[1])
    for h in reversed(range(books.H)):
        ahead = (levels[h].moves @ value).reshape(visits[h].shape)
        value = (weights[h] / (1 + visits[h]) + np.where(visits[h] > 0, ahead, value.max())).max(1)
        value[0] = 0
        onward.insert(0, ahead.tolist())
    weight, tried = [table.tolist() for table in weights], [table.tolist() for table in visits]
    tried[: books.pooled] = tried[:1] * books.pooled
    decode, number = books.decoders.decode, books.number.get

    def act(h: int, x: Any) -> int:
        if (states := decode(x)) is None:
            return 0
        if not (z := number(states[levels[h].decoders[0]], 0)):
            return int(rng.integers(books.K))
        if untried := [a for a, n in enumerate(tried[h][z]) if not n]:
            a = untried[rng.integers(len(untried))]
        else:
            worth = [w / (1 + n) + v for w, n, v in zip(weight[h][z], tried[h][z], onward[h][z], strict=True)]
            a = worth.index(max(worth))
        tried[h][z][a] += 1
        return a

    return act


def _weights(books: Books, levels: list[LevelEstimates]) -> list[Array]:
    """Say how much of the bound on V* each entry's excess over its mean accounts for.

    That is the excess times the chance that the optimistic policy gets there. While the bound is 1 it shows
    no way, and all entries count alike.
    """
    weights, chances = list[Array](), np.zeros(books.shape[1:])
    chances[0, 0] = 1
    for h in range(books.H):
        bounds, reached = levels[h].bounds[0], chances.ravel() @ levels[h - 1].moves
        policy = np.exp((bounds - bounds.max(1, keepdims=True)) / NEAR_TIE)
        chances = reached[:, None] * policy / policy.sum(1, keepdims=True)
        if levels[START].bounds[0, 0, 0] < S:
            weights.append(chances * (bounds - levels[h].means[0]))
        else:
            weights.append(1 / (1 + levels[h].visits[0]))
    weights[: books.pooled] = [np.sum(weights, 0)] * books.pooled
    return weights
