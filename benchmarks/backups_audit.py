"""An audit of `backups` under a strategy that tries to get a false bound on V* accepted.

Usage: backups_audit.py [RUNS]. The theorem holds for every strategy, even this one, which knows V*.
"""

import sys
from unittest.mock import patch

import numpy as np

import lsvee_checked as lsvee
from lsvee_checked.experiments import audit
from lsvee_checked.learner.backups import algorithm
from lsvee_checked.learner.backups.checker import bets, threshold
from lsvee_checked.learner.backups.plans import Planner
from lsvee_checked.learner.backups.strategy import Explore, Propose
from lsvee_contracts.schedules.betting import S

TOSSES = 60
REWARDS = {"coin": [[1, "1/2"], [0, "1/2"]], "nothing": 0}
ARMS = lsvee.problem_from_dict(
    {
        "actions": [*REWARDS],
        "levels": [{"s": {"observations": {"x": {"probability": 1, "rewards": REWARDS}}}}],
    }
)


def cheating(run, books, epsilon, delta):
    """Toss the coin until some bet refutes its true mean. Then leave it alone, and bound the rest tightly."""
    stakes, needed = np.array(bets(epsilon)) / S, threshold(books, epsilon, 3 * delta / 5) / S
    for n in range(1, TOSSES + 1):
        yield Explore(lambda h, x: 0, 1)
        steps = books.steps(0)
        tails = steps.times[steps.reward == 0].sum()
        if (tails * np.log2(1 + stakes) - n * np.log2(1 + stakes / 2)).max() >= needed:
            break
    yield Explore(lambda h, x: 1, 1000)
    yield Propose(Planner(books, epsilon, 3 * delta / 5).plan(survey=True).tables)


def rates(runs):
    with patch.object(algorithm, "moves", cheating):
        return audit(ARMS, runs, algorithm="backups", epsilon="1/4", delta="9/10").rates


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 500
    for name, rate in rates(runs).items():
        print(
            f"{name}: {rate.failures} of {runs}, where {float(rate.allotted):.0%} is allotted: {rate.verdict}"
        )
