"""Bugs in OLIVE. One in an estimator only makes a good event fail, which `audit` catches."""

from __future__ import annotations

from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Group

mutant = Group("olive", "olive")

mutant.edit(
    "pessimism",
    "The least optimistic survivor is tried",
    Edit("learner.olive:olive", "f = max(F", "f = min(F"),
    "olive.optimism",
)
mutant.edit(
    "least_error",
    "The level with the least error is explored",
    Edit("learner.olive:olive", "h = max(", "h = min("),
    "olive.large_error",
)
mutant.edit(
    "loose_stop",
    "It stops at errors of 2ε",
    Edit("learner.olive:olive", "5 * epsilon / 8", "2 * epsilon"),
    "olive.optimal",
)
mutant.edit(
    "wide_threshold",
    "φ is not small beside the error that was found",
    Edit("learner.olive:olive", "gap / ceil(sqrt(8 * T))", "Q(1, 2)"),
    "olive.progress",
)
mutant.edit(
    "one_sided",
    "Only errors above φ eliminate",
    Edit("learner.olive:eliminate", "abs(errors[g])", "errors[g]"),
    "olive.small_errors",
)
mutant.edit(
    "no_room_for_noise",
    "Only an estimate of exactly 0 survives",
    Edit("learner.olive:eliminate", "<= phi", "<= 0"),
    "olive.survival",
)
mutant.edit(
    "forgets_eliminations",
    "Each round starts from the whole class",
    Edit("learner.olive:olive", "F = eliminate(", "eliminate("),
    "olive.rounds",
)
