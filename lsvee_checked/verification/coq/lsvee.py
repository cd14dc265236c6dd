"""The tie for LSVEE: Coq runs its own program on a transcript's answers, and tests its numbers.

The terms are those of Algorithm/Replay.v and Algorithm/Numbers.v.
"""

from __future__ import annotations

import reprlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from lsvee_checked.learner.transcripts.lsvee import (
    AdaptiveNumbers,
    ExploreRequest,
    Numbers,
    Observe,
    Rollout,
    SearchNumbers,
    Transcript,
)
from lsvee_checked.verification.coq.terms import (
    CHUNK,
    listed,
    natural,
    over_one_denominator,
    positions,
    rational,
    setting,
    words,
)
from lsvee_checked.verification.coq.tie import Tie, many, run_item
from lsvee_checked.verification.items import Item
from lsvee_contracts.exact import Q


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


def _script(program: str, transcript: Transcript) -> Iterator[str]:
    """Define `told`, `given` (the numbers) and `taken` (any steps), and give the `program` the answers."""
    values = list(dict.fromkeys(value for table in transcript.rows for row in table for value in row))
    value, value_at = over_one_denominator(values), positions(values)
    yield f"Definition value := lookup 0%Q {listed(map(value, values))}."
    rows = (words(value_at[v] for row in table for v in row) for table in transcript.rows)
    regressors = f"(class_of {natural(transcript.shape.K)} (map (fun row => map value (decode row)) rows))"
    yield f"Definition rows : list (list int) := {listed(rows)}."
    yield f"Definition told := {setting(**transcript.shape.model_dump(), regressors=regressors)}."
    yield f"Definition given := {numbers(transcript.numbers)}."
    if transcript.steps:
        yield f"Definition taken := {steps(transcript.steps)}."
    yield f"Definition choices := decode {words(chain.from_iterable(transcript.choices))}."
    yield f"Definition alive := lookup [] (map naturals {listed(map(words, transcript.survivor_sets))})."

    explorations = [request for request in transcript.requests if isinstance(request, ExploreRequest)]
    outcomes = list(dict.fromkeys(cell[:3] for request in explorations for cell in request.sample))
    reward, outcome_at = over_one_denominator(r for _, _, r in outcomes), positions(outcomes)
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
    parts = range(0, len(entries), CHUNK)
    for i in parts:
        yield f"Definition part{i} : list entry := {listed(entries[i : i + CHUNK])}."
    yield f"Definition record := map (read alive outcome) (concat {listed(f'part{i}' for i in parts)})."
    yield f"Compute report (replay ({program} (seq 0 (@N told))) record 0%Z)."
    yield "Compute firstn 1 (@wrong_choices told choices)."


def _compare(transcript: Transcript, values: Iterator[Any]) -> Iterator[Item]:
    yield _run(transcript, next(values))
    if wrong := next(values):
        f, x, played, greedy = wrong[0]
        detail = f"At observation {x}, regressor {f} took action {played}, and in Coq it takes {greedy}."
        yield Item("policies", False, "differs", detail)
    elif detail := next(_unexplained(transcript), ""):
        yield Item("policies", False, "unsupported", detail)
    elif tested := {request.regressor for request in transcript.requests if isinstance(request, Rollout)}:
        pairs = many(len({(f, x) for f, x, _ in transcript.choices if f in tested}), "pair")
        detail = f"on the action at {pairs} of a tested policy and an observation"
        yield Item("policies", True, "agrees", detail)


