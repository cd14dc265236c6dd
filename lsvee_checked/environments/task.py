"""Everything that a run needs to know about where it runs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from lsvee_checked.environments.counted import CountedEnvironment
from lsvee_checked.environments.decoders import own_states
from lsvee_checked.environments.scripted import Draw, ScriptedEnvironment
from lsvee_checked.errors import UsageError
from lsvee_contracts.episodes import Decoders
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Shape
from lsvee_contracts.regressors import Regressors
from lsvee_contracts.units import UNCHANGED, Units

if TYPE_CHECKING:
    import gymnasium

    from lsvee_checked.environments.stepped.source import EnvSource

Env: TypeAlias = "gymnasium.Env[Any, Any]"


def no_decoders() -> None:
    """Say that observations are known only by the regressors' values at them."""


@dataclass(frozen=True)
class Task:
    """An environment with its regressors, and the exact `model` of it if there is one.

    `regressors()` and `environment(rng)` are called afresh for each run. With a model, observations
    are positions in `model.observations`. `arguments` rebuild the task on the command line.
    `source` holds the Gymnasium environment of a stepped task.
    `rests_on_model` says that it is other code than the model, which it is only tested to follow.
    `units` turn the environment's own rewards into ours. `decoders()` gives the latent states, if any.
    In `shape`, M is 0 if no width was given, and N is 0 if there is no class.
    """

    name: str
    shape: Shape
    actions: tuple[str, ...]
    regressors: Callable[[], Regressors]
    environment: Callable[[np.random.Generator], Any]
    model: Problem | None = None
    stepped: bool = False
    arguments: tuple[str, ...] = ()
    scripted: bool = False
    source: EnvSource | None = None
    rests_on_model: bool = False
    follows_seeds: bool = True
    units: Units = UNCHANGED
    decoders: Callable[[], Decoders | None] = no_decoders
    greedy: Callable[[np.random.Generator], Any] | None = None
    """The `environment` with only the greedy actions of a user's regressors, whatever their values' range."""
    classless: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The fields that differ without the class, if the `environment` shows only the regressors' values."""

    def without_class(self) -> Task:
        """The task for an algorithm or a policy that uses latent states, and no regressor."""
        return replace(self, **self.classless)

    def require(self, algorithm: str, *, regressors: bool = False, width: bool = False) -> None:
        """Refuse to run an `algorithm` that uses what this task was not given."""
        if regressors and not self.shape.N:
            raise UsageError(f"{algorithm} chooses among regressors, so give `stepped` some, or `factors`")
        if width and not self.shape.M:
            raise UsageError(f"{algorithm} needs `width` in `stepped`: the most hidden states of a level")


def counted(problem: Problem, script: Callable[[Draw, Any], Any] | None = None) -> Task:
    """`problem`, sampled by counts. `script(draw, fair)` may replace any sample, or return None."""

    fair = partial(CountedEnvironment, problem)
    return Task(
        problem.name,
        problem.shape,
        problem.actions,
        problem.regressor_class,
        (lambda rng: ScriptedEnvironment(fair(rng), script)) if script else fair,
        problem,
        arguments=(problem.source,) if problem.source and not script else (),
        scripted=script is not None,
        units=problem.units,
        decoders=partial(own_states, problem),
    )
