"""Bugs below the subroutines: in the class, its survivors, the float path and the `paper` schedule.

Each edit reaches every caller, the monitor too, which catches it only by not relying on that code.
"""

from lsvee_checked.verification.mutants.mutant import MutantGroup

mutants = MutantGroup("shared")


bug = mutants.at("learner.tables:Table.__init__", caught_by="td_elim.estimates")
bug(
    "first-action-value",
    "V^f takes the first action's value, not the best",
    "map(max, exact[g])",
    "row[0] for row in exact[g]",
    "thm3.estimation",
)

bug = mutants.at("learner.tables:Table.__init__", caught_by="td_elim.survivors")
bug(
    "groups-by-first-row",
    "regressors that agree at one observation are taken for equal",
    "block.labelings()",
    "list(block.labelings())[:1]",
    "lemma2.excess lemma5 thm3.risk",
)

bug = mutants.at("regressors:Regressors.policy", caught_by="rollout.policy")
bug("worst-action", "π_f takes the worst action", "max(range", "min(range", "rollout.policy")

bug = mutants.at("classes.estimates:SampleMeans.__getitem__", caught_by="td_elim.estimates")
bug(
    "mean-over-cells",
    "a mean divides by the number of distinct observations",
    "sum(self.counts)",
    "len(self.counts)",
    "thm3.estimation",
)

bug = mutants.at("classes.survivors:Listed.keep", caught_by="td_elim.survivors")
bug(
    "keep-ignored",
    "a table loses no regressor",
    "mask.all()",
    "mask.any()",
    "lemma2.excess lemma4 lemma5 thm3.bias thm3.risk",
)

bug = mutants.at("classes.survivors:trimmed", caught_by="td_elim.trimming")
bug(
    "untrimmed-above",
    "pairs that lead only to eliminated ones stay in the trellis",
    "reversed(range(h))",
    "()",
)
bug(
    "untrimmed-below", "pairs that no survivor reaches stay in the trellis", "range(h + 1, len(layers))", "()"
)

bug = mutants.at("learner.statistics:Risks._floats", caught_by="td_elim.survivors")
bug("float-cross-term", "the float path halves the cross term of a risk", "2 * cross", "cross")

bug = mutants.at("schedules.paper:call_deltas", caught_by="dfs_learn.steps")
bug("no-k-in-delta", "δ is not shared among the K children", "2 * M * K * H", "2 * M * H")

bug = mutants.at("schedules.paper:n1", caught_by="explore_on_demand.steps")
bug(
    "inflated-tests",
    "n₁ is huge, and the schedule's own bound on episodes grows with it",
    "c.n1 *",
    "10**12 *",
    "thm1.episodes",
)
