"""The tie for `betting`: Coq runs its own checker on the plans and episodes, by Algorithm/BettingReplay.v."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR
from itertools import chain
from typing import Any

from lsvee_checked.learner.transcripts.betting import (
    BettingEnding,
    BettingTranscript,
    CheckerState,
    Detour,
    Start,
    StoredRound,
    Verdict,
)
from lsvee_checked.learner.transcripts.parts import total
from lsvee_checked.runs.certificates import refutes
from lsvee_checked.verification.coq.terms import listed, natural, positions, rational, signed, words
from lsvee_checked.verification.coq.tie import Tie, decimal, many, run_item
from lsvee_checked.verification.items import Item
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import S

_VERDICTS: tuple[Verdict, ...] = ("certified", "refuted", "undecided")
_DISOBEYED = 3


def script(transcript: BettingTranscript) -> Iterator[str]:
    yield "Import Algorithm.BettingReplay. Local Open Scope uint63_scope."
    widths, moves = transcript.widths, transcript.moves
    steps = (step for move in transcript.rounds for played in move.episodes for step in played.steps)
    predictions = (value for table in transcript.rows for row in table for value in row)
    value_at = positions(chain(predictions, (r for _, _, r in steps)))
    yield f"Definition value := lookup 0%Q {listed(map(rational, value_at))}."
    rows = listed(words(value_at[v] for row in table for v in row) for table in transcript.rows)
    yield f"Definition rows := map (fun row => map value (decode row)) {rows}."
    H, K = natural(len(widths)), natural(transcript.K)
    yield f"Definition told := Build_setting {H} {K} O O (factors_of {K} rows)."
    for i, move in enumerate(moves):
        if isinstance(move, StoredRound):
            written = _round(move, transcript.K, value_at.__getitem__)
        else:
            written = f"a_restart {rational(move.after.delta)}" if i else "the_start"
        yield f"Definition move{i} : written * list (list int) := ({written}, {_snapshot(move.after)})."
    starts = [(move.after.delta, move.thresholds) for move in moves if isinstance(move, Start)]
    yield f"Definition starts := {stages(starts)}."
    F = f"product (naturals {words(widths)})" if transcript.product else f"table {H} {natural(widths[0])}"
    first, zeta = moves[0].after, rational(transcript.misspecification)
    yield "Definition T := vetted (flat_map (@claims_of told) starts)."
    yield f"Definition first := begin delta {rational(first.delta)} ({F}) (naturals {words(first.chosen)})."
    yield f"Definition record := {listed(f'move{i}' for i in range(len(moves)))}."
    yield f"Compute @follow told {zeta} eps T value (features_of {K} rows) first record 0%Z."


def stages(starts: Iterable[tuple[Q, Sequence[int]]]) -> str:
    return listed(f"({rational(d)}, BettingReplay.signed {signed(numbers)})" for d, numbers in starts)


def _round(move: StoredRound, K: int, value_at: Callable[[Q], int]) -> str:
    def code(detour: Detour) -> int:
        return 0 if detour is None else 1 + K * detour[0] + detour[1]

    planned = (words([code(detour), n]) for detour, n in move.planned)
    stakes = (f"({words(chain([b.level], *b.cells))}, {signed(chain(*b.rows))})" for b in move.bets)
    drawn = (
        words(chain([code(e.detour), e.times], *((x, a, value_at(r)) for x, a, r in e.steps)))
        for e in move.episodes
    )
    return (
        f"a_round (Build_round {words(move.played)} {listed(planned)} {listed(stakes)} "
        f"{signed(chain(*move.on_start))} {signed(move.on_return)} {listed(drawn)})"
    )


def _snapshot(state: CheckerState) -> str:
    fractions = ([int(q.numerator), int(q.denominator)] for q in (state.delta, state.upper, state.lower))
    return listed(map(signed, [*fractions, state.chosen, *(chain(*level) for level in state.pairs)]))


def _compare(transcript: BettingTranscript, values: Iterator[Any]) -> Iterator[Item]:
    (agreed, code), *snapshot = next(values)
    moves, ending, last = transcript.moves, transcript.ending, transcript.moves[-1].after
    rounds = sum(isinstance(move, StoredRound) for move in moves[:agreed])
    difference = ""
    if code == _DISOBEYED:
        difference = "the episodes are not those of the plan's policy and detours"
    elif agreed < len(moves):
        difference = _difference(moves[agreed].after, snapshot)
    elif ending and rounds:
        coq = BettingEnding(verdict=_VERDICTS[code], chosen=last.chosen, lower=last.lower, upper=last.upper)
        if ending != coq:
            difference = f"the run ends {_ends(transcript, ending)}, and Coq {_ends(transcript, coq)}"
    played, data = many(rounds, "round"), {"rounds": len(transcript.rounds), "agreed": rounds}
    agreement = f"on every action, wealth, survivor and bound of {played}"
    yield run_item(played, difference, ending is not None, agreement, data, empty="" if rounds else "round")


def _ends(transcript: BettingTranscript, ending: BettingEnding) -> str:
    bounds = f"the bounds {decimal(ending.lower)} and {decimal(ending.upper)}"
    return f"{ending.verdict} with {_named(transcript, ending.chosen)} and {bounds}"


def _certificate(transcript: BettingTranscript, passed: bool) -> Item | None:
    if not passed or not (ending := transcript.ending):
        return None
    zeta, data = transcript.misspecification, ending.model_dump(mode="json")
    holds = f"a regressor within {decimal(zeta)} of Q*" if zeta else "Q*"
    policies = positions(tuple(move.played) for move in transcript.rounds)
    earned = (
        (policies[tuple(move.played)], e.times, e.times * total(e.steps))
        for move in transcript.rounds
        for e in move.episodes
        if e.detour is None
    )
    if ending.verdict == "refuted" or refutes(earned, ending.lower, ending.upper, transcript.delta):
        return Item("certificate", True, "refutes", f"that the class holds {holds}", data=data)
    lower, upper = decimal(ending.lower, ROUND_FLOOR), decimal(ending.upper, ROUND_CEILING)
    detail = (
        f"V(π) ≥ {lower} for {_named(transcript, ending.chosen)}, and V* ≤ {upper} if the class holds {holds}"
    )
    closed = ending.verdict == "certified"
    return Item("certificate", closed, "within ε" if closed else "wider than ε", detail, data=data)


def _named(transcript: BettingTranscript, factors: list[int]) -> str:
    return f"the factors {reprlib.repr(factors)}" if transcript.product else f"regressor {factors[0]}"


def _difference(run: CheckerState, snapshot: list[list[int]]) -> str:
    share, upper, lower, chosen, *levels = snapshot
    if run.delta != Q(*share):
        return f"the run starts a checker with δ = {decimal(run.delta)}, which is more than it has left"
    coq = [{(i, j): w for i, j, w in zip(row[::3], row[1::3], row[2::3], strict=True)} for row in levels]
    both = list(enumerate(zip(({(i, j): w for i, j, w in level} for level in run.pairs), coq, strict=True)))
    for h, (ours, theirs) in both:
        for shared in sorted(ours.keys() & theirs.keys()):
            if gap := ours[shared] - theirs[shared]:
                return f"the log wealth of pair {shared} of level {h} is {gap / S**2:+.3g} off Coq's"
    for h, (ours, theirs) in both:
        if pair := min(ours.keys() ^ theirs.keys(), default=None):
            return f"only {'the run' if pair in ours else 'Coq'} keeps pair {pair} of level {h}"
    for name, bound, right in (("upper", run.upper, Q(*upper)), ("lower", run.lower, Q(*lower))):
        if bound != right:
            return f"the {name} bound is {decimal(bound)}, which is {decimal(bound - right)} off Coq's"
    if run.chosen != chosen:
        return f"the run chooses the factors {reprlib.repr(run.chosen)}, and Coq {reprlib.repr(chosen)}"
    return "the run lists its pairs in another order than Coq"


BETTING = Tie(
    BettingTranscript, "betting_sound", "@betting_checks told delta starts", script, _compare, _certificate
)
