"""LSVEE's subroutines as methods of a `Session`. Parameters default to those of a run's first DFS-LEARN."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lsvee_checked.errors import UsageError
from lsvee_checked.learner.context import Learner
from lsvee_checked.numerals import read_number
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Agreement, Learned, Path, Trained
from lsvee_contracts.schedules.base import SearchParameters, Testing, Training


def dfs_learn(run: Learner, path: Sequence[int] = (), F: Iterable[int] | None = None) -> Trained:
    """Algorithm 5, with δ/2."""
    return run.dfs_learn(_path(run, path), _members(run, F), run.settings.epsilon, run.settings.delta / 2)


def consensus(
    run: Learner, path: Sequence[int] = (), F: Iterable[int] | None = None, testing: Testing | None = None
) -> Agreement:
    """Algorithm 6. `session.schedule.testing(…)` makes other parameters."""
    path = _path(run, path)
    return run.consensus(path, _members(run, F), testing or _first(run).testing[run.shape.H - len(path)])


def td_elim(
    run: Learner,
    path: Sequence[int] = (),
    F: Iterable[int] | None = None,
    children: Sequence[Mapping[int, object]] | None = None,
    training: Training | None = None,
) -> Trained:
    """Algorithm 7. `children[a][f]` is V̂^f(p∘a); on the last level they default to 0.

    `session.schedule.training(…)` makes other parameters.
    """
    path, F, (H, K, _, _) = _path(run, path), _members(run, F), run.shape
    if children is None and len(path) < H - 1:
        raise UsageError("above the last level, td_elim needs its children's estimates; consensus gives them")
    estimates = [run.zeros(F)] * K if children is None else list(map(_exactly, children))
    return run.td_elim(path, F, estimates, training or _first(run).training[H - len(path)])


def explore_on_demand(run: Learner, v_star_estimate: object, F: Iterable[int] | None = None) -> Learned:
    """Algorithm 8, with δ/2."""
    estimate = read_number(v_star_estimate, "v_star_estimate")
    return run.explore_on_demand(_members(run, F), estimate, run.settings.epsilon, run.settings.delta / 2)


METHODS: dict[str, Any] = {f.__name__: f for f in (dfs_learn, consensus, td_elim, explore_on_demand)}


def _first(run: Learner) -> SearchParameters:
    return run.schedule.search(run.settings.epsilon, run.settings.delta / 2)


def _members(run: Learner, F: Iterable[int] | None) -> Survivors:
    return run.everyone if F is None else run.subset(F)


def _path(run: Learner, path: Sequence[int]) -> Path:
    H, K, _, _ = run.shape
    if len(path) >= H or any(a not in range(K) for a in path):
        raise UsageError(f"a path has under {H} actions, each from 0 to {K - 1}; {list(path)} names no state")
    return tuple(map(int, path))


def _exactly(child: Mapping[int, object]) -> Mapping[int, Q]:
    if isinstance(child, Estimates):
        return child
    return {f: read_number(value, "a child's estimate") for f, value in child.items()}
