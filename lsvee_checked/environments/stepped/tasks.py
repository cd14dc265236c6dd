"""Tasks that are really stepped."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np

from lsvee_checked.environments.factors import Decoded, Factor, Level, by_level
from lsvee_checked.environments.limits import check_product, check_size
from lsvee_checked.environments.stepped.agreement import check_agreement
from lsvee_checked.environments.stepped.interface import (
    Label,
    Regressor,
    actions_of,
    check_names,
    default_label,
    name_of,
    read_units,
)
from lsvee_checked.environments.stepped.modelled import ModelledView
from lsvee_checked.environments.stepped.predicted import Functions, PredictedView, names_of, regressor_class
from lsvee_checked.environments.stepped.replay import SteppedEnvironment
from lsvee_checked.environments.stepped.seeding import draws_by_its_seed
from lsvee_checked.environments.task import Env, Task
from lsvee_checked.errors import Notice, UsageError
from lsvee_checked.extras import needing
from lsvee_checked.numerals import read_whole
from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Shape
from lsvee_contracts.units import UNCHANGED, Units

BATCH = 256
COPIES = 32


def as_gymnasium(problem: Problem | Task) -> Env:
    """A problem as a new Gymnasium environment, or the environment that a stepped task steps.

    A problem's observations are positions in `problem.observations`, with one more for the end.
    """
    if isinstance(problem, Task) and problem.env is not None:
        return problem.env() if callable(problem.env) else problem.env
    if not isinstance(problem, Problem):
        raise UsageError(f"expected a problem or a stepped task, not {problem!r:.80}")
    with needing("gymnasium"):
        from lsvee_checked.environments.stepped.problem_env import ProblemEnv
    return ProblemEnv(problem)


def stepped(
    env: Problem | Env | Callable[[], Env],
    regressors: Mapping[str, Regressor] | None = None,
    *,
    factors: Sequence[Level] | None = None,
    horizon: int | None = None,
    width: int | None = None,
    model: Problem | None = None,
    label: Label = default_label,
    shift: float | str | Q = 0,
    scale: float | str | Q = 1,
    batch: int = BATCH,
) -> Task:
    """A task for `run` in which every episode is really stepped.

    - `stepped(problem)` steps a finite problem.
    - `stepped(env, regressors, horizon=H, width=M)` steps a Gymnasium environment with at most M hidden
      states a level. `regressors[name](h, observations)` gives K values for each of up to `batch` stacked
      observations, met after h steps. Claims that need the truth are unchecked.
    - `stepped(env, factors=…, width=M)` does so with a product class. `factors[h]` holds functions of the
      observations alone, by name or in a list; `decoded` makes them from decoders and latent tables.
    - `stepped(env, model=problem)` takes the sizes and the regressors from an exact model, and checks every
      claim. `label(h, observation)` names an observation as the model does. An environment that is found
      to depart from the model, here or in a run, is refused.

    `env` may be a function that makes a new copy each time, so that rollouts are batched too. Each step
    earns (r + `shift`) / `scale`. Regressors predict in the environment's units, and ε is in the new ones.
    """
    units, batch = read_units(shift, scale), read_whole(batch, "batch", 1)
    if isinstance(env, Problem):
        if (regressors, factors, horizon, width, model, label, units) != (None,) * 5 + (
            default_label,
            UNCHANGED,
        ):
            raise UsageError("a problem has its own sizes, regressors and rewards; give only batch with it")
        problem = partial(as_gymnasium, env)
        problem().close()  # without Gymnasium, say so now
        view = partial(ModelledView, env, partial(_named, env), units, made_from=True)
        arguments = (env.source, "--stepped") if env.source else ()
        return replace(_modelled(problem, env, view, batch), arguments=arguments, rests_on_model=False)

    with ExitStack() as stack:
        one = env() if callable(env) else env
        actions = actions_of(one)
        if one is not env:
            stack.callback(one.close)
        if model is None:
            return _predicted(env, one, regressors, factors, horizon, width, units, batch)
        if (regressors, factors, horizon, width) != (None,) * 4:
            raise UsageError("a model has its own regressors, horizon and width; give either it or them")
        _check_model(model, len(actions))
        view = partial(ModelledView, model, label, units)
        check_agreement(one, model, view())
        return _modelled(env, model, view, batch)


def original(make: Callable[[], Env], model: Problem, label: Label = default_label) -> Task:
    """The environment that a built-in's model was written from. Only its runs hold it to the model."""
    return _modelled(make, model, partial(ModelledView, model, label, model.units), BATCH)


