"""Which policy `race` plays next, and what it bets. This is in floats, and no bound rests on it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.core.contract import contract
from lsvee_checked.core.run import Run
from lsvee_checked.learner.kelly import expected_gain, kelly
from lsvee_checked.learner.race.plans import Key, RacePlan, RaceRound
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import S

Floats: TypeAlias = NDArray[np.float64]

PRIOR = 5
"""A policy's mean is estimated as if it had had so many more episodes, at the mean of the other policies."""


class RaceHistory:
    """What the rounds showed, by position in F.

    `own[:, f]` has the count, sum and sum of squares of π_f's returns, and `seen[:, g]` those of all episodes
    on which π_g acted alike. `lost[f, g]` sums 1 − return over the episodes of π_f that π_g would have left.
    `below` and `above` have the evidence and stake of the accounts (f, None) and (None, g). `paired[f, g]`
    says that the account (f, g) has shown π_g to be at most ε better.
    """

    def __init__(self, F: Sequence[int]) -> None:
        N, self.place = len(F), {f: i for i, f in enumerate(F)}
        self.own, self.seen, self.lost = np.zeros((3, N)), np.zeros((3, N)), np.zeros((N, N))
        self.below, self.above, self.upper = np.zeros((2, N)), np.zeros((2, N)), np.ones(N)
        self.paired = np.zeros((N, N), bool)

    def add(self, last: RaceRound, bounds: Mapping[Key, Q], epsilon: Q) -> None:
        played = self.place[last.policy]
        for (earned, same), count in last.outcomes.items():
            moments, alike = count * float(earned) ** np.arange(3), np.zeros(len(self.place))
            alike[[self.place[g] for g in same]] = 1
            self.own[:, played] += moments
            self.seen += np.outer(moments, alike)
            self.lost[played] += count * float(1 - earned) * (1 - alike)
        for (f, g), (evidence, stake) in last.won.items():
            if g is None:
                self.below[:, played] += evidence / S**2, stake / S
            elif f is None:
                self.above[:, self.place[g]] += evidence / S**2, stake / S
                self.upper[self.place[g]] = 1 - bounds[f, g]
            else:
                self.paired[played, self.place[g]] = bounds[f, g] >= 1 - epsilon


