"""Bugs in LSVEE itself, Algorithm 4."""

from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Mutant

MUTANTS = (
    Mutant(
        "lsvee.whole-delta-first",
        "the first phase gets δ, not δ/2",
        Edit("learner.algorithms:lsvee", "(), F, epsilon, delta / 2", "(), F, epsilon, delta"),
        contract="lsvee.steps",
    ),
    Mutant(
        "lsvee.whole-delta-second",
        "the second phase gets δ, not δ/2",
        Edit("learner.algorithms:lsvee", "F[0]], epsilon, delta / 2", "F[0]], epsilon, delta"),
        contract="lsvee.steps",
    ),
    Mutant(
        "lsvee.forgets-eliminations",
        "the second phase starts from the whole class",
        Edit(
            "learner.algorithms:lsvee",
            "F, estimates = run.dfs_learn((), F, epsilon, delta / 2)\n"
            "    return run.explore_on_demand(F, estimates[F[0]]",
            "kept, estimates = run.dfs_learn((), F, epsilon, delta / 2)\n"
            "    return run.explore_on_demand(F, estimates[kept[0]]",
        ),
        contract="lsvee.steps",
        theorem="thm6.pre",
    ),
    Mutant(
        "lsvee.untrained-root",
        "V* is estimated with no training of the root",
        Edit(
            "learner.algorithms:lsvee",
            "F, estimates = run.dfs_learn((), F, epsilon, delta / 2)",
            "_, estimates = run.consensus((), F, run.schedule.search(epsilon, delta / 2).testing[1])",
        ),
        contract="lsvee.steps",
        theorem="thm6.pre",
    ),
    Mutant(
        "lsvee.one-for-v-star",
        "V* is taken to be 1",
        Edit("learner.algorithms:lsvee", "estimates[F[0]]", "1"),
        contract="lsvee.steps",
        theorem="thm6.pre",
    ),
    Mutant(
        "lsvee.no-exploration",
        "the first survivor of the root's training is returned",
        Edit(
            "learner.algorithms:lsvee",
            "run.explore_on_demand(F, estimates[F[0]], epsilon, delta / 2)",
            "Learned(F[0], F)",
        ),
        contract="lsvee.steps",
        theorem="thm1.optimal",
    ),
)
