"""The loop of `betting`: a strategy plays against the checker, and fixed bets take over if it fails."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from lsvee_checked.core.contract import contract
from lsvee_checked.errors import BudgetError
from lsvee_checked.learner.betting.checker import opening
from lsvee_checked.learner.betting.checks.rounds import BettingCall
from lsvee_checked.learner.betting.context import Bettor
from lsvee_checked.learner.betting.plans import position
from lsvee_checked.learner.betting.strategy import strategy
from lsvee_checked.learner.forms import STANDING
from lsvee_contracts.betting import Bets, Plan, Round, Standing
from lsvee_contracts.claims import betting as claims
from lsvee_contracts.claims.pseudocode import well_formed
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import MAX_ROUND, Fallback, S, first_delta


@contract(
    requires=[claims.alive, claims.fair],
    during={
        "step": [claims.handed_on],
        "new checker": [claims.delta_spent],
        "end of a stage": [claims.stage_event, claims.progress],
    },
    ensures=[well_formed, claims.unrefuted, claims.refutation, claims.stop, claims.optimal, claims.episodes],
    call=BettingCall,
    returns=STANDING,
)
def betting(run: Bettor, F: Survivors, epsilon: Q, delta: Q) -> Standing:
    """Settle the strategy's rounds until U − Lo ≤ ε, or until the data refute the class."""
    H, zeta = run.shape.H, run.settings.misspecification
    fallback = Fallback.of(H, _pairs(F, H), epsilon, delta, zeta)
    budget, memory = run.episodes + fallback.episodes, dict[Any, Any]()
    last = Round(opening(F, H, first_delta(delta)), [], {})
    while not last.standing.closed(epsilon) and run.episodes < budget:
        plan = strategy(position(run.shape, epsilon, zeta, fallback.accuracy, last, memory))
        if plan is None:
            break
        last = run.settle(last.standing, plan)
    standing = last.standing
    for _ in range(fallback.stages):
        if standing.closed(fallback.accuracy):
            break
        if run.episodes + fallback.n > run.max_episodes:  # Lo cannot rise before the second half
            raise BudgetError(
                f"the strategy left the gap open, and half a stage of fixed bets takes {fallback.n:,} "
                f"episodes, of which the limit leaves {run.max_episodes - run.episodes:,}. "
                f"With --max-episodes {budget + MAX_ROUND + fallback.episodes} they always finish"
            )
        standing = _stage(run, standing, fallback)
    return standing


def _stage(run: Bettor, old: Standing, fallback: Fallback) -> Standing:
    """With a new checker, find the most optimistic survivor. Then bet that it is too optimistic."""
    H, F, bet = run.shape.H, old.F, fallback.bet / S
    new = opening(F, H, fallback.delta)
    standing = replace(new, upper=old.upper, lower=old.lower, regressor=old.regressor)
    for n in _rounds(fallback.n):
        standing = run.settle(standing, Plan(F.first, n, on_start=[(0.5, bet)] * len(F.nodes(0)))).standing
        if standing.closed(fallback.accuracy):
            return standing
    f = F.through(0, min(standing.starts, key=standing.starts.__getitem__))
    bets = {h: Bets(np.tile([-bet, 0, 0], (len(F.pairs(h)[0]), 1))) for h in range(H)}
    for n in _rounds(fallback.n):
        standing = run.settle(standing, Plan(f, n, bets=bets, on_return=(0.5, bet))).standing
        if standing.closed(fallback.accuracy) or standing.F != F:
            break
    return standing


def _rounds(episodes: int) -> Iterator[int]:
    """Sizes that grow by half, and sum to `episodes`."""
    done = 0
    while done < episodes:
        yield (n := min(episodes - done, MAX_ROUND, 64 + done // 2))
        done += n


def _pairs(F: Survivors, H: int) -> int:
    """How many eliminations it takes, at most, to empty F."""
    return F.size if F.product is None else sum(len(F.pairs(h)[0]) for h in range(H))
