"""CrossHair as an explorer: it chooses the paths, and its solver gets each constraint exactly.

This file and ratio.py hold all that depends on how CrossHair represents paths and terms.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache, reduce
from random import Random
from typing import Any, NoReturn, TypeVar

import crosshair.core_and_libs  # noqa: F401 - it resets what is registered, so it comes first
from crosshair import IgnoreAttempt, NoTracing, smt
from crosshair.core import explore_paths
from crosshair.options import DEFAULT_OPTIONS
from crosshair.statespace import RootNode, VerificationStatus, context_statespace
from crosshair.util import CrosshairUnsupported, UnexploredPath

from lsvee_checked.verification.reals.explorer import CannotFollow, Explorer, Impossible, OutOfTime
from lsvee_checked.verification.reals.numbers import Number
from lsvee_checked.verification.reals.polynomials import Clause, Constraint, Relation, Terms, without_divisors

T = TypeVar("T")
_COMPARISONS: dict[str, Any] = {">": smt.gt, ">=": smt.ge, "==": smt.eq, "!=": smt.distinct}
_PATH_SECONDS = 2
"""For a call's path. Half of it is for one question to the solver."""


def _polynomial(terms: Terms, unknown: Callable[[int], Any]) -> Any:
    def term(monomial: Any, coefficient: Any) -> Any:
        top = reduce(
            smt.mul, (unknown(u) for u, k in monomial for _ in range(k)), smt.real_val(str(coefficient))
        )
        return reduce(smt.real_div, (unknown(u) for u, k in monomial for _ in range(-k)), top)

    return reduce(smt.add, (term(*each) for each in terms))


def _real(unknown: int) -> Any:
    return smt.const(f"real{unknown}", smt.real_sort)


@lru_cache(4096)
def _comparison(case: Constraint, unknown: Callable[[int], Any]) -> Any:
    return _COMPARISONS[case.relation](_polynomial(without_divisors(case.terms), unknown), smt.real_val(0))


class CrossHairExplorer(Explorer):
    """One path of the analysis that CrossHair has under way."""

    term: Callable[[int], Any] = staticmethod(_real)

    def __init__(self, rng: Random | None = None) -> None:
        super().__init__(rng=rng)
        self.space = context_statespace()

    def expression(self, case: Constraint) -> Any:
        return _comparison(case, self.term)

    def value(self, number: Number) -> Any:
        """Pick a value that the number can have on this path, and hold it to that."""
        if (model := self.space.witness()) is None:
            raise IgnoreAttempt
        value = smt.model_eval(model, term := _polynomial(number.terms, self.term))
        self.space.add(smt.or_(smt.eq(term, value)))
        return value

    def follow(self, path: Callable[[Explorer], T]) -> T:
        """Run `path`. CrossHair checks each fork, but an assumption may have left no numbers on it."""
        end = path(self)
        if self.space.witness() is None:
            raise Impossible
        return end

    def add(self, clause: Clause) -> None:
        self.space.add(smt.or_(*map(self.expression, clause)))

    def always(self, number: Number, relation: Relation) -> bool:
        opposite = Constraint(number.terms, relation).negated()
        return self.plainly(number, relation) or not self.space.is_possible(self.expression(opposite))

    def fork(self, yes: Constraint) -> bool:
        return bool(self.space.smt_fork(self.expression(yes), None, self.lean if self.searching else 0.5))

    def choose(self, question: Hashable, answers: Callable[[], list[T]]) -> T:
        *first, last = answers()
        chances = (1 / left for left in range(len(first) + 1, 1, -1))
        return next(
            (a for a, p in zip(first, chances, strict=True) if self.space.smt_fork(None, None, p)), last
        )

    def give_up(self, reason: str) -> NoReturn:
        self.reason = self.reason or reason
        raise CrosshairUnsupported(reason)


def paths(
    run: Callable[[inspect.BoundArguments], Any],
    signature: inspect.Signature,
    ended: Callable[[Any, inspect.BoundArguments], T | None],
    seconds: float,
    path_seconds: float = math.inf,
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

    options = DEFAULT_OPTIONS.overlay(per_condition_timeout=seconds, per_path_timeout=path_seconds)
    exploration = explore_paths(run, signature, options, root := RootNode(), completed)
    yield from exploration
    if not exploration.exhausted:
        raise OutOfTime
    if root.child.get_status() is VerificationStatus.UNKNOWN:
        yield CannotFollow("CrossHair could not follow some path; floats and C code do that")


def call_paths(
    path: Callable[[Explorer], T], seconds: float, rng: Random | None
) -> Iterator[T | CannotFollow]:
    """Explore a function all of whose symbolic numbers are ours, so that it needs no tracing."""

    def run(_: object) -> T | CannotFollow | None:
        with NoTracing():
            try:
                return CrossHairExplorer(rng).follow(path)
            except Impossible:
                return None
            except UnexploredPath as error:
                return CannotFollow(str(error) or "CrossHair's solver gave no answer")

    return paths(run, inspect.Signature(), lambda end, _: end, seconds, _PATH_SECONDS)
