"""The tie for `betting`: Coq runs its own checker on a transcript's plans and episodes.

The terms are those of Algorithm/BettingReplay.v. Only numbers go into the text.
"""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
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
from lsvee_checked.runs.certificates import Bounds, review
from lsvee_checked.verification.coq import hypotheses
from lsvee_checked.verification.coq.terms import listed, many, natural, positions, rational, words
from lsvee_checked.verification.items import Item
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import S

PROGRAMS = ("Betting", "Stages", "BettingReplay")
THEOREM = "betting_sound"
_VERDICTS: tuple[Verdict, ...] = ("certified", "refuted", "undecided")
_DISOBEYED = 3


def script(transcript: BettingTranscript) -> Iterator[str]:
    """Two `Compute`s, whose values are for `judge`."""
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
    first, delta = moves[0].after, rational(transcript.delta)
    zeta, epsilon = rational(transcript.misspecification), rational(transcript.epsilon)
    yield "Definition T := vetted (flat_map (@claims_of told) starts)."
    yield f"Definition first := begin {delta} {rational(first.delta)} ({F}) (naturals {words(first.chosen)})."
    yield f"Definition record := {listed(f'move{i}' for i in range(len(moves)))}."
    yield f"Compute @follow told {zeta} {epsilon} T value (features_of {K} rows) first record 0%Z."
    yield f"Compute unmet (@betting_checks told {delta} starts)."


def stages(starts: Iterable[tuple[Q, Sequence[int]]]) -> str:
    return listed(f"({rational(d)}, BettingReplay.signed {signed(numbers)})" for d, numbers in starts)


def signed(numbers: Iterable[int]) -> str:
    return words(2 * n if n >= 0 else -2 * n - 1 for n in numbers)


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


def judge(transcript: BettingTranscript, values: Iterator[Any]) -> list[Item]:
    """Make the items of a replay. `certificate` is among them only if no other fails."""
    items = [_run(transcript, next(values)), hypotheses.schedule(transcript, THEOREM, next(values))]
    items += hypotheses.problem(transcript)
    if transcript.ending and all(item.ok for item in items):
        items.append(_certificate(transcript, transcript.ending))
    return items


def _run(transcript: BettingTranscript, report: list[list[int]]) -> Item:
    (agreed, code), *snapshot = report
    moves, ending = transcript.moves, transcript.ending
    rounds = sum(isinstance(move, StoredRound) for move in moves[:agreed])
    data = {"rounds": len(transcript.rounds), "agreed": rounds}
    played = many(rounds, "round")
    if agreed < len(moves):
        if code == _DISOBEYED:
            difference = "the episodes are not those of the plan's policy and detours"
        else:
            difference = _difference(moves[agreed].after, snapshot)
        return Item("run", False, "differs", f"After agreeing on {played}, {difference}.", data=data)
    if ending is None:
        detail = f"Coq agrees on {played}, and then the transcript breaks off, as after a violation"
        return Item("run", False, "unfinished", detail, data=data)
    if not rounds:
        return Item("run", False, "empty", "The transcript has no round, so nothing was compared.", data=data)
    last = moves[-1].after
    coq = BettingEnding(verdict=_VERDICTS[code], chosen=last.chosen, lower=last.lower, upper=last.upper)
    if ending != coq:
        ours, theirs = (
            f"{end.verdict} with {_named(transcript, end.chosen)} and the bounds "
            f"{decimal(end.lower)} and {decimal(end.upper)}"
            for end in (ending, coq)
        )
        detail = f"Coq agrees on {played}, but the run ends {ours}, and Coq {theirs}."
        return Item("run", False, "differs", detail, data=data)
    detail = f"on every action, wealth, survivor and bound of {played}"
    return Item("run", True, "agrees", detail, data=data)


def _certificate(transcript: BettingTranscript, ending: BettingEnding) -> Item:
    zeta, data = transcript.misspecification, ending.model_dump(mode="json")
    holds = f"a regressor within {decimal(zeta)} of Q*" if zeta else "Q*"
    policies = positions(tuple(move.played) for move in transcript.rounds)
    earned = (
        (policies[tuple(move.played)], e.times, e.times * sum((r for _, _, r in e.steps), Q(0)))
        for move in transcript.rounds
        for e in move.episodes
        if e.detour is None
    )
    bounds = Bounds(ending.lower, ending.upper, ending.verdict == "refuted")
    if review(bounds, earned, True, transcript.epsilon, transcript.delta).refuted:
        return Item("certificate", True, "refutes", f"that the class holds {holds}", data=data)
    lower, upper = decimal(ending.lower, ROUND_FLOOR), decimal(ending.upper, ROUND_CEILING)
    detail = (
        f"V(π) ≥ {lower} for {_named(transcript, ending.chosen)}, and V* ≤ {upper} if the class holds {holds}"
    )
    closed = ending.verdict == "certified"
    return Item("certificate", closed, "within ε" if closed else "wider than ε", detail, data=data)


def _named(transcript: BettingTranscript, factors: list[int]) -> str:
    return f"the factors {reprlib.repr(factors)}" if transcript.product else f"regressor {factors[0]}"


def decimal(value: Q, rounding: str = ROUND_HALF_EVEN) -> str:
    return f"{Context(4, rounding).divide(int(value.numerator), int(value.denominator)):g}"


def _difference(run: CheckerState, snapshot: list[list[int]]) -> str:
    share, upper, lower, chosen, *levels = snapshot
    if run.delta != Q(*share):
        return f"the run starts a checker with δ = {decimal(run.delta)}, which is more than it has left"
    coq = [{(i, j): w for i, j, w in zip(row[::3], row[1::3], row[2::3], strict=True)} for row in levels]
    both = list(enumerate(zip(({(i, j): w for i, j, w in level} for level in run.pairs), coq, strict=True)))
    for h, (ours, theirs) in both:
        for pair in sorted(ours.keys() & theirs.keys()):
            if gap := ours[pair] - theirs[pair]:
                return f"the log wealth of pair {pair} of level {h} is {gap / S**2:+.3g} off Coq's"
    for h, (ours, theirs) in both:
        for pair in sorted(ours.keys() ^ theirs.keys()):
            return f"only {'the run' if pair in ours else 'Coq'} keeps pair {pair} of level {h}"
    for name, bound, right in (("upper", run.upper, Q(*upper)), ("lower", run.lower, Q(*lower))):
        if bound != right:
            return f"the {name} bound is {decimal(bound)}, which is {decimal(bound - right)} off Coq's"
    if run.chosen != chosen:
        return f"the run chooses the factors {reprlib.repr(run.chosen)}, and Coq {reprlib.repr(chosen)}"
    return "the run lists its pairs in another order than Coq"
