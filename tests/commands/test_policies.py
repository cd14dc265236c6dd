"""A result's policy acts, is saved and loads; and figures come in the environment's own units."""

import json
import pickle
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import lsvee_checked as lsvee
from lsvee_checked.experiments import audit, load_results, sweep
from lsvee_checked.reports import text
from lsvee_contracts.episodes import TablePolicy

LOCK = lsvee.builtin("lock", H=2, K=2, N=4)
STORED = Path(__file__).parents[1] / "formats" / "1"
LEFT, DOWN, RIGHT = 0, 1, 2


def lake(**options):
    return gymnasium.make("FrozenLake-v1", is_slippery=False, **options)


def strip(*classes, **options):
    return lsvee.stepped(lake(desc=["SFG"]), *classes, horizon=2, **options)


def always(action):
    return lambda h, cells: np.eye(4)[[action] * len(cells)]


def earned(policy, env, H):
    (observation, _), total = env.reset(seed=0), 0
    for h in range(H):
        observation, reward, over, _, _ = env.step(policy(h, observation))
        total += reward
        if over:
            break
    return total


@pytest.mark.parametrize("algorithm", ["paper", "tight", "adaptive", "betting", "olive", "race"])
def test_every_algorithms_policy_opens_the_lock(algorithm, tmp_path):
    sure = lsvee.builtin("lock", H=2, K=2, N=4, prize=1)
    policy = lsvee.run(sure, algorithm=algorithm, epsilon="1/2").policy
    policy.save(tmp_path / "p.json")
    for each in (policy, lsvee.load_policy(tmp_path / "p.json", sure)):
        assert earned(each, lsvee.as_gymnasium(sure), 2) == 1
        assert each(1, "open-2-1") == policy(1, "open-2-2")


