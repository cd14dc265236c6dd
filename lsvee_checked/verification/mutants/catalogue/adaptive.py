"""Bugs in the `adaptive` loop. Its choices of size are free, so none is planted there."""

from __future__ import annotations

from copy import copy
from typing import Any

from lsvee_checked import learner
from lsvee_checked.learner import Learner
from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Group, changed
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.schedules.base import Testing

mutant = Group("adaptive", "adaptive")


def _scheduling(run: Learner, **methods: Any) -> Any:
    schedule = copy(run.schedule)
    vars(schedule).update(methods)
    return changed(run, schedule=schedule)


def _adaptive(run: Learner) -> Any:
    return run.schedule


@mutant("adaptive.certificate", "adaptive.upper", of="certify")
def upper_without_radius(run: Learner, F: Survivors, testing: Testing, keep: int) -> Any:
    """U leaves out the radius."""
    certificate = learner.certify(run, F, testing, keep)
    return certificate._replace(upper=certificate.upper - testing.phi)


@mutant("adaptive.certificate", "adaptive.lower", of="certify")
def lower_without_radius(run: Learner, F: Survivors, testing: Testing, keep: int) -> Any:
    """Lo leaves out the radius."""
    certificate = learner.certify(run, F, testing, keep)
    return certificate._replace(lower=certificate.lower + testing.phi)


@mutant("adaptive.certificate", "adaptive.lower", of="certify")
def lower_sign(run: Learner, F: Survivors, testing: Testing, keep: int) -> Any:
    """Lo adds the radius."""
    certificate = learner.certify(run, F, testing, keep)
    return certificate._replace(lower=certificate.lower + 2 * testing.phi)


@mutant("adaptive.certificate", "adaptive.upper", of="certify")
def pessimist(run: Learner, F: Survivors, testing: Testing, keep: int) -> Any:
    """U comes from the least hopeful survivor."""
    estimates = run.consensus((), F, testing).estimates
    total, paths = run.rollout(f := min(F, key=estimates.__getitem__), testing.n, keep)
    return f, estimates[f] + testing.phi, total / testing.n - testing.phi, paths


@mutant("adaptive.certificate", "adaptive.lower", of="certify")
def predicted_return(run: Learner, F: Survivors, testing: Testing, keep: int) -> Any:
    """Lo trusts the regressor's prediction, not its episodes."""
    certificate = learner.certify(run, F, testing, keep)
    return certificate._replace(lower=certificate.upper - 2 * testing.phi)


@mutant("adaptive.certificate", "adaptive.lower", of="certify")
def other_policy(run: Learner, F: Survivors, testing: Testing, keep: int) -> Any:
    """The episodes are the last survivor's."""
    return learner.certify(changed(run, rollout=lambda f, *size: run.rollout(F[-1], *size)), F, testing, keep)


@mutant("adaptive.parameters", "adaptive.parameters", of="certify")
def short_rollout(run: Learner, F: Survivors, testing: Testing, keep: int) -> Any:
    """Only as many episodes are run as paths are kept."""
    return learner.certify(changed(run, rollout=lambda f, *_: run.rollout(f, keep, keep)), F, testing, keep)


