"""Runs of `backups`, its checker against wrong proposals, and a violation of each of its claims."""

import math
import re
import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsvee_checked as lsvee
from lsvee_checked.core.run import Run
from lsvee_checked.environments.stepped import latent
from lsvee_checked.experiments import audit, sweep
from lsvee_checked.learner.backups import algorithm, checker
from lsvee_checked.learner.backups.books import Books
from lsvee_checked.learner.backups.plans import Planner
from lsvee_checked.learner.backups.strategy import Explore, Propose
from lsvee_checked.runs.recipes import recipe_of
from lsvee_contracts.episodes import Decoders, TablePolicy
from lsvee_contracts.exact import Q

S = 2**26
EXAMPLES = Path(__file__).parents[2] / "examples"
LOCK = lsvee.builtin("diabolical-lock", H=2, K=2, D=1, X=2)
COIN = lsvee.builtin("lock", H=1, K=1, N=1, X=1, prize="1/2")


def run(problem, **options):
    return lsvee.run(problem, algorithm="backups", **{"epsilon": "1/4", "max_episodes": 20_000, **options})


def with_decoders(*decoders):
    """An observation of LOCK has a name such as "dead-2-1": its state, its level and a number."""
    rows = [tuple(decoder(*name.split("-")) for decoder in decoders) for name in LOCK.observations]
    names = tuple(map(str, range(len(decoders))))
    return replace(lsvee.counted(LOCK), decoders=lambda: Decoders(names, 3, rows.__getitem__))


def right(state, level, number):
    return state


def noise(state, level, number):
    return number


@given(st.integers(S, 2**80))
@settings(derandomize=True, database=None)
def test_the_logarithms_enclose_the_true_one(w):
    low, high = checker.log2(w), checker.log2(w, up=1)
    assert high - low < 32
    if w & (w - 1):
        assert low * lsvee.log(2) < S * lsvee.log(Q(w, S)) < high * lsvee.log(2)
    if w < 32 * S:
        assert checker.log2(np.array([w, S])).tolist() == [low, 0]


@pytest.mark.parametrize(
    "task",
    [
        LOCK,
        lsvee.stepped(LOCK),
        with_decoders(noise, right),
        with_decoders(*[noise] * 40, right),
        recipe_of(EXAMPLES / "two-doors.json").task(),
    ],
    ids=["counted", "stepped", "decoders", "many decoders", "file"],
)
def test_it_certifies_with_every_claim_checked(task):
    result = run(task, strict=True)
    lower, upper = result.certificate
    assert lower <= result.policy_value <= result.optimal_value <= upper <= lower + Q(1, 4)


def test_its_steps_show_numbers_and_not_multiples_of_the_grid():
    shown = "\n".join(map(str, lsvee.Session(COIN, algorithm="backups", epsilon="1/4").steps()))
    assert "which bound V* by 0." in shown and "a table of 1 actions" in shown
    assert not re.search(r"(?<![.\d])\d{8}|\d,\d{3},\d{3}", shown)


def test_it_reads_a_pomdp_file():
    assert run(recipe_of(f"{EXAMPLES / 'tiger.pomdp'}:H=2").task(), epsilon="0.1").outcome == "held"


def test_an_ended_episode_earns_the_shift():
    env = gymnasium.make("FrozenLake-v1", desc=["SG", "HH"])
    model = lsvee.from_gymnasium(env, horizon=3, shift=1, scale=4)
    result = run(
        lsvee.stepped(env, model=model, shift=1, scale=4), epsilon="0.05", assume="stationary", strict=True
    )
    assert result.optimal_value <= result.certificate[1] < 1


@pytest.mark.parametrize("assume", [[], ["stationary"], ["realizable"], ["realizable", "stationary"]])
def test_without_a_model_only_the_upper_bound_needs_the_assumptions(assume):
    task = lsvee.stepped(gymnasium.make("FrozenLake-v1", desc=["SG", "HH"]), horizon=2)
    lower, upper = run(task, assume=assume).certificate
    assert 0.1 < lower <= Q(5, 9) <= upper and (upper < 1) == ("realizable" in assume)


def test_false_assumptions_are_refused():
    with pytest.raises(lsvee.AssumptionError, match=r"assumption\.decodable.*level 2"):
        run(with_decoders(noise))
    with pytest.raises(lsvee.AssumptionError, match=r"assumption\.stationary.*different rewards"):
        run(with_decoders(right), assume="stationary")


def test_it_gives_up_when_a_false_assumption_promises_too_much():
    """Only the first of two steps pays, so pooling the levels promises about 3/4 where there is 1/2."""

    class Fading(gymnasium.Env):
        action_space = observation_space = gymnasium.spaces.Discrete(1)

        def reset(self, *, seed=None, options=None):
            self.rewards = [0, 0.5]
            return 0, {}

        def step(self, action):
            return 0, self.rewards.pop(), not self.rewards, False, {}

    result = run(lsvee.stepped(Fading(), horizon=2), epsilon="0.1", assume="stationary", max_episodes=10**5)
    assert result.gap_open and result.episodes < 50_000 and 0.4 < result.certificate[0] <= 0.5


