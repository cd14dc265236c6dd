from collections import Counter

import pytest

from lsvee_checked.learner import SUBROUTINES
from lsvee_checked.verification.mutants import check_mutant
from lsvee_checked.verification.mutants.catalogue import CATALOGUE
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind

each_mutant = pytest.mark.parametrize("mutant", CATALOGUE, ids=lambda mutant: mutant.id)


def test_every_subroutine_and_schedule_has_mutants():
    groups = Counter(mutant.id.partition(".")[0] for mutant in CATALOGUE)
    assert groups.keys() == SUBROUTINES.keys() - {"certify", "certified_search"} | {"tight", "adaptive"}
    assert min(groups.values()) >= 5
    assert sum(mutant.schedule == "paper" for mutant in CATALOGUE) >= 30


def test_no_mutant_is_listed_twice():
    assert len({mutant.id for mutant in CATALOGUE} - CLAIMS.keys()) == len(CATALOGUE)
    assert len({(mutant.edit, mutant.schedule) for mutant in CATALOGUE}) == len(CATALOGUE)


@each_mutant
def test_the_edit_applies_and_is_small(mutant):
    assert 2 <= len(mutant.edit.diff()) <= 4


@each_mutant
def test_it_is_violated_by_the_claims_that_the_ledger_names(mutant):
    item = check_mutant(mutant)
    assert item.ok, item.detail
    assert item.data["caught"]["claim"] == mutant.contract
    assert CLAIMS[mutant.contract].kind not in (Kind.EVENT, Kind.ASSUMPTION)
    if mutant.theorem:
        assert mutant.theorem == (item.data["theorems_only"] or {}).get("claim")
        assert CLAIMS[mutant.theorem].kind is not Kind.PSEUDOCODE
