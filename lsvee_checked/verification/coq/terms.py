"""A transcript as Coq definitions, in the terms of Algorithm/Replay.v and Algorithm/Numbers.v.

Only numbers go into the text, so a transcript cannot make Coq run anything of its own.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from lsvee_checked.learner.transcripts.lsvee import (
    AdaptiveNumbers,
    ExploreRequest,
    Numbers,
    Observe,
    SearchNumbers,
    StoredSizes,
    Transcript,
)
from lsvee_contracts.exact import Q

T = TypeVar("T")

_CHUNK = 500
"""Coq's parser recurses once for each item of a list."""


def many(n: int, noun: str) -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def listed(items: Iterable[str]) -> str:
    pieces = list(items)
    if len(pieces) <= _CHUNK:
        return f"[{';'.join(pieces)}]"
    return f"(concat {listed(listed(pieces[i : i + _CHUNK]) for i in range(0, len(pieces), _CHUNK))})"


def words(numbers: Iterable[int]) -> str:
    """What `decode` reads back as these numbers, which are not negative."""

    def digits(number: int) -> Iterator[str]:
        while number >> 61:
            yield str(2 * (number % 2**61) + 1)
            number >>= 61
        yield str(2 * number)

    return listed(chain.from_iterable(map(digits, numbers)))


def rational(value: Q) -> str:
    return _fraction(int(value.numerator), int(value.denominator))


def _fraction(numerator: int, denominator: int) -> str:
    return f"(Qmake ({numerator:#x})%Z {denominator:#x}%positive)"


def natural(value: int) -> str:
    return f"(Z.to_nat {value}%Z)"


def _over_one_denominator(values: Iterable[Q]) -> Callable[[Q], str]:
    """Sums with one denominator need no gcd, which is most of the time of a replay."""
    common = 1
    for denominator in {int(value.denominator) for value in values}:
        if (common := math.lcm(common, denominator)) >> 128:
            return rational
    return lambda value: _fraction(int(value * common), common)


def setting(shape: StoredSizes, regressors: str = "(fun _ _ _ => 0%Q)") -> str:
    return f"(Build_setting {' '.join(map(natural, (shape.H, shape.K, shape.M, shape.N)))} {regressors})"


def numbers(given: Numbers) -> str:
    def search(plan: SearchNumbers) -> str:
        sizes = f"{plan.n_test:#x}%positive {plan.n_train:#x}%positive"
        tests = listed(map(rational, plan.epsilon_test))
        return f"(Build_search_numbers {sizes} {tests} {rational(plan.margin)})"

    return (
        f"(Build_numbers {search(given.first)} {search(given.later)} {given.n1:#x}%positive "
        f"{natural(given.n2)} {rational(given.epsilon_demand)} {natural(given.iterations)} "
        f"{str(given.repeats).lower()})"
    )


def steps(taken: AdaptiveNumbers) -> str:
    def entry(share: Q, n: int, *values: Q) -> str:
        return f"({rational(share)}, {n:#x}%positive, {', '.join(map(rational, values))})"

    tables = (listed(entry(*row) for row in table) for table in (taken.radii, taken.margins))
    sizes = f"{taken.first_size:#x}%positive {taken.certificate_budget:#x}%positive"
    return f"(Build_step_numbers {sizes} {' '.join(tables)})"


def positions(items: Iterable[T]) -> dict[T, int]:
    return {item: i for i, item in enumerate(dict.fromkeys(items))}


def definitions(transcript: Transcript) -> Iterator[str]:
    """Defines `told`, `given` (the numbers), `record`, `choices`, and `taken` if there are steps."""
    values = list(dict.fromkeys(value for table in transcript.rows for row in table for value in row))
    value, value_at = _over_one_denominator(values), positions(values)
    yield f"Definition value := lookup 0%Q {listed(map(value, values))}."
    rows = (words(value_at[v] for row in table for v in row) for table in transcript.rows)
    regressors = f"(class_of {natural(transcript.shape.K)} (map (fun row => map value (decode row)) rows))"
    yield f"Definition rows : list (list int) := {listed(rows)}."
    yield f"Definition told := {setting(transcript.shape, regressors)}."
    yield f"Definition given := {numbers(transcript.numbers)}."
    if transcript.steps:
        yield f"Definition taken := {steps(transcript.steps)}."
    yield f"Definition choices := decode {words(chain.from_iterable(transcript.choices))}."
    yield f"Definition alive := lookup [] (map naturals {listed(map(words, transcript.survivor_sets))})."

    explorations = [request for request in transcript.requests if isinstance(request, ExploreRequest)]
    outcomes = list(dict.fromkeys(cell[:3] for request in explorations for cell in request.sample))
    reward, outcome_at = _over_one_denominator(r for _, _, r in outcomes), positions(outcomes)
    triples = (f"({x}%N, {natural(a)}, {reward(r)})" for x, a, r in outcomes)
    yield f"Definition outcome := lookup (0%N, O, 0%Q) {listed(triples)}."

    def entry(kind: str, head: Sequence[int], path: Sequence[int], cells: Iterable[Sequence[int]]) -> str:
        return f"{kind} {words([*head, len(path), *path, *chain.from_iterable(cells)])}"

    entries = []
    for request in transcript.requests:
        head = [request.survivors, request.n]
        if isinstance(request, Observe):
            entries.append(entry("observed", head, request.path, request.sample))
        elif isinstance(request, ExploreRequest):
            cells = ((outcome_at[cell[:3]], cell[3]) for cell in request.sample)
            entries.append(entry(f"explored {str(request.uniform).lower()}", head, request.path, cells))
        else:
            asked, paths = words([*head, request.regressor, request.keep]), listed(map(words, request.paths))
            entries.append(f"rolled_out {rational(request.total)} {paths} {asked}")
    parts = range(0, len(entries), _CHUNK)
    for i in parts:
        yield f"Definition part{i} : list entry := {listed(entries[i : i + _CHUNK])}."
    yield f"Definition record := map (read alive outcome) (concat {listed(f'part{i}' for i in parts)})."
