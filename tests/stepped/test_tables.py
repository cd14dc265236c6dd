"""`from_gymnasium` models what an environment really does, or refuses it."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv, TaxiEnv
from gymnasium.spaces import Discrete

import lsvee_checked as lsvee
from lsvee_checked.environments.stepped import agreement
from lsvee_checked.experiments import audit
from lsvee_contracts.exact import Q
from lsvee_contracts.truth import Truth

pytestmark = pytest.mark.filterwarnings("error::lsvee_checked.Notice")


@pytest.fixture(autouse=True)
def short_trials(monkeypatch):
    monkeypatch.setattr(agreement, "STEPS", 3_000)


def value(env, H, **options):
    return Truth(lsvee.from_gymnasium(env, horizon=H, **options)).optimal_return


class Changing(gymnasium.Wrapper):
    """`change(states so far, result)` gives the result of a step."""

    def __init__(self, env, change):
        super().__init__(env)
        self.change = change

    def reset(self, **options):
        self.seen = []
        return super().reset(**options)

    def step(self, action):
        result = super().step(action)
        self.seen.append(result[0])
        return self.change(self.seen, result)


class Teleport(gymnasium.Wrapper):
    def reset(self, **options):
        _, info = super().reset(**options)
        self.unwrapped.s = 14
        return 14, info


class Twice(gymnasium.Wrapper):
    def step(self, action):
        self.env.step(action)
        return self.env.step(action)


def sticky(env):
    rng = np.random.default_rng(0)
    return wrappers.TransformAction(env, lambda a: 0 if rng.random() < 0.01 else a, None)


WRAPPED = {
    "its actions are Discrete.2": lambda e: wrappers.TransformAction(e, lambda a: a + 1, Discrete(2)),
    "start=1": lambda e: wrappers.TransformAction(e, lambda a: a - 1, Discrete(4, start=1)),
    "action '.' at observation '1:0' led to": lambda e: wrappers.TransformAction(e, lambda a: 3 - a, None),
    "at observation .* led to": sticky,
    "earned 1, and a wrapper made that 0.5": lambda e: wrappers.TransformReward(e, lambda r: r / 2),
    "a wrapper made that 1": lambda e: Changing(
        e, lambda seen, r: (r[0], 1, *r[2:]) if seen == [0, 1, 0] else r
    ),
    "truncates after 5 steps": lambda e: Changing(e, lambda seen, r: (*r[:3], len(seen) == 5, r[4])),
    "steps it shows '.:(5|7|11|12)'": lambda e: Changing(e, lambda seen, r: (*r[:2], False, *r[3:])),
    "alike": lambda e: wrappers.TransformObservation(e, lambda s: s // 4, None),
    "more than one way": lambda e: wrappers.FrameStackObservation(e, 2),
    "at observation '1:0' earned r = 1": Teleport,
    "after 1 steps it shows": Twice,
    "truncates after 3 steps": lambda e: wrappers.TimeLimit(wrappers.TimeLimit(e, 3), 50),
    "must return five values": lambda e: Changing(e, lambda seen, r: (*r[:3], r[4])),
}


@pytest.mark.parametrize("message", WRAPPED)
def test_a_wrapper_that_changes_anything_is_refused(lake, message):
    for slippery in (False, True) if message == "at observation .* led to" else (False,):
        with pytest.raises(lsvee.UsageError, match=message):
            value(WRAPPED[message](lake(is_slippery=slippery)), 6)
    with pytest.raises(lsvee.UsageError):
        value(lake(), 6, regressors={"wrapped": WRAPPED[message](lake())})


def test_a_wrapper_that_changes_nothing_is_modelled_with_a_notice(lake):
    env = Changing(wrappers.FlattenObservation(lake(is_slippery=True)), lambda seen, result: result)
    inside = env.env.env.env.env
    base = inside.env
    with pytest.warns(lsvee.Notice, match=r"\(Changing, FlattenObservation\).* no proof; its observations"):
        assert value(env, 6) == Q(1, 243)
    assert inside.env is base is env.unwrapped
    assert value(wrappers.RecordEpisodeStatistics(lake()), 6) == 1


class Loaded(FrozenLakeEnv):
    """It takes the table's first outcome, and not a random one."""

    def step(self, action):
        _, self.s, reward, over = self.P[self.s][action][0]
        return self.s, reward, over, False, {}


class Fickle(TaxiEnv):
    """As a fickle passenger, under a name that is not Gymnasium's."""

    def step(self, action):
        s, *rest = super().step(action)
        *place, passenger, goal = self.decode(s)
        self.s = self.encode(*place, passenger, (goal + 1) % 4) if passenger == 4 and action < 4 else s
        return self.s, *rest


class Wind(FrozenLakeEnv):
    """It draws its slip once an episode, and turns it by `turn` a step. One step has the right law."""

    def __init__(self, turn):
        super().__init__(desc=["SFF", "FHF", "FFG"])
        self.turn = turn

    def reset(self, **options):
        first = super().reset(**options)
        self.wind = self.np_random.integers(3)
        return first

    def step(self, action):
        self.wind += self.turn
        _, self.s, reward, over = self.P[self.s][action][self.wind % 3]
        return self.s, reward, over, False, {}


