"""Bugs in LSVEE itself, Algorithm 4."""

from __future__ import annotations

from typing import Any

from lsvee_checked.learner import Learner
from lsvee_checked.verification.mutants.mutant import Group
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ONE, Q

mutant = Group("lsvee")


@mutant("lsvee.steps")
def whole_delta_first(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The first phase gets δ, not δ/2."""
    F, estimates = run.dfs_learn((), F, epsilon, delta)
    return run.explore_on_demand(F, estimates[F[0]], epsilon, delta / 2)


@mutant("lsvee.steps")
def whole_delta_second(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The second phase gets δ, not δ/2."""
    F, estimates = run.dfs_learn((), F, epsilon, delta / 2)
    return run.explore_on_demand(F, estimates[F[0]], epsilon, delta)


@mutant("lsvee.steps", "thm6.pre")
def forgets_eliminations(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The second phase starts from the whole class."""
    kept, estimates = run.dfs_learn((), F, epsilon, delta / 2)
    return run.explore_on_demand(F, estimates[kept[0]], epsilon, delta / 2)


@mutant("lsvee.steps", "cor1 thm6.pre")
def untrained_root(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """V* is estimated with no training of the root."""
    _, estimates = run.consensus((), F, run.schedule.search(epsilon, delta / 2).testing[1])
    return run.explore_on_demand(F, estimates[F[0]], epsilon, delta / 2)


@mutant("lsvee.steps", "cor1 thm6.pre")
def one_for_v_star(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """V* is taken to be 1."""
    F, _ = run.dfs_learn((), F, epsilon, delta / 2)
    return run.explore_on_demand(F, ONE, epsilon, delta / 2)


@mutant("lsvee.steps", "thm1.optimal")
def no_exploration(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The first survivor of the root's training is returned."""
    F, _ = run.dfs_learn((), F, epsilon, delta / 2)
    return F[0], F
