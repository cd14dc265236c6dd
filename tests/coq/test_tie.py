"""`make proofs` puts every mutant to the tie. Here: that this test tells a bug from a harmless change."""

from lsvee_checked.verification.mutants.catalogue import CATALOGUE
from lsvee_checked.verification.mutants.setups import setups
from tools.proofs import tie

MUTANTS = {mutant.id: mutant for mutant in CATALOGUE}


def test_only_real_mutants_are_exempt():
    assert tie.HARMLESS.keys() <= MUTANTS.keys()


def test_a_bug_is_noticed_and_a_larger_sample_is_not(coq):
    setup = setups("paper")[0]
    tried = [MUTANTS["td_elim.keeps-all"], MUTANTS["shared.inflated-tests"]]
    assert tie.unnoticed(coq, tried, {setup: tie.record(setup, "paper")}) == tried[1:]
