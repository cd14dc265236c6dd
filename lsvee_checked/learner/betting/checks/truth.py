"""What the model says of the regressor nearest to Q*."""

from __future__ import annotations

from functools import cache, cached_property

from lsvee_checked.learner.betting.checks.rules import UNIT, rounded
from lsvee_contracts.assumptions import nearest
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.truth import Truth


class Nearest:
    """`f` is within `distance` of Q* everywhere. Means are of its rounded predictions."""

    def __init__(self, truth: Truth, F: Survivors) -> None:
        self._truth = truth
        self.distance, self.f = nearest(truth)
        if (copy := truth.f_star_in(F)) is not None:
            self.f = copy
        self._row = cache(lambda x: tuple(map(rounded, truth.row(self.f, x))))

    @cached_property
    def first_mean(self) -> Q:
        """E max f(x₁, ·)."""
        return sum((chance * self._target(0, s) for s, chance in self._truth.problem.start), ZERO) / UNIT

    @cached_property
    def drift(self) -> Q:
        """The largest |E D| at a state, observation and action."""
        problem, target, worst = self._truth.problem, cache(self._target), ZERO
        for state in map(problem.states.__getitem__, problem.reachable):
            for e in state.emissions:
                for a, said in enumerate(self._row(e.observation)):
                    mean = sum((p * target(rounded(r), s) for r, s, p in state.outcomes(e, a)), ZERO)
                    worst = max(worst, abs(mean - said))
        return worst / UNIT

    def _target(self, reward: int, s: int | None) -> Q:
        """E min(1, r + max f(x′, ·)), over what state s emits."""
        if s is None:
            return Q(reward)
        emissions = self._truth.problem.states[s].emissions
        return sum(
            (e.probability * min(UNIT, reward + max(self._row(e.observation))) for e in emissions), ZERO
        )
