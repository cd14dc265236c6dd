"""Runs LSVEE while taking notes, and writes the page."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Unpack

from lsvee_checked.environments.task import Task
from lsvee_checked.files import replacing
from lsvee_checked.monitor.watch import Call
from lsvee_checked.reports.html.diagram import draw_tree
from lsvee_checked.reports.html.paths import PathTree
from lsvee_checked.reports.html.render import render
from lsvee_checked.reports.html.survivors import History, draw_chart
from lsvee_checked.runs.options import OptionArguments
from lsvee_checked.runs.result import Result, Violation
from lsvee_checked.runs.session import Session
from lsvee_contracts.model import Problem


def render_page(result: Result, task: Task, tree: PathTree, history: History) -> str:
    diagram, chart = draw_tree(tree, task, result), draw_chart(history, task.shape.N)
    return render("page.html", result, task=task, diagram=diagram, history=history, chart=chart)


def run_to_html(
    problem: Problem | Task,
    file: str | os.PathLike[str],
    *,
    on_call: Callable[[Call], None] | None = None,
    transcript: str | os.PathLike[str] | None = None,
    **options: Unpack[OptionArguments],
) -> Result:
    """Like `run`, and writes the report to `file`.

    A `Violation` is raised after the page is written. Any other error leaves `file` as it was.
    """
    tree, history, violation = PathTree(), History(), None

    def note(call: Call) -> None:
        tree.add(call)
        history.add(call)
        if on_call:
            on_call(call)

    with replacing(file) as scratch:
        session = Session(problem, on_call=note, transcript=transcript, **options)
        try:
            session.lsvee()
        except Violation as error:
            violation = error
        result = session.result()
        scratch.write_text(render_page(result, session.task, tree, history), encoding="utf-8")
    if violation:
        raise violation
    return result
