"""The TD residuals of one call of TD-ELIM, for every pair of factors: Lemma 1's Y, and our Δ.

A regressor's *forecast* is f(x, a) − V̂^f(p∘a), its guess at the reward. Y is its squared miss less that
of `star`. Exact values come from those definitions, one group at a time. Floats come from expanding them
as polynomials in the child's estimate, so that the cost for each pair does not grow with the observations.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lsvee_checked.truth.floats import Floats
from lsvee_checked.truth.groups import PairGrouping
from lsvee_checked.truth.path_truth import PathTruth
from lsvee_checked.truth.predictions import Predictions
from lsvee_checked.truth.values import Values, by_group
from lsvee_contracts.claims.registry import HELD, Check, Unknown
from lsvee_contracts.estimators import Cell, Forecasts, Moments, excess_moments, forecasts, total_loss
from lsvee_contracts.exact import ZERO, Q, rational
from lsvee_contracts.lazy import once
from lsvee_contracts.protocol import TransitionCounts


class Residuals:
    """`star` is f*'s forecast. Where f* is gone or never was, Q* with exact child values stands in, and
    without a truth the first group's forecast.
    """

    def __init__(
        self,
        pairs: PairGrouping,
        own: Predictions,
        children: Sequence[Values],
        truth: PathTruth | None,
        f_star: int | None,
    ) -> None:
        self.pairs, self._own, self._children, self._truth = pairs, own, children, truth
        self._forecasts: dict[int, Forecasts] = {}
        self._moments: dict[int, Moments] = {}
        if f_star is None and truth:
            self.star: Forecasts = truth.ideal
        else:
            self.star = self.forecast(0 if f_star is None else pairs.group(f_star))

    def forecast(self, g: int) -> Forecasts:
        if g not in self._forecasts:
            own, here, ahead = self._own, self.pairs.here.item(g), self.pairs.ahead.item(g)
            rows = own.exact[own.grouping.of.item(here)]
            self._forecasts[g] = forecasts(rows, [child.of_factor(ahead) for child in self._children])
        return self._forecasts[g]

    @property
    def truth(self) -> PathTruth:
        if self._truth is None:
            raise Unknown(Unknown.NO_MODEL)
        return self._truth

    def cells(self, sample: TransitionCounts) -> list[Cell]:
        position = {x: i for i, x in enumerate(self._own.observations)}
        return [(position[x], a, r, count) for (x, a, r), count in sample.items()]

    def sample_excess(self, sample: TransitionCounts, n: int) -> Values:
        """Ȳ(f) = R̃(f) − R̃(`star`), in a sample of n."""
        cells: list[Cell] = []
        base = ZERO

        def exact(g: int) -> Q:
            nonlocal cells, base
            if (forecast := self.forecast(g)) is self.star:
                return ZERO
            if not cells:
                base = total_loss(self.star, cells := self.cells(sample))
            excess: Q = (total_loss(forecast, cells) - base) / n
            return excess

        def rounded() -> Floats:
            weight, miss = self._sums(self.cells(sample), 1)
            return self._total(self._from_star, None, 2 * miss, weight) * Q(1, n)

        return by_group(self.pairs, exact, rounded)

    def _exact_moments(self, g: int) -> Moments:
        if g not in self._moments:
            forecast, outcomes = self.forecast(g), self.truth.outcomes
            self._moments[g] = excess_moments(forecast, self.star, () if forecast is self.star else outcomes)
        return self._moments[g]

    @once
    def mean(self) -> Values:
        """E[Y]. With d the forecast less `star`, and m the miss of `star`, Y = d² + 2dm."""

        def rounded() -> Floats:
            weight, miss, _ = self._true_sums
            return self._total(self._from_star, None, 2 * miss, weight)

        return by_group(self.pairs, lambda g: rational(self._exact_moments(g).first), rounded)

    @once
    def variance(self) -> Values:
        def exact(g: int) -> Q:
            mean, square = self._exact_moments(g)
            variance: Q = square - mean * mean
            return variance

        def rounded() -> Floats:
            weight, miss, squared_miss = self._true_sums
            square = self._total(self._from_star, None, None, 4 * squared_miss, 4 * miss, weight)
            return square - self.mean.floats * self.mean.floats

        return by_group(self.pairs, exact, rounded)

    @once
    def error(self) -> Values:
        """E[Δ²], where Δ is the forecast less the mean reward."""
        truth = self.truth

        def rounded() -> Floats:
            weight = Floats.of([[[chance / truth.K] * truth.K for chance in truth.chances]])
            return self._total(self._own.floats - Floats.of(truth.mean_rewards), None, None, weight)

        return by_group(self.pairs, lambda g: total_loss(self.forecast(g), truth.mean_cells), rounded)

    def identity(self, predicate: Callable[..., Check]) -> Check:
        """Lemma 1's identity. One group shows it for all if the mean rewards are the `ideal` forecasts,
        since its two sides then have the same coefficients.
        """
        truth, count = self.truth, self.pairs.count
        for g in [count - 1] if truth.ideal == truth.mean_rewards else range(count):
            check = predicate(self.mean.numbers[g], self.forecast(g), self.star, truth.ideal_cells)
            if not check.holds:
                return check._replace(regressors=(self.pairs.regressor(g),))
        return HELD

    @once
    def _from_star(self) -> Floats:
        return self._own.floats - Floats.of(self.star)

    @once
    def _ahead(self) -> Floats:
        """−V̂^f(p∘a), by group of pairs and action."""
        return -Floats.columns([c.floats.take(c.grouping.of[self.pairs.ahead]) for c in self._children])

    @once
    def _true_sums(self) -> list[Floats]:
        return self._sums(self.truth.outcomes, 2)

    def _sums(self, cells: list[Cell], degree: int) -> list[Floats]:
        """By observation and action, the weighted sum of each power of the miss of `star`, from the 0th."""
        sums = [[[ZERO] * len(row) for row in self.star] for _ in range(degree + 1)]
        for x, a, reward, term in cells:
            miss = self.star[x][a] - reward
            for power in sums:
                power[x][a] += term
                term *= miss
        return [Floats.of([power]) for power in sums]

    def _total(self, offset: Floats, *coefficients: Floats | None) -> Floats:
        """Σ over x, a and k of coefficients[k]·(offset − V̂^f(p∘a))^k, by group of pairs. None is 0."""
        shifted, degree = list(coefficients), len(coefficients) - 1
        for lowest in range(degree):  # synthetic division, which leaves a polynomial in −V̂ alone
            for k in reversed(range(lowest, degree)):
                term, before = offset * shifted[k + 1], shifted[k]
                shifted[k] = term if before is None else before + term
        *lower, total = [coefficient.sum(1) for coefficient in shifted if coefficient is not None]
        groups = self._own.grouping.of[self.pairs.here]
        for coefficient in reversed(lower):
            total = total * self._ahead + coefficient.take(groups)
        return total.sum(1)
