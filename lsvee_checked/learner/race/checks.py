"""The claims of `race`. They keep their own books, and share only `Account` with the checker."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from lsvee_checked.core.claims import claim, good_event
from lsvee_checked.core.facts import Facts
from lsvee_checked.learner.race.plans import Key
from lsvee_contracts.claims.registry import Check, at_most, equal
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation
from lsvee_contracts.schedules.betting import Account, S, grid
from lsvee_contracts.sums import total


@claim(id="race.admissible")
def admissible(call: Facts) -> bool:
    """No bet is negative or can lose more than 15/16, and only π_f's episodes serve an account of V(π_f)."""
    plan = call.args.plan
    return all(
        f in (None, plan.policy) and 0 <= centre <= S and bet >= 0 and 16 * bet * centre <= 15 * S * S
        for (f, _), (centre, bet) in plan.bets.items()
    )


@claim(id="race.settled", pseudocode=True)
def settled(call: Facts) -> Iterator[Check]:
    """Each bet is settled on every episode. One that π_g would have left counts for it as a return of 1."""
    plan, (sample,), predict = call.args.plan, call.samples, call.predict
    yield equal((sample.regressor, sample.n), (plan.policy, plan.n))

    @cache
    def following(policies: frozenset[int], x: Observation, a: int) -> frozenset[int]:
        rows = predict(x)
        return frozenset(g for g in policies if (row := rows[g]).index(max(row)) == a)

    rivals, outcomes = frozenset(g for _, g in plan.bets if g is not None), Counter[Any]()
    for episode, count in sample.counts[None].items():
        earned, follow = total(r for _, _, r in episode), rivals
        for x, a, _ in episode:
            follow = following(follow, x, a)
        outcomes[grid(earned), grid(1 - earned), follow] += count
    won = call.result.won
    for (f, g), (centre, bet) in plan.bets.items():
        due = Account()
        for (earned, shortfall, follow), count in outcomes.items():
            draw = (0 if f is None else earned) + (shortfall if g in follow else 0)
            due = due.after(centre, bet, draw, count)
        yield equal(won.get((f, g)), due)


@claim(id="race.books", pseudocode=True)
def books(call: Facts) -> Iterator[Check]:
    """Each bound is the best that its account has had: at 3δ/10 for an upper bound, and else at 3δ/(10N)."""
    evidence, stake, due = Counter[Key](), Counter[Key](), dict[Key, Q]()
    shared, own = Q(3, 10) * call.args.delta, Q(3, 10 * len(call.args.F)) * call.args.delta
    for played in (each for each in call.calls if each.name == "play_round"):
        for key, won in played.result.won.items():
            evidence[key] += won.evidence
            stake[key] += won.stake
            bound = Account(evidence[key], stake[key]).bound(shared if key[0] is None else own)
            due[key] = max(bound, due.get(key, bound))
    return (
        equal(call.result.bounds.get(key), due.get(key)) for key in due.keys() | call.result.bounds.keys()
    )


@claim(id="race.gap", pseudocode=True)
def gap(call: Facts) -> Iterator[Check]:
    """The gap covers every rival: by its upper bound less the leader's lower bound, or by their pair's."""
    f, bounds = call.result.regressor, Counter(call.result.bounds)
    for g in set(call.args.F) - {f}:
        yield at_most(
            min(1 - bounds[None, g] - bounds[f, None], 1 - bounds[f, g]), call.result.class_gap, (g,)
        )


@good_event(id="race.upper_event", share="3/10")
def upper_event(call: Facts) -> Check:
    """The best policy of the class is worth no more than its upper bound."""
    value, best = call.truth.policy_value, _best(call)
    return at_most(value(best), 1 - call.result.bounds.get((None, best), 0), (best,))


@good_event(id="race.lower_event", share="3/10")
def lower_event(call: Facts) -> list[Check]:
    """Every policy is worth at least its lower bound."""
    return [
        at_most(call.result.bounds.get((f, None), 0), call.truth.policy_value(f), (f,)) for f in call.args.F
    ]


@good_event(id="race.pair_event", share="3/10")
def pair_event(call: Facts) -> list[Check]:
    """No policy is further behind the best one than the account of that pair allows."""
    value, best, bounds = call.truth.policy_value, _best(call), call.result.bounds
    return [at_most(value(best) - value(f), 1 - bounds.get((f, best), 0), (f, best)) for f in call.args.F]


@claim(id="race.near_best", premises=[upper_event, lower_event, pair_event])
def near_best(call: Facts) -> Check | None:
    """Unless the episodes ran out, no policy of the class is more than ε better than the one returned."""
    value, best = call.truth.policy_value, _best(call)
    if call.result.class_gap > call.args.epsilon:
        return None
    return at_most(value(best) - value(call.result.regressor), call.args.epsilon, (best,))


def _best(call: Facts) -> int:
    return int(max(call.args.F, key=call.truth.policy_value))
