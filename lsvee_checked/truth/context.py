"""What all calls of a run share: the monitor's own regressors, truth, formulas and counts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from lsvee_checked.errors import UsageError
from lsvee_checked.settings import Settings
from lsvee_checked.truth.floats import Floats
from lsvee_checked.truth.groups import PairGrouping
from lsvee_checked.truth.model import ExactModel
from lsvee_checked.truth.path_truth import PathTruth, merged
from lsvee_checked.truth.predictions import Predictions
from lsvee_checked.truth.sets import Members
from lsvee_checked.truth.values import Values, by_group
from lsvee_contracts.claims.registry import Unknown
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.episodes import Decoders
from lsvee_contracts.estimators import weighted_sum
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.model import Move
from lsvee_contracts.protocol import Observation, Path, Row, Shape
from lsvee_contracts.regressors import Regressors, greedy
from lsvee_contracts.truth import Truth

_RECENT_SETS = 16


class Context:
    """`truth` is None where there is no model. `rules` are an algorithm's own, for its checks alone."""

    def __init__(
        self,
        shape: Shape,
        regressors: Regressors,
        truth: Truth | None,
        settings: Settings,
        decoders: Callable[[], Decoders | None] = lambda: None,
        rules: Any = None,
    ) -> None:
        self.shape, self.regressors, self.truth, self.settings = shape, regressors, truth, settings
        self.decoders, self.rules = decoders, rules
        self.episodes = self.iterations = 0
        self.calls = defaultdict[str, int](int)
        self.history: list[Any] = []
        """The finished calls, if some claim may read them."""
        self.spent = self.allotted = ZERO
        """The failure probability given out so far: by an algorithm's own count, and to plain good events."""
        self.find = lru_cache(4096)(self._find)
        self.mixture = cache(self._mixture)
        self._members: dict[int, tuple[Survivors, Members]] = {}

    @classmethod
    def of_no_problem(cls) -> Context:
        return cls(Shape(0, 0, 0, 0), Regressors((), lambda x: ()), None, Settings())

    @cached_property
    def everyone(self) -> Survivors:
        return self.regressors.everyone()

    @cached_property
    def model(self) -> ExactModel:
        return ExactModel(self.known, self.decoders)

    @property
    def known(self) -> Truth:
        if self.truth is None:
            raise Unknown(Unknown.NO_MODEL)
        return self.truth

    def members(self, F: Survivors) -> Members:
        """The monitor's own copy of F."""
        if (found := self._members.get(id(F))) is None:
            if len(self._members) == _RECENT_SETS:
                del self._members[next(iter(self._members))]
            found = self._members[id(F)] = F, Members(F)
        return found[1]

    def _mixture(self, states: Move) -> PathTruth:
        return PathTruth(self.known, states, self.mixture)

    def _find(self, path: Path) -> PathTruth | None:
        H, K, _, _ = self.shape
        if len(path) >= H or any(a not in range(K) for a in path):
            raise UsageError(
                f"the path {path} names no state: a path has under {H} actions, each from 0 to {K - 1}"
            )
        if self.truth is None:
            return None
        here = self.mixture(merged(self.truth.problem.start))
        for a in path:
            here = here.children[a]
        return here

    def predictions(
        self, members: Members, level: int, observations: tuple[Observation, ...] = ()
    ) -> Predictions:
        """With no observations, all are in one group."""
        if (found := members.known.get((level, observations))) is None:
            found = Predictions(self.regressors, observations, members.F, level)
            if self.regressors.remember:
                if len(members.known) >= self.regressors.remember:
                    members.known.clear()
                members.known[level, observations] = found
        return found

    def values(self, at: PathTruth, members: Members) -> Values:
        """V^f(p, π_f)."""
        if (found := members.known.get(at)) is None:
            found = members.known[at] = self.predictions(members, at.level, at.support).mean(at.law)
        return found

    def _along_policy(self, at: PathTruth, members: Members, table: list[Row]) -> Values:
        """E[table[x][π_f(x)]]."""
        predictions = self.predictions(members, at.level, at.support)

        def exact(g: int) -> Q:
            chosen = (row[greedy(own)] for row, own in zip(table, predictions.exact[g], strict=True))
            mean: Q = weighted_sum(at.chances, chosen)
            return mean

        def rounded() -> Floats:
            cells = predictions.actions + at.K * np.arange(len(table))
            earned = Floats.of([value for row in table for value in row])
            return Floats(earned.array[cells], earned.size, earned.error).mean(list(map(float, at.chances)))

        return by_group(predictions.grouping, exact, rounded)

    def risks(self, at: PathTruth, members: Members) -> Values:
        """V*(p) − V^{f*}(p, π_f): the cost of one step by π_f."""
        if (found := members.known.get((at, "risks"))) is None:
            earned = self._along_policy(at, members, at.q_star)
            found = members.known[at, "risks"] = by_group(
                earned.grouping, lambda g: at.v_star - earned.numbers[g], lambda: at.v_star - earned.floats
            )
        return found

    def bellman_errors(self, at: PathTruth, members: Members) -> Values:
        """E[f(x, a) − r − V^f(p∘a)] with a = π_f(x)."""
        if (found := members.known.get((at, "bellman"))) is None:
            found = members.known[at, "bellman"] = self._bellman_errors(at, members)
        return found

    def _bellman_errors(self, at: PathTruth, members: Members) -> Values:
        own, values = self.predictions(members, at.level, at.support), self.values(at, members)
        earned = self._along_policy(at, members, at.mean_rewards)
        ahead = [self.values(child, members) for child in at.children]
        pairs = PairGrouping(own.grouping, [child.grouping for child in ahead])
        groups = own.grouping.of[pairs.here]

        def exact(g: int) -> Q:
            i, j = int(groups[g]), int(pairs.ahead[g])
            later = (ahead[greedy(row)].of_factor(j) for row in own.exact[i]) if ahead else ()
            error: Q = values.numbers[i] - earned.numbers[i] - weighted_sum(at.chances, later)
            return error

        def rounded() -> Floats:
            errors, chances = (values.floats - earned.floats).take(groups), list(map(float, at.chances))
            for a, child in enumerate(ahead):
                taken = Floats(own.actions == a, 1.0, 0.0).mean(chances)
                errors -= taken.take(groups) * child.floats.take(child.grouping.of[pairs.ahead])
            return errors

        return by_group(pairs, exact, rounded)
