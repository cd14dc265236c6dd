"""The tie for `race` and `backups`, in the terms of Algorithm/CheckerReplay.v.

Only numbers and the kinds of move that a transcript allows go into the text.
"""

from __future__ import annotations

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR
from itertools import chain
from typing import Any

from lsvee_checked.learner.transcripts.checkers import CheckerTranscript
from lsvee_checked.runs.certificates import Bounds, review
from lsvee_checked.verification.coq import hypotheses
from lsvee_checked.verification.coq.betting import decimal, signed
from lsvee_checked.verification.coq.terms import listed, many, natural, positions, rational, words
from lsvee_checked.verification.items import Item
from lsvee_contracts.exact import ZERO, Q

PROGRAMS = ("Race", "Backups", "CheckerReplay")


def script(t: CheckerTranscript) -> Iterator[str]:
    """Yield two `Compute`s, whose values are for `judge`."""
    yield "Import Algorithm.CheckerReplay. Local Open Scope uint63_scope."
    rewards = (r for move in t.moves for _, steps in move.episodes for _, _, r in steps)
    at = positions(chain(rewards, *t.rows if t.schedule == "race" else ()))
    yield f"Definition value := lookup 0%Q {listed(map(rational, at))}."
    for i, move in enumerate(t.moves):
        drawn = (words(chain([n], *((x, a, at[r]) for x, a, r in steps))) for n, steps in move.episodes)
        parts = listed(map(signed, move.plan)), listed(drawn), listed(map(rational, move.bounds))
        yield f"Definition move{i} := note value is_{move.kind} {' '.join(parts)}."
    yield f"Definition record : list noted := {listed(f'move{i}' for i in range(len(t.moves)))}."
    yield f"Definition eps := {rational(t.epsilon)}. Definition delta := {rational(t.delta)}."
    yield f"Definition thresholds := signed {signed(t.thresholds)}."
    H, K, width, states = map(natural, (t.H, t.K, t.width, t.states))
    if t.schedule == "race":
        rows = listed(f"map value (decode {words(map(at.__getitem__, row))})" for row in t.rows)
        yield f"#[local] Instance told : setting := Build_setting {H} {K} O {width} (class_of {K} {rows})."
        yield "Definition T := vetted (race_claims delta thresholds)."
        yield "Compute retrace (race_move delta T) level_field record 0."
        yield "Compute unmet (race_checks delta thresholds)."
    else:
        rows, pooled = listed(words(map(int, row)) for row in t.rows), str(t.pooled).lower()
        yield f"#[local] Instance told : setting := Build_setting {H} {K} O O (fun _ _ _ => 0%Q)."
        yield f"#[local] Instance given : decoding := decoding_of {width} {states} {rows} {pooled}."
        yield "Definition T := vetted (backups_claims delta thresholds)."
        yield "Compute retrace (backups_move eps delta T) (new_books no_rules) record 0."
        yield "Compute unmet (backups_checks eps delta thresholds record)."


def judge(t: CheckerTranscript, values: Iterator[Any]) -> list[Item]:
    """Make the items of a replay. `certificate` is among them only if no other fails."""
    items = [_run(t, *next(values)), hypotheses.schedule(t, f"{t.schedule}_sound", next(values))]
    items += hypotheses.problem(t)
    return [*items, _certificate(t)] if all(item.ok for item in items) else items


def _run(t: CheckerTranscript, agreed: int, fault: int, *fractions: int) -> Item:
    data, moves = {"moves": len(t.moves), "agreed": agreed}, many(agreed, "move")
    if fault:
        difference = ("the episodes are not the plan's", "the run answers with another policy than Coq", "")
        pairs = zip(t.moves[agreed].bounds, map(Q, fractions[::2], fractions[1::2]), strict=False)
        off = (
            f"the {name} is {decimal(ours)}, which is {decimal(ours - right)} off Coq's"
            for name, (ours, right) in zip(("lower bound", "upper bound", "gap"), pairs, strict=False)
            if ours != right
        )
        detail = difference[fault - 1] or next(off, "the answer does not have three bounds")
        return Item("run", False, "differs", f"After agreeing on {moves}, {detail}.", data=data)
    if not t.finished:
        detail = f"Coq agrees on {moves}, and then the transcript breaks off, as after a violation"
        return Item("run", False, "unfinished", detail, data=data)
    if not t.episodes:
        return Item("run", False, "empty", "The transcript has no episode, so nothing was tested.", data=data)
    return Item(
        "run", True, "agrees", f"on every bound of {moves}, with {many(t.episodes, 'episode')}", data=data
    )


def _certificate(t: CheckerTranscript) -> Item:
    (lower, upper, gap), race = t.moves[-1].bounds, t.schedule == "race"
    data, best = {"lower": str(lower), "upper": str(upper), "gap": str(gap)}, "max V(π_f)" if race else "V*"
    earned = (
        (move.plan[0][0] if race else -i, n, n * sum((r for _, _, r in steps), ZERO))
        for i, move in enumerate(t.moves)
        for n, steps in move.episodes
    )
    detail = f"V(π) ≥ {decimal(lower, ROUND_FLOOR)}"
    if review(Bounds(lower, upper), earned, True, t.epsilon, t.delta).refuted:
        return Item("certificate", False, "withdrawn", f"{detail}, but episodes refute the bound on {best}")
    detail += (
        f", {best} ≤ {decimal(upper, ROUND_CEILING)}, and the gap is at most {decimal(gap, ROUND_CEILING)}"
    )
    return Item(
        "certificate", gap <= t.epsilon, "within ε" if gap <= t.epsilon else "wider than ε", detail, data=data
    )