def test_a_counted_lakes_policy_plays_the_real_one_in_a_new_process(cli, tmp_path):
    assert earned(lsvee.run(lsvee.builtin("frozen-lake"), schedule="tight").policy, lake(), 6) == 1
    assert cli("run", "frozen-lake", "--schedule", "tight", "--save-policy", tmp_path / "p.json").code == 0
    code = f"""import gymnasium, lsvee_checked as lsvee
env = gymnasium.make("FrozenLake-v1", is_slippery=False)
policy = lsvee.load_policy({str(tmp_path / "p.json")!r}, lsvee.stepped(env, horizon=6))
x, _ = env.reset()
for h in range(6):
    x, reward, *_ = env.step(policy(h, x))
assert reward == 1"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_without_a_model_the_file_names_the_regressor(tmp_path):
    result = lsvee.run(strip({"left": always(LEFT), "right": always(RIGHT)}), algorithm="race")
    result.policy.save(tmp_path / "p.json")
    reordered = strip({"right": always(RIGHT), "down": always(DOWN)})
    for policy in (
        lsvee.load_policy(tmp_path / "p.json", reordered),
        pickle.loads(pickle.dumps(result)).policy,
    ):
        assert earned(policy, lake(desc=["SFG"]), 2) == 1
    with pytest.raises(lsvee.UsageError, match="has no regressor 'right'"):
        lsvee.load_policy(tmp_path / "p.json", strip({"left": always(LEFT)}))


def test_race_takes_scores_of_any_size_and_so_does_its_policy(tmp_path):
    task = strip({"left": always(LEFT), "right": lambda h, x: 7 * always(RIGHT)(h, x) - 50})
    result = lsvee.run(task, algorithm="race")
    result.policy.save(tmp_path / "p.json")
    for policy in (result.policy, lsvee.load_policy(tmp_path / "p.json", task)):
        assert earned(policy, lake(desc=["SFG"]), 2) == 1
    with pytest.raises(lsvee.AssumptionError, match="predicts -50"):
        lsvee.run(task, algorithm="betting")


def test_a_product_is_saved_by_its_factors(tmp_path):
    factors = [{name: lambda x, a=a: always(a)(0, x) for name, a in (("l", LEFT), ("r", RIGHT))}] * 2
    lsvee.run(strip(factors=factors), algorithm="race").policy.save(tmp_path / "p.json")
    assert earned(lsvee.load_policy(tmp_path / "p.json", strip(factors=factors)), lake(desc=["SFG"]), 2) == 1


def returning(make):
    def algorithm(run, F, epsilon, delta):
        return lsvee.Answer(policy=make(run))

    return lsvee.Algorithm.of(algorithm, needs_class=False)


def test_a_table_is_saved_with_its_decoders_names(tmp_path):
    decoders = {"blind": lambda h, x: 0 * x, "odd": lambda h, x: x % 2}
    algorithm = returning(
        lambda run: TablePolicy(run.decoders(), [(0, {0: RIGHT}), (1, {0: DOWN, 1: RIGHT})])
    )
    result = lsvee.run(strip(decoders=decoders, latent=2), algorithm=algorithm)
    assert "policy" in dict(text.facts(result)) and "no policy" not in repr(result)
    result.policy.save(tmp_path / "p.json")
    policy = lsvee.load_policy(
        tmp_path / "p.json", strip(decoders=dict(reversed(decoders.items())), latent=2)
    )
    assert [policy(0, 1), policy(1, 0), policy(1, 1)] == [RIGHT, DOWN, RIGHT]
    with pytest.raises(lsvee.UsageError, match="no decoder 'blind'"):
        lsvee.load_policy(tmp_path / "p.json", strip())


def test_a_function_acts_but_without_a_model_is_not_saved(tmp_path):
    policy = lsvee.run(strip(), algorithm=returning(lambda run: lambda h, x: RIGHT)).policy
    assert policy(0, 0) == RIGHT
    with pytest.raises(lsvee.UsageError, match="Python function"):
        policy.save(tmp_path / "p.json")
    assert not list(tmp_path.iterdir())


def test_a_table_ignores_the_class_of_a_task():
    task = lsvee.stepped(lake(), {"left": always(LEFT)}, horizon=6)
    assert earned(lsvee.load_policy(STORED / "policy.json", task), lake(), 6) == 1


def test_the_stored_file_of_format_1():
    assert earned(lsvee.load_policy(STORED / "policy.json", lsvee.stepped(lake(), horizon=6)), lake(), 6) == 1


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (lambda: lsvee.stepped(lake(), horizon=7), "H = 6 and K = 4, and the task H = 7"),
        (lambda: lsvee.stepped(lake(map_name="8x8"), horizon=6), "observation space"),
        (
            lambda: lsvee.stepped(lake(), decoders={"odd": lambda h, x: x % 2}, latent=2, horizon=6),
            "no decoder",
        ),
        (lambda: lsvee.builtin("lock", H=6, K=4), "cannot show"),
        (lake, "expected a problem"),
    ],
)
def test_a_task_that_does_not_fit_is_refused(task, message):
    with pytest.raises(lsvee.UsageError, match=message):
        lsvee.load_policy(STORED / "policy.json", task())


def test_a_locks_table_does_not_fit_a_lake(tmp_path):
    lsvee.run(lsvee.builtin("lock", H=2, K=4, N=2), schedule="tight").policy.save(tmp_path / "p.json")
    with pytest.raises(lsvee.UsageError, match="cannot show"):
        lsvee.load_policy(tmp_path / "p.json", strip())


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 2}, "format"), ({"levels": [{"name": "observation", "actions": {"0": 4}}] * 6}, "below 4")],
)
def test_a_damaged_or_newer_file_is_refused(change, message, tmp_path):
    (tmp_path / "p.json").write_text(json.dumps(json.loads((STORED / "policy.json").read_text()) | change))
    with pytest.raises(lsvee.UsageError, match=message):
        lsvee.load_policy(tmp_path / "p.json", lsvee.stepped(lake(), horizon=6))


def test_a_policy_never_overwrites_a_problem(cli, tmp_path):
    lsvee.save_problem(LOCK, tmp_path / "lock.json")
    assert "it holds a problem" in cli("run", "lock", "--save-policy", tmp_path / "lock.json").err


SHIFTED = lsvee.from_gymnasium(lake(desc=["SFG"]), horizon=2, shift=1, scale=8)


def test_values_and_epsilon_in_the_environments_units():
    result = lsvee.run(SHIFTED, schedule="betting", own_epsilon="0.4")
    own = result.own_units
    assert (result.options.epsilon, result.policy_value) == (Fraction(1, 20), Fraction(3, 8))
    assert (own["epsilon"], own["policy_value"], own["optimal_value"]) == (Fraction(2, 5), 1, 1)
    assert own["lower"] <= 1 <= own["upper"] <= own["lower"] + own["epsilon"]
    assert dict(text.facts(result))["return"].startswith("ε = 0.4, V(π) = 1, V* = 1, V(π) ≥ 0.")
    assert result.to_dict()["own_units"]["epsilon"] == "2/5"


def test_experiments_take_epsilon_in_those_units_too():
    assert audit(SHIFTED, 1, schedule="tight", own_epsilon=4).options.epsilon == Fraction(1, 2)
    (record,) = sweep(SHIFTED, {"schedule": "tight"}, 1, own_epsilon=4).records
    assert (record.epsilon, record.shift, record.scale) == (0.5, 1, 8)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"own_epsilon": 8}, "scale of 8"), ({"own_epsilon": 1, "epsilon": 0.5}, "not both")],
)
def test_a_wrong_own_epsilon_is_refused(options, message):
    with pytest.raises(lsvee.UsageError, match=message):
        lsvee.run(SHIFTED, **options)


def test_a_loaded_table_reads_equal_observations_alike_and_refuses_strays(tmp_path):
    lsvee.run(strip(), algorithm="backups", assume=["realizable"]).policy.save(tmp_path / "p.json")
    policy = lsvee.load_policy(tmp_path / "p.json", strip())
    for stray in 3, None, "1", 0.5:
        with pytest.raises(lsvee.UsageError, match=r"is in range\(0, 3\)"):
            policy(0, stray)
    assert {policy(1, cell) for cell in (1.0, True, np.float32(1), np.array(1), 1)} == {RIGHT}


def test_a_policy_does_not_load_onto_actions_with_other_numbers(tmp_path):
    lsvee.run(strip({"right": always(RIGHT)}), algorithm="race").policy.save(tmp_path / "p.json")
    shifted = gymnasium.wrappers.TransformAction(
        lake(desc=["SFG"]), lambda a: a + 1, gymnasium.spaces.Discrete(4, start=-1)
    )
    with pytest.raises(lsvee.UsageError, match="its actions start at 0, and the task's at -1"):
        lsvee.load_policy(tmp_path / "p.json", lsvee.stepped(shifted, {"right": always(RIGHT)}, horizon=2))


@pytest.mark.parametrize("size", [1, 1e-12])
def test_a_candidate_with_noise_is_refused(size):
    rng = np.random.default_rng(0)
    candidates = {"noisy": lambda h, cells: size * rng.random((len(cells), 4)), "right": always(RIGHT)}
    with pytest.raises(lsvee.UsageError, match="'noisy' gives other answers each time"):
        lsvee.run(strip(candidates), algorithm="race")


def test_a_candidate_that_reads_its_whole_batch_is_refused():
    def centred(h, cells):
        return (1 + np.eye(4)[cells] - np.eye(4)[cells].mean(axis=0)) / 2

    def plays_right(run, F, epsilon, delta):
        run.play(0, 100)
        return 0

    slippery = gymnasium.make("FrozenLake-v1", desc=["SFFG"])
    task = lsvee.stepped(slippery, {"right": always(RIGHT), "centred": centred}, horizon=6)
    with pytest.raises(lsvee.UsageError, match="'centred' gives for an observation depends on the rest"):
        lsvee.run(task, algorithm=plays_right)


def test_saving_and_loading_make_no_further_environment(tmp_path):
    made = []
    task = lsvee.stepped(lambda: made.append(1) or lake(desc=["SFG"]), {"right": always(RIGHT)}, horizon=2)
    lsvee.run(task, algorithm="race").policy.save(tmp_path / "p.json")
    assert (lsvee.load_policy(tmp_path / "p.json", task)(0, 0), len(made)) == (RIGHT, 1)


def test_a_sweep_varies_epsilon_in_the_environments_units(cli):
    Path("mine.py").write_text(
        "import gymnasium, lsvee_checked as lsvee\n"
        "env = gymnasium.make('FrozenLake-v1', is_slippery=False, desc=['SFG'])\n"
        "def lake(): return lsvee.from_gymnasium(env, horizon=2, shift=1, scale=8)"
    )
    done = cli(
        "sweep", "mine.py:lake", "--own-epsilon", "2,4", "--runs", 1, "--csv", "r.csv", "--plot", "p.svg"
    )
    assert (done.code, [record.epsilon for record in load_results("r.jsonl")]) == (0, [0.25, 0.5])


@pytest.mark.parametrize(("name", "flag"), [("race", "--algorithm"), ("tight", "--schedule")])
def test_a_replay_command_names_an_algorithm_by_its_own_flag(name, flag):
    assert lsvee.run(LOCK, algorithm=name, epsilon=0.5).replay.count(f" {flag} {name}") == 1
