"""Bugs in CONSENSUS, Algorithm 6."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from lsvee_checked import learner
from lsvee_checked.learner import Learner
from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Group, changed
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Path
from lsvee_contracts.schedules.base import Testing

mutant = Group("consensus")


def _deciding(
    run: Learner, path: Path, F: Survivors, testing: Testing, rule: Callable[[list[Q]], bool]
) -> Any:
    estimates = learner.consensus(run, path, F, testing).estimates
    return rule([estimates[f] for f in F]), estimates


@mutant("consensus.decision", "thm4.sound")
def always_agrees(run: Learner, path: Path, F: Survivors, testing: Testing) -> Any:
    """CONSENSUS returns true whatever it sees."""
    return _deciding(run, path, F, testing, lambda v: True)


@mutant("consensus.decision", "thm4.sound")
def ends_only(run: Learner, path: Path, F: Survivors, testing: Testing) -> Any:
    """Only the first and the last estimate are compared."""
    return _deciding(run, path, F, testing, lambda v: abs(v[0] - v[-1]) <= testing.epsilon_test)


@mutant("consensus.decision", "thm4.sound")
def one_sided(run: Learner, path: Path, F: Survivors, testing: Testing) -> Any:
    """The spread is measured up from the first survivor."""
    return _deciding(run, path, F, testing, lambda v: max(v) - v[0] <= testing.epsilon_test)


@mutant("consensus.decision")
def strict(run: Learner, path: Path, F: Survivors, testing: Testing) -> Any:
    """A spread of exactly ε_test fails."""
    return _deciding(run, path, F, testing, lambda v: max(v) - min(v) < testing.epsilon_test)


@mutant("consensus.decision", "thm4.sound")
def radius_for_spread(run: Learner, path: Path, F: Survivors, testing: Testing) -> Any:
    """ε_test is taken for a radius, so twice the spread passes."""
    return learner.consensus(run, path, F, replace(testing, epsilon_test=2 * testing.epsilon_test))


@mutant("consensus.decision", "thm4.complete")
def phi_for_threshold(run: Learner, path: Path, F: Survivors, testing: Testing) -> Any:
    """The spread is compared with φ."""
    return learner.consensus(run, path, F, replace(testing, epsilon_test=testing.phi))


@mutant("consensus.sample", "thm4.estimation")
def parent_path(run: Learner, path: Path, F: Survivors, testing: Testing) -> Any:
    """The sample comes from the parent's state."""
    agreed, estimates = learner.consensus(run, path[:-1], F, testing)
    return agreed, dict(estimates)


@mutant("consensus.sample")
def small_sample(run: Learner, path: Path, F: Survivors, testing: Testing) -> Any:
    """n_test is shared out among the K children."""
    return learner.consensus(run, path, F, replace(testing, n=testing.n // run.shape.K))


@mutant("consensus.estimates", "thm4.estimation")
def stale_estimates(run: Learner, path: Path, F: Survivors, testing: Testing) -> Any:
    """Estimates are remembered by depth, not by path."""
    return run.state.setdefault((len(path), F), learner.consensus(run, path, F, testing))


@mutant("consensus.estimates", "thm4.estimation")
def unweighted(run: Learner, path: Path, F: Survivors, testing: Testing) -> Any:
    """Each distinct observation counts once."""
    flat = changed(run, observe=lambda path, n: dict.fromkeys(run.observe(path, n), 1))
    return learner.consensus(flat, path, F, testing)


mutant.edit(
    "last-term-only",
    "the sum keeps only its last term",
    Edit("learner.kernels:total_value", "total +=", "total ="),
    "consensus.estimates",
    "thm4.estimation",
)
