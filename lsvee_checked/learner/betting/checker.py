"""The checker. It alone eliminates and certifies, and what it says holds whatever the strategy does."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lsvee_checked.core.contract import contract
from lsvee_checked.learner.betting.arithmetic import largest_bets, places, total_gains, winnings
from lsvee_checked.learner.betting.checks.rounds import SettleCall
from lsvee_checked.learner.betting.checks.settlements import BoundOptimumCall, BoundReturnCall, EliminateCall
from lsvee_checked.learner.betting.context import Bettor
from lsvee_checked.learner.forms import ROUND, STANDING
from lsvee_contracts.betting import FixedPlan, Round, Standing, Steps
from lsvee_contracts.claims import betting as claims
from lsvee_contracts.claims.pseudocode import well_formed
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.schedules.betting import (
    Account,
    S,
    fee,
    largest_bet,
    lower_share,
    pair_share,
    threshold,
    upper_share,
)


def opening(F: Survivors, H: int, delta: Q) -> Standing:
    """A new checker: every pair has a wealth of 1, and all that is known is 0 ≤ V ≤ 1."""
    return Standing(delta, F, tuple(np.zeros(len(F.pairs(h)[0]), object) for h in range(H)), F.first)


@contract(
    during={"step": [claims.handed_on]},
    ensures=[well_formed, claims.one_round],
    call=SettleCall,
    returns=ROUND,
)
def settle(run: Bettor, standing: Standing, plan: FixedPlan) -> Round:
    """Play the episodes of a plan whose bets are fixed, and settle those bets."""
    episodes = run.detours(plan.regressor, plan.counts)
    steps, returns = run.tabulator.steps(standing.F, episodes), run.tabulator.returns(episodes.get(None, {}))
    standing = eliminate(run, standing, plan, steps)
    if standing.F:
        standing = bound_optimum(run, standing, plan, steps)
        standing = bound_return(run, standing, plan, returns)
    return Round(standing, steps, returns)


@contract(
    ensures=[well_formed, claims.wealth, claims.survivors, claims.wealth_event, claims.survival],
    call=EliminateCall,
    returns=STANDING,
)
def eliminate(run: Bettor, standing: Standing, plan: FixedPlan, steps: list[Steps]) -> Standing:
    """Settle the bets on TD errors, and drop each pair whose wealth has reached 3H/δ."""
    H, F, wealth = run.shape.H, standing.F, list(standing.wealth)
    for h, bets in plan.bets.items():
        last = np.zeros((1, F.layer(H).width), np.int64)
        ahead = steps[h + 1].values.max(axis=2) if h + 1 < H else last
        wealth[h] = wealth[h] + winnings(
            bets, F.pairs(h), steps[h], ahead, fee(run.settings.misspecification)
        )
    enough = threshold(pair_share(standing.delta, H))
    for h in plan.bets:
        F = F.keep(h, (wealth[h] < enough)[places(standing.F.layer(h), F.layer(h))])
    kept = tuple(wealth[h][places(standing.F.layer(h), F.layer(h))] for h in range(H))
    return replace(standing, F=F, wealth=kept)


@contract(
    ensures=[well_formed, claims.upper_rule, claims.upper_event, claims.upper],
    call=BoundOptimumCall,
    returns=STANDING,
)
def bound_optimum(run: Bettor, standing: Standing, plan: FixedPlan, steps: list[Steps]) -> Standing:
    """Settle the bets on first predictions. V* is at most the largest bound of a survivor, plus ζ."""
    first, nodes = steps[0], standing.F.nodes(0)
    counts = np.bincount(first.x, first.times).astype(np.int64)
    shortfalls = S - first.values.max(axis=2)[:, nodes]
    centres = S - plan.on_start[nodes, 0].clip(0, S)
    bets = plan.on_start[nodes, 1].clip(0, largest_bets(centres))
    gains, n, starts = total_gains(bets * (shortfalls - centres), counts), int(counts.sum()), {}
    for i, won, centre, bet in zip(nodes.tolist(), gains, centres.tolist(), bets.tolist(), strict=True):
        evidence, stake = standing.starts.get(i, Account())
        starts[i] = Account(evidence + won + n * bet * centre, stake + n * bet)
    alpha = upper_share(standing.delta)
    least = min((account.bound(alpha) for account in starts.values()), default=0)
    upper = ONE - least + Q(1, S) + run.settings.misspecification
    return replace(standing, starts=starts, upper=min(standing.upper, upper))


@contract(
    ensures=[well_formed, claims.lower_rule, claims.lower_event, claims.lower],
    call=BoundReturnCall,
    returns=STANDING,
)
def bound_return(run: Bettor, standing: Standing, plan: FixedPlan, returns: Mapping[int, int]) -> Standing:
    """Settle the bet on the policy's returns, and keep the policy with the best lower bound."""
    f, centre = plan.regressor, min(S, max(0, plan.on_return[0]))
    bet = min(plan.on_return[1], largest_bet(centre))
    if bet <= 0:
        return standing
    account = standing.returns.get(f, Account())
    for total, count in returns.items():
        account = account.after(centre, bet, total, count)
    accounts = {**standing.returns, f: account}
    lower = account.bound(lower_share(standing.delta, list(accounts).index(f) + 1))
    if lower > standing.lower:
        return replace(standing, returns=accounts, lower=lower, regressor=f)
    return replace(standing, returns=accounts)
