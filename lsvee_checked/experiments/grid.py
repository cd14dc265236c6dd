"""From lists of values to the settings of a sweep. All are checked before any is run."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from lsvee_checked.environments.catalogue import defaults, join_name, split_name
from lsvee_checked.environments.task import Task
from lsvee_checked.errors import UsageError
from lsvee_checked.experiments.curves import Values
from lsvee_checked.experiments.jobs import Setting, Source, checked_task
from lsvee_checked.numerals import read_number
from lsvee_checked.runs.options import SMALLEST, Options

SIZES = ("H", "K", "M", "N")
PARAMETERS = (*SIZES, "epsilon", "schedule", "sample_scale")
MAX_POINTS = 10_000


def _value(name: str, given: Any) -> int | float | str:
    """As it goes in tables and plots."""
    if name == "schedule":
        return str(given)
    number = read_number(given, name)
    if not SMALLEST <= number < 2**64:
        raise UsageError(f"a sweep's {name} must be at least 1e-60 and under 2^64, not {given}")
    return int(number) if name in SIZES else float(number)


def read_axes(over: Mapping[str, Any]) -> dict[str, list[Any]]:
    for name in over.keys() - PARAMETERS:
        raise UsageError(f"a sweep cannot vary {name!r}; it can vary {', '.join(PARAMETERS)}")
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


def swept_values(axes: Mapping[str, list[Any]], combination: Mapping[str, Any]) -> Values:
    return {name: _value(name, value) for name, value in combination.items() if len(axes[name]) > 1}


def settings_at(
    combinations: list[dict[str, Any]], problem: Source, stepped: bool, options: Mapping[str, Any]
) -> list[Setting]:
    named = split_name(problem) if isinstance(problem, str) else None
    for name in combinations[0]:
        if name in SIZES and not named:
            raise UsageError(f"only a built-in problem can change its {name}; `lsvee problems` lists them")
        if name in options or (named and name in named[1]):
            raise UsageError(f"{name} is given twice: once to vary, and once as fixed")
    chosen = [
        Options.read({**options, **{name: value for name, value in point.items() if name not in SIZES}})
        for point in combinations
    ]

    @cache
    def task(*sizes: tuple[str, Any]) -> Task:
        source = join_name(named[0], {**named[1], **dict(sizes)}) if named else problem
        return checked_task(source, stepped, chosen[0])

    redrawn = named is not None and "seed" in defaults(named[0]) and "seed" not in named[1]
    return [
        Setting(task(*(item for item in point.items() if item[0] in SIZES)), point_options, redrawn)
        for point, point_options in zip(combinations, chosen, strict=True)
    ]
