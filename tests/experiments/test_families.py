"""Sweeps over a user's function from sizes to a problem."""

import json
import shlex
from pathlib import Path

import pytest

import lsvee_checked as lsvee
from lsvee_checked.experiments import load_results, sweep

MINE = """import lsvee_checked as lsvee

def drawn(H, N=3, seed=0):
    return lsvee.builtin("random", H=H, N=N, seed=seed + 100)

def nothing(H):
    pass

def crashes(H):
    return lsvee.builtin("lock", H=H) if H < 3 else 1 / 0
"""


@pytest.fixture(autouse=True)
def mine(cli):
    Path("mine.py").write_text(MINE)


def test_each_run_gets_its_sizes_and_its_seed_and_replays(cli):
    done = cli("sweep", "mine.py:drawn:N=2", "-H", "1,2", "--runs", 2, "--seed", 5, "--results", "r.jsonl")
    records = load_results("r.jsonl")
    assert (done.code, [(r.H, r.N, r.seed) for r in records]) == (
        0,
        [(1, 2, 5), (1, 2, 6), (2, 2, 5), (2, 2, 6)],
    )
    assert records[3].replay == "lsvee run mine.py:drawn:N=2,H=2,seed=6 --seed 6"
    again = json.loads(cli(*shlex.split(records[3].replay)[1:], "--json").out)
    direct = lsvee.run(lsvee.builtin("random", H=2, N=2, seed=106), seed=6)
    assert again["optimal_value"] == str(direct.optimal_value)
    assert records[3].optimal_value == float(direct.optimal_value) != records[2].optimal_value


def test_a_functions_problem_can_be_validated(cli):
    shape = json.loads(cli("validate", "mine.py:drawn:N=5", "-H", 2, "--json").out)["shape"]
    assert (shape["H"], shape["N"]) == (2, 5)


def test_a_sweep_builds_its_problems_as_it_comes_to_them():
    built = []

    def family(N):
        built.append(N)
        return lsvee.builtin("lock", H=1, N=N)

    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(family, {"N": range(1, 1025)}, 1, results="r.jsonl", on_progress=stop)
    assert built == [1, 1024]


def test_a_changed_function_is_refused_on_resuming():
    def resume(prize):
        return sweep(lambda H: lsvee.builtin("lock", H=H, prize=prize), {"H": [1, 2]}, 1, results="r.jsonl")

    assert resume(0.5).records == resume(0.5).records
    with pytest.raises(lsvee.UsageError, match="your own code changed"):
        resume(0.6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mine.py:nothing", "-H", "1,2"], "mine.py:nothing(H=1) must return a problem or a task, not None"),
        (["mine.py:crashes", "-H", "1,2,3"], "mine.py:crashes(H=3) raised ZeroDivisionError"),
        (["mine.py:drawn", "-K", "1,2"], "unexpected keyword argument 'K'"),
        (["mine.py:drawn:H=2", "-H", "1,2"], "given twice"),
        (["mine.py:drawn:N=0.5", "-H", "1,2"], "whole number"),
        (["mine.py:drawn", "-H", "1,1e30"], "from 1 to 2^64"),
        (["mine.py:other", "-H", "1,2"], "has no function 'other'"),
    ],
)
def test_a_mistake_is_refused_before_any_run(cli, arguments, message):
    done = cli("sweep", *arguments, "--csv", "r.csv")
    assert (done.code, message in done.err, Path("r.jsonl").exists()) == (2, True, False)
