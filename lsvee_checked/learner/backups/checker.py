"""The trusted rule of `backups`, in integers. proofs_notes/backups.md states it, and Coq proves it sound."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lsvee_checked.learner.backups.books import START, Array, Books
from lsvee_contracts.exact import Q, ceil
from lsvee_contracts.schedules.betting import S

BITS = S.bit_length() - 1


class ProposedBound(NamedTuple):
    """A level's proposed `bound` on Q*, by decoder, state and action, with the witness of each entry.

    A witness is a `bet` and a bin. The bin has the entry's steps in which the decoder `splitter` gave the
    state `part`, or all of them if that is 0. A bound of S needs no witness.
    """

    bound: Array
    bet: Array
    part: Array
    splitter: int


def bets(epsilon: Q) -> list[int]:
    """Return the powers of 2 from ε, or from 2⁻¹² if that is more, to 16."""
    return [2**k for k in range(BITS - 12, BITS + 5) if 2**k >= epsilon * S]


def threshold(books: Books, epsilon: Q, delta: Q) -> int:
    """Return log₂(tests/δ), rounded up. Only the right decoder's bins at an optimal action are tests."""
    tests = len(bets(epsilon)) * (1 + books.H * books.M * (1 + (books.D - 1) * books.M))
    return int(log2(ceil(S * tests / delta), up=1))


def log2(w: Any, up: int = 0) -> Any:
    """Bound S·log₂(w/S) from below, or with `up` from above, by squaring. It needs w ≥ S."""
    result = 0 * w
    while np.any(large := w >= 2 * S):
        w, result = (w + up * large) >> large, result + large
    for _ in range(BITS):
        w = (w * w + up * (S - 1)) >> BITS
        large = w >= 2 * S
        w, result = (w + up * large) >> large, 2 * result + large
    return result + up


def accepts(books: Books, tables: Sequence[ProposedBound], epsilon: Q, delta: Q) -> bool:
    """Tell whether each entry's witness refutes all larger values, under every decoder of the next level."""
    everyone, needed = np.arange(books.D), threshold(books, epsilon, delta)
    ahead = np.zeros(books.shape[:2], np.int64)
    for h in reversed(range(START, books.H)):
        table, steps = tables[h], books.steps(h)
        bound, cells = table.bound.reshape(books.shape).clip(0, S).ravel(), books.cells(steps, everyone)
        part = table.part.ravel()[cells]
        bins = steps.tally(cells, bound.size, (part == 0) | (part == steps.here[:, [table.splitter]]))
        targets = steps.targets(ahead, everyone)
        places = np.searchsorted(distinct := np.unique(targets), targets)
        proved = bound == S
        for b in bets(epsilon):
            tally = bins[entries := np.flatnonzero((table.bet.ravel() == b) & ~proved)]
            won = tally @ log2(S + (b * (S - distinct) >> BITS))[places]
            price = log2(S - (b * (bound[entries] - S) >> BITS), up=1)
            proved[entries] = won.min(1) - tally.sum(1) * price >= needed
        if not proved.all():
            return False
        ahead = books.values(h, bound.reshape(books.shape))
    return True
