"""Floats get the rounding of their own dtype, with a notice, and no more."""

import json

import numpy as np
import pytest

import lsvee_checked as lsvee
from lsvee_checked import files
from lsvee_contracts.assumptions import check_assumptions
from lsvee_contracts.exact import Q
from lsvee_contracts.sums import total
from lsvee_contracts.truth import Truth

pytestmark = pytest.mark.filterwarnings("error")


def broken(problem):
    return [id for id, check in check_assumptions(Truth(problem)).items() if not check.holds]


def bandit(chances, rewards=None, **options):
    rewards = np.zeros((1, len(chances), 2)) if rewards is None else rewards
    return lsvee.problem_from_arrays([], [[chances]], [rewards], **options)


def chain(rewards, **options):
    H = len(rewards)
    return lsvee.problem_from_arrays([[[0]]] * (H - 1), [[[1]]] * H, [[[[r]]] for r in rewards], **options)


@pytest.mark.parametrize(
    ("dtype", "size"), [(np.float64, "1e-12"), (np.float32, "1e-06"), (np.float16, "0.008")]
)
def test_thirds(dtype, size):
    with pytest.warns(lsvee.Notice, match=f"within {size} of summing to 1"):
        problem = bandit(np.full(3, 1 / 3, dtype))
    assert [e.probability for e in problem.states[0].emissions] == [Q(1, 3)] * 3


@pytest.mark.parametrize("chances", [np.float64([0.5, 0.5000001]), np.float32([0.5, 0.50001])])
def test_more_than_a_dtypes_rounding_is_refused(chances):
    with pytest.raises(lsvee.UsageError, match="the probabilities sum to"):
        bandit(chances, np.zeros((1, 2, 2), np.float16))


def test_what_is_left_of_a_probability():
    with pytest.warns(lsvee.Notice, match="below 0 is taken as 0"):
        assert len(bandit([0.9, 0.1, 1 - 0.9 - 0.1]).observations) == 2
    with pytest.raises(lsvee.UsageError, match="cannot be negative"):
        bandit([0.9, 0.1, -1e-9])
    observations = {"x": {"probability": 1}, "y": {"probability": -1e-17}}
    with pytest.raises(lsvee.UsageError, match="cannot be negative"):
        lsvee.problem_from_dict(
            {"actions": ["a"], "levels": [{"s": {"observations": observations}}]}, exact=True
        )


@pytest.mark.parametrize(("H", "dtype"), [(11, float), (13, float), (3, np.float32), (7, np.float32)])
def test_h_rewards_of_one_over_h(H, dtype):
    rewards = np.full(H, 1 / H, dtype)
    with pytest.warns(lsvee.Notice):
        problem = chain(rewards, regressors={"sum": np.cumsum(rewards)[::-1].reshape(H, 1, 1)})
    assert (broken(problem), Truth(problem).optimal_value) == ([], 1)


def test_rewards_that_are_really_out_of_range_stay_so():
    assert (
        broken(chain([0.5, 0.500001]))
        == broken(chain([Q(1, 2), Q(1, 2) + Q(1, 10**20)]))
        == ["assumption.bounded"]
    )
    with pytest.warns(lsvee.Notice, match="a reward within 1e-12 below 0"):
        assert broken(chain([0.5, 1 - 0.9 - 0.1])) == []


def test_a_float32_regressor_equal_to_q_star():
    rewards = np.random.default_rng(0).random((1, 2, 2))
    narrow, hopeful = (
        rewards.astype(np.float32),
        np.full((1, 2, 2), np.nextafter(np.float32(1), np.float32(2))),
    )
    for options in ({"regressors": [hopeful, narrow]}, {"factors": [[hopeful[0], narrow[0]]]}):
        with pytest.warns(lsvee.Notice, match="within 1e-06 (of Q|outside)"):
            problem = bandit([0.5, 0.5], rewards, **options)
        assert (broken(problem), Truth(problem).f_star) == ([], 1)
    assert broken(bandit([0.5, 0.5], rewards, regressors=[narrow.astype(float)])) == ["assumption.realizable"]
    assert Truth(bandit([0.5, 0.5], rewards, regressors=[narrow, rewards])).f_star == 1


def float_arrays(H, S):
    rng = np.random.default_rng(0)
    return lsvee.problem_from_arrays(
        [rng.integers(S, size=(S, 2)) for _ in range(H - 1)],
        [np.kron(np.eye(S), np.ones(3)) * rng.dirichlet(np.ones(3), S).ravel() for _ in range(H)],
        [rng.random((S, 3 * S, 2)) / H for _ in range(H)],
    )


@pytest.mark.parametrize("options", [{"count": 0}, {"count": 4}, {"count": 4, "product": True}])
def test_a_long_problem_of_floats_loads_again(tmp_path, monkeypatch, options):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2**20)
    with pytest.warns(lsvee.Notice, match="rescaled"):
        problem = lsvee.with_decoys(float_arrays(60, 2), **options)
    lsvee.save_problem(problem, path := tmp_path / "p.json")
    assert json.loads(path.read_text())["format"] == (2 if "product" in options else 1)
    with pytest.warns(lsvee.Notice, match="taken as Q"):
        assert lsvee.load_problem(path) == problem


def test_what_could_not_be_read_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10_000)
    with pytest.raises(lsvee.UsageError, match="could not be read again"):
        lsvee.save_problem(lsvee.builtin("lock"), tmp_path / "p.json")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("n", [0, 1, 16, 17, 257, 1000])
def test_a_sum_in_a_tree(n):
    assert total(Q(1, i * (i + 1)) for i in range(1, n + 1)) == Q(n, n + 1)
