"""The value nearest a sound one at which `falsify` finds a counterexample."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from lsvee_checked.core.claims import claim_of
from lsvee_checked.errors import UsageError
from lsvee_checked.learner import Subroutine
from lsvee_checked.verification.falsify.hunt import Memory, falsify, first_counterexample
from lsvee_checked.verification.falsify.judging import CRASH, judge
from lsvee_checked.verification.falsify.running import Variant
from lsvee_checked.verification.falsify.storage import Counterexample
from lsvee_checked.verification.sharpen.bisection import farthest, simplest_between
from lsvee_contracts.exact import Q

_SEARCH_PRECISION, _REPLAY_PRECISION = Q(1, 50), Q(1, 200)


class Target(NamedTuple):
    """What to break at one value. `numbers` are those that were changed in the conjecture's file."""

    constants: Mapping[str, Q]
    ids: Sequence[str] = ()
    conjecture: Callable[..., Any] | None = None
    replace: Mapping[str, Subroutine] = {}
    numbers: Mapping[str, Q] = {}


class Broken(NamedTuple):
    """`unbroken` is the nearest value at which nothing was found."""

    value: Q
    counterexample: Counterexample
    unbroken: Q


class Breaker:
    """It searches no value twice, and each search starts where the last got to."""

    def __init__(self, target: Callable[[Q], Target], examples: int, seed: int) -> None:
        self._target, self._examples, self._seed = target, examples, seed
        self._memory = Memory()
        self._found: dict[Q, Counterexample | None] = {}

    def _search(self, value: Q, shrink: bool) -> Counterexample | None:
        target = self._target(value)
        if not target.ids and not target.conjecture:
            return None
        found = first_counterexample(
            *target.ids,
            conjectures=[target.conjecture] if target.conjecture else [],
            replace=target.replace,
            constants=target.constants,
            theorems_only=True,
            examples=self._examples,
            seed=self._seed,
            memory=self._memory,
            shrink=shrink,
        )
        if found and found.claim == CRASH:
            raise UsageError(found.why.splitlines()[0])
        return found and dataclasses.replace(found, numbers=target.numbers)

    def breaks(self, value: Q) -> bool:
        if value not in self._found:
            try:
                self._found[value] = self._search(value, shrink=False)
            except UsageError as error:
                raise UsageError(f"with the number set to the fraction {value}: {error}") from None
        return self._found[value] is not None

    def require_tested(self, value: Q) -> None:
        """A search in which no example tests the conjecture finds nothing too."""
        target = self._target(value)
        assert target.conjecture is not None
        (item,) = falsify(
            conjectures=[target.conjecture],
            replace=target.replace,
            constants=target.constants,
            theorems_only=True,
            examples=self._examples,
            seed=self._seed,
        )
        if not item.ok and not ("counterexample" in item.data and item.data["premises_met"]):
            raise UsageError(f"with the number set to {value}: {item.status}: {item.detail.splitlines()[0]}")

    def _again(self, found: Counterexample, value: Q) -> Counterexample | None:
        """The same case at another value, if it still breaks its claim."""
        target = self._target(value)
        case = dataclasses.replace(found.case, constants=target.constants)
        own = claim_of(target.conjecture) if target.conjecture else None
        broken = judge(case, Variant(target.replace, found.theorems_only), (), own).broken
        if found.claim not in broken:
            return None
        return dataclasses.replace(found, why=broken[found.claim], case=case, numbers=target.numbers)

    def _reach(self, value: Q, sound: Q) -> tuple[Q, Counterexample]:
        """Shrink the case that breaks `value`, and replay it as near to `sound` as it still breaks."""
        found = self._search(value, shrink=True) or self._found[value]
        assert found is not None
        value = farthest(lambda v: bool(self._again(found, v)), value, sound, _REPLAY_PRECISION)
        return value, self._again(found, value) or found

    def nearest(self, sound: Q, ladder: Iterable[Q]) -> Broken | None:
        """Go along the `ladder`, away from `sound`, until a value breaks; then bisect back."""
        unbroken = sound
        for rung in ladder:
            if self.breaks(rung):
                break
            unbroken = rung
        else:
            return None
        value, found = self._reach(rung, sound)
        gap = value * _SEARCH_PRECISION * (1 if sound > value else -1)
        beside = simplest_between(*sorted((value + gap / 2, value + gap)))
        if (sound - beside) * gap > 0 and self.breaks(beside):  # or else bisection would only repeat that
            limit = unbroken if (unbroken - beside) * gap > 0 else sound
            value, found = self._reach(farthest(self.breaks, beside, limit, _SEARCH_PRECISION), sound)
        beyond = [v for v, case in self._found.items() if case is None and (v - value) * (sound - value) > 0]
        return Broken(value, found, min([sound, *beyond], key=lambda v: abs(v - value)))
