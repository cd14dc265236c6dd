"""Tasks that are really stepped."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from lsvee_checked.environments.decoders import OWN
from lsvee_checked.environments.factors import Decoded, Level, by_level, named
from lsvee_checked.environments.limits import check_product, check_size
from lsvee_checked.environments.stepped.agreement import check_agreement
from lsvee_checked.environments.stepped.interface import (
    Decoder,
    Label,
    Regressor,
    actions_of,
    default_label,
    name_of,
    read_units,
)
from lsvee_checked.environments.stepped.latent import (
    DecodedView,
    DiscreteView,
    as_decoded,
    as_itself,
    size_of,
    using_the_level,
)
from lsvee_checked.environments.stepped.modelled import ModelledView
from lsvee_checked.environments.stepped.predicted import (
    Functions,
    GreedyView,
    PredictedView,
    names_of,
    regressor_class,
)
from lsvee_checked.environments.stepped.source import EnvSource, follows_seeds
from lsvee_checked.environments.stepped.views import View
from lsvee_checked.environments.task import Env, Task, counted
from lsvee_checked.errors import UsageError
from lsvee_checked.extras import needing
from lsvee_checked.numerals import read_whole
from lsvee_contracts.classes.product import Product
from lsvee_contracts.episodes import Decoders
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Shape
from lsvee_contracts.units import UNCHANGED, Units

BATCH = 256


def as_gymnasium(problem: Problem | Task) -> Env:
    """A problem as a new Gymnasium environment, or the environment that a stepped task steps.

    A problem's observations are positions in `problem.observations`, with one more for the end.
    """
    if isinstance(problem, Task) and problem.source:
        return problem.source.make()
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
    decoders: Mapping[str, Decoder] | None = None,
    latent: int | None = None,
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
    - `stepped(env, horizon=H)` steps a Gymnasium environment, with no class. Each observation is its own
      latent state. Without a model, claims that need the truth are unchecked.
    - `stepped(env, decoders=…, latent=M, horizon=H)` knows observations by their latent states.
      `decoders[name](h, observations)` gives a whole number below M for each of up to `batch` stacked
      observations, met after h steps. They may come beside a class, for the algorithms that use none.
    - `stepped(env, regressors, horizon=H)` has a class. `regressors[name](h, observations)` gives K values
      for each observation. LSVEE's schedules also need `width`, the most hidden states of a level.
    - `stepped(env, factors=…)` has a product class. `factors[h]` holds functions of the observations alone,
      by name or in a list; `decoded` makes them from decoders and latent tables.
    - `stepped(env, model=problem)` takes the sizes and the regressors from an exact model, and checks every
      claim. `label(h, observation)` names an observation as the model does. An environment that is found
      to depart from the model, here or in a run, is refused.

    `env` may be a function that makes the environment. Each step earns (r + `shift`) / `scale`.
    Regressors predict in the environment's units, and ε is in the new ones.
    """
    units, batch = read_units(shift, scale), read_whole(batch, "batch", 1)
    sized = any(given is not None for given in (regressors, factors, decoders, latent, horizon, width))
    if isinstance(env, Problem):
        if sized or model is not None or (label, units) != (default_label, UNCHANGED):
            raise UsageError("a problem has its own sizes, regressors and rewards; give only batch with it")
        as_gymnasium(env)  # without Gymnasium, say so now
        view = partial(ModelledView, env, partial(_named, env), units, made_from=True)
        task = _modelled(EnvSource(partial(as_gymnasium, env), batch), env, view)
        return replace(task, arguments=(env.source, "--stepped") if env.source else (), rests_on_model=False)

    source = EnvSource(env, batch)
    K = len(actions_of(source.env))
    if model is None:
        task = _unmodelled(source, K, *_class(regressors, factors, horizon, K), width, units)
        task = _decoded(task, source, decoders, latent)
    elif sized:
        raise UsageError("a model has its own regressors, horizon and width; give either it or them")
    elif not isinstance(model, Problem):
        raise UsageError(f"model must be a problem, as from_gymnasium gives, not {model!r:.80}")
    elif model.shape.K != K:
        raise UsageError(f"the model has {model.shape.K} actions and the environment {K}")
    else:
        task = _modelled(source, model, partial(ModelledView, model, label, units))

    from lsvee_checked.environments.stepped.wrappers import check_time_limit  # it imports Gymnasium

    check_time_limit(source.env, task.shape.H)
    if model is not None:
        check_agreement(source.env, ModelledView(model, label, units))
    return replace(task, follows_seeds=follows_seeds(source.env, task.shape.H))


