"""Algorithms 4 to 8, and our adaptive loop. The learner sees regressors, sizes and samples: no truth."""

from lsvee_checked.learner.adaptive import certified_search, certify
from lsvee_checked.learner.algorithms import consensus, dfs_learn, explore_on_demand, lsvee, td_elim
from lsvee_checked.learner.context import Learner, Subroutine

SUBROUTINES: dict[str, Subroutine] = {
    routine.__name__: routine
    for routine in (lsvee, dfs_learn, consensus, td_elim, explore_on_demand, certified_search, certify)
}

__all__ = [
    "SUBROUTINES",
    "Learner",
    "Subroutine",
    "certified_search",
    "certify",
    "consensus",
    "dfs_learn",
    "explore_on_demand",
    "lsvee",
    "td_elim",
]
