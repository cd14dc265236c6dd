"""What a subroutine of `betting` can reach. The strategy gets none of it."""

from __future__ import annotations

from itertools import pairwise

from lsvee_checked.core.run import Run
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.guard import guarding
from lsvee_checked.learner.betting.plans import fix
from lsvee_checked.learner.betting.steps import Tabulator
from lsvee_contracts.betting import Plan, Round, Standing
from lsvee_contracts.classes.survivors import Listed, Survivors
from lsvee_contracts.exact import Q, ceil, rational

MAX_PAIRS = 2_000_000
"""Each has a wealth, bets and forecasts, which LSVEE's pairs have not. docs/figures.md has the memory."""


class Bettor(Run):
    """The `run` of `betting`."""

    tabulator: Tabulator

    def prepare(self) -> None:
        (H, _, _, N), product = self.shape, self.regressors.product
        pairs = H * N if product is None else sum(m * n for m, n in pairwise([*product.widths, 1]))
        if pairs > MAX_PAIRS:
            what = "regressors × levels" if product is None else "pairs of factors"
            raise UsageError(f"{pairs:,} {what} are past betting's limit of {MAX_PAIRS:,}")
        self.survivors = self.everyone

    def start(self, entry: str, F: Survivors) -> Standing:
        """Even with no noise, a bound is about 1/n from its mean after n episodes."""
        if (least := ceil(1 / self.settings.epsilon)) > self.max_episodes:
            raise BudgetError(
                f"the betting schedule needs about {least:,} episodes or more here, and the limit is "
                f"{self.max_episodes:,}. Raise --max-episodes"
            )
        return self.betting(F, self.settings.epsilon, self.settings.delta)

    def betting(self, F: Survivors, epsilon: Q, delta: Q) -> Standing:
        if isinstance(F := self.subset(F), Listed) and F.product is not None:
            raise UsageError("betting takes a product class as a trellis, not as a list of its regressors")
        self.tabulator = Tabulator(self.regressors, self.shape)
        standing: Standing = self.call("betting", self, F, rational(epsilon), rational(delta))
        return standing

    def settle(self, standing: Standing, plan: Plan) -> Round:
        with guarding("the strategy's plan"):
            fixed = fix(plan, standing.F, self.shape, self.tabulator.numbered)
        played: Round = self.call("settle", self, standing, fixed)
        self.survivors = played.standing.F
        return played
