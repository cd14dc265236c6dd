"""Stepping an environment that has no model."""

import sys
import tracemalloc
from contextlib import nullcontext
from fractions import Fraction

import gymnasium
import numpy as np
import pytest

import lsvee_checked as lsvee
from lsvee_checked.environments.stepped import predicted
from lsvee_checked.environments.stepped.interface import frozen
from lsvee_checked.experiments import sweep

SIZES = {"horizon": 3, "width": 2}


def solve(env, regressors, seed=0, **keywords):
    task = lsvee.stepped(env, regressors, **SIZES | keywords)
    return lsvee.run(
        task, schedule="adaptive", epsilon=0.3, seed=seed, assume=["realizable", "deterministic"]
    )


def start(env, regressors, **keywords):
    task = lsvee.stepped(env, regressors, **SIZES | keywords)
    return task.environment(np.random.default_rng(0)), task.regressors()


def test_levels_that_look_alike_are_told_apart_and_the_truth_is_unchecked(corridor, guesses):
    result = solve(corridor(), guesses)
    assert result.survivors == ("true",)
    assert (result.outcome, result.policy_value, result.optimal_value) == ("held", None, None)
    for id in ("assumption.realizable", "thm1.optimal", "adaptive.upper", "tight.survival"):
        assert result.claims[id].unchecked and not result.claims[id].held
    for id in ("td_elim.survivors", "consensus.estimates", "adaptive.certificate"):
        assert result.claims[id].held and not result.claims[id].unchecked


def test_one_copy_plays_every_episode_from_a_new_seed(corridor, guesses):
    made = []
    task = lsvee.stepped(lambda: made.append(corridor()) or made[-1], guesses, **SIZES, batch=5)
    made[0].log.clear()
    result = lsvee.run(task, schedule="adaptive", epsilon=0.3)
    assert len(made) == 1
    assert len(made[0].log) == result.episodes
    assert len({seed for _, seed in made[0].log}) > 0.999 * result.episodes


def test_the_seed_fixes_the_run_even_on_an_environment_that_was_used_before(corridor):
    env, noisy = corridor(), {"noisy": lambda h, seen: seen[:, :2] / 10}
    first, other, again = (solve(env, noisy, seed).certificate for seed in (1, 2, 1))
    assert first == again != other


def test_actions_need_not_begin_at_zero(corridor, guesses):
    assert solve(corridor(first_action=-1), guesses).survivors == ("true",)


def test_batches_are_bounded_and_hold_copies_of_a_reused_buffer(corridor, no_spot_tests):
    batches = []

    def spy(h, seen):
        batches.append(seen)
        return seen[:, :2]

    environment, regressors = start(corridor, {"spy": spy}, batch=7)
    assert len(environment.explore((1,), 20, [1, 1])) == 20
    assert [len(np.unique(batch, axis=0)) for batch in batches] == [7, 7, 6]
    batches.clear()
    environment.rollout(regressors.policy(0), 20, keep=0)
    assert max(map(len, batches)) == 1


def test_memory_does_not_grow_with_the_sample():
    environment = lsvee.builtin("bit-lock", N=4, d=1000).environment(np.random.default_rng(0))

    def peak(n):
        tracemalloc.start()
        environment.explore((), n, [1, 1, 1])
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(256)
    assert peak(6000) < 1.2 * peak(600)


@pytest.mark.parametrize(("limit", "value"), [("MAX_VALUES", 1000), ("MAX_OUTCOMES", 500)])
def test_a_sample_that_would_not_fit_is_stopped_at_the_limit(corridor, monkeypatch, limit, value):
    monkeypatch.setattr(predicted, limit, value)
    environment, _ = start(corridor(), {"continuous": lambda h, seen: seen[:, :2]})
    assert len(environment.observe((), 500)) == 500
    with pytest.raises(lsvee.BudgetError, match="has 512 observations"):
        environment.observe((), 10**7)


@pytest.mark.parametrize("batch", [1, 4])
def test_after_the_end_every_step_earns_the_shift_alone(corridor, by_level, batch):
    quit_at_once = {"quit": by_level((0.5, 0), (0, 0), (0, 0))}
    environment, regressors = start(
        lambda: corridor(((-1, 0), (0, 0), (0, 1))), quit_at_once, shift=1, scale=4, batch=batch
    )
    ((x, action, reward),) = environment.explore((0,), 5, [0, 1])
    assert (action, str(reward)) == (1, "1/4")
    assert list(map(str, regressors.predict(x)[0])) == ["1/2", "1/2"]
    total, paths = environment.rollout(regressors.policy(0), 10, keep=2)
    assert (total, paths()) == (5, [(0, 0, 0)] * 2)


