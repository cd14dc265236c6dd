"""Everything that a run needs to know about where it runs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from lsvee_checked.environments.counted import CountedEnvironment
from lsvee_checked.environments.scripted import Draw, ScriptedEnvironment
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Environment, Shape
from lsvee_contracts.regressors import Regressors

if TYPE_CHECKING:
    import gymnasium

Env: TypeAlias = "gymnasium.Env[Any, Any]"


@dataclass(frozen=True)
class Task:
    """An environment with its regressors, and the exact `model` of it if there is one.

    `regressors()` and `environment(rng)` are called afresh for each run. With a model, observations
    are positions in `model.observations`. `arguments` rebuild the task on the command line.
    `env` is the Gymnasium environment of a stepped task, or a function that makes one.
    `rests_on_model` says that it is other code than the model, which it is only tested to follow.
    """

    name: str
    shape: Shape
    actions: tuple[str, ...]
    regressors: Callable[[], Regressors]
    environment: Callable[[np.random.Generator], Environment]
    model: Problem | None = None
    stepped: bool = False
    arguments: tuple[str, ...] = ()
    scripted: bool = False
    env: Env | Callable[[], Env] | None = None
    rests_on_model: bool = False


def counted(problem: Problem, script: Callable[[Draw, Any], Any] | None = None) -> Task:
    """`problem`, sampled by counts. `script(draw, fair)` may replace any sample, or return None."""

    def scripted(rng: np.random.Generator) -> Environment:
        assert script is not None
        return ScriptedEnvironment(CountedEnvironment(problem, rng), script)

    return Task(
        problem.name,
        problem.shape,
        problem.actions,
        problem.regressor_class,
        scripted if script else partial(CountedEnvironment, problem),
        problem,
        arguments=(problem.source,) if problem.source and not script else (),
        scripted=script is not None,
    )
