"""Chooses the episodes and proposes the bounds. A mistake here costs episodes, and never a false bound."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lsvee_checked.core.run import Run
from lsvee_checked.learner.backups.books import Array, Books
from lsvee_checked.learner.backups.checker import ProposedBound
from lsvee_checked.learner.backups.plans import Planner
from lsvee_contracts.episodes import Actor, TablePolicy
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import MAX_ROUND, S, lower_share

ROUND = 32
MEMORY = 2**31
"""About how many bytes the episodes may fill, unless `max_episodes` says otherwise."""


class Explore(NamedTuple):
    actor: Actor
    n: int


class Evaluate(NamedTuple):
    """Play `policy` n times, and `bet` that its return is above `centre`."""

    policy: TablePolicy
    centre: int
    bet: int
    n: int


class Propose(NamedTuple):
    tables: list[ProposedBound]


class Candidate:
    """A policy on trial. What the plan predicted of it counts as ROUND episodes."""

    def __init__(self, policy: TablePolicy, value: float, since: int) -> None:
        self.policy, self.since, self.played = policy, since, 0
        self.sums = ROUND * np.array([1, value, (value + value**2) / 2])

    def moments(self) -> tuple[float, float]:
        """Estimate the mean and the variance of its return."""
        mean, square = (self.sums[1:] / self.sums[0]).tolist()
        return mean, max(square - mean**2, 0)


def moves(run: Run, books: Books, epsilon: Q, delta: Q) -> Iterator[Explore | Evaluate | Propose]:
    """Explore where the bound on V* is most hopeful. Evaluate a policy once that can close the gap."""
    planner, eps = Planner(books, epsilon, 3 * delta / 5), float(epsilon)
    step_size = 100 if books.D == 1 else 500 + 4 * books.D
    limit = int(run.settings.max_episodes or min(run.max_episodes, MEMORY // (books.H * step_size)))
    surveyed, excess, trial = 0, 0.0, None
    yield Explore(lambda h, x: int(run.rng.integers(books.K)), min(ROUND, (limit + 1) // 2))
    while (done := run.episodes) < limit:
        plan = planner.plan(survey=False)
        if (
            plan.upper + excess <= float(books.lower) + eps
            or done >= (1.1 if excess > eps / 10 else 2) * surveyed
        ):
            survey, surveyed, plan = planner.plan(survey=True), done, planner.plan(survey=False)
            # A survey sees entries that only some other decoder holds up, so the next round follows it.
            excess, plan = survey.upper - plan.upper, plan._replace(hopes=survey.hopes)
            if survey.upper <= eps and not books.accounts:
                yield Evaluate(plan.policy, 0, 0, 1)  # any policy would do, but this one is better
                continue
            if survey.upper <= max(float(books.lower) + eps, (float(books.upper) + plan.value) / 2):
                yield Propose(survey.tables)

        upper, ending = min(plan.upper + excess, float(books.upper)), done >= 0.9 * limit
        if not (trial and trial.played and done < 2 * trial.since):
            trial = Candidate(plan.policy, plan.value, done)
        mean, variance = trial.moments()
        nats = math.log(1 / lower_share(delta, len(books.accounts) + (not trial.played)))
        settled = upper - plan.value <= eps / 4
        if settled and mean + 4 / math.sqrt(trial.sums[0]) < upper - eps:
            break  # the policy earns less than the tables say, so an assumption is false
        least = math.sqrt(nats / (limit / 10)) if ending else eps / 4 if settled else 1e-9
        slack = max(mean + eps - upper, least)
        needed = nats * (2 * variance / slack + 1) / slack
        n = min(max(ROUND, done // 25), MAX_ROUND, limit - done)
        # An episode narrows each side in proportion to its width over its episodes so far.
        cheap = max(needed, trial.played) * (upper - mean) <= done * slack
        if cheap or ending or (settled and trial.played < done / 4):
            n = min(n, max(ROUND, math.ceil(max(needed, trial.played) / 8)))
            centre, bet = max(0.0, mean - slack), slack / (variance + 2 * slack * max(mean, slack))
            yield Evaluate(trial.policy, int(S * centre), int(S * bet), n)
            trial.played += n
            trial.sums += (books.returns[:, None] ** np.arange(3)).sum(0)
        else:
            yield Explore(optimist(books, plan.hopes, run.rng), n)
    yield Propose(planner.plan(survey=True).tables)


def optimist(books: Books, hopes: list[tuple[list[int], Array]], rng: np.random.Generator) -> Actor:
    """Take the action with the highest bound under any working decoder.

    A visit lowers its bound as if it had met the mean, so that a round is not spent on one action.
    """
    for _, level in hopes:
        level[:, :, 1] = np.where(level[:, :, 2] > 0, level[:, :, 1], S / 2)
        level[:, :, 0] += rng.random(level[:, :, 0].shape) + S / 64 / (1 + level[:, :, 2]) * (
            level[:, :, 0] == S
        )
    tables = [list(zip(working, level.tolist(), strict=True)) for working, level in hopes]
    decode, number = books.decoders.decode, books.number.get

    def act(h: int, x: Any) -> int:
        if (states := decode(x)) is None:
            return 0
        cells = [table[number(states[d], 0)] for d, table in tables[h]]
        highest = max([bounds for bounds, _, _ in cells], key=max)
        a: int = highest.index(max(highest))
        for bounds, means, visits in cells:
            visits[a] += 1
            bounds[a] -= (bounds[a] - means[a] + 1) / (visits[a] + 1)
        return a

    return act
