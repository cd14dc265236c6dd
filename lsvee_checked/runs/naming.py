"""From the names that reports use to positions, and from positions and rationals back to readable text."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from lsvee_checked.environments.task import Task
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import decimal
from lsvee_contracts.classes.product import Product
from lsvee_contracts.classes.survivors import Listed, Trellis
from lsvee_contracts.exact import Q, Real

MOST = 8
"""Of the items of any one list."""
_ONE_REGRESSOR = "f", "g", "regressor"


def first(items: Iterable[Any], most: int = MOST) -> list[Any]:
    return list(islice(items.in_order() if isinstance(items, Trellis) else items, most))


def listed(items: Iterable[Any], write: Callable[[Any], str]) -> str:
    few = first(items, MOST + 1)
    return ", ".join(map(write, few[:MOST])) + (", …" if len(few) > MOST else "")


class Names:
    """An argument is known by what it is called: `path` has actions, `F` regressors, and `f` or `g` one."""

    def __init__(self, task: Task, regressors: Sequence[str], shown: Callable[..., Any]) -> None:
        self.task, self.regressors, self.shown = task, regressors, shown

    def position(self, f: Any) -> Any:
        """Find the regressor of this name. Anything but a name is left for the subroutine to check."""
        if not isinstance(names := self.regressors, Product) or not isinstance(f, str):
            return _position(f, names, "regressor")
        choices = {f"{f} ": list[int]()}  # by what is left to read: a factor's name may have spaces
        for factors in names.factors:
            choices = {
                rest[len(name) + 1 :]: [*choice, i]
                for rest, choice in choices.items()
                for i, name in enumerate(factors)
                if rest.startswith(f"{name} ")
            }
        if "" not in choices:
            raise UsageError(
                f"there is no regressor {f!r:.80}; name a factor of each level: {names[0]!r:.80}"
            )
        return names.regressor(choices[""])

    def read(self, label: str, value: Any) -> Any:
        """Put positions for the names in the argument called `label`."""
        if label in ("path", "F") and isinstance(value, str):
            value = [value]
        if label == "path" and isinstance(value, Iterable):
            return tuple(_position(a, self.task.actions, "action") for a in value)
        if label == "F" and isinstance(value, Iterable) and not isinstance(value, Listed | Trellis):
            members = list(map(self.position, value))
            return set(members) if isinstance(value, set | frozenset) else members
        if label == "children" and isinstance(value, Mapping):
            by_action = {_position(a, self.task.actions, "action"): child for a, child in value.items()}
            value = [by_action.get(a, {}) for a in range(len(self.task.actions))]
        if label == "children" and isinstance(value, list | tuple):
            return [self.read("estimates", child) for child in value]
        if label == "estimates" and isinstance(value, dict):
            return {self.position(f): estimate for f, estimate in value.items()}
        return self.position(value) if label in _ONE_REGRESSOR else value

    def observation(self, x: Any) -> str:
        if x is None:
            return "the end"
        return self.task.model.observations[x] if self.task.model else self.write(x)

    def write(self, value: Any, label: str = "") -> str:
        """Put in one line a value that is called `label`."""
        if isinstance(value, int | np.integer) and not isinstance(value, bool):
            names = {"action": self.task.actions, **dict.fromkeys(_ONE_REGRESSOR, self.regressors)}.get(label)
            digits = f"{value:,}" if label else str(value)  # in a list, commas would run together
            return repr(names[int(value)]) if names and 0 <= value < _size(names) else digits
        if isinstance(value, Q | Fraction | Real | float):
            return decimal(value)
        if parts := fields(value):
            return f"{type(value).__name__}({listed(parts, lambda k: f'{k}={self.write(parts[k], k)}')})"
        if isinstance(value, Mapping):
            key = "f" if hasattr(value, "F") or label == "estimates" else ""
            keys = getattr(value, "F", value)
            return "{" + listed(keys, lambda k: f"{self.write(k, key)}: {self.write(value[k])}") + "}"
        if isinstance(value, np.ndarray):
            return self.write(value.tolist(), label) if value.size <= MOST else f"<array of {value.size:,}>"
        if isinstance(value, list | tuple | set | frozenset | range | Trellis):
            regressors = label in ("F", "survivors") or isinstance(value, Listed | Trellis)
            each = "f" if regressors else "action" if label == "path" else ""
            return f"[{listed(value, lambda item: self.write(item, each))}]"
        return f"<{getattr(value, '__name__', 'function')}>" if callable(value) else f"{value!r:.200}"


def fields(value: Any) -> dict[str, Any]:
    """Give the parts of a named tuple or dataclass that are set, and none of anything else."""
    names = getattr(value, "_fields", ()) if isinstance(value, tuple) else ()
    if dataclasses.is_dataclass(value) and not isinstance(value, Mapping | Trellis | type):
        names = [field.name for field in dataclasses.fields(value)]
    return {name: part for name in names if (part := getattr(value, name)) is not None}


def _size(names: Sequence[str]) -> int:
    return names.size if isinstance(names, Product) else len(names)


def _position(name: Any, names: Sequence[str], what: str) -> Any:
    if not isinstance(name, str):
        return name
    if name not in names:
        raise UsageError(f"there is no {what} {name!r:.80}; there are {listed(names, repr)}")
    return names.index(name)
