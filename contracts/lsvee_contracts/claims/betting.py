"""Elimination by betting, which is ours and not the paper's. Proofs: proofs_notes/betting.md.

No claim constrains the strategy. f* is the regressor nearest to Q*, and ζ the declared misspecification.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lsvee_contracts.claims.registry import (
    BETTING,
    HELD,
    VACUOUS,
    Check,
    Kind,
    Predicate,
    at_most,
    claim,
    equal,
)
from lsvee_contracts.exact import Num

_MODEL = "assumption.bounded assumption.realizable assumption.close"
_EVENTS = "betting.alive betting.wealth_event betting.upper_event betting.lower_event"


def _ours(
    id: str, source: str, kind: Kind = Kind.CONCLUSION, **terms: Any
) -> Callable[[Predicate], Predicate]:
    return claim(id, f"Ours: betting, {source}", kind, schedules=BETTING, **terms)


@_ours(
    "betting.alive", "the setting", Kind.PRECONDITION, on=lambda check, call: check(call.f_star in call.given)
)
def alive(present: bool) -> Check:
    """f* is among the regressors that the run starts from."""
    return HELD if present else Check(False, witness="f* is not in F")


@_ours("betting.fair", "Lemma 1", premises=_MODEL, on=lambda check, call: check(call.drift, call.fee))
def fair(drift: Num, fee: Num) -> Check:
    """At every state, observation and action, the mean of f*'s rounded residual is within the fee of 0."""
    return at_most(drift, fee)


@_ours("betting.standing", "the loop", Kind.PSEUDOCODE, on=lambda check, call: check(*call.handed_on))
def handed_on(used: object, current: object) -> Check:
    """Each step starts from the survivors, wealth and bounds that the last one left, or from the start."""
    return equal(used, current)


@_ours("betting.delta", "Theorem 1", on=lambda check, call: check(call.spent, call.delta))
def delta_spent(spent: Num, delta: Num) -> Check:
    """The checkers' failure probabilities sum to at most δ."""
    return at_most(spent, delta)


@_ours("betting.round", "a round", Kind.PSEUDOCODE, on=lambda check, call: check(call.taken, call.due))
def one_round(taken: object, due: object) -> Check:
    """A round plays the plan's episodes once, and then settles each kind of bet on them once."""
    return equal(taken, due)


@_ours("betting.wealth", "rule 1", Kind.PSEUDOCODE, on=lambda check, call: check(*call.differences()))
def wealth(returned: object, expected: object) -> Check:
    """A pair's log wealth grows by gain(λD − fee·|λ|) a step, for the bets fixed before the round."""
    return equal(returned, expected)


@_ours("betting.survivors", "rule 1", Kind.PSEUDOCODE, on=lambda check, call: call.decided_by(check))
def survivors(kept: bool, on_a_path: bool) -> Check:
    """A pair stays if and only if some regressor has it, and has no pair whose wealth has reached 3H/δ."""
    return equal(kept, on_a_path)


@_ours(
    "betting.wealth_event",
    "Ville's inequality",
    Kind.EVENT,
    premises=_MODEL,
    on=lambda check, call: check(call.f_star_wealth, call.threshold) if call.f_star in call.given else None,
)
def wealth_event(log_wealth: Num, threshold: Num) -> Check:
    """Each of f*'s pairs has a log wealth below ln(3H/δ)."""
    return Check(log_wealth < threshold, log_wealth, threshold, relation="<")


@_ours(
    "betting.survival",
    "Theorem 1",
    premises=_MODEL,
    earlier="betting.alive betting.wealth_event",
    on=lambda check, call: check(call.f_star in call.kept),
)
def survival(present: bool) -> Check:
    """f* survives."""
    return HELD if present else Check(False, witness="f* is not among the survivors")


@_ours("betting.upper_rule", "rule 2", Kind.PSEUDOCODE, on=lambda check, call: check(*call.differences()))
def upper_rule(returned: object, expected: object) -> Check:
    """U is the least so far of: the survivors' largest bound on E max f(x₁, ·), plus ζ and the rounding."""
    return equal(returned, expected)


@_ours(
    "betting.upper_event",
    "Ville's inequality",
    Kind.EVENT,
    on=lambda check, call: check(call.f_star_mean, call.f_star_bound) if call.f_star in call.given else None,
)
def upper_event(mean: Num, bound: Num) -> Check:
    """The mean of f*'s rounded first prediction is at most its bound."""
    return at_most(mean, bound)


