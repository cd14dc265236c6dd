"""Real runs, at the paper's sample sizes, through the program that the theorems are about."""

import json

import pytest

import lsvee_checked as lsvee
from lsvee_checked.runs.transcript import Transcript, load_transcript

LOCK = lsvee.builtin("lock", H=2, K=2, N=4)


def statuses(items):
    return [item.status for item in items]


def edited(transcript, change):
    document = json.loads(transcript.model_dump_json())
    change(document)
    return Transcript.model_validate(document)


def test_runs_agree(coq, record, root):
    stored = load_transcript(root / "tests" / "formats" / "1" / "transcript.json")
    runs = [stored, record(LOCK, epsilon="1/2"), record(lsvee.builtin("random", N=10), seed=3)]
    assert [statuses(items) for items in coq.replay(runs)] == [["agrees", "agrees", "fits"]] * 3
    assert sum(request.kind == "rollout" for request in runs[1].requests) > 1
    assert all(request.n > 10**8 for run in runs for request in run.requests if request.kind != "rollout")


def test_each_part_of_a_transcript_is_compared(coq, record, two_doors):
    def other_action(document):
        document["choices"][0][2] ^= 1

    changes = {
        "observes at path [1]": lambda d: d["requests"][0].update(path=[1]),
        "explores unevenly": lambda d: d["requests"][1].update(uniform=False),
        "only the run has [0]": lambda d: d["requests"][-1].update(survivors=0),
        "Coq's LSVEE observes at path [1]": lambda d: (
            d["requests"][-1].update(total="0") or d["requests"].pop(2)
        ),
        "the run returns regressor 0": lambda d: d["ending"].update(regressor=0),
        "the run stops at a cap": lambda d: d["ending"].update(regressor=None),
        "only Coq has [1]": lambda d: d["ending"].update(survivors=[0]),
        "breaks off": lambda d: d.update(ending=None),
        "and in Coq it takes": other_action,
        "later searches: n_test": lambda d: d["numbers"]["later"].update(n_test=5),
    }
    honest = record(two_doors)
    for words, items in zip(changes, coq.replay([edited(honest, c) for c in changes.values()]), strict=True):
        (wrong,) = [item for item in items if not item.ok]
        assert words in wrong.detail


def test_a_run_that_stops_at_a_cap_stops_in_coq(coq, record):
    run = record(LOCK, epsilon="1/2", constants={"demand": 10**6}, sample_scale="1e-3", contracts=False)
    ((ending, _, schedule),) = coq.replay([run])
    assert (ending.ok, "stops at a cap" in ending.detail, schedule.status) == (
        True,
        True,
        "outside the theorem",
    )


@pytest.mark.usefixtures("compiled_once")
def test_the_command(cli, two_doors_file):
    assert (
        cli("run", two_doors_file, "--constant", "n1=31", "--theorems-only", "--transcript", "t.json").code
        < 2
    )
    finished = cli("coq", "t.json", "--json")
    assert finished.code == 1
    assert [item.get("unmet", item["ok"]) for item in json.loads(finished.out)["results"]] == [
        True,
        True,
        ["n1"],
    ]
