"""Bugs in CONSENSUS, Algorithm 6."""

from lsvee_checked.verification.mutants.mutant import MutantGroup

mutants = MutantGroup("consensus")


bug = mutants.at("learner.algorithms:consensus", caught_by="consensus.decision")
bug(
    "always-agrees",
    "CONSENSUS returns true whatever it sees",
    "agree(extremes(run, estimates), testing.epsilon_test)",
    "True",
    "thm4.sound",
)
bug(
    "ends-only",
    "Only the first and the last estimate are compared",
    "extremes(run, estimates)",
    "[estimates[F[0]], estimates[F[-1]]]",
    "thm4.sound",
)
bug(
    "one-sided",
    "The spread is measured up from the first survivor",
    "extremes(run, estimates)",
    "[estimates[F[0]], max(estimates.values())]",
    "thm4.sound",
)
bug(
    "radius-for-spread",
    "ε_test is taken for a radius, so twice the spread passes",
    "testing.eps",
    "2 * testing.eps",
    "thm4.sound",
)
bug("phi-for-threshold", "The spread is compared with φ", "epsilon_test", "phi", "thm4.complete")

bug = mutants.at("learner.algorithms:consensus", caught_by="consensus.sample")
bug(
    "parent-path",
    "The sample comes from the parent's state",
    "observe(path",
    "observe(path[:-1]",
    "thm4.estimation",
)
bug("small-sample", "n_test is shared out among the K children", "testing.n", "testing.n // run.shape.K")

bug = mutants.at("learner.algorithms:consensus", caught_by="consensus.estimates")
bug(
    "stale-estimates",
    "Estimates are remembered by depth, not by path",
    "estimate_values(run, path, F, sample)",
    "run.state.setdefault((len(path), F), estimate_values(run, path, F, sample))",
    "thm4.estimation",
)
bug(
    "unweighted",
    "Each distinct observation counts once",
    "sample)",
    "dict.fromkeys(sample, 1))",
    "thm4.estimation",
)

bug = mutants.at("learner.kernels:agree", caught_by="consensus.decision")
bug("strict", "A spread of exactly ε_test fails", "<=", "<")

bug = mutants.at("learner.kernels:total_value", caught_by="consensus.estimates")
bug("last-term-only", "the sum keeps only its last term", "total +=", "total =", "thm4.estimation")
