"""From lists of values to the settings of a sweep."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

from lsvee_checked.environments.task import Task
from lsvee_checked.errors import UsageError
from lsvee_checked.experiments.curves import SweptValues
from lsvee_checked.experiments.jobs import Setting, checked
from lsvee_checked.numerals import read_number
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.recipes import Recipe
from lsvee_checked.settings import SMALLEST

SIZES = ("H", "K", "M", "N")
PARAMETERS = (*SIZES, "epsilon", "own_epsilon", "delta", "schedule", "sample_scale")
MAX_POINTS = 10_000
MAX_N = 10**1000


def _value(name: str, given: Any) -> int | float | str:
    """As it goes in tables and plots."""
    if name == "schedule":
        return str(getattr(given, "name", None) or getattr(given, "__name__", given))
    number = read_number(given, name)
    if name in SIZES:
        if number.denominator != 1 or not 1 <= number <= (MAX_N if name == "N" else 2**64):
            most = "1e1000" if name == "N" else "2^64"
            raise UsageError(f"a sweep's {name} must be a whole number from 1 to {most}, not {given!s:.40}")
        return int(number)
    if not SMALLEST <= number < 2**64:
        raise UsageError(f"a sweep's {name} must be at least 1e-60 and under 2^64, not {given}")
    return float(number)


def read_axes(over: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Algorithms and schedules share one axis."""
    if unknown := [name for name in over if name not in (*PARAMETERS, "algorithm")]:
        raise UsageError(
            f"a sweep cannot vary {unknown[0]!r}; it can vary {', '.join(PARAMETERS)}, algorithm"
        )
    if {"algorithm", "schedule"} <= over.keys():
        raise UsageError("give one of --schedule and --algorithm, not both; --algorithm takes schedules too")
    over = {"schedule" if name == "algorithm" else name: values for name, values in over.items()}
    axes = {}
    for name in filter(over.__contains__, PARAMETERS):
        given = over[name]
        several = isinstance(given, Iterable) and not isinstance(given, str)
        axes[name] = list(itertools.islice(given, MAX_POINTS + 1)) if several else [given]
        if not 0 < len({_value(name, value) for value in axes[name]}) == len(axes[name]):
            raise UsageError(f"{name} needs one value or more, each given once")
    return axes


def combinations(axes: Mapping[str, list[Any]], one_at_a_time: bool) -> list[dict[str, Any]]:
    """Every combination; or the first values, and each other value in turn, under every schedule."""
    blocks = [dict(axes)]
    if one_at_a_time:
        base = {name: values if name == "schedule" else values[:1] for name, values in axes.items()}
        blocks = [base, *({**base, name: axes[name][1:]} for name in axes if name != "schedule")]
    if sum(math.prod(map(len, block.values())) for block in blocks) > MAX_POINTS:
        raise UsageError(f"the sweep has more than the limit of {MAX_POINTS:,} points")
    return [
        dict(zip(axes, row, strict=True)) for block in blocks for row in itertools.product(*block.values())
    ]


def swept_values(axes: Mapping[str, list[Any]], combination: Mapping[str, Any]) -> SweptValues:
    return {name: _value(name, value) for name, value in combination.items() if len(axes[name]) > 1}


def settings_at(
    combinations: list[dict[str, Any]], recipe: Recipe, options: Mapping[str, Any]
) -> list[Setting]:
    """Only the largest problems and each algorithm's first are made now, to refuse a mistake early."""
    fixed = {*options, *recipe.values, *(["schedule"] if options.get("algorithm") else [])}
    for name in combinations[0]:
        if name in SIZES and not recipe.has_sizes:
            raise UsageError(
                f"only a built-in problem or your own function FILE.py:NAME can change its {name}"
            )
        if name in fixed:
            raise UsageError(f"{name} is given twice: once to vary, and once as fixed")
    keyword = {name: "algorithm" if name == "schedule" else name for name in PARAMETERS if name not in SIZES}
    chosen = [
        Options.read({**options, **{keyword[name]: at[name] for name in at.keys() & keyword}})
        for at in combinations
    ]
    sizes = [{name: int(_value(name, at[name])) for name in SIZES if name in at} for at in combinations]
    seed = {"seed": chosen[0].seed} if recipe.function and recipe.takes_seed else {}

    @lru_cache(4)
    def make(**sizes: int) -> Task:
        return recipe.at(**sizes, **seed).task()

    def task(i: int) -> Task:
        return checked(make(**sizes[i]), chosen[i])

    points, first = range(len(sizes)), task(0)
    largest = {max(points, key=lambda i: (sizes[i][name], *sizes[i].values())) for name in sizes[0]}
    of_each_algorithm = {(chosen[i].schedule, chosen[i].own_reference): i for i in reversed(points)}
    for i in sorted({*largest, *of_each_algorithm.values()} - {0}):
        task(i)
    recipes = [recipe.at(**at) for at in sizes]
    names = [(each.name, *first.arguments[1:]) if recipe.has_sizes else first.arguments for each in recipes]
    return [Setting(recipes[i], partial(task, i), names[i], chosen[i], recipe.takes_seed) for i in points]