@_ours(
    "betting.upper",
    "Theorem 1",
    premises=_MODEL,
    earlier="betting.alive betting.wealth_event betting.upper_event",
    on=lambda check, call: check(call.v_star, call.upper),
)
def upper(v_star: Num, bound: Num) -> Check:
    """V* ≤ U."""
    return at_most(v_star, bound)


@_ours("betting.lower_rule", "rule 3", Kind.PSEUDOCODE, on=lambda check, call: check(*call.differences()))
def lower_rule(returned: object, expected: object) -> Check:
    """Lo is the best bound so far on a policy's return, from its episodes without a detour."""
    return equal(returned, expected)


@_ours(
    "betting.lower_event",
    "Ville's inequality",
    Kind.EVENT,
    on=lambda check, call: check(call.played_bound, call.played_value) if call.backed else None,
)
def lower_event(bound: Num, value: Num) -> Check:
    """The bound on the return of the policy in play is at most its value."""
    return at_most(bound, value)


@_ours(
    "betting.lower",
    "Theorem 1",
    premises="assumption.bounded",
    earlier="betting.lower_event",
    on=lambda check, call: call.named(check(call.lower, call.policy_value)),
)
def lower(bound: Num, value: Num) -> Check:
    """Lo ≤ V(π), for the policy that would be returned."""
    return at_most(bound, value)


@_ours(
    "betting.stage_event",
    "Hoeffding's inequality",
    Kind.EVENT,
    on=lambda check, call: check(*call.stage.means, call.stage.bet) if call.stage.complete else None,
)
def stage_event(first: Num, second: Num, bet: Num) -> Check:
    """The mean first prediction of a stage's policy falls by at most 2λ from its first half to its second."""
    return at_most(first - second, 2 * bet)


@_ours(
    "betting.progress",
    "Lemma 4",
    premises="assumption.bounded",
    earlier="betting.stage_event",
    on=lambda check, call: check(call.stage.eliminated, call.gap, call.accuracy),
)
def progress(eliminated: bool, gap: Num, accuracy: Num) -> Check:
    """A stage of fixed bets eliminates a pair, or brings U − Lo within the accuracy."""
    return HELD if eliminated else at_most(gap, accuracy)


@_ours(
    "assumption.unrefuted",
    "rule 4",
    Kind.ASSUMPTION,
    on=lambda check, call: check(call.kept.size, call.lower, call.upper),
)
def unrefuted(survivors: int, lower: Num, upper: Num) -> Check:
    """The data do not contradict the class: a regressor survives, and Lo ≤ U. That does not show it right."""
    if not survivors:
        return Check(False, witness="every regressor was eliminated")
    return HELD if lower <= upper else Check(False, lower, upper, witness="a policy earns more than U")


@_ours(
    "betting.refutation",
    "Theorem 1",
    premises=_MODEL,
    earlier=_EVENTS,
    on=lambda check, call: check(call.refuted, call.misspecification, call.zeta),
)
def refutation(refuted: bool, misspecification: Num, zeta: Num) -> Check:
    """If some regressor is within ζ of Q*, the class is not refuted."""
    if misspecification > zeta:
        return VACUOUS
    return Check(False, witness="it was refuted") if refuted else HELD


@_ours(
    "betting.stop",
    "Theorem 2",
    premises="assumption.bounded",
    earlier="betting.stage_event",
    on=lambda check, call: None if call.refuted else check(call.gap, call.accuracy),
)
def stop(gap: Num, accuracy: Num) -> Check:
    """The run ends with U − Lo within the accuracy, which is ε unless ζ or the rounding forbids that."""
    return at_most(gap, accuracy)


@_ours(
    "betting.optimal",
    "Theorem 1",
    premises=_MODEL,
    earlier=_EVENTS,
    on=lambda check, call: (
        None if call.refuted else call.named(check(call.v_star, call.policy_value, call.gap))
    ),
)
def optimal(v_star: Num, value: Num, gap: Num) -> Check:
    """The policy returned has V* − V(π) ≤ U − Lo."""
    return at_most(v_star - value, gap)


@_ours("betting.episodes", "Theorem 2", on=lambda check, call: check(call.episodes, call.episode_bound))
def episodes(count: Num, bound: Num) -> Check:
    """The run uses at most 4n episodes for each pair, and one round more; n is half of a stage."""
    return at_most(count, bound)
