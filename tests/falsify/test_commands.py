import dataclasses
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from lsvee_checked import LsveeError
from lsvee_checked.runs.user_code import load_function
from lsvee_checked.verification.falsify import falsify, replay
from lsvee_checked.verification.falsify.falsifier import Falsifier
from lsvee_checked.verification.falsify.storage import from_document, save

QUICK = ("--examples", 60)
STRICT = """
from pathlib import Path
from lsvee_checked.learner import consensus

Path("loaded").touch()

def strict(run, path, F, testing):
    _, estimates = consensus(run, path, F, testing)
    return max(estimates.values()) - min(estimates.values()) < testing.epsilon_test, estimates
"""


@pytest.fixture(scope="module")
def saved():
    (item,) = falsify("lemma2.excess", constants={"margin_phi": 100})
    return json.dumps(item.data["counterexample"])


def test_a_seed_fixes_the_output_in_any_process(cli):
    arguments = ["falsify", "thm3.bias", "stateful", "--examples", "8", "--json", "--seed"]
    first = cli(*arguments, 3)
    again = subprocess.run(
        [sys.executable, "-m", "lsvee_checked", *arguments, "3"], capture_output=True, text=True
    )
    assert (first.code, first.out) == (0, again.stdout)
    assert cli(*arguments, 4).out != first.out
    assert [result["id"] for result in json.loads(first.out)["results"]] == ["thm3.bias", "stateful"]
    assert not Path("counterexamples").exists()


def test_the_printed_command_replays_and_the_file_alone_runs_no_code(cli):
    Path("my idea.py").write_text(STRICT)
    found = cli("falsify", "consensus.decision", "--replace", "consensus=my idea.py:strict", *QUICK, "--json")
    (result,) = json.loads(found.out)["results"]
    assert (found.code, result["ok"]) == (1, False)
    again = cli(*shlex.split(result["replay"])[1:])
    assert again.code == 1
    assert result["counterexample"]["why"] in again.out

    Path("loaded").unlink()
    bare = subprocess.run(
        [sys.executable, "-m", "lsvee_checked", "replay", result["file"]], capture_output=True, text=True
    )
    assert bare.returncode == 2
    assert result["replay"] in bare.stderr
    assert not Path("loaded").exists()
    assert cli("replay", result["file"], "--replace", "consensus=lsvee_checked.learner:consensus").code == 0


def test_a_replacement_is_searched_under_one_schedule_and_the_footer_names_it(cli, root, unshrunk):
    rewrites = root / "benchmarks" / "blind_bugs" / "a" / "rewrites.py"
    retrains = ["falsify", "--replace", f"explore_on_demand={rewrites}:last_survivor_longest_prefix_first"]
    _, out, _ = cli(*retrains, "--examples", 2)
    assert "Your code ran under paper" in out
    assert "tight" not in out and "counterexample" not in out
    assert cli(*retrains, "lemma9", "--examples", 30).code == 0  # its tests fail too, though f* is often last
    falsifier = Falsifier(
        {"replace": {"explore_on_demand": load_function(retrains[2].partition("=")[2])}, "schedule": "tight"}
    )
    item = next(falsifier.items(falsifier.groups(["tight.pass"], ()), first_only=True))
    assert item.status == "counterexample to explore_on_demand.steps"
    _, out, _ = cli("falsify", "--replace", "certify=lsvee_checked.learner:certify", "--examples", 1)
    assert "Your code ran under adaptive" in out


