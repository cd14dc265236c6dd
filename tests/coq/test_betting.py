"""The tie for `betting`. `make proofs` has the runs of every kind, the seeded sizes and all the mutants."""

import json
from fractions import Fraction

import pytest

import lsvee_checked as lsvee
from lsvee_checked.learner.betting import plans
from lsvee_checked.learner.transcripts import recorder
from lsvee_checked.learner.transcripts.betting import BettingTranscript
from lsvee_checked.verification.coq import tie
from lsvee_checked.verification.coq.replay import load_transcript
from lsvee_checked.verification.mutants.catalogue import CATALOGUE
from tools.proofs import betting_tie

MUTANTS = {mutant.id: mutant for mutant in CATALOGUE}
SLIPPERY = lsvee.builtin("diabolical-lock", H=2, K=2, D=1, X=1)
OPTIONS = {"schedule": "betting", "epsilon": "1/2"}


@pytest.fixture
def stored(root):
    return root / "tests" / "formats" / "1" / "betting-transcript.json"


def first_bets(document):
    return next(bets for move in document["moves"][1:] for bets in move["bets"])


def test_a_transcript_holds_the_run_and_does_not_change_it(tmp_path):
    plain = lsvee.run(SLIPPERY, **OPTIONS)
    assert lsvee.run(SLIPPERY, transcript=tmp_path / "t", **OPTIONS).to_dict() == plain.to_dict()
    transcript = load_transcript(tmp_path / "t")
    assert sum(played.times for move in transcript.rounds for played in move.episodes) == plain.episodes
    assert (transcript.ending.lower, transcript.ending.upper) == plain.certificate
    names = SLIPPERY.regressors.factors
    assert tuple(level[i] for level, i in zip(names, transcript.ending.chosen, strict=True)) == plain.factors


def test_a_stored_transcript_loads_whole(stored):
    assert json.loads(stored.read_text("utf-8")) == load_transcript(stored).model_dump(
        mode="json", exclude_unset=True
    )


def test_a_stored_run_replays_with_one_command(compiled_once, cli, stored):
    finished = cli("coq", str(stored))
    assert finished.code == 0
    assert all(
        words in " ".join(finished.out.split())
        for words in ("agrees", "betting_sound at ε = 1/2, δ = 1/10", "class holds Q*")
    )


def test_stepped_and_refuted_runs_replay(coq, cli, tmp_path):
    flags = "--schedule", "betting", "--epsilon", "1/2", "--transcript"
    assert cli("run", "lock:H=2,K=2,N=4", "--stepped", *flags, "t.json").code == 0
    (trial,) = (trial for trial in betting_tie.trials() if trial.name == "a refuted class")
    with pytest.raises(lsvee.Refuted):
        lsvee.run(trial.problem, force=True, transcript=tmp_path / "refuted.json", **OPTIONS)
    replayed = coq.replay([load_transcript(tmp_path / name) for name in ("t.json", "refuted.json")])
    statuses = [[item.status for item in items] for items in replayed]
    assert statuses == [["agrees", "fits", "within ε"], ["agrees", "fits", "false"]]
    assert "assumption.realizable" in replayed[1][-1].detail
    refuted = load_transcript(tmp_path / "refuted.json")
    for status, verdict in (("assumed", "refutes"), ("unchecked", "unchecked")):
        assumptions = refuted.assumptions | {"assumption.realizable": status}
        (items,) = coq.replay([refuted.model_copy(update={"assumptions": assumptions})])
        assert (items[-1].status, items[-1].ok) == (verdict, status == "assumed")


def test_each_change_to_a_transcript_is_named(coq, stored):
    def last(document):
        return document["moves"][-1]["after"]

    def add(row, column, amount):
        row[column] += amount

    def other_action(document):
        step = document["moves"][1]["episodes"][0]["steps"][0]
        step[1] = 1 - step[1]

    def overdraw(document):
        start = document["moves"][0]
        document["moves"].append({**start, "after": {**start["after"], "delta": "1/20"}})

    changes = {
        "log wealth of pair": lambda d: add(last(d)["pairs"][0][0], 2, 1),
        "only Coq keeps pair": lambda d: last(d)["pairs"][1].pop(),
        "the upper bound is": lambda d: last(d).update(upper="1/3"),
        "the lower bound is": lambda d: last(d).update(
            lower=str(Fraction(last(d)["lower"]) + Fraction(1, 2**70))
        ),
        "not those of the plan's policy": other_action,
        "not those of the plan's": lambda d: add(d["moves"][1]["episodes"][0], "times", 1),
        "ends certified with": lambda d: d.update(epsilon="1/100"),
        "breaks off": lambda d: d.update(ending=None),
        "the threshold for pairs": lambda d: add(d["moves"][0]["thresholds"], 0, -1),
        "the thresholds for policies": lambda d: add(d["moves"][0]["thresholds"], 2, -1),
        "the shares of delta": lambda d: d.update(delta="1/20"),
        "more than it has left": overdraw,
        "has no round": lambda d: d.update(moves=d["moves"][:1], misspecification="1e-12"),
        "V* ≤": lambda d: (d.update(epsilon="1/100"), d["ending"].update(verdict="undecided")),
    }
    documents = [json.loads(stored.read_text("utf-8")) for _ in changes]
    for change, document in zip(changes.values(), documents, strict=True):
        change(document)
    replayed = coq.replay(list(map(BettingTranscript.model_validate, documents)))
    for message, items in zip(changes, replayed, strict=True):
        assert any(message in item.detail for item in items if not item.ok), (message, items)


