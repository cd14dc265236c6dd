"""The ties for `race` and `backups`, in the terms of Algorithm/CheckerReplay.v."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR
from functools import partial
from itertools import chain
from typing import Any

from lsvee_checked.learner.backups.transcript import BackupsTranscript
from lsvee_checked.learner.race.transcript import RaceTranscript
from lsvee_checked.learner.transcripts.checkers import CheckerTranscript
from lsvee_checked.learner.transcripts.parts import total
from lsvee_checked.runs.certificates import refutes
from lsvee_checked.verification.coq.terms import listed, natural, positions, rational, setting, signed, words
from lsvee_checked.verification.coq.tie import Tie, decimal, many, options_of, run_item
from lsvee_checked.verification.items import Item
from lsvee_contracts.exact import Q


def _rewards(t: CheckerTranscript) -> Iterator[Q]:
    return (r for move in t.moves for _, steps in move.episodes for _, _, r in steps)


def _record(t: CheckerTranscript, at: Mapping[Q, int]) -> Iterator[str]:
    """Define `record` and `thresholds`. `at` has the position of each rational in the table `value`."""
    yield "Import Algorithm.CheckerReplay. Local Open Scope uint63_scope."
    yield f"Definition value := lookup 0%Q {listed(map(rational, at))}."
    for i, move in enumerate(t.moves):
        drawn = (words(chain([n], *((x, a, at[r]) for x, a, r in steps))) for n, steps in move.episodes)
        parts = listed(map(signed, move.plan)), listed(drawn), listed(map(rational, move.bounds))
        yield f"Definition move{i} := note value is_{move.kind} {' '.join(parts)}."
    yield f"Definition record : list noted := {listed(f'move{i}' for i in range(len(t.moves)))}."
    yield f"Definition thresholds := signed {signed(t.thresholds)}."


def _race(t: RaceTranscript) -> Iterator[str]:
    yield from _record(t, at := positions(chain(_rewards(t), *t.rows)))
    rows = listed(f"map value (decode {words(at[value] for value in row)})" for row in t.rows)
    told = setting(t.H, t.K, N=t.width, regressors=f"(class_of {natural(t.K)} {rows})")
    yield f"#[local] Instance told : setting := {told}."
    yield "Definition T := vetted (race_claims delta thresholds)."
    yield "Compute retrace (race_move delta T) level_field record 0."


def _backups(t: BackupsTranscript) -> Iterator[str]:
    yield from _record(t, positions(_rewards(t)))
    sizes, rows = f"{natural(t.width)} {natural(t.states)}", listed(words(map(int, row)) for row in t.rows)
    yield f"#[local] Instance told : setting := {setting(t.H, t.K)}."
    yield f"#[local] Instance given : decoding := decoding_of {sizes} {rows} {str(t.pooled).lower()}."
    yield "Definition T := vetted (backups_claims delta thresholds)."
    yield "Compute retrace (backups_move eps delta T) (new_books no_rules) record 0."


def _compare(t: CheckerTranscript, values: Iterator[Any]) -> Iterator[Item]:
    agreed, fault, *fractions = next(values)
    if fault < 3:
        difference = ("", "the episodes are not the plan's", "the run answers with another policy than Coq")[
            fault
        ]
    else:
        difference = _wrong_bound(t.moves[agreed].bounds, list(map(Q, fractions[::2], fractions[1::2])))
    data, moves = {"moves": len(t.moves), "agreed": agreed}, many(agreed, "move")
    agreement = f"on every bound of {moves}, with {many(t.episodes, 'episode')}"
    yield run_item(moves, difference, t.finished, agreement, data, empty="" if t.episodes else "episode")


def _wrong_bound(bounds: list[Q], coq: list[Q]) -> str:
    for name, ours, right in zip(("lower bound", "upper bound", "gap"), bounds, coq, strict=False):
        if ours != right:
            return f"the {name} is {decimal(ours)}, which is {decimal(ours - right)} off Coq's"
    return "the answer does not have three bounds"


def _certificate(best: str, t: CheckerTranscript, passed: bool) -> Item | None:
    """`best` is what the upper bound is about. Only the rounds of one regressor are pooled."""
    if not passed:
        return None
    lower, upper, gap = t.moves[-1].bounds
    earned = (
        (move.plan[0][0] if move.kind == "round" else -i, n, n * total(steps))
        for i, move in enumerate(t.moves)
        for n, steps in move.episodes
    )
    detail = f"V(π) ≥ {decimal(lower, ROUND_FLOOR)}"
    if refutes(earned, lower, upper, t.delta):
        return Item("certificate", False, "withdrawn", f"{detail}, but episodes refute the bound on {best}")
    detail += f", {best} ≤ {decimal(upper, ROUND_CEILING)}"
    detail += f", and the gap is at most {decimal(gap, ROUND_CEILING)}"
    if needs := options_of(t).upper_needs:
        detail += f", both given {' and '.join(needs)}"
    data, closed = {"lower": str(lower), "upper": str(upper), "gap": str(gap)}, gap <= t.epsilon
    return Item("certificate", closed, "within ε" if closed else "wider than ε", detail, data=data)


RACE = Tie(
    RaceTranscript,
    "race_sound",
    "race_checks delta thresholds",
    _race,
    _compare,
    partial(_certificate, "max V(π_f)"),
)
BACKUPS = Tie(
    BackupsTranscript,
    "backups_sound",
    "backups_checks eps delta thresholds record",
    _backups,
    _compare,
    partial(_certificate, "V*"),
)
