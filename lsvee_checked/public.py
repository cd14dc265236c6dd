"""The names that `import lsvee_checked` gives."""

from lsvee_checked import reports as _reports  # it shows results in notebooks
from lsvee_checked.core.algorithm import Algorithm, Answer
from lsvee_checked.core.claims import assumption, claim, conjecture, good_event
from lsvee_checked.core.contract import contract
from lsvee_checked.core.facts import Facts
from lsvee_checked.core.run import Run
from lsvee_checked.environments.arrays import problem_from_arrays
from lsvee_checked.environments.catalogue import builtin
from lsvee_checked.environments.decoys import with_decoys
from lsvee_checked.environments.factors import decoded
from lsvee_checked.environments.reader import load_problem, problem_from_dict
from lsvee_checked.environments.stepped import as_gymnasium, from_gymnasium, stepped
from lsvee_checked.environments.task import counted
from lsvee_checked.environments.writer import save_problem
from lsvee_checked.errors import AssumptionError, BudgetError, LsveeError, Notice, UsageError
from lsvee_checked.runs.policies import load_policy
from lsvee_checked.runs.result import Refuted, Result, Violation
from lsvee_checked.runs.session import Session, run
from lsvee_contracts.assumptions import bounded, deterministic, reactive, realizable
from lsvee_contracts.claims.registry import at_most
from lsvee_contracts.exact import Q, ceil, log, sqrt
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Stopped