def test_a_misspecification_excuses_no_open_gap(coq, record):
    transcript = record(SLIPPERY, misspecification="1/2", **OPTIONS)
    ((*_, certificate),) = coq.replay([transcript])
    assert (certificate.ok, certificate.status) == (False, "wider than ε")


def test_a_number_outside_the_model_gets_no_certificate(compiled_once, cli, stored, tmp_path):
    document = json.loads(stored.read_text("utf-8"))
    steps = document["moves"][1]["episodes"][0]["steps"]
    for rewards, message in ((["3/4", "3/4"], "a total of 3/2"), (["-3", "0"], "a reward of -3")):
        steps[:] = [[x, a, r] for (x, a, _), r in zip(steps, rewards + ["0"] * len(steps), strict=False)]
        (item,) = tie.outside_the_model(BettingTranscript.model_validate(document))
        assert f"moves[1].episodes[0] has {message}." in item.detail
    (tmp_path / "t.json").write_text(json.dumps(document))
    finished = cli("coq", "t.json")
    assert (finished.code, "outside the model" in finished.out, "V(π)" in finished.out) == (1, True, False)


def test_a_stake_on_an_observation_still_to_come_breaks_the_tie(coq, monkeypatch):
    """Which new observation gets the next number may depend on how the round turns out."""
    trial, fix_bets = betting_tie.trials()[0], plans._fix_bets

    def careless(bets, *arguments):
        return fix_bets(bets, *arguments)._replace(cells={cell: i for i, cell in enumerate(bets.cells)})

    monkeypatch.setattr(plans, "_fix_bets", careless)
    ((run, _),) = coq.replay([trial.record("betting")])
    assert run.detail.startswith("After agreeing on 0 rounds, the log wealth")


def test_a_violation_leaves_an_unfinished_transcript(tmp_path):
    with pytest.raises(lsvee.Violation), MUTANTS["betting.reward-left-out"].planted():
        lsvee.run(SLIPPERY, transcript=tmp_path / "t", **OPTIONS)
    assert load_transcript(tmp_path / "t").ending is None


def test_a_run_past_a_limit_leaves_no_file(cli, tmp_path, monkeypatch):
    flags = "--schedule", "betting", "--transcript", "t.json"
    assert "100,000 pairs" in cli("run", "diabolical-lock:H=100", *flags).err
    with pytest.raises(lsvee.UsageError, match="the whole class"):
        lsvee.Session(lsvee.builtin("lock", H=2, K=2, N=4), transcript="t.json", **OPTIONS).lsvee([2, 3])
    monkeypatch.setattr(recorder, "MAX_NUMBERS", 100)
    finished = cli("run", "lock:H=2,K=2,N=4", *flags)
    assert (finished.code, "more than 100 numbers" in finished.err) == (4, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(delta="1000"), "at delta"),
        (lambda d: d.update(misspecification="-1/10"), "is negative"),
        (lambda d: d.update(widths=[4096] * 2), "the limit is 100,000 pairs"),
        (lambda d: d["moves"].pop(0), "must be a start"),
        (lambda d: d["moves"][1].update(played=[0, 9]), "plays no regressor"),
        (lambda d: d["moves"][1].update(on_return=["0). Print nat. (", 0]), "on_return"),
        (lambda d: d["moves"][1]["episodes"][0].update(times=10**6), "more than 65,536 episodes"),
        (lambda d: d["moves"][1]["episodes"][0].update(detour=[2, 0]), "a wrong detour"),
        (lambda d: d["moves"][1]["episodes"][0]["steps"].pop(), "not 2 steps"),
        (lambda d: first_bets(d)["rows"].pop(), "a row of bets for each pair"),
        (lambda d: first_bets(d).update(level=2), "a wrong level"),
        (
            lambda d: d["moves"][1].update(bets=[{"level": 1, "cells": [[1, 0]], "rows": [[0] * 4] * 4}]),
            "no earlier round",
        ),
    ],
)
def test_a_damaged_file_is_refused(cli, stored, tmp_path, change, message):
    document = json.loads(stored.read_text("utf-8"))
    change(document)
    (tmp_path / "t.json").write_text(json.dumps(document))
    finished = cli("coq", "t.json")
    assert (finished.code, message in finished.err) == (2, True), finished.err
