"""The TD residuals of one call of TD-ELIM, for every pair of factors: Lemma 1's Y, and our Δ.

A regressor's *forecast* is f(x, a) − V̂^f(p∘a), its guess at the reward. Y is its squared miss less that
of `star`. Exact values come from those definitions, one group at a time. Floats come from expanding them
as polynomials in the child's estimate, so that the cost for each pair does not grow with the observations.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from lsvee_checked.truth.floats import Floats
from lsvee_checked.truth.path_truth import PathTruth
from lsvee_checked.truth.predictions import Predictions
from lsvee_checked.truth.values import PairGrouping, Values
from lsvee_contracts.claims.registry import HELD, Check, Unknown
from lsvee_contracts.estimators import Cell, Forecasts, Moments, excess_moments, forecasts, total_loss
from lsvee_contracts.exact import ONE, ZERO, Q, rational


class Residuals:
    """`star` is f*'s forecast. Where f* is gone or never was, Q* with exact child values stands in, and
    without a truth the first group's forecast.
    """

    def __init__(
        self, own: Predictions, children: Sequence[Values], truth: PathTruth | None, f_star: int | None
    ) -> None:
        self._own, self._children, self._truth = own, children, truth
        F, level = own.grouping.F, own.grouping.level
        self.pairs = PairGrouping(F, level, own.grouping, [child.grouping for child in children])
        self._groups = own.grouping.of[self.pairs.here]
        self._forecasts: dict[int, Forecasts] = {}
        self._moments: dict[int, Moments] = {}
        if f_star is None and truth:
            self.star: Forecasts = truth.ideal
        else:
            self.star = self.forecast(0 if f_star is None else self.pairs.group(f_star))

    def forecast(self, g: int) -> Forecasts:
        if g not in self._forecasts:
            ahead = [child.of_factor(self.pairs.ahead[g]) for child in self._children]
            self._forecasts[g] = forecasts(self._own.exact(self._groups[g]), ahead)
        return self._forecasts[g]

    @property
    def truth(self) -> PathTruth:
        if self._truth is None:
            raise Unknown(Unknown.NO_MODEL)
        return self._truth

    def sample_excess(self, cells: list[Cell], n: int) -> Values:
        """Ȳ(f) = R̃(f) − R̃(`star`), from a sample's cells."""
        base = lru_cache(1)(lambda: total_loss(self.star, cells))

        def exact(g: int) -> Q:
            forecast = self.forecast(g)
            return ZERO if forecast is self.star else (total_loss(forecast, cells) - base()) / n

        def rounded() -> Floats:
            weight, miss = self._sums(cells, [count / n for _, _, _, count in cells], 1)
            return self._total(self._from_star, None, 2 * miss, weight)

        return Values(self.pairs, exact, rounded)

    def _exact_moments(self, g: int) -> Moments:
        if g not in self._moments:
            self._moments[g] = excess_moments(self.forecast(g), self.star, self.truth.outcomes)
        return self._moments[g]

    @cached_property
    def mean(self) -> Values:
        """E[Y]. With d the forecast less `star`, and m the miss of `star`, Y = d² + 2dm."""

        def rounded() -> Floats:
            weight, miss, _ = self._true_sums
            return self._total(self._from_star, None, 2 * miss, weight)

        return Values(self.pairs, lambda g: rational(self._exact_moments(g).first), rounded)

    @cached_property
    def variance(self) -> Values:
        def exact(g: int) -> Q:
            mean, square = self._exact_moments(g)
            variance: Q = square - mean * mean
            return variance

        def rounded() -> Floats:
            weight, miss, squared_miss = self._true_sums
            square = self._total(self._from_star, None, None, 4 * squared_miss, 4 * miss, weight)
            return square - self.mean.floats * self.mean.floats

        return Values(self.pairs, exact, rounded)

    @cached_property
    def error(self) -> Values:
        """E[Δ²], where Δ is the forecast less the mean reward."""
        truth = self.truth

        def rounded() -> Floats:
            weight = Floats.of([[[chance / truth.K] * truth.K for chance in truth.chances]])
            return self._total(self._rows - Floats.of(truth.mean_rewards), None, None, weight)

        return Values(self.pairs, lambda g: total_loss(self.forecast(g), truth.mean_cells), rounded)

    def identity(self, predicate: Callable[..., Check]) -> Check:
        """Lemma 1's identity, for one group in full and for all by its coefficients."""
        truth, g = self.truth, self.pairs.count - 1
        check = predicate(self.mean.exact(g), self.forecast(g), self.star, truth.cells(truth.ideal))
        if check.holds and predicate not in truth.identities:
            truth.identities[predicate] = _identity_by_terms(truth, predicate)
        if check.holds and not truth.identities[predicate]:
            for g in range(self.pairs.count):
                check = predicate(self.mean.exact(g), self.forecast(g), self.star, truth.cells(truth.ideal))
                if not check.holds:
                    break
        return HELD if check.holds else check._replace(regressors=(self.pairs.regressor(g),))

    @cached_property
    def _rows(self) -> Floats:
        return self._own.rows.floats[self._own.labels]

    @cached_property
    def _star(self) -> Floats:
        return Floats.of(self.star)

    @cached_property
    def _from_star(self) -> Floats:
        return self._rows - self._star

    @cached_property
    def _ahead(self) -> Floats:
        """−V̂^f(p∘a), by group of pairs and action."""
        return -Floats.columns([c.floats[c.grouping.of[self.pairs.ahead]] for c in self._children])

    @cached_property
    def _true_sums(self) -> list[Floats]:
        outcomes = self.truth.outcomes
        return self._sums(outcomes, [float(chance) for _, _, _, chance in outcomes], 2)

    def _sums(self, cells: list[Cell], weights: list[float], degree: int) -> list[Floats]:
        """By observation and action, the weighted sum of each power of the miss of `star`, from the 0th."""
        x, a, rewards, _ = zip(*cells, strict=True)
        X, K = self._star.array.shape
        bins = np.array(x) * K + a
        miss = self._star[x, a] - Floats.of(rewards)
        powers = [Floats(1.0, 1.0, 0.0), miss, miss * miss][: degree + 1]
        return [power.binned(bins, weights, (1, X, K)) for power in powers]

    def _total(self, offset: Floats, *coefficients: Floats | None) -> Floats:
        """Σ over x, a and k of coefficients[k]·(offset − V̂^f(p∘a))^k, by group of pairs. None is 0."""
        shifted, degree = list(coefficients), len(coefficients) - 1
        for lowest in range(degree):  # synthetic division, which leaves a polynomial in −V̂ alone
            for k in reversed(range(lowest, degree)):
                term, before = offset * shifted[k + 1], shifted[k]
                shifted[k] = term if before is None else before + term
        *lower, total = [coefficient.sum(1) for coefficient in shifted if coefficient is not None]
        for coefficient in reversed(lower):
            total = total * self._ahead + coefficient[self._groups]
        return total.sum(1)


def _identity_by_terms(truth: PathTruth, predicate: Callable[..., Check]) -> bool:
    """Both sides of Lemma 1 are sums over (x, a) of q(forecast) − q(star), with q a quadratic. So they agree
    for every forecast if each term agrees at two.
    """
    outcomes: dict[tuple[int, int], list[Cell]] = {}
    for x, a, reward, chance in truth.outcomes:
        outcomes.setdefault((x, a), []).append((0, 0, reward, chance))
    return all(
        predicate(
            excess_moments(trial, [[ZERO]], outcomes[x, a]).first, trial, [[ZERO]], [(0, 0, r, p)]
        ).holds
        for x, a, r, p in truth.cells(truth.ideal)
        for trial in ([[ONE]], [[-ONE]])
    )
