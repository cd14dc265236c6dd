"""What a subroutine of `betting` can reach. The strategy gets none of it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import cast

from lsvee_checked.errors import UsageError
from lsvee_checked.learner.betting.earnings import Earnings
from lsvee_checked.learner.betting.plans import fix
from lsvee_checked.learner.betting.steps import Tabulator
from lsvee_checked.learner.context import Learner
from lsvee_contracts.betting import FixedPlan, Plan, Position, Round, Standing, Steps
from lsvee_contracts.classes.survivors import Listed, Survivors
from lsvee_contracts.episodes import Detour, EpisodeCounts, Episodic
from lsvee_contracts.exact import Q, rational


class Bettor(Learner):
    """The `run` of `betting`. Its `iterations` are rounds."""

    tabulator: Tabulator
    _earnings: Earnings

    def betting(self, F: Survivors, epsilon: Q, delta: Q) -> Standing:
        if isinstance(F := self.subset(F), Listed) and F.product is not None:
            raise UsageError("betting takes a product class as a trellis, not as a list of its regressors")
        self.tabulator, self._earnings = Tabulator(self.regressors, self.shape), Earnings()
        standing = self._call("betting", Standing, F, rational(epsilon), rational(delta))
        if not standing.refuted:
            self._earnings.hold_against(standing.upper)
        return standing

    def strategy(self, position: Position) -> Plan | None:
        plan: Plan | None = self._subroutines["strategy"](position)
        return plan

    def settle(self, standing: Standing, plan: Plan) -> Round:
        fixed = fix(plan, standing.F, self.shape, self.tabulator.numbered)
        played = self._call("settle", Round, standing, fixed)
        self._earnings.add(fixed.regressor, played.returns)
        self.survivors = played.standing.F
        return played

    def eliminate(self, standing: Standing, plan: FixedPlan, steps: list[Steps]) -> Standing:
        return self._call("eliminate", Standing, standing, plan, steps)

    def bound_optimum(self, standing: Standing, plan: FixedPlan, steps: list[Steps]) -> Standing:
        return self._call("bound_optimum", Standing, standing, plan, steps)

    def bound_return(self, standing: Standing, plan: FixedPlan, returns: Mapping[int, int]) -> Standing:
        return self._call("bound_return", Standing, standing, plan, returns)

    def play(self, f: int, counts: Mapping[Detour | None, int]) -> Mapping[Detour | None, EpisodeCounts]:
        """Whole episodes of π_f: `counts[d]` with each detour d, and `counts[None]` with none."""
        self._spend(sum(counts.values()))
        self.iterations += 1
        return cast(Episodic, self._environment).play(self.regressors.policy(f), counts)
