"""The ledger's links to Coq. `make proofs` checks that each of these theorems is proved."""

import json

from lsvee_checked.verification.coq import sources
from lsvee_checked.verification.ledger import evidence
from lsvee_checked.verification.ledger.entries import result_entry
from lsvee_checked.verification.ledger.results import PAPER, RESULTS, every_claim
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind


def names(entry):
    return [theorem["name"] for theorem in entry["coq"]]


def test_theorems_name_real_claims_and_results_name_real_theorems():
    assert {claim for theorem in sources.theorems() for claim in theorem.claims} <= set(every_claim())
    for result in RESULTS.values():
        assert not result.coq or sorted(names(result_entry(result))) == sorted(result.coq.split())
    assert names(result_entry(RESULTS["lemma1"])) == ["lemma1_mean", "lemma1_variance"]
    assert [id for id, result in RESULTS.items() if not result.theorems] == [
        "olive",
        "model",
        "pseudocode",
        "whole-run",
    ]


def test_no_line_of_claims_is_missed():
    text = "".join((sources.ROOT / file).read_text("utf-8") for file in sources.files())
    assert text.count(" claims: ") == sum(bool(theorem.claims) for theorem in sources.theorems())


def test_a_result_of_the_paper_is_kernel_checked_only_if_each_conclusion_is():
    assert {result.id for result in PAPER if not result.theorems} == set()
    conclusions = {c for result in PAPER for c in result.claims if c.kind is Kind.CONCLUSION}
    assert [c.id for c in conclusions if not evidence.in_coq(c, "paper")] == ["delta.spent"]


def test_a_shared_claim_links_to_the_theorem_of_its_schedule():
    def linked(schedule):
        return [theorem.name for theorem in evidence.in_coq(CLAIMS["thm1.optimal"], schedule)]

    assert linked("paper") == ["theorem1", "theorem1_rate"]
    assert (linked("tight"), linked("adaptive")) == (["tight_is_pac"], ["adaptive_is_pac"])


def test_explain_says_what_a_theorem_does_not_cover(cli):
    def said(id):
        return " ".join(cli("explain", id).out.split())

    assert "not stated in Coq delta.spent, tight.exploration, tight.calls" in said("tight")
    assert "not stated in Coq" not in said("thm3")
    assert "no Coq theorem states this claim" in said("betting.stage_event")
    assert "kernel-checked no" in said("model")
    assert "not stated in Coq betting.stage_event not machine-checked" in said("betting-episodes")
    assert "theorem4 in proofs_notes/coq/Statements.v, for paper:" in said("thm4.sound")
    assert [t.name for t in evidence.in_coq(CLAIMS["thm4.sound"], "tight")] == ["consensus_safe"]


def test_explain_shows_them(cli):
    assert "theorem3 in proofs_notes/coq/Statements.v" in cli("explain", "thm3.bias").out
    (result,) = json.loads(cli("explain", "thm2", "--json").out)["results"]
    assert names(result) == ["theorem2"]
    assert "betting_ends in proofs_notes/coq/Statements.v" in cli("explain", "betting.episodes").out
