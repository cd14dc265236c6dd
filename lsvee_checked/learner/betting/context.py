"""What a subroutine of `betting` can reach. The strategy gets none of it."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import cast

from lsvee_checked.errors import UsageError
from lsvee_checked.guard import guarding
from lsvee_checked.learner.betting.plans import fix
from lsvee_checked.learner.betting.steps import Tabulator
from lsvee_checked.learner.context import Learner
from lsvee_contracts.betting import FixedPlan, Plan, Position, Round, Standing, Steps
from lsvee_contracts.classes.survivors import Listed, Survivors
from lsvee_contracts.episodes import Detour, EpisodeCounts, Episodic
from lsvee_contracts.exact import Q, rational
from lsvee_contracts.schedules.betting import S

MAX_PAIRS = 2_000_000
"""Each has a wealth, bets and forecasts, which LSVEE's pairs have not. docs/figures.md has the memory."""


class Bettor(Learner):
    """The `run` of `betting`. Its `iterations` are rounds."""

    tabulator: Tabulator

    def __post_init__(self) -> None:
        (H, _, _, N), product = self.schedule.shape, self.regressors.product
        pairs = H * N if product is None else sum(m * n for m, n in pairwise([*product.widths, 1]))
        if pairs > MAX_PAIRS:
            what = "regressors × levels" if product is None else "pairs of factors"
            raise UsageError(f"{pairs:,} {what} are past betting's limit of {MAX_PAIRS:,}")
        super().__post_init__()

    def betting(self, F: Survivors, epsilon: Q, delta: Q) -> Standing:
        if isinstance(F := self.subset(F), Listed) and F.product is not None:
            raise UsageError("betting takes a product class as a trellis, not as a list of its regressors")
        self.tabulator = Tabulator(self.regressors, self.shape)
        return self._call("betting", Standing, F, rational(epsilon), rational(delta))

    def strategy(self, position: Position) -> Plan | None:
        plan: Plan | None = self._subroutines["strategy"](position)
        return plan

    def settle(self, standing: Standing, plan: Plan) -> Round:
        with guarding("the strategy's plan"):
            fixed = fix(plan, standing.F, self.shape, self.tabulator.numbered)
        played = self._call("settle", Round, standing, fixed)
        total = sum(value * n for value, n in played.returns.items())
        self.earned.append((fixed.regressor, sum(played.returns.values()), Q(total, S)))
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
