"""What this package asks of Gymnasium and of a user's regressors."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lsvee_checked.environments.factors import Factor, numbers
from lsvee_checked.environments.task import Env
from lsvee_checked.errors import UsageError
from lsvee_checked.extras import needing
from lsvee_checked.guard import guarding
from lsvee_checked.numerals import read_number
from lsvee_contracts.units import Units

Regressor: TypeAlias = Callable[[int, NDArray[Any]], ArrayLike]
"""From the number of steps taken and B stacked observations to B × K values, in the environment's units."""

Decoder: TypeAlias = Callable[[int, NDArray[Any]], ArrayLike]
"""From the number of steps taken and B stacked observations to B latent states."""

Label: TypeAlias = Callable[[int, Any], str]
"""From the number of steps taken and an observation, None once the episode is over, to a model's name."""

_RESETTING, _STEPPING = guarding("the environment's `reset`"), guarding("the environment's `step`")


def default_label(h: int, observation: object) -> str:
    """Name an observation with its level, from 1, so that it differs from the same one on another level."""
    return f"{h + 1}:{'over' if observation is None else observation}"


def read_units(shift: object, scale: object) -> Units:
    units = Units(read_number(shift, "shift"), read_number(scale, "scale"))
    if units.scale <= 0:
        raise UsageError(f"scale must be above 0, not {scale}")
    return units


def actions_of(env: Env) -> range:
    """The environment's own numbers for its K actions."""
    with needing("gymnasium"):
        import gymnasium

    if not isinstance(env, gymnasium.Env):
        raise UsageError(f"expected a Gymnasium environment, as gymnasium.make gives, not {env!r:.80}")
    space = env.action_space
    if not isinstance(space, gymnasium.spaces.Discrete):
        raise UsageError(f"the action space must be Discrete, not {space}")
    return range(int(space.start), int(space.start) + int(space.n))


def name_of(env: Env) -> str:
    return env.spec.id if env.spec else type(env.unwrapped).__name__


def cut_short(steps: int, H: int) -> UsageError:
    return UsageError(
        f"the environment truncates after {steps} steps, before the horizon of {H}. Lower the horizon, or "
        "raise the time limit, as with gymnasium.make(…, max_episode_steps=…)"
    )


def seed_generator(env: Env, seed: int) -> None:
    """Seed `np_random` directly, for a wrapper or a `reset` that does not pass its seed on."""
    env.unwrapped.np_random = np.random.default_rng(seed)


def begin(env: Env, seed: int) -> Any:
    """Reset `env`, which must have Gymnasium's form and not the older Gym's, and return its observation."""
    with _RESETTING:
        result: Any = env.reset(seed=seed)
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise UsageError(f"the environment's `reset` must return (observation, info), not {result!r:.80}")
    return result[0]


def step(env: Env, action: int) -> tuple[Any, Any, Any, Any, Any]:
    """Step `env`, which must have Gymnasium's form."""
    with _STEPPING:
        result = env.step(action)
    if not isinstance(result, tuple | list) or len(result) != 5:
        raise UsageError(
            "the environment's `step` must return five values, (observation, reward, terminated, truncated, "
            f"info), not {result!r:.80}. The older Gym had four"
        )
    return result


def as_float(reward: Any) -> float | np.floating[Any]:
    """A step's reward, in its own dtype if that is narrower than a Python float."""
    if isinstance(reward, float | int):
        return float(reward)
    if getattr(reward, "dtype", None) in (np.float32, np.float16) and np.size(reward) == 1:
        narrow: np.floating[Any] = np.asarray(reward).flat[0]
        return narrow
    try:
        return float(np.asarray(reward).item())
    except (TypeError, ValueError):
        raise UsageError(f"the environment's reward must be one number, not {reward!r:.80}") from None


def frozen(observation: Any) -> Hashable:
    """Copy an observation into numbers, text and tuples. A dict becomes pairs, and an array is flattened."""
    if hasattr(observation, "__array__"):  # a tensor too, whose `repr` leaves out digits and entries
        array = np.asarray(observation)
        return tuple(array.ravel().tolist()) if array.ndim else array.item()
    if isinstance(observation, Mapping):
        return tuple([(name, frozen(observation[name])) for name in sorted(observation, key=str)])
    if isinstance(observation, tuple | list):
        return tuple(map(frozen, observation))
    return observation if isinstance(observation, int | float | str) else repr(observation)


def batch_of_one(observation: Any) -> NDArray[Any]:
    """Copy an observation into a read-only array of one row. A dict, or a tuple of arrays, has fields."""
    if isinstance(observation, tuple) and not all(map(np.isscalar, observation)):
        observation = dict(enumerate(observation))
    if isinstance(observation, Mapping):
        parts = {str(name): batch_of_one(observation[name]) for name in sorted(observation, key=str)}
        batch = np.empty(1, [(name, part.dtype, part.shape[1:]) for name, part in parts.items()])
        for name, part in parts.items():
            batch[name] = part
    else:
        batch = np.array([observation])
    batch.flags.writeable = False
    return batch


def stack(batches: list[NDArray[Any]]) -> NDArray[Any]:
    """Join batches into one. It is read-only because every function gets the same array."""
    try:
        batch = np.concatenate(batches)
    except (TypeError, ValueError):
        raise UsageError(
            "the observations of a level differ in shape. Pad them to one, with TransformObservation"
        ) from None
    batch.flags.writeable = False
    return batch


def evaluate(who: str, function: Factor, batch: NDArray[Any], h: int, K: int) -> NDArray[np.floating[Any]]:
    """Call a regressor or a factor on B observations, and return B × K finite floats of any dtype."""
    with guarding(who):
        returned = function(batch)
    values, B = numbers(returned, f"what {who} returned after {h} steps"), len(batch)
    values = values if values.dtype in (np.float32, np.float16) else values.astype(float, copy=False)
    if values.shape != (B, K):
        raise UsageError(
            f"{who} must return a row of {K} values for each observation: "
            f"shape {(B, K)} for this batch, not {values.shape}"
        )
    return values