def test_a_shift_does_not_pay_for_staying_alive(corridor, by_level):
    """Quitting earns −1 and walking −1.5, though walking collects the shift for longer."""
    costs = ((-1, -0.5), (-1, -0.5), (-1, -0.5))
    regressors = {
        "walk": by_level((-1, 0), (-1, 0), (-1, 0)),
        "true": by_level((-1, -1.5), (-1, -1), (-1, -0.5)),
    }
    result = solve(corridor(costs), regressors, shift=1, scale=3)
    assert result.regressor == "true"
    assert sum(result.certificate) / 2 == Fraction(2, 3)
    assert result.problem == "Corridor with rewards (r + 1) / 3"


def test_truncation_before_the_horizon_is_refused(corridor, guesses):
    class Tiring(corridor):
        def step(self, action):
            observation, reward, over, _, info = super().step(action)
            return observation, reward, over, self.h == 2, info

    for env in (gymnasium.wrappers.TimeLimit(corridor(), 2), Tiring()):
        with pytest.raises(lsvee.UsageError, match="truncates after 2 steps, before the horizon of 3"):
            solve(env, guesses)


@pytest.mark.filterwarnings("error")
def test_the_horizon_cuts_a_longer_episode_and_a_time_limit_there_is_no_news(corridor, by_level):
    for env in (corridor(), gymnasium.wrappers.TimeLimit(corridor(), 2)):
        environment, regressors = start(env, {"walk": by_level((0, 1), (0, 1))}, horizon=2)
        total, paths = environment.rollout(regressors.policy(0), 3, keep=1)
        assert (total, paths()) == (0, [(1, 1)])


@pytest.mark.parametrize("third", [float(np.float32(1 / 3)), np.float16(0.3335)])
def test_rounding_in_a_narrow_float_is_not_a_broken_assumption(corridor, by_level, third):
    true = by_level(*(np.array([0, n * third], type(third)) for n in (3, 2, 1)))
    with pytest.warns(lsvee.Notice, match="is taken as 0 or 1"):
        result = solve(corridor([(0, third)] * 3), {"true": true})
    assert 3 * float(third) > 1 == result.certificate[1]
    assert not result.findings


@pytest.mark.parametrize(
    ("rewards", "row", "message"),
    [
        ([(0, -0.5)] * 3, (0, 1), "a step earned -0.5"),
        ([(0, 0.3335)] * 3, (0, 1), r"the actions \[1, 1, 1\] earned 1.0005"),
        ([(0, 0.5)] * 3, (0, 1), r"the actions \[1, 1, 1\] earned 1.5"),
        ([(0, 0)] * 3, (0, 1.01), "regressor 'f' predicts 1.01 after 0 steps"),
        ([(0, 0)] * 3, (-0.01, 1), "regressor 'f' predicts -0.01"),
    ],
)
def test_values_out_of_range_are_refused(corridor, by_level, guesses, rewards, row, message):
    with pytest.raises(lsvee.AssumptionError, match=f"assumption.bounded: {message}"):
        solve(corridor(rewards), {"true": guesses["true"], "f": by_level(row, row, row)})


def test_a_path_that_only_sometimes_ends_is_a_random_transition(lake):
    environment, _ = start(lake(is_slippery=True), {"f": lambda h, s: np.zeros((len(s), 4))}, horizon=6)
    with pytest.raises(lsvee.AssumptionError, match=r"deterministic: the actions \[1, 2\] end only some"):
        environment.observe((1, 2, 0), 100)


@pytest.mark.parametrize("schedule", ["paper", "tight", "adaptive"])
def test_a_run_that_is_too_long_is_refused_before_its_first_episode(corridor, guesses, schedule):
    task = lsvee.stepped(env := corridor(), guesses, **SIZES)
    env.log.clear()
    with pytest.raises(lsvee.BudgetError, match=r"needs [a-z ]+ [\d,]{10,} episodes.*--max-episodes"):
        lsvee.run(task, schedule=schedule, epsilon=0.0001)
    assert not env.log


