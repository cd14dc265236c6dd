"""The value nearest a sound one at which `falsify` finds a counterexample."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from lsvee_checked.errors import UsageError
from lsvee_checked.verification.falsify.describe import as_text, tables
from lsvee_checked.verification.falsify.falsifier import Falsifier, Group
from lsvee_checked.verification.falsify.judging import CRASH, CaseVerdict, judge
from lsvee_checked.verification.falsify.reporting import unrefuted
from lsvee_checked.verification.falsify.rerun import under
from lsvee_checked.verification.falsify.search import Search
from lsvee_checked.verification.falsify.storage import Counterexample
from lsvee_checked.verification.sharpen.bisection import farthest, simplest_between
from lsvee_contracts.exact import Q

_SEARCH_PRECISION, _REPLAY_PRECISION = Q(1, 50), Q(1, 1000)


class Target(NamedTuple):
    """What to break at one value. `numbers` are those that were changed in the conjecture's file."""

    constants: Mapping[str, Q]
    ids: Sequence[str] = ()
    conjecture: Callable[..., Any] | None = None
    replace: Mapping[str, Callable[..., Any]] = {}
    algorithm: Any = None
    numbers: Mapping[str, Q] = {}


class BrokenValue(NamedTuple):
    """`unbroken` is the nearest value at which nothing was found."""

    value: Q
    counterexample: Counterexample
    detail: str
    tool: str
    unbroken: Q


class BreakingSearch:
    """Each search starts where the last got to. The one that decides the answer gets more examples."""

    def __init__(self, target: Callable[[Q], Target], examples: int, seed: int) -> None:
        self._target, self._examples, self._seed = target, examples, seed
        self._memory: dict[Any, Any] = {}
        self._first = ""
        """The search that last found something."""
        self._searched: dict[Q, tuple[Falsifier, Group, Search] | None] = {}

    def _search(self, value: Q, again: bool = False) -> tuple[Falsifier, Group, Search] | None:
        """Return the search that found something, or else the last.

        `again` runs only the search that last found something, for three times as long.
        """
        constants, ids, conjecture, replace, algorithm, _ = self._target(value)
        if not (ids or conjecture or algorithm):
            return None
        given = {"constants": constants, "replace": replace, "algorithm": algorithm, "seed": self._seed}
        falsifier = Falsifier({**given, "theorems_only": True}, self._examples * (3 if again else 1))
        falsifier.memory = self._memory
        groups = falsifier.groups(ids, [conjecture] if conjecture else [])
        for group in sorted(groups, key=lambda group: group.name != self._first):
            search = falsifier.search(group, first_only=True)
            if CRASH in search.found:
                raise UsageError(search.found[CRASH].verdict.broken[CRASH].splitlines()[0])
            if search.found:
                self._first = group.name
            if search.found or again:
                break
        return falsifier, group, search

    def breaks(self, value: Q, again: bool = False) -> bool:
        if value not in self._searched or (again and not self.breaks(value)):
            try:
                self._searched[value] = self._search(value, again)
            except UsageError as error:
                raise UsageError(f"with the number set to the fraction {value}: {error}") from None
        return bool((searched := self._searched[value]) and searched[2].found)

    def require_tested(self, value: Q) -> None:
        """Refuse a search in which no example tested a claim, since that finds nothing too."""
        searched = self._searched[value]
        assert searched
        items = [unrefuted(subject, searched[2], (), {}) for subject in searched[1].subjects]
        if not any(items):
            raise UsageError(
                f"with the number set to {value}: {items[0].status}: {items[0].detail.splitlines()[0]}"
            )

    def _reach(self, value: Q, sound: Q) -> BrokenValue:
        """Shrink the case that breaks `value`, and replay it as near to `sound` as it still breaks."""
        searched = self._searched[value]
        assert searched
        falsifier, group, search = searched
        example = search.shrunk(claim := next(iter(search.found)))
        found = falsifier.counterexample(group, claim, example)

        def again(value: Q) -> CaseVerdict:
            constants, _, conjecture, replace, algorithm, _ = self._target(value)
            case = dataclasses.replace(under(found.case, algorithm), constants=constants)
            return judge(
                case, {"replace": replace, "theorems_only": True, "conjectures": conjecture}, [claim]
            )

        if claim in again(sound).broken:  # the search there missed this case
            value = sound
        else:
            value = farthest(lambda v: claim in again(v).broken, value, sound, _REPLAY_PRECISION)
        verdict, numbers = again(value), self._target(value).numbers
        found = dataclasses.replace(found, why=verdict.broken[claim], case=verdict.run.case, numbers=numbers)
        return BrokenValue(value, found, f"{found.why}\n{as_text(tables(verdict.run))}", example.tool, sound)

    def nearest(self, sound: Q, ladder: Iterable[Q]) -> BrokenValue | None:
        """Go along the `ladder`, away from `sound`, until a value breaks; then bisect back."""
        if (rung := next(filter(self.breaks, ladder), None)) is None:
            return None
        broken = self._reach(rung, sound)
        while (value := broken.value) != sound:  # a case may replay past a value at which a search failed
            gap = value * _SEARCH_PRECISION * (1 if sound > value else -1)
            beside = simplest_between(*sorted((value + gap / 2, value + gap)))
            if (sound - beside) * gap <= 0 or not self.breaks(beside, again=True):
                return broken._replace(unbroken=self._unbroken(value, sound))
            found = farthest(self.breaks, beside, self._unbroken(beside, sound), _SEARCH_PRECISION)
            broken = self._reach(found, sound)
        return broken

    def _unbroken(self, value: Q, sound: Q) -> Q:
        """Give the next value towards `sound` at which nothing was found."""
        beyond = [v for v in self._searched if not self.breaks(v) and (v - value) * (sound - value) > 0]
        return min([sound, *beyond], key=lambda v: abs(v - value))
