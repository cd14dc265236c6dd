"""The true values of a problem, by backward induction. Notation as in Appendix B.

Values of regressors are worked out here one at a time, by their definitions. The monitor does the same for
all survivors at once, and is tested against this.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterable
from functools import cached_property, lru_cache
from operator import add, mul

import numpy as np

from lsvee_contracts.classes.survivors import Listed, Survivors
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Problem, State
from lsvee_contracts.protocol import Row
from lsvee_contracts.regressors import greedy
from lsvee_contracts.sums import total


def _next_value(state: State, action: int, values: list[Q]) -> Q:
    """The mean of `values` over Γ(s, a); 0 past level H."""
    if not state.moves:
        return ZERO
    return total(chance * values[target] for target, chance in state.moves[action])


class Truth:
    """Everything that the learner may not see. States and regressors go by their positions."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.regressors = problem.regressor_class()
        self.support = [tuple(e.observation for e in state.emissions) for state in problem.states]
        self.chances = [tuple(e.probability for e in state.emissions) for state in problem.states]
        self.v_star = [ZERO] * len(problem.states)
        """V*(s)."""
        self.q_star: list[tuple[Row, ...]] = [()] * len(problem.states)
        """Q*_s(x, ·) for each x in `support[s]`."""
        actions = range(len(problem.actions))
        self.mean_rewards = [
            [tuple(map(e.mean_reward, actions)) for e in s.emissions] for s in problem.states
        ]
        """E[r | s, x, ·] for each x in `support[s]`."""
        for s, state in reversed(list(enumerate(problem.states))):
            ahead = [_next_value(state, a, self.v_star) for a in actions]
            self.q_star[s] = tuple([tuple(map(add, means, ahead)) for means in self.mean_rewards[s]])
            self.v_star[s] = self.mean(s, tuple(map(max, self.q_star[s])))
        self.optimal_value = self._at_start(self.v_star)
        """V*."""
        self.state_at = lru_cache(4096)(problem.state_at)

    def mean(self, s: int, values: tuple[Q, ...]) -> Q:
        """E_{x ~ D_s} of one value for each x in `support[s]`."""
        return total(map(mul, self.chances[s], values))

    @property
    def optimal_return(self) -> Q:
        """V* in the environment's own units."""
        return self.problem.units.restore(self.optimal_value, self.problem.shape.H)

    @cached_property
    def q_star_rows(self) -> dict[int, Row]:
        """Q*(x, ·) at each observation that can occur, by the first state that emits it."""
        return {
            x: row
            for s in reversed(self.problem.reachable)
            for x, row in zip(self.support[s], self.q_star[s], strict=True)
        }

    @cached_property
    def _true_factors(self) -> list[list[int]]:
        """By level, the factors that equal Q*_s at every state that can occur. A table has one list."""
        problem, product = self.problem, self.regressors.product
        widths = (len(problem.regressors),) if product is None else product.widths
        candidates = [np.ones(width, dtype=bool) for width in widths]
        for s in problem.reachable if problem.shape.N else ():
            h = 0 if product is None else problem.states[s].level
            for x, row in zip(self.support[s], self.q_star[s], strict=True):
                candidates[h] &= problem.column(x).near(row, ZERO)
        return [np.flatnonzero(level).tolist() for level in candidates]

    @cached_property
    def f_star(self) -> int | None:
        """The first regressor that equals Q*, if any does."""
        true, product = self._true_factors, self.regressors.product
        if not all(true):
            return None
        return true[0][0] if product is None else product.regressor(level[0] for level in true)

    def f_star_in(self, F: Survivors) -> int | None:
        """Find the first member of F that equals Q*. A class may hold several copies, and any will do."""
        if self.f_star is None or self.f_star in F:
            return self.f_star
        if isinstance(F, Listed):
            levels = list(enumerate(map(set, self._true_factors)))
            return min((f for f in F if all(F.factor(f, h) in true for h, true in levels)), default=None)
        for h, true in enumerate(self._true_factors):
            F = F.keep(h, np.isin(F.pairs(h)[0], true))
        return F.first if F else None

    def row(self, f: int, x: int) -> Row:
        """f(x, ·)."""
        product = self.regressors.product
        return self.problem.table[x][f if product is None else product.factor(f, self.problem.levels[x])]

    def _at_start(self, values: list[Q]) -> Q:
        return total(chance * values[s] for s, chance in self.problem.start)

    def predicted(self, s: int, F: Iterable[int]) -> dict[int, Q]:
        """V^f(s, π_f) for each f in F."""
        return {f: self.mean(s, tuple(max(self.row(f, x)) for x in self.support[s])) for f in F}

    def risks(self, s: int, F: Iterable[int]) -> dict[int, Q]:
        """V*(s) − V^{f*}(s, π_f) for each f in F: the cost of one step by π_f."""
        rows = list(zip(self.support[s], self.q_star[s], strict=True))
        return {
            f: self.v_star[s] - self.mean(s, tuple(best[greedy(self.row(f, x))] for x, best in rows))
            for f in F
        }

    def bellman_errors(self, s: int, F: Collection[int]) -> dict[int, Q]:
        """E[f(x, a) − r(a) − V^f(Γ(s, a))] with a = π_f(x), for each f in F."""
        ahead = [self.predicted(child, F) for child in self.problem.children[s]]

        def error(e: Emission, f: int) -> Q:
            row = self.row(f, e.observation)
            a = greedy(row)
            return row[a] - e.mean_reward(a) - (ahead[a][f] if ahead else ZERO)

        return {f: self.mean(s, tuple(error(e, f) for e in self.problem.states[s].emissions)) for f in F}

    def policy_value(self, f: int) -> Q:
        """V(π_f), from the start."""
        return self._follow(f, Emission.mean_reward, absorbing=())

    def learned(self, F: Collection[int], bound: Callable[[int], object]) -> frozenset[int]:
        """L(F) of equation 12: states where every risk is at most `bound(η)`, with η actions left."""
        H, states = self.problem.shape.H, self.problem.states
        return frozenset(
            s
            for s in self.problem.reachable
            if max(self.risks(s, F).values()) <= bound(H - states[s].level)  # type: ignore[operator]
        )

    def escape_probability(self, f: int, inside: Container[int]) -> Q:
        """q of Lemma 8: the chance that π_f visits a state that is not `inside`."""
        outside = {s for s in self.problem.reachable if s not in inside}
        return self._follow(f, lambda emission, action: ZERO, absorbing=outside)

    def _follow(self, f: int, gain: Callable[[Emission, int], Q], absorbing: Container[int]) -> Q:
        """The expected total `gain` of π_f, where an `absorbing` state ends the episode with 1."""
        values = [ONE] * len(self.problem.states)
        for s in reversed(self.problem.reachable):
            if s not in absorbing:
                state = self.problem.states[s]
                steps = ((e, greedy(self.row(f, e.observation))) for e in state.emissions)
                values[s] = self.mean(s, tuple(gain(e, a) + _next_value(state, a, values) for e, a in steps))
        return self._at_start(values)
