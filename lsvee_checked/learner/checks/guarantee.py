"""A whole run of LSVEE, as its claims see it. It may take V̂* from any survivor."""

from __future__ import annotations

from lsvee_checked.core.call import Call
from lsvee_checked.learner.checks.exploration import ExplorationCall
from lsvee_checked.learner.checks.rules import TightRules
from lsvee_checked.learner.checks.search import SearchCall
from lsvee_checked.learner.checks.subroutine import ListingCall
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import Q


class LsveeCall(ListingCall):
    search_share = Q(1, 2)

    def accept(self, F: Survivors, epsilon: Q, delta: Q) -> None:
        self.given, self.epsilon, self.delta = self.context.members(F), epsilon, delta
        self.phi, self.may_spend = self.rules.phi(epsilon), delta
        self._first_training, self._first_spent = self.context.calls.get("td_elim", 0), self.context.spent
        self._finished: list[Call] = []

    def calling(self, child: Call) -> None:
        due = ("dfs_learn", "explore_on_demand", "return")[min(2, len(self._finished))]
        if self.following and self.expect("next step", child.name, due):
            self.expect(f"ε and δ at {due}", (child.epsilon, child.delta), (self.epsilon, self.delta / 2))
            self.expect_survivors(due, child.given, self._finished[-1].kept if self._finished else self.given)
            self.expect(f"path at {due}", child.path or (), ())
        if isinstance(child, ExplorationCall):
            self.v_star_estimate = child.v_star_estimate
            if self.following and isinstance(search := self._finished[0], SearchCall):
                estimates = search.estimates
                assert estimates is not None
                found = child.v_star_estimate in map(estimates.of_factor, estimates.grouping.here.tolist())
                self.expect("estimate of V*", child.v_star_estimate, "a survivor's", found)
            self.reached("estimate of V*")

    def called(self, child: Call) -> None:
        self._finished[2:] = []
        self._finished.append(child)

    def expect_result(self) -> None:
        if self.expect("next step", "return", "a call", len(self._finished) == 2):
            self.expect("regressor at return", self.regressor, self._finished[1].regressor)
            self.expect_survivors("return", self.kept, self._finished[1].kept)

    @property
    def spent(self) -> Q:
        return self.context.spent - self._first_spent

    @property
    def trainings(self) -> int:
        return self.context.calls.get("td_elim", 0) - self._first_training

    @property
    def episode_bound(self) -> int:
        return self.rules.episode_bound(self.epsilon, self.delta)

    @property
    def call_bound(self) -> int:
        assert isinstance(self.rules, TightRules)
        return self.rules.call_bound(self.epsilon, self.delta / 2)
