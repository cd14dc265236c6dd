"""A step as three questions in SMT-LIB. The solvers get the very text that is exported."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from enum import StrEnum

from lsvee_checked.verification.prove.step import Step
from lsvee_checked.verification.prove.symbols import Values, Variables
from lsvee_checked.verification.prove.terms import joined, merged, numeral
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.paper import Constants

FORMAT = 1


class Question(StrEnum):
    """Each asks for a point where the hypotheses hold."""

    PROOF = "proof"
    """And the conclusion fails. There should be none."""
    HYPOTHESES = "hypotheses"
    NEIGHBOUR = "neighbour"
    """And the neighbour fails."""


class Obligation:
    def __init__(self, step: Step, changed: Mapping[str, Q]) -> None:
        self.step, self.changed, self.constants = step, changed, Constants(**changed)
        symbols = Variables(self.constants)
        self._theory, self._ranges = symbols.theory, symbols.ranges
        taken, arguments = zip(*self._theory.explore(lambda: step.argue(symbols)), strict=True)

        def across_paths(parts: str) -> list[str]:
            columns = zip(*(getattr(argument, parts) for argument in arguments), strict=True)
            return [merged(zip(taken, column, strict=True)) for column in columns]

        self._given = across_paths("given")
        goal = joined("and", [*across_paths("conclusion"), *self._theory.needs])
        neighbour = merged(zip(taken, (argument.neighbour for argument in arguments), strict=True))
        self._last = {
            Question.PROOF: ("The conclusion fails, or a term is undefined. Expect unsat.", f"(not {goal})"),
            Question.HYPOTHESES: ("Nothing more. Expect sat.", "true"),
            Question.NEIGHBOUR: (f"This fails: {step.neighbour}. Expect sat.", f"(not {neighbour})"),
        }

    @property
    def names(self) -> list[str]:
        """The step's own variables. The others stand for roots, logarithms and roundings of these."""
        return list(self._ranges)

    def script(self, question: Question, whole: bool = False) -> str:
        """With `whole`, sizes take only a few whole values, so that an answer can be replayed."""
        sizes = [
            joined("or", (f"(= {name} {numeral(n)})" for n in (*range(5), 9, 100, 10**4, 10**12)))
            for name, within in self._ranges.items()
            if whole and within.whole
        ]
        last, formula = self._last[question]
        sections = {
            "Ranges, and facts about roots, logarithms and rounding.": [*self._theory.facts, *sizes],
            "The hypotheses.": self._given,
            last: [formula],
        }
        lines = [f"; lsvee prove, format {FORMAT}", f"; {self.step.id}: {self.step.statement}"]
        lines += [f"; With {name} = {value}." for name, value in self.changed.items()]
        lines += ["(set-logic QF_NRA)"]
        lines += [f"(declare-const {name} Real) ; {text}" for name, text in self._theory.meanings.items()]
        for heading, formulas in sections.items():
            lines += [f"; {heading}", *(f"(assert {f})" for f in dict.fromkeys(formulas) if f != "true")]
        return "\n".join([*lines, "(check-sat)", ""])

    def samples(self) -> Iterator[dict[str, Q]]:
        """Points to try where a solver's own may rest on a value that no logarithm takes."""
        if self._theory.relaxed:
            for values in itertools.product(*(within.samples for within in self._ranges.values())):
                yield dict(zip(self._ranges, values, strict=True))

    def answers(self, question: Question, point: Mapping[str, Q]) -> bool:
        """Replay the step at `point` in exact arithmetic, with no solver and true logarithms."""
        try:
            given, conclusion, neighbour = self.step.argue(Values(self.constants, point))
        except (ArithmeticError, ValueError):
            return False
        fails = {Question.PROOF: not all(conclusion), Question.NEIGHBOUR: not neighbour}
        return all(given) and fails.get(question, True)
