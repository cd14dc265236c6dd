"""The stateful test: subroutines in any order in one session, each fed what the others returned."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from lsvee_checked.errors import BudgetError
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.result import Violation
from lsvee_checked.verification.falsify.cases import Step
from lsvee_checked.verification.falsify.catalogue import Property
from lsvee_checked.verification.falsify.strategies.nested import settings
from lsvee_checked.verification.falsify.strategies.parts import paths
from lsvee_checked.verification.falsify.trial import Trial, Variant
from lsvee_checked.verification.falsify.verdicts import Verdict, cut_short, unbroken
from lsvee_contracts.protocol import Estimates, Path


class Interleaving(RuleBasedStateMachine):
    """Tells `observe` of each example once: when a call cuts it short, or else at its end."""

    def __init__(
        self, subject: Property, options: Options, variant: Variant, observe: Callable[[Trial, Verdict], None]
    ) -> None:
        super().__init__()
        self.subject, self.options, self.variant, self.observe = subject, options, variant, observe
        self.estimates: dict[Path, Estimates] = {}
        """The latest at each path. The survivors only shrink, so old estimates still cover them."""
        self.root_trained = self.running = False

    @initialize(data=st.data())
    def start(self, data: st.DataObject) -> None:
        self.trial = Trial(data.draw(settings(self.options, self.subject.style)), self.variant)
        self.shape = self.trial.case.problem.shape
        self.F, self.running = tuple(range(self.shape.N)), True

    @rule(data=st.data())
    def consensus(self, data: st.DataObject) -> None:
        self._call(Step("consensus", data.draw(paths(self.shape)), self.F))

    @rule(data=st.data())
    def td_elim(self, data: st.DataObject) -> None:
        path = data.draw(paths(self.shape))
        below = [(*path, a) for a in range(self.shape.K) if len(path) < self.shape.H - 1]
        for child in below:
            if child not in self.estimates:
                self._call(Step("consensus", child, self.F))
        if self.running:
            children = tuple(tuple(self.estimates[child][f] for f in self.F) for child in below)
            self._call(Step("td_elim", path, self.F, children=children or None))

    @rule(data=st.data())
    def dfs_learn(self, data: st.DataObject) -> None:
        path = data.draw(paths(self.shape))
        if self._call(Step("dfs_learn", path, self.F)) and not path:
            self.root_trained = True

    @precondition(lambda self: self.root_trained)
    @rule()
    def explore_on_demand(self) -> None:
        self._call(Step("explore_on_demand", F=self.F, v_star_estimate=self.estimates[()][self.F[0]]))

    def teardown(self) -> None:
        if self.running:
            self.observe(self.trial, unbroken(self.trial, self.subject))

    def _call(self, step: Step) -> Any:
        if not self.running:
            return None
        self.running = False
        try:
            returned = self.trial.perform(step)
        except (Violation, BudgetError) as error:
            self.observe(self.trial, cut_short(error))
            return None
        self.running, self.F = True, tuple(map(int, getattr(returned, "survivors", self.F)))
        if hasattr(returned, "estimates"):
            self.estimates[step.path] = returned.estimates
        return returned
