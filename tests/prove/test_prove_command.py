import json
import subprocess
import sys

import pytest
import z3

from lsvee_checked.verification.prove import prove, verdict
from lsvee_checked.verification.prove.solvers import SolverAnswer
from lsvee_checked.verification.prove.step import TRUSTED
from lsvee_checked.verification.prove.steps import CATALOGUE
from lsvee_contracts.catalogue import CLAIMS


def test_every_step_is_proved_and_cvc5_disputes_none(cli):
    code, out, _ = cli("prove", "--json")
    results = json.loads(out)["results"]
    assert [(r["id"], r["ok"], r["status"]) for r in results] == [(s.id, True, "proved") for s in CATALOGUE]
    assert code == 0
    assert all(r["hypotheses_hold_at"] and r["neighbour_fails_at"] for r in results)
    seconded = [r["id"] for r in results if r["solvers"] == {"z3": "unsat", "cvc5": "unsat"}]
    assert len([id for id in seconded if not id.startswith(("tight", "adaptive"))]) >= 22


def test_the_catalogue_names_real_claims_and_what_it_trusts_is_written_down(root):
    assert len({step.id for step in CATALOGUE}) == len(CATALOGUE)
    assert not {step.id for step in CATALOGUE} & CLAIMS.keys()
    assert all(step.statement in step.scope and set(step.claims) <= CLAIMS.keys() for step in CATALOGUE)
    assert {name for step in CATALOGUE for name in step.trusts} == TRUSTED.keys()
    notes = (root / "proofs_notes" / "solver-steps.md").read_text(encoding="utf-8")
    assert [name for name in TRUSTED if f"| `{name}` |" not in notes] == []


def test_importing_the_catalogue_loads_no_solver():
    code = "import sys, lsvee_checked.verification.prove; print({'z3', 'cvc5'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_a_claim_picks_the_steps_that_bear_on_it(z3_alone):
    assert [item.id for item in prove("thm5.calls")] == ["thm5.revisit", "tight.threshold"]


def test_without_cvc5_it_says_so(cli, z3_alone):
    code, out, _ = cli("prove", "thm4.radius")
    assert code == 0
    assert "z3 alone" in out and "pip install cvc5" in out
    assert "Trusted and not proved: Hoeffding" in out


def test_a_changed_constant_breaks_just_the_steps_that_need_it(cli, z3_alone):
    code, out, _ = cli("prove", "--constant", "margin_log=21", "--json")
    (broken,) = [result for result in json.loads(out)["results"] if not result["ok"]]
    assert (code, broken["id"], broken["status"]) == (1, "lemma2.survival", "refuted")


def test_a_constant_with_room_to_move_breaks_nothing(cli, z3_alone):
    assert cli("prove", "lemma2", "thm6", "--constant", "margin_log=21.5", "--constant", "n1=64").code == 0


def test_unknown_exits_4(cli, monkeypatch):
    monkeypatch.setattr(verdict, "ask_z3", lambda *_: SolverAnswer("unknown", []))
    code, out, _ = cli("prove", "lemma7")
    assert code == 4
    assert "lemma7.passes: unknown" in out


def test_exported_files_get_the_same_answers_from_a_plain_solver(cli, tmp_path, z3_alone):
    assert cli("prove", "lemma2", "thm4", "--constant", "margin_phi=1", "--export", "a/σ b").code == 1
    answers = {}
    for file in (tmp_path / "a" / "σ b").iterdir():
        solver = z3.SolverFor("QF_NRA")
        solver.from_string(file.read_text(encoding="utf-8"))
        answers[file.name] = str(solver.check())
    assert answers.pop("lemma2.survival.proof.smt2") == "sat"
    assert answers["thm4.radius.proof.smt2"] == "unsat"
    assert answers == {name: "unsat" if ".proof." in name else "sat" for name in answers}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lemma44"], "lemma4"),
        (["--constant", "phy=3"], "no constant 'phy'"),
        (["--constant", "phi"], "NAME=VALUE"),
        (["--constant", "phi=0"], "between 1e-12 and 1e12"),
        (["--constant", "phi=nan"], "not a finite number"),
        (["--constant", "phi=320." + "9" * 38], "limit of 40 digits"),
        (["--seconds", "0"], "above 0"),
        (["--seconds", "inf"], "not a finite number"),
        (["--seconds", "1e9"], "at most 1e6"),
        (["--export", "taken"], "cannot make the folder"),
        (["--export", ""], "needs a folder"),
        (["--export", "out", "nothing"], "nothing here has the id"),
    ],
)
def test_bad_arguments_exit_2_and_write_nothing(cli, tmp_path, arguments, message):
    (tmp_path / "taken").write_text("mine")
    code, out, err = cli("prove", *arguments)
    assert (code, out) == (2, "")
    assert message in err
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("taken", "mine")]
