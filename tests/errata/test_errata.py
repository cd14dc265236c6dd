import json
import re
from dataclasses import replace
from functools import partial

import pytest

from lsvee_checked.verification.errata import bandits, catalogue, steps, termination
from lsvee_checked.verification.errata.catalogue import CATALOGUE
from lsvee_checked.verification.errata.erratum import Assessment, ErratumCase, check_erratum
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.exact import Q

BY_ID = {erratum.id: erratum for erratum in CATALOGUE}

# Worked out from the paper's formulas: −5√K·φ is −ε/64 at H = 1; one pull errs with (1 − ε)/2 on average.
SMALLEST = {
    "no-base-case": ("ε_test is -1/640, then -1/128", "TD-ELIM calls: 1"),
    "untrained-root": ("H − 1 the loop repeats with F unchanged; with 0 to H − 2 it repeats", "value 1"),
    "any-execution": ("T = 3, against MH = 2", "excused by thm4.estimation"),
    "gap-epsilon": ("2 of 2", "1 of 2"),
    "conditioned-paths": ("failed] = 1, against", "(1 − q)^n₂ ≈ 6.62e-24"),
    "same-action": ("1/2 ≥ 1", "45 of 45"),
    "terminal-event": ("1 of 2", "2 of 2"),
    "derandomise": ("error 0,", "9/20"),
}


@pytest.mark.parametrize("id", BY_ID)
def test_each_fails_as_printed_and_holds_repaired(id):
    item = check_erratum(BY_ID[id])
    cases = item.data["cases"]
    assert item.ok, item.detail
    assert len({case["setting"] for case in cases}) == 3
    assert SMALLEST[id][0] in cases[0]["printed"]["figures"]
    assert SMALLEST[id][1] in cases[0]["repaired"]["figures"]
    assert set(item.claims) <= CLAIMS.keys()


@pytest.mark.parametrize(
    ("id", "module", "name", "value"),
    [
        ("no-base-case", termination, "agree", lambda estimates, threshold: len(estimates) == 1),
        ("untrained-root", termination, "_stuck", lambda session: False),
        ("any-execution", termination, "counted", lambda problem, script: problem),
        ("gap-epsilon", bandits, "thm1_optimal", lambda best, value, epsilon: Assessment(best == value, "")),
        ("conditioned-paths", steps, "passes", lambda *arguments: False),
        ("same-action", steps, "greedy", lambda row: int(not any(row))),
        ("derandomise", bandits, "_error", lambda algorithm, best: Q(1, 2)),
    ],
)
def test_the_verdict_is_computed_so_it_goes_with_the_cause(monkeypatch, id, module, name, value):
    monkeypatch.setattr(module, name, value)
    item = check_erratum(BY_ID[id], 1)
    assert (item.ok, item.status) == (False, "not reproduced")


def test_a_violation_in_a_case_fails_it(monkeypatch):
    monkeypatch.setattr(
        steps, "run", partial(steps.run, replace={"explore_on_demand": lambda run, F, *_: (F[0], F)})
    )
    item = check_erratum(BY_ID["terminal-event"])
    assert (item.ok, item.status) == (False, "could not be computed")


def test_a_repair_that_fails_on_a_larger_case_fails_the_command(cli, monkeypatch):
    def case(size):
        return ErratumCase(f"size {size}", Assessment(False, ""), Assessment(size < 3, ""))

    monkeypatch.setattr(catalogue, "CATALOGUE", [replace(CATALOGUE[0], case=case)])
    assert cli("errata", "--sizes", 2).code == 0
    code, out, _ = cli("errata")
    assert code == 1
    assert "repair fails" in out
    assert "size 3" in out


def test_the_command_prints_both_readings(cli):
    code, out, _ = cli("errata", "lemma5")
    assert code == 0
    assert re.search(r"same-action, Lemma 5.*as printed.*1/2 ≥ 1.*repaired", out, re.DOTALL)


def test_json_has_every_erratum(cli):
    code, out, _ = cli("errata", "--json", "--sizes", 1)
    assert code == 0
    assert {result["id"]: result["ok"] for result in json.loads(out)["results"]} == dict.fromkeys(
        SMALLEST, True
    )


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [(["same-actoin"], "same-action"), (["--sizes", 0], "1 or more"), (["--sizes", 9], "at most 8")],
)
def test_bad_arguments_exit_2(cli, arguments, reason):
    code, out, err = cli("errata", *arguments)
    assert (code, out) == (2, "")
    assert reason in err


def test_the_notes_have_a_section_for_each(root):
    notes = (root / "proofs_notes" / "errata.md").read_text(encoding="utf-8")
    assert re.findall(r"^### (\S+)$", notes, re.MULTILINE) == list(BY_ID)
