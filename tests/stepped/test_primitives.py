"""Transitions, whole episodes of any policy, and tasks that have latent states and no class."""

import pickle
import random
from collections import Counter

import gymnasium
import numpy as np
import pytest

import lsvee_checked as lsvee
from lsvee_checked.environments.stepped import latent
from lsvee_contracts.episodes import OVER
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Policy

BOTH = pytest.mark.parametrize("kind", [lsvee.counted, lsvee.stepped])
RIGHT = Policy(0, lambda x: 2)


def start(task):
    return task.environment(np.random.default_rng(0))


@pytest.fixture
def strip(lake):
    """Each of left, down and right slips to either side with probability 1/3."""
    return lsvee.from_gymnasium(lake(desc=["SFG"], is_slippery=True), horizon=3)


@pytest.mark.parametrize(
    ("kind", "n", "error"), [(lsvee.counted, 10**30, 1e-13), (lsvee.stepped, 3000, 0.03)]
)
def test_transitions_have_the_law_worked_out_by_hand(strip, kind, n, error):
    environment, name = start(kind(strip)), lambda x: x if x is None else strip.observations[x]

    def law(h, weights=None):
        counts = environment.transitions(RIGHT, h, n, weights)
        assert sum(counts.values()) == n
        return {(name(x), a, r, name(after)): count / n for (x, a, r, after), count in counts.items()}

    followed = {
        ("2:0", 2, 0, "3:0"): 4,
        ("2:0", 2, 0, "3:1"): 2,
        ("2:1", 2, 0, "3:1"): 2,
        ("2:1", 2, 1, "3:over"): 1,
    }
    assert law(1) == pytest.approx({key: ninths / 9 for key, ninths in followed.items()}, abs=error)
    weighted = {("1:0", 0, 0, "2:0"): 1 / 4, ("1:0", 2, 0, "2:0"): 1 / 2, ("1:0", 2, 0, "2:1"): 1 / 4}
    assert law(0, [Q(1, 3), 0, 1, 0]) == pytest.approx(weighted, abs=error)
    assert {after for *_, after in law(2)} == {None}


@BOTH
def test_a_random_policy_is_asked_at_every_step(strip, kind):
    rng = random.Random(0)
    played = start(kind(strip)).episodes(lambda h, x: 2 if h else rng.choice([0, 2]), 2000)
    totals = Counter()
    for steps, count in played.items():
        totals[steps[0][1], sum(r for _, _, r in steps)] += count / 2000
    assert totals == pytest.approx({(0, 0): 4 / 9, (0, 1): 1 / 18, (2, 0): 10 / 27, (2, 1): 7 / 54}, abs=0.03)


@BOTH
@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (lambda e: e.episodes(lambda h, x: -1, 1), "from 0 to 3, not -1"),
        (lambda e: e.episodes(lambda h, x: 1.0, 1), "from 0 to 3, not 1.0"),
        (lambda e: e.episodes(lambda h, x: {}[x], 1), "the policy raised KeyError"),
        (lambda e: e.transitions(RIGHT, 3, 1), "level must be a whole number from 0 to 2"),
        (lambda e: e.transitions(RIGHT, 0, 1, [1, 1]), "4 weights"),
    ],
)
def test_bad_requests(strip, kind, request_, message):
    with pytest.raises(lsvee.UsageError, match=message):
        request_(start(kind(strip)))


def test_too_many_whole_episodes_are_refused_at_once(strip):
    with pytest.raises(lsvee.BudgetError, match="past the limit"):
        start(lsvee.counted(strip)).episodes(lambda h, x: 0, 10**30)


def test_a_model_s_states_have_one_name_on_every_level(strip):
    names, states, decode, _ = lsvee.counted(strip).decoders()
    assert (names, states) == (("observation",), 2)
    assert [decode(strip.observations.index(x)) for x in ("2:1", "3:1", "3:over")] == [("1",), ("1",), None]


