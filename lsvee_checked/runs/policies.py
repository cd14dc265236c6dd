"""The policy of a result: it acts in the environment's own terms, and is stored as data."""

from __future__ import annotations

import json
import pickle
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Literal, Self, cast

import numpy as np
from pydantic import BaseModel, NonNegativeInt, ValidationError

from lsvee_checked.environments.decoders import OWN, own_states
from lsvee_checked.environments.stepped.copying import dumps
from lsvee_checked.environments.stepped.interface import actions_of
from lsvee_checked.environments.stepped.latent import size_of
from lsvee_checked.environments.task import Task, counted
from lsvee_checked.errors import UsageError
from lsvee_checked.files import MAX_FILE_BYTES, Name, check_kind, read_json, replacing
from lsvee_contracts.episodes import Actor, TablePolicy
from lsvee_contracts.model import Problem


class _Level(BaseModel, extra="forbid", strict=True):
    """Act greedily in the regressor or factor of that `name`, or by `actions` at that decoder's states."""

    name: str
    actions: dict[str, NonNegativeInt] | None = None


class _File(BaseModel, extra="forbid"):
    format: Literal[1]
    kind: Literal["policy"]
    problem: str
    modelled: bool
    K: int
    space: list[int] | None
    levels: list[_Level]
    greedy: bool = False
    first_action: int = 0


def _text(state: Hashable) -> str:
    """Write equal states alike, such as 1, 1.0 and True."""

    def plain(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(plain, part))
        return int(part) if isinstance(part, int | float) and part % 1 == 0 else part

    return str(plain(state))


class _ByText(dict[Hashable, int]):
    """A table from a file, where the states are written as text."""

    def get(self, state: Hashable, default: Any = None) -> Any:
        return super().get(_text(state), default)


class LearnedPolicy:
    """`policy(h, observation)` is the action after h steps. `choice` is a regressor, or any function.

    With `greedy`, the run did not hold the regressor's values to [0, 1], and neither does the policy.
    """

    def __init__(self, task: Task, choice: int | Actor, greedy: bool) -> None:
        self._task, self._choice, self._greedy = task, choice, greedy

    def __call__(self, h: int, observation: Any) -> int:
        shape = getattr(self._space, "shape", None)
        if shape is not None and (found := np.shape(np.asarray(observation, dtype=object))) != shape:
            raise UsageError(f"an observation of this task has the shape {shape}, and this one has {found}")
        n = size_of(self._space) if shape == () and not self._task.model else None
        if n and observation not in (shown := range(self._space.start, self._space.start + n)):
            raise UsageError(f"an observation of this task is in {shown}, and {observation!r:.80} is not")
        return self._in_own_terms(h, observation)

    @cached_property
    def _space(self) -> Any:
        return _observation_space(self._task)

    def save(self, path: Name) -> None:
        """Write a JSON file for `load_policy`. It names your regressors and decoders, and holds no code."""
        task, levels = self._task, self._levels()
        file = _File(
            format=1,
            kind="policy",
            problem=task.name,
            modelled=bool(task.model),
            K=task.shape.K,
            space=_space(task),
            levels=levels,
            greedy=self._greedy,
            first_action=_first_action(task),
        )
        if len(text := json.dumps(file.model_dump())) >= MAX_FILE_BYTES:
            raise UsageError(f"the policy's file would be past the limit of {MAX_FILE_BYTES >> 20} MiB")
        check_kind(path, "a policy")
        with replacing(path) as scratch:
            scratch.write_text(text + "\n", "utf-8")

    @cached_property
    def _actor(self) -> Actor:
        if callable(self._choice):
            return self._choice
        act = self._task.regressors().policy(self._choice).act
        return lambda h, x: act(x)

    @cached_property
    def _in_own_terms(self) -> Actor:
        make: Any = self._task.greedy if self._greedy and self._task.greedy else self._task.environment
        own: Actor = make(np.random.default_rng(0)).in_own_terms(self._actor)
        return own

    def _levels(self) -> list[_Level]:
        """With a model any policy becomes a table, which needs no class to be loaded."""
        choice, model, H = self._choice, self._task.model, self._task.shape.H
        if isinstance(choice, TablePolicy):
            tables = [(choice.decoders.names[d], table) for d, table in choice.levels]
        elif model:
            decode, actions = own_states(model).decode, [dict[Hashable, int]() for _ in range(H)]
            for x, h in model.levels.items():
                if states := decode(x):
                    actions[h][states[0]] = self._actor(h, x)
            tables = [(OWN[0], table) for table in actions]
        elif callable(choice):
            raise UsageError("this policy is a Python function, and without a model there is no table of it")
        else:
            F = self._task.regressors()
            return [
                _Level(name=n)
                for n in (F.product.factor_names(choice) if F.product else [F.names[choice]] * H)
            ]
        return [
            _Level(name=name, actions={_text(z): int(a) for z, a in table.items()}) for name, table in tables
        ]

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[bytes]]:
        """A result can go to another process even if its task holds lambdas."""
        return _unpickled, (dumps((self._task, self._choice, self._greedy)),)

    def __repr__(self) -> str:
        return f"<policy for {self._task.name!r:.80}>"


