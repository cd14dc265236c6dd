"""Bugs in the checker and the loop of `backups`. The strategy is free, so none is planted there."""

from __future__ import annotations

from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Group

mutant = Group("backups", "backups")

mutant.edit(
    "no_union_bound",
    "The threshold does not count the tests",
    Edit("learner.backups.checker:threshold", "S * tests / delta", "S / delta"),
    "backups.witnessed",
)
mutant.edit(
    "steps_counted_twice",
    "Each step goes into the log twice",
    Edit("learner.backups.books:Books.add", "levels[h][step] += n", "levels[h][step] += 2 * n"),
    "backups.witnessed",
)
mutant.edit(
    "whole_delta",
    "Each policy's account gets all of δ",
    Edit(
        "learner.backups.algorithm:evaluate", "lower_share(run.settings.delta, k + 1)", "run.settings.delta"
    ),
    "backups.account",
)
