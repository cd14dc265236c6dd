"""The planted bugs, one file for each subroutine or schedule."""

from lsvee_checked.verification.mutants.catalogue import (
    adaptive,
    betting,
    consensus,
    dfs_learn,
    explore_on_demand,
    lsvee,
    shared,
    td_elim,
    tight,
)

CATALOGUE = tuple(
    mutant
    for group in (lsvee, dfs_learn, consensus, td_elim, explore_on_demand, shared, tight, adaptive, betting)
    for mutant in group.mutant.mutants
)
