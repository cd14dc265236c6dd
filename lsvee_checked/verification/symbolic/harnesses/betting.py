"""The integer rules of `betting`, at its real scale S = 2²⁶."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.terms import Three, hold
from lsvee_contracts.betting import Standing
from lsvee_contracts.claims import betting as ours
from lsvee_contracts.claims.registry import VACUOUS, Check, at_most
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.schedules.betting import LIMIT, S, admissible, fee, lower_share, residual

FINE = 100
"""True values are multiples of 1/(FINE·S), so that they have to be rounded."""
ZETA = Q(1, 100)


def in_unit(*values: int) -> bool:
    return hold(*(at_most(0, value) for value in values), *(at_most(value, S) for value in values))


class Step(NamedTuple):
    """Q*(x, a), r and max Q*(x′, ·), and what f* has for the first and the last. In 1/(FINE·S)."""

    q: int
    reward: int
    ahead: int
    said: int
    said_ahead: int

    def possible(self) -> bool:
        errors = self.said - self.q, self.said_ahead - self.ahead
        return hold(
            *(at_most(0, value) for value in self),
            *(at_most(value, FINE * S) for value in (*self, self.reward + self.ahead)),
            *(at_most(sign * error, int(ZETA * FINE * S)) for error in errors for sign in (1, -1)),
        )

    def paid_by(self, charge: int) -> Check:
        rounded = residual(self.said // FINE, self.reward // FINE, self.said_ahead // FINE)
        return ours.fair(abs(FINE * rounded - (self.reward + self.ahead - self.q)), FINE * charge)


def loses_little(
    rule: Callable[[int, int, int], int], bet: int, reward: int, ahead: int, high: bool
) -> Check:
    said, charge = 9 * S // 10 if high else S // 3, fee(ZETA)
    bet = rule(bet, said, charge)
    return at_most(charge * abs(bet) - bet * residual(said, reward, ahead), LIMIT * S)


def total_residual(said: Three, best: Three, rewards: Three) -> int:
    return sum(map(residual, said, rewards, (best[1], best[2], 0)))


def if_certified(standing: Standing, v_star: int, value: int, epsilon: Any) -> Check:
    certified = standing.closed(epsilon) and not standing.refuted
    return ours.optimal(v_star, value, epsilon) if certified else VACUOUS


def standing_at(upper: Any, lower: Any) -> Standing:
    F: Any = (0,)
    return Standing(ONE, F, (), 0, upper, lower)


def rounding(step: Step) -> Check:
    """On every outcome, f*'s rounded residual is within the fee of Q*'s exact one, whose mean is 0.

    pre: step.possible()
    post: _.holds
    """
    return step.paid_by(fee(ZETA))


def solvent(bet: int, reward: int, ahead: int, high: bool) -> Check:
    """Whatever bet is asked for, no outcome takes more than 15/16 of the wealth.

    pre: in_unit(reward, ahead)
    post: _.holds
    """
    return loses_little(admissible, bet, reward, ahead, high)


def telescope(best: Three, rewards: Three) -> Check:
    """Along π_f, f's residuals sum to at most the return less the first prediction.

    pre: in_unit(*best, *rewards)
    post: _.holds
    """
    return at_most(total_residual(best, best, rewards), sum(rewards) - best[0])


def optimal(upper: int, lower: int, v_star: int, value: int, epsilon: int) -> Check:
    """The policy of a closed certificate is ε-optimal.

    pre: hold(ours.upper(v_star, upper), ours.lower(lower, value))
    post: _.holds
    """
    return if_certified(standing_at(upper, lower), v_star, value, epsilon)


def shares(delta: int, k: int) -> Check:
    """If k − 1 policies took δ(k − 1)/(3k), then k take at most δk/(3(k + 1)).

    pre: delta > 0 and k >= 1
    post: hold(_)
    """
    whole: Any = Ratio(delta)
    return ours.delta_spent(whole * (k - 1) / (3 * k) + lower_share(whole, k), whole * k / (3 * (k + 1)))
