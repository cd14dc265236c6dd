"""The checker's three rules, each worked out again from the round's plan and raw episodes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from lsvee_checked.learner.betting.checks.books import MonitorBooks
from lsvee_checked.learner.betting.checks.rounds import RuleCall
from lsvee_checked.learner.betting.checks.rules import (
    UNIT,
    accounts_won,
    added,
    evidence_needed,
    fee,
    lower_bound,
)
from lsvee_contracts.claims.registry import HELD, Check
from lsvee_contracts.exact import Q


class EliminateCall(RuleCall):
    @cached_property
    def wealth(self) -> list[Any]:
        """Of every pair that it was given."""
        wealth = list(self.before.wealth)
        for h, bets in self.plan.bets.items():
            wealth[h] = wealth[h] + self.played.won(h, self.given.F.layer(h), bets, fee(self.loop.zeta))
        return wealth

    @cached_property
    def _stayed(self) -> list[Any]:
        if self.kept is self.given:
            return [np.ones(len(level), bool) for level in self.wealth]
        return [self.given.kept_pairs(self.kept, h) for h in range(self.H)]

    @cached_property
    def expected(self) -> MonitorBooks:
        wealth = [level[stayed] for level, stayed in zip(self.wealth, self._stayed, strict=True)]
        return replace(self.before, members=self.kept, wealth=wealth)

    @property
    def threshold(self) -> Q:
        return Q(evidence_needed(self.delta, self.H), UNIT**2)

    def eliminated(self, most: int) -> tuple[tuple[int, float], ...]:
        """A regressor for each of the first pairs that reached the threshold, with that log wealth."""
        needed, found = evidence_needed(self.delta, self.H), dict[int, float]()
        for h, level in enumerate(self.wealth if self.kept is not self.given else ()):
            for e in np.flatnonzero(level >= needed)[: most - len(found)].tolist():
                found[self._through(h, e)] = level[e] / UNIT**2
        return tuple(found.items())

    def richest(self) -> tuple[tuple[int, int, float], ...]:
        """(regressor, level, log wealth) for the richest pair of the one in play, and of any survivor."""
        f = self.plan.regressor
        own, other = self._richest(self._pairs_of(f)), self._richest(self._stayed)
        found = [(f, *own)] if own and f in self.given else []
        found += [(self._through(*other[1:]), *other)] if other else []
        return tuple((g, h, wealth / UNIT**2) for g, wealth, h, _ in found)

    def _richest(self, among: list[Any]) -> tuple[int, int, int] | None:
        """The log wealth, level and place of one of the pairs that `among` marks."""
        places = [(h, np.flatnonzero(marks)) for h, marks in enumerate(among) if marks.any()]
        tops = [(h, int(es[self.wealth[h][es].argmax()])) for h, es in places]
        return max(((self.wealth[h][e], h, e) for h, e in tops), default=None)

    def _pairs_of(self, f: int) -> list[Any]:
        F = self.given.F
        pairs = enumerate(map(F.pairs, range(self.H)))
        return [(here == F.factor(f, h)) & (ahead == F.factor(f, h + 1)) for h, (here, ahead) in pairs]

    def _through(self, h: int, e: int) -> int:
        here, ahead = self.given.F.pairs(h)
        return self.given.F.through(h, int(here[e]), int(ahead[e]))

    @cached_property
    def f_star_wealth(self) -> Q:
        levels = zip(self.wealth, self.before.wealth, self._pairs_of(self.f_star), strict=True)
        return Q(max(self.earn("wealth", [(new[own] - old[own])[0] for new, old, own in levels])), UNIT**2)

    def decided_by(self, predicate: Callable[[bool, bool], Check]) -> Check:
        for h, (stayed, due) in enumerate(zip(self._stayed, self._on_a_path(), strict=True)):
            if (stayed != due).any():
                f = self._through(h, e := int(np.argmax(stayed != due)))
                what = f"its pair of level {h + 1} was {'kept' if stayed[e] else 'dropped'}"
                return predicate(bool(stayed[e]), bool(due[e]))._replace(regressors=(f,), witness=what)
        return HELD

    def _on_a_path(self) -> list[Any]:
        F, needed = self.given.F, evidence_needed(self.delta, self.H)
        stays = [level < needed for level in self.wealth]
        if F.product is None or all(level.all() for level in stays):
            return stays if F.product else [np.all(stays, axis=0)] * self.H
        for h in range(1, self.H):
            stays[h] &= np.isin(F.pairs(h)[0], F.pairs(h - 1)[1][stays[h - 1]])
        for h in reversed(range(self.H - 1)):
            stays[h] &= np.isin(F.pairs(h)[1], F.pairs(h + 1)[0][stays[h + 1]])
        return stays


class BoundOptimumCall(RuleCall):
    @cached_property
    def _won(self) -> dict[int, tuple[int, int]]:
        """The bets are on how far each first factor's prediction falls short of 1."""
        nodes, (values, counts) = self.given.F.nodes(0), self.played.first_predictions()
        centres, bets = self.plan.on_start[nodes].T
        won = accounts_won(UNIT - centres, bets, UNIT - values[:, nodes], counts)
        return dict(zip(nodes.tolist(), won, strict=True))

    @cached_property
    def expected(self) -> MonitorBooks:
        starts = {i: added(self.before.starts.get(i), won) for i, won in self._won.items()}
        upper = max(map(self._bound, starts.values())) + self.loop.zeta + Q(1, UNIT)
        return replace(self.before, starts=starts, upper=min(upper, self.before.upper))

    def _bound(self, account: tuple[int, int]) -> Q:
        return 1 - lower_bound(account, evidence_needed(self.delta, 1))

    @property
    def f_star_mean(self) -> Q:
        return self.loop.nearest.first_mean

    @property
    def f_star_bound(self) -> Q:
        return self._bound(self.earn("start", self._won[self.given.F.factor(self.f_star, 0)]))


class BoundReturnCall(RuleCall):
    @property
    def backed(self) -> bool:
        """Whether the plan bets on the return."""
        return self.plan.on_return[1] > 0

    @cached_property
    def _won(self) -> tuple[int, int]:
        centre, bet = np.array([self.plan.on_return]).T
        returns, counts = np.array(list(self.played.returns.items()), np.int64).reshape(-1, 2).T
        return accounts_won(centre, bet, returns[:, None], counts)[0]

    def _bound(self, account: tuple[int, int], opened: Iterable[Hashable]) -> Q:
        k = 1 + [f for f in opened if isinstance(f, int)].index(self.plan.regressor)
        return lower_bound(account, evidence_needed(self.delta, k * (k + 1)))

    @property
    def played_bound(self) -> Q:
        return self._bound(self.earn(self.plan.regressor, self._won), self.loop.earned)

    @property
    def played_value(self) -> Q:
        return self.context.model.policy_value(self.plan.regressor)

    @cached_property
    def expected(self) -> MonitorBooks:
        if not self.backed:
            return self.before
        f, before = self.plan.regressor, self.before
        accounts = {**before.returns, f: added(before.returns.get(f), self._won)}
        if (bound := self._bound(accounts[f], accounts)) <= before.lower:
            return replace(before, returns=accounts)
        return replace(before, returns=accounts, lower=bound, regressor=f)