class OneStart(FrozenLakeEnv):
    def reset(self, **options):
        super().reset(**options)
        self.s = 0
        return 0, {}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (Loaded, "tries, where the model has"),
        (lambda: Wind(0), "after .* tries, where the model has"),
        (lambda: Wind(1), "after .* tries, where the model has"),
        (Fickle, "led to|it shows"),
        (lambda: OneStart(desc=["SS", "FG"]), "episodes began at '1:0'"),
        (lambda: TaxiEnv(fickle_passenger=True), "a fickle passenger"),
    ],
)
def test_an_environment_that_departs_from_its_own_table_is_refused(make, message):
    with pytest.raises(lsvee.UsageError, match=message):
        value(make(), 4)


def test_a_slippery_lake_against_value_iteration_in_floats(lake):
    env, v = lake(is_slippery=True, desc=["SFFS", "FHFH", "FFFH", "HFFG"]), np.zeros(16)
    for _ in range(12):
        v = [
            max(sum(p * (r + v[t] * (not over)) for p, t, r, over in law) for law in row.values())
            for row in env.unwrapped.P.values()
        ]
    assert float(value(env, 12)) == pytest.approx((v[0] + v[3]) / 2, rel=1e-12)


def test_taxi_is_stepped_against_its_model():
    task = lsvee.builtin("taxi", N=2, stepped=True)
    truth = Truth(task.model)
    assert (len(task.model.start), truth.optimal_return, truth.f_star) == (300, Q(793, 100), 1)
    played = task.environment(np.random.default_rng(0)).play(truth.regressors.policy(1), {None: 200})[None]
    returns = {task.model.units.restore(sum(r for _, _, r in steps), 18) for steps in played}
    assert len({steps[0][0] for steps in played}) > 100
    assert 3 <= min(returns) < max(returns) <= 15
    states, by_chance = task.model.states, {}
    for s, state in reversed(list(enumerate(states))):
        ahead = sum(by_chance[move[0][0]] for move in state.moves)
        by_chance[s] = (ahead + sum(map(state.emissions[0].mean_reward, range(6)))) / 6
    assert truth.optimal_value - sum(p * by_chance[s] for s, p in task.model.start) > 0.35


def test_a_float32_reward(lake):
    env = lake(desc=["SG"], reward_schedule=(np.float32(0.1), 0, 0))
    policy = (model := lsvee.from_gymnasium(env, horizon=1)).regressor_class().policy(0)
    assert (
        lsvee.stepped(env, model=model).environment(np.random.default_rng(0)).rollout(policy, 10, 0).total
        == 1
    )
    third = lsvee.from_gymnasium(lake(desc=["SG"], reward_schedule=(1 / 3, 0, 0)), horizon=1)
    narrow = lsvee.stepped(lake(desc=["SG"], reward_schedule=(np.float32(1 / 3), 0, 0)), model=third)
    with pytest.warns(lsvee.Notice, match="within 1e-06 of the model's"):
        assert narrow.environment(np.random.default_rng(0)).rollout(policy, 3, 0).total == 1


def test_a_float32_function_equal_to_q_star(lake):
    env = lake(desc=["SG"], reward_schedule=(1 / 3, 0, 0))
    with pytest.warns(lsvee.Notice, match="taken as Q"):
        model = lsvee.from_gymnasium(env, {"f": lambda h, s: np.float32([[0, 0, 1 / 3, 0]])}, horizon=1)
    assert Truth(model).f_star == 0


def test_the_older_gyms_interface(corridor, guesses):
    class FourValues(corridor):
        def step(self, action):
            return super().step(action)[:4]

    class Bare(corridor):
        def reset(self, **options):
            return super().reset(**options)[0]

    class Unseeded(corridor):
        def reset(self):
            return super().reset()

    for env, message in (
        (FourValues, "five values"),
        (Bare, "observation, info"),
        (Unseeded, "keyword argument 'seed'"),
    ):
        with pytest.raises(lsvee.UsageError, match=message):
            lsvee.run(lsvee.stepped(env, guesses, horizon=3, width=2), schedule="adaptive")


class Forgetful(FrozenLakeEnv, gymnasium.utils.EzPickle):
    """Its pickle leaves out its prize."""

    def __init__(self, prize=1):
        FrozenLakeEnv.__init__(self, desc=["SG"], is_slippery=False, reward_schedule=(prize, 0, 0))
        gymnasium.utils.EzPickle.__init__(self)


def test_an_ezpickle_environment_is_copied_as_it_is():
    env = Forgetful(0.5)
    assert pickle.loads(pickle.dumps(env)).P != env.P
    task = lsvee.stepped(env, model=lsvee.from_gymnasium(env, horizon=1))
    assert audit(task, 1, schedule="adaptive", epsilon=0.5).records[0].outcome == "held"
