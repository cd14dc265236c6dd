"""Algorithms 4 to 8, each under its contract. Comments name the repairs of proofs_notes/errata.md.

Subroutines reach each other and the environment through `run`, so any one can be replaced.
"""

from __future__ import annotations

from collections.abc import Sequence

from lsvee_checked.core.contract import contract
from lsvee_checked.learner import forms
from lsvee_checked.learner.checks.consensus import ConsensusCall
from lsvee_checked.learner.checks.exploration import ExplorationCall
from lsvee_checked.learner.checks.guarantee import LsveeCall
from lsvee_checked.learner.checks.search import SearchCall
from lsvee_checked.learner.checks.td_elim import TdElimCall
from lsvee_checked.learner.context import Learner
from lsvee_checked.learner.kernels import agree, passes
from lsvee_checked.learner.statistics import empirical_risks, estimate_values, extremes, observations_in
from lsvee_contracts.claims import consensus as theorem4
from lsvee_contracts.claims import exploration, pseudocode, search, tight
from lsvee_contracts.claims import td_elim as theorem3
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Agreement, Learned, Path, Trained
from lsvee_contracts.schedules.base import Testing, Training


@contract(
    requires=[pseudocode.enough_samples, theorem3.alive],
    during={"step": [pseudocode.lsvee_steps], "estimate of V*": [search.cor1]},
    ensures=[
        pseudocode.well_formed,
        exploration.thm1_optimal,
        exploration.thm1_episodes,
        tight.calls,
        tight.episodes,
        exploration.delta_spent,
    ],
    call=LsveeCall,
    returns=forms.LEARNED,
)
def lsvee(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Learned:
    """Algorithm 4: train the root, estimate V*, and explore until a policy attains it."""
    F, estimates = run.dfs_learn((), F, epsilon, delta / 2)
    return run.explore_on_demand(F, estimates[F[0]], epsilon, delta / 2)


@contract(
    requires=[pseudocode.enough_samples, theorem3.alive],
    during={"step": [pseudocode.dfs_learn_steps], "child that agrees": [search.thm5_bias, tight.bias]},
    ensures=[pseudocode.well_formed, search.thm5_bias, tight.bias, search.thm5_calls, search.thm5_episodes],
    call=SearchCall,
    returns=forms.TRAINED,
)
def dfs_learn(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Trained:
    """Algorithm 5: make the survivors agree on each child, then train `path`."""
    plan = run.schedule.search(epsilon, delta)
    eta = run.shape.H - len(path)
    children: list[Estimates] = []
    for a in range(run.shape.K):
        if eta == 1:  # no-base-case
            children.append(run.zeros(F))
            continue
        agreed, estimates = run.consensus((*path, a), F, plan.testing[eta - 1])
        if not agreed:
            F, estimates = run.dfs_learn((*path, a), F, epsilon, delta)
        children.append(estimates)
    return run.td_elim(path, F, children, plan.training[eta])


@contract(
    requires=[pseudocode.enough_samples, theorem4.threshold],
    ensures=[
        pseudocode.well_formed,
        pseudocode.consensus_sample,
        pseudocode.delta_earned,
        pseudocode.consensus_estimates,
        pseudocode.consensus_decision,
        theorem4.thm4_estimation,
        theorem4.thm4_complete,
        theorem4.thm4_sound,
    ],
    call=ConsensusCall,
    returns=forms.AGREEMENT,
)
def consensus(run: Learner, path: Path, F: Survivors, testing: Testing) -> Agreement:
    """Algorithm 6: do the survivors predict the same value at `path`?"""
    sample = run.observe(path, testing.n)
    estimates = estimate_values(run, path, F, sample)
    return Agreement(agree(extremes(run, estimates), testing.epsilon_test), estimates)


@contract(
    requires=[
        pseudocode.enough_samples,
        theorem3.alive,
        theorem3.in_range,
        theorem3.condition1,
        theorem3.condition2,
    ],
    ensures=[
        pseudocode.well_formed,
        pseudocode.td_elim_sample,
        pseudocode.delta_earned,
        pseudocode.td_elim_survivors,
        pseudocode.trimming,
        pseudocode.td_elim_estimates,
        theorem3.lemma1_mean,
        theorem3.lemma1_variance,
        theorem3.lemma2_event,
        theorem3.lemma2_excess,
        theorem3.thm3_estimation,
        theorem3.thm3_survival,
        theorem3.lemma4,
        theorem3.lemma5,
        theorem3.thm3_bias,
        theorem3.thm3_risk,
        tight.survival_event,
        tight.error_event,
        tight.error,
        tight.estimation,
        tight.survival,
        tight.bellman,
    ],
    call=TdElimCall,
    returns=forms.TRAINED,
)
def td_elim(
    run: Learner, path: Path, F: Survivors, children: Sequence[Estimates], training: Training
) -> Trained:
    """Algorithm 7: keep the regressors whose squared TD error at `path` is near the least."""
    sample = run.explore(path, training.n, [1] * run.shape.K)
    risks = empirical_risks(run, path, F, children, sample)
    F = risks.within(training.margin)
    return Trained(F, estimate_values(run, path, F, observations_in(sample)))


@contract(
    requires=[pseudocode.enough_samples, theorem3.alive, exploration.thm6_pre, tight.pre],
    during={
        "step": [pseudocode.explore_on_demand_steps],
        "policy test": [
            pseudocode.delta_earned,
            exploration.thm6_event,
            exploration.lemma8,
            exploration.lemma6,
            exploration.lemma7,
            exploration.lemma9,
            exploration.thm6_progress,
            tight.policy_event,
            tight.telescope,
            tight.passing,
            tight.failing,
        ],
    },
    ensures=[pseudocode.well_formed, exploration.thm6_iterations, tight.exploration, tight.iterations],
    call=ExplorationCall,
    returns=forms.LEARNED,
)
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
