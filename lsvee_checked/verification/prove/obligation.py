"""A step as three questions in SMT-LIB. The solvers get the very text that is exported."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum

from lsvee_checked.verification.prove.step import Argument, ProofStep
from lsvee_checked.verification.prove.symbols import PointValues, Variables
from lsvee_checked.verification.prove.theory import condition, merged, symbol
from lsvee_checked.verification.reals.polynomials import joined, numeral
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.paper import Constants

FORMAT = 1
_SAMPLES = 3**7


class Question(StrEnum):
    """Each asks for a point where the hypotheses hold."""

    PROOF = "proof"
    """A point where the conclusion also fails. There should be none."""
    HYPOTHESES = "hypotheses"
    NEIGHBOUR = "neighbour"
    """A point where the neighbour also fails."""


def checked(argument: object) -> Argument:
    """Check what a step returned, and make each part a list of conditions."""
    if not isinstance(argument, Argument):
        raise TypeError(f"a step returns Argument(given, conclusion), not {type(argument).__name__}")
    given, conclusion, neighbour = argument

    def conditions(part: object) -> list[object]:
        several = isinstance(part, Iterable) and not isinstance(part, Check)
        return [condition(each) for each in (part if several else [part])]  # type: ignore[attr-defined]

    read = Argument(conditions(given), conditions(conclusion), neighbour)
    if not read.conclusion:
        raise ValueError("a step needs a conclusion")
    return read if neighbour is None else read._replace(neighbour=condition(neighbour))


class Obligation:
    UNDEFINED = ArithmeticError, ValueError
    """What a replay raises at a point where the step says nothing."""

    def __init__(self, step: ProofStep, changed: Mapping[str, Q]) -> None:
        self.step, self.changed, self.constants = step, changed, Constants(**changed)
        symbols = Variables(self.constants)
        self._theory, self._ranges = symbols.theory, symbols.ranges

        def path() -> Argument:
            symbols.declared.clear()
            return checked(step.argue(symbols))

        paths = self._theory.paths(path)
        self.has_neighbour = any(argument.neighbour is not None for _, argument in paths)

        def across_paths(part: Callable[[Argument], Sequence[object]]) -> list[str]:
            columns = itertools.zip_longest(*(part(argument) for _, argument in paths), fillvalue=True)
            return [merged(zip((taken for taken, _ in paths), column, strict=True)) for column in columns]

        self._given = across_paths(lambda argument: argument.given)
        goal = joined("and", [*across_paths(lambda argument: argument.conclusion), *self._theory.needs])
        neighbour = joined("and", across_paths(lambda a: [] if a.neighbour is None else [a.neighbour]))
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
            joined("or", (f"(= {symbol(name)} {numeral(n)})" for n in (*range(5), 9, 100, 10**4, 10**12)))
            for name, within in self._ranges.items()
            if whole and within.whole
        ]
        last, formula = self._last[question]
        sections = {
            "Ranges, and facts about roots, logarithms and rounding.": [
                *map(self._theory.text, self._theory.assumed),
                *sizes,
            ],
            "The hypotheses.": self._given,
            last: [formula],
        }
        lines = [f"; lsvee prove, format {FORMAT}", f"; {self.step.id}: {self.step.statement}"]
        lines += [f"; With {name} = {value}." for name, value in self.changed.items()]
        lines += ["(set-logic QF_NRA)"]
        meanings = {symbol(name): f"{name}, {within.meaning}" for name, within in self._ranges.items()}
        meanings |= self._theory.derived()
        lines += [f"(declare-const {name} Real) ; {text}" for name, text in meanings.items()]
        for heading, formulas in sections.items():
            lines += [f"; {heading}", *(f"(assert {f})" for f in dict.fromkeys(formulas) if f != "true")]
        return "\n".join([*lines, "(check-sat)", ""])

    @property
    def relaxed(self) -> bool:
        """Whether a solver's point may rest on a value that no logarithm takes."""
        return self._theory.relaxed

    def samples(self, most: int = _SAMPLES) -> Iterator[dict[str, Q]]:
        """Points from a small grid: all of them, or `most` at random."""
        axes = [within.samples for within in self._ranges.values()]
        rng = random.Random(0)
        picked = ([rng.choice(axis) for axis in axes] for _ in range(most))
        for values in itertools.product(*axes) if 3 ** len(axes) <= most else picked:
            yield dict(zip(self._ranges, values, strict=True))

    def answers(self, question: Question, point: Mapping[str, Q]) -> bool:
        """Replay the step at `point` in exact arithmetic, with no solver and true logarithms."""
        try:
            given, conclusion, neighbour = checked(self.step.argue(PointValues(self.constants, point)))
        except self.UNDEFINED:
            return False
        fails = {Question.PROOF: not all(conclusion), Question.NEIGHBOUR: neighbour is False}
        return all(given) and fails.get(question, True)
