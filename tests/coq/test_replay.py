"""Real runs, at the paper's sample sizes, through the program that the theorems are about."""

import json

import pytest

import lsvee_checked as lsvee
from lsvee_checked.learner.transcripts.lsvee import Transcript
from lsvee_checked.verification.coq.replay import compiled, load_transcript
from tools.proofs.tie import tied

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

    def reward(document):
        document["requests"][1]["sample"][2][2] = "-5"

    def other_paths(document):
        for path in document["requests"][-1]["paths"]:
            path[0] = 1

    changes = {
        "observes at path [1]": lambda d: d["requests"][0].update(path=[1]),
        "After agreeing on 1 request, the run explores unevenly": lambda d: d["requests"][1].update(
            uniform=False
        ),
        "differ: only the run has [0].": lambda d: d["requests"][-1].update(survivors=0),
        "Coq's LSVEE observes at path [1]": lambda d: (
            d["requests"][-1].update(total="0") or d["requests"].pop(2)
        ),
        "the run returns regressor 0": lambda d: d["ending"].update(regressor=0),
        "only Coq has [1]": lambda d: d["ending"].update(survivors=[0]),
        "has no action of it at step 1": lambda d: d.update(choices=[]),
        "has no action of it at step 2": lambda d: d.update(choices=d["choices"][2:]),
        "keeps a path with action 1 at step 1": other_paths,
        "rows[2][1] has a prediction of 7.": lambda d: d["rows"][2][1].__setitem__(0, "7"),
        "requests[1] has a reward of -5.": reward,
        "breaks off": lambda d: d.update(ending=None),
        "and in Coq it takes": other_action,
        "later searches: n_test": lambda d: d["numbers"]["later"].update(n_test=5),
    }
    honest = record(two_doors)
    for words, items in zip(changes, coq.replay([edited(honest, c) for c in changes.values()]), strict=True):
        (wrong,) = [item for item in items if not item.ok]
        assert words in wrong.detail


def test_what_only_a_transcript_shows(coq, record, two_doors):
    honest = record(two_doors)
    capped, untested, overpaid = coq.replay(
        [
            edited(honest, lambda d: d["ending"].update(regressor=None)),
            edited(honest, lambda d: d.update(requests=d["requests"][:-1], choices=[], ending=None)),
            edited(honest, lambda d: d["requests"][-1].update(total=str(2 * d["requests"][-1]["n"]))),
        ]
    )
    assert statuses(capped) == ["differs", "agrees", "fits", "stopped at its cap"]
    assert statuses(untested) == ["unfinished", "fits"]
    assert "with a mean total of 2." in overpaid[-1].detail


def test_a_run_that_stops_at_a_cap_agrees_and_is_no_success(compiled_once, coq, cli, tmp_path):
    flags = "--force", "--seed", "1", "--schedule", "tight", "--epsilon", "0.15", "--transcript", "t.json"
    cli("run", "needle:H=2,N=4", *flags)
    finished = cli("coq", "t.json")
    said = " ".join(finished.out.split())
    assert finished.code == 1
    assert "stopped at its cap and returned no policy" in said
    assert "Agreement is not the guarantee" in said
    (items,) = coq.replay([load_transcript(tmp_path / "t.json")])
    assert statuses(items) == ["agrees", "agrees", "fits", "false", "stopped at its cap"]
    assert tied(items)  # so a cap alone does not count as catching a planted bug


def test_the_time_limit_covers_compiling(needs_coq):
    with pytest.raises(lsvee.BudgetError, match=r"no answer after 0\.01 s"), compiled(0.01):
        pass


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
