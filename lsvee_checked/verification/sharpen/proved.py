"""The least value of a constant at which every step of the paper's analysis is proved, for all sizes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from lsvee_checked.errors import BudgetError
from lsvee_checked.verification.prove.driver import SECONDS
from lsvee_checked.verification.prove.obligation import Obligation, Question
from lsvee_checked.verification.prove.solvers import ask_z3
from lsvee_checked.verification.prove.step import ProofStep
from lsvee_checked.verification.prove.steps import PAPER
from lsvee_checked.verification.prove.steps.shared import inductive_slope, least_escape
from lsvee_checked.verification.prove.verdict import decide
from lsvee_checked.verification.sharpen.bisection import farthest
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.schedules.paper import PRINTED, Constants

_PRECISION = Q(1, 5000)
_ORDER = "n_test n1 n_train margin_phi margin_log test_offset test_slope demand phi n2"
"""The order in which constants are lowered. Each makes room for those after it."""


def _question(step: ProofStep, constants: Mapping[str, Q]) -> str:
    lines = Obligation(step, constants).script(Question.PROOF).splitlines()
    return "\n".join(line for line in lines if not line.startswith(";"))


class Prover:
    """Proves the steps at values of one constant, with the `others` held. It asks no question twice."""

    def __init__(self, name: str, others: Mapping[str, Q]) -> None:
        self.name, self.others, self.printed = name, others, Q(getattr(PRINTED, name))
        self._answers: dict[str, bool] = {}
        self._steps = list(PAPER)

    def at(self, value: Q) -> dict[str, Q]:
        return {**self.others, self.name: value}

    def failing(self, value: Q) -> Iterator[ProofStep]:
        """Yield the steps that z3 does not prove at that value."""
        for step in list(self._steps):
            if (question := _question(step, self.at(value))) not in self._answers:
                self._answers[question] = ask_z3(question, SECONDS).verdict == "unsat"
            if not self._answers[question]:
                self._steps.sort(key=lambda other: other is not step)
                yield step

    def goes_through(self, value: Q) -> bool:
        return next(self.failing(value), None) is None

    def least(self) -> Q | None:
        """Find the least value that z3 proves. Return None if the steps fail at the printed one."""
        if not self.goes_through(self.printed):
            return None
        return farthest(self.goes_through, self.printed, ZERO, _PRECISION)


def confirm(constants: Mapping[str, Q]) -> None:
    """Give each step that the `constants` change every cross-check of `lsvee prove`."""
    for step in PAPER:
        if _question(step, constants) != _question(step, {}):
            item = decide(Obligation(step, constants), SECONDS)
            if not item.ok:
                values = ", ".join(f"{name} = {value}" for name, value in constants.items())
                raise BudgetError(f"at {values}, z3 proved {step.id}, and then it was {item.status}")


def moved(constants: Mapping[str, Q]) -> dict[str, Q]:
    """The numbers inside the proof that are not the paper's. Only n₂ needs more than its q > ε/8."""
    c, numbers = Constants(**constants), {}
    if inductive_slope(c) != PRINTED.test_slope:
        numbers["inductive_slope"] = inductive_slope(c)
    if c.n2 < PRINTED.n2:
        numbers["least_escape"] = least_escape(c)
    return numbers


def sharpen_together() -> dict[str, Q]:
    """A value for every constant, such that the steps are proved with all of them at once."""
    constants: dict[str, Q] = {}
    for name in _ORDER.split():
        if (least := Prover(name, dict(constants)).least()) is None:
            raise BudgetError(f"z3 did not prove the steps at the printed {name}; try `lsvee prove`")
        constants[name] = least
    confirm(constants)
    return constants