@pytest.mark.parametrize(
    ("regressor", "message"),
    [
        (lambda h, seen: [0, 1], r"shape \(32, 2\) for this batch, not \(2,\)"),
        (lambda h, seen: "text", "must be an array of numbers"),
        (lambda h, seen: np.full((len(seen), 2), np.nan), "must be finite, not nan"),
        (3, "must be a function"),
        (lambda h, seen: seen[:, 5], "raised IndexError"),
        (lambda h, seen: sys.exit(0), "raised SystemExit"),
    ],
)
def test_a_bad_regressor_is_named(corridor, regressor, message):
    with pytest.raises(lsvee.UsageError, match=f"regressor.*'mine'.*{message}"):
        solve(corridor(), {"mine": regressor})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"env": "FrozenLake-v1"}, "expected a Gymnasium environment"),
        ({"env": lambda: gymnasium.make("Pendulum-v1")}, "must be Discrete"),
        ({"env": lambda: sys.exit(0)}, "makes the environment raised SystemExit"),
        ({"env": lsvee.builtin("lock")}, "has its own sizes"),
        ({"regressors": {}}, "one or more"),
        ({"regressors": len}, "one or more"),
        ({"horizon": None}, "give `horizon`"),
        ({"factors": [[len]] * 3}, "`regressors` or `factors`, not both"),
        ({"latent": 2}, "go together"),
        ({"horizon": 0}, "horizon must be a whole number"),
        ({"horizon": 10**6}, "past the limit"),
        ({"batch": 0}, "batch must be a whole number"),
        ({"scale": 0}, "scale must be above 0"),
        ({"shift": float("inf")}, "shift: 'inf' is not a finite number"),
        ({"model": lsvee.builtin("lock", K=2)}, "either it or them"),
    ],
)
def test_bad_arguments(corridor, guesses, change, message):
    with pytest.raises(lsvee.UsageError, match=message):
        lsvee.stepped(**{"env": corridor, "regressors": guesses} | SIZES | change)


class Arm(gymnasium.Env):
    """Its noise comes from a generator of its own."""

    action_space, observation_space = gymnasium.spaces.Discrete(1), gymnasium.spaces.Discrete(1)

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, float(self.rng.random() < 0.5), True, False, {}


@pytest.mark.parametrize(
    ("env", "shared"), [(Arm(None), True), (lambda: Arm(0), True), (lambda: Arm(None), False)]
)
def test_runs_that_would_share_their_noise_are_refused(env, shared):
    with pytest.warns(lsvee.Notice, match="does not govern"):
        task = lsvee.stepped(env, {"true": lambda h, x: np.full((len(x), 1), 0.5)}, horizon=1)
    with pytest.raises(lsvee.UsageError, match="not be independent") if shared else nullcontext():
        assert len(sweep(task, {"epsilon": [0.9]}, 2, schedule="betting").records) == 2


def test_tensors_that_print_alike_are_told_apart():
    class Opaque:
        def __init__(self, value):
            self.value = value

        def __array__(self, dtype=None, copy=None):
            return np.array([self.value])

        def __repr__(self):
            return "tensor([…])"

    assert frozen(Opaque(1)) == frozen(Opaque(1)) != frozen(Opaque(2))


def decode_with(decoder, corridor, **options):
    task = lsvee.stepped(corridor, decoders={"mine": decoder}, latent=2, horizon=3, **options)
    return task.environment(np.random.default_rng(0)).episodes(lambda h, x: 1, 600)


def test_a_decoder_of_vectors_that_reads_its_whole_batch_is_refused(corridor):
    with pytest.raises(lsvee.UsageError, match="'mine' gives for an observation depends on the rest"):
        decode_with(lambda h, x: x[:, 0] > np.median(x[:, 0]), corridor)


@pytest.mark.parametrize(
    "decoder",
    [
        lambda h, x: x[:, 0] > 0.5,
        lambda h, x: len(x) * np.ones(len(x)) > 1,  # as at a tie, which the size of a batch rounds
        lambda h, x, rng=np.random.default_rng(0): rng.random(len(x)) < 0.01,  # noqa: B008
    ],
    ids=["row by row", "rounding", "noise"],
)
def test_a_decoder_that_does_not_is_not(decoder, corridor):
    assert decode_with(decoder, corridor).total() == 600


def test_only_a_few_batches_are_tested(corridor):
    calls = []
    decode_with(lambda h, x: calls.append(h) or x[:, 0] > 0.5, corridor, batch=10)
    assert calls.count(0) == 60 + 2 * 6  # two more for batches 1, 2, 4, 8, 16 and 32


def test_state_that_reset_leaves_is_named_as_a_cause():
    class Worn(Arm):
        pulls = 0

        def step(self, action):
            self.pulls += 1
            return 0, 1 / self.pulls, True, False, {}

    with pytest.warns(lsvee.Notice, match="state left by an earlier episode, any bound may be false"):
        lsvee.stepped(Worn(0), horizon=1)
