"""Files as each format version wrote them. They must open for ever, so never edit or regenerate them."""

import json
import shutil
from pathlib import Path

import pytest

import lsvee_checked as lsvee
from lsvee_checked.experiments import load_results
from lsvee_checked.verification.coq.replay import load_transcript

STORED = Path(__file__).parent / "1"
SWEEP = ("sweep", "lock:K=2,N=4", "-H", "2,3", "--runs", 2, "--schedule", "tight", "--results", "sweep.jsonl")


def test_a_problem(cli):
    assert json.loads(cli("run", STORED / "problem.json", "--json").out)["optimal_value"] == "17/20"


def test_a_counterexample(cli):
    finished = cli("replay", STORED / "counterexample.json")
    assert (finished.code, "thm3.survival: reproduced" in finished.out) == (1, True)


def test_results_load_whole():
    rows = map(json.loads, (STORED / "sweep.jsonl").read_text("utf-8").splitlines())
    for record, row in zip(load_results(STORED / "sweep.jsonl"), rows, strict=True):
        assert row.keys() - vars(record).keys() == {"format", "arguments", "contents", "release"}
        assert all(getattr(record, key, value) == value for key, value in row.items())


def test_a_file_that_holds_no_results_is_refused(tmp_path):
    for path, message in (
        (STORED / "problem.json", "not a results file"),
        (tmp_path / "none", "cannot read"),
    ):
        with pytest.raises(lsvee.UsageError, match=message):
            load_results(path)


def test_a_later_release_opens_a_finished_sweep_and_does_not_add_to_an_unfinished_one(
    cli, tmp_path, monkeypatch
):
    monkeypatch.setattr("importlib.metadata.version", lambda name: "99")
    file, stored = Path(shutil.copy(STORED / "sweep.jsonl", tmp_path)), (STORED / "sweep.jsonl").read_bytes()
    finished = cli(*SWEEP)
    assert (finished.code, "resuming: 4 of 4" in finished.err, file.read_bytes()) == (0, True, stored)
    file.write_bytes(part := stored.splitlines(keepends=True)[0])
    refused = cli(*SWEEP)
    assert (refused.code, "begun by release '0.1.0'" in refused.err, file.read_bytes()) == (2, True, part)


def test_a_transcript_loads_whole():
    stored = json.loads((STORED / "transcript.json").read_text("utf-8"))
    assert stored.items() <= load_transcript(STORED / "transcript.json").model_dump(mode="json").items()


def test_results_of_format_2_load_whole():
    file = STORED.parent / "2" / "audit.jsonl"
    rows = list(map(json.loads, file.read_text("utf-8").splitlines()))
    for record, row in zip(load_results(file), rows, strict=True):
        assert all(getattr(record, key, value) == value for key, value in row.items()) and record.allotted
        assert row.keys() - vars(record).keys() == {"format", "arguments", "contents", "release"}
        assert (record.lower, record.upper, record.refuted, record.gap_open) == (None,) * 4
