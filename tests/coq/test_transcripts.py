"""Writing and reading transcripts, which needs no Coq."""

import json

import pytest

import lsvee_checked as lsvee
from lsvee_checked.learner.transcripts import recorder
from lsvee_checked.learner.transcripts.lsvee import rounded_up
from lsvee_checked.verification.coq import programs, sources
from lsvee_checked.verification.coq.replay import load_transcript
from lsvee_checked.verification.coq.tie import outside_the_model
from lsvee_contracts.exact import Q, log, sqrt

LOCK = lsvee.builtin("lock", H=2, K=2, N=4)


def test_recording_does_not_change_a_run(tmp_path):
    options = {"epsilon": "1/2", "seed": 4}
    plain, recorded = lsvee.run(LOCK, **options), lsvee.run(LOCK, transcript=tmp_path / "t", **options)
    assert plain.to_dict() == recorded.to_dict()
    assert sum(request.n for request in load_transcript(tmp_path / "t").requests) == plain.episodes


def test_a_violation_leaves_an_unfinished_transcript(tmp_path, two_doors):
    with pytest.raises(lsvee.Violation):
        lsvee.run(two_doors, constants={"test_slope": 10**6}, transcript=tmp_path / "t")
    assert load_transcript(tmp_path / "t").ending is None


def test_a_run_past_a_limit_leaves_no_file(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_NUMBERS", 100)
    finished = cli("run", "lock:H=2,K=2,N=4", "--transcript", "t.json")
    assert (finished.code, "more than 100 numbers" in finished.err) == (4, True)
    assert "allows 4,096" in cli("run", "lock:H=7,K=4,N=4097", "--transcript", "t.json").err
    scaled = "--schedule", "adaptive", "--sample-scale", "1/2", "--transcript", "t.json"
    assert "has no sample-scale" in cli("run", "lock", *scaled).err
    assert "cannot write" in cli("run", "lock", "--transcript", "no/t.json").err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("value", [sqrt(2), log(Q(3)) / 10**40, log(Q(10**9)) * 10**30])
def test_a_threshold_is_rounded_up_and_barely(value):
    assert value < rounded_up(value) < value * (1 + Q(1, 2**62))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(format=3), "has format 3; this release reads 1 and 2"),
        (lambda d: d.update(schedule="olive"), "and not 'olive'"),
        (lambda d: d.pop("kind"), "is not a transcript"),
        (lambda d: d.update(epsilon="0). Print nat. ("), "epsilon"),
        (lambda d: d["requests"][0].update(n=7), "draws for n = 7"),
        (lambda d: d["requests"][0].update(path=[-1]), "requests.0.observe.path.0"),
        (lambda d: d["requests"][0].update(survivors=9), "names no set of survivors"),
        (lambda d: d["requests"][-1].update(paths=[]), "must have `keep` paths"),
        (lambda d: d["rows"][0].pop(), "rows[0] must have 2 rows"),
        (lambda d: d["shape"].update(H=10**9), "shape.H"),
    ],
)
def test_a_damaged_file_is_refused(cli, record, two_doors, tmp_path, change, message):
    document = json.loads(record(two_doors).model_dump_json())
    change(document)
    (tmp_path / "t.json").write_text(json.dumps(document))
    finished = cli("coq", "t.json")
    assert (finished.code, message in finished.err) == (2, True), finished.err


@pytest.mark.parametrize("key", ["ending", "H", "n"])
def test_a_repeated_key_is_refused(cli, root, tmp_path, key):
    text = (root / "tests" / "formats" / "1" / "transcript.json").read_text("utf-8")
    (tmp_path / "t.json").write_text(text.replace(f'"{key}":', f'"{key}": 1, "{key}":', 1))
    finished = cli("coq", "t.json")
    assert (finished.code, f"the key '{key}' is repeated" in finished.err) == (2, True)


@pytest.mark.parametrize(
    ("options", "needed"),
    [
        ({"schedule": "paper"}, "deterministic"),
        ({"schedule": "adaptive"}, "realizable"),
        ({"schedule": "betting"}, "realizable"),
        ({"schedule": "betting", "misspecification": "1/100"}, "close"),
        ({"schedule": "race"}, "bounded"),
        ({"schedule": "backups"}, "decodable"),
    ],
)
def test_no_assumption_can_be_edited_out(record, options, needed):
    whole = record(LOCK, epsilon="1/2", **options)
    assert list(outside_the_model(whole)) == []
    assert f"assumption.{needed}" in whole.assumptions
    for id in whole.assumptions:
        rest = {other: status for other, status in whole.assumptions.items() if other != id}
        (item,) = outside_the_model(whole.model_copy(update={"assumptions": rest}))
        assert (item.ok, item.status, id in item.detail) == (False, "missing", True)


def test_without_coq_the_command_says_how_to_get_it(cli, two_doors_file, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert cli("run", two_doors_file, "--transcript", "t.json", "--html", "r.html").code == 0
    finished = cli("coq", "t.json")
    assert (finished.code, "apt-get install" in finished.err) == (2, True)


def test_another_version_of_coq_gets_a_notice(monkeypatch, recwarn):
    for version in ("8.16.1", "8.20.0"):
        monkeypatch.setattr(programs, "call", lambda *_, version=version, folder: f"{version} 4.13.1\n")
        programs.check_version()
    (notice,) = recwarn
    assert "this is Coq 8.20.0, and only 8.16 is supported" in str(notice.message)


def test_the_manual_names_every_statement(root):
    page = (root / "docs" / "proofs.md").read_text("utf-8")
    assert [
        t.name for t in sources.theorems() if t.file == sources.STATEMENTS and f"`{t.name}`" not in page
    ] == []
