import json
from dataclasses import replace

import pytest

import lsvee_checked as lsvee
from lsvee_checked.learner import consensus, dfs_learn
from lsvee_checked.verification.mutants import Edit, Mutant, catalogue, check_mutant, checking
from lsvee_checked.verification.mutants.setups import Setup, setups

AGREE = "learner.kernels:agree"
BY_ID = {mutant.id: mutant for mutant in catalogue.CATALOGUE}
HARMLESS = Mutant("harmless", "nothing changes", replace={"consensus": lambda *given: consensus(*given)})
CRASHING = Mutant("crashing", "", Edit(AGREE, "return", "return [][0] or"))


def with_an_extra_test(run, path, F, epsilon, delta):
    run.consensus(path, F, run.schedule.search(epsilon, delta).testing[run.shape.H - len(path)])
    return dfs_learn(run, path, F, epsilon, delta)


@pytest.fixture
def only_on(monkeypatch, two_doors):
    """Makes the one setup two-doors, with the given script."""

    def use(script=None):
        setup = Setup("two-doors", lsvee.counted(two_doors, script), setups("paper")[0].epsilon)
        monkeypatch.setattr(checking, "setups", lambda schedule: [setup])

    return use


@pytest.mark.parametrize("schedule", ["paper", "tight", "adaptive"])
def test_the_unedited_learner_holds_on_every_setup(schedule):
    for _, task, epsilon in setups(schedule):
        assert lsvee.run(task, epsilon=epsilon, schedule=schedule).outcome == "held"


def test_a_mutant_leaves_the_real_learner_and_schedules_as_they_were(two_doors):
    before = lsvee.run(two_doors, schedule="tight").to_dict()
    assert all(check_mutant(BY_ID[id]).ok for id in ("tight.unsplit-delta", "td_elim.keeps-all"))
    assert lsvee.run(two_doors, schedule="tight").to_dict() == before


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (Edit(AGREE, "no such text", ""), "occurs 0 times"),
        (Edit(AGREE, "def survive", ""), "occurs 0 times"),  # it is in the file, outside the function
        (Edit(AGREE, "e", "f"), "must occur once"),
        (Edit(AGREE, "return", "return "), "changes no code"),
        (Edit(AGREE, "return", "return return"), "breaks learner.kernels:agree"),
        (Edit("learner.kernels:gone", "a", "b"), "no function 'gone'"),
        (Edit("learner.kernels", "a", "b"), "no function ''"),
        (Edit("monitor.watch:Monitor", "a", "b"), "cannot edit 'monitor.watch'"),
    ],
)
def test_an_edit_that_does_not_apply_fails_and_says_why(edit, reason):
    item = check_mutant(Mutant("stale", "", edit))
    assert (item.ok, item.status) == (False, "edit does not apply")
    assert reason in item.detail


@pytest.mark.parametrize(("mutant", "endings"), [(HARMLESS, "2 held"), (CRASHING, "2 ended by IndexError")])
def test_only_a_violation_is_a_catch(only_on, mutant, endings):
    only_on()
    item = check_mutant(mutant, seeds=2)
    assert (item.ok, item.status, item.claims) == (False, "survived", ())
    assert f"none ({endings})" in item.detail


def test_an_excused_claim_is_no_catch(only_on):
    """The script spoils just the draws at the root, which only the mutant's CONSENSUS asks for."""
    only_on(lambda draw, fair: {min(fair): draw.n} if draw[:2] == ("observe", ()) else None)
    item = check_mutant(Mutant("unlucky", "", replace={"dfs_learn": with_an_extra_test}))
    assert item.data["theorems_only"] is None
    assert item.detail == "theorems only: none (1 excused)"


def test_a_violation_that_the_unedited_learner_also_has_is_no_catch(only_on):
    only_on(lambda draw, fair: {0: 1} if draw.kind == "observe" else None)
    item = check_mutant(BY_ID["consensus.always-agrees"])
    assert (item.ok, item.status) == (False, "control failed")
    assert "environment.sample violated" in item.detail


def test_a_run_in_which_the_unedited_learner_is_unlucky_is_left_out(only_on):
    only_on(lambda draw, fair: {min(fair): draw.n} if draw.kind == "observe" else None)
    item = check_mutant(BY_ID["consensus.always-agrees"])
    assert item.status == "survived"
    assert "no run" in item.detail


def test_an_edit_of_tight_reaches_adaptive_which_builds_on_it():
    item = check_mutant(replace(BY_ID["tight.sample-unsquared"], schedule="adaptive"))
    assert item.ok, item.detail
    assert item.data["caught"]["claim"] == "dfs_learn.steps"


def test_an_unknown_schedule_is_refused():
    with pytest.raises(lsvee.UsageError, match="no schedule 'loose'"):
        check_mutant(replace(HARMLESS, schedule="loose"))


def test_the_command_names_the_contract_and_shows_the_edit(cli):
    code, out, _ = cli("mutants", "dfs_learn.no-recursion", "lsvee.whole-delta-first", "--verbose")
    assert code == 0
    for text in (
        "violated dfs_learn.steps",
        "theorems only: thm3.pre.bias",
        BY_ID["dfs_learn.no-recursion"].edit.diff()[-1],
        "caught 1 of 2",
    ):
        assert text in out


def test_the_command_picks_by_claim_and_prints_json(cli):
    code, out, _ = cli("mutants", "lemma6", "--json")
    results = json.loads(out)["results"]
    assert code == 0
    assert {(result["ok"], result["theorems_only"]["claim"]) for result in results} == {(True, "lemma6")}


def test_a_survivor_fails_the_command(cli, monkeypatch, only_on):
    only_on()
    monkeypatch.setattr(catalogue, "CATALOGUE", [HARMLESS])
    code, out, _ = cli("mutants")
    assert code == 1
    assert "harmless: survived" in out


@pytest.mark.parametrize(("arguments", "reason"), [(["lemma66"], "lemma6"), (["--seeds", 0], "1 or more")])
def test_bad_arguments_exit_2(cli, arguments, reason):
    code, out, err = cli("mutants", *arguments, "--json")
    assert (code, out) == (2, "")
    assert reason in err
