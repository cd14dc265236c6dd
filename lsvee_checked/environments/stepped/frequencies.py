"""A sequential test that draws follow their laws, whatever came before them.

A context is a condition that is settled before a draw, such as "this state and action, after that
outcome". If the laws are right, a context's draws are independent. Then, for any outcome, the ratio of
the Krichevsky–Trofimov estimate to the law's own likelihood is a martingale, and Ville's inequality
bounds it at all times. The outcomes of the k-th context of a kind share 1/(k(k + 1)) of that kind's level.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import show
from lsvee_contracts.exact import ZERO, Q

LEVEL = 1e-9
"""The most probability with which one `Frequencies` ever refuses draws that follow their laws."""

MAX_CONTEXTS = 20_000
"""Of each kind. Later ones are not tested."""

_LAGS = 3
_KINDS = 6 + _LAGS


class Departure(UsageError):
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


class Draw(NamedTuple):
    """`cell` fixes the `law`, and `where` puts it into words."""

    cell: Hashable
    where: str
    level: int
    law: Law
    outcome: Any


class _Context:
    __slots__ = ("counts", "due", "first", "n", "rank", "words")

    def __init__(self, rank: int, first: Draw, words: Callable[[], str]) -> None:
        self.rank, self.first, self.words = rank, first, words
        self.counts: dict[int, int] = {}
        self.n, self.due = 0, 4


class Frequencies:
    """Raises `Departure` once the draws of some context are too unlikely."""

    def __init__(self) -> None:
        self._kinds: list[dict[Hashable, _Context]] = [{} for _ in range(_KINDS)]
        self._recent = deque[Draw](maxlen=_LAGS)

    def episode(self, draws: Iterable[Draw]) -> None:
        """Each outcome must be one that its law lists."""
        earlier: list[Draw] = []
        history: Hashable = ()
        for draw in draws:
            if len(draw.law.places) == 1:
                continue
            cell, form = draw.cell, draw.law.form
            self._count(0, cell, draw, _alone)
            self._count(1, (cell, draw.level), draw, _on_its_level)
            self._count(2, form, draw, _pooled)
            if history is not None:
                context = self._count(3, (history, cell), draw, _after_all)
                history = context and (context.rank, draw.outcome)
            if earlier:
                last, first = earlier[-1], earlier[0]
                self._count(4, (cell, last.cell, last.outcome), draw, _after, last)
                self._count(5, (form, *_pattern(first)), draw, _pooled_after, first, "the episode's first")
            for lag, other in enumerate(reversed(self._recent)):
                self._count(6 + lag, (form, *_pattern(other)), draw, _pooled_after, other, _AGO[lag])
            earlier.append(draw)
            self._recent.append(draw)

    def finish(self) -> None:
        """Contexts are looked at only as they grow by an eighth, so look at what has come since."""
        for contexts in self._kinds:
            for context in contexts.values():
                _test(context)

    def _count(
        self, kind: int, key: Hashable, draw: Draw, words: Callable[..., str], *given: object
    ) -> _Context | None:
        contexts = self._kinds[kind]
        if (context := contexts.get(key)) is None:
            if len(contexts) >= MAX_CONTEXTS:
                return None
            context = contexts[key] = _Context(len(contexts) + 1, draw, lambda: words(draw, *given))
        place = draw.law.places[draw.outcome]
        context.counts[place] = context.counts.get(place, 0) + 1
        context.n += 1
        if context.n >= context.due:
            context.due += 4 + context.n // 8
            _test(context)
        return context


def _test(context: _Context) -> None:
    n, law, counts = context.n, context.first.law, context.counts
    if n < 4:
        return
    limit = math.log(_KINDS * context.rank * (context.rank + 1) * len(law.places) / LEVEL)
    for place, (outcome, chance) in enumerate(law.chances.items()):
        k = counts.get(place, 0)
        estimate = math.lgamma(k + 0.5) + math.lgamma(n - k + 0.5) - math.lgamma(n + 1) - math.log(math.pi)
        if estimate - k * _log(chance) - (n - k) * _log(1 - chance) > limit:
            seen = f"{context.words()} {law.name(outcome)} in {k} of {n} tries"
            raise Departure(f"{seen}, where the model has {show(chance, 6)}")


def _log(chance: Q) -> float:
    """It may be below the least float."""
    return math.log(int(chance.numerator)) - math.log(int(chance.denominator))


def _pattern(draw: Draw) -> tuple[str, int]:
    return draw.law.form, draw.law.places[draw.outcome]


_AGO = ("the last", "the last but one", "the last but two")
_ALIKE = "counting all draws with the same chances as one"


def _alone(draw: Draw) -> str:
    return draw.where


def _on_its_level(draw: Draw) -> str:
    return f"on level {draw.level + 1}, {draw.where}"


def _pooled(draw: Draw) -> str:
    return f"{_ALIKE}, {draw.where}"


def _after_all(draw: Draw) -> str:
    return f"after one history of its episode, {draw.where}"


def _after(draw: Draw, last: Draw) -> str:
    return f"after {last.where} {last.law.name(last.outcome)}, {draw.where}"


def _pooled_after(draw: Draw, other: Draw, which: str) -> str:
    earlier = f"{other.where} {other.law.name(other.outcome)}"
    return f"draws depend on {which} draw before them: {_ALIKE}, after {earlier}, {draw.where}"
