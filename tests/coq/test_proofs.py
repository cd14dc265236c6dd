"""`make proofs` on small developments. Coq builds all of these without an error."""

import shutil

import pytest

from lsvee_checked.verification.coq import sources
from lsvee_checked.verification.coq.programs import Rejected
from tools.proofs.library import check

pytestmark = pytest.mark.usefixtures("needs_coq")

PROVED = "Theorem easy_proved : easy. Proof. reflexivity. Qed.\n"
FAULTS = {
    "admitted": ("Theorem easy_proved : easy. Admitted.", "not listed: .*easy_proved"),
    "axiom": ("Axiom cheat : easy. Definition easy_proved := cheat.", "not listed: .*cheat"),
    "library-axiom": (
        "Require Import ProofIrrelevance. "
        "Definition easy_proved : easy := let _ := proof_irrelevance in eq_refl.",
        "not listed: .*proof_irrelevance",
    ),
    "no-proof": ("", "easy_proved was not found"),
    "hypothesis": ("Theorem easy_proved : False -> easy. Proof. easy. Qed.", "has type"),
    "other-statement": ("Definition easy := True. Definition easy_proved : easy := I.", "has type"),
    "unused": (
        f"{PROVED}Lemma spare : False. Admitted. "
        "Unset Guard Checking. Fixpoint loop (n : nat) : False := loop n.",
        "exempt.*spare.*loop",
    ),
    "unknown-claim": (f"{PROVED}(* So.\n claims: thm9 *)\nLemma spare : True. Proof. easy. Qed.", "thm9"),
}


@pytest.fixture
def development(tmp_path):
    def write(proofs):
        shutil.copy(sources.ROOT / "Makefile", tmp_path)
        (tmp_path / "Statements.v").write_text("Definition easy : Prop := 1 = 1.\n")
        (tmp_path / "Proofs.v").write_text(f"From Lsvee Require Import Statements.\n{proofs}\n")
        return tmp_path

    return write


def test_a_whole_proof_passes(development):
    said = "\n".join(check(development(PROVED)))
    assert all(words in said for words in ("its proof: easy", "no axiom", "coqchk accepted"))


@pytest.mark.parametrize(("proofs", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_rejected(development, proofs, message):
    with pytest.raises(Rejected, match="(?s)" + message.replace(" ", r"\s+")):
        list(check(development(proofs)))


@pytest.mark.parametrize(
    "statement",
    ["Definition bogus: Prop := False.", "  Local Definition bogus := False.", "Inductive bogus : Prop := ."],
)
def test_a_statement_needs_a_proof_however_it_is_written(development, statement):
    root = development(PROVED)
    with (root / "Statements.v").open("a") as file:
        file.write(f"{statement}\n")
    with pytest.raises(Rejected, match="bogus_proved"):
        list(check(root))
