"""The runs on which mutants are tried.

At the schedules' own constants an ordinary problem leaves every threshold far away, so most of these
put a regressor on a threshold or just to one side of it.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from lsvee_checked.environments.catalogue import builtin
from lsvee_checked.environments.rewards import bernoulli
from lsvee_checked.environments.scripted import Draw
from lsvee_checked.environments.task import Task, counted
from lsvee_checked.learner.context import SCHEDULES
from lsvee_checked.verification.tiny_problems import chain
from lsvee_contracts.classes.product import Product
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Shape

DELTA = Q(1, 10)
OPTIONS: Any = {"delta": DELTA, "max_calls": 2000}
"""The options of every run. The unedited learner needs a few hundred calls of TD-ELIM."""
_HALF, _QUARTER = Q(1, 2), Q(1, 4)


class Setup(NamedTuple):
    name: str
    task: Task
    epsilon: Q


def _ladder(schedule: str, epsilon: Q) -> Problem:
    """Near copies of f* on both sides of it, φ/1000 to 20φ away, so that any margin falls between two."""
    phi = SCHEDULES[schedule](Shape(H=1, K=1, M=1, N=1)).phi(epsilon)
    offsets = [phi * Q(-23, 20) ** i / 1000 for i in range(72)]
    copies = {f"near-{i}": {"x0": (_HALF + offset,)} for i, offset in enumerate(offsets)}
    return chain("ladder", [[bernoulli(_HALF)]], copies)


def _spread(schedule: str, epsilon: Q, times: Q) -> Problem:
    """A decoy that is too hopeful, by a multiple of the child's ε_test, and consistent with itself."""
    plan = SCHEDULES[schedule](Shape(H=2, K=1, M=1, N=2)).search(epsilon, DELTA)
    hope = (_HALF + times * plan.testing[1].epsilon_test,)
    return chain(f"spread-{times}", [[ZERO], [_HALF]], {"hopeful": {"x0": hope, "x1": hope}})


def _gap(epsilon: Q, times: Q) -> Problem:
    """A decoy with the right values, whose policy loses a multiple of ε on the last level."""
    row = (_QUARTER, _QUARTER + times * epsilon)
    return chain(f"gap-{times}", [[ZERO, ZERO], row], {"swapped": {"x1": row[::-1]}})


def _hopeless() -> Problem:
    """A decoy that is wrong about both its value and its action, by far more than Theorem 3 allows."""
    return chain("hopeless", [[ZERO, _HALF]], {"hopeless": {"x0": (ONE, ZERO)}})


def _near_factors(schedule: str, epsilon: Q) -> Problem:
    """A product whose second factors pass CONSENSUS, so that only the first level's pairs tell them apart."""
    phi = SCHEDULES[schedule](Shape(H=2, K=1, M=1, N=1)).phi(epsilon)
    rows = [tuple((_HALF + phi * step / 2,) for step in range(width)) for width in (3, 12)]
    names = tuple(tuple(map(str, range(len(level)))) for level in rows)
    return replace(chain("near-factors", [[ZERO], [_HALF]], {}), regressors=Product(names), table=tuple(rows))


def _true_first(problem: Problem) -> Problem:
    table = tuple(rows[::-1] for rows in problem.table)
    return replace(problem, name="true-first", regressors=problem.regressors[::-1], table=table)


def _fallback(epsilon: Q) -> Setup:
    """Every certificate's episodes earn nothing. Its good event is one-sided, so that is no bad luck."""
    problem = chain("fallback", [[bernoulli(_HALF)]], {})
    tests = SCHEDULES["tight"](problem.shape).exploring(epsilon, DELTA / 4).n1

    def script(draw: Draw, fair: Any) -> Any:
        return fair._replace(total=ZERO) if draw.kind == "rollout" and draw.n != tests else None

    return Setup(problem.name, counted(problem, script), epsilon)


def _with_random_moves() -> tuple[Setup, ...]:
    problems = [
        builtin("random", H=2, K=2, N=10),
        builtin("lock", H=2, K=2, N=4, prize=_HALF),
        builtin("diabolical-lock", H=2, K=2, D=2, X=1),
        _gap(Q(1, 10), Q(9, 8)),
    ]
    return tuple(Setup(problem.source or problem.name, counted(problem), Q(1, 10)) for problem in problems)


@cache
def setups(schedule: str) -> tuple[Setup, ...]:
    if schedule not in SCHEDULES:
        return _with_random_moves()
    epsilon = Q(1, 10) if schedule == "adaptive" else _HALF
    problems = [
        _hopeless(),
        builtin("lock", H=3, K=2, N=8),
        builtin("random", H=3, K=2, N=10),
        builtin("random", H=2, K=2, N=1),
        chain("gloomy", [[ZERO], [Q(9, 10)]], {"gloomy": {"x0": (ZERO,)}}),
        *(_gap(epsilon, times) for times in (Q(9, 8), Q(5, 8), _HALF, _QUARTER)),
        _true_first(_gap(epsilon, Q(9, 8))),
        _ladder(schedule, epsilon),
        builtin("product-lock", H=3, K=2),
        _near_factors(schedule, epsilon),
    ]
    if schedule == "tight":  # long enough to reach its bound on calls; `paper` would be slow here
        problems.append(builtin("lock", H=6, K=3, N=128))
    if schedule != "adaptive":
        problems += [_spread(schedule, epsilon, times) for times in (Q(3, 2), Q(5, 4), Q(1), _HALF)]
    plain = tuple(Setup(problem.source or problem.name, counted(problem), epsilon) for problem in problems)
    return (*plain, _fallback(epsilon)) if schedule == "adaptive" else plain