def test_no_file_is_overwritten_and_none_is_repeated(cli):
    Path("my idea.py").write_text(STRICT)
    Path("consensus.decision.json").write_text("mine")
    for _ in range(2):
        cli(
            "falsify",
            "consensus.decision",
            "--replace",
            "consensus=my idea.py:strict",
            *QUICK,
            "--save-to",
            ".",
        )
    assert {path.name for path in Path().glob("consensus*.json")} == {
        "consensus.decision.json",
        "consensus.decision-2.json",
    }
    assert Path("consensus.decision.json").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["thm3.bais"], "thm3.bias"),
        (["lemma2.event"], "lsvee audit"),
        (["thm2"], "lsvee lower-bound"),
        (["--examples", "0"], "examples must be"),
        (["--seed", "-1"], "seed must be"),
        (["--constant", "margin=1"], "no constant 'margin'"),
        (["tight.error", "--constant", "phi=1"], "none of those properties applies"),
        (["--conjecture", "missing.py:f"], "cannot load"),
        (["--save-to", __file__], "not a folder"),
    ],
)
def test_bad_arguments(cli, arguments, message):
    code, out, err = cli("falsify", *arguments)
    assert (code, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_carries_its_constants_and_they_can_be_overridden(cli, saved, encoding):
    Path("case.json").write_text(saved, encoding)
    assert cli("replay", "case.json").code == 1
    assert cli("replay", "case.json", "--constant", "margin_phi=2").code == 0


def test_replay_says_when_a_sample_was_not_in_the_file(cli, saved):
    Path("case.json").write_text(edited(saved, ["samples"], []))
    (result,) = json.loads(cli("replay", "case.json", "--json").out)["results"]
    assert "got their expected counts: 1" in result["detail"]


def test_a_case_that_breaks_nothing_is_a_success_only_after_a_repair(cli, saved):
    Path("case.json").write_text(edited(saved, ["constants"], {}))
    code, out, err = cli("replay", "case.json")
    assert (code, out) == (2, "")
    assert "not reproduced" in err and "you gave no other code or constant" in err
    assert not replay("case.json").ok


def test_a_repair_that_excuses_the_claim_is_no_repair(saved, tmp_path):
    document = json.loads(saved)
    star = list(document["problem"]["regressors"]).index("f*")
    (call,) = document["calls"]
    call["F"] = [1 - star]
    if "children" in call:
        call["children"] = [[row[1 - star]] for row in call["children"]]
    (tmp_path / "case.json").write_text(json.dumps(document))
    item = replay(tmp_path / "case.json", constants={"margin_phi": 2})
    assert not item.ok
    assert "shows no repair" in item.detail


@pytest.mark.parametrize("names", [("f0", "f*"), ("rival", "best")])
def test_sorting_the_keys_changes_nothing(names, saved, tmp_path):
    found = from_document(json.loads(saved))
    problem = dataclasses.replace(found.case.problem, regressors=names)
    file = save(dataclasses.replace(found, case=dataclasses.replace(found.case, problem=problem)), tmp_path)
    before = replay(file)
    file.write_text(json.dumps(json.loads(file.read_text()), sort_keys=True))
    assert tuple(json.loads(file.read_text())["problem"]["regressors"]) != names
    assert (replay(file), before.status) == (before, "reproduced")


def paths_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths_in(value[key], (*path, key))


def edited(text, path, value):
    place = document = json.loads(text)
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return json.dumps(document)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["format"], 4, "reads formats 1 to 3, not 4"),
        (["levels"], [], "not a counterexample"),
        (["extra"], 1, "extra"),
        (["calls", 0, "path"], [0] * 9, "calls[0]: the path"),
        (["calls", 0, "phi"], 0, "calls[0].phi: must be from 1e-60 to 1"),
        (["calls", 0, "phi"], None, "calls[0]: phi is missing"),
        (["calls", 0, "n"], 10**300, "calls[0].n"),
        (["calls", 0, "children"], [[0]], "children must have"),
        (["calls", 0, "v_star_estimate"], 0, "td_elim takes no v_star_estimate"),
        (["samples", 0, "counts", 0, 0], [0, 0, "7/9"], "samples[0]: the outcome (0, 0, 7/9) is impossible"),
        (["samples", 0, "weights"], [0], "weights"),
        (["problem", "actions"], [], "problem: actions"),
    ],
)
def test_a_malformed_file_is_refused_with_the_place(cli, saved, path, value, message):
    Path("case.json").write_text(edited(saved, path, value))
    code, _, err = cli("replay", "case.json")
    assert code == 2
    assert message in err


def test_no_single_edit_of_a_file_gives_a_traceback(saved, tmp_path):
    file, outcomes = tmp_path / "case.json", set()
    for path in paths_in(json.loads(saved)):
        for value in [None, 0, "1e12", "1e200", "x", []] if path else []:
            file.write_text(edited(saved, path, value))
            try:
                outcomes.add(replay(file).status)
            except LsveeError as error:
                outcomes.add(error.exit_code)
    assert {2, 3, "reproduced", "not reproduced"} <= outcomes
