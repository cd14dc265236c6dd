"""Bugs in OLIVE. One in an estimator only makes a good event fail, which `audit` catches."""

from lsvee_checked.verification.mutants.mutant import MutantGroup

mutants = MutantGroup("olive", "olive")


bug = mutants.at("learner.olive:olive", caught_by="olive.optimism")
bug("pessimism", "The least optimistic survivor is tried", "f = max(F", "f = min(F")

bug = mutants.at("learner.olive:olive", caught_by="olive.large_error")
bug("least-error", "The level with the least error is explored", "h = max(", "h = min(")

bug = mutants.at("learner.olive:olive", caught_by="olive.optimal")
bug("loose-stop", "It stops at errors of 2ε", "5 * epsilon / 8", "2 * epsilon")

bug = mutants.at("learner.olive:olive", caught_by="olive.small_phi")
bug("wide-threshold", "φ is not small beside the error that was found", "gap / ceil(sqrt(8 * T))", "Q(1, 2)")

bug = mutants.at("learner.olive:olive", caught_by="olive.rounds")
bug("forgets-eliminations", "Each round starts from the whole class", "F = eliminate(", "eliminate(")

bug = mutants.at("learner.olive:eliminate", caught_by="olive.small_errors")
bug("one-sided", "Only errors above φ eliminate", "abs(errors[g])", "errors[g]")

bug = mutants.at("learner.olive:eliminate", caught_by="olive.survival")
bug("no-room-for-noise", "Only an estimate of exactly 0 survives", "<= phi", "<= 0")

bug = mutants.at("learner.olive:eliminate", caught_by="olive.progress")
bug("spares-the-tried", "The regressor that was tried is always kept", "<= phi", "<= phi or g == f")
