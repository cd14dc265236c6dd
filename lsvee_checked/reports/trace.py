"""A trace: one JSON line for each call, written as the call ends."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TextIO

from lsvee_checked.core.events import Trace
from lsvee_checked.environments.task import Task

FORMAT = 1


def trace_to(file: TextIO, task: Task) -> Callable[[Trace], None]:
    names = task.regressors().names

    def write(call: Trace) -> None:
        line = {
            "format": FORMAT,
            **call._asdict(),
            "round": call.round and call.round._asdict(),
            "path": None if call.path is None else [task.actions[a] for a in call.path],
            "eliminated": [{"regressor": names[f], "by": by} for f, by in call.eliminated],
            "state": task.model.states[call.state].name if task.model and call.state is not None else None,
        }
        file.write(json.dumps(line, ensure_ascii=False) + "\n")

    return write
