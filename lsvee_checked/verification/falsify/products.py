"""Product classes: making one from a table, and choosing members to stand for a large one."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from lsvee_contracts.classes.product import Product
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Row

MOST_LISTED = 256


def row_of(problem: Problem, x: int, f: int) -> Row:
    """Give f(x, ·)."""
    return problem.table[x][factor_of(problem, f, problem.levels.get(x, 0))]


def factor_of(problem: Problem, f: int, level: int) -> int:
    return problem.regressors.factor(f, level) if isinstance(problem.regressors, Product) else f


def as_product(problem: Problem) -> Problem:
    """Make the class of every way to follow one of the table's regressors at each level."""
    return replace(problem, regressors=Product((tuple(problem.regressors),) * problem.shape.H))


def one_for_each_pair(F: Survivors, level: int, star: int | None) -> tuple[int, ...]:
    """List F; or if it is a product, f* and a member for each of the level's first pairs of factors."""
    if F.product is None:
        return tuple(F)
    pairs = islice(zip(*F.pairs(level), strict=True), MOST_LISTED)
    members = [F.through(level, int(here), int(ahead)) for here, ahead in pairs]
    return tuple(dict.fromkeys([*members, *([star] if star is not None and star in F else [])]))
