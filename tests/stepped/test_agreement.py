"""Counted and stepped runs of one problem have the same distribution."""

from collections import Counter
from dataclasses import replace
from functools import partial

import gymnasium
import numpy as np
import pytest
from scipy.stats import chi2_contingency

import lsvee_checked as lsvee
from lsvee_checked.environments.stepped.modelled import ModelledView
from lsvee_checked.environments.stepped.replay import SteppedEnvironment

LEVEL = 1e-3
PROBLEM = lsvee.builtin("shared", H=3, K=2, M=2, N=8, seed=1)


def p_value(first, second):
    """That two tallies come from one law. Rare outcomes are pooled."""
    common = [outcome for outcome, count in (Counter(first) + Counter(second)).items() if count >= 10]
    table = [[tally.get(outcome, 0) for outcome in common] for tally in (first, second)]
    rest = [sum(tally.values()) - sum(row) for tally, row in zip((first, second), table, strict=True)]
    assert len(common) >= 3
    return chi2_contingency(np.column_stack([table, rest]) if sum(rest) else table).pvalue


def both(draw):
    tasks = lsvee.counted(PROBLEM), lsvee.stepped(PROBLEM)
    return [draw(task.environment(np.random.default_rng(seed))) for seed, task in enumerate(tasks)]


@pytest.mark.parametrize("path", [(), (1,), (0, 1)])
def test_observations_and_transitions(path):
    observed = both(lambda environment: environment.observe(path, 5000))
    explored = both(lambda environment: environment.explore(path, 5000, [1, 3]))
    assert [sum(sample.values()) for sample in observed + explored] == [5000] * 4
    assert p_value(*observed) > LEVEL
    assert p_value(*explored) > LEVEL


def test_returns_jointly_with_paths():
    policy = PROBLEM.regressor_class().policy(0)

    def draw(environment):
        episodes = (environment.rollout(policy, 2, keep=1) for _ in range(2000))
        return Counter((total, *paths()) for total, paths in episodes)

    assert p_value(*both(draw)) > LEVEL


class Repeating(gymnasium.Wrapper):
    """A faulty stepper: every episode has the same luck."""

    def reset(self, *, seed=None, options=None):
        return self.env.reset(seed=0)


def test_whole_runs_with_samples_so_small_that_luck_decides_them():
    lock = lsvee.builtin("lock", H=2, K=2, N=4, prize=0.8)

    def endings(task, runs):
        run = partial(lsvee.run, task, schedule="tight", epsilon=0.9, sample_scale="1/6000")
        return Counter((r.survivors, r.episodes, r.outcome) for r in (run(seed=seed) for seed in range(runs)))

    env, label = Repeating(lsvee.as_gymnasium(lock)), lambda h, x: lock.observations[x]
    with pytest.raises(lsvee.UsageError, match="tries, where the model has"):
        lsvee.stepped(env, model=lock, label=label)
    untested = ModelledView(lock, label, lock.units, made_from=True)
    faulty = replace(lsvee.stepped(lock), environment=partial(SteppedEnvironment, env, untested, 256))
    counted = endings(lock, 250)
    assert p_value(counted, endings(lsvee.stepped(lock), 250)) > LEVEL
    assert p_value(counted, endings(faulty, 100)) < LEVEL


def test_a_model_changes_what_is_checked_and_not_what_is_learned():
    problem = lsvee.builtin("shared", H=3, K=2, M=2, N=8, seed=2)

    def regressor(f):
        table = np.array([rows[f] for rows in problem.table], dtype=float)
        return lambda h, seen: table[seen]

    functions = {name: regressor(f) for f, name in enumerate(problem.regressors)}
    blind = lsvee.stepped(lsvee.as_gymnasium(problem), functions, horizon=3, width=2)
    run = partial(lsvee.run, schedule="tight", epsilon=0.9, sample_scale="1/100")
    checked, unchecked = run(lsvee.stepped(problem)), run(blind)
    assert 1 < len(checked.survivors) < 8
    assert (checked.survivors, checked.calls) == (unchecked.survivors, unchecked.calls)
    assert checked.claims["thm1.optimal"].held == unchecked.claims["thm1.optimal"].unchecked == 1
