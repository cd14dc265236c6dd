"""One symbolic call as the claims read it: each quantity from its definition, under the monitor's names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from numbers import Rational
from operator import index
from types import MappingProxyType, SimpleNamespace
from typing import Any

from lsvee_checked.core.facts import Facts
from lsvee_checked.learner.checks.rules import means_tail
from lsvee_checked.learner.checks.subroutine import SHOWN
from lsvee_checked.verification.symbolic.calls.instance import Instance
from lsvee_checked.verification.symbolic.calls.polynomials import Polynomial, largest, never_negative
from lsvee_contracts.claims import pseudocode
from lsvee_contracts.claims.registry import HELD, Check, Unknown
from lsvee_contracts.classes.survivors import Listed
from lsvee_contracts.estimators import excess_moments, forecasts, total_loss
from lsvee_contracts.exact import ONE
from lsvee_contracts.regressors import greedy


def _first_false(checks: Iterable[Check]) -> Check:
    return next((check for check in checks if not check.holds), HELD)


class _Values(dict[int, Any]):
    def extremes(self) -> Mapping[int, Any]:
        return self

    def every(self, predicate: Callable[..., Check], *arguments: Any) -> Check:
        return _first_false(
            predicate(value, *(a[f] if isinstance(a, _Values) else a for a in arguments))
            for f, value in self.items()
        )


class SymbolicView:
    alone, path, iterations, shows = True, (), 0, SHOWN
    regressor = upper = lower = v_star_estimate = None

    def __init__(self, instance: Instance, result: Any) -> None:
        self._instance, self._table, given = instance, instance.table, instance.parameters
        self._training, self._rules = (
            instance.subroutine == "td_elim",
            instance.options.algorithm.rules(instance.sizes.shape, instance.options),
        )
        self.H, self.K, self.M, self.N = instance.sizes.shape
        self.sqrt_k, self.sqrt_2k = self._rules.sqrt_k, self._rules.sqrt_2k
        self.parameters, self.phi, self.n, self.call_delta = given, given.phi, given.n, given.delta
        self.epsilon_test, self.tau1, self.margin = (
            getattr(given, n, None) for n in ("epsilon_test", "tau1", "margin")
        )
        self.child_bias, self.phi_squared, self.sample_size = (
            self.tau1,
            given.phi * given.phi,
            (given.n, given.needed),
        )
        self.F = self.given = Listed(range(self.N), self.N)
        self.law, self.samples = instance.law, tuple(instance.samples)
        self.episodes = sum(s.n for s in self.samples)
        first, estimates = result
        self.agreed = None if self._training else bool(first)
        members = (
            (sorted(first) if isinstance(first, set | frozenset) else first) if self._training else self.F
        )
        self.survivors = self.representatives = self.kept = Listed(tuple(map(index, members)), self.N)
        returned = dict(estimates)
        self.estimates = _Values({f: returned[f] for f in self.kept if f in returned})
        if not all(isinstance(value, Polynomial | Rational) for value in self.estimates.values()):
            instance.explorer.give_up("it returns an estimate that is not a rational")
        self.estimates.update({f: value * ONE for f, value in self.estimates.items()})
        self.sample: dict[Any, Any] = {}
        for s in self.samples:
            if s.kind == ("explore" if self._training else "observe"):
                self.sample.update({o: self.sample.get(o, 0) + count for o, count in s.counts.items()})

    def _each(self, function: Callable[[int], Any], F: Iterable[int] | None = None) -> _Values:
        return _Values({f: function(f) for f in (self.kept if F is None else F)})

    def _mean(self, function: Callable[[int], Any]) -> Any:
        return sum(p * function(x) for x, p in self.law.items())

    def _action(self, f: int, x: int) -> int:
        return greedy(self._table[x][f])

    def _ahead(self, f: int, a: int) -> Any:
        return self._table[len(self.law) + a][f][0] if self.H > 1 else 0

    def well_formed(self) -> Check:
        return pseudocode.well_formed(self.kept, self.F, len(self.estimates) == len(self.kept))

    # The arguments

    epsilon = property(lambda self: self._instance.free("epsilon"))
    delta = property(lambda self: self._instance.free("the run's delta"))
    predict = property(lambda self: self._table.__getitem__)

    @property
    def children(self) -> tuple[_Values, ...] | None:
        return tuple(_Values(enumerate(child)) for child in self._instance.children) or None

    # The truth

    @cached_property
    def f_star(self) -> int:
        return next(
            f for f in self.F if all(rows[f] == rows[self._instance.sizes.star] for rows in self._table)
        )

    def against_margin(self, survived: Check) -> Check:
        return survived

    @cached_property
    def q_star(self) -> dict[int, Any]:
        return {x: self._table[x][self._instance.sizes.star] for x in self.law}

    @cached_property
    def v_star(self) -> Any:
        return self._mean(lambda x: largest(self.q_star[x]))

    @cached_property
    def values(self) -> _Values:
        return self._each(lambda f: self._mean(lambda x: largest(self._table[x][f])))

    @cached_property
    def policy_values(self) -> _Values:
        return self._each(lambda f: self._mean(lambda x: self.q_star[x][self._action(f, x)]))

    @cached_property
    def risks(self) -> _Values:
        return self._each(lambda f: self.v_star - self.policy_values[f])

    @cached_property
    def bellman_errors(self) -> _Values:
        def error(f: int, x: int) -> Any:
            a = self._action(f, x)
            return self._table[x][f][a] - self._instance.mean_rewards[x][a] - self._ahead(f, a)

        return self._each(lambda f: self._mean(lambda x: error(f, x)))

    @property
    def child_values(self) -> tuple[_Values, ...] | None:
        actions = range(self.K * self._training)
        return tuple(_Values({f: self._ahead(f, a) for f in self.F}) for a in actions) or None

    @property
    def children_and_values(self) -> list[tuple[_Values, _Values]]:
        return list(zip(self.children or (), self.child_values or (), strict=True))

    # The sample

    @property
    def drawn(self) -> dict[object, Any]:
        drawn: Counter[object] = Counter()
        for s in self.samples:
            drawn[s.kind, s.path, *[s.weights] * (s.kind == "explore")] += s.n
        return dict(drawn)

    @cached_property
    def size(self) -> Any:
        if not self.sample:
            raise Unknown
        return sum(self.sample.values())

    @cached_property
    def sample_means(self) -> _Values:
        seen = [(o[0] if self._training else o, count * ONE) for o, count in self.sample.items()]
        return self._each(lambda f: sum(count * largest(self._table[x][f]) for x, count in seen) / self.size)

    @property
    def returned_the_means(self) -> bool:
        return self.estimates == self.sample_means

    def estimates_and_means(self) -> tuple[_Values, _Values]:
        return self.estimates, self.sample_means

    @property
    def tails(self) -> Any:
        if self._training:
            return self._rules.training_tails(self.parameters, self.size)
        return [means_tail(self.N, self.size, self.phi, self.call_delta)]

    # TD-ELIM's risks

    @property
    def rate(self) -> Any:
        return self.parameters.log_term / self.size

    @cached_property
    def _forecasts(self) -> _Values:
        rows = self._table[: len(self.law)]
        return self._each(
            lambda f: forecasts([r[f] for r in rows], [c[f] for c in self._instance.children]), self.F
        )

    @cached_property
    def sample_excess(self) -> _Values:
        cells = [(x, a, r, count) for (x, a, r), count in self.sample.items()]
        losses = self._each(lambda f: total_loss(self._forecasts[f], cells) / self.size, self.F)
        return self._each(lambda f: losses[f] - losses[self._instance.sizes.star], self.F)

    @cached_property
    def residuals(self) -> SimpleNamespace:
        instance, own = self._instance, self._forecasts
        star, cells = own[instance.sizes.star], [(*o, p) for o, p in instance.outcomes([1] * self.K).items()]
        means = [
            (x, a, instance.mean_rewards[x][a], p / self.K)
            for x, p in self.law.items()
            for a in range(self.K)
        ]
        moments = self._each(lambda f: excess_moments(own[f], star, cells), self.F)
        return SimpleNamespace(
            mean=self._each(lambda f: moments[f].first, self.F),
            variance=self._each(lambda f: never_negative(moments[f].second - moments[f].first ** 2), self.F),
            error=self._each(lambda f: total_loss(own[f], means), self.F),
            identity=lambda holds: _first_false(holds(moments[f].first, own[f], star, means) for f in self.F),
        )

    def of_survivors(self, values: _Values) -> _Values:
        return self._each(values.__getitem__)

    def each_decision(self, predicate: Callable[..., Check]) -> Check:
        risks = self.sample_excess
        least = min(risks.values())
        return _first_false(predicate(f in self.kept, risks[f], least, self.margin) for f in self.F)

    def paths_kept(self) -> tuple[object, object]:
        return self.kept, self.kept  # a table has no factors to trim

    def give_up(self, reason: str) -> None:
        self._instance.explorer.give_up(reason)


def _read_only(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_read_only, value))
    return MappingProxyType(value) if isinstance(value, dict) else value


class SymbolicFacts(Facts):
    """What a conjecture gets. It has the attributes that it has in a run, and no others."""

    def __getattr__(self, name: str) -> Any:
        view: Any = self._call
        if name not in dir(self):
            return super().__getattr__(name)
        if not hasattr(type(view), name) and name not in vars(view):
            view.give_up(f"it reads call.{name}")
        try:
            return _read_only(getattr(view, name))
        except Unknown:
            view.give_up(f"it reads call.{name} of a call that drew no sample")
