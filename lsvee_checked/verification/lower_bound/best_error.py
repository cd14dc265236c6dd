"""The least error that any algorithm can reach in Theorem 2's bandits, by exact dynamic programming.

The best arm i is uniform. After w wins and l losses on arm i, the rewards seen are
(1 + 2ε)^w (1 − 2ε)^l times as likely under P_i as under P_0. The best answer is the arm with the
largest such ratio, and K times the chance of success is the mean of that ratio under P_0, where
each pull is a fair coin. So all that matters of a history is its *record*: the wins and losses of
each arm pulled so far, in any order.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache
from math import comb
from typing import TypeAlias

from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.lower_bounds import arm_mean

Arm: TypeAlias = tuple[int, int]
"""Its pulls and its wins."""

Record: TypeAlias = tuple[Arm, ...]
"""The arms pulled so far, in ascending order."""

_FRESH: Arm = (0, 0)


@lru_cache(256)
def table_size(K: int, T: int) -> int:
    """How many records have at most T pulls, counted without listing them."""
    ways = {(0, 0): 1}
    for each in range(1, T + 1):  # add `more` arms of `each` pulls; they have `each` + 1 possible wins
        for (arms, total), count in list(ways.items()):
            for more in range(1, min(K - arms, (T - total) // each) + 1):
                key = arms + more, total + more * each
                ways[key] = ways.get(key, 0) + count * comb(each + more, more)
    return sum(ways.values())


def _records(K: int, total: int, top: Arm) -> Iterator[Record]:
    """The records of `total` pulls on at most K arms, none above `top`."""
    if not total:
        yield ()
        return
    for pulls in range(-(-total // K), min(total, top[0]) + 1):
        for wins in range((top[1] if pulls == top[0] else pulls) + 1):
            arm = pulls, wins
            for rest in _records(K - 1, total - pulls, arm):
                yield (*rest, arm)


@lru_cache(256)
def best_error(K: int, T: int, gap: Q) -> Q:
    """The least chance of naming the wrong arm after T pulls, over all adaptive algorithms."""
    win = 2 * arm_mean(True, gap)

    @cache
    def ratio(arm: Arm) -> Q:
        return win ** arm[1] * (2 - win) ** (arm[0] - arm[1])

    def choices(record: Record) -> Record:
        return record if len(record) == K else (*record, _FRESH)

    def after_pull(record: Record, i: int, arm: Arm, later: dict[Record, Q]) -> Q:
        others, (pulls, wins) = record[:i] + record[i + 1 :], arm
        lost, won = sorted((*others, (pulls + 1, wins))), sorted((*others, (pulls + 1, wins + 1)))
        return (later[tuple(lost)] + later[tuple(won)]) / 2

    values = {record: max(map(ratio, choices(record))) for record in _records(K, T, (T, T))}
    for t in reversed(range(T)):
        values = {
            record: max([after_pull(record, i, arm, values) for i, arm in enumerate(choices(record))])
            for record in _records(K, t, (t, t))
        }
    return ONE - values[()] / K
