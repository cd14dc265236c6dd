"""The default strategy. Nothing here is trusted: a mistake in it costs episodes, and never the guarantee."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from lsvee_checked.core.contract import contract
from lsvee_checked.learner.betting.forecasts import Forecast
from lsvee_checked.learner.kelly import kelly
from lsvee_contracts.betting import Floats, Plan, Position
from lsvee_contracts.classes.survivors import Listed
from lsvee_contracts.schedules.betting import MAX_ROUND

FIRST_ROUND = 4
GROWTH = 0.25
"""A round has this share of the episodes that its policy has had, or `FIRST_ROUND` if that is more."""
DETOURS = 0.25
"""The share of detours, while the policy's returns fall short."""
PRIOR = 0.1
"""The sum of squares that every variance starts with."""
DOUBT = 1
"""How many standard errors of bad luck a policy's mean return is forgiven."""
LOYALTY = 0.2
"""How much more log wealth the policy in play may have against it than the best other."""
PATIENCE = 20
"""Where the gap may never close, it gives up after this many times ln(3H/δ)/max(ε, ζ)² episodes."""


@contract()
def strategy(position: Position) -> Plan | None:
    """Play the least refuted of the most optimistic survivors, for as long as its returns bear it out.

    Its contract is empty: the guarantee holds for every strategy.
    """
    if Optimist not in position.memory:
        position.memory[Optimist] = Optimist(position)
    optimist: Optimist = position.memory[Optimist]
    return optimist.move(position)


@dataclass
class SampleMoments:
    """Of draws of one quantity, or of one for each first factor."""

    n: int = 0
    total: Any = 0.0
    squares: Any = 0.0

    def add(self, values: Floats, counts: Any) -> None:
        self.n += int(counts.sum())
        self.total, self.squares = self.total + counts @ values, self.squares + counts @ values**2

    @property
    def mean(self) -> Any:
        return self.total / max(1, self.n)

    @property
    def variance(self) -> Any:
        return (np.maximum(0, self.squares - self.total * self.mean) + PRIOR) / (self.n + 1)


class Optimist:
    def __init__(self, position: Position) -> None:
        H = position.shape.H
        self.forecasts = [Forecast(position.F.layer(h), H) for h in range(H)]
        self.hopes, self.returns = SampleMoments(), defaultdict[int, SampleMoments](SampleMoments)
        """Of max f(x₁, ·), and of each policy's return."""
        self.f, self.played, self.backed = position.F.first, Counter[int](), Counter[int]()
        """The policy in play; how many episodes each has had, and how many with a bet on their return."""
        self.rng = np.random.default_rng(0)

    def move(self, position: Position) -> Plan | None:
        H, F, zeta = position.shape.H, position.F, position.misspecification
        if not position.steps:
            return Plan(self.f, FIRST_ROUND)
        self._learn(position)
        nodes = F.nodes(0)
        hopes, spreads = self.hopes.mean[nodes], self.hopes.variance[nodes]
        top, epsilon = hopes.max(), position.epsilon
        patience = PATIENCE * position.threshold / max(epsilon, zeta) ** 2
        if position.upper - position.lower <= position.accuracy and self.hopes.n > patience:
            return None
        if not self._bears_out(self.f, top - epsilon / 2):
            self._choose(position, hopes >= top - epsilon / 8)
        f, returns = self.f, self.returns[self.f]
        n = min(MAX_ROUND // 4, max(FIRST_ROUND, int(GROWTH * max(self.played[f], self.hopes.n / 100))))

        # Share what is left of ε between the two bounds, so that they close together.
        mean = (returns.total + top) / (returns.n + 1)
        room = np.clip(epsilon - zeta - (top - mean), epsilon / 2, epsilon)
        above = room * np.arange(1, 16) / 16
        _, upper_gain = kelly(above, spreads[hopes.argmax()], 1 - top - above)
        bets, lower_gain = kelly(room - above, returns.variance, mean - room + above)
        k, evidence = len(self.backed) + (f not in self.backed), np.log(3 / position.delta)
        upper_wait = evidence / upper_gain - self.hopes.n
        lower_wait = (evidence + np.log(k * (k + 1))) / lower_gain - self.backed[f]
        best = np.maximum(upper_wait, lower_wait).argmin()
        centres = np.minimum(1, hopes + above[best])
        on_start = np.stack([centres, kelly(above[best], spreads, 1 - centres)[0]], axis=1)

        promising = returns.n > 0 and self._bears_out(f, top - epsilon)
        if promising:  # the gap may be about to close
            n = max(FIRST_ROUND, n // 2)
        strays = (
            0 if self._bears_out(f, top - epsilon / 2) and returns.n else self.rng.binomial(n - 1, DETOURS)
        )
        levels, actions = self.rng.integers([H, position.shape.K], size=(strays, 2)).T.tolist()
        self.played[f] += n
        # A class that is only close may have no policy that earns what it predicts.
        acceptable = zeta > 0 and self._bears_out(f, top - position.accuracy)
        if promising or acceptable or f in self.backed:
            self.backed[f] += n - strays
        return Plan(
            f,
            n - strays,
            Counter(zip(levels, actions, strict=True)),
            {h: forecast.bets(2 * zeta) for h, forecast in enumerate(self.forecasts)},
            on_start,
            (mean - room + above[best], bets[best] if f in self.backed else 0),
        )

    def _learn(self, position: Position) -> None:
        steps, F, H = position.steps, position.F, position.shape.H
        best = [level.values.max(axis=2) for level in steps] + [np.zeros((1, F.layer(H).width))]
        for h, forecast in enumerate(self.forecasts):
            forecast.narrow(F.layer(h))
            forecast.learn(steps[h], best[h + 1])
        self.hopes.add(best[0][steps[0].x], steps[0].times)
        self.returns[self.f].add(np.array([*position.returns]), np.array([*position.returns.values()]))

    def _bears_out(self, f: int, value: float) -> bool:
        """Whether π_f may yet be worth `value`."""
        returns = self.returns[f]
        return bool(returns.n and returns.mean + DOUBT * np.sqrt(returns.variance / returns.n) >= value)

    def _choose(self, position: Position, optimistic: Any) -> None:
        """Find the path from an `optimistic` first factor that has the least wealth against it."""
        F, H = position.F, position.shape.H
        against = [np.maximum(wealth, 0) for wealth in position.wealth]
        for h, (here, ahead) in enumerate(map(F.pairs, range(H))):
            against[h][(here == F.factor(self.f, h)) & (ahead == F.factor(self.f, h + 1))] -= LOYALTY / H
        if isinstance(F, Listed):
            allowed = np.isin(F.pairs(0)[0], F.nodes(0)[optimistic])
            f = F[int(np.where(allowed, np.sum(against, axis=0), np.inf).argmin())]
        else:
            onward, through = np.zeros(1), []
            for h in reversed(range(H)):
                through.append(against[h] + onward[F.pairs(h)[1]])
                onward = np.full(F.layer(h).width, np.inf)
                np.minimum.at(onward, F.pairs(h)[0], through[-1])
            choice = [int(F.nodes(0)[optimistic][onward[F.nodes(0)[optimistic]].argmin()])]
            for h, costs in enumerate(reversed(through)):
                here, ahead = F.pairs(h)
                choice.append(int(ahead[np.where(here == choice[-1], costs, np.inf).argmin()]))
            f = F.product.regressor(choice)
        if f != self.f:
            self.f = f
            for forecast in self.forecasts:
                forecast.fade(0.5)