@mutant("adaptive.parameters", "adaptive.parameters", of="certified_search")
def exact_children(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The margin takes the children's estimates for exact."""
    eliminating = _adaptive(run).eliminating
    return learner.certified_search(
        _scheduling(run, eliminating=lambda n, share, phi: eliminating(n, share, ZERO)), F, epsilon, delta
    )


@mutant("adaptive.parameters", "adaptive.parameters thm3.pre.estimation", of="certified_search")
def first_child(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """Every child's estimate is drawn at the first child."""
    first = changed(run, consensus=lambda path, *rest: run.consensus((*path[:-1], 0), *rest))
    return learner.certified_search(first, F, epsilon, delta)


@mutant("thm3.pre.estimation", "thm3.pre.estimation", of="certified_search")
def children_reversed(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The children's estimates are passed in reverse."""
    backwards = changed(run, td_elim=lambda p, F, children, t: run.td_elim(p, F, children[::-1], t))
    return learner.certified_search(backwards, F, epsilon, delta)


@mutant("adaptive.parameters", "adaptive.parameters thm3.pre.estimation", of="certified_search")
def early_base_case(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The base case comes a level early."""
    return learner.certified_search(
        changed(run, shape=run.shape._replace(H=max(1, run.shape.H - 1))), F, epsilon, delta
    )


mutant.edit(
    "constant-share",
    "every step gets the first step's share of δ",
    Edit("schedules.adaptive:step_delta", "2 * j * (j + 1)", "4"),
    "delta.spent",
    "delta.spent",
)


@mutant("delta.spent", "delta.spent", of="certified_search")
def unsplit_certificate(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """U and Lo each get the whole of a step's share."""
    probing = _adaptive(run).probing
    doubled = changed(run, certify=lambda F, t, keep: run.certify(F, probing(t.needed, 2 * t.delta), keep))
    return learner.certified_search(doubled, F, epsilon, delta)


@mutant("delta.spent", "delta.spent", of="certified_search")
def unsplit_training(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """TD-ELIM gets the whole share of a training's K + 1 calls."""
    eliminating, calls = _adaptive(run).eliminating, run.shape.K + 1
    return learner.certified_search(
        _scheduling(run, eliminating=lambda n, share, phi: eliminating(n, calls * share, phi)),
        F,
        epsilon,
        delta,
    )


@mutant("adaptive.stop", "adaptive.stop", of="certified_search")
def half_width(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """It stops when half the width is within ε."""
    return learner.certified_search(run, F, 2 * epsilon, delta)


@mutant("adaptive.stop", "adaptive.stop", of="certified_search")
def stops_on_means(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """It stops when the two means are within ε."""

    def certify(F: Survivors, testing: Testing, keep: int) -> Any:
        certificate = run.certify(F, testing, keep)
        return certificate._replace(upper=certificate.upper - 2 * testing.phi)

    return learner.certified_search(changed(run, certify=certify), F, epsilon, delta)


@mutant("adaptive.stop", "adaptive.stop", of="certified_search")
def returns_first(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """It returns the first survivor, not the one certified."""
    survivors = learner.certified_search(run, F, epsilon, delta).survivors
    return survivors[0], survivors


@mutant("adaptive.survivors", "adaptive.survivors", of="certified_search")
def forgets_eliminations(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """What a training eliminates comes back."""
    forgetful = changed(run, td_elim=lambda *arguments: run.td_elim(*arguments)._replace(survivors=F))
    return learner.certified_search(forgetful, F, epsilon, delta)


@mutant("adaptive.parameters", "adaptive.parameters", of="certified_search")
def fallback_whole_delta(run: Learner, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The fallback gets δ, not δ/2."""
    return learner.certified_search(
        changed(run, lsvee=lambda F, *_: run.lsvee(F, epsilon, delta)), F, epsilon, delta
    )


mutant.edit(
    "harmonic-shares",
    "the shares fall like 1/j, so their sum has no bound",
    Edit("schedules.adaptive:step_delta", "2 * j * (j + 1)", "2 * (j + 1)"),
    "delta.spent",
    "delta.spent",
)
mutant.edit(
    "radius-without-root",
    "the radius has no square root",
    Edit("schedules.adaptive:radius", "root(log_term / (2 * n))", "log_term / (2 * n)"),
    "adaptive.parameters",
    "adaptive.parameters",
)
mutant.edit(
    "radius-without-union",
    "the radius leaves out the union over N regressors",
    Edit("schedules.adaptive:Adaptive.probing", "2 * self.shape.N / delta", "2 / delta"),
    "adaptive.parameters",
    "adaptive.parameters",
)
mutant.edit(
    "margin-without-union",
    "the margin leaves out the union over N regressors",
    Edit("schedules.adaptive:Adaptive.eliminating", "2 * self.shape.N / delta", "2 / delta"),
    "adaptive.parameters",
    "adaptive.parameters",
)
mutant.edit(
    "no-log-term",
    "the margin leaves out L/n",
    Edit("schedules.adaptive:Adaptive.eliminating", "log_term / size", "0"),
    "adaptive.parameters",
    "adaptive.parameters",
)
