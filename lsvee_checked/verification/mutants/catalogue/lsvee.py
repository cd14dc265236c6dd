"""Bugs in LSVEE itself, Algorithm 4."""

from lsvee_checked.verification.mutants.mutant import MutantGroup

mutants = MutantGroup("lsvee")


bug = mutants.at("learner.algorithms:lsvee", caught_by="lsvee.steps")
bug("whole-delta-first", "The first phase gets δ, not δ/2", "F, epsilon, delta / 2", "F, epsilon, delta")
bug("whole-delta-second", "The second phase gets δ, not δ/2", "], epsilon, delta / 2", "], epsilon, delta")
bug(
    "forgets-eliminations",
    "The second phase starts from the whole class",
    "demand(F,",
    "demand(run.everyone,",
    "thm6.pre",
)
bug(
    "untrained-root",
    "V* is estimated with no training of the root",
    "F, estimates = run.dfs_learn((), F, epsilon, delta / 2)",
    "_, estimates = run.consensus((), F, run.schedule.search(epsilon, delta / 2).testing[1])",
    "cor1 thm6.pre",
)
bug("one-for-v-star", "V* is taken to be 1", "estimates[F[0]]", "Q(1)", "cor1 thm6.pre")
bug(
    "no-exploration",
    "The first survivor of the root's training is returned",
    "run.explore_on_demand(F, estimates[F[0]], epsilon, delta / 2)",
    "Learned(F[0], F)",
    "thm1.optimal",
)
