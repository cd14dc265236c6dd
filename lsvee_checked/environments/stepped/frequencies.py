"""A sequential test that draws follow their laws, whatever came before them.

A context is a condition that is settled before a draw, such as "this state and action, after that
outcome". If the laws are right, a context's draws are independent. Then, for any outcome, the ratio of
the Krichevsky–Trofimov estimate to the law's own likelihood is a martingale, and Ville's inequality
bounds it at all times. The outcomes of the k-th context of a kind share 1/(k(k + 1)) of that kind's level.
"""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import show
from lsvee_contracts.exact import ZERO, Q

LEVEL = 1e-9
"""The most probability with which one `Frequencies` ever refuses draws that follow their laws."""

MAX_CONTEXTS = 20_000
"""Of each kind. Later ones are not tested."""

_ALIKE = "counting all draws with the same chances as one, "
_CONDITIONS = (
    *("", "on level {level}, ", _ALIKE, "after one history of its episode, ", "after {given}, "),
    *(
        f"draws depend on {which} draw before them: {_ALIKE}after {{given}}, "
        for which in ("the episode's first", "the last", "the last but one", "the last but two")
    ),
)
"""The kinds of context, in words."""


class ModelMismatch(UsageError):
    """An environment differs from its model. The first argument says how, and a second gives advice."""

    def __str__(self) -> str:
        return f"the model does not describe the environment: {'. '.join(self.args)}"


class Law:
    """Outcomes with chances in proportion to their positive `weights`. `name` puts one into words."""

    def __init__(self, weights: Mapping[Any, Q], name: Callable[[Any], str]) -> None:
        whole = sum(weights.values(), ZERO)
        self.chances, self.name = {outcome: weight / whole for outcome, weight in weights.items()}, name
        self.places = {outcome: i for i, outcome in enumerate(weights)}
        self.form = " ".join(map(str, self.chances.values()))
        """The same for all laws that list the same chances."""


class Trial(NamedTuple):
    """`cell` fixes the `law`, and `where` puts it into words."""

    cell: Hashable
    where: str
    level: int
    law: Law
    outcome: Any


@dataclass(slots=True)
class _Context:
    """The draws made under one `condition`, which is in words and may name the draw `given`."""

    rank: int
    condition: str
    first: Trial
    given: Trial | None
    counts: Counter[int] = field(default_factory=Counter)
    n: int = 0
    due: int = 4

    def test(self) -> None:
        n, law, given = self.n, self.first.law, self.given
        limit = math.log(len(_CONDITIONS) * self.rank * (self.rank + 1) * len(law.places) / LEVEL)
        for place, (outcome, chance) in enumerate(law.chances.items() if n >= 4 else ()):
            k = self.counts[place]
            estimate = (
                math.lgamma(k + 0.5) + math.lgamma(n - k + 0.5) - math.lgamma(n + 1) - math.log(math.pi)
            )
            if estimate - k * _log(chance) - (n - k) * _log(1 - chance) > limit:
                earlier = given and f"{given.where} {given.law.name(given.outcome)}"
                raise ModelMismatch(
                    f"{self.condition.format(level=self.first.level + 1, given=earlier)}{self.first.where} "
                    f"{law.name(outcome)} in {k} of {n} tries, where the model has {show(chance, 6)}"
                )


class Frequencies:
    """Raises `ModelMismatch` once the draws of some context are too unlikely."""

    def __init__(self) -> None:
        self._kinds: list[dict[Hashable, _Context]] = [{} for _ in _CONDITIONS]
        self._recent = deque[Trial](maxlen=3)

    def episode(self, draws: Iterable[Trial]) -> None:
        """Each law must have several outcomes, and list the one that was drawn."""
        earlier: list[Trial] = []
        history: Hashable = ()
        for draw in draws:
            cell, form = draw.cell, draw.law.form
            self._count(0, cell, draw)
            self._count(1, (cell, draw.level), draw)
            self._count(2, form, draw)
            if history is not None:
                context = self._count(3, (history, cell), draw)
                history = context and (context.rank, draw.outcome)
            if earlier:
                last, first = earlier[-1], earlier[0]
                self._count(4, (cell, last.cell, last.outcome), draw, last)
                self._count(5, (form, *_pattern(first)), draw, first)
            for kind, other in enumerate(reversed(self._recent), 6):
                self._count(kind, (form, *_pattern(other)), draw, other)
            earlier.append(draw)
            self._recent.append(draw)

    def finish(self) -> None:
        """Contexts are looked at only as they grow by an eighth, so look at what has come since."""
        for contexts in self._kinds:
            for context in contexts.values():
                context.test()

    def _count(self, kind: int, key: Hashable, draw: Trial, given: Trial | None = None) -> _Context | None:
        contexts = self._kinds[kind]
        if (context := contexts.get(key)) is None:
            if len(contexts) >= MAX_CONTEXTS:
                return None
            context = contexts[key] = _Context(len(contexts) + 1, _CONDITIONS[kind], draw, given)
        context.counts[draw.law.places[draw.outcome]] += 1
        context.n += 1
        if context.n >= context.due:
            context.due += 4 + context.n // 8
            context.test()
        return context


def _log(chance: Q) -> float:
    """It may be below the least float."""
    return math.log(int(chance.numerator)) - math.log(int(chance.denominator))


def _pattern(draw: Trial) -> tuple[str, int]:
    return draw.law.form, draw.law.places[draw.outcome]
