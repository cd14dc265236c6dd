"""Bugs in the checker of `race`. The strategy is free, so none is planted there."""

from __future__ import annotations

from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Group

mutant = Group("race", "race")
_ROUND, _RACE = "learner.race.checker:play_round", "learner.race.checker:race"

mutant.edit(
    "selected_episodes",
    "A policy is scored only on the episodes in which it acted alike",
    Edit(_ROUND, "draw, count)", "draw, count * (g is None or g in same))"),
    "race.settled",
)
mutant.edit(
    "last_step_only",
    "Policies count as alike if their last actions are",
    Edit(_ROUND, "for g in alike if", "for g in F if"),
    "race.settled",
)
mutant.edit(
    "no_union_bound",
    "Each policy's lower bound has the whole share of δ",
    Edit(_RACE, "1 if key[0] is None else len(policies)", "1"),
    "race.books",
)
mutant.edit(
    "easiest_rival",
    "The leader has to beat only one rival",
    Edit("learner.race.checker:gap_of", "min(sums", "max(sums"),
    "race.gap",
)
mutant.edit(
    "leaders_upper",
    "The bound on the class is the least of the upper bounds",
    Edit(_RACE, "1 - min(bounds", "1 - max(bounds"),
    "certificate.true",
)
