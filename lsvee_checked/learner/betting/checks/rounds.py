"""The loop of `betting` and its rounds, as their claims see them."""

from __future__ import annotations

from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from lsvee_checked.core.call import Call
from lsvee_checked.core.events import MOST_ELIMINATED, RoundTrace, Sample, Trace
from lsvee_checked.errors import UsageError
from lsvee_checked.learner.betting.checks import rules
from lsvee_checked.learner.betting.checks.books import SAME, Difference, MonitorBooks
from lsvee_checked.learner.betting.checks.played import Played, predictor
from lsvee_checked.learner.betting.checks.rules import UNIT, Stages
from lsvee_checked.learner.betting.checks.truth import Nearest
from lsvee_checked.learner.checks.subroutine import SHOWN
from lsvee_checked.truth.sets import Members
from lsvee_contracts.betting import FixedPlan, Round, Standing
from lsvee_contracts.claims.registry import HELD, Check
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ONE, ZERO, Q


class StandingCall(Call):
    """A call that takes and returns a standing. `before` and `after` are the monitor's copies."""

    shows = SHOWN
    loop: BettingCall
    before: MonitorBooks
    after: MonitorBooks
    current: MonitorBooks
    """What its last step left."""
    handed_on: Difference = SAME

    def take(self, standing: Standing, loop: BettingCall) -> None:
        self.loop, self.epsilon, self.delta = loop, loop.epsilon, standing.delta
        self.before = self.current = MonitorBooks.of(standing, self.context)
        self.given = self.before.members

    def hand_on(self, books: MonitorBooks) -> None:
        """Hold what a step is given, or what this call returns, to what the last step left."""
        self.handed_on = books.difference(self.current)
        self.reached("step")

    def returned(self, result: Any) -> None:
        standing = result.standing if isinstance(result, Round) else result
        self.result, self.after = result, MonitorBooks.of(standing, self.context)
        self.kept, self.regressor = self.after.members, self.after.regressor
        self.upper, self.lower = self.after.upper, self.after.lower

    def well_formed(self) -> Check | None:
        """No survivor at all is an answer, and the best policy need not be a survivor's."""
        F = self.kept.F
        if type(F) is not type(self.given.F) or (F and not self.kept.within(self.given)):
            return Check(False, witness="it returned a regressor that it was not given")
        if [level.shape for level in self.after.wealth] != [F.pairs(h)[0].shape for h in range(self.H)]:
            return Check(False, witness="it did not return one wealth for each pair")
        return HELD

    @property
    def f_star(self) -> int:
        return self.loop.nearest.f

    @property
    def v_star(self) -> Q:
        return self.context.known.optimal_value


@dataclass
class Stage:
    """A checker of the fallback. `totals` sums max f(x₁, ·) by first factor, over each half."""

    start: Members
    bet: Q
    n: int
    episodes: int = 0
    totals: list[Any] = field(default_factory=lambda: [0, 0])
    factor: int = 0
    eliminated: bool = False

    def add(self, call: SettleCall) -> None:
        if call.played is not None:
            values, counts = call.played.first_predictions()
            self.totals[self.episodes >= self.n] += (counts @ values).astype(object)
            self.episodes += call.episodes
            self.factor = self.start.F.factor(call.plan.regressor, 0)
            self.eliminated = not call.kept.same(self.start)

    @property
    def complete(self) -> bool:
        return self.episodes == 2 * self.n

    @property
    def means(self) -> list[Q]:
        return [Q(total[self.factor], self.n * UNIT) for total in self.totals]


