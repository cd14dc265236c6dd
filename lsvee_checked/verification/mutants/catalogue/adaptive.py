"""Bugs in the `adaptive` loop. Its choices of size are free, so none is planted there."""

from lsvee_checked.verification.mutants.mutant import MutantGroup

mutants = MutantGroup("adaptive", "adaptive")


bug = mutants.at("learner.adaptive:certify", caught_by="adaptive.certificate")
bug("upper-without-radius", "U leaves out the radius", " + testing.phi", "", "adaptive.upper")
bug("lower-without-radius", "Lo leaves out the radius", " - testing.phi", "", "adaptive.lower")
bug("lower-sign", "Lo adds the radius", "- testing.phi", "+ testing.phi", "adaptive.lower")
bug(
    "pessimist",
    "U comes from the least hopeful survivor",
    "most_optimistic(run, F, estimates)",
    "min(F, key=estimates.get)",
    "adaptive.upper",
)
bug(
    "predicted-return",
    "Lo trusts the regressor's prediction, not its episodes",
    "episodes.total / testing.n",
    "estimates[f]",
    "adaptive.lower",
)
bug("other-policy", "The episodes are the last survivor's", "rollout(f", "rollout(F[-1]", "adaptive.lower")

bug = mutants.at("learner.adaptive:certify", caught_by="adaptive.parameters")
bug(
    "short-rollout",
    "Only as many episodes are run as paths are kept",
    "testing.n, keep",
    "keep, keep",
    "adaptive.parameters",
)

bug = mutants.at("learner.adaptive:_train", caught_by="adaptive.parameters")
bug(
    "exact-children",
    "The margin takes the children's estimates for exact",
    "testing.phi",
    "ZERO",
    "adaptive.parameters",
)
bug(
    "first-child",
    "Every child's estimate is drawn at the first child",
    "*path, a",
    "*path, 0",
    "adaptive.parameters thm3.pre.estimation",
)
bug(
    "early-base-case",
    "The base case comes a level early",
    "== run.shape.H - 1",
    ">= run.shape.H - 2",
    "adaptive.parameters thm3.pre.estimation",
)

bug = mutants.at("learner.adaptive:_train", caught_by="thm3.pre.estimation")
bug(
    "children-reversed",
    "The children's estimates are passed in reverse",
    "children,",
    "children[::-1],",
    "thm3.pre.estimation",
)

bug = mutants.at("schedules.adaptive:step_delta", caught_by="delta.spent")
bug("constant-share", "every step gets the first step's share of δ", "2 * j * (j + 1)", "4", "delta.spent")
bug(
    "harmonic-shares",
    "the shares fall like 1/j, so their sum has no bound",
    "2 * j * (j + 1)",
    "2 * (j + 1)",
    "delta.spent",
)

bug = mutants.at("learner.adaptive:certified_search", caught_by="delta.spent")
bug(
    "unsplit-certificate",
    "U and Lo each get the whole of a step's share",
    "next(shares) / 2",
    "next(shares)",
    "delta.spent",
)

bug = mutants.at("learner.adaptive:certified_search", caught_by="adaptive.stop")
bug("half-width", "It stops when half the width is within ε", "if width", "if width / 2", "adaptive.stop")
bug(
    "stops-on-means",
    "It stops when the two means are within ε",
    "if width",
    "if width - 2 * testing.phi",
    "adaptive.stop",
)
bug(
    "returns-first",
    "It returns the first survivor, not the one certified",
    "(certificate.regressor",
    "(F[0]",
    "adaptive.stop",
)

bug = mutants.at("learner.adaptive:certified_search", caught_by="adaptive.survivors")
bug(
    "forgets-eliminations",
    "What a training eliminates comes back",
    "F = _train",
    "_train",
    "adaptive.survivors",
)

bug = mutants.at("learner.adaptive:certified_search", caught_by="adaptive.parameters")
bug("fallback-whole-delta", "The fallback gets δ, not δ/2", "delta / 2", "delta", "adaptive.parameters")

bug = mutants.at("schedules.adaptive:Adaptive.eliminating", caught_by="delta.spent")
bug(
    "unsplit-training",
    "TD-ELIM gets the whole share of a training's K + 1 calls",
    "log_term =",
    "delta *= self.shape.K + 1; log_term =",
    "delta.spent",
)

bug = mutants.at("schedules.adaptive:Adaptive.eliminating", caught_by="adaptive.parameters")
bug(
    "margin-without-union",
    "the margin leaves out the union over N regressors",
    "2 * self.shape.N / delta",
    "2 / delta",
    "adaptive.parameters",
)
bug("no-log-term", "the margin leaves out L/n", "log_term / size", "0", "adaptive.parameters")

bug = mutants.at("schedules.adaptive:radius", caught_by="adaptive.parameters")
bug(
    "radius-without-root",
    "the radius has no square root",
    "root(log_term / (2 * n))",
    "log_term / (2 * n)",
    "adaptive.parameters",
)

bug = mutants.at("schedules.adaptive:Adaptive.probing", caught_by="adaptive.parameters")
bug(
    "radius-without-union",
    "the radius leaves out the union over N regressors",
    "2 * self.shape.N / delta",
    "2 / delta",
    "adaptive.parameters",
)
