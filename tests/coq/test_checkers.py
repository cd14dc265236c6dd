"""The tie for `race` and `backups`. `make proofs` has the runs of every kind and all the mutants."""

import json

import pytest

import lsvee_checked as lsvee
from lsvee_checked.learner.transcripts import recorder
from lsvee_checked.verification.coq.replay import TIES, load_transcript
from lsvee_checked.verification.mutants.catalogue import CATALOGUE

LOCK = lsvee.builtin("lock", H=2, K=2, N=4)
NAMES = ["race", "backups"]


@pytest.fixture
def stored(root):
    return lambda name: root / "tests" / "formats" / "2" / f"{name}-transcript.json"


def first(document, kind):
    return next(move for move in document["moves"] if move["kind"] == kind)


@pytest.mark.parametrize("name", NAMES)
def test_a_transcript_holds_the_run_and_does_not_change_it(name, tmp_path):
    plain = lsvee.run(LOCK, algorithm=name, epsilon="1/2")
    assert (
        lsvee.run(LOCK, algorithm=name, epsilon="1/2", transcript=tmp_path / "t").to_dict() == plain.to_dict()
    )
    transcript = load_transcript(tmp_path / "t")
    assert (transcript.episodes, transcript.moves[-1].bounds[0]) == (plain.episodes, plain.certificate[0])


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_transcript_loads_whole(name, stored):
    assert json.loads(stored(name).read_text("utf-8")) == load_transcript(stored(name)).model_dump(
        mode="json"
    )


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_run_replays_with_one_command(name, compiled_once, cli, stored):
    finished = cli("coq", str(stored(name)))
    assert finished.code == 0
    assert all(words in finished.out for words in ("agrees", f"{name}_sound", "within ε"))


def other_action(document):
    step = first(document, "round")["episodes"][0][1][0]
    step[1] = 1 - step[1]


def nothing_played(document):
    document["moves"] = [first(document, "answer")]


def large_reward(document):
    first(document, "round")["episodes"][0][1][0][2] = "2"


def too_low(document):
    """The last level's first entry, and nothing that rests on it, claims 0."""
    first(document, "propose")["plan"][0][4] = 0


FORGERIES = [
    ("race", lambda d: d["moves"][-1]["bounds"].__setitem__(0, "1"), "run", "the lower bound is 1,"),
    ("race", lambda d: d["moves"][-1]["bounds"].__setitem__(2, "0"), "run", "the gap is 0,"),
    ("race", lambda d: d["moves"][-1]["bounds"].pop(), "run", "three bounds"),
    ("race", lambda d: d["moves"][-1].update(plan=[[9]]), "run", "another policy"),
    ("race", lambda d: first(d, "round")["episodes"].pop(), "run", "not the plan's"),
    ("race", other_action, "run", "not the plan's"),
    ("race", nothing_played, "run", "no episode"),
    ("race", lambda d: d.update(finished=False), "run", "breaks off"),
    ("race", lambda d: d.update(thresholds=[t - 1 for t in d["thresholds"]]), "schedule", "the thresholds"),
    ("race", lambda d: d.update(thresholds=[]), "schedule", "the thresholds"),
    ("race", large_reward, "model", "a reward of 2"),
    ("race", lambda d: d.update(epsilon="1/100"), "certificate", "the gap"),
    ("backups", too_low, "run", "the upper bound is"),
    ("backups", lambda d: d["moves"].remove(first(d, "explore")), "run", "the upper bound is"),
    ("backups", lambda d: d.update(states=1000), "run", "the upper bound is"),
    ("backups", lambda d: d.update(states=1), "schedule", "the number of latent states"),
    ("backups", lambda d: d.update(rows=[[]] * len(d["rows"])), "schedule", "after an episode's end"),
    ("backups", lambda d: first(d, "evaluate")["plan"][1].clear(), "run", "not the plan's"),
    ("backups", lambda d: d["moves"][-1].update(plan=[[]]), "run", "another policy"),
    (
        "backups",
        lambda d: d.update(assumptions={"assumption.decodable": "false"}),
        "assumptions",
        "decodable",
    ),
    ("backups", lambda d: d.pop("assumptions"), "assumptions", "says nothing"),
    ("backups", lambda d: d["assumptions"].pop("assumption.decodable"), "assumptions", "decodable, of which"),
    ("backups", lambda d: d.update(pooled=True), "assumptions", "assumption.stationary"),
    ("race", lambda d: d.update(assumptions={}), "assumptions", "assumption.bounded"),
]


def test_no_forgery_passes(coq, stored):
    forged = []
    for name, forge, _, _ in FORGERIES:
        forge(document := json.loads(stored(name).read_text("utf-8")))
        forged.append(TIES[name].kind.model_validate(document))
    for (_, _, id, words), items in zip(FORGERIES, coq.replay(forged), strict=True):
        assert words in {item.id: item.detail for item in items if not item.ok}[id]
        assert not any(item.ok for item in items if item.id == "certificate")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda d: d.update(format=3), "format 3"),
        (lambda d: d.update(moves=[]), "must end with an answer"),
        (lambda d: d["rows"][0].pop(), "rows[0] does not fit"),
        (lambda d: d["moves"][0].update(kind="round. Quit"), "no move of race"),
        (lambda d: first(d, "round")["episodes"][0][1].pop(), "not 2 steps"),
        (lambda d: first(d, "round")["episodes"][0].__setitem__(0, 10**6), "the limit is"),
    ],
)
def test_a_malformed_transcript_is_refused(spoil, words, cli, stored, tmp_path):
    spoil(document := json.loads(stored("race").read_text("utf-8")))
    (tmp_path / "t").write_text(json.dumps(document), "utf-8")
    refused = cli("coq", str(tmp_path / "t"))
    assert (refused.code, words in refused.err) == (2, True)


def test_a_violation_leaves_an_unfinished_transcript(tmp_path):
    mutant = next(mutant for mutant in CATALOGUE if mutant.id == "race.no-union-bound")
    with mutant.planted(), pytest.raises(lsvee.Violation):
        lsvee.run(LOCK, algorithm="race", epsilon="1/2", transcript=tmp_path / "t")
    assert not load_transcript(tmp_path / "t").finished


def test_a_run_past_the_limit_writes_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(recorder, "MAX_NUMBERS", 50)
    with pytest.raises(lsvee.BudgetError, match="more than 50"):
        lsvee.run(LOCK, algorithm="race", transcript=tmp_path / "t")
    assert not (tmp_path / "t").exists()


def test_a_bound_keeps_its_condition_whatever_the_file_says_was_checked(coq, stored):
    document = json.loads(stored("backups").read_text("utf-8"))
    vouching = [dict.fromkeys(document["assumptions"], status) for status in ("checked", "assumed")]
    edited = [TIES["backups"].kind.model_validate(document | {"assumptions": each}) for each in vouching]
    checked, assumed = coq.replay(edited)
    *_, schedule, certificate = checked
    assert checked == assumed and "assumption.decodable" in schedule.data["assumes"]
    assert certificate.detail.endswith("both given assumption.decodable")
