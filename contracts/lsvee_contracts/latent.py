"""The assumptions that are about a task's decoders. A check that fails gives a witness."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable

from lsvee_contracts.claims.registry import Check, Kind, claim
from lsvee_contracts.episodes import Decoders
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Problem
from lsvee_contracts.protocol import Row
from lsvee_contracts.truth import Truth


def latent_tables(
    problem: Problem, q_star: Callable[[int], Row], decoders: Decoders, d: int
) -> list[dict[Hashable, Row] | None]:
    """Write Q* on each level as a table over decoder d's states, or None where it is no such table."""
    rows = [defaultdict[Hashable, set[Row]](set) for _ in range(problem.shape.H)]
    for x in (e.observation for s in problem.reachable for e in problem.states[s].emissions):
        if (states := decoders.decode(x)) is not None:
            rows[problem.levels[x]][states[d]].add(q_star(x))
    return [
        None if any(len(same) > 1 for same in level.values()) else {z: row for z, (row,) in level.items()}
        for level in rows
    ]


def drift(problem: Problem, decoders: Decoders, d: int) -> str:
    """Name two places that are one state to decoder d, and where an action has different laws."""
    latent = {x: (states := decoders.decode(x)) and (states[d],) for x in problem.levels}
    first: dict[Hashable, tuple[int, object]] = {}
    for s in problem.reachable:
        state = problem.states[s]
        for e, a in (
            (e, a) for e in state.emissions if latent[e.observation] for a in range(problem.shape.K)
        ):
            moves = defaultdict[Hashable, Q](Q)
            for r, target, p in state.outcomes(e, a):
                for after in problem.states[target].emissions if target is not None else ():
                    moves[r, latent[after.observation]] += p * after.probability
            for kind, law in ("rewards", dict(e.rewards[a])), ("outcomes", moves):
                if law and (other := first.setdefault((latent[e.observation], a, kind), (s, law)))[1] != law:
                    places = f"{problem.describe(other[0])} and in {problem.describe(s)}"
                    return f"action {problem.actions[a]!r} has different {kind} in {places}"
    return ""


@claim(
    "assumption.decodable",
    "Ours: backups, the setting",
    Kind.ASSUMPTION,
    schedules=("backups",),
    of_model="realizable",
    on=lambda check, run: check(run.known, run.decoders()),
)
def decodable(truth: Truth, decoders: Decoders) -> Check:
    """On each level, Q* is a table over the latent states of some decoder."""
    q_star = truth.q_star_rows.__getitem__
    tables = [latent_tables(truth.problem, q_star, decoders, d) for d in range(len(decoders.names))]
    for h, level in enumerate(zip(*tables, strict=True)):
        if all(table is None for table in level):
            return Check(False, witness=f"on level {h + 1}, each decoder has a state with two rows of Q*")
    return Check(True)


@claim(
    "assumption.stationary",
    "Ours: backups, the setting",
    Kind.ASSUMPTION,
    schedules=("backups",),
    of_model="stationary",
    on=lambda check, run: check(run.known, run.decoders()),
)
def stationary(truth: Truth, decoders: Decoders) -> Check:
    """For some decoder, a state and an action fix the law of the reward and the next state, on all levels."""
    witnesses = [drift(truth.problem, decoders, d) for d in range(len(decoders.names))]
    return Check(False, witness=witnesses[0]) if all(witnesses) else Check(True)
