"""Bugs in DFS-LEARN, Algorithm 5."""

from lsvee_checked.verification.mutants.mutant import MutantGroup

mutants = MutantGroup("dfs_learn")


bug = mutants.at("learner.algorithms:dfs_learn", caught_by="dfs_learn.steps")
bug("no-recursion", "The recursion is skipped", "not agreed", "False", "thm3.pre.bias")
bug("always-recurses", "The recursion ignores CONSENSUS", "not agreed", "True", "thm5.calls")
bug("inverted-test", "The recursion goes where the survivors agree", "not agreed", "agreed", "thm5.calls")
bug(
    "stale-estimates",
    "After a recursion, the failed CONSENSUS's estimates are kept",
    "F, estimates =",
    "F, _ =",
)
bug("forgets-eliminations", "What a recursion eliminates comes back", "F, estimates = ", "", "thm3.pre.bias")
bug(
    "parents-threshold",
    "A child is tested with its parent's ε_test",
    "eta - 1",
    "eta",
    "thm5.bias thm3.pre.bias",
)
bug(
    "tests-first-child",
    "Every test goes to the first child",
    "a), F, plan",
    "0), F, plan",
    "thm3.pre.estimation",
)
bug(
    "children-reversed",
    "The children's estimates are stored in reverse",
    "children,",
    "children[::-1],",
    "thm3.pre.estimation",
)
bug("early-base-case", "The base case comes a level early", "== 1", "<= 2", "thm3.pre.estimation")
bug(
    "hopeful-base-case",
    "The value past level H is 1",
    "run.zeros(F)",
    "dict.fromkeys(F, 1)",
    "thm3.pre.estimation",
)
bug(
    "unsplit-delta",
    "δ is not divided among the calls",
    "(epsilon, delta)",
    "(epsilon, delta * run.shape.M * run.shape.H)",
    "delta.spent",
)
bug(
    "swapped-arguments",
    "The recursion swaps ε and δ",
    "F, epsilon, delta",
    "F, delta, epsilon",
    "thm5.episodes",
)
