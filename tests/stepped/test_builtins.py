"""The real environments end to end, and our problems as Gymnasium environments."""

import json
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.utils.env_checker import check_env

import lsvee_checked as lsvee
from lsvee_checked.runs.recipes import recipe_of

ADAPTIVE = ("--stepped", "--schedule", "adaptive")


def solved(cli, *arguments):
    finished = cli("run", *arguments, "--json")
    result = json.loads(finished.out)
    assert (finished.code, result["rests_on_model"]) == (
        0,
        "--stepped" in arguments and ".json" not in str(arguments[0]),
    )
    assert finished.err.count("\n") == finished.err.count("tested, not proved") == result["rests_on_model"]
    assert result["outcome"] == "held"
    assert result["policy_value"] == result["optimal_value"]
    assert not any(tally["unchecked"] for tally in result["claims"].values())
    return result


def test_frozen_lake_counted_under_paper(cli):
    result = solved(cli, "frozen-lake")
    assert (result["policy_value"], result["stepped"]) == ("1", False)
    assert result["episodes"] > 10**12


def test_frozen_lake_stepped_under_adaptive(cli, monkeypatch):
    resets, original = [], FrozenLakeEnv.reset

    def reset(env, *, seed=None, options=None):
        resets.append(seed)
        return original(env, seed=seed)

    monkeypatch.setattr(FrozenLakeEnv, "reset", reset)
    result = solved(cli, "frozen-lake", *ADAPTIVE)
    assert (result["policy_value"], result["stepped"]) == ("1", True)
    assert result["calls"]["td_elim"] and len(resets) == result["episodes"]


def test_deep_sea_of_size_10_stepped(cli):
    result = solved(cli, "deep-sea", *ADAPTIVE)
    assert (result["shape"]["H"], result["policy_value"], result["survivors"]) == (10, "100/101", ["true"])
    assert result["problem"] == "deep-sea with rewards (r + 1/1000) / (101/100)"


@pytest.mark.parametrize(("size", "seed"), [(1, 0), (3, 1), (6, 2**32 - 1)])
def test_our_rules_of_deep_sea_are_bsuite_s_on_every_path(size, seed):
    task = lsvee.builtin("deep-sea", size=size, seed=seed, N=2, stepped=True)
    environments = [t.environment(np.random.default_rng(0)) for t in (task, lsvee.counted(task.model))]
    for path in (path for length in range(size) for path in np.ndindex((2,) * length)):
        for weights in ([1, 0], [0, 1]):
            real, modelled = (dict(e.explore(path, 1, weights)) for e in environments)
            assert real == modelled


def test_a_file_stepped(cli, two_doors_file):
    assert solved(cli, two_doors_file, *ADAPTIVE)["policy_value"] == "17/20"


def test_episodes_do_not_grow_with_the_bits():
    few, many = (lsvee.run(lsvee.builtin("bit-lock", d=d), schedule="adaptive") for d in (4, 1000))
    assert few.regressor == many.regressor == "true"
    assert many.episodes < 1.5 * few.episodes
    assert many.claims["thm1.optimal"].unchecked


def test_the_decoys_of_bit_lock_read_the_bits_and_the_truth_does_not():
    task = lsvee.builtin("bit-lock", d=1000)
    sample, predict = task.environment(np.random.default_rng(0)).observe((), 500), task.regressors().predict
    assert len(sample) > 50
    assert len({predict(x)[task.shape.N - 1] for x in sample}) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name", ["lock", "lock:H=1,K=1,N=1", "random", "shared", "needle", "deep-sea", "bit-lock"]
)
def test_check_env(name):
    check_env(lsvee.as_gymnasium(recipe_of(name, stepped=True).task()))


def test_a_problem_s_environment_refuses_a_step_that_means_nothing(two_doors):
    env = lsvee.as_gymnasium(two_doors)
    env.reset(seed=0)
    with pytest.raises(gymnasium.error.InvalidAction):
        env.step(-1)
    assert [env.step(0)[2] for _ in range(2)] == [False, True]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


@pytest.mark.parametrize("name", ["lock:H=2", "frozen-lake:N=2", "deep-sea:size=3", "bit-lock:d=4"])
def test_a_stepped_task_travels_to_a_worker_and_back_to_the_command_line(name):
    task = pickle.loads(pickle.dumps(recipe_of(name, stepped=True).task()))
    again = recipe_of(task.arguments[0], "--stepped" in task.arguments).task()
    results = [lsvee.run(t, schedule="adaptive", epsilon=0.5).to_dict() for t in (task, again)]
    assert results[0] == results[1] and results[0]["stepped"]


def test_frozen_lake_exports_as_a_problem_file(cli):
    assert cli("problems", "frozen-lake:H=5", "--output", "lake.json").code == 0
    assert json.loads(cli("validate", "lake.json", "--json").out)["optimal_value"] == "0"


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("run frozen-lake:slippery=true --stepped", 3, "action 'left' in state '0' of level 1 leads to"),
        ("run frozen-lake --stepped", 4, "the paper schedule needs at least"),
        ("run lock --stepped --schedule adaptive --max-episodes 5000", 4, "Raise --max-episodes"),
        ("run frozen-lake:slippery=2", 2, "slippery must be true or false"),
        ("run frozen-lake:size=1", 2, "size must be from 2 to 64"),
        ("run deep-sea:seed=4294967296", 2, "below 2^32"),
        ("run deep-sea:size=9999", 2, "past the limit"),
        ("run bit-lock:d=1e9", 2, "past the limit"),
        ("validate bit-lock", 2, "has no model"),
        ("problems bit-lock", 2, "has no model"),
    ],
)
def test_refusals(cli, arguments, code, message):
    finished = cli(*arguments.split())
    assert (finished.code, finished.out) == (code, "")
    assert message in finished.err


def test_without_the_extras():
    script = """
import sys
sys.modules.update(gymnasium=None, bsuite=None)
from lsvee_checked.cli import main
for arguments in ("problems", "run deep-sea:size=2", "run lock --stepped", "run frozen-lake", "run bit-lock",
                  "run deep-sea:size=2 --stepped"):
    try:
        main(arguments.split())
    except SystemExit as stop:
        print("exit", stop.code, file=sys.stderr)
"""
    lines = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.splitlines()
    assert [line for line in lines if line.startswith("exit")] == ["exit 0"] * 2 + ["exit 2"] * 4
    extras = [line.rpartition("[")[2] for line in lines if line.startswith("error")]
    assert extras == ["gymnasium]"] * 3 + ["bsuite]"]
