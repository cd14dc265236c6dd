"""Tasks that are really stepped."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lsvee_checked.environments.decoders import OWN
from lsvee_checked.environments.factors import Decoded, Factor, Level, by_level, named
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
)
from lsvee_checked.environments.stepped.modelled import ModelledView
from lsvee_checked.environments.stepped.predicted import (
    Functions,
    GreedyView,
    PredictedView,
    names_of,
    regressor_class,
)
from lsvee_checked.environments.stepped.replay import SteppedEnvironment, View
from lsvee_checked.environments.stepped.source import EnvSource, follows_seeds
from lsvee_checked.environments.task import Env, Task, counted, no_decoders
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
      observations, met after h steps.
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
    ways = {"regressors": regressors, "factors": factors, "decoders": decoders, "model": model}
    given = [name for name, way in ways.items() if way is not None]
    sized = (latent, horizon, width) != (None, None, None)
    if isinstance(env, Problem):
        if given or sized or (label, units) != (default_label, UNCHANGED):
            raise UsageError("a problem has its own sizes, regressors and rewards; give only batch with it")
        as_gymnasium(env)  # without Gymnasium, say so now
        view = partial(ModelledView, env, partial(_named, env), units, made_from=True)
        task = _modelled(EnvSource(partial(as_gymnasium, env)), env, view, batch)
        return replace(task, arguments=(env.source, "--stepped") if env.source else (), rests_on_model=False)
    if model is not None and (len(given) > 1 or sized):
        raise UsageError("a model has its own regressors, horizon and width; give either it or them")
    if len(given) > 1:
        raise UsageError(f"give `{given[0]}` or `{given[1]}`, not both")
    if (decoders is None) != (latent is None):
        raise UsageError("`decoders` and `latent`, the number of their states, go together")

    source = EnvSource(env)
    K = len(actions_of(source.env))
    if model is not None:
        if not isinstance(model, Problem):
            raise UsageError(f"model must be a problem, as from_gymnasium gives, not {model!r:.80}")
        if model.shape.K != K:
            raise UsageError(f"the model has {model.shape.K} actions and the environment {K}")
        task = _modelled(source, model, partial(ModelledView, model, label, units), batch)
    else:
        H = None if horizon is None else read_whole(horizon, "horizon", 1)
        functions: Functions = {}
        if factors is not None:
            functions = _factors(factors, H, K)
            H = len(functions)
        elif H is None:
            raise UsageError("without a model, give `horizon`: the number of steps of an episode")
        elif regressors is not None:
            functions = _functions(regressors, "regressors")
        names = names_of(functions)
        N = names.size if isinstance(names, Product) else len(names)
        shape = Shape(H, K, 0 if width is None else read_whole(width, "width", 1), N)
        check_size(H, 1, K, 1 if factors is not None else N)
        task = _unmodelled(source, functions, decoders, latent, shape, units, batch)

    from lsvee_checked.environments.stepped.wrappers import check_time_limit  # it imports Gymnasium

    check_time_limit(source.env, task.shape.H)
    if model is not None:
        check_agreement(source.env, model, ModelledView(model, label, units))
    return replace(task, follows_seeds=follows_seeds(source.env, task.shape.H))


def original(make: Callable[[], Env], model: Problem, label: Label = default_label) -> Task:
    """Step the environment that a built-in's model was written from. Only its runs hold it to the model."""
    return _modelled(EnvSource(make), model, partial(ModelledView, model, label, model.units), BATCH)


def _modelled(source: EnvSource, model: Problem, view: Callable[[], View], batch: int) -> Task:
    environment = partial(_environment, source, view, model.shape.H, batch)
    return replace(
        counted(model),
        environment=environment,
        stepped=True,
        arguments=(),
        env=source.given,
        rests_on_model=True,
    )


def _unmodelled(
    source: EnvSource,
    functions: Functions,
    decoders: Mapping[str, Decoder] | None,
    latent: int | None,
    shape: Shape,
    units: Units,
    batch: int,
) -> Task:
    (H, K, _, _), env = shape, source.env
    view: Callable[[], View]
    states: Callable[[], Decoders | None] = no_decoders
    greedy = partial(GreedyView, functions, H, K, units)
    if functions:
        view = partial(PredictedView, functions, H, K, units)
    elif decoders is not None:
        decoders, M = _functions(decoders, "decoders"), read_whole(latent, "latent", 1)
        view = partial(DecodedView, decoders, M, H, units)
        states = partial(
            Decoders, tuple(decoders), M, as_decoded, partial(_by_level, source, decoders, M, H, units)
        )
    else:
        size = size_of(getattr(env, "observation_space", None))
        view = partial(DiscreteView, size, H, units)
        states = partial(Decoders, OWN, size, as_itself)
    return Task(
        units.title(name_of(env)),
        shape,
        tuple(map(str, actions_of(env))),
        partial(regressor_class, names_of(functions)),
        partial(_environment, source, view, H, batch),
        stepped=True,
        env=source.given,
        units=units,
        decoders=states,
        greedy=partial(_environment, source, greedy, H, batch) if functions else None,
    )


def _environment(
    source: EnvSource, view: Callable[[], View], H: int, batch: int, rng: np.random.Generator
) -> SteppedEnvironment:
    return SteppedEnvironment(source.env, view(), H, batch, rng)


def _by_level(source: EnvSource, decoders: Mapping[str, Decoder], M: int, H: int, units: Units) -> list[str]:
    """Name the decoders that, in a few random episodes, give an observation another state than at level 0."""
    names, rng = list(decoders), np.random.default_rng(0)
    at_first = {f"{name} at level 0": partial(_at_first, decoder) for name, decoder in decoders.items()}
    environment = SteppedEnvironment(
        source.env, DecodedView({**decoders, **at_first}, M, H, units), H, BATCH, rng
    )
    K = len(actions_of(source.env))
    episodes = environment.episodes(lambda h, x: int(rng.integers(K)), 32)
    seen = [z for episode in episodes for x, _, _ in episode if (z := as_decoded(x))]
    return [name for d, name in enumerate(names) if any(z[d] != z[len(names) + d] for z in seen)]


def _at_first(decoder: Decoder, h: int, batch: Any) -> Any:
    return decoder(0, batch)


def _named(problem: Problem, h: int, position: int) -> str:
    return problem.observations[position]


def _factors(factors: object, H: int | None, K: int) -> list[Mapping[str, Factor]]:
    levels = by_level(factors, H)
    check_size(len(levels), 1, K, 1)
    check_product(list(map(len, levels)), [1] * len(levels), K)
    for h, level in enumerate(levels):
        if isinstance(level, Decoded) and level.actions != K:
            raise UsageError(f"the tables of factors[{h}] have {level.actions} values a row, for {K} actions")
        _check_callable(level, f"factors[{h}]", "observations")
    return [level if isinstance(level, Decoded) else dict(level) for level in levels]


def _functions(functions: object, what: str) -> dict[str, Regressor]:
    _check_callable(functions := named(functions, what), what, "(h, observations)")
    return dict(functions)


def _check_callable(functions: Mapping[str, Any], what: str, of: str) -> None:
    for name, function in functions.items():
        if not callable(function):
            raise UsageError(f"{what}[{name!r}] must be a function of {of}, not {function!r:.80}")
