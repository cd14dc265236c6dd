"""Bugs in CONSENSUS, Algorithm 6."""

from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Mutant

MUTANTS = (
    Mutant(
        "consensus.always-agrees",
        "CONSENSUS returns true whatever it sees",
        Edit("learner.algorithms:consensus", "agree(estimates.distinct, testing.epsilon_test)", "True"),
        contract="consensus.decision",
        theorem="thm4.sound",
    ),
    Mutant(
        "consensus.ends-only",
        "only the first and the last estimate are compared",
        Edit("learner.kernels:agree", "max(estimates) - min(estimates)", "abs(estimates[0] - estimates[-1])"),
        contract="consensus.decision",
        theorem="thm4.sound",
    ),
    Mutant(
        "consensus.one-sided",
        "the spread is measured up from the first survivor",
        Edit("learner.kernels:agree", "min(estimates)", "estimates[0]"),
        contract="consensus.decision",
        theorem="thm4.sound",
    ),
    Mutant(
        "consensus.strict",
        "a spread of exactly ε_test fails",
        Edit("learner.kernels:agree", "<=", "<"),
        contract="consensus.decision",
    ),
    Mutant(
        "consensus.radius-for-spread",
        "ε_test is taken for a radius, so twice the spread passes",
        Edit("learner.kernels:agree", "<= epsilon_test", "<= 2 * epsilon_test"),
        contract="consensus.decision",
        theorem="thm4.sound",
    ),
    Mutant(
        "consensus.phi-for-threshold",
        "the spread is compared with φ",
        Edit("learner.algorithms:consensus", "testing.epsilon_test", "testing.phi"),
        contract="consensus.decision",
        theorem="thm4.complete",
    ),
    Mutant(
        "consensus.parent-path",
        "the sample comes from the parent's state",
        Edit("learner.algorithms:consensus", "observe(path,", "observe(path[:-1],"),
        contract="consensus.sample",
        theorem="thm3.pre.estimation",
    ),
    Mutant(
        "consensus.small-sample",
        "n_test is shared out among the K children",
        Edit("learner.algorithms:consensus", "testing.n)", "testing.n // run.shape.K)"),
        contract="consensus.sample",
    ),
    Mutant(
        "consensus.stale-estimates",
        "estimates are remembered by depth, not by path",
        Edit(
            "learner.algorithms:consensus",
            "estimate_values(run.regressors, F, sample)",
            "vars(consensus).setdefault((len(path), F), estimate_values(run.regressors, F, sample))",
        ),
        contract="consensus.estimates",
        theorem="thm3.pre.estimation",
    ),
    Mutant(
        "consensus.unweighted",
        "each distinct observation counts once",
        Edit("learner.algorithms:consensus", "F, sample)", "F, dict.fromkeys(sample, 1))"),
        contract="consensus.estimates",
        theorem="thm3.pre.estimation",
    ),
    Mutant(
        "consensus.last-term-only",
        "the sum keeps only its last term",
        Edit("learner.kernels:total_value", "total +=", "total ="),
        contract="consensus.estimates",
        theorem="thm3.pre.estimation",
    ),
)