def test_at_its_limit_it_returns_what_it_has():
    result = run(LOCK, epsilon="0.001", max_episodes=1000)
    assert result.gap_open and result.episodes == 1000 and result.certificate[0] > 0.5


def proposing(monkeypatch, first, start):
    """Play 400 episodes, and propose these bounds with a bet of 1/4."""

    def moves(run, books, epsilon, delta):
        yield Explore(lambda h, x: 0, 400)
        tables = [np.full(books.shape, S), np.full(books.shape, S)]
        tables[0][0, 1, 0], tables[1][0, 0, 0] = math.ceil(S * first), math.ceil(S * start)
        yield Propose([checker.ProposedBound(bound, 0 * bound + S // 4, 0 * bound, 0) for bound in tables])

    monkeypatch.setattr(algorithm, "moves", moves)


def showing(heads):
    """A coin that pays in so many of each 400 episodes."""

    def script(draw, fair):
        x = next(iter(fair))[0][0]
        return {((x, 0, Q(1)),): heads * draw.n // 400, ((x, 0, Q(0)),): draw.n - heads * draw.n // 400}

    return lsvee.counted(COIN, script)


@pytest.mark.parametrize(
    ("first", "start", "upper"), [(0.589, 0.649, 0.649), (0.588, 0.9, 1), (0.589, 0.648, 1)]
)
def test_the_checker_draws_the_line_where_the_note_does(monkeypatch, first, start, upper):
    """7 bets and 2 bins give α = 0.06/14. So 200·ln 1.25 − 400·ln(1 + (1 − m)/4) = ln(1/α) at m = 0.5884.

    With 0.589 ahead, the same rule gives 0.6487 at the start.
    """
    proposing(monkeypatch, first, start)
    assert float(run(showing(200)).certificate[1]) == pytest.approx(upper)


def verdicts(task, **options):
    try:
        result = run(task, **options)
    except (lsvee.Violation, lsvee.Refuted) as error:
        result = error.result
    return {finding.claim: finding.verdict for finding in result.findings}


def test_a_checker_that_accepts_anything_violates_the_claims(monkeypatch):
    proposing(monkeypatch, 0.1, 0.1)
    monkeypatch.setattr(algorithm, "accepts", lambda *arguments: True)
    found = verdicts(COIN)
    assert found["backups.witnessed"] == found["backups.optimism"] == "violated"


@pytest.mark.parametrize(
    ("heads", "event", "claim"),
    [(0, "backups.bin_event", "backups.optimism"), (400, "backups.return_event", "backups.lower")],
)
def test_a_one_sided_sample_is_bad_luck(heads, event, claim):
    found = verdicts(showing(heads))
    assert found[event] == found[claim] == "excused"


def violated(*claims):
    found = verdicts(lsvee.builtin("lock", H=2, K=3, N=1, prize="1/2"))
    return all(found.get(claim) == "violated" for claim in claims)


def test_an_account_that_pays_for_anything_violates_the_claims(monkeypatch):
    monkeypatch.setattr(algorithm.Account, "bound", lambda *arguments: Q(1))
    assert violated("backups.account", "backups.lower")


def test_episodes_of_another_policy_violate_the_account(monkeypatch):
    play = Run.play
    monkeypatch.setattr(
        Run, "play", lambda run, act, n: play(run, (lambda h, x: 0) if type(act) is TablePolicy else act, n)
    )
    assert violated("backups.account")


def test_a_strategy_that_writes_in_the_books_violates_the_claims(monkeypatch):
    def moves(run, books, epsilon, delta):
        yield Explore(lambda h, x: 0, 1)
        books.lower = Q(1)

    monkeypatch.setattr(algorithm, "moves", moves)
    assert violated("backups.reported", "backups.optimal")


def test_a_bet_is_chosen_for_every_decoder_of_the_next_level():
    """The first decoder's targets are all 1/2, and call for the largest bet. The second's are 1 in 40% of the
    steps and otherwise 0. Under that bet they would hold the bound above 0.7, however many steps there were.
    """
    decoders = Decoders(("steady", "spread"), 1, lambda x: (0, 0))
    shape, settings = SimpleNamespace(H=1, K=1), SimpleNamespace(assume=())
    books = Books(SimpleNamespace(decoders=lambda: decoders, shape=shape, settings=settings))
    books.add({((0, 0, Q(0)),): 40_000, ((0, 0, Q(1)),): 60_000})
    planner, targets = Planner(books, Q(1, 10), Q(1, 10)), np.array([[S // 2, S], [S // 2, 0]])
    by_first, by_both = (
        planner._table(books.steps(0), [0], 0, targets, [0], exact) for exact in (False, True)
    )
    assert by_first.bet[0, 1, 0] == 16 * S > by_both.bet[0, 1, 0]
    assert 0.5 < by_both.bound[0, 1, 0] / S < 0.51


def test_it_finds_its_way_on_taxi_while_the_bound_on_the_best_value_is_1():
    """A policy that never delivers earns −18 points at best."""
    task = lsvee.stepped(gymnasium.make("Taxi-v4"), horizon=18, shift=10, scale=200)
    result = run(task, epsilon="0.1", assume=["realizable", "stationary"], max_episodes=1500)
    assert result.certificate[1] == 1 and task.units.restore(result.certificate[0], 18) >= 0


@pytest.mark.parametrize(
    ("decoders", "states", "message"), [(401, 2, "401 decoders are past"), (2, 2000, "M = 2,000 latent")]
)
def test_too_many_decoders_or_states_are_refused_before_any_episode(decoders, states, message):
    task = lsvee.stepped(env := Guess(), decoders=[lambda h, x: x] * decoders, latent=states, horizon=4)
    env.reset = None
    with pytest.raises(lsvee.UsageError, match=message):
        run(task)


@pytest.mark.parametrize("states", [{}, {"decoders": [lambda h, x: 1 - x], "latent": 2}])
def test_it_ignores_the_class_that_race_chooses_from(states):
    regressors = {"wrong": lambda h, x: np.eye(2)[1 - x], "right": lambda h, x: np.eye(2)[x]}
    task = lsvee.stepped(Guess(), regressors, horizon=2, **states)
    options = {"epsilon": "1/5", "assume": "realizable"}
    result = run(task, **options)
    assert result.certificate == run(lsvee.stepped(Guess(), horizon=2, **states), **options).certificate
    assert [result.policy(1, 0), result.policy(1, 1)] == [0, 1]
    records = sweep(task, {"algorithm": ["backups", "race"]}, 1, epsilon="1/5").records
    assert [record.outcome for record in records] == ["held", "held"]


def test_a_cheating_strategy_gets_false_bounds_but_no_more_than_are_allotted():
    rates = runpy.run_path(EXAMPLES.parent / "benchmarks" / "backups_audit.py")["rates"](40)
    assert 0 < rates["any conclusion"].failures <= rates["backups.bin_event"].failures
    assert rates["backups.bin_event"].verdict == "within"


def test_an_audit_passes():
    rates = audit(COIN, 30, algorithm="backups", epsilon="1/4", delta="1/2").rates
    assert {rates[name].verdict for name in ("backups.bin_event", "any conclusion")} == {"within"}


def test_the_example_learns_its_decoders_and_opens_a_small_lock():
    pytest.importorskip("sklearn")
    task = runpy.run_path(EXAMPLES / "homer_lock.py")["task"](horizon=4)
    lower, upper = run(task, assume="realizable", epsilon="0.1").certificate
    assert lower <= 0.5 <= upper <= lower + Q(1, 10)


class Guess(gymnasium.Env):
    """Each step shows a fair coin, and pays 1/4 for naming it."""

    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, start=0):
        self.observation_space = gymnasium.spaces.Discrete(2, start=start)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.show(), {}

    def show(self):
        self.coin = int(self.np_random.integers(2))
        return self.coin + int(self.observation_space.start)

    def step(self, action):
        reward = 0.25 * (action == self.coin)
        return self.show(), reward, False, False, {}


def guessing(decoder, states=2):
    return lsvee.stepped(Guess(), decoders={"mine": decoder}, latent=states, horizon=4)


def test_a_round_fits_in_one_sample(monkeypatch):
    monkeypatch.setattr(latent, "MAX_DECODED", 8 * 4 * 12)

    class Noisy(Guess):
        def show(self):
            return super().show() + 2 * int(self.np_random.integers(2**11))

    decoders = [lambda h, x, bit=bit: x >> bit & 1 for bit in range(12)]
    task = lsvee.stepped(Noisy(), decoders=decoders, latent=2, horizon=4)
    assert run(task, epsilon="0.001", max_episodes=100).episodes == 100


def test_levels_are_not_pooled_under_a_decoder_that_renames_its_states():
    options = {"algorithm": "backups", "epsilon": "1/4", "assume": ["realizable", "stationary"]}
    assert lsvee.run(guessing(lambda h, x: x), **options).certificate[1] == 1
    with pytest.raises(lsvee.AssumptionError, match="'mine' depends on the level"):
        lsvee.run(guessing(lambda h, x: (x + h) % 2), **options)


def test_a_policy_refuses_what_it_does_not_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    policy = lsvee.run(lsvee.stepped(Guess(), horizon=4), algorithm="backups", epsilon="1/4").policy
    for wrong in (0, {}), 7:
        assert [policy(0, 0), policy(0, 1)] == [0, 1]
        with pytest.raises(lsvee.UsageError):
            policy(0, wrong)
    assert policy(0, 1) == 1
    policy.save("own.json")
    with pytest.raises(lsvee.UsageError, match="another size, shape, start or type"):
        lsvee.load_policy("own.json", lsvee.stepped(Guess(start=1), horizon=4))
    lsvee.run(guessing(lambda h, x: 2 * x, 3), algorithm="backups", epsilon="1/4").policy.save("three.json")
    with pytest.raises(lsvee.UsageError, match="expects the observation '2'"):
        lsvee.load_policy("three.json", guessing(lambda h, x: x))
