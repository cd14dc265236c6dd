import os
import re
import subprocess
import sys
from dataclasses import replace
from graphlib import TopologicalSorter

import pytest
from markdown_it import MarkdownIt

from lsvee_checked.verification.ledger import evidence
from lsvee_checked.verification.ledger.results import PAPER, RESULTS, every_claim
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import REGISTERED, Kind
from tools.ledger import page


@pytest.fixture(scope="module")
def ledger():
    return page.render()


def inlines(markdown):
    return [token for token in MarkdownIt().enable("table").parse(markdown) if token.type == "inline"]


def test_the_ledger_is_not_stale(root, ledger):
    fresh = (root / page.FILE).read_text(encoding="utf-8") == ledger
    assert fresh, f"{page.FILE} is stale; run: {page.REGENERATE}"


def test_one_command_regenerates_it(root, tmp_path, ledger):
    (tmp_path / "proofs_notes").mkdir()
    environment = {**os.environ, "LC_ALL": "C", "PYTHONPATH": f"{root}{os.pathsep}{root / 'contracts'}"}
    subprocess.run([sys.executable, *page.REGENERATE.split()[1:]], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / page.FILE).read_text(encoding="utf-8") == ledger


def test_the_page_follows_the_code(monkeypatch, ledger):
    monkeypatch.setitem(CLAIMS, "lemma8", replace(CLAIMS["lemma8"], statement="A new statement."))
    assert page.render() != ledger


def test_every_numbered_result_has_a_row(ledger):
    counts = {"Theorem": 6, "Lemma": 9, "Corollary": 1, "Proposition": 2}
    titles = {f"{kind} {i}" for kind, n in counts.items() for i in range(1, n + 1)}
    assert {result.title for result in PAPER} == titles | {"The δ bookkeeping"}
    assert all(f"\n| [{result.title}](#" in ledger for result in RESULTS.values() if result.theorems)


def test_every_registered_claim_is_part_of_a_result():
    assert sorted(CLAIMS) == sorted(claim.id for claim in REGISTERED)
    assert {claim.id for result in RESULTS.values() for claim in result.claims} == set(every_claim())


def test_premises_and_evidence_name_real_claims():
    named = {id for claim in CLAIMS.values() for id in claim.premises + claim.earlier}
    assert named | {id for found in evidence.everything() for id in found.claims} <= set(every_claim())


def test_each_kind_of_evidence_is_explained(ledger):
    assert all(f"\n| {kind} | `lsvee {name}` |" in ledger for name, (kind, _) in evidence.LAYERS.items())


def test_no_result_uses_itself():
    order = TopologicalSorter({id: result.uses.split() for id, result in RESULTS.items()}).static_order()
    assert set(order) == set(RESULTS)


def test_every_conclusion_has_evidence_for_its_truth_besides_runs():
    def supported(claim):
        checks = {found.command for found in evidence.for_claim(claim)} - {"mutants", "errata"}
        return checks or evidence.in_coq(claim)

    assert [c.id for c in CLAIMS.values() if c.kind is Kind.CONCLUSION and not supported(c)] == []


def test_the_delta_bookkeeping_is_checked_in_runs_and_by_the_solver():
    claim = CLAIMS["delta.spent"]
    assert claim in RESULTS["delta"].claims
    assert claim.schedules == ("paper", "tight", "adaptive")
    for schedule in claim.schedules:
        assert "prove" in {found.command for found in evidence.for_claim(claim, schedule)}


def test_evidence_for_our_schedules_does_not_count_for_the_papers_theorem():
    def ids(result):
        return {found.id for found in evidence.for_claim(CLAIMS["thm1.optimal"], RESULTS[result].schedule)}

    assert ids("thm1") and ids("tight")
    assert not ids("thm1") & ids("tight")


def test_formulas_are_not_read_as_markup():
    formulas = [claim.statement for claim in CLAIMS.values()]
    formulas += [text for r in RESULTS.values() for text in (r.statement, r.assumptions, r.trusted)]
    for formula in formulas + [found.scope for found in evidence.everything()]:
        (line,) = inlines(page._text(formula))
        assert "".join(child.content for child in line.children) == formula.replace("`", "")


@pytest.mark.parametrize(
    "name",
    [
        "README",
        "ledger",
        "model",
        "paper",
        "lower-bounds",
        "trusted-base",
        "solver-steps",
        "tight",
        "adaptive",
        "betting",
    ],
)
def test_links_and_ids_in_the_notes_lead_somewhere(root, name):
    markdown = (root / "proofs_notes" / f"{name}.md").read_text(encoding="utf-8")
    tokens = [child for line in inlines(markdown) for child in line.children]
    for link in {token.attrs["href"] for token in tokens if token.type == "link_open"}:
        file, _, anchor = MarkdownIt().normalizeLinkText(link).partition("#")
        target = root / "proofs_notes" / (file or f"{name}.md")
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert list(map(page._anchor, headings)).count(f"#{anchor}") == 1, link
    known = {*CLAIMS, *RESULTS, *(found.id for found in evidence.everything())}
    cited = {t.content for t in tokens if t.type == "code_inline"}
    files = (".md", ".py", ".v")
    ids = {
        id for id in cited if re.fullmatch(r"(thm|lemma|prop|cor)\d(\.\S+)?", id) and not id.endswith(files)
    }
    assert ids <= known
