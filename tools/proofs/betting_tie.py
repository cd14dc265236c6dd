"""The test of the tie for `betting`: real runs agree, real thresholds fit, and planted bugs break it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from lsvee_checked.environments.catalogue import builtin
from lsvee_checked.environments.rewards import bernoulli
from lsvee_checked.learner.betting import strategy
from lsvee_checked.learner.transcripts.betting import BettingTranscript, StoredRound
from lsvee_checked.verification.coq import betting, terms
from lsvee_checked.verification.coq.programs import Rejected
from lsvee_checked.verification.coq.replay import Coq, definitions
from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Mutant
from lsvee_checked.verification.tiny_problems import chain
from lsvee_contracts.betting import Bets, Plan, Position
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.schedules import betting as rules
from tools.proofs.tie import SIZES, TieRun, check_runs, spread

_POLICIES = 5

WRONG_RULES = [
    Mutant(f"rules.{name}", bug, Edit(f"schedules.betting:{where}", old, new), schedule="betting")
    for name, bug, where, old, new in (
        ("grid-up", "Values may be rounded up", "grid", "* S //", "* (S + 1) //"),
        ("half-fee", "The fee covers ζ, and not 2ζ", "fee", "2 * zeta", "zeta"),
        ("free-rounding", "The fee leaves out the rounding", "fee", " + 3", ""),
        ("ruinous-bet", "A bet may lose nearly everything", "largest_bet", "LIMIT", "(S - 1)"),
        ("gain-up", "A logarithm's bound is too high", "gain", "2 * (S - m)", "2 * S"),
        ("one-level", "Pairs pay no union over levels", "pair_share", "(3 * H)", "3"),
        ("upper-half", "The upper bound takes half of δ", "upper_share", "/ 3", "/ 2"),
        ("harmonic", "The policies' shares have no finite sum", "lower_share", " * (k + 1)", ""),
        (
            "no-reserve",
            "The first checker leaves no δ to the stages",
            "first_delta",
            "9 * delta / 10",
            "delta",
        ),
    )
]
"""Bugs in the formulas themselves. Those of the catalogue are in the code that applies them."""

WRONG_STAGES = [
    Mutant(f"stages.{name}", bug, Edit("schedules.betting:Fallback.of", old, new), schedule="betting")
    for name, bug, old, new in (
        ("bold", "The fixed bet is too large", "10 * H + 12", "10 * H + 11"),
        ("short", "A stage has too few episodes", "bet * bet", "2 * bet * bet"),
        ("thrifty", "A stage has another share of δ", "20 * pairs", "21 * pairs"),
    )
]
"""These leave the certificate true, so only the test of the stages can notice them."""


def check(coq: Coq) -> Iterator[str]:
    """Say each check as it passes. The first that fails raises `Rejected`."""
    yield _check_thresholds(coq)
    yield from check_runs(coq, "betting", trials(), WRONG_RULES, ignored="assumptions")
    yield from _check_stages(coq)


def _check_stages(coq: Coq) -> Iterator[str]:
    """`betting_ends` is about Coq's own stages, so the run's must have the same plans and stops."""
    staged = staged_trials()
    honest = [trial.record("betting") for trial in staged]
    for trial, unmet in zip(staged, unmet_by_stages(coq, honest), strict=True):
        if unmet:
            raise Rejected(f"the stages of betting miss their theorem on {trial.name}: {'; '.join(unmet)}")
    for mutant in WRONG_STAGES:
        if unmet_by_stages(coq, [staged[0].record("betting", mutant)]) == [[]]:
            raise Rejected(f"the tie does not notice {mutant.id}")
    starts = sum(len(transcript.moves) - len(transcript.rounds) - 1 for transcript in honest)
    yield f"betting: {starts} stages of {len(honest)} runs are Coq's; {len(WRONG_STAGES)} wrong ones are not"


def unmet_by_stages(coq: Coq, transcripts: list[BettingTranscript]) -> list[list[str]]:
    """For each run, list how its stages fall outside `betting_ends`. Its first stage must get half way."""
    lines = []
    for i, transcript in enumerate(transcripts):
        widths, sizes = transcript.widths, _first_half(transcript)
        pairs = sum(m * n for m, n in pairwise([*widths, 1])) if transcript.product else widths[0]
        zeta = terms.rational(transcript.misspecification)
        given = f"told {zeta} eps delta T {terms.natural(pairs)}"
        ending = f"(@stages {given} (naturals {terms.words(sizes)}) {terms.natural(pairs)})"
        followed = f"@ends_by told {zeta} T value (features_of (@K told) rows) {ending} first record"
        lines += [
            f"Module Run{i}.",
            *(line for line in definitions(transcript) if not line.startswith("Compute")),
            f'Compute unmet (("their rounds"%string, {followed}) :: @stage_checks {given} {sum(sizes)}%Z).',
            f"End Run{i}.",
        ]
    return coq.compute(lines)


def _first_half(transcript: BettingTranscript) -> list[int]:
    """List the sizes of the first stage's rounds, up to its first bet on the return."""
    start = next(i for i, move in enumerate(transcript.moves) if i and not isinstance(move, StoredRound))
    sizes = []
    for move in transcript.moves[start + 1 :]:
        if not isinstance(move, StoredRound) or move.on_return[1]:
            break
        sizes.append(sum(n for _, n in move.planned))
    return sizes


