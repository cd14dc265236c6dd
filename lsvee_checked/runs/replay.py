"""The command that repeats a run."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from lsvee_checked.environments.catalogue import BUILTINS
from lsvee_checked.environments.task import Task
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.user_code import NAMELESS


def shell_command(*words: str) -> str:
    """A command that a POSIX shell reads back as these words, with no raw control character in it."""
    quoted = (
        shlex.quote(word)
        if word.isprintable()
        else "$'" + "".join(f"\\x{byte:02x}" for byte in word.encode(errors="surrogateescape")) + "'"
        for word in words
    )
    return " ".join(quoted)


def replay_command(task: Task, options: Options, whole_run: bool = True) -> str:
    """What only Python can repeat gets a comment that says so, and never a command that does less."""
    flags = options.arguments()
    if not whole_run:
        return f"# in Python, the same calls on a Session with seed={options.seed}"
    nameless = any(flag.endswith(NAMELESS) for flag in flags)
    if nameless or not (task.arguments or (task.model and not task.stepped and not task.scripted)):
        return f"# in Python, the same call with seed={options.seed}"
    source = list(task.arguments or ["PROBLEM.json"])
    if moved := Path(source[0]).is_absolute():  # a report is shared, and must not give away its folder
        source[0] = os.path.relpath(source[0])
    if source[0].startswith("-") or (moved and source[0].partition(":")[0] in BUILTINS):
        source[0] = f"./{source[0]}"
    command = shell_command("lsvee", "run", *source, *flags)
    return command if task.arguments else f"{command}  # after save_problem(problem, 'PROBLEM.json')"
