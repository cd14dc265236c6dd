"""From the settings of an experiment to jobs that any process can perform.

Every run unpacks its own copy of the task and of the user's functions, with or without workers. So
no state passes from one run to the next, and a record depends on nothing but its job.
"""

from __future__ import annotations

import pickle
import threading
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from lsvee_checked.environments.stepped.copying import dumps
from lsvee_checked.environments.stepped.source import check_independent
from lsvee_checked.environments.task import Task
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.experiments.records import Record, record_of
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.recipes import Recipe
from lsvee_checked.runs.replay import replay_command
from lsvee_checked.runs.result import Violation
from lsvee_checked.runs.session import Session

_ONE_RUN = threading.Lock()
"""A run moves the interpreter's recursion limit, which the threads of a Dask worker share."""


class Setting(NamedTuple):
    """What a group of runs has in common. They take the seeds from `options.seed` up.

    `task()` makes and checks the task when it is needed, and `arguments` name it without that.
    If it is `redrawn`, each run makes it anew from the `recipe` and its own seed.
    """

    recipe: Recipe
    task: Callable[[], Task]
    arguments: tuple[str, ...]
    options: Options
    redrawn: bool = False


class PackedRun(NamedTuple):
    """One run. `task` is the pickle of a task, or of a `Recipe` for one."""

    run: int
    seed: int
    task: bytes
    options: bytes
    replay: str


def _lenient(options: Options) -> dict[str, Any]:
    return {**vars(options), "strict": False}


def checked(task: Task, options: Options) -> Task:
    """Refuse here a task that every run would refuse."""
    return Session(task, **_lenient(options)).task


def _packed(value: object) -> bytes:
    try:
        return dumps(value)
    except (TypeError, pickle.PicklingError) as error:
        raise UsageError(f"each run needs its own copy of your task and functions, but: {error}") from None


def jobs_of(settings: Sequence[Setting], runs: int, done: Container[int]) -> Iterator[PackedRun]:
    """Those that are not `done`. A setting's task is built when its turn comes."""
    for i, setting in enumerate(settings):
        if not (due := [j for j in range(runs) if i * runs + j not in done]):
            continue
        task, options = setting.task(), setting.options
        packed, packed_options = b"" if setting.redrawn else _packed(task), _packed(options)
        if runs > 1 and not task.follows_seeds:
            check_independent(partial(_unpacked, _packed(task)))
        for j in due:
            seed = options.seed + j
            if setting.redrawn:
                packed = _packed(recipe := setting.recipe.at(seed=seed))
                task = replace(task, arguments=(recipe.name, *task.arguments[1:]) if recipe.family else ())
            yield PackedRun(
                i * runs + j, seed, packed, packed_options, replay_command(task, replace(options, seed=seed))
            )


def _unpacked(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except ImportError as error:
        raise UsageError(f"a worker cannot import your code: {error}") from None


def perform(job: PackedRun) -> Record:
    """Under `strict` too the run goes on to its end, since one that is cut short would bias every rate."""
    options = replace(_unpacked(job.options), seed=job.seed)
    out_of_budget = None
    try:
        with _ONE_RUN:
            task = _unpacked(job.task)
            session = Session(task.task() if isinstance(task, Recipe) else task, **_lenient(options))
            session.lsvee()
    except Violation:
        pass
    except BudgetError as error:
        out_of_budget = str(error)
    except UsageError as error:
        raise UsageError(f"in the run with seed {job.seed}: {error}") from error
    result = replace(session.result(), options=options.for_units(session.task.units))
    return record_of(job.run, result, out_of_budget, job.replay)
