"""Conjectures, users' good events, strict and replacements, over many runs."""

import json
import shlex
from fractions import Fraction
from pathlib import Path

import pytest

import lsvee_checked as lsvee
from lsvee_checked.experiments import audit, load_results

MINE = """from lsvee_checked import conjecture, good_event, learner

@good_event("consensus", share="1/2")
def agrees(call):
    return call.agreed

@good_event("consensus", share="1/4")
def sure(call):
    return True

@conjecture("consensus", premises=[agrees])
def resting(call):
    return call.agreed

@conjecture("consensus")
def false(call):
    return call.agreed

@conjecture("consensus")
def crashes(call):
    return 1 / 0

def same(run, F, epsilon, delta):
    return learner.lsvee(run, F, epsilon, delta)
"""
both = pytest.mark.parametrize("command", ["audit", "sweep"])


@pytest.fixture
def many(cli, two_doors_file):
    Path("mine.py").write_text(MINE)
    return lambda command, *flags: cli(command, two_doors_file, "--runs", 4, *flags)


def test_a_users_event_is_held_to_its_share_of_each_calls_delta(many):
    done = many(
        "audit", "--conjecture", "mine.py:resting", "--conjecture", "mine.py:sure", "--jobs", 2, "--json"
    )
    rates = json.loads(done.out)["rates"]
    assert (done.code, rates["any good event"]["failures"]) == (1, 0)
    assert (rates["conjecture.agrees"]["verdict"], rates["conjecture.agrees"]["failures"]) == ("exceeded", 4)
    assert (rates["conjecture.sure"]["verdict"], rates["conjecture.sure"]["failures"]) == ("too few runs", 0)
    each_call = Fraction(1, 10) / 2 / (2 * 2 * 2 * 2)  # Algorithm 5 gives CONSENSUS δ/(2MKH), of δ/2
    assert Fraction(rates["conjecture.agrees"]["allotted"]) == 2 * each_call / 2


@both
def test_a_false_conjecture_exits_1_and_one_that_crashes_2(many, cli, command):
    done = many(command, "--conjecture", "mine.py:false")
    assert (done.code, "conjecture.false violated" in done.out) == (1, True)
    assert cli(*shlex.split(done.out.rpartition("Replay: lsvee")[2])).code == 1
    crashed = many(command, "--conjecture", "mine.py:crashes")
    assert (crashed.code, "conjecture.crashes raised ZeroDivisionError" in crashed.err) == (2, True)


@both
@pytest.mark.parametrize("flags", [["--sample-scale", "1/2"], ["--theorems-only"]], ids=str)
def test_strict_fails_an_excused_or_unchecked_run_and_changes_no_figure(many, cli, command, flags):
    lenient, strict = (
        many(command, *flags, "--results", "a"),
        many(command, *flags, "--strict", "--results", "b"),
    )
    assert (lenient.code, strict.code, many(command, "--strict").code) == (0, 1, 0)
    assert [r.episodes for r in load_results("a")] == [r.episodes for r in load_results("b")]
    assert cli(*shlex.split(strict.out.rpartition("Replay: lsvee")[2])).code == 1


@both
def test_partly_checked_runs_are_not_summarised_as_held(many, command):
    out = many(command, "--theorems-only").out
    assert "partly checked" in out.splitlines()[0] and "4 held" not in out
    assert json.loads(many(command, "--theorems-only", "--json").out)["complete"] is False
    assert json.loads(many(command, "--json").out)["complete"] is True


@both
def test_a_replacement_that_no_run_called_exits_2_also_on_resuming(many, command):
    for _ in range(2):
        done = many(command, "--schedule", "adaptive", "--replace", "lsvee=mine.py:same", "--results", "r")
        assert (done.code, done.out, "lsvee was never called" in done.err) == (2, "", True)


def test_a_replacement_that_some_runs_called_is_counted(many):
    done = many("sweep", "--schedule", "tight,adaptive", "--replace", "lsvee=mine.py:same")
    assert (done.code, "lsvee was not called in 4 of 8 runs" in done.out) == (0, True)


def test_a_changed_share_is_refused_on_resuming(two_doors, tmp_path):
    def resume(share):
        event = lsvee.good_event("consensus", share=share)(lambda call: True)
        return audit(two_doors, 1, conjectures=[event], results=tmp_path / "r").records

    assert resume("1/2") == resume("1/2")
    with pytest.raises(lsvee.UsageError, match="your own code changed"):
        resume("1/3")


def test_a_class_of_1e60_regressors_goes_whole_through_every_file(cli):
    name, quick = "product-lock:H=60,K=10,X=1", ["--schedule", "adaptive", "--epsilon", "0.95"]
    done = cli("sweep", name, "-N", "10,1e60", "--runs", 1, *quick, "--csv", "r.csv", "--plot", "r.svg")
    assert (done.code, "N = 1e60" in done.out) == (0, True)
    assert [record.N for record in load_results("r.jsonl")] == [10, 10**60]
    assert f",{10**60}," in Path("r.csv").read_text()
    assert "N = 1e60" in cli("audit", name, "--runs", 1, *quick).out
    assert cli("run", name, *quick, "--trace", "t").code == 0
    assert json.loads(Path("t").read_text().splitlines()[0])["regressors"] == 10**60
