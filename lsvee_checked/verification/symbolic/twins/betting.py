"""The integer rules of `betting`, broken."""

from __future__ import annotations

from typing import Any

from lsvee_checked.verification.symbolic.harnesses.betting import (
    ZETA,
    Step,
    if_certified,
    in_unit,
    loses_little,
    standing_at,
    total_residual,
)
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.terms import Three, hold
from lsvee_contracts.claims import betting as ours
from lsvee_contracts.claims.registry import Check, at_most
from lsvee_contracts.schedules.betting import admissible, fee, lower_share


def rounding(step: Step) -> Check:
    """The fee pays for ζ, and not for the rounding.

    pre: step.possible()
    post: _.holds
    """
    return step.paid_by(fee(ZETA) - 3)


def solvent(bet: int, reward: int, ahead: int, high: bool) -> Check:
    """The limit on a bet forgets the fee.

    pre: in_unit(reward, ahead)
    post: _.holds
    """
    return loses_little(lambda bet, said, _: admissible(bet, said, 0), bet, reward, ahead, high)


def telescope(best: Three, rewards: Three) -> Check:
    """The second action is a detour, for which f predicts nothing.

    pre: in_unit(*best, *rewards)
    post: _.holds
    """
    return at_most(total_residual((best[0], 0, best[2]), best, rewards), sum(rewards) - best[0])


def optimal(upper: int, lower: int, v_star: int, value: int, epsilon: int) -> Check:
    """The gap is taken from a lower bound that is one too high.

    pre: hold(ours.upper(v_star, upper), ours.lower(lower, value))
    post: _.holds
    """
    return if_certified(standing_at(upper, lower + 1), v_star, value, epsilon)


def shares(delta: int, k: int) -> Check:
    """Every policy takes the first one's share.

    pre: delta > 0 and k >= 1
    post: hold(_)
    """
    whole: Any = Ratio(delta)
    return ours.delta_spent(whole * (k - 1) / (3 * k) + lower_share(whole, 1), whole * k / (3 * (k + 1)))
