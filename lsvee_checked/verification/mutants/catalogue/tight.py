"""Bugs under the `tight` schedule: in how the learner uses it, and in its own formulas."""

from lsvee_checked.verification.mutants.mutant import MutantGroup

mutants = MutantGroup("tight", "tight")


bug = mutants.at("learner.algorithms:td_elim", caught_by="td_elim.survivors")
bug("no-log-term", "The margin leaves out L/n", "training.margin", "2 * training.phi * training.phi")

bug = mutants.at("learner.algorithms:explore_on_demand", caught_by="explore_on_demand.steps")
bug("repeats-prefixes", "A prefix that has been trained is trained again", "not plan.repeats", "False")
bug(
    "skips-by-length",
    "Prefixes are remembered by their length",
    "prefix not in trained",
    "length not in map(len, trained)",
    "tight.iterations",
)
bug("papers-demand", "The test allows the paper's ε/2", "plan.epsilon_demand", "epsilon / 2")

bug = mutants.at("schedules.tight:margin", caught_by="dfs_learn.steps")
bug("no-margin", "the schedule's margin is 0", "2 * phi * phi + rate", "0 * rate", "tight.survival")
bug(
    "phi-unsquared",
    "the schedule's margin has 2φ for 2φ²",
    "2 * phi * phi",
    "2 * phi",
    "tight.error tight.bellman",
)

bug = mutants.at("schedules.tight:epsilon_test", caught_by="dfs_learn.steps")
bug(
    "threshold-sign", "ε_test is B_η + 2φ, not B_η − 2φ", "- 2 * phi", "+ 2 * phi", "tight.bias thm3.pre.bias"
)
bug(
    "parents-threshold",
    "ε_test is computed for one more action",
    "accessed_bias(eta,",
    "accessed_bias(eta + 1,",
    "tight.bias thm3.pre.bias",
)

bug = mutants.at("schedules.tight:epsilon_demand", caught_by="explore_on_demand.steps")
bug("demand-inverted", "ε_demand is 3ε/2, not 2ε/3", "2 * epsilon / 3", "3 * epsilon / 2", "tight.pass")
bug(
    "demand-too-small",
    "ε_demand is ε/32, the estimate's accuracy",
    "2 * epsilon / 3",
    "epsilon / 32",
    "tight.fail tight.iterations",
)

bug = mutants.at("schedules.tight:call_deltas", caught_by="dfs_learn.steps")
bug(
    "unsplit-delta",
    "the pool of δ is not divided by the number of calls",
    "(T * (K + 2))",
    "(K + 2)",
    "delta.spent",
)

bug = mutants.at("schedules.tight:Tight._exploring", caught_by="explore_on_demand.steps")
bug("unsplit-tests", "every policy test gets the δ of all of them", "delta / iterations", "delta")
bug("one-test", "n₁ is sized for a single policy test", "log(4 / share)", "log(4 / delta)")

bug = mutants.at("schedules.tight:Tight.call_bound", caught_by="dfs_learn.steps")
bug("uncounted-prefixes", "T leaves out the prefixes", "T += paths", "pass")

bug = mutants.at("schedules.tight:sample_size", caught_by="dfs_learn.steps")
bug("sample-unsquared", "the sample size has φ for φ²", "2 * phi * phi", "2 * phi", "tight.bellman")

bug = mutants.at("schedules.tight:Tight.any_testing", caught_by="dfs_learn.steps")
bug(
    "no-union-bound", "n_test leaves out the union over N regressors", "2 * self.shape.N / delta", "2 / delta"
)

bug = mutants.at("schedules.tight:n1", caught_by="explore_on_demand.steps")
bug("papers-accuracy", "n₁ is sized for the paper's ε/8, not ε/32", "epsilon / 32", "epsilon / 8")
