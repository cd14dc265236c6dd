"""The part of `race` that must be right. It is exact, and its bounds hold under any strategy."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

from lsvee_checked.core.algorithm import Algorithm, Answer
from lsvee_checked.core.contract import contract
from lsvee_checked.core.run import Run
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.learner.race import checks
from lsvee_checked.learner.race.plans import Key, RacePlan, RaceRound, shown
from lsvee_checked.learner.race.strategy import plan_round
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.protocol import Observation
from lsvee_contracts.regressors import greedy
from lsvee_contracts.schedules.betting import Account, S, grid, largest_bet

MOST_POLICIES = 4096


class Winner(NamedTuple):
    """The fields of an `Answer`, and the `bounds` of the accounts from which they follow."""

    regressor: int
    certificate: tuple[Q, Q]
    class_upper: Q
    class_gap: Q
    bounds: Mapping[Key, Q]


@contract(requires=[checks.admissible], ensures=[checks.settled])
def play_round(run: Run, F: Iterable[int], plan: RacePlan[int]) -> RaceRound:
    """Play the plan, and settle each of its bets on every episode, whether or not its policy acted alike."""

    @cache
    def taking(policies: frozenset[int], x: Observation, a: int) -> frozenset[int]:
        rows = run.regressors.predict(x)
        return frozenset(g for g in policies if greedy(rows[g]) == a)

    everyone, outcomes = frozenset(F), Counter[tuple[Q, frozenset[int]]]()
    for episode, count in run.play(plan.policy, plan.n).items():
        alike = everyone
        for x, a, _ in episode:
            alike = taking(alike, x, a)
        outcomes[sum((r for _, _, r in episode), ZERO), alike] += count
    won = dict.fromkeys(plan.bets, Account())
    for (earned, same), count in outcomes.items():
        gained, missed = grid(earned), grid(1 - earned)
        for (f, g), (centre, bet) in plan.bets.items():
            draw = gained * (f is not None) + missed * (g in same)
            won[f, g] = won[f, g].after(centre, bet, draw, count)
    return RaceRound(plan.policy, outcomes, won)


@contract(
    ensures=[
        checks.upper_event,
        checks.lower_event,
        checks.pair_event,
        checks.books,
        checks.gap,
        checks.near_best,
    ]
)
def race(run: Run, F: Survivors, epsilon: Q, delta: Q) -> Winner:
    """Bet on returns until no policy can be more than ε better than the leader, or the episodes run out."""
    if run.shape.N > MOST_POLICIES:
        raise BudgetError(f"race takes at most {MOST_POLICIES:,} regressors; betting takes a larger class")
    policies, accounts, bounds, last = tuple(F), dict[Key, Account](), dict[Key, Q](), None
    while True:
        plan = fixed(plan_round(run, policies, epsilon, delta, MappingProxyType(bounds), last), policies)
        lower, gap = bounds.get((plan.leader, None), ZERO), gap_of(plan.leader, policies, bounds)
        upper = 1 - min(bounds.get((None, g), ZERO) for g in policies)
        announce(plan.leader, lower, upper, gap)
        if gap <= epsilon or run.episodes + plan.n > run.max_episodes:
            return Winner(plan.leader, (lower, ONE), upper, gap, bounds)
        last = play_round(run, F, plan)
        for key, won in last.won.items():
            evidence, stake = accounts.get(key, Account())
            accounts[key] = Account(evidence + won.evidence, stake + won.stake)
            alpha = 3 * delta / 10 / (1 if key[0] is None else len(policies))
            bounds[key] = max(bounds.get(key, ZERO), accounts[key].bound(alpha))


@contract()
def announce(leader: int, lower: Q, upper: Q, gap: Q) -> Answer:
    """Put the bounds so far in the trace and the report."""
    return Answer(leader, certificate=(lower, ONE), class_upper=upper, class_gap=gap)


def gap_of(f: int, F: Sequence[int], bounds: Mapping[Key, Q]) -> Q:
    """Bound how much better than π_f the best policy is."""
    own = bounds.get((f, None), ZERO)
    sums = (max(own + bounds.get((None, g), ZERO), bounds.get((f, g), ZERO)) for g in F if g != f)
    return max(ZERO, 1 - min(sums, default=ONE))


def fixed(plan: RacePlan[float], F: Sequence[int]) -> RacePlan[int]:
    """Copy a plan into integers, with each bet cut down to what it may lose."""
    try:
        leader, policy, bets = F[F.index(plan.leader)], F[F.index(plan.policy)], {}
        for (f, g), (centre, bet) in plan.bets.items():
            if f not in (None, policy):
                raise ValueError(f"episodes of {policy} cannot serve the account {f, g}")
            whole = min(S, max(0, int(centre * S)))
            bets[f, g] = whole, min(largest_bet(whole), max(0, int(bet * S)))
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise UsageError(
            f"plan_round must return a RacePlan for policies of F, with finite bets: {error}"
        ) from None
    return RacePlan(leader, policy, plan.n, bets)


RACE = Algorithm.of(
    race,
    functions={f.__name__: f for f in (race, plan_round, play_round, announce)},
    free=frozenset({"plan_round"}),
    needs_values=False,
    plays_episodes=True,
    counts={},
    iterations="rounds",
    transcript="lsvee_checked.learner.race.transcript:RaceRecorder",
    about="Our race looks for the best policy of the class, and assumes nothing of the regressors. In each "
    "round it plays one policy and settles bets on the returns, whose accounts bound the policies' values. "
    "It returns its leader once the gap is at most ε.",
    main_claims={"optimality in the class": "race.near_best"},
    shown=shown,
    symbols={
        "account": "The winnings of bets on returns, which bound a policy's value from below or from above.",
        "pair": "The leader and a rival that acts like it. Their account bounds how far apart they are.",
        "leader": "The policy that looks best so far.",
        "gap": "How much better than the leader the best policy of the class may be.",
    },
)