def test_an_observation_that_is_only_called_over_has_not_ended():
    levels = [{"s": {"observations": {"over": {"probability": 1, "rewards": {"a": 1}}}}}]
    problem = lsvee.problem_from_dict({"actions": ["a"], "levels": levels})
    assert lsvee.counted(problem).decoders().decode(0) == ("over",)


def test_blackjack_needs_no_class():
    task = pickle.loads(
        pickle.dumps(lsvee.stepped(gymnasium.make("Blackjack-v1"), horizon=2, shift=1, scale=4))
    )
    assert (task.shape, task.decoders().states) == ((2, 2, 0, 0), 32 * 11 * 2)
    played = start(task).episodes(lambda h, x: 0, 200)
    assert {task.units.restore(r + later, 2) for (_, _, r), (_, _, later) in played} == {-1, 0, 1}
    assert {second for _, second in played} == {(OVER, 0, Q(1, 4))}
    assert all(task.decoders().decode(x) == (x,) and 4 <= x[0] <= 21 for (x, _, _), _ in played)
    with pytest.raises(lsvee.UsageError, match="betting chooses among regressors"):
        task.require("betting", regressors=True)
    with pytest.raises(lsvee.UsageError, match="tight needs `width`"):
        task.require("tight", width=True)


def test_observations_that_never_repeat_are_not_their_own_states(corridor, monkeypatch):
    monkeypatch.setattr(latent, "MAX_STATES", 50)
    with pytest.raises(lsvee.BudgetError, match="Give `decoders`"):
        start(lsvee.stepped(corridor, horizon=3)).episodes(lambda h, x: 1, 100)


def test_a_policy_pays_one_at_a_time_only_for_the_decoders_that_it_reads(corridor, no_spot_tests):
    sizes = {0: [], 1: []}

    def decoder(i):
        return lambda h, seen: sizes[i].append(len(seen)) or seen[:, i] < 0.5

    task = lsvee.stepped(corridor, decoders={"a": decoder(0), "b": decoder(1)}, latent=2, horizon=1)
    decode = task.decoders().decode
    played = start(task).episodes(lambda h, x: decode(x)[0], 50)
    assert sizes == {0: [1] * 50, 1: [50]}
    assert {(x, a) for ((x, a, _),) in played} == {(bytes((a, b)), a) for a in (0, 1) for b in (0, 1)}
    table = {bytes((a, b)): b for a in (0, 1) for b in (0, 1)}
    assert all(a == x[1] for ((x, a, _),) in start(task).episodes(lambda h, x: table[x], 20))


@pytest.mark.parametrize(
    ("decoder", "message"),
    [(lambda h, x: [2] * len(x), "gave 2, and the latent states are 0 to 1"), (lambda h, x: 1 / 0, "raised")],
)
def test_a_bad_decoder_is_named(corridor, decoder, message):
    task = lsvee.stepped(corridor, decoders={"mine": decoder}, latent=2, horizon=3)
    with pytest.raises(lsvee.UsageError, match=f"decoder 'mine' {message}"):
        start(task).episodes(lambda h, x: 0, 3)


def test_a_policy_in_the_environment_s_own_terms(corridor, strip):
    decoders = {"high": lambda h, seen: seen[:, 0] > 0.5}
    task = lsvee.stepped(corridor(first_action=5), decoders=decoders, latent=2, horizon=3)
    policy = start(task).in_own_terms(lambda h, x: x[0])
    assert [policy(0, np.full(3, value)) for value in (0.1, 0.9)] == [5, 6]
    x = strip.observations.index("2:1")
    policy = start(lsvee.counted(strip)).in_own_terms(lambda h, seen: 3 if seen == x else 0)
    assert [policy(1, "2:1"), policy(1, 1), policy(1, "2:0")] == [3, 3, 0]
    with pytest.raises(lsvee.UsageError, match="cannot show '2:1' after 0 steps"):
        policy(0, "2:1")
