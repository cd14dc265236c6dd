"""Whatever a strategy does, the certificate is true."""

import copy
import math
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsvee_checked as lsvee
from lsvee_checked.learner.betting import Bets, Plan, strategy
from lsvee_checked.learner.betting.plans import _copy
from lsvee_contracts.exact import Q
from problems import bandit, coin, verdicts

WILD = [math.nan, math.inf, -math.inf, 1e300, -1e300, 256, -256, 5e-324, 0, 1, -1, 0.5]
NUMBERS = st.sampled_from(WILD) | st.floats(-4, 4)
PROBLEMS = {
    "table": lambda: lsvee.builtin("random", H=2, N=4),
    "product": lambda: lsvee.builtin("diabolical-lock", H=2, K=2, D=2, X=1),
    "stepped table": lambda: lsvee.stepped(problem("table")),
    "stepped product": lambda: lsvee.stepped(problem("product")),
}


@cache
def problem(kind):
    return PROBLEMS[kind]()


def plan_of(position, rng, numbers):
    """Any policy, alive or not, any detours, and bets that `numbers(shape)` makes up."""
    (H, K, _, N), F = position.shape, position.F
    cells = rng.integers(-1, 4, (3, 2)).tolist()
    pairs = [len(F.pairs(h)[0]) for h in range(H)]
    return Plan(
        int(rng.integers(N)),
        int(rng.integers(1, 30)),
        {(rng.integers(H), rng.integers(K)): rng.integers(10)},
        {h: Bets(numbers((n, 3)), cells, numbers((n, 3))) for h, n in enumerate(pairs)},
        numbers((len(F.nodes(0)), 2)),
        numbers(2),
    )


def wild(position, rng):
    return plan_of(position, rng, lambda shape: rng.choice(WILD, shape))


def bold(position, rng):
    return plan_of(position, rng, lambda shape: rng.normal(0.5, 2, shape))


def shifty(position, rng):
    """Its numbers are different each time that they are read."""

    class Shifting:
        def __init__(self, shape):
            self.shape = shape

        def __array__(self, dtype=None, copy=None):
            return rng.normal(0, 2, self.shape)

        def __iter__(self):
            return iter(self.__array__())

    return plan_of(position, rng, Shifting)


def wishful(position, rng):
    """Bets that V* is 0 and that every policy earns 1, and sends the detours to do the earning."""
    plan = bold(position, rng)
    return plan._replace(
        detours={(0, a): 20 for a in range(position.shape.K)},
        on_start=[(0, 256)] * len(plan.on_start),
        on_return=(1, 256),
    )


def backwards(position, rng):
    """The default strategy with its signs wrong."""
    plan = strategy(position)
    bets = {h: Bets(-b.weights, b.cells, -b.stakes) for h, b in plan.bets.items()}
    return plan._replace(bets=bets, on_return=(plan.on_return[0], -plan.on_return[1]))


@settings(max_examples=20)
@given(
    st.sampled_from(list(PROBLEMS)),
    st.lists(st.sampled_from([wild, bold, shifty, wishful, backwards]), min_size=1, max_size=5),
    st.sampled_from([0, "1/100"]),
    st.integers(0, 999),
)
def test_hostile_rounds_leave_the_certificate_true(kind, moves, zeta, seed):
    rng, moves, seen = np.random.default_rng(seed), iter(moves), []

    def hostile(position):
        seen.append((position.lower, position.upper))
        return next(moves, lambda position, rng: strategy(position))(position, rng)

    options = {"epsilon": "2/5", "delta": "1e-4", "seed": seed, "misspecification": zeta, "max_episodes": 300}
    session = lsvee.Session(problem(kind), schedule="betting", replace={"strategy": hostile}, **options)
    with suppress(lsvee.BudgetError):
        session.lsvee()
    result = session.result()
    assert not verdicts(result) and result.f_star_survived
    assert all(0 <= lower <= float(result.optimal_value) <= upper <= 1 for lower, upper in seen)
    if result.certificate:
        lower, upper = result.certificate
        assert 0 <= lower <= result.policy_value <= result.optimal_value <= upper <= min(1, lower + Q(2, 5))


