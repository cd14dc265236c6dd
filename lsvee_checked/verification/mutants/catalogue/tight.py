"""Bugs under the `tight` schedule: in how the learner uses it, and in its own formulas."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lsvee_checked import learner
from lsvee_checked.learner import Learner
from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.catalogue.explore_on_demand import planning
from lsvee_checked.verification.mutants.mutant import Group, changed
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Path
from lsvee_contracts.schedules.base import Training

mutant = Group("tight", "tight")


@mutant("td_elim.survivors", of="td_elim")
def no_log_term(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """The margin leaves out L/n."""
    return learner.td_elim(run, path, F, children, replace(training, margin=2 * training.phi * training.phi))


@mutant("explore_on_demand.steps", of="explore_on_demand")
def repeats_prefixes(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """A prefix that has been trained is trained again."""
    return learner.explore_on_demand(planning(run, repeats=True), F, v_star, epsilon, delta)


@mutant("explore_on_demand.steps", "tight.iterations", of="explore_on_demand")
def skips_by_length(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """Prefixes are remembered by their length."""
    trained: dict[int, Any] = {}

    def dfs_learn(prefix: Path, F: Survivors, *accuracy: Q) -> Any:
        if len(prefix) not in trained:
            trained[len(prefix)] = run.dfs_learn(prefix, F, *accuracy)
        return trained[len(prefix)]._replace(survivors=run.survivors)

    return learner.explore_on_demand(changed(run, dfs_learn=dfs_learn), F, v_star, epsilon, delta)


@mutant("explore_on_demand.steps", of="explore_on_demand")
def papers_demand(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """The test allows the paper's ε/2."""
    return learner.explore_on_demand(planning(run, epsilon_demand=epsilon / 2), F, v_star, epsilon, delta)


mutant.edit(
    "no-margin",
    "the schedule's margin is 0",
    Edit("schedules.tight:margin", "2 * phi * phi + rate", "0 * rate"),
    "dfs_learn.steps",
    "tight.survival",
)
mutant.edit(
    "phi-unsquared",
    "the schedule's margin has 2φ for 2φ²",
    Edit("schedules.tight:margin", "2 * phi * phi", "2 * phi"),
    "dfs_learn.steps",
    "tight.error tight.bellman",
)
mutant.edit(
    "threshold-sign",
    "ε_test is B_η + 2φ, not B_η − 2φ",
    Edit("schedules.tight:epsilon_test", "- 2 * phi", "+ 2 * phi"),
    "dfs_learn.steps",
    "tight.bias thm3.pre.bias",
)
mutant.edit(
    "parents-threshold",
    "ε_test is computed for one more action",
    Edit("schedules.tight:epsilon_test", "accessed_bias(eta,", "accessed_bias(eta + 1,"),
    "dfs_learn.steps",
    "tight.bias thm3.pre.bias",
)
mutant.edit(
    "demand-inverted",
    "ε_demand is 3ε/2, not 2ε/3",
    Edit("schedules.tight:epsilon_demand", "2 * epsilon / 3", "3 * epsilon / 2"),
    "explore_on_demand.steps",
    "tight.pass",
)
mutant.edit(
    "demand-too-small",
    "ε_demand is ε/32, the estimate's accuracy",
    Edit("schedules.tight:epsilon_demand", "2 * epsilon / 3", "epsilon / 32"),
    "explore_on_demand.steps",
    "tight.fail tight.iterations",
)
mutant.edit(
    "unsplit-delta",
    "the pool of δ is not divided by the number of calls",
    Edit("schedules.tight:call_deltas", "(T * (K + 2))", "(K + 2)"),
    "dfs_learn.steps",
    "delta.spent",
)
mutant.edit(
    "unsplit-tests",
    "every policy test gets the δ of all of them",
    Edit("schedules.tight:Tight._exploring", "delta / iterations", "delta"),
    "explore_on_demand.steps",
)
mutant.edit(
    "uncounted-prefixes",
    "T leaves out the prefixes",
    Edit("schedules.tight:Tight.call_bound", "T += paths", "pass"),
    "dfs_learn.steps",
)
mutant.edit(
    "sample-unsquared",
    "the sample size has φ for φ²",
    Edit("schedules.tight:sample_size", "2 * phi * phi", "2 * phi"),
    "dfs_learn.steps",
    "tight.bellman",
)
mutant.edit(
    "no-union-bound",
    "n_test leaves out the union over N regressors",
    Edit("schedules.tight:Tight.any_testing", "2 * self.shape.N / delta", "2 / delta"),
    "dfs_learn.steps",
)
mutant.edit(
    "papers-accuracy",
    "n₁ is sized for the paper's ε/8, not ε/32",
    Edit("schedules.tight:n1", "epsilon / 32", "epsilon / 8"),
    "explore_on_demand.steps",
)
mutant.edit(
    "one-test",
    "n₁ is sized for a single policy test",
    Edit("schedules.tight:Tight._exploring", "log(4 / share)", "log(4 / delta)"),
    "explore_on_demand.steps",
)
