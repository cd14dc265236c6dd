"""CrossHair as an explorer: it chooses the paths, and its solver rules out the impossible ones.

This file and ratio.py hold all that depends on how CrossHair represents paths and terms.
"""

from __future__ import annotations

import inspect
import math
import time
from collections.abc import Callable, Hashable, Iterator
from functools import cache, reduce
from random import Random
from typing import Any, TypeVar

import crosshair.core_and_libs  # noqa: F401 - it resets what is registered, so it comes first
from crosshair import NoTracing, smt
from crosshair.core import explore_paths
from crosshair.options import DEFAULT_OPTIONS
from crosshair.statespace import RootNode, VerificationStatus, context_statespace

from lsvee_checked.verification.reals.explorer import CannotFollow, Impossible, OutOfTime
from lsvee_checked.verification.reals.polynomials import Clause, Constraint, Terms, without_divisors
from lsvee_checked.verification.reals.solving import LinearExplorer

T = TypeVar("T")
_COMPARISONS: dict[str, Any] = {">": smt.gt, ">=": smt.ge, "==": smt.eq, "!=": smt.distinct}


def polynomial(terms: Terms, unknown: Callable[[int], Any]) -> Any:
    def term(monomial: Any, coefficient: Any) -> Any:
        top = reduce(
            smt.mul, (unknown(u) for u, k in monomial for _ in range(k)), smt.real_val(str(coefficient))
        )
        return reduce(smt.real_div, (unknown(u) for u, k in monomial for _ in range(-k)), top)

    return reduce(smt.add, (term(*each) for each in terms))


class CrossHairExplorer(LinearExplorer):
    """Each of its paths is one of the analysis that CrossHair has under way."""

    def __init__(self, deadline: float = math.inf, rng: Random | None = None) -> None:
        super().__init__(deadline, rng)
        self._translated = cache(self._translate)

    def term(self, unknown: int) -> Any:
        return smt.const(f"real{unknown}", smt.real_sort)

    def expression(self, case: Constraint) -> Any:
        return _COMPARISONS[case.relation](
            polynomial(without_divisors(case.terms), self.term), smt.real_val(0)
        )

    def _translate(self, clause: Clause) -> list[Any]:
        return [smt.or_(*map(self.expression, each)) for each in self.linearised(clause)]

    def _question(self, constraint: Constraint) -> Any:
        question, *known = self._translated((constraint,))
        for fact in known:
            self.space.add(fact)
        return question

    def begin(self) -> None:
        super().begin()
        self.space = context_statespace()

    def add(self, clause: Clause) -> None:
        for fact in self._translated(clause):
            self.space.add(fact)

    def allows(self, constraint: Constraint) -> bool:
        return bool(self.space.is_possible(self._question(constraint)))

    def fork(self, yes: Constraint) -> bool:
        return bool(self.space.smt_fork(self._question(yes), None, self.lean if self.searching else 0.5))

    def choose(self, question: Hashable, answers: Callable[[], list[T]]) -> T:
        *first, last = answers()
        chances = (1 / left for left in range(len(first) + 1, 1, -1))
        return next(
            (a for a, p in zip(first, chances, strict=True) if self.space.smt_fork(None, None, p)), last
        )

    def follow(self, function: Callable[[], T]) -> T | CannotFollow | None:
        """Run `function` on the path under way. Return None if no numbers take it."""
        self.begin()
        try:
            end = function()
        except Impossible:
            return None
        except CannotFollow as error:
            return error
        return CannotFollow(self.reason) if self.reason else end

    def explore(self, function: Callable[[], T]) -> Iterator[T | CannotFollow]:
        """All the symbolic numbers of `function` are ours, so it needs no tracing."""

        def run(_: object) -> T | CannotFollow | None:
            with NoTracing():
                return self.follow(function)

        return paths(run, inspect.Signature(), lambda end, _: end, self.deadline - time.process_time())


def paths(
    run: Callable[[inspect.BoundArguments], Any],
    signature: inspect.Signature,
    ended: Callable[[Any, inspect.BoundArguments], T | None],
    seconds: float,
) -> Iterator[T | CannotFollow]:
    """Trace `run` on symbolic arguments, and yield `ended(result, arguments)` for each path that has one.

    The last is `CannotFollow` if CrossHair left a path unfinished. It raises `OutOfTime` after `seconds`.
    """

    def completed(space: Any, arguments: Any, _: Any, result: Any, error: Any, *__: Any) -> T | None:
        if error:
            raise error
        space.detach_path()
        with NoTracing():
            approximate, end = space.is_approximate, ended(result, arguments)
            space.is_approximate = approximate  # the values that `ended` settles only serve a replay
        return end

    options = DEFAULT_OPTIONS.overlay(per_condition_timeout=seconds, per_path_timeout=math.inf)
    exploration = explore_paths(run, signature, options, root := RootNode(), completed)
    yield from exploration
    if not exploration.exhausted:
        raise OutOfTime
    if root.child.get_status() is VerificationStatus.UNKNOWN:
        yield CannotFollow("CrossHair could not follow some path; floats and C code do that")
