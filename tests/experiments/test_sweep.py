import csv
import json
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

import lsvee_checked as lsvee
from lsvee_checked.experiments import sweep
from lsvee_checked.experiments.curves import Point, curves_through


def rows_of(name):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_all_seven_parameters_reach_the_runs_in_csv_and_json_lines(cli):
    axes = "-H 2,3 -K 2,3 -M 2,3 -N 2,5 --epsilon 1/2,0.4 --schedule paper,tight --sample-scale 1,0.5"
    done = cli(
        "sweep", "random", *axes.split(), "--one-at-a-time", "--runs", 1, "--csv", "runs.csv", "--json"
    )
    assert done.code == 0
    lines = [json.loads(line) for line in Path("runs.jsonl").read_text().splitlines()]
    report = json.loads(done.out)
    assert len(lines) == len(report["points"]) == 14
    assert len(report["slopes"]) == 12
    for line, row, point in zip(lines, rows_of("runs.csv"), report["points"], strict=True):
        assert row == {column: "" if line[column] is None else str(line[column]) for column in row}
        assert len(point["values"]) == 7
        assert point["values"].items() <= line.items()
        assert point["episodes"]["geometric_mean"] == pytest.approx(line["episodes"])
    for line in lines[-3:]:
        assert json.loads(cli(*shlex.split(line["replay"])[1:], "--json").out)["episodes"] == line["episodes"]


def test_the_grid_is_every_combination_in_order():
    result = sweep("lock:N=2", {"K": range(2, 4), "H": [3, 2], "schedule": "tight"}, 2, seed=7)
    assert [(r.H, r.K, r.seed) for r in result.records] == [
        (H, K, seed) for H in (3, 2) for K in (2, 3) for seed in (7, 8)
    ]
    assert [(c.parameter, c.fixed) for c in result.curves] == [
        ("H", {"K": 2}),
        ("H", {"K": 3}),
        ("K", {"H": 3}),
        ("K", {"H": 2}),
    ]


def test_a_built_in_is_drawn_anew_unless_its_seed_is_fixed():
    def optimal_values(name):
        return [record.optimal_value for record in sweep(name, {}, 3, schedule="tight").records]

    drawn = optimal_values("random:N=2")
    assert len(set(drawn)) == 3
    assert optimal_values("random:N=2,seed=1") == [drawn[1]] * 3


def test_a_run_that_never_explores_has_slope_minus_two_in_epsilon(two_doors):
    (curve,) = sweep(two_doors, {"epsilon": [0.1, 0.01, 0.001]}, 1).curves
    assert (curve.slope, curve.exponent) == (pytest.approx(-2, abs=1e-6), -3)


def test_the_slope_and_its_error_come_from_each_seeds_fit(two_doors):
    (record,) = sweep(two_doors, {}, 1).records
    points = [
        Point({"H": H}, tuple(replace(record, episodes=n) for n in (7 * H, H**2, 5 * H**6)))
        for H in (8, 2, 4)
    ]
    (curve,) = curves_through(points)
    assert (curve.slope, curve.slope_error) == pytest.approx((3, (7 / 3) ** 0.5))


def test_failures_rise_as_the_samples_shrink():
    whole, tiny = sweep("random:H=2,M=2,N=4,seed=0", {"sample_scale": [1, 1e-9]}, 4).points
    assert (whole.failures, whole.event_failures) == (0, 0)
    assert tiny.failures > 0
    assert tiny.event_failures == 4


def test_nothing_is_counted_that_was_not_checked(two_doors):
    (blind,) = sweep(replace(lsvee.counted(two_doors), model=None), {}, 1).points
    assert (blind.failures, blind.event_failures) == (None, None)
    assert blind.records[0].unchecked_claims > 0
    assert sweep(two_doors, {}, 1, contracts=False).points[0].event_failures is None


def test_a_point_over_budget_is_kept_but_not_fitted(cli, two_doors_file):
    limit = ["--max-episodes", 10**12, "--epsilon", "0.2,0.1,0.001", "--runs", 1]
    done = cli("sweep", two_doors_file, *limit, "--csv", "runs.csv")
    assert done.code == 4
    assert [row["outcome"] for row in rows_of("runs.csv")] == ["held", "held", "budget"]
    assert "-2.00" in done.out and "cut short" in done.out and "Raise --max-episodes" in done.out


def test_a_violation_exits_1(cli):
    Path("mine.py").write_text("def lazy(run, path, F, testing):\n    return True, dict.fromkeys(F, 0)\n")
    done = cli("sweep", "lock", "-H", "2,3", "--runs", 1, "--replace", "consensus=mine.py:lazy")
    assert done.code == 1
    assert "2 violated" in done.out and "Replay: lsvee run lock:H=2,seed=0" in done.out


def test_names_stay_text_in_csv(two_doors, tmp_path):
    named = replace(two_doors, name='=1+1, "дверь"\nnext', regressors=("@a", "-b"))
    result = sweep(named, {}, 1)
    result.save_csv(tmp_path / "runs.csv")
    (row,) = rows_of(tmp_path / "runs.csv")
    assert (row["problem"], row["regressor"]) == (f"'{named.name}", f"'{result.records[0].regressor}")


