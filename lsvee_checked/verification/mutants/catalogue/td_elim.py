"""Bugs in TD-ELIM, Algorithm 7."""

from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Mutant

MUTANTS = (
    Mutant(
        "td_elim.shared-child",
        "every regressor is scored with the first one's child estimates",
        Edit(
            "learner.algorithms:td_elim",
            "F, children, sample",
            "F, [dict.fromkeys(F, child[F[0]]) for child in children], sample",
        ),
        contract="td_elim.survivors",
        theorem="thm3.survival",
    ),
    Mutant(
        "td_elim.first-child",
        "every action is scored with the first child's estimate",
        Edit("learner.kernels:total_risk", "ahead[a]", "ahead[0]"),
        contract="td_elim.survivors",
        theorem="lemma2.excess",
    ),
    Mutant(
        "td_elim.no-child",
        "the target leaves out the child's estimate",
        Edit("learner.kernels:total_risk", " - ahead[a]", ""),
        contract="td_elim.survivors",
        theorem="lemma2.excess",
    ),
    Mutant(
        "td_elim.no-reward",
        "the target leaves out the reward",
        Edit("learner.kernels:total_risk", " - reward", ""),
        contract="td_elim.survivors",
        theorem="lemma2.excess",
    ),
    Mutant(
        "td_elim.greedy-prediction",
        "the residual takes f's best action, not the one played",
        Edit("learner.kernels:total_risk", "= rows[x][a]", "= max(rows[x])"),
        contract="td_elim.survivors",
        theorem="lemma2.excess",
    ),
    Mutant(
        "td_elim.absolute-loss",
        "the loss is absolute, not squared",
        Edit("learner.kernels:total_risk", "residual * residual", "abs(residual)"),
        contract="td_elim.survivors",
        theorem="lemma2.excess",
    ),
    Mutant(
        "td_elim.unweighted",
        "each distinct transition counts once",
        Edit("learner.kernels:total_risk", "count * residual", "residual"),
        contract="td_elim.survivors",
        theorem="lemma2.excess",
    ),
    Mutant(
        "td_elim.no-log-term",
        "the margin leaves out 22 log(2N/δ)/n",
        Edit("learner.algorithms:td_elim", "training.margin", "2 * training.phi**2"),
        contract="td_elim.survivors",
    ),
    Mutant(
        "td_elim.no-phi-term",
        "the margin leaves out 2φ²",
        Edit("learner.algorithms:td_elim", "training.margin", "training.margin - 2 * training.phi**2"),
        contract="td_elim.survivors",
    ),
    Mutant(
        "td_elim.phi-unsquared",
        "the margin has 2φ for 2φ²",
        Edit(
            "learner.algorithms:td_elim",
            "training.margin",
            "training.margin + 2 * (training.phi - training.phi**2)",
        ),
        contract="td_elim.survivors",
        theorem="lemma2.excess",
    ),
    Mutant(
        "td_elim.no-margin",
        "only the least risk survives",
        Edit("learner.kernels:survive", "<= margin", "<= 0"),
        contract="td_elim.survivors",
        theorem="thm3.survival",
    ),
    Mutant(
        "td_elim.first-for-least",
        "risks are compared with the first regressor's",
        Edit("learner.kernels:survive", "min(risks)", "risks[0]"),
        contract="td_elim.survivors",
        theorem="lemma2.excess",
    ),
    Mutant(
        "td_elim.keeps-all",
        "nothing is ever eliminated",
        Edit("learner.kernels:survive", "risk - least <= margin", "True"),
        contract="td_elim.survivors",
        theorem="lemma2.excess",
    ),
    Mutant(
        "td_elim.biased-actions",
        "action a is drawn in proportion to a + 1",
        Edit("learner.algorithms:td_elim", "[1] * run.shape.K", "range(1, run.shape.K + 1)"),
        contract="td_elim.sample",
    ),
    Mutant(
        "td_elim.last-action-unplayed",
        "an off-by-one never plays the last action",
        Edit(
            "learner.algorithms:td_elim",
            "[1] * run.shape.K",
            "[1] * (run.shape.K - 1) + [int(run.shape.K == 1)]",
        ),
        contract="td_elim.sample",
    ),
    Mutant(
        "td_elim.small-sample",
        "n_train is cut by the 24 in its formula",
        Edit("learner.algorithms:td_elim", "training.n,", "training.n // 24,"),
        contract="td_elim.sample",
    ),
    Mutant(
        "td_elim.returns-child",
        "the estimates returned are the first child's",
        Edit(
            "learner.algorithms:td_elim",
            "estimate_values(run.regressors, F, observations_in(sample))",
            "children[0]",
        ),
        contract="td_elim.estimates",
        theorem="thm3.pre.estimation",
    ),
)
