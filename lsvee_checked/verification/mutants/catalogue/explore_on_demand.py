"""Bugs in EXPLORE-ON-DEMAND, Algorithm 8."""

from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Mutant

MUTANTS = (
    Mutant(
        "explore_on_demand.always-passes",
        "the first policy is returned whatever it earns",
        Edit("learner.kernels:passes", "bool(abs(estimate - v_star_estimate) <= epsilon_demand)", "True"),
        contract="explore_on_demand.steps",
        theorem="lemma6",
    ),
    Mutant(
        "explore_on_demand.no-abs",
        "the test has no absolute value",
        Edit("learner.kernels:passes", "abs(estimate - v_star_estimate)", "estimate - v_star_estimate"),
        contract="explore_on_demand.steps",
        theorem="lemma6",
    ),
    Mutant(
        "explore_on_demand.strict",
        "a shortfall of exactly ε_demand fails",
        Edit("learner.kernels:passes", "<=", "<"),
        contract="explore_on_demand.steps",
    ),
    Mutant(
        "explore_on_demand.epsilon-for-demand",
        "the test allows ε, not ε/2",
        Edit("learner.algorithms:explore_on_demand", "plan.epsilon_demand", "epsilon"),
        contract="explore_on_demand.steps",
    ),
    Mutant(
        "explore_on_demand.doubled-epsilon",
        "the test allows 2ε, not ε/2",
        Edit("learner.algorithms:explore_on_demand", "plan.epsilon_demand", "epsilon * 2"),
        contract="explore_on_demand.steps",
        theorem="lemma6",
    ),
    Mutant(
        "explore_on_demand.eighth-for-demand",
        "the test allows ε/8, the estimates' accuracy",
        Edit("learner.algorithms:explore_on_demand", "plan.epsilon_demand", "epsilon / 8"),
        contract="explore_on_demand.steps",
        theorem="lemma7",
    ),
    Mutant(
        "explore_on_demand.wrong-divisor",
        "the total return is divided by n₂",
        Edit("learner.algorithms:explore_on_demand", "total / plan.n1", "total / plan.n2"),
        contract="explore_on_demand.steps",
        theorem="lemma7",
    ),
    Mutant(
        "explore_on_demand.returns-untested",
        "it tests the first survivor and returns the last",
        Edit("learner.algorithms:explore_on_demand", "Learned(f, F)", "Learned(F[-1], F)"),
        contract="explore_on_demand.steps",
        theorem="lemma6",
    ),
    Mutant(
        "explore_on_demand.stale-policy",
        "it goes on testing regressor 0 after that is eliminated",
        Edit("learner.algorithms:explore_on_demand", "f = F[0]", "f = 0"),
        contract="explore_on_demand.steps",
        theorem="call.result",
    ),
    Mutant(
        "explore_on_demand.short-prefixes",
        "the prefixes have lengths 0 to H − 2",
        Edit("learner.algorithms:explore_on_demand", "range(1, run.shape.H)", "range(run.shape.H - 1)"),
        contract="explore_on_demand.steps",
        theorem="thm6.iterations",
    ),
    Mutant(
        "explore_on_demand.one-path",
        "only the first of the n₂ paths is trained",
        Edit("learner.algorithms:explore_on_demand", "episodes.paths()", "episodes.paths()[:1]"),
        contract="explore_on_demand.steps",
    ),
    Mutant(
        "explore_on_demand.forgets-eliminations",
        "what DFS-LEARN eliminates comes back",
        Edit("learner.algorithms:explore_on_demand", "F = run.dfs_learn", "run.dfs_learn"),
        contract="explore_on_demand.steps",
        theorem="thm6.iterations",
    ),
    Mutant(
        "explore_on_demand.unsplit-delta",
        "each DFS-LEARN gets the whole of δ",
        Edit("learner.algorithms:explore_on_demand", "plan.search_delta", "delta"),
        contract="explore_on_demand.steps",
        theorem="delta.spent",
    ),
)