def _modelled(
    env: Env | Callable[[], Env], model: Problem, view: Callable[[], ModelledView], batch: int
) -> Task:
    return Task(
        model.name,
        model.shape,
        model.actions,
        model.regressor_class,
        partial(_environment, env, view, model.shape.H, batch),
        model,
        stepped=True,
        env=env,
        rests_on_model=True,
    )


def _predicted(
    env: Env | Callable[[], Env],
    one: Env,
    regressors: Mapping[str, Regressor] | None,
    factors: Sequence[Level] | None,
    horizon: int | None,
    width: int | None,
    units: Units,
    batch: int,
) -> Task:
    """`one` is `env`, or a copy that it made."""
    actions, name, space = actions_of(one), name_of(one), one.observation_space
    H, K = None if horizon is None else read_whole(horizon, "horizon", 1), len(actions)
    functions: Functions
    if regressors is not None and factors is not None:
        raise UsageError("give the class as `regressors` or as `factors`, not both")
    if width is not None and factors is not None:
        functions = _factors(factors, H, K)
        H = len(functions)
    elif width is not None and regressors is not None and H is not None:
        functions = _functions(regressors)
        check_size(H, 1, K, len(functions))
    else:
        raise UsageError(
            "without a model, give regressors, horizon and width (the hidden states of a level); "
            "or factors and width"
        )
    if space.shape is None:
        raise UsageError(
            f"observations must be arrays or numbers, not {space}; FlattenObservation makes them so"
        )
    names = names_of(functions)
    shape = Shape(
        H, K, read_whole(width, "width", 1), names.size if isinstance(names, Product) else len(names)
    )
    copies = COPIES
    if callable(env) and batch > 1 and not draws_by_its_seed(env, one, H):
        copies = 1
        warnings.warn(
            f"{name} draws numbers that `reset(seed=…)` does not govern, and its copies might all draw the "
            "same. So one copy plays every episode, and a run's seed may not fix them. Draw from "
            "`self.np_random` instead",
            Notice,
            stacklevel=3,
        )
    predicted = partial(PredictedView, functions, H, K, units, copies)
    return Task(
        units.title(name),
        shape,
        tuple(map(str, actions)),
        partial(regressor_class, names),
        partial(_environment, env, predicted, shape.H, batch),
        stepped=True,
        env=env,
    )


def _environment(
    env: Env | Callable[[], Env],
    view: Callable[[], ModelledView | PredictedView],
    H: int,
    batch: int,
    rng: np.random.Generator,
) -> SteppedEnvironment:
    return SteppedEnvironment(env, view(), H, batch, rng)


def _named(problem: Problem, h: int, position: int) -> str:
    return problem.observations[position]


def _check_model(model: object, K: int) -> None:
    if not isinstance(model, Problem):
        raise UsageError(f"model must be a problem, as from_gymnasium gives, not {model!r:.80}")
    if model.shape.K != K:
        raise UsageError(f"the model has {model.shape.K} actions and the environment {K}")


def _factors(factors: object, H: int | None, K: int) -> list[Mapping[str, Factor]]:
    levels = by_level(factors, H)
    check_size(len(levels), 1, K, 1)
    check_product(list(map(len, levels)), [1] * len(levels), K)
    for h, level in enumerate(levels):
        if isinstance(level, Decoded) and level.actions != K:
            raise UsageError(f"the tables of factors[{h}] have {level.actions} values a row, for {K} actions")
        for name, factor in level.items():
            if not callable(factor):
                raise UsageError(
                    f"factors[{h}][{name!r}] must be a function of observations, not {factor!r:.80}"
                )
    return [level if isinstance(level, Decoded) else dict(level) for level in levels]


def _functions(regressors: Mapping[str, Regressor]) -> dict[str, Regressor]:
    check_names(regressors)
    for name, regressor in regressors.items():
        if not callable(regressor):
            raise UsageError(
                f"regressor {name!r} must be a function of (h, observations), not {regressor!r:.80}"
            )
    return dict(regressors)
