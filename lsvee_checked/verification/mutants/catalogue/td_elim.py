"""Bugs in TD-ELIM, Algorithm 7."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from lsvee_checked import learner
from lsvee_checked.learner import Learner
from lsvee_checked.verification.mutants.mutant import Group, changed
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.protocol import Path
from lsvee_contracts.schedules.base import Training

mutant = Group("td_elim")


def _scoring(
    run: Learner,
    path: Path,
    F: Survivors,
    children: list[Any],
    training: Training,
    loss: Callable[[Sequence[Q], int, Q], Q] = lambda row, a, target: (row[a] - target) ** 2,
    least: Callable[[list[Q]], Q] = min,
) -> Any:
    sample, n, at = (
        run.explore(path, training.n, [1] * run.shape.K).items(),
        training.n,
        run.regressors.predict,
    )
    risks = [sum((c * loss(at(x)[f], a, r + children[a][f]) for (x, a, r), c in sample), ZERO) / n for f in F]
    kept = [f for f, risk in zip(F, risks, strict=True) if risk - least(risks) <= training.margin]
    return kept, {f: sum((c * max(at(x)[f]) for (x, _, _), c in sample), ZERO) / n for f in kept}


def _drawing(run: Learner, weights: Sequence[int]) -> Any:
    return changed(run, explore=lambda path, n, _: run.explore(path, n, weights))


@mutant("td_elim.survivors", "lemma2.excess")
def shared_child(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """Every regressor is scored with the first one's child estimates."""
    shared: list[Any] = [dict.fromkeys(F, child[F[0]]) for child in children]
    return learner.td_elim(run, path, F, shared, training)


@mutant("td_elim.survivors", "lemma2.excess thm3.survival lemma5 thm3.risk")
def first_child(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """Every action is scored with the first child's estimate."""
    return learner.td_elim(run, path, F, [children[0]] * run.shape.K, training)


@mutant("td_elim.survivors", "lemma2.excess thm3.survival lemma5 thm3.risk")
def no_child(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """The target leaves out the child's estimate."""
    return learner.td_elim(run, path, F, [run.zeros(F)] * run.shape.K, training)


@mutant("td_elim.survivors", "lemma2.excess thm3.survival")
def no_reward(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """The target leaves out the reward."""

    def explore(*request: Any) -> Any:
        return sum(
            (Counter({(x, a, ZERO): c}) for (x, a, _), c in run.explore(*request).items()), Counter[Any]()
        )

    return learner.td_elim(changed(run, explore=explore), path, F, children, training)


@mutant("td_elim.survivors", "lemma2.excess lemma5 thm3.risk")
def greedy_prediction(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """The residual takes f's best action, not the one played."""
    return _scoring(run, path, F, children, training, lambda row, a, target: (max(row) - target) ** 2)


@mutant("td_elim.survivors", "lemma2.excess thm3.survival")
def absolute_loss(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """The loss is absolute, not squared."""
    return _scoring(run, path, F, children, training, lambda row, a, target: abs(row[a] - target))


@mutant("td_elim.survivors", "lemma2.excess thm3.estimation thm3.survival")
def unweighted(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """Each distinct transition counts once."""
    flat = changed(run, explore=lambda *request: dict.fromkeys(run.explore(*request), 1))
    return learner.td_elim(flat, path, F, children, training)


@mutant("td_elim.survivors")
def no_log_term(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """The margin leaves out 22 log(2N/δ)/n."""
    return learner.td_elim(run, path, F, children, replace(training, margin=2 * training.phi * training.phi))


@mutant("td_elim.survivors")
def no_phi_term(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """The margin leaves out 2φ²."""
    margin = training.margin - 2 * training.phi * training.phi
    return learner.td_elim(run, path, F, children, replace(training, margin=margin))


@mutant("td_elim.survivors", "lemma2.excess lemma4 thm3.bias")
def phi_unsquared(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """The margin has 2φ for 2φ²."""
    margin = training.margin + 2 * training.phi * (1 - training.phi)
    return learner.td_elim(run, path, F, children, replace(training, margin=margin))


@mutant("td_elim.survivors", "thm3.survival")
def no_margin(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """Only the least risk survives."""
    return learner.td_elim(run, path, F, children, replace(training, margin=ZERO))


@mutant("td_elim.survivors", "lemma2.excess lemma4 lemma5 thm3.bias thm3.risk")
def first_for_least(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """Risks are compared with the first regressor's."""
    return _scoring(run, path, F, children, training, least=lambda risks: risks[0])


@mutant("td_elim.survivors", "lemma2.excess lemma4 lemma5 thm3.bias thm3.risk")
def keeps_all(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """Nothing is ever eliminated."""
    return learner.td_elim(run, path, F, children, replace(training, margin=Q(9)))


@mutant("td_elim.sample")
def biased_actions(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """Action a is drawn in proportion to a + 1."""
    return learner.td_elim(_drawing(run, range(1, run.shape.K + 1)), path, F, children, training)


@mutant("td_elim.sample")
def last_action_unplayed(
    run: Learner, path: Path, F: Survivors, children: list[Any], training: Training
) -> Any:
    """An off-by-one never plays the last action."""
    weights = [1] * (run.shape.K - 1) + [int(run.shape.K == 1)]
    return learner.td_elim(_drawing(run, weights), path, F, children, training)


@mutant("td_elim.sample")
def small_sample(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """n_train is cut by the 24 in its formula."""
    return learner.td_elim(run, path, F, children, replace(training, n=training.n // 24))


@mutant("td_elim.estimates", "thm3.estimation")
def returns_child(run: Learner, path: Path, F: Survivors, children: list[Any], training: Training) -> Any:
    """The estimates returned are the first child's."""
    return learner.td_elim(run, path, F, children, training).survivors, dict(children[0])