MANY = ",".join(map(str, range(1, 30)))


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["lock", "-M", "2,3"], 2, "no option 'M'"),
        (["lock", "-H", "2,2"], 2, "each given once"),
        (["lock", "-H", "2,,3"], 2, "H: ''"),
        (["lock", "-H", "2,3.5"], 2, "whole number"),
        (["lock", "-H", "2,20000"], 2, "past the limit"),
        (["lock:H=2", "-H", "2,3"], 2, "given twice"),
        (["lock", "--epsilon", "0.1,2"], 2, "between 0 and 1"),
        (["lock", "--sample-scale", "1,1e-400"], 2, "at least 1e-60"),
        (["lock", "--schedule", "paper,loose"], 2, "no schedule 'loose'"),
        (["lock", "-H", MANY, "-K", MANY, "-N", MANY], 2, "10,000 points"),
        (["lock", "-H", MANY, "--runs", 10**5], 2, "past the limit"),
        (["lock", "-H", "2,3", "--plot", "a.gif"], 2, ".png, .svg or .pdf"),
        (["lock", "-H", "2,3", "--plot", "missing/a.png"], 2, "cannot write"),
        (["lock", "-H", "2,3", "--plot", "a.png", "--plot", "a.png"], 2, "named twice"),
        (["lock", "--schedule", "paper,tight", "--plot", "a.png"], 2, "two or more values"),
        (["diabolical-lock:D=1", "-H", "1,2", "--algorithm", "betting,paper"], 3, "deterministic"),
        (["needle", "-H", "1,2"], 3, "assumption.reactive"),
    ],
)
def test_refusals_come_before_any_run(cli, arguments, code, message):
    done = cli("sweep", *arguments, "--csv", "runs.csv")
    assert (done.code, done.out) == (code, "")
    assert message in done.err
    assert not list(Path().iterdir())


def test_refusals_in_python(two_doors):
    with pytest.raises(lsvee.UsageError, match="only a built-in"):
        sweep(two_doors, {"H": [2, 3]})
    with pytest.raises(lsvee.UsageError, match="cannot vary 'seed'"):
        sweep(two_doors, {"seed": [1, 2]})
    with pytest.raises(lsvee.UsageError, match="one value or more"):
        sweep(two_doors, {"epsilon": []})
    with pytest.raises(lsvee.UsageError, match="given twice"):
        sweep(two_doors, {"epsilon": [0.1, 0.2]}, epsilon=0.3)


def test_a_refuted_run_counts_as_a_failure_keeps_its_point_and_exits_3(cli, two_doors):
    table = tuple(rows[:1] for rows in two_doors.table)
    lsvee.save_problem(replace(two_doors, regressors=("decoy",), table=table), "wrong.json")
    done = cli("sweep", "wrong.json", "--schedule", "betting", "--force", "--runs", 1, "--json")
    (point,) = json.loads(done.out)["points"]
    assert (done.code, point["failures"], point["episodes"]["p10"] > 1) == (3, 1, True)
    assert "the data refute the class" in done.err


def test_algorithms_are_compared_and_only_the_papers_has_theorem_1s_slope(cli):
    Path("mine.py").write_text("def first(run, F, epsilon, delta):\n    return 0\n")
    words = "sweep lock:K=2,N=2 -H 1,2 --algorithm paper,race,mine.py:first --epsilon 0.5 --runs 1 --json"
    slopes = json.loads(cli(*words.split(), "--results", "r.jsonl", "--plot", "p.svg").out)["slopes"]
    assert {s["fixed"]["schedule"]: s["exponent"] for s in slopes} == {
        "paper": 6,
        "race": None,
        "mine.py:first": None,
    }
    Path("mine.py").write_text("def first(run, F, epsilon, delta):\n    return 1\n")
    assert "your own code changed" in cli(*words.split(), "--results", "r.jsonl").err
    (axes,) = sweep("lock:K=2,N=2", {"H": [1, 2]}, 1, schedule="tight").figure().axes
    assert len(axes.lines) == 1


def test_a_smaller_delta_takes_more_episodes(two_doors):
    result = sweep(two_doors, {"delta": [0.001, 0.1]}, 1)
    assert [record.delta for record in result.records] == [0.001, 0.1] and result.curves[0].slope < 0
    assert "δ" in result.figure().axes[0].get_xlabel()


def test_more_runs_extend_a_sweep_to_the_file_of_an_unbroken_one(tmp_path):
    def swept(runs, name):
        seen = []
        how = {"schedule": "tight", "on_progress": lambda done, total: seen.append(done)}
        sweep("lock:K=2,N=2", {"H": [1, 2]}, runs, results=tmp_path / name, **how)
        return seen[0], (tmp_path / name).read_bytes()

    swept(2, "a.jsonl")
    assert swept(3, "a.jsonl") == (4, swept(3, "b.jsonl")[1])
    with pytest.raises(lsvee.UsageError, match="more runs than you ask for"):
        swept(2, "a.jsonl")