class BettingCall(StandingCall):
    def accept(self, F: Survivors, epsilon: Q, delta: Q) -> None:
        self.loop, self.given, self.epsilon, self.delta = self, self.context.members(F), epsilon, delta
        self.zeta = self.context.settings.misspecification
        self.predict = predictor(self.context, self.given.F)
        self.fee = Q(rules.fee(self.zeta), UNIT)
        sizes = [len(self.given.F.pairs(h)[0]) for h in range(self.H)]
        pairs = sizes[0] if F.product is None else sum(sizes)
        self._stages = Stages.of(self.H, pairs, epsilon, delta, self.zeta)
        self.accuracy = self._stages.accuracy
        self.episode_bound = 4 * self._stages.n * pairs + rules.LONGEST_ROUND
        wealth = [np.zeros(size, object) for size in sizes]
        self.current = MonitorBooks(ZERO, self.given, wealth, F.first, ONE, ZERO, {}, {})
        self.spent = ZERO
        self.stage: Stage | None = None
        self.earned: dict[Hashable, Any] = {}
        """What the bets that the good events speak of have won under this checker, by the monitor's count."""

    def calling(self, child: Call) -> None:
        assert isinstance(child, SettleCall)
        books = child.before
        if not (books.starts or books.returns) and books.difference(self.current) != SAME:
            self._open(books)
        self.hand_on(books)

    def _open(self, books: MonitorBooks) -> None:
        self._end_stage()
        self.current, self.spent, self.earned = (
            self.current.reopened(books.delta),
            self.spent + books.delta,
            {},
        )
        self.reached("new checker")
        if books.delta == self._stages.delta:
            self.stage = Stage(books.members, self._stages.bet, self._stages.n)

    def _end_stage(self) -> None:
        if self.stage:
            self.reached("end of a stage")
        self.stage = None

    def called(self, child: Call) -> None:
        assert isinstance(child, SettleCall)
        self.current = child.after
        if self.stage:
            self.stage.add(child)
        child.rules.clear()  # they refer back to it, and a cycle would keep the round's arrays alive

    def finishing(self) -> None:
        self._end_stage()
        if not self.spent:
            self.current = self.current.reopened(self.after.delta)
        self.hand_on(self.after)

    @cached_property
    def nearest(self) -> Nearest:
        return Nearest(self.context.known, self.given.F)

    drift = property(lambda self: self.nearest.drift)
    misspecification = property(lambda self: self.nearest.distance)

    @property
    def gap(self) -> Q:
        """Of the last round, which `betting.standing` holds the result to."""
        return self.current.upper - self.current.lower

    @property
    def refuted(self) -> bool:
        return not self.kept.F or self.lower > self.upper


class SettleCall(StandingCall):
    played: Played | None = None

    def accept(self, standing: Standing, plan: FixedPlan) -> None:
        if not isinstance(self.parent, BettingCall):
            raise UsageError("only betting can call settle")
        self.take(standing, self.parent)
        seen = {id(bets.observations): bets.observations for bets in plan.bets.values()}  # these never change
        self.plan = deepcopy(plan, seen)
        self.taken: list[object] = []
        self.rules: list[RuleCall] = []

    def drew(self, sample: Sample) -> None:
        super().drew(sample)
        if sample.kind != "play":
            self.taken.append(sample.kind)
            return
        self.taken.append(
            (sample.regressor, {d: sum(episodes.values()) for d, episodes in sample.counts.items()})
        )
        self.played = self.played or Played(sample.counts, self.loop.predict)

    def trace(self) -> Trace:
        bets: Any = next((child for child in self.rules if child.name == "eliminate"), None)
        if not (self.sound and bets):
            return super().trace()
        threshold = float(bets.threshold)
        played = RoundTrace(self.context.episodes, self.plan.regressor, float(self.lower), float(self.upper))
        if self.knows_truth and self.f_star in bets.given:
            played = played._replace(f_star=self.f_star, f_star_wealth=float(bets.f_star_wealth))
        trace = super().trace()
        return trace._replace(
            survivors=self.kept.size,
            f_star_went=self.eliminated_f_star(),
            eliminated=bets.eliminated(MOST_ELIMINATED),
            margin=threshold,
            factors=self.factors_left(),
            round=played._replace(threshold=threshold, wealth=bets.richest()),
        )

    def calling(self, child: Call) -> None:
        assert isinstance(child, RuleCall)
        self.taken.append(child.name)
        self.hand_on(child.before)

    def called(self, child: Call) -> None:
        assert isinstance(child, RuleCall)
        self.current = child.after
        self.rules.append(child)

    def finishing(self) -> None:
        self.hand_on(self.after)

    @property
    def due(self) -> list[object]:
        bounds = ["bound_optimum", "bound_return"] if self.kept.F else []
        return [(self.plan.regressor, dict(self.plan.counts)), "eliminate", *bounds]


class RuleCall(StandingCall):
    """A call that settles one kind of bet. It is held to its round's own plan and episodes."""

    def accept(self, standing: Standing, plan: FixedPlan, **outcomes: object) -> None:
        if not isinstance(self.parent, SettleCall) or self.parent.played is None:
            raise UsageError(f"only settle can call {self.name}, and only once it has played")
        self.take(standing, self.parent.loop)
        self.plan, self.played = self.parent.plan, self.parent.played

    @cached_property
    def expected(self) -> MonitorBooks:
        raise NotImplementedError

    def earn(self, key: Hashable, won: Any) -> Any:
        """The monitor's total for a bet, with what it `won` in this round. No standing can sway it."""
        assert self.parent is not None
        last, total = self.loop.earned.get(key, (None, 0))
        if last != self.parent.number:
            self.loop.earned[key] = self.parent.number, total + np.array(won, object)
        return self.loop.earned[key][1]

    def differences(self) -> Difference:
        return self.after.difference(self.expected)
