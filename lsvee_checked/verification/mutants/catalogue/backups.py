"""Bugs in the checker and the loop of `backups`. The strategy is free, so none is planted there."""

from lsvee_checked.verification.mutants.mutant import MutantGroup

mutants = MutantGroup("backups", "backups")

bug = mutants.at("learner.backups.checker:threshold", caught_by="backups.witnessed")
bug("no-union-bound", "The threshold does not count the tests", "S * tests / delta", "S / delta")

bug = mutants.at("learner.backups.books:Books.add", caught_by="backups.witnessed")
bug(
    "steps-counted-twice",
    "Each step goes into the log twice",
    "levels[h][step] += n",
    "levels[h][step] += 2 * n",
)

bug = mutants.at("learner.backups.algorithm:evaluate", caught_by="backups.account")
bug(
    "whole-delta",
    "Each policy's account gets all of δ",
    "lower_share(run.settings.delta, k + 1)",
    "run.settings.delta",
)
bug(
    "doubled-return",
    "An episode's return counts double",
    "grid(sum((r for _, _, r in episode), ZERO))",
    "grid(2 * sum((r for _, _, r in episode), ZERO))",
)

bug = mutants.at("learner.backups.algorithm:back_up", caught_by="backups.witnessed")
bug(
    "halved-bound",
    "The bound that is kept is half of the one accepted",
    "[0, 0, 0])), S)",
    "[0, 0, 0])), 2 * S)",
)
