"""Algorithms 4 to 8, and our adaptive loop. The learner sees regressors, sizes and samples: no truth."""

from lsvee_checked.learner.adaptive import certified_search, certify
from lsvee_checked.learner.algorithms import consensus, dfs_learn, explore_on_demand, lsvee, td_elim
from lsvee_checked.learner.context import Learner, Subroutine

__all__ = [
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
