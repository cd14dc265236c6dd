"""Results for people and for files: terminal, trace, HTML and plots."""

from lsvee_checked.runs.result import Result
from lsvee_contracts.model import Problem


def _show_in_notebook(result: Result) -> str:
    from lsvee_checked.reports.html.render import render

    return render("notebook.html", result)


def _draw_in_notebook(problem: Problem, **unused: object) -> dict[str, str]:
    from lsvee_checked.reports.drawing import in_notebook

    return in_notebook(problem)


# Reports are built on results and problems, so those cannot import them.
Problem._repr_mimebundle_ = _draw_in_notebook  # type: ignore[attr-defined]
Result._repr_html_ = _show_in_notebook  # type: ignore[attr-defined]
