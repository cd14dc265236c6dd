"""Bugs below the subroutines: in the class, its survivors, the float path and the `paper` schedule.

Each edit reaches every caller, the monitor too, which catches it only by not relying on that code.
"""

from __future__ import annotations

from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Group

mutant = Group("shared")


mutant.edit(
    "first-action-value",
    "V^f takes the first action's value, not the best",
    Edit("learner.tables:_Maxima.__missing__", "map(max, self._rows[g])", "row[0] for row in self._rows[g]"),
    "td_elim.estimates",
    "thm3.estimation",
)
mutant.edit(
    "groups-by-first-row",
    "regressors that agree at one observation are taken for equal",
    Edit(
        "learner.tables:Table.__init__",
        "grouped(labelings,",
        "grouped(list(labelings)[:1],",
    ),
    "td_elim.survivors",
    "lemma2.excess lemma5 thm3.risk",
)
mutant.edit(
    "worst-action",
    "π_f takes the worst action",
    Edit("regressors:Regressors.policy", "max(range", "min(range"),
    "rollout.policy",
    "rollout.policy",
)
mutant.edit(
    "mean-over-cells",
    "a mean divides by the number of distinct observations",
    Edit("classes.estimates:SampleMeans.__getitem__", "sum(self.counts)", "len(self.counts)"),
    "td_elim.estimates",
    "thm3.estimation",
)
mutant.edit(
    "keep-ignored",
    "a table loses no regressor",
    Edit("classes.survivors:Listed.keep", "mask.all()", "mask.any()"),
    "td_elim.survivors",
    "lemma2.excess lemma4 lemma5 thm3.bias thm3.risk",
)
mutant.edit(
    "untrimmed-above",
    "pairs that lead only to eliminated ones stay in the trellis",
    Edit("classes.survivors:trimmed", "reversed(range(h))", "()"),
    "td_elim.trimming",
)
mutant.edit(
    "untrimmed-below",
    "pairs that no survivor reaches stay in the trellis",
    Edit("classes.survivors:trimmed", "range(h + 1, len(layers))", "()"),
    "td_elim.trimming",
)
mutant.edit(
    "float-cross-term",
    "the float path halves the cross term of a risk",
    Edit("learner.statistics:Risks._floats", "2 * cross", "cross"),
    "td_elim.survivors",
)
mutant.edit(
    "no-k-in-delta",
    "δ is not shared among the K children",
    Edit("schedules.paper:call_deltas", "2 * M * K * H", "2 * M * H"),
    "dfs_learn.steps",
)
mutant.edit(
    "inflated-tests",
    "n₁ is huge, and the schedule's own bound on episodes grows with it",
    Edit("schedules.paper:n1", "c.n1 *", "10**12 *"),
    "explore_on_demand.steps",
    "thm1.episodes",
)
