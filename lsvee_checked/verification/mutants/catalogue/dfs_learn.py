"""Bugs in DFS-LEARN, Algorithm 5."""

from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Mutant

MUTANTS = (
    Mutant(
        "dfs_learn.no-recursion",
        "the recursion is skipped",
        Edit("learner.algorithms:dfs_learn", "if not agreed:", "if False:"),
        contract="dfs_learn.steps",
        theorem="thm3.pre.bias",
    ),
    Mutant(
        "dfs_learn.always-recurses",
        "the recursion ignores CONSENSUS",
        Edit("learner.algorithms:dfs_learn", "if not agreed:", "if True:"),
        contract="dfs_learn.steps",
        theorem="thm5.calls",
    ),
    Mutant(
        "dfs_learn.inverted-test",
        "the recursion goes where the survivors agree",
        Edit("learner.algorithms:dfs_learn", "if not agreed:", "if agreed:"),
        contract="dfs_learn.steps",
        theorem="thm5.calls",
    ),
    Mutant(
        "dfs_learn.stale-estimates",
        "after a recursion, the failed CONSENSUS's estimates are kept",
        Edit("learner.algorithms:dfs_learn", "F, estimates = run.dfs_learn", "F, _ = run.dfs_learn"),
        contract="dfs_learn.steps",
    ),
    Mutant(
        "dfs_learn.forgets-eliminations",
        "what a recursion eliminates comes back",
        Edit(
            "learner.algorithms:dfs_learn",
            "F, estimates = run.dfs_learn((*path, a), F, epsilon, delta)",
            "run.dfs_learn((*path, a), F, epsilon, delta)",
        ),
        contract="dfs_learn.steps",
        theorem="thm3.pre.bias",
    ),
    Mutant(
        "dfs_learn.parents-threshold",
        "a child is tested with its parent's ε_test",
        Edit("learner.algorithms:dfs_learn", "testing[eta - 1]", "testing[eta]"),
        contract="dfs_learn.steps",
        theorem="thm5.bias",
    ),
    Mutant(
        "dfs_learn.tests-first-child",
        "every test goes to the first child",
        Edit("learner.algorithms:dfs_learn", "consensus((*path, a)", "consensus((*path, 0)"),
        contract="dfs_learn.steps",
        theorem="thm3.pre.estimation",
    ),
    Mutant(
        "dfs_learn.children-reversed",
        "the children's estimates are stored in reverse",
        Edit("learner.algorithms:dfs_learn", "children.append(estimates)", "children.insert(0, estimates)"),
        contract="dfs_learn.steps",
        theorem="thm3.pre.estimation",
    ),
    Mutant(
        "dfs_learn.early-base-case",
        "the base case comes a level early",
        Edit("learner.algorithms:dfs_learn", "eta == 1", "eta <= 2"),
        contract="dfs_learn.steps",
        theorem="thm3.pre.estimation",
    ),
    Mutant(
        "dfs_learn.hopeful-base-case",
        "the value past level H is 1",
        Edit("learner.algorithms:dfs_learn", "(F, ZERO)", "(F, ZERO + 1)"),
        contract="dfs_learn.steps",
        theorem="thm3.pre.estimation",
    ),
    Mutant(
        "dfs_learn.unsplit-delta",
        "δ is not divided among the calls",
        Edit(
            "learner.algorithms:dfs_learn",
            "search(epsilon, delta)",
            "search(epsilon, delta * run.shape.M * run.shape.H)",
        ),
        contract="dfs_learn.steps",
        theorem="delta.spent",
    ),
    Mutant(
        "dfs_learn.swapped-arguments",
        "the recursion swaps ε and δ",
        Edit("learner.algorithms:dfs_learn", "F, epsilon, delta)", "F, delta, epsilon)"),
        contract="dfs_learn.steps",
        theorem="thm5.episodes",
    ),
)
