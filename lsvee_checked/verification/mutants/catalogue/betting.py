"""Bugs in the checker and the loop of `betting`. The strategy is free, so none is planted there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lsvee_checked.learner import betting
from lsvee_checked.learner.betting.context import Bettor
from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Group, changed
from lsvee_contracts.betting import FixedPlan, Plan, Round, Standing, Steps
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import Account, S

mutant = Group("betting", "betting")


@mutant("betting.wealth", "betting.survival", of="eliminate")
def bets_after_the_outcome(run: Bettor, standing: Standing, plan: FixedPlan, steps: list[Steps]) -> Any:
    """Each level's bet is chosen once its rewards have been seen."""
    bets = {}
    for h, level in plan.bets.items():
        surprise = steps[h].reward - steps[h].values[steps[h].x, standing.F.nodes(h)[-1], steps[h].action]
        weights = np.tile([S * np.sign(surprise @ steps[h].times), 0, 0], (len(level.weights), 1))
        bets[h] = level._replace(weights=weights, cells={})
    return betting.eliminate(run, standing, plan._replace(bets=bets), steps)


@mutant("betting.wealth", of="eliminate")
def losses_forgiven(run: Bettor, standing: Standing, plan: FixedPlan, steps: list[Steps]) -> Any:
    """A log wealth below 0 is set back to 0."""
    after = betting.eliminate(run, standing, plan, steps)
    return replace(after, wealth=tuple(np.maximum(level, 0) for level in after.wealth))


@mutant("betting.wealth", "betting.survival", of="eliminate")
def reward_left_out(run: Bettor, standing: Standing, plan: FixedPlan, steps: list[Steps]) -> Any:
    """The residual leaves out the reward."""
    return betting.eliminate(run, standing, plan, [s._replace(reward=0 * s.reward) for s in steps])


@mutant("betting.wealth", of="eliminate")
def repeats_count_once(run: Bettor, standing: Standing, plan: FixedPlan, steps: list[Steps]) -> Any:
    """A step that came up several times is settled once."""
    return betting.eliminate(run, standing, plan, [s._replace(times=np.sign(s.times)) for s in steps])


@mutant("betting.survivors", of="eliminate")
def no_union_over_levels(run: Bettor, standing: Standing, plan: FixedPlan, steps: list[Steps]) -> Any:
    """A pair goes at a wealth of 3/δ, and not 3H/δ."""
    after = betting.eliminate(run, replace(standing, delta=standing.delta * run.shape.H), plan, steps)
    return replace(after, delta=standing.delta)


@mutant("betting.upper_rule", "betting.upper", of="bound_optimum")
def upper_is_the_mean(run: Bettor, standing: Standing, plan: FixedPlan, steps: list[Steps]) -> Any:
    """U is the round's largest mean prediction, with no allowance for chance."""
    first = steps[0]
    totals = first.times @ first.values.max(axis=2)[first.x]
    upper = Q(int(totals[standing.F.nodes(0)].max()), S * int(first.times.sum()))
    return replace(betting.bound_optimum(run, standing, plan, steps), upper=min(upper, standing.upper))


@mutant("betting.lower_rule", of="bound_return")
def every_policy_is_the_first(
    run: Bettor, standing: Standing, plan: FixedPlan, returns: Mapping[int, int]
) -> Any:
    """Only the account of the policy in play is kept, so each takes the first one's share of δ."""
    own = {f: account for f, account in standing.returns.items() if f == plan.regressor}
    return betting.bound_return(run, replace(standing, returns=own), plan, returns)


@mutant("betting.lower_rule", "betting.lower", of="bound_return")
def keeps_the_first_policy(
    run: Bettor, standing: Standing, plan: FixedPlan, returns: Mapping[int, int]
) -> Any:
    """A better bound is kept, and its policy is not."""
    return replace(betting.bound_return(run, standing, plan, returns), regressor=standing.regressor)


@mutant("betting.lower_rule", of="bound_return")
def zero_returns_dropped(run: Bettor, standing: Standing, plan: FixedPlan, returns: Mapping[int, int]) -> Any:
    """Episodes that earned nothing are left out."""
    return betting.bound_return(run, standing, plan, {total: n for total, n in returns.items() if total})


@mutant("betting.standing", of="settle")
def best_of_two(run: Bettor, standing: Standing, plan: FixedPlan) -> Any:
    """A round is played twice, and the one with the higher Lo is kept."""
    first, second = betting.settle(run, standing, plan), betting.settle(run, standing, plan)
    return max(first, second, key=lambda played: played.standing.lower)


@mutant("betting.lower_rule", of="settle")
def detours_count_as_returns(run: Bettor, standing: Standing, plan: FixedPlan) -> Any:
    """Episodes with a detour count towards the policy's return."""

    def play(f: int, counts: Any) -> Any:
        played = run.detours(f, counts)
        return {None: sum(map(Counter, played.values()), Counter[Any]())}

    return betting.settle(changed(run, detours=play), standing, plan)


@mutant("betting.standing")
def accounts_reset(run: Bettor, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """An account that has lost money is opened again for nothing."""

    def settle(standing: Standing, plan: Plan) -> Round:
        losing = [f for f, account in standing.returns.items() if not account.bound(delta)]
        return run.settle(
            replace(standing, returns={**standing.returns, **dict.fromkeys(losing, Account())}), plan
        )

    return betting.betting(changed(run, settle=settle), F, epsilon, delta)


@mutant("betting.delta", "betting.delta")
def delta_for_each_rule(run: Bettor, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """Each of the three rules gets the whole of δ."""
    return betting.betting(run, F, epsilon, 3 * delta)


@mutant("betting.stop", "betting.stop")
def stops_at_twice_epsilon(run: Bettor, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The loop allows ε on each side."""
    return betting.betting(run, F, 2 * epsilon, delta)


mutant.edit(
    "upper-from-the-least",
    "U comes from the least optimistic survivor",
    Edit("learner.betting.checker:bound_optimum", "least = min(", "least = max("),
    "betting.upper_rule",
)
mutant.edit(
    "gain-rounded-up",
    "A gain is rounded towards zero, and not down",
    Edit("learner.betting.arithmetic:total_gains", "m * ((-m << _BITS) //", "-m * ((m << _BITS) //"),
    "betting.wealth",
)
mutant.edit(
    "limits-swapped",
    "The limits on positive and negative bets are swapped",
    Edit(
        "learner.betting.arithmetic:winnings",
        "asked.clip(least[:, i], most[:, i])",
        "asked.clip(-most[:, i], -least[:, i])",
    ),
    "betting.wealth",
)