def original(make: Callable[[], Env], model: Problem, label: Label = default_label) -> Task:
    """Step the environment that a built-in's model was written from. Only its runs hold it to the model."""
    return _modelled(EnvSource(make, BATCH), model, partial(ModelledView, model, label, model.units))


def _modelled(source: EnvSource, model: Problem, view: Callable[[], View]) -> Task:
    environment, task = partial(source.seen_by, view), counted(model)
    return replace(
        task, environment=environment, stepped=True, arguments=(), source=source, rests_on_model=True
    )


def _unmodelled(source: EnvSource, K: int, functions: Functions, H: int, width: object, units: Units) -> Task:
    names = names_of(functions)
    N = names.size if isinstance(names, Product) else len(names)
    return Task(
        units.title(name_of(source.env)),
        Shape(H, K, 0 if width is None else read_whole(width, "width", 1), N),
        tuple(map(str, actions_of(source.env))),
        partial(regressor_class, names),
        partial(source.seen_by, partial(PredictedView, functions, H, K, units)),
        stepped=True,
        source=source,
        units=units,
        greedy=partial(source.seen_by, partial(GreedyView, functions, H, K, units)),
    )


def _decoded(task: Task, source: EnvSource, decoders: object, latent: object) -> Task:
    """Give a task its latent states. Without a class, they are all that it shows."""
    if (decoders is None) != (latent is None):
        raise UsageError("`decoders` and `latent`, the number of their states, go together")
    view: Callable[[], View]
    if decoders is None:
        size = size_of(getattr(source.env, "observation_space", None))
        view, states = partial(DiscreteView, size, task.shape.H, task.units), Decoders(OWN, size, as_itself)
    else:
        functions, M = _functions(decoders, "decoders", "(h, observations)"), read_whole(latent, "latent", 1)
        view = partial(DecodedView, functions, M, task.shape.H, task.units)
        by_level = partial(using_the_level, source, functions, M, task.shape.H, task.units)
        states = Decoders(tuple(functions), M, as_decoded, by_level)
    classless = {
        "shape": task.shape._replace(N=0),
        "regressors": partial(regressor_class, ()),
        "environment": partial(source.seen_by, view),
        "decoders": partial(Decoders, *states),
        "greedy": None,
    }
    task = replace(task, classless=classless)
    return task if task.shape.N else task.without_class()


def _named(problem: Problem, h: int, position: int) -> str:
    return problem.observations[position]


def _class(regressors: object, factors: object, horizon: object, K: int) -> tuple[Functions, int]:
    """Check the functions of a class, if there is one, and return them with the horizon."""
    H = None if horizon is None else read_whole(horizon, "horizon", 1)
    if factors is None:
        if H is None:
            raise UsageError("without a model, give `horizon`: the number of steps of an episode")
        functions = {} if regressors is None else _functions(regressors, "regressors", "(h, observations)")
        check_size(H, 1, K, len(functions))
        return functions, H
    if regressors is not None:
        raise UsageError("give `regressors` or `factors`, not both")
    levels = by_level(factors, H)
    check_size(len(levels), 1, K, 1)
    check_product(list(map(len, levels)), [1] * len(levels), K)
    for h, level in enumerate(levels):
        checked = _functions(level, f"factors[{h}]", "observations")
        if not isinstance(level, Decoded):
            levels[h] = checked
        elif level.actions != K:
            raise UsageError(f"the tables of factors[{h}] have {level.actions} values a row, for {K} actions")
    return levels, len(levels)


def _functions(given: object, what: str, of: str) -> dict[str, Any]:
    for name, function in (functions := dict(named(given, what))).items():
        if not callable(function):
            raise UsageError(f"{what}[{name!r}] must be a function of {of}, not a {type(function).__name__}")
    return functions
