"""The test of the tie for `race` and `backups`: real runs agree, and planted bugs break it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import gymnasium
import numpy as np

from lsvee_checked import counted, from_gymnasium
from lsvee_checked.core.run import Run
from lsvee_checked.environments.catalogue import builtin
from lsvee_checked.learner.backups import algorithm
from lsvee_checked.learner.backups.books import Books
from lsvee_checked.learner.backups.checker import ProposedBound, accepts, log2
from lsvee_checked.learner.backups.plans import Planner
from lsvee_checked.learner.backups.strategy import Evaluate, Explore, Propose, moves
from lsvee_checked.learner.race.plans import RacePlan
from lsvee_checked.verification.coq.programs import Rejected
from lsvee_checked.verification.coq.replay import Coq
from lsvee_checked.verification.coq.terms import words
from lsvee_checked.verification.editing import Edit
from lsvee_checked.verification.mutants.mutant import Mutant
from lsvee_contracts.episodes import Decoders
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.betting import S
from tools.proofs.tie import TieRun, check_runs

_BUGS = {
    "race": (
        ("whole-delta", "race.checker:race", "3 * delta / 10", "delta"),
        ("no-memory", "race.checker:race", "max(bounds.get(key, ZERO), ", "max(ZERO, "),
        ("ruinous-bet", "race.checker:fixed", "min(largest_bet(whole), ", "min(largest_bet(whole) + 1, "),
        ("free-rival", "race.checker:play_round", "(g in same)", "(g is not None)"),
    ),
    "backups": (
        ("whole-delta", "backups.algorithm:back_up", "3 * run.settings.delta / 5", "run.settings.delta"),
        ("no-splitters", "backups.checker:threshold", "(books.D - 1)", "0"),
        ("cheap-price", "backups.checker:accepts", ", up=1)", ")"),
        ("best-decoder", "backups.checker:accepts", "won.min(1)", "won.max(1)"),
        ("whole-bins", "backups.checker:accepts", "(part == 0) |", "(part >= 0) |"),
        ("reward-down", "backups.books:Books.add", "S - grid(1 - r)", "grid(r) * 99 // 100"),
        ("no-shift", "backups.books:Books.values", "(self.H - h) * self.shift", "0"),
        (
            "pools-last",
            "backups.books:Books.__init__",
            "[: self.H - 1] = [Counter()] * (self.H - 1)",
            "[: self.H] = [Counter()] * self.H",
        ),
    ),
}
WRONG_CHECKERS = [
    Mutant(f"{name}.{id}", id, Edit(f"learner.{where}", old, new), schedule=name)
    for name, bugs in _BUGS.items()
    for id, where, old, new in bugs
]
"""These come on top of the catalogue's."""


def check(coq: Coq) -> Iterator[str]:
    """Say each check as it passes. The first that fails raises `Rejected`."""
    yield _check_logarithms(coq)
    for name, runs in (("race", _races()), ("backups", _backups())):
        # A true certificate that is too wide does not count as a catch.
        yield from check_runs(coq, name, runs, WRONG_CHECKERS, ignored="certificate")


def _check_logarithms(coq: Coq) -> str:
    """A replay sees a logarithm only through a decision, so it would seldom notice one unit."""
    cases = [S, 2 * S - 1, 2 * S, *(S + 3**k for k in range(60))]
    line = "Compute map (Backups.lg {}%Z) (decode {})."
    right = coq.compute(line.format(up, words(cases)) for up in (0, 1))

    def agree() -> bool:
        return right == [[log2(w, up) for w in cases] for up in (0, 1)]

    if not agree():
        raise Rejected("the logarithm of backups is not Coq's")
    with Edit("learner.backups.checker:log2", "return result + up", "return result").applied():
        if agree():
            raise Rejected("the tie does not notice a logarithm that is one unit too low")
    return f"backups: its logarithms are Coq's at {len(cases)} numbers; one that is a unit too low is not"


def _races() -> list[TieRun]:
    slippery = builtin("diabolical-lock", H=2, K=2, D=1, X=1)
    reckless = {"epsilon": "1/100", "max_episodes": 160, "replace": {"plan_round": reckless_round}}
    return [
        TieRun("a table, under reckless bets", builtin("lock", H=2, K=2, N=4), reckless),
        TieRun("a stochastic product, under reckless bets", slippery, {**reckless, "max_episodes": 480}),
        TieRun("a lock", builtin("lock", H=3, K=2, N=8), {"epsilon": "1/5"}),
        TieRun("a stochastic product", slippery, {"epsilon": "1/4"}),
    ]


def _backups() -> list[TieRun]:
    lock = builtin("lock", H=2, K=2, N=4, X=2, prize="1/2")
    rows = {
        e.observation: (i, s) for s, state in enumerate(lock.states) for i, e in enumerate(state.emissions)
    }
    decoded = replace(counted(lock), decoders=lambda: Decoders(("noise", "state"), 3, rows.__getitem__))
    lake = from_gymnasium(gymnasium.make("FrozenLake-v1", desc=["SG", "HH"]), horizon=2, shift=1, scale=4)
    options = {"epsilon": "1/4", "max_episodes": 384}
    bold = partial(patch.object, algorithm, "moves", boldest_moves)
    return [
        TieRun("two decoders", decoded, options, bold),
        TieRun(
            "pooled levels and early ends", lake, {**options, "epsilon": "1/8", "assume": "stationary"}, bold
        ),
        TieRun("a lock", builtin("lock", H=3, K=3, N=8, prize="1/2"), {"epsilon": "1/4"}, bold),
    ]


def reckless_round(run: Run, F: Sequence[int], *_: object) -> RacePlan[float]:
    """Play any policy, and bet on all that it may serve, at times past the limits."""
    rng = np.random.default_rng(run.episodes)
    leader, f = (F[i] for i in rng.integers(len(F), size=2))
    keys = [(f, None), *((own, g) for own in (f, None) for g in F)]
    bets = {key: (rng.uniform(-0.1, 0.6), rng.choice([-1, 0.5, 1, 300])) for key in keys}
    return RacePlan(leader, f, 8, bets)


def boldest_moves(run: Run, books: Books, epsilon: Q, delta: Q) -> Iterator[Explore | Evaluate | Propose]:
    """Play at random, and sharpen a proposal to the last unit that Python accepts. Then go on as usual.

    One unit less is proposed before it. So a checker that is a little laxer or stricter than Coq's differs.
    """
    yield Explore(lambda h, x: int(run.rng.integers(books.K)), 320)
    tables = Planner(books, epsilon, 3 * delta / 5).plan(survey=True).tables
    yield from _on_the_edge(tables, partial(accepts, books, epsilon=epsilon, delta=3 * delta / 5))
    yield from moves(run, books, epsilon, delta)


def _on_the_edge(
    tables: list[ProposedBound], accepted: Callable[[list[ProposedBound]], bool]
) -> list[Propose]:
    def claiming(upper: int) -> list[ProposedBound]:
        bound = tables[-1].bound.copy()
        bound[0, 0, 0] = upper
        return [*tables[:-1], tables[-1]._replace(bound=bound)]

    least = bisect_left(range(S), True, key=lambda upper: accepted(claiming(upper)))
    return [Propose(claiming(least - 1)), Propose(claiming(least))]
