"""Bugs in TD-ELIM, Algorithm 7."""

from lsvee_checked.verification.mutants.mutant import MutantGroup

mutants = MutantGroup("td_elim")


bug = mutants.at("learner.algorithms:td_elim", caught_by="td_elim.survivors")
bug(
    "shared-child",
    "Every regressor is scored with the first one's child estimates",
    "children,",
    "[dict.fromkeys(F, child[F[0]]) for child in children],",
    "lemma2.excess",
)
bug(
    "first-child",
    "Every action is scored with the first child's estimate",
    "children,",
    "[children[0]] * run.shape.K,",
    "lemma2.excess thm3.survival lemma5 thm3.risk",
)
bug(
    "no-child",
    "The target leaves out the child's estimate",
    "children,",
    "[run.zeros(F)] * run.shape.K,",
    "lemma2.excess thm3.survival lemma5 thm3.risk",
)
bug(
    "unweighted",
    "Each distinct transition counts once",
    "run.explore(path, training.n, [1] * run.shape.K)",
    "dict.fromkeys(run.explore(path, training.n, [1] * run.shape.K), 1)",
    "lemma2.excess thm3.estimation thm3.survival",
)
bug(
    "no-log-term",
    "The margin leaves out 22 log(2N/δ)/n",
    "training.margin",
    "2 * training.phi * training.phi",
)
bug("no-phi-term", "The margin leaves out 2φ²", ".margin", ".margin - 2 * training.phi * training.phi")
bug(
    "phi-unsquared",
    "The margin has 2φ for 2φ²",
    ".margin",
    ".margin + 2 * training.phi * (1 - training.phi)",
    "lemma2.excess lemma4 thm3.bias",
)
bug("no-margin", "Only the least risk survives", "training.margin", "0", "thm3.survival")
bug(
    "keeps-all",
    "Nothing is ever eliminated",
    "training.margin",
    "9",
    "lemma2.excess lemma4 lemma5 thm3.bias thm3.risk",
)

bug = mutants.at("learner.algorithms:td_elim", caught_by="td_elim.sample")
bug(
    "biased-actions",
    "Action a is drawn in proportion to a + 1",
    "[1] * run.shape.K",
    "range(1, run.shape.K + 1)",
)
bug(
    "last-action-unplayed",
    "An off-by-one never plays the last action",
    "* run.shape.K",
    "* (run.shape.K - 1) + [int(run.shape.K == 1)]",
)
bug("small-sample", "n_train is cut by the 24 in its formula", "training.n", "training.n // 24")

bug = mutants.at("learner.algorithms:td_elim", caught_by="td_elim.estimates")
bug(
    "returns-child",
    "The estimates returned are the first child's",
    "estimate_values(run, path, F, observations_in(sample))",
    "forms.as_estimates(dict(children[0]), F, len(path))",
    "thm3.estimation",
)

bug = mutants.at("learner.statistics:Risks.__init__", caught_by="td_elim.survivors")
bug("no-reward", "The target leaves out the reward", "a, r, c)", "a, 0, c)", "lemma2.excess thm3.survival")

bug = mutants.at("learner.kernels:total_risk", caught_by="td_elim.survivors")
bug(
    "greedy-prediction",
    "The residual takes f's best action, not the one played",
    "= rows[x][a]",
    "= max(rows[x])",
    "lemma2.excess lemma5 thm3.risk",
)
bug(
    "absolute-loss",
    "The loss is absolute, not squared",
    "residual * residual",
    "abs(residual)",
    "lemma2.excess thm3.survival",
)

bug = mutants.at("learner.kernels:survive", caught_by="td_elim.survivors")
bug(
    "first-for-least",
    "Risks are compared with the first regressor's",
    "min(risks)",
    "risks[0]",
    "lemma2.excess lemma4 lemma5 thm3.bias thm3.risk",
)