@contract()
def plan_round(
    run: Run, F: Sequence[int], epsilon: Q, delta: Q, bounds: Mapping[Key, Q], last: RaceRound | None
) -> RacePlan[float]:
    """Raise the leader's lower bound to a level, and bring its rivals' upper bounds down to ε above that."""
    if last is None:
        run.state[RaceHistory] = RaceHistory(F)
    else:
        run.state[RaceHistory].add(last, bounds, epsilon)
    history, slack, log_term = run.state[RaceHistory], float(epsilon), math.log(10 / 3 / float(delta))
    usual = _usual(history.own)
    played, mean, variance, error = _estimates(history.own, usual)
    leader = int(np.argmax(mean - error - (played == 0)))
    lower = float(bounds.get((F[leader], None), 0))
    best = np.clip((history.own[1, leader] + 1 / 2) / (played[leader] + 1), 0, 1)

    # The leader's own episodes will settle a rival that acts much like it. The others are `far`.
    unsettled = np.flatnonzero(history.upper > lower + slack)
    rivals = unsettled[(unsettled != leader) & ~history.paired[leader, unsettled]]
    far = rivals[history.lost[leader, rivals] >= played[leader] * slack / 2]
    seen, hope, spread, _ = _estimates(history.seen[:, far], usual)

    # Choose the level that should leave the fewest episodes to play.
    levels = np.linspace(min(lower, best - slack), best, 24, endpoint=False)[:, None]
    room = np.maximum(levels + slack - np.minimum(hope, best), slack / 1000)
    theirs = _needed(history.above[:, far], 1 - levels - slack, log_term, room, spread)
    ours = _needed(
        history.below[:, leader], levels, log_term + math.log(len(F)), best - levels, variance[leader]
    )
    theirs, ours = theirs * (history.upper[far] > levels + slack), ours * (levels > lower)
    i = np.argmin(ours[:, 0] + theirs.sum(axis=1))
    level, theirs, ours = max(float(levels[i, 0]), lower), theirs[i], ours[i, 0]

    # Play the most hopeful rival, unless all have been seen and the leader's part of the work lags.
    f, left = leader, ours
    lags = ours * (played.sum() - played[leader]) > 2 * theirs.sum() * played[leader]
    if theirs.any() and not (lags and seen[theirs > 0].all()):
        j = np.argmax((theirs > 0) * (hope + np.sqrt(2 * log_term / (seen + 1e-9))))
        f, left = int(far[j]), theirs[j]

    # Another policy shares the round if what it loses by leaving π_f's episodes is small beside the edge.
    loss = (history.lost[f] + 0.15) / (played[f] + 0.15)
    edge = max(level + slack - min(best, mean[f] + error[f] / 2), slack / 4)
    sharing = np.flatnonzero(2 * loss < edge)
    shared, _ = kelly(edge - 2 * loss[sharing], variance[f] + loss[sharing], 1 - level - slack)
    bets: dict[Key, tuple[float, float]] = {
        (None, F[g]): (1 - level - slack, bet) for g, bet in zip(sharing.tolist(), shared, strict=True)
    }
    close = rivals[(loss[rivals] < slack) & (f == leader)]
    paired, _ = kelly(slack - loss[close], loss[close], 1 - slack)
    bets |= {(F[f], F[g]): (1 - slack, bet) for g, bet in zip(close, paired, strict=True)}

    # The best policy's edge and any other's sum to ε or more. π_f's lower bound counts if it is the best.
    least = min(slack, (slack + error[f]) / 2)
    if f == leader:
        guess, edge = mean[f], max(level + slack - mean[f], least, best - level)
    else:  # its upper bound has to fall only if it is no better than a usual rival
        guess = _estimates(history.own[:, f], _usual(np.delete(history.own, leader, axis=1)), 4 * PRIOR)[1]
        edge = max(level + slack - guess, least)
    bets[None, F[f]] = 1 - guess - edge, kelly(edge, variance[f], 1 - guess - edge)[0]
    edge = max(best - level, least)
    bets[F[f], None] = best - edge, kelly(edge, max(variance[f], variance[leader]), best - edge)[0]
    return RacePlan(F[leader], F[f], 1 + int(np.clip(left / 2, played[f] / 64, played[f] / 10)), bets)


def _usual(moments: Floats) -> float:
    """Average the mean returns of the policies that were played, and 1/2."""
    n, total, _ = moments
    return float((np.sum(total / np.maximum(n, 1)) + 1 / 2) / (np.sum(n > 0) + 1))


def _estimates(moments: Floats, usual: float, prior: int = PRIOR) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the count, mean, variance and standard error. A prior keeps the variance above 0."""
    n, total, squares = moments
    variance = (squares - total**2 / np.maximum(n, 1) + 1 / 4) / (n + 1)
    return n, (total + prior * usual) / (n + prior), variance, np.sqrt(variance / (n + 1))


def _needed(account: Floats, centre: Floats, log_term: float, edge: Floats, variance: Floats) -> Any:
    """Guess how many more draws, `edge` above the centre on average, bring an account's bound up to it.

    The law is the one that `kelly` plans for, and the bet is a quick guess at its choice.
    """
    evidence, stake = account
    low = np.maximum(centre, 1e-3)
    chance, high = variance / (variance + (low + edge) ** 2), edge + variance / (low + edge)
    bet = edge / high * (1 - edge / high / 4) / low
    growth = np.maximum(expected_gain(bet, chance, low, high), 1e-12)
    return np.maximum(log_term - evidence + centre * stake, 0) / growth
