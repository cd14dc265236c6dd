"""The command that repeats a run."""

from __future__ import annotations

from lsvee_checked.environments.task import Task
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.result import shell_command


def replay_command(task: Task, options: Options) -> str:
    """A task that only Python can build gets a comment that says what to do."""
    if not task.arguments and (task.stepped or task.scripted):
        return f"# in Python, the same call with seed={options.seed}"
    source = list(task.arguments or ["PROBLEM.json"])
    if source[0].startswith("-"):
        source[0] = f"./{source[0]}"
    command = shell_command("lsvee", "run", *source, *options.arguments())
    return command if task.arguments else f"{command}  # after save_problem(problem, 'PROBLEM.json')"