@settings(max_examples=30)
@given(st.fractions("1/50", "49/50", max_denominator=50), st.sampled_from([0, 1, -1]), *[NUMBERS] * 3)
def test_no_bet_against_f_star_gains_on_average(chance, error, constant, if_greedy, slope):
    """Both outcomes of one episode are played, and the wealth after each is weighed by its probability."""
    arm, wealth = bandit([coin(chance)], close=[Q(chance) + Q(error, 50)]), []

    def once(position):
        if position.steps:
            wealth.append(math.exp(position.wealth[0][0]))
        return Plan(0, 1, bets={0: Bets([(constant, if_greedy, slope)])})

    for reward in (0, 1):
        task = lsvee.counted(arm, lambda draw, fair, reward=reward: {None: {((0, 0, reward),): 1}})
        options = {"delta": "1e-9", "misspecification": Q(abs(error), 50), "replace": {"strategy": once}}
        with pytest.raises(lsvee.BudgetError):
            lsvee.Session(task, schedule="betting", epsilon="99/100", max_episodes=2, **options).lsvee()
        del wealth[reward + 1 :]
    assert min(wealth) > 0 and (1 - chance) * wealth[0] + chance * wealth[1] <= 1


@pytest.mark.parametrize("kind", ["table", "product"])
def test_wrecking_the_position_and_old_plans_changes_nothing(kind):
    plans = []

    def vandal(position):
        kept = copy.deepcopy(replace(position, memory={}))
        plan = strategy(replace(kept, F=_copy(position.F), memory=position.memory))
        layers = [position.F.layer(h) for h in range(position.shape.H)]
        arrays = [*position.wealth, position.uppers, *(array for steps in position.steps for array in steps)]
        arrays += [array for layer in layers for array in (layer.here, layer.ahead)]
        arrays += [bets.weights for old in plans for bets in old.bets.values()]
        for array in arrays:
            with suppress(ValueError):  # it is read-only
                array.setflags(write=True)
                array[...] = 99
        for layer in layers:
            object.__setattr__(layer, "here", np.zeros(0, int))
        position.returns.clear()
        position.upper, position.lower, position.threshold = 0, 1, 0
        plans.append(plan)
        return plan

    honest, wrecked = (
        lsvee.run(problem(kind), schedule="betting", epsilon="1/4", replace={"strategy": chosen})
        for chosen in (strategy, vandal)
    )
    assert len(plans) > 3 and wrecked.to_dict() == honest.to_dict()


@pytest.mark.parametrize("useless", [lambda position: None, lambda position: Plan(0, 2**16)])
def test_fixed_bets_finish_what_a_strategy_does_not(useless):
    arms = bandit([0, 1], swapped=[1, 0], true=[0, 1])
    result = lsvee.run(arms, schedule="betting", epsilon="9/10", replace={"strategy": useless})
    assert (result.outcome, result.survivors, result.policy_value) == ("held", ("true",), 1)
    assert result.claims["betting.progress"].held == 2


def test_fixed_bets_that_cannot_fit_spend_nothing_and_name_a_limit_that_is_enough():
    arms = bandit([0, 1], swapped=[1, 0], true=[0, 1])
    options = {"schedule": "betting", "epsilon": "9/10", "replace": {"strategy": lambda position: None}}
    session = lsvee.Session(arms, max_episodes=1000, **options)
    with pytest.raises(lsvee.BudgetError, match="half a stage") as refusal:
        session.lsvee()
    assert session.result().episodes == 0
    enough = int(re.search(r"--max-episodes (\d+)", str(refusal.value))[1])
    assert lsvee.run(arms, max_episodes=enough, **options).outcome == "held"


@pytest.mark.parametrize(
    ("buggy", "said"),
    [
        (lambda position: (0, 10), "must return a Plan"),
        (lambda position: Plan(-1, 10), "regressor must be a whole number from 0 to 3"),
        (lambda position: Plan(0, 2.5), "episodes must be a whole number"),
        (lambda position: Plan(0, 0), "from 1 to 65,536 episodes"),
        (lambda position: Plan(0, 5, {(0, 0): -4}), "a detour's episodes"),
        (lambda position: Plan(0, 5, {(2, 0): 1}), "a detour's level"),
        (lambda position: Plan(0, 5, bets={0: Bets([(1, 0, 0)])}), r"shape \(4, 3\)"),
        (lambda position: Plan(0, 5, bets={0: None}), "cannot be played"),
        (lambda position: Plan(0, 5, on_return=("a", "lot")), "cannot be played"),
    ],
)
def test_a_buggy_strategy_is_told_what_is_wrong(buggy, said):
    with pytest.raises(lsvee.UsageError, match=said):
        lsvee.run(problem("table"), schedule="betting", replace={"strategy": buggy})


def test_a_strategy_that_raises_exits_2(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def mine(position):\n    return position.steps[0]\n")
    code, _, err = cli("run", "lock", "--schedule", "betting", "--replace", "strategy=mine.py:mine")
    assert code == 2 and "IndexError" in err and "mine.py" in err


def test_explain_says_that_a_strategy_promises_nothing(cli):
    code, out, _ = cli("explain", "strategy")
    assert code == 0 and "Its contract is empty" in out
