"""The monitor's record of a call, on symbolic numbers.

The monitor groups regressors by their values and screens them in floats. Symbolic numbers allow neither, so
each quantity that it finds that way is given here by its definition. The rest is inherited.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from numbers import Rational
from operator import index
from types import SimpleNamespace
from typing import Any

from lsvee_checked.learner.checks.consensus import ConsensusCall
from lsvee_checked.learner.checks.sampling import SamplingCall
from lsvee_checked.learner.checks.td_elim import TdElimCall
from lsvee_checked.verification.reals.numbers import Number, largest, never_negative
from lsvee_checked.verification.symbolic.calls.instance import Instance
from lsvee_contracts.claims import pseudocode
from lsvee_contracts.claims.registry import HELD, Check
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


class _Members(Listed):
    @property
    def F(self) -> Listed:
        return Listed(self, self.N)


class _SymbolicContext:
    """A run that has made this one call, and its model. Its ε and δ are free."""

    iterations, history = 0, ()

    def __init__(self, instance: Instance) -> None:
        self._instance, self.shape, self.settings, self.model = instance, instance.sizes.shape, self, self
        self.rules = instance.options.algorithm.rules(self.shape, instance.options)
        self.regressors = SimpleNamespace(predict=instance.table.__getitem__)
        self.episodes = sum(sample.n for sample in instance.samples)

    def policy_value(self, f: int) -> Any:
        """The actions below the root are all alike, so only the first one counts."""
        table, star = self._instance.table, self._instance.sizes.star
        return sum(p * table[x][star][greedy(table[x][f])] for x, p in self._instance.law.items())

    def __getattr__(self, name: str) -> Any:
        if name not in ("epsilon", "delta"):
            self._instance.explorer.give_up("it reads the call's problem, truth, decoders or settings")
        return self._instance.free(f"the run's {name}")


class _SymbolicCall(SamplingCall):
    context: Any
    given: Any
    kept: Any
    path, number, caller, finished, _starts = (), 1, None, True, (0, 0, 0)

    def __init__(self, instance: Instance, arguments: dict[str, Any], result: Any) -> None:
        self._instance, self._table, self._law = instance, instance.table, instance.law
        self.name, self.arguments, self.result = instance.subroutine, arguments, result
        self.context, self.parameters, self.samples = (
            _SymbolicContext(instance),
            instance.parameters,
            instance.samples,
        )
        self.rules, self.delta = self.context.rules, instance.parameters.delta
        self._all, self._star = Listed(range(instance.sizes.N), instance.sizes.N), instance.sizes.star
        first, estimates = result
        if self.name == "consensus":
            self.agreed, first = bool(first), self._all
        self._kept = Listed(
            tuple(map(index, sorted(first) if isinstance(first, set | frozenset) else first)), len(self._all)
        )
        self.given, self.kept = _Members(self._all, self._all.N), _Members(self._kept, self._all.N)
        self._estimates = {f: value for f, value in dict(estimates).items() if f in self._kept}
        if not all(isinstance(value, Number | Rational) for value in self._estimates.values()):
            instance.explorer.give_up("it returns an estimate that is not a rational")
        self.sample: dict[Any, Any] = {}
        for sample in self.samples:
            if sample.kind == ("observe" if self.name == "consensus" else "explore"):
                self.sample.update({o: self.sample.get(o, 0) + count for o, count in sample.counts.items()})

    def _each(self, function: Callable[[int], Any], F: Iterable[int] | None = None) -> _Values:
        return _Values({f: function(f) for f in (self._kept if F is None else F)})

    def _mean(self, function: Callable[[int], Any]) -> Any:
        return sum(p * function(x) for x, p in self._law.items())

    def _ahead(self, f: int, a: int) -> Any:
        return self._table[len(self._law) + a][f][0] if self._instance.children else 0

    def well_formed(self) -> Check:
        return pseudocode.well_formed(self._kept, self._all, len(self._estimates) == len(self._kept))

    @cached_property
    def f_star(self) -> int:
        copies = (f for f in (*self._kept, *self._all) if all(r[f] == r[self._star] for r in self._table))
        return int(next(copies))

    @cached_property
    def here(self) -> Any:
        q_star = [self._table[x][self._star] for x in self._law]
        v_star = self._mean(lambda x: largest(q_star[x]))
        return SimpleNamespace(
            support=list(self._law), chances=list(self._law.values()), q_star=q_star, v_star=v_star
        )

    @cached_property
    def values(self) -> Any:
        return self._each(lambda f: self._mean(lambda x: largest(self._table[x][f])))

    @cached_property
    def risks(self) -> Any:
        return self._each(lambda f: self.here.v_star - self.context.policy_value(f))

    @cached_property
    def bellman_errors(self) -> Any:
        def error(f: int, x: int) -> Any:
            a = greedy(self._table[x][f])
            return self._table[x][f][a] - self._instance.mean_rewards[x][a] - self._ahead(f, a)

        return self._each(lambda f: self._mean(lambda x: error(f, x)))

    @cached_property
    def estimates(self) -> Any:
        return self._each(lambda f: self._estimates[f] * ONE)

    @cached_property
    def sample_means(self) -> Any:
        seen = [(o[0] if isinstance(o, tuple) else o, count * ONE) for o, count in self.sample.items()]
        return self._each(lambda f: sum(count * largest(self._table[x][f]) for x, count in seen) / self.size)

    @property
    def returned_the_means(self) -> bool:
        return bool(self.estimates == self.sample_means)

    def estimates_and_means(self) -> Any:
        return self.estimates, self.sample_means


class _Consensus(_SymbolicCall, ConsensusCall):
    pass


class _TdElim(_SymbolicCall, TdElimCall):
    @cached_property
    def children(self) -> Any:
        return [_Values(enumerate(child)) for child in self._instance.children]

    @cached_property
    def child_values(self) -> Any:
        return [_Values({f: self._ahead(f, a) for f in self._all}) for a in range(self.K)]

    @cached_property
    def _forecasts(self) -> _Values:
        rows = self._table[: len(self._law)]
        return self._each(lambda f: forecasts([r[f] for r in rows], [c[f] for c in self.children]), self._all)

    @cached_property
    def sample_excess(self) -> Any:
        cells = [(x, a, r, count) for (x, a, r), count in self.sample.items()]
        losses = self._each(lambda f: total_loss(self._forecasts[f], cells) / self.size, self._all)
        return self._each(lambda f: losses[f] - losses[self._star], self._all)

    @cached_property
    def residuals(self) -> Any:
        instance, own, F = self._instance, self._forecasts, self._all
        star, cells = own[self._star], [(*o, p) for o, p in instance.outcomes([1] * self.K).items()]
        means = [
            (x, a, instance.mean_rewards[x][a], p / self.K)
            for x, p in self._law.items()
            for a in range(self.K)
        ]
        moments = self._each(lambda f: excess_moments(own[f], star, cells), F)
        return SimpleNamespace(
            mean=self._each(lambda f: moments[f].first, F),
            variance=self._each(lambda f: never_negative(moments[f].second - moments[f].first ** 2), F),
            error=self._each(lambda f: total_loss(own[f], means), F),
            identity=lambda holds: _first_false(holds(moments[f].first, own[f], star, means) for f in F),
        )

    def of_survivors(self, values: Any) -> Any:
        return self._each(values.__getitem__)

    def each_decision(self, predicate: Callable[..., Check]) -> Check:
        risks = self.sample_excess
        least = min(risks.values())
        return _first_false(predicate(f in self._kept, risks[f], least, self.margin) for f in self._all)

    def against_margin(self, survived: Check) -> Check:
        return survived

    def paths_kept(self) -> tuple[object, object]:
        return self._kept, self._kept  # a table has no factors to trim


def recorded(instance: Instance, arguments: dict[str, Any], result: Any) -> Any:
    return (_Consensus if instance.subroutine == "consensus" else _TdElim)(instance, arguments, result)
