"""Bugs in EXPLORE-ON-DEMAND, Algorithm 8."""

from lsvee_checked.verification.mutants.mutant import MutantGroup

mutants = MutantGroup("explore_on_demand")


bug = mutants.at("learner.algorithms:explore_on_demand", caught_by="explore_on_demand.steps")
bug("always-passes", "The first policy is returned whatever it earns", "plan.epsilon_demand", "1", "lemma6")
bug("epsilon-for-demand", "The test allows ε, not ε/2", "plan.epsilon_demand", "epsilon")
bug("doubled-epsilon", "The test allows 2ε, not ε/2", "plan.epsilon_demand", "2 * epsilon", "lemma6")
bug(
    "eighth-for-demand",
    "The test allows ε/8, the estimates' accuracy",
    "plan.epsilon_demand",
    "epsilon / 8",
    "lemma7",
)
bug("wrong-divisor", "The total return is divided by n₂", "/ plan.n1", "/ plan.n2", "lemma7 lemma9")
bug("returns-untested", "It tests the first survivor and returns the last", "(f, F)", "(F[-1], F)", "lemma6")
bug("stale-policy", "It goes on testing regressor 0 after that is eliminated", "F[0]", "0", "lemma8 lemma9")
bug("short-prefixes", "The prefixes have lengths 0 to H − 2", ":length", ":length - 1", "thm6.iterations")
bug("one-path", "Only the first of the n₂ paths is trained", "paths()", "paths()[:1]")
bug("forgets-eliminations", "What DFS-LEARN eliminates comes back", "F = run", "run", "thm6.iterations")
bug("unsplit-delta", "Each DFS-LEARN gets the whole of δ", "plan.search_delta", "delta", "delta.spent")

bug = mutants.at("learner.kernels:passes", caught_by="explore_on_demand.steps")
bug(
    "no-abs",
    "the test has no absolute value",
    "abs(estimate - v_star_estimate)",
    "estimate - v_star_estimate",
    "lemma6",
)
bug("strict", "a shortfall of exactly ε_demand fails", "<=", "<")
