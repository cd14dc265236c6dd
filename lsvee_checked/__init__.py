"""LSVEE (Krishnamurthy, Agarwal and Langford, 2016), with the paper's claims as runtime contracts.

The public surface is the names below and those that docs/reference.md lists. The rest may change.
"""

from lsvee_checked.environments.arrays import problem_from_arrays
from lsvee_checked.environments.catalogue import builtin
from lsvee_checked.environments.decoys import with_decoys
from lsvee_checked.environments.factors import decoded
from lsvee_checked.environments.reader import load_problem, problem_from_dict
from lsvee_checked.environments.stepped import as_gymnasium, from_gymnasium, stepped
from lsvee_checked.environments.task import counted
from lsvee_checked.environments.writer import save_problem
from lsvee_checked.errors import AssumptionError, BudgetError, LsveeError, Notice, UsageError
from lsvee_checked.monitor.facts import Facts
from lsvee_checked.runs.lemmas import conjecture, good_event
from lsvee_checked.runs.result import Refuted, Result, Violation
from lsvee_checked.runs.session import Session, run
from lsvee_contracts.claims.registry import at_most
from lsvee_contracts.exact import log, sqrt
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Stopped


def _show_in_notebook(result: Result) -> str:
    from lsvee_checked.reports.html.render import render

    return render("notebook.html", result)


# Reports are built on results, so the two are joined here, above both.
Result._repr_html_ = _show_in_notebook  # type: ignore[attr-defined]

__all__ = [
    "AssumptionError",
    "BudgetError",
    "Facts",
    "LsveeError",
    "Notice",
    "Problem",
    "Refuted",
    "Result",
    "Session",
    "Stopped",
    "UsageError",
    "Violation",
    "as_gymnasium",
    "at_most",
    "builtin",
    "conjecture",
    "counted",
    "decoded",
    "from_gymnasium",
    "good_event",
    "load_problem",
    "log",
    "problem_from_arrays",
    "problem_from_dict",
    "run",
    "save_problem",
    "sqrt",
    "stepped",
    "with_decoys",
]
