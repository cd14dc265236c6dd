import json
from dataclasses import replace

import pytest

import lsvee_checked as lsvee
from lsvee_checked.reports.run import say_result
from lsvee_contracts.catalogue import CLAIMS

LOCK = "lock:H=3,K=2,N=8"


def test_the_report_gives_the_value_the_episodes_and_the_claims(cli, two_doors_file):
    code, out, err = cli("run", two_doors_file)
    assert (code, err) == (0, "")
    assert out.startswith("held: every claim was true")
    assert "17/20 (≈0.85) against V* = 17/20 (≈0.85): within ε" in out
    assert "vacuous; --claims lists them" in out and "lemma9" not in out
    in_full = cli("run", two_doors_file, "--claims").out
    assert "bound used" in in_full and "lemma9*" in in_full


@pytest.mark.parametrize("schedule", ["paper", "tight", "adaptive"])
def test_the_summary_fits_a_screen_and_names_every_false_claim(cli, schedule):
    arguments = ["run", "random", "--sample-scale", "1e-12", "--schedule", schedule]
    out = cli(*arguments).out
    findings = json.loads(cli(*arguments, "--json").out)["findings"]
    assert len(out.splitlines()) <= 16
    assert all(finding["claim"] in out for finding in findings)
    assert f"{len(findings)}. {findings[-1]['claim']}" in cli(*arguments, "--claims").out


def test_a_violation_is_in_the_summary_however_much_was_excused_before_it(capsys):
    result = lsvee.run(lsvee.builtin("random"), sample_scale="1e-12")
    last = result.findings[-1]._replace(claim="the.last", verdict="violated")
    say_result(replace(result, findings=(*result.findings * 3, last)))
    out = capsys.readouterr().out
    assert len(out.splitlines()) == 16 and "the.last violated" in out and " more: " in out


def test_a_run_with_unchecked_claims_is_not_headed_held(cli):
    assert cli("run", LOCK, "--theorems-only").out.startswith("partly checked: ")


def test_json_is_one_object_and_the_same_bytes_each_time(cli, two_doors_file):
    first = cli("run", two_doors_file, "--json")
    assert cli("run", two_doors_file, "--json") == first != cli("run", two_doors_file, "--json", "--seed", 1)
    report = json.loads(first.out)
    expected = {
        "format": 1,
        "outcome": "held",
        "regressor": "true",
        "survivors": ["true"],
        "optimal_value": "17/20",
        "policy_value": "17/20",
        "iterations": 1,
        "calls": {"td_elim": 2, "consensus": 2},
    }
    assert expected.items() <= report.items()
    sizes = report["sample_sizes"]
    assert report["episodes"] == 2 * sizes["n_train"] + 2 * sizes["n_test"] + sizes["n1"]
    assert report["claims"].keys() == {id for id, claim in CLAIMS.items() if "paper" in claim.schedules}
    assert all(counts["held"] for counts in report["claims"].values())


def test_a_trace_has_a_line_for_each_call(cli, two_doors_file, tmp_path):
    report = json.loads(cli("run", two_doors_file, "--json", "--trace", "t.jsonl").out)
    lines = [json.loads(line) for line in (tmp_path / "t.jsonl").read_text(encoding="utf-8").splitlines()]
    assert sorted(line["number"] for line in lines) == list(range(1, 9))
    assert {"format": 1, "path": ["left"], "state": "vault", "agreed": False}.items() <= lines[0].items()
    assert lines[-1]["episodes"] == report["episodes"]


def test_small_samples_void_the_guarantee_and_show_what_fell(cli):
    code, out, _ = cli("run", LOCK, "--sample-scale", "1e-10")
    assert code == 0
    assert "The guarantee is gone" in out
    assert "1. assumption.samples excused" in out
    assert "follows " in out


def test_a_broken_assumption_is_refused_unless_forced(cli):
    refused, forced = cli("run", "needle"), cli("run", "needle", "--force", "--schedule", "tight")
    assert (refused.code, cli("validate", "needle").code, forced.code) == (3, 3, 0)
    assert "assumption.reactive" in refused.err
    assert "The guarantee is gone: assumption.reactive" in forced.out


def test_builtins_are_listed_exported_and_valid(cli):
    assert all(name in cli("problems").out for name in ("lock", "random", "shared", "needle"))
    assert cli("problems", LOCK, "--output", "p.json").code == 0
    assert cli("validate", "p.json").code == 0
    assert cli("run", "p.json", "--json") == cli("run", LOCK, "--json")


@pytest.mark.parametrize("schedule", ["paper", "tight", "adaptive"])
def test_a_budget_brackets_the_run(cli, two_doors_file, schedule):
    budget = json.loads(
        cli("budget", "-H", 2, "-K", 2, "-M", 2, "-N", 2, "--schedule", schedule, "--json").out
    )
    report = json.loads(cli("run", two_doors_file, "--schedule", schedule, "--json").out)
    assert budget["least_episodes"] <= report["episodes"] <= budget["most_episodes"]
    assert report["sample_sizes"].items() <= budget.items()


def test_adaptive_prints_its_certificate(cli):
    assert "V(π) ≥ 0.8" in cli("run", LOCK, "--schedule", "adaptive").out


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["missing.json"], 2, "neither a file nor a built-in"),
        (["."], 2, "cannot read"),
        (["lock:H=0"], 2, "H must be a whole number"),
        (["lock:Z=1"], 2, "no option 'Z'"),
        (["lock:H=100000"], 2, "past the limit"),
        (["lock:N=1000000000"], 2, "past the limit"),
        (["lock", "--epsilon", "1"], 2, "strictly between 0 and 1"),
        (["lock", "--delta", "nan"], 2, "not a finite number"),
        (["lock", "--seed", "-1"], 2, "seed must be"),
        (["lock", "--schedule", "fast"], 2, "no schedule 'fast'"),
        (["lock", "--sample-scale", "0"], 2, "sample-scale must be"),
        (["lock", "--constant", "pi=3"], 2, "no constant 'pi'"),
        (["lock", "--replace", "td_elim=none.py:f"], 2, "cannot load 'none.py'"),
        (["lock", "--trace", "no/such/folder"], 2, "cannot write"),
        (["lock", "--max-episodes", "1000"], 4, "--max-episodes"),
        (["lock", "--max-calls", "3", "--trace", "t"], 4, "--max-calls"),
    ],
)
def test_a_mistake_gets_a_message_and_leaves_no_file(cli, tmp_path, arguments, code, message):
    finished = cli("run", *arguments)
    assert (finished.code, finished.out, list(tmp_path.iterdir())) == (code, "", [])
    assert message in finished.err


def test_a_crash_in_a_users_function_gives_their_line(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def f(run, path, F, testing):\n    return 1 / 0\n")
    finished = cli("run", LOCK, "--replace", "consensus=mine.py:f")
    assert finished.code == 2
    assert "raised ZeroDivisionError" in finished.err and "line 2, in f" in finished.err