def _unpickled(data: bytes) -> Any:
    return LearnedPolicy(*pickle.loads(data))


def _observation_space(task: Task) -> Any:
    return getattr(task.source.env, "observation_space", None) if task.source else None


def _first_action(task: Task) -> int:
    return actions_of(task.source.env).start if task.source else 0


def _space(task: Task) -> list[int] | None:
    """Sum up a stepped environment's observations: how many, their shape, and where they start if not at 0.

    If they are not discrete, the first number is 0 for floats and −1 for integers.
    """
    if (space := _observation_space(task)) is None:
        return None
    size = size_of(space) or (-1 if space.dtype is not None and space.dtype.kind in "iu" else 0)
    start = np.ravel(getattr(space, "start", 0)).tolist()
    return [size, *(space.shape or ()), *(start if any(start) else ())]


def load_policy(path: Name, task: Problem | Task) -> LearnedPolicy:
    """Read a saved policy, to act in `task`. That must have its sizes, and the functions that it names."""
    if not isinstance(task, Problem | Task):
        raise UsageError(f"expected a problem, or a task as `stepped` gives, not {task!r:.80}")
    task = counted(task) if isinstance(task, Problem) else task
    try:
        file = _File.model_validate(read_json(path))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the top"
        raise UsageError(
            f"{str(path)!r} is no policy of format 1: at {where!r:.80}, {first['msg']}"
        ) from None
    if any(level.actions is not None for level in file.levels):
        task = task.without_class()
    try:
        return LearnedPolicy(task, _choice_in(task, file), file.greedy)
    except LookupError as misfit:
        raise UsageError(f"the policy for {file.problem!r:.80} does not fit this task: {misfit}") from None


def _choice_in(task: Task, file: _File) -> int | Actor:
    (H, K, _, _), levels, space = task.shape, file.levels, _space(task)
    if (len(levels), file.K) != (H, K):
        raise LookupError(f"it has H = {len(levels)} and K = {file.K}, and the task H = {H} and K = {K}")
    if space and file.space and (first := _first_action(task)) != file.first_action:
        raise LookupError(f"its actions start at {file.first_action}, and the task's at {first}")
    if space and file.space and space != file.space:
        raise LookupError("the observation space has another size, shape, start or type")
    if all(level.actions is None for level in levels):
        if product := task.regressors().product:
            return product.regressor(map(_place, levels, product.factors, ["factor"] * H))
        if len({level.name for level in levels}) > 1:
            raise LookupError("it is made of factors, and the task has none")
        return _place(levels[0], task.regressors().names, "regressor")
    if (decoders := task.decoders()) is None:
        raise LookupError("it is a table, and the task has no latent states")
    policy = TablePolicy(
        decoders,
        [(_place(level, decoders.names, "decoder"), _ByText(level.actions or {})) for level in levels],
    )
    strange = {z for level in levels for z in level.actions or ()}
    if task.model:
        strange -= {_text(z) for x in task.model.levels for z in decoders.decode(x) or ()}
    elif file.modelled:  # a model's table suits an environment whose observations it names
        own = _observation_space(task) or ()
        strange = {z for z in strange if not (z.isdecimal() and len(z) < 19 and int(z) in own)}
    elif decoders.names != OWN:
        strange = {
            z for z in strange if not (z.isdecimal() and len(z) < 19 and int(z) < (decoders.states or 0))
        }
    else:
        strange = set()
    if strange:
        raise LookupError(f"it expects the observation {min(strange)!r:.80}, which the task cannot show")
    if any(a >= K for _, table in policy.levels for a in table.values()):
        raise LookupError(f"it takes an action that is not below {K}")
    return cast(Actor, policy)


def _place(level: _Level, names: Any, what: str) -> int:
    if level.name not in names:
        raise LookupError(f"the task has no {what} {level.name!r:.80}")
    return int(names.index(level.name))