def _check_thresholds(coq: Coq) -> str:
    """They suffice, and with one unit less none of them does. The stages are long enough for them."""
    cases, lines = list(spread(SIZES)), []
    for shape, epsilon, delta in cases:
        fallback = rules.Fallback.of(shape.H, shape.N, epsilon, delta, ZERO)
        if rules.first_delta(delta) + fallback.stages * fallback.delta > delta:
            raise Rejected(f"the checkers of betting spend more than δ={delta} at {shape}")
        stages = []
        for d in (rules.first_delta(delta), fallback.delta):
            policies = (rules.lower_share(d, k + 1) for k in range(_POLICIES))
            shares = rules.pair_share(d, shape.H), rules.upper_share(d), *policies
            stages.append((d, list(map(rules.threshold, shares))))
        lowered = [(d, [t - 1 for t in thresholds]) for d, thresholds in stages]
        told = terms.setting(shape.H)
        checks = f"@BettingReplay.betting_checks {told} {terms.rational(delta)}"
        lines += [f"Compute unmet ({checks} {betting.stages(given)})." for given in (stages, lowered)]
        T = f"(Betting.vetted (flat_map (@BettingReplay.claims_of {told}) {betting.stages(stages)}))"
        given = f"{told} 0%Q {terms.rational(epsilon)} {terms.rational(delta)} {T} {terms.natural(shape.N)}"
        lines.append(f"Compute unmet (@Stages.stage_checks {given} {fallback.n}%Z).")
    values = iter(coq.compute(lines))
    for shape, _, delta in cases:
        too_low, lowered_unmet, too_short = next(values), next(values), next(values)
        if unmet := too_low + too_short:
            raise Rejected(f"betting misses its theorem at {shape}, δ={delta}: {'; '.join(unmet)}")
        if len(lowered_unmet) != 3:
            raise Rejected(f"a threshold of betting is higher than it must be at {shape}, δ={delta}")
    return f"betting: its numbers meet the theorems' hypotheses in {len(cases)} seeded cases; lower ones fail"


def trials() -> list[TieRun]:
    coin, wide = bernoulli(Q(2, 3)), {"epsilon": Q(1, 2)}
    hopeful = chain("hopeful", [[ZERO, coin]], {"hopeful": {"x0": (ONE, ZERO)}})
    near = {"near": {"x0": (Q(2, 3) + Q(1, 100),) * 2}, "far": {"x0": (ONE, ZERO), "x1": (ONE, ZERO)}}
    slippery = builtin("diabolical-lock", H=3, K=2, D=1, X=1)
    return [
        TieRun(
            "a table, under reckless bets",
            builtin("random", H=2, K=2, N=4),
            {**wide, "replace": {"strategy": reckless}},
        ),
        TieRun(
            "a misspecified table",
            _without_q_star(chain("near", [[ZERO, ZERO], [ZERO, coin]], near)),
            {"epsilon": Q(1, 4), "misspecification": Q(1, 100)},
        ),
        TieRun("a refuted class", _without_q_star(hopeful)),
        TieRun("the stages of fixed bets", hopeful, {**wide, "replace": {"strategy": _gives_up}}),
        TieRun("a lock", builtin("lock", H=3, K=2, N=8)),
        TieRun(
            "a stochastic product, under reckless bets", slippery, {**wide, "replace": {"strategy": reckless}}
        ),
        TieRun("a stochastic product", slippery, {"epsilon": Q(1, 4)}),
    ]


def staged_trials() -> list[TieRun]:
    """The strategy gives up. In each, the first stage eliminates a pair, and a later one closes the gap."""
    options = {"epsilon": Q(1, 2), "replace": {"strategy": _gives_up}}
    hopeful = chain("hopeful", [[ZERO, bernoulli(Q(2, 3))]], {"hopeful": {"x0": (ONE, ZERO)}})
    return [
        TieRun("a table", hopeful, options),
        TieRun("a misspecified table", hopeful, {**options, "misspecification": Q(1, 10)}),
        TieRun(
            "a stochastic product",
            builtin("diabolical-lock", H=2, K=2, D=1, X=1),
            {**options, "epsilon": Q(4, 5)},
        ),
    ]


def _without_q_star(problem: Problem) -> Problem:
    return replace(
        problem, regressors=problem.regressors[:-1], table=tuple(rows[:-1] for rows in problem.table)
    )


def _gives_up(position: Position) -> Plan | None:
    return None if position.steps else Plan(0, 1)


def reckless(position: Position) -> Plan | None:
    """Some rounds of random policies, detours and bets, many past their limits. Then the default strategy."""
    (H, K, _, N), F, memory = position.shape, position.F, position.memory
    memory["rounds"] = rounds = memory.get("rounds", 0) + 1
    if rounds > 8:
        return strategy(position if rounds > 9 else replace(position, steps=[]))
    rng = np.random.default_rng(rounds)

    def wild(*shape: int) -> Any:
        return rng.normal(size=shape) * 10.0 ** rng.integers(-2, 3, shape)

    cells = [(number, a) for number in range(-1, 3) for a in range(K)]
    pairs = [len(F.pairs(h)[0]) for h in range(H)]
    bets = {
        h: Bets(wild(n, 3), cells, wild(n, len(cells))) for h, n in enumerate(pairs) if rng.random() < 0.8
    }
    detours = {(int(rng.integers(H)), int(rng.integers(K))): 2}
    on_start = np.stack([rng.uniform(0, 1.2, len(F.nodes(0))), wild(len(F.nodes(0)))], axis=1)
    return Plan(int(rng.integers(N)), 6, detours, bets, on_start, (rng.uniform(-0.1, 0.6), 4 * rng.normal(1)))
