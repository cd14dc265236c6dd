"""Algorithms 4 to 8 of the paper. Comments name the repairs of proofs_notes/errata.md.

Subroutines reach each other and the environment through `run`, so any one can be replaced.
"""

from __future__ import annotations

from collections.abc import Sequence

from lsvee_checked.learner.context import Learner
from lsvee_checked.learner.kernels import agree, passes, survive
from lsvee_checked.learner.statistics import empirical_risks, estimate_values, observations_in
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.partition import constant
from lsvee_contracts.protocol import Agreement, Estimates, Learned, Path, Survivors, Trained
from lsvee_contracts.schedules.base import Testing, Training


def lsvee(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Learned:
    """Algorithm 4: train the root, estimate V*, and explore until a policy attains it."""
    F, estimates = run.dfs_learn((), F, epsilon, delta / 2)
    return run.explore_on_demand(F, estimates[F[0]], epsilon, delta / 2)


def dfs_learn(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Trained:
    """Algorithm 5: make the survivors agree on each child, then train `path`."""
    plan = run.schedule.search(epsilon, delta)
    eta = run.shape.H - len(path)
    children: list[Estimates] = []
    for a in range(run.shape.K):
        if eta == 1:  # no-base-case
            children.append(constant(F, ZERO))
            continue
        agreed, estimates = run.consensus((*path, a), F, plan.testing[eta - 1])
        if not agreed:
            F, estimates = run.dfs_learn((*path, a), F, epsilon, delta)
        children.append(estimates)
    return run.td_elim(path, F, children, plan.training[eta])


def consensus(run: Learner, path: Path, F: Survivors, testing: Testing) -> Agreement:
    """Algorithm 6: do the survivors predict the same value at `path`?"""
    sample = run.observe(path, testing.n)
    estimates = estimate_values(run.regressors, F, sample)
    return Agreement(agree(estimates.distinct, testing.epsilon_test), estimates)


def td_elim(
    run: Learner, path: Path, F: Survivors, children: Sequence[Estimates], training: Training
) -> Trained:
    """Algorithm 7: keep the regressors whose squared TD error at `path` is near the least."""
    sample = run.explore(path, training.n, [1] * run.shape.K)
    risks = empirical_risks(run.regressors, F, children, sample)
    F = risks.where(survive(risks.distinct, training.margin))
    return Trained(F, estimate_values(run.regressors, F, observations_in(sample)))


def explore_on_demand(run: Learner, F: Survivors, v_star_estimate: Q, epsilon: Q, delta: Q) -> Learned:
    """Algorithm 8: test a policy, and where it falls short, train the paths that it took."""
    plan = run.schedule.exploring(epsilon, delta)
    trained: set[Path] = set()
    while True:  # any-execution: `run.rollout` ends the loop at the proof's bound
        f = F[0]
        episodes = run.rollout(f, plan.n1, keep=plan.n2)
        if passes(episodes.total / plan.n1, v_star_estimate, plan.epsilon_demand):
            return Learned(f, F)
        for path in episodes.paths():
            for length in range(1, run.shape.H):  # untrained-root
                prefix = path[:length]
                if prefix not in trained:
                    F = run.dfs_learn(prefix, F, epsilon, plan.search_delta).survivors
                if not plan.repeats:
                    trained.add(prefix)
