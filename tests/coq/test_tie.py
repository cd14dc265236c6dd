"""`make proofs` puts every mutant to the tie. Here: that this test tells a bug from a harmless change."""

from lsvee_checked.verification.mutants.catalogue import CATALOGUE
from tools.proofs import betting_tie, lsvee_tie, tie

MUTANTS = {mutant.id: mutant for mutant in CATALOGUE}


def test_only_real_mutants_are_exempt():
    assert tie.HARMLESS.keys() <= MUTANTS.keys()


def test_a_bug_is_noticed_and_a_larger_sample_is_not(coq):
    trial = lsvee_tie.trials("paper")[0]
    tried = [MUTANTS["td_elim.keeps-all"], MUTANTS["shared.inflated-tests"]]
    assert tie.unnoticed(coq, tried, {trial: trial.record("paper")}) == tried[1:]


def test_the_stages_of_betting_are_coqs_and_wrong_ones_are_not(coq):
    trial = betting_tie.staged_trials()[1]
    bold = next(mutant for mutant in betting_tie.WRONG_STAGES if mutant.id == "stages.bold")
    runs = [trial.record("betting"), trial.record("betting", bold)]
    honest, wrong = betting_tie.unmet_by_stages(coq, runs)
    assert honest == [] and "their rounds" in wrong
