"""From the settings of an experiment to jobs that any process can perform.

Every run unpacks its own copy of the task and of the user's functions, with or without workers. So
no state passes from one run to the next, and a record depends on nothing but its job.
"""

from __future__ import annotations

import os
import pickle
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import cloudpickle

from lsvee_checked.environments.catalogue import find_task, join_name, split_name
from lsvee_checked.environments.task import Task
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.experiments.records import Record, record_of
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.replay import replay_command
from lsvee_checked.runs.result import Violation
from lsvee_checked.runs.session import Session
from lsvee_checked.runs.user_code import blaming
from lsvee_contracts.model import Problem

Source: TypeAlias = str | os.PathLike[str] | Problem | Task
"""A problem, or what `lsvee run` would take as its name."""

_ONE_RUN = threading.Lock()
"""A run moves the interpreter's recursion limit, which the threads of a Dask worker share."""


class Setting(NamedTuple):
    """What a group of runs has in common. They take the seeds from `options.seed` up.

    With `redrawn`, the task is a built-in that each run builds anew from its own seed.
    """

    task: Task
    options: Options
    redrawn: bool = False


class Job(NamedTuple):
    """One run. `task` is a pickle, or the arguments of `find_task`."""

    run: int
    seed: int
    task: bytes | tuple[str, bool]
    options: bytes
    replay: str


def checked_task(source: Source, stepped: bool, options: Options) -> Task:
    """The task of `source`, refused here if every run would refuse it."""
    if isinstance(source, str | os.PathLike):
        source = find_task(os.fspath(source), stepped)
    elif stepped:
        raise UsageError("`stepped` goes with a problem's name or file; otherwise pass a stepped task")
    return Session(source, **vars(options)).task


def _packed(value: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except (TypeError, pickle.PicklingError) as error:
        raise UsageError(f"each run needs its own copy of your task and functions, but: {error}") from None


def jobs_of(settings: Sequence[Setting], runs: int) -> Iterator[Job]:
    for i, (task, options, redrawn) in enumerate(settings):
        packed_task, packed_options = _packed(task), _packed(options)
        family = split_name(task.arguments[0]) if redrawn else None
        for j in range(runs):
            seed, arguments = options.seed + j, task.arguments
            if family:
                arguments = (join_name(family[0], {**family[1], "seed": seed}), *arguments[1:])
            yield Job(
                i * runs + j,
                seed,
                (arguments[0], task.stepped) if family else packed_task,
                packed_options,
                replay_command(replace(task, arguments=arguments), replace(options, seed=seed)),
            )


def _unpacked(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except ImportError as error:
        raise UsageError(f"a worker cannot import your code: {error}") from None


def perform(job: Job) -> Record:
    options = replace(_unpacked(job.options), seed=job.seed)
    out_of_budget = None
    try:
        with _ONE_RUN, blaming(options.replace.values()):
            task = _unpacked(job.task) if isinstance(job.task, bytes) else find_task(*job.task)
            session = Session(task, **vars(options))
            session.lsvee()
    except Violation:
        pass
    except BudgetError as error:
        out_of_budget = str(error)
    except UsageError as error:
        raise UsageError(f"in the run with seed {job.seed}: {error}") from error
    return record_of(job.run, session.result(), out_of_budget, job.replay)
