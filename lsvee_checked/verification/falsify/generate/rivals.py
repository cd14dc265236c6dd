"""Rivals of f*: regressors whose errors are shaped and sized to use up the bounds of the proofs."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from operator import add
from random import Random
from typing import NamedTuple

from lsvee_checked.environments.rounding import clipped
from lsvee_checked.verification.falsify.cases import short
from lsvee_checked.verification.falsify.generate.dynamics import Dynamics, expected
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.protocol import Row


class Thresholds(NamedTuple):
    """What a rival's errors are measured against.

    `margin` is TD-ELIM's, `epsilon_test(η)` is CONSENSUS's, and `phi` bounds an estimate's error.
    """

    margin: float
    epsilon_test: Callable[[int], float]
    phi: Q


class Residual(NamedTuple):
    """A Bellman residual at one state: Q*'s rows are rearranged, and get an error of some `shape`.

    At a `size` of ±1, one that aims to "survive" has the largest risk that TD-ELIM allows, and one that
    aims to "agree" puts V^f as far from V* as CONSENSUS allows, with `extra` times φ on top. One that
    aims to "cancel" is as large as the gap between actions, and one that aims to "hide" adds no error.
    """

    rearrange: str
    shape: str
    aim: str
    size: Q = ZERO
    extra: Q = ZERO
    turns: int = 1
    only: slice = slice(None)
    """The observations of a state that have it."""
    cells: Callable[[int, int], Q] | None = None
    """The "free" shape, at each of those observations and each action."""


RESIDUALS = (
    Residual("", "shift", "survive"),
    Residual("", "spike", "survive"),  # on the greedy action alone, where the proofs lose their √K
    Residual("", "shift", "agree"),
    Residual("overtake", "shift", "hide"),  # the cheapest way to take a risk
    Residual("turn", "shift", "hide"),  # the right values on the wrong actions: CONSENSUS sees nothing
    Residual("", "shift", "agree"),
    Residual("", "noise", "survive"),
    Residual("", "noise", "stand out"),
    Residual("", "shift", "stand out"),
    Residual("", "seesaw", "survive"),
    Residual("", "free", "survive"),
    Residual("", "free", "stand out"),
    Residual("", "free", "cancel"),
    Residual("", "shift", "cancel"),
    Residual("", "other actions", "survive"),
    Residual("", "other actions", "cancel"),
    Residual("underrate", "shift", "hide"),  # a bad policy that knows its own value
)


class Rival(NamedTuple):
    """A regressor other than f*, given by its `residuals` at some states.

    If errors are `carried`, those below a state are passed up to it and make no Bellman error there.
    Among tied actions it prefers those that lead to its `home`. `misjudged` says, for a state, how far its
    estimates of the children will be off: errors of that much cost it no risk.
    """

    residuals: Mapping[int, Residual]
    home: int | None = None
    carried: bool = True
    misjudged: Mapping[int, Row] = {}


class Rivals:
    """Works out the rows of rivals. Errors are rounded to `digits`."""

    def __init__(self, dynamics: Dynamics, thresholds: Thresholds, gap: Q, digits: int, rng: Random) -> None:
        self.states, self.q_star = dynamics
        self.thresholds, self.gap, self.digits, self.rng = thresholds, gap, digits, rng
        # By how much an action is put ahead of one that it would tie with.
        self.lead = Q(10) ** (math.floor(math.log10(thresholds.phi)) - digits)

    def rows(self, rival: Rival) -> list[Row]:
        """List the rival's predictions at each observation."""
        rows: dict[int, Row] = {}
        drift = [ZERO] * len(self.states)  # V^f(s) − V*(s)
        homeward = {rival.home}
        for s, state in reversed(list(enumerate(self.states))):
            children = [move[0][0] for move in state.moves]
            own = [self.q_star[e.observation] for e in state.emissions]
            ahead = expected(state, drift) if rival.carried else []
            if any(ahead):
                own = [tuple(map(clipped, map(add, row, ahead))) for row in own]
            if not homeward.isdisjoint(children):
                homeward.add(s)
                own = [self._preferring([child in homeward for child in children], row) for row in own]
            if s in rival.residuals:
                own = self._with_residual(s, own, rival)
            for (x, p, *_), row in zip(state.emissions, own, strict=True):
                if rows.setdefault(x, row) is not self.q_star[x]:
                    drift[s] += p * (max(rows[x]) - max(self.q_star[x]))
        return [rows[x] for x in range(len(self.q_star))]

    def _preferring(self, preferred: Sequence[bool], row: Row) -> Row:
        """Break a tie for the best action in favour of those `preferred`."""
        top = max(compress(row, preferred))
        return tuple(
            clipped(q - self.lead) if q == top and not p else q for q, p in zip(row, preferred, strict=True)
        )

    def _with_residual(self, s: int, rows: list[Row], rival: Rival) -> list[Row]:
        state, misjudged = self.states[s], rival.misjudged.get(s)
        residual, chances = rival.residuals[s], [e.probability for e in state.emissions]
        affected = range(len(rows))[residual.only] or range(len(rows))
        rows = [
            new if j in affected else rows[j]
            for j, new in enumerate(self._rearranged(residual, rows, chances))
        ]
        if misjudged:
            rows = [tuple(map(add, row, misjudged)) for row in rows]
        errors = [
            self._shape(residual, row, j) if j in affected else [0] * len(row) for j, row in enumerate(rows)
        ]
        if residual.aim == "survive":
            square = _mean(chances, [Q(sum(d * d for d in row)) / len(row) for row in errors])
            longest = math.sqrt(self.thresholds.margin / float(square)) if square else 0
            step = short(float(residual.size) * longest, self.digits)
        elif residual.aim == "agree":
            eta, (_, epsilon_test, phi) = self.states[-1].level + 1 - state.level, self.thresholds
            wanted = short(
                float(residual.size) * max(0, epsilon_test(eta) + float(residual.extra * phi)), self.digits
            )
            true = [max(self.q_star[e.observation]) for e in state.emissions]
            step = wanted + _mean(chances, true) - _mean(chances, list(map(max, rows)))
            step /= sum(chances[j] for j in affected)
        else:
            largest = max(abs(Q(d)) for row in errors for d in row) or ONE
            step = residual.size * {"stand out": 1 / largest / 4, "cancel": self.gap}.get(residual.aim, ZERO)
        return [
            tuple(clipped(q + step * d) for q, d in zip(row, error, strict=True))
            for row, error in zip(rows, errors, strict=True)
        ]

    def _rearranged(self, residual: Residual, rows: list[Row], chances: Sequence[Q]) -> list[Row]:
        how, cut = residual.rearrange, -1 - (residual.turns - 1) % max(1, len(rows[0]) - 1)
        if how == "turn":
            return [row[cut:] + row[:cut] for row in rows]
        if how == "overtake":
            return list(map(self._overtaken, rows))
        if how == "underrate":
            return [tuple(q if q == min(row) else min(row) - self.lead for q in row) for row in rows]
        if how == "swing":  # far up and far down, so that the sample decides the estimate
            shifts = [Q(j % 2 * 2 - 1, 8 if residual.size > 0 else -8) for j in range(len(rows))]
        elif how == "reflect":  # and so that it moves f*'s estimate the other way
            shifts = [-2 * max(row) for row in rows]
        else:
            return rows
        level = _mean(chances, shifts)
        return [tuple(q + shift - level for q in row) for row, shift in zip(rows, shifts, strict=True)]

    def _overtaken(self, row: Row) -> Row:
        """Move the best and worst actions' values to their midpoint, with the worst just ahead."""
        worst, middle = row.index(min(row)), (max(row) + min(row)) / 2
        return tuple(middle + self.lead if a == worst else min(q, middle) for a, q in enumerate(row))

    def _shape(self, residual: Residual, row: Row, j: int) -> Sequence[int | Q]:
        shape, K = residual.shape, len(row)
        if shape == "noise":
            return [self.rng.randint(-9, 9) for _ in row]
        if residual.cells:
            return [residual.cells(j, a) for a in range(K)]
        if shape in ("spike", "other actions"):
            greedy = row.index(max(row))
            return [int((a == greedy) == (shape == "spike")) for a in range(K)]
        return [-1 if shape == "seesaw" and j % 2 else 1] * K


def _mean(chances: Sequence[Q], values: Sequence[Q]) -> Q:
    return sum((p * value for p, value in zip(chances, values, strict=True)), ZERO)
