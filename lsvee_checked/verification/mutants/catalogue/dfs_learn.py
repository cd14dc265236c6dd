"""Bugs in DFS-LEARN, Algorithm 5."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lsvee_checked import learner
from lsvee_checked.learner import Learner
from lsvee_checked.verification.mutants.mutant import Group, changed
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.protocol import Path

mutant = Group("dfs_learn")


def _hearing(run: Learner, answer: Callable[[bool], bool]) -> Any:
    def consensus(*arguments: Any) -> Any:
        agreed, estimates = run.consensus(*arguments)
        return answer(agreed), estimates

    return changed(run, consensus=consensus)


def _recursing(run: Learner, result: Callable[[Any, Any], Any]) -> Any:
    """A recursion gives `result(its own, its F with the estimates of the CONSENSUS before it)`."""
    heard = []

    def consensus(*arguments: Any) -> Any:
        heard.append(run.consensus(*arguments))
        return heard[-1]

    def dfs_learn(path: Path, F: Survivors, *accuracy: Q) -> Any:
        return result(run.dfs_learn(path, F, *accuracy), (F, heard[-1].estimates))

    return changed(run, consensus=consensus, dfs_learn=dfs_learn)


@mutant("dfs_learn.steps", "thm3.pre.bias")
def no_recursion(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The recursion is skipped."""
    return learner.dfs_learn(_hearing(run, lambda agreed: True), path, F, epsilon, delta)


@mutant("dfs_learn.steps", "thm5.calls")
def always_recurses(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The recursion ignores CONSENSUS."""
    return learner.dfs_learn(_hearing(run, lambda agreed: False), path, F, epsilon, delta)


@mutant("dfs_learn.steps", "thm5.calls")
def inverted_test(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The recursion goes where the survivors agree."""
    return learner.dfs_learn(_hearing(run, lambda agreed: not agreed), path, F, epsilon, delta)


@mutant("dfs_learn.steps")
def stale_estimates(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """After a recursion, the failed CONSENSUS's estimates are kept."""
    return learner.dfs_learn(
        _recursing(run, lambda after, before: (after[0], before[1])), path, F, epsilon, delta
    )


@mutant("dfs_learn.steps", "thm3.pre.bias")
def forgets_eliminations(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """What a recursion eliminates comes back."""
    return learner.dfs_learn(_recursing(run, lambda after, before: before), path, F, epsilon, delta)


@mutant("dfs_learn.steps", "thm5.bias thm3.pre.bias")
def parents_threshold(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """A child is tested with its parent's ε_test."""
    testing = run.schedule.search(epsilon, delta).testing[run.shape.H - len(path)]
    loose = changed(run, consensus=lambda child, F, _: run.consensus(child, F, testing))
    return learner.dfs_learn(loose, path, F, epsilon, delta)


@mutant("dfs_learn.steps", "thm3.pre.estimation")
def tests_first_child(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """Every test goes to the first child."""
    first = changed(run, consensus=lambda _, F, testing: run.consensus((*path, 0), F, testing))
    return learner.dfs_learn(first, path, F, epsilon, delta)


@mutant("dfs_learn.steps", "thm3.pre.estimation")
def children_reversed(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The children's estimates are stored in reverse."""
    backwards = changed(run, td_elim=lambda p, F, children, t: run.td_elim(p, F, children[::-1], t))
    return learner.dfs_learn(backwards, path, F, epsilon, delta)


@mutant("dfs_learn.steps", "thm3.pre.estimation")
def early_base_case(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The base case comes a level early."""
    if len(path) == run.shape.H - 2:
        zeros = run.zeros(F)
        run = changed(run, consensus=lambda *_: (True, zeros))
    return learner.dfs_learn(run, path, F, epsilon, delta)


@mutant("dfs_learn.steps", "thm3.pre.estimation")
def hopeful_base_case(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The value past level H is 1."""
    return learner.dfs_learn(changed(run, zeros=lambda F: dict.fromkeys(F, ONE)), path, F, epsilon, delta)


@mutant("dfs_learn.steps", "delta.spent")
def unsplit_delta(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """δ is not divided among the calls."""
    plan = run.schedule.search(epsilon, delta * run.shape.M * run.shape.H)
    return learner.dfs_learn(
        changed(run, schedule=changed(run.schedule, search=lambda *_: plan)), path, F, epsilon, delta
    )


@mutant("dfs_learn.steps", "thm5.episodes")
def swapped_arguments(run: Learner, path: Path, F: Survivors, epsilon: Q, delta: Q) -> Any:
    """The recursion swaps ε and δ."""
    swapped = changed(run, dfs_learn=lambda child, F, *_: run.dfs_learn(child, F, delta, epsilon))
    return learner.dfs_learn(swapped, path, F, epsilon, delta)
