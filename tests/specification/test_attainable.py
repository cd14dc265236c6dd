"""Whether V* needs the hidden state, against trying every policy."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np

import lsvee_checked as lsvee
from lsvee_contracts import attainable as search
from lsvee_contracts.exact import Q
from lsvee_contracts.truth import Truth


def aliased(seed):
    rng = np.random.default_rng(seed)
    moves = [rng.multinomial(1 + seed % 2, np.ones(3) / 3, (3, 2)) / (1 + seed % 2) for _ in range(2)]
    sights = [np.eye(2)[rng.integers(1 + h % 2, size=3)] for h in range(3)]
    return lsvee.problem_from_arrays(moves, sights, rng.integers(3, size=(3, 3, 2, 2)) / 8)


def best_policy(problem):
    choices = list(product([(Q(1), Q(0)), (Q(0), Q(1))], repeat=len(problem.observations)))
    every = Truth(replace(problem, regressors=("",) * len(choices), table=tuple(zip(*choices, strict=True))))
    return max(map(every.policy_value, range(len(choices))))


def test_against_every_policy():
    answers = Counter()
    for truth in map(Truth, map(aliased, range(80))):
        answers[answer := search.attainable(truth)] += 1
        assert answer == (best_policy(truth.problem) == truth.optimal_value)
    assert min(answers[True], answers[False]) >= 5


def test_a_run_says_when_no_policy_attains_v_star(cli, monkeypatch):
    problem = next(p for p in map(aliased, range(80)) if not search.attainable(Truth(p)))
    lsvee.save_problem(problem, "p.json")
    for command in (("validate", "p.json"), ("run", "p.json", "--force", "--schedule", "tight")):
        assert "V* needs the hidden state, and no policy of the observations attains it" in cli(*command).out
    monkeypatch.setattr(search, "MAX_STEPS", 0)
    assert "V* may need the hidden state" in cli("validate", "p.json").out


def test_the_needle_is_not_reactive_and_yet_a_policy_attains_its_optimum():
    assert lsvee.run(lsvee.builtin("needle"), force=True, schedule="tight").attainable
