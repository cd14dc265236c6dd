from collections import Counter

import pytest

from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.mutants import check_mutant
from lsvee_checked.verification.mutants.catalogue import CATALOGUE
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind

each_mutant = pytest.mark.parametrize("mutant", CATALOGUE, ids=lambda mutant: mutant.id)


def test_every_subroutine_and_schedule_has_mutants():
    groups = Counter(mutant.id.partition(".")[0] for mutant in CATALOGUE)
    assert groups.keys() == ALGORITHMS["paper"].functions.keys() | ALGORITHMS.keys() - {"paper"} | {"shared"}
    assert min(groups.values()) >= 5
    assert sum(mutant.schedule == "paper" for mutant in CATALOGUE) >= 30


def test_no_mutant_is_listed_twice():
    assert len({mutant.id for mutant in CATALOGUE} - CLAIMS.keys()) == len(CATALOGUE)
    assert len({(mutant.edit, *mutant.replace.values(), mutant.schedule) for mutant in CATALOGUE}) == len(
        CATALOGUE
    )


def test_the_four_conclusions_of_theorem_3_each_catch_a_mutant():
    credited = {id for mutant in CATALOGUE for id in mutant.claims}
    assert credited >= {"thm3.survival", "thm3.bias", "thm3.risk", "thm3.estimation"}


@each_mutant
def test_it_is_violated_by_the_claims_that_the_ledger_names(mutant):
    item = check_mutant(mutant)
    assert item.ok, item.detail
    contract, *theorems = mutant.caught_by
    assert item.data["caught"]["claim"] == contract
    claims = Options(schedule=mutant.schedule).claims()
    assert claims[contract].kind not in (Kind.EVENT, Kind.ASSUMPTION)
    if theorems:
        assert theorems == item.data["theorems_only"]["violated"]
        assert claims[theorems[0]].kind is not Kind.PSEUDOCODE
