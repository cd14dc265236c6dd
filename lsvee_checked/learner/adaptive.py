"""Our adaptive loop, not the paper's: train until a certificate closes. See proofs_notes/adaptive.md."""

from __future__ import annotations

from itertools import count

from lsvee_checked.core.contract import contract
from lsvee_checked.errors import UsageError
from lsvee_checked.learner import forms
from lsvee_checked.learner.checks.certificates import CertifiedSearchCall, CertifyCall
from lsvee_checked.learner.context import Learner
from lsvee_checked.learner.statistics import most_optimistic
from lsvee_contracts.claims import adaptive, exploration, pseudocode
from lsvee_contracts.claims.td_elim import alive
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.protocol import Certificate, Learned, Path
from lsvee_contracts.schedules.adaptive import Adaptive, step_delta
from lsvee_contracts.schedules.base import Testing


@contract(
    requires=[pseudocode.enough_samples, alive],
    during={"call": [adaptive.survivors, adaptive.parameters], "result of a call": [exploration.delta_spent]},
    ensures=[pseudocode.well_formed, adaptive.stop, exploration.thm1_optimal, adaptive.episodes],
    call=CertifiedSearchCall,
    returns=forms.LEARNED,
)
def certified_search(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Learned:
    """Alternate certificates and training until U − Lo ≤ ε, or until `tight` would have finished."""
    schedule = run.schedule
    if not isinstance(schedule, Adaptive):
        raise UsageError(f"certified_search needs the adaptive schedule, not {schedule.name!r}")
    H, K, _, _ = run.shape
    shares = (step_delta(delta, j) for j in count(1))
    budget = run.episodes + schedule.certificate_budget(epsilon, delta)
    n = m = schedule.first_size  # the sample sizes of training and of certificates
    paths = 1
    while run.episodes + 2 * m + (training_cost := paths * H * (K + 1) * n) <= budget:
        testing = schedule.probing(m, next(shares) / 2)
        certificate = run.certify(F, testing, min(paths, testing.n))
        width = certificate.upper - certificate.lower
        if width <= epsilon:
            return Learned(certificate.regressor, F)
        may_close = width - 4 * testing.phi <= epsilon
        if run.subset(F).size == 1 or (may_close and 2 * m <= training_cost):
            m *= 2
            continue
        prefixes = {path[:length] for path in certificate.paths() for length in range(H)}
        for prefix in sorted(prefixes, key=lambda prefix: (-len(prefix), prefix)):
            F = _train(run, schedule, prefix, F, n, next(shares) / (K + 1))
        if certificate.regressor in F:
            n, paths = 2 * n, paths + 1
    return run.lsvee(F, epsilon, delta / 2)


@contract(
    requires=[adaptive.parameters, alive],
    during={"call": [adaptive.parameters], "rollout": [adaptive.parameters, adaptive.return_event]},
    ensures=[pseudocode.well_formed, adaptive.certificate, adaptive.upper, adaptive.lower],
    call=CertifyCall,
    returns=forms.CERTIFICATE,
)
def certify(run: Learner, F: Survivors, testing: Testing, keep: int) -> Certificate:
    """Bound V* from above by the most optimistic survivor, and its policy's value from below."""
    estimates = run.consensus((), F, testing).estimates
    f = most_optimistic(run, F, estimates)
    episodes = run.rollout(f, testing.n, keep)
    return Certificate(
        f, estimates[f] + testing.phi, episodes.total / testing.n - testing.phi, episodes.paths
    )


def _train(run: Learner, schedule: Adaptive, path: Path, F: Survivors, n: int, delta: Q) -> Survivors:
    """Estimate each child and run TD-ELIM, with n episodes and probability δ for each."""
    if len(path) == run.shape.H - 1:
        zeros = [run.zeros(F)] * run.shape.K
        return run.td_elim(path, F, zeros, schedule.eliminating(n, delta, ZERO)).survivors
    testing = schedule.probing(n, delta)
    children = [run.consensus((*path, a), F, testing).estimates for a in range(run.shape.K)]
    return run.td_elim(path, F, children, schedule.eliminating(n, delta, testing.phi)).survivors
