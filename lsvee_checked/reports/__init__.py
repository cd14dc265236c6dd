"""Results for people and for files: terminal, trace, HTML and plots."""

from lsvee_checked.runs.result import Result


def _show_in_notebook(result: Result) -> str:
    from lsvee_checked.reports.html.render import render

    return render("notebook.html", result)


# Reports are built on results, so results cannot import them.
Result._repr_html_ = _show_in_notebook  # type: ignore[attr-defined]
