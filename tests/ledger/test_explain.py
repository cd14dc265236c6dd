import json
import pkgutil

import pytest

from lsvee_checked.verification.ledger import evidence
from lsvee_checked.verification.ledger.entries import explain
from lsvee_checked.verification.ledger.results import RESULTS
from lsvee_contracts.catalogue import CLAIMS


def test_a_claim(cli):
    finished = cli("explain", "thm3.bias")
    assert finished.code == 0
    for words in ("equation 7", "8φ√K + 2φ + τ₁", "lemma4", "td_elim.thm3_bias", "steps proved", "searched"):
        assert words in finished.out
    assert "thm3.risk:" not in finished.out


@pytest.mark.parametrize("name", ["thm3", "Theorem 3", "THEOREM3"])
def test_a_result_comes_with_its_claims(cli, name):
    out = cli("explain", name).out
    assert out.startswith("thm3: Theorem 3\n")
    assert all(words in out for words in ("Condition 2", "thm3.bias:", "thm3.risk:", "not machine-checked"))


def test_ours_and_the_reconstructed_are_marked(cli):
    assert "ours, not the paper's" in cli("explain", "tight").out
    assert "ours" not in cli("explain", "lemma4").out.splitlines()[0]
    assert all("Reconstructed" in cli("explain", id).out for id in ("thm1", "prop1", "prop2", "model"))


def test_a_good_event_does_not_claim_its_probability(cli):
    assert "not for its probability" in cli("explain", "lemma2.event").out


def test_an_erratum_leads_to_its_claims(cli):
    entry = json.loads(cli("explain", "same-action", "--json").out)
    assert entry["format"] == 1
    assert "errata" in [item["command"] for item in entry["items"]]
    assert "lemma5" in [claim["id"] for claim in entry["claims"]]


def test_no_id_lists_the_results(cli):
    out = cli("explain").out
    assert all(result.title in out for result in RESULTS.values())


def test_every_claim_is_explained_and_names_its_predicate():
    for id, claim in CLAIMS.items():
        entry = explain(id)
        shown = entry["claims"] or entry["results"][0]["claims"]
        (found,) = [c for c in shown if c["id"] == id]
        assert pkgutil.resolve_name(found["predicate"]) is claim.predicate


def test_each_layer_is_a_command(cli):
    assert [cli(command, "--help").code for command in evidence.LAYERS] == [0] * len(evidence.LAYERS)


@pytest.mark.parametrize(
    ("name", "hint"),
    [("thm3.bais", "thm3.bias"), ("", "lists the results"), ("[bold]\x1b[2J" * 9999, "lists the results")],
    ids=["misspelt", "empty", "long"],
)
def test_an_unknown_id(cli, name, hint):
    finished = cli("explain", name)
    assert finished.code == 2
    assert hint in finished.err
    assert len(finished.err) < 200 and "\x1b" not in finished.err


def test_a_claim_of_a_built_in_algorithm_or_of_a_users(cli):
    assert "checked under its algorithm" in cli("explain", "olive.optimal").out
    assert "E(g, π_f, h)" in cli("explain", "eliminate", "--algorithm", "olive").out
