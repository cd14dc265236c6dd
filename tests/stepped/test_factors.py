"""Product classes given as code."""

from itertools import product

import numpy as np
import pytest

import lsvee_checked as lsvee
from lsvee_contracts.assumptions import check_assumptions
from lsvee_contracts.exact import Q
from lsvee_contracts.truth import Truth

ROWS = [
    {"quit": (1, 0.25), "walk": (0.25, 1)},
    {"quit": (1, 0), "walk": (0, 1)},
    {"quit": (1, 0), "walk": (0, 1), "idle": (0, 0)},
]
FAST = {"schedule": "adaptive", "epsilon": 0.5}


def constant(row, log=None):
    def factor(seen):
        if log is not None:
            log.append(len(seen))
        return np.tile(row, (len(seen), 1))

    return factor


def test_a_product_of_functions_runs_as_its_table_does(corridor, by_level):
    factors = [{name: constant(row) for name, row in level.items()} for level in ROWS]
    table = {" ".join(names): by_level(*map(dict.get, ROWS, names)) for names in product(*ROWS)}
    ran = lsvee.run(lsvee.stepped(corridor, factors=factors, width=2), **FAST)
    listed = lsvee.run(lsvee.stepped(corridor, table, horizon=3, width=2), **FAST)
    assert (ran.factors, ran.shape.N) == (("walk",) * 3, 12)
    assert (ran.regressor, ran.survivors, ran.episodes) == (
        listed.regressor,
        listed.survivors,
        listed.episodes,
    )


def test_a_decoder_sees_each_sampled_batch_once_for_all_its_tables(corridor, no_spot_tests):
    log = []

    def decoder(seen):
        log.append(len(seen))
        return seen[:, 0] < 0.5

    tables = [[[i / 100, 0], [0, i / 100]] for i in range(100)]
    task = lsvee.stepped(corridor, factors=[lsvee.decoded([decoder], tables)] * 3, width=2)
    assert (task.shape.N, log) == (10**6, [])
    sample = task.environment(np.random.default_rng(0)).observe((1,), 40)
    assert log == [40]
    assert {task.regressors().rows(x)[7] for x in sample} == {(Q(7, 100), 0), (0, Q(7, 100))}


@pytest.mark.parametrize(
    ("level", "message"),
    [
        (lambda: [3], r"factors\[0\]\['0'\] must be a function"),
        (lambda: {"f": lambda seen: seen}, "factor 'f' must return a row of 2 values"),
        (lambda: {"f": constant((0, 2))}, "factor 'f' predicts 2.0 after"),
        (lambda: lsvee.decoded([lambda seen: seen[:, 0]], [np.eye(2)]), "decoder '0' gave 0\\."),
        (lambda: lsvee.decoded([lambda seen: -np.ones(len(seen))], [np.eye(2)]), "states are 0 to 1"),
        (lambda: lsvee.decoded([lambda seen: seen > 0], [np.eye(2)]), "one state for each observation"),
        (lambda: lsvee.decoded([len], [np.eye(3)]), "3 values a row, for 2 actions"),
        (lambda: lsvee.decoded([len], [np.eye(2), np.eye(3)]), "must be an array of numbers"),
        (lambda: lsvee.decoded([len], np.eye(2)), r"shape \(states, actions\)"),
        (lambda: lsvee.decoded([len] * 50, [np.eye(2)] * 50), "6,250,000 pairs of factors"),
        (lambda: lsvee.decoded([len] * 5000, [np.eye(2)] * 5000), "25,000,000 factors"),
    ],
)
def test_bad_factors(corridor, level, message):
    with pytest.raises(lsvee.LsveeError, match=message):
        lsvee.run(lsvee.stepped(corridor, factors=[level()] * 3, width=2), **FAST)


def test_factors_of_a_model_may_be_candidates_and_functions(lake):
    level = {
        "other": lake(desc=["SFFF", "FFFF", "FFFF", "FFHG"]),
        "nothing": constant([0] * 4),
        "real": lake(),
    }
    result = lsvee.run(lsvee.from_gymnasium(lake(), factors=[level] * 6, horizon=6), schedule="tight")
    assert (result.shape.N, result.heading, result.policy_value) == (3**6, "held", 1)


def test_the_decoder_lock_with_a_model():
    problem = lsvee.builtin("decoder-lock", H=4)
    truth = Truth(problem)
    assert all(check.holds for check in check_assumptions(truth).values())
    result = lsvee.run(problem, schedule="tight")
    assert (result.shape.N, result.heading, result.policy_value) == (12**4, "held", Q(9, 10))


def test_the_decoder_lock_is_the_same_without_its_model():
    model = lsvee.builtin("decoder-lock", H=3, d=4)
    task = lsvee.builtin("decoder-lock", H=3, d=4, model=False)

    def label(h, bits):
        return f"{h + 1}:{''.join(map(str, bits))}"

    f = Truth(model).f_star
    held_to_model = lsvee.stepped(lsvee.as_gymnasium(task), model=model, label=label)
    for each in (task, held_to_model):
        environment, policy = each.environment(np.random.default_rng(0)), each.regressors().policy
        assert 70 < environment.rollout(policy(f), 100, 0).total < 100
        assert environment.rollout(policy(f ^ 1), 100, 0).total < 60
    assert tuple(task.regressors().names.factors) == model.regressors.factors


def test_a_thousand_noisy_bits():
    result = lsvee.run(lsvee.builtin("decoder-lock", H=2, d=1000, model=False), **FAST)
    assert (result.outcome, result.certificate[0] > 0.4) == ("held", True)
