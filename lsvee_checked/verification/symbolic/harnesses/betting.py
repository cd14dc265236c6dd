"""The integer rules of `betting`, at its real scale S = 2²⁶."""

from typing import Any, NamedTuple, cast

from lsvee_checked.verification.symbolic.harnesses.shared import Bug, Three, hold
from lsvee_checked.verification.symbolic.ratio import Ratio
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


class BellmanStep(NamedTuple):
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


def rounding(step: BellmanStep, bug: Bug = False) -> Check:
    """On every outcome, f*'s rounded residual is within the fee of Q*'s exact one, whose mean is 0.

    pre: step.possible()
    post: _.holds
    """
    rounded = residual(step.said // FINE, step.reward // FINE, step.said_ahead // FINE)
    charge = fee(ZETA) - 3 if bug else fee(ZETA)
    return ours.fair(abs(FINE * rounded - (step.reward + step.ahead - step.q)), FINE * charge)


def solvent(bet: int, reward: int, ahead: int, high: bool, bug: Bug = False) -> Check:
    """Whatever bet is asked for, no outcome takes more than 15/16 of the wealth.

    pre: in_unit(reward, ahead)
    post: _.holds
    """
    said, charge = 9 * S // 10 if high else S // 3, fee(ZETA)
    bet = admissible(bet, said, 0 if bug else charge)
    return at_most(charge * abs(bet) - bet * residual(said, reward, ahead), LIMIT * S)


def telescope(best: Three, rewards: Three, bug: Bug = False) -> Check:
    """Along π_f, f's residuals sum to at most the return less the first prediction.

    pre: in_unit(*best, *rewards)
    post: _.holds
    """
    said = (best[0], 0, best[2]) if bug else best
    return at_most(sum(map(residual, said, rewards, (best[1], best[2], 0))), sum(rewards) - best[0])


def optimal(upper: int, lower: int, v_star: int, value: int, epsilon: int, bug: Bug = False) -> Check:
    """The policy of a closed certificate is ε-optimal.

    pre: hold(ours.upper(v_star, upper), ours.lower(lower, value))
    post: _.holds
    """
    parts: Any = ONE, (0,), (), 0, upper, lower + 1 if bug else lower
    standing, gap = Standing(*parts), cast(Q, epsilon)
    return ours.optimal(v_star, value, epsilon) if standing.closed(gap) and not standing.refuted else VACUOUS


def shares(delta: Ratio, k: int, bug: Bug = False) -> Check:
    """If k − 1 policies took δ(k − 1)/(3k), then k take at most δk/(3(k + 1)).

    pre: delta > 0 and k >= 1
    post: hold(_)
    """
    share = lower_share(cast(Q, delta), 1 if bug else k)
    return ours.delta_spent(delta * (k - 1) / (3 * k) + share, delta * k / (3 * (k + 1)))