def _run(transcript: Transcript, report: list[list[int]]) -> Item:
    (agreed, code, *numbers), F, *path = report
    requests, ending = transcript.requests, transcript.ending
    if code < 2:
        coq = _ends(numbers[0] if numbers else None)
    elif code < 4:
        coq = _samples(("observes", "explores")[code - 2], path[0], numbers[0])
    else:
        coq = _rolls_out(*numbers)
    ours, survivors = coq, F
    if agreed < len(requests):
        ours, survivors = _asks(requests[agreed]), transcript.survivor_sets[requests[agreed].survivors]
    elif ending:
        ours, survivors = _ends(ending.regressor), ending.survivors
    difference = ""
    if agreed < len(requests) or (ours, survivors) != (coq, F):
        difference = f"the run {ours}, and Coq's LSVEE {coq}"
    if survivors != F:
        sides = (("the run", {*survivors} - {*F}), ("Coq", {*F} - {*survivors}))
        differ = ", and ".join(f"only {who} has {reprlib.repr(sorted(own))}" for who, own in sides if own)
        difference += f". The survivors differ: {differ or 'in their order, or by a repeat'}"
    asked, data = many(agreed, "request"), {"requests": len(requests), "agreed": agreed}
    agreement = f"on {asked}, the survivors at each, and the end: it {coq}"
    return run_item(asked, difference, ending is not None, agreement, data)


def _asks(request: Observe | ExploreRequest | Rollout) -> str:
    if isinstance(request, Rollout):
        return _rolls_out(request.n, request.regressor, request.keep)
    if isinstance(request, Observe):
        return _samples("observes", request.path, request.n)
    return _samples("explores" if request.uniform else "explores unevenly", request.path, request.n)


def _samples(verb: str, path: list[int], n: int) -> str:
    return f"{verb} at path {path} for {many(n, 'episode')}"


def _rolls_out(n: int, f: int, keep: int) -> str:
    return f"tests regressor {f} for {many(n, 'episode')} and keeps {keep:,}"


def _ends(f: int | None) -> str:
    return "stops at a cap" if f is None else f"returns regressor {f}"


def _unexplained(transcript: Transcript) -> Iterator[str]:
    """A kept path has no observations, so each of its actions need only be a choice at that level.

    An observation belongs to one level. A sample shows which, and one that is in no sample may be at any.
    """
    level = {
        cell[0]: len(request.path)
        for request in transcript.requests
        if not isinstance(request, Rollout)
        for cell in request.sample
    }
    chosen: dict[tuple[int, int | None], set[int]] = defaultdict(set)
    for f, x, a in transcript.choices:
        chosen[f, level.get(x)].add(a)
    for i, request in enumerate(transcript.requests):
        if isinstance(request, Rollout):
            f = request.regressor
            for h in range(transcript.shape.H):
                possible = chosen[f, h] | chosen[f, None]
                if not possible:
                    yield (
                        f"requests[{i}] tests regressor {f}, "
                        f"but `choices` has no action of it at step {h + 1}."
                    )
                for a in sorted({path[h] for path in request.paths} - possible):
                    yield (
                        f"requests[{i}] keeps a path with action {a} at step {h + 1}, "
                        f"but by `choices` regressor {f} never takes it there."
                    )


def _capped(transcript: Transcript, passed: bool) -> Item | None:
    if not transcript.ending or transcript.ending.regressor is not None:
        return None
    detail = (
        "The run stopped at its cap and returned no policy, so it has no guarantee, even if Coq agrees "
        "with every step. Under the theorem's hypotheses that has probability at most δ: "
        "check the problem with `lsvee validate`."
    )
    return Item("ending", False, "stopped at its cap", detail)


def _tie(theorem: str, checks: str, program: str) -> Tie:
    return Tie(Transcript, theorem, checks, partial(_script, program), _compare, _capped)


PAPER = _tie("theorem1", "@paper_checks told eps delta given", "@lsvee told (schedule_of given)")
TIGHT = _tie("tight_is_pac", "@tight_checks told eps delta given", "@lsvee told (@tight_of told eps given)")
ADAPTIVE = _tie(
    "adaptive_is_pac",
    "@adaptive_checks told eps delta given taken",
    "@certified_search told (@adaptive_of told eps given taken) eps delta",
)
