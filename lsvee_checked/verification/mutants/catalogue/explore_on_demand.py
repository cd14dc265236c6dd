"""Bugs in EXPLORE-ON-DEMAND, Algorithm 8."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from lsvee_checked import learner
from lsvee_checked.learner import Learner
from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Group, changed
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ONE, Q

mutant = Group("explore_on_demand")


def planning(run: Learner, **changes: Any) -> Any:
    """`run`, with these changes to the parameters of Algorithm 8."""
    schedule = changed(
        run.schedule, exploring=lambda *given: replace(run.schedule.exploring(*given), **changes)
    )
    return changed(run, schedule=schedule)


def _seeing(run: Learner, change: Callable[[Any], Any]) -> Any:
    return changed(run, rollout=lambda f, n, keep: change(run.rollout(f, n, keep)))


@mutant("explore_on_demand.steps", "lemma6")
def always_passes(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """The first policy is returned whatever it earns."""
    return learner.explore_on_demand(planning(run, epsilon_demand=ONE), F, v_star, epsilon, delta)


mutant.edit(
    "no-abs",
    "the test has no absolute value",
    Edit("learner.kernels:passes", "abs(estimate - v_star_estimate)", "estimate - v_star_estimate"),
    "explore_on_demand.steps",
    "lemma6",
)
mutant.edit(
    "strict",
    "a shortfall of exactly ε_demand fails",
    Edit("learner.kernels:passes", "<=", "<"),
    "explore_on_demand.steps",
)


@mutant("explore_on_demand.steps")
def epsilon_for_demand(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """The test allows ε, not ε/2."""
    return learner.explore_on_demand(planning(run, epsilon_demand=epsilon), F, v_star, epsilon, delta)


@mutant("explore_on_demand.steps", "lemma6")
def doubled_epsilon(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """The test allows 2ε, not ε/2."""
    return learner.explore_on_demand(planning(run, epsilon_demand=2 * epsilon), F, v_star, epsilon, delta)


@mutant("explore_on_demand.steps", "lemma7")
def eighth_for_demand(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """The test allows ε/8, the estimates' accuracy."""
    return learner.explore_on_demand(planning(run, epsilon_demand=epsilon / 8), F, v_star, epsilon, delta)


@mutant("explore_on_demand.steps", "lemma7 lemma9")
def wrong_divisor(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """The total return is divided by n₂."""
    plan = run.schedule.exploring(epsilon, delta)
    inflated = _seeing(run, lambda episodes: episodes._replace(total=episodes.total * plan.n1 / plan.n2))
    return learner.explore_on_demand(inflated, F, v_star, epsilon, delta)


@mutant("explore_on_demand.steps", "lemma6")
def returns_untested(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """It tests the first survivor and returns the last."""
    survivors = learner.explore_on_demand(run, F, v_star, epsilon, delta).survivors
    return survivors[-1], survivors


@mutant("explore_on_demand.steps", "lemma8 lemma9")
def stale_policy(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """It goes on testing regressor 0 after that is eliminated."""
    stale = changed(run, rollout=lambda f, n, keep: run.rollout(0, n, keep))
    return 0, learner.explore_on_demand(stale, F, v_star, epsilon, delta).survivors


@mutant("explore_on_demand.steps", "thm6.iterations")
def short_prefixes(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """The prefixes have lengths 0 to H − 2."""
    short = changed(run, dfs_learn=lambda prefix, *rest: run.dfs_learn(prefix[:-1], *rest))
    return learner.explore_on_demand(short, F, v_star, epsilon, delta)


@mutant("explore_on_demand.steps")
def one_path(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """Only the first of the n₂ paths is trained."""
    first = _seeing(run, lambda episodes: episodes._replace(paths=lambda: episodes.paths()[:1]))
    return learner.explore_on_demand(first, F, v_star, epsilon, delta)


@mutant("explore_on_demand.steps", "thm6.iterations")
def forgets_eliminations(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """What DFS-LEARN eliminates comes back."""
    forgetful = changed(run, dfs_learn=lambda *arguments: run.dfs_learn(*arguments)._replace(survivors=F))
    return learner.explore_on_demand(forgetful, F, v_star, epsilon, delta)


@mutant("explore_on_demand.steps", "delta.spent")
def unsplit_delta(run: Learner, F: Survivors, v_star: Q, epsilon: Q, delta: Q) -> Any:
    """Each DFS-LEARN gets the whole of δ."""
    return learner.explore_on_demand(planning(run, search_delta=delta), F, v_star, epsilon, delta)
