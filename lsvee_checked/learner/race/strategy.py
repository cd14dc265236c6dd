"""Which policy `race` plays next, and what it bets. This is in floats, and no bound rests on it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.core.contract import contract
from lsvee_checked.core.run import Run
from lsvee_checked.learner.race.plans import Key, RacePlan, RaceRound
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import S

Floats: TypeAlias = NDArray[np.float64]


class RaceHistory:
    """What the rounds showed, by position in F.

    `own[:, f]` has the count, sum and sum of squares of π_f's returns, and `seen[:, g]` those of all episodes
    on which π_g acted alike. `lost[f, g]` sums 1 − return over the episodes of π_f that π_g would have left.
    `below` and `above` have the evidence and stake of the accounts (f, None) and (None, g).
    """

    def __init__(self, F: Sequence[int]) -> None:
        N, self.place = len(F), {f: i for i, f in enumerate(F)}
        self.own, self.seen, self.lost = np.zeros((3, N)), np.zeros((3, N)), np.zeros((N, N))
        self.below, self.above, self.upper = np.zeros((2, N)), np.zeros((2, N)), np.ones(N)

    def add(self, last: RaceRound, bounds: Mapping[Key, Q]) -> None:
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


@contract()
def plan_round(
    run: Run, F: Sequence[int], epsilon: Q, delta: Q, bounds: Mapping[Key, Q], last: RaceRound | None
) -> RacePlan[float]:
    """Raise the leader's lower bound to a level, and bring its rivals' upper bounds down to ε above that."""
    if last is None:
        run.state[RaceHistory] = RaceHistory(F)
    else:
        run.state[RaceHistory].add(last, bounds)
    history, slack, log_term = run.state[RaceHistory], float(epsilon), math.log(10 / 3 / float(delta))
    played, mean, variance, error = _estimates(history.own)
    leader = int(np.argmax(mean - error - (played == 0)))
    lower, best = float(bounds.get((F[leader], None), 0)), mean[leader] - error[leader] / 4

    # The leader's own episodes will settle a rival that acts much like it. The others are `far`.
    unsettled = np.flatnonzero(history.upper > lower + slack).tolist()
    rivals = [g for g in unsettled if g != leader and bounds.get((F[leader], F[g]), 0) < 1 - epsilon]
    far = [g for g in rivals if history.lost[leader, g] >= played[leader] * slack / 2]
    seen, hope, spread, _ = _estimates(history.seen[:, far])

    # Choose the level that should leave the fewest episodes to play.
    levels = np.linspace(min(lower, best - slack), best, 32, endpoint=False)[:, None]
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
        f, left = far[j], theirs[j]

    # Another policy shares the round if what it loses by leaving π_f's episodes is small beside the edge.
    loss = (history.lost[f] + 0.2) / (played[f] + 0.2) * (np.arange(len(F)) != f)
    centre, edge = 1 - level - slack, max(level + slack - min(best, mean[f] + error[f] / 2), slack / 4)
    shared, paired = (
        _kelly(centre, edge - 2 * loss, variance[f] + loss),
        _kelly(1 - slack, slack - loss, loss),
    )
    sharing = np.flatnonzero(shared).tolist()
    bets: dict[Key, tuple[float, float]] = {(None, F[g]): (centre, shared[g]) for g in sharing}
    bets |= {(F[f], F[g]): (1 - slack, paired[g]) for g in rivals if f == leader and paired[g]}
    edge = max(best - level, slack / 4)
    bets[F[f], None] = level, _kelly(level, edge, variance[f])
    if f == leader and played[f] >= 16 and mean[f] + edge > level + slack:  # it decides `class_upper`
        bets[None, F[f]] = 1 - mean[f] - edge, _kelly(1 - mean[f] - edge, edge, variance[f])
    return RacePlan(F[leader], F[f], 1 + int(np.clip(left / 2, played[f] / 16, played[f] / 8)), bets)


def _estimates(moments: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the count, mean, variance and standard error. A prior keeps the variance above 0."""
    n, total, squares = moments
    mean = total / np.maximum(n, 1)
    variance = (squares - total * mean + 1 / 4) / (n + 1)
    return n, mean, variance, np.sqrt(variance / (n + 1))


def _needed(account: Floats, centre: Floats, log_term: float, edge: Floats, variance: Floats) -> Any:
    """Guess how many more draws, `edge` above the centre on average, bring an account's bound up to it."""
    evidence, stake = account
    return np.maximum(log_term - evidence + centre * stake, 0) * 2 * (variance + edge / 3) / edge**2


def _kelly(centre: float, edge: Any, variance: Any) -> Any:
    """Return about the bet that grows fastest on draws whose mean is `edge` above the centre."""
    return np.clip(edge / (variance + edge**2 + 1e-12), 0, 0.8 / max(centre, 0.25))
