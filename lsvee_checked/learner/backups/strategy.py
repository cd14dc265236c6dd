"""Chooses the episodes and proposes the bounds. A mistake here costs episodes, and never a false bound."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lsvee_checked.core.run import Run
from lsvee_checked.environments.stepped import latent
from lsvee_checked.learner.backups.books import Books
from lsvee_checked.learner.backups.checker import ProposedBound
from lsvee_checked.learner.backups.explorers import explorer
from lsvee_checked.learner.backups.plans import Planner
from lsvee_contracts.episodes import Actor, TablePolicy
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import MAX_ROUND, S, lower_share

ROUND = 32
FEW_DECODERS = 32
"""With more, exact tables are made only to end the run, and plans and surveys come less often."""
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
    """A policy on trial. A plan predicted its `value` from the first `since` episodes."""

    def __init__(self, policy: TablePolicy, value: float, since: int) -> None:
        self.policy, self.value, self.since, self.played = policy, value, since, 0
        self.sums = ROUND * np.array([1, value, (value + value**2) / 2])

    def moments(self) -> tuple[float, float]:
        """Estimate the mean and the variance of its return, with the prediction as ROUND episodes."""
        mean, square = (self.sums[1:] / self.sums[0]).tolist()
        return mean, max(square - mean**2, 0)

    def expected(self) -> float:
        """Give the prediction more weight, so that a few unlucky episodes do not end the trial."""
        return float((self.sums[1] + self.value * self.since / 4) / (self.sums[0] + self.since / 4))


def moves(run: Run, books: Books, epsilon: Q, delta: Q) -> Iterator[Explore | Evaluate | Propose]:
    """Explore where the bound on V* is most hopeful. Evaluate a policy once that can close the gap."""
    planner, eps = Planner(books, epsilon, 3 * delta / 5), float(epsilon)
    step_size = 100 if books.D == 1 else 500 + 7 * books.D
    limit = int(run.settings.max_episodes or min(run.max_episodes, MEMORY // (books.H * step_size)))
    few, growth = books.D <= FEW_DECODERS, max(0.1, books.D / 1000)
    largest = max(1, min(MAX_ROUND, latent.MAX_DECODED // (books.H * books.D)))
    planned, known, surveyed, excess, trial = 0, 0, 0, 0.0, None
    yield Explore(lambda h, x: int(run.rng.integers(books.K)), min(ROUND, largest, (limit + 1) // 2))
    while (done := run.episodes) < limit:
        if done >= planned * (1 + growth / 5) or len(books.number) > known:
            plan, planned, known = planner.plan(survey=False), done, len(books.number)
        enough, ending = float(books.lower) + eps, done >= 0.9 * limit
        due = plan.upper + excess <= enough or done >= surveyed * (1 + growth if excess > eps / 10 else 2)
        if due and (few or not ending):
            survey = planner.plan(survey=True, exact=few)
            if not few and survey.upper <= enough:
                survey = planner.plan(survey=True)
            plan, planned, surveyed = planner.plan(survey=False), done, done
            # A survey sees entries that only some other decoder holds up, so the next round follows it.
            excess, plan = survey.upper - plan.upper, plan._replace(levels=survey.levels)
            if survey.upper <= eps and not books.accounts:
                yield Evaluate(plan.policy, 0, 0, 1)  # any policy would do, but this one is better
                continue
            if survey.upper <= enough or (few and survey.upper <= (float(books.upper) + plan.value) / 2):
                yield Propose(survey.tables)

        upper = min(plan.upper + excess, float(books.upper))
        if not (trial and trial.played and done < 2 * trial.since):
            trial = Candidate(plan.policy, plan.value, done)
        mean, (earned, variance) = trial.expected(), trial.moments()
        nats = math.log(1 / lower_share(delta, len(books.accounts) + (not trial.played)))
        settled = upper - plan.value <= eps / 4
        if settled and earned + 4 / math.sqrt(trial.sums[0]) < upper - eps:
            break  # the policy earns less than the tables say, so an assumption is false
        least = math.sqrt(nats / (limit / 10)) if ending else eps / 4 if settled else 1e-9
        slack = max(mean + eps - upper, least)
        needed = nats * (2 * variance / slack + 1) / slack
        n = min(max(ROUND, int(done * growth * 0.4)), largest, limit - done)
        # An episode narrows each side in proportion to its width over its episodes so far. Evaluating is
        # favoured, since its steps serve the bound on V* too.
        cheap = max(needed, trial.played) * (upper - mean) <= 8 * done * slack
        if cheap or ending or (settled and trial.played < done / 4):
            n = min(n, max(ROUND, math.ceil(max(needed, trial.played) / 8)))
            slack = max(slack, eps / 4)  # a small bet would waste the episodes if the mean is underrated
            centre, bet = max(0.0, mean - slack), slack / (variance + 2 * slack * max(mean, slack))
            yield Evaluate(trial.policy, int(S * centre), int(S * bet), n)
            trial.played += n
            trial.sums += (books.returns[:, None] ** np.arange(3)).sum(0)
        else:
            yield Explore(explorer(books, plan.levels, run.rng), n)
    yield Propose(planner.plan(survey=True).tables)
