"""Bugs in the checker of `race`. The strategy is free, so none is planted there."""

from lsvee_checked.verification.mutants.mutant import MutantGroup

mutants = MutantGroup("race", "race")


bug = mutants.at("learner.race.checker:play_round", caught_by="race.settled")
bug(
    "selected-episodes",
    "A policy is scored only on the episodes in which it acted alike",
    "draw, count)",
    "draw, count * (g is None or g in same))",
)
bug(
    "last-step-only",
    "Policies count as alike if their last actions are",
    "taking(alike, x, a)",
    "taking(everyone, x, a)",
)

bug = mutants.at("learner.race.checker:race", caught_by="race.books")
bug(
    "no-union-bound",
    "Each policy's lower bound has the whole share of δ",
    "1 if key[0] is None else len(policies)",
    "1",
)

bug = mutants.at("learner.race.checker:race", caught_by="certificate.true")
bug(
    "leaders-upper",
    "The bound on the class is the least of the upper bounds",
    "1 - min(bounds",
    "1 - max(bounds",
)

bug = mutants.at("learner.race.checker:gap_of", caught_by="race.gap")
bug("easiest-rival", "The leader has to beat only one rival", "min(sums", "max(sums")
