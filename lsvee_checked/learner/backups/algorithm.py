"""The loop of `backups`. Only what the checker accepts moves a bound."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, cast

import numpy as np

from lsvee_checked.core.algorithm import Algorithm, Answer
from lsvee_checked.core.contract import contract
from lsvee_checked.core.run import Run
from lsvee_checked.learner.backups import checks
from lsvee_checked.learner.backups.books import START, Books
from lsvee_checked.learner.backups.checker import ProposedBound, accepts
from lsvee_checked.learner.backups.strategy import Evaluate, Explore, moves
from lsvee_contracts.assumptions import reactive
from lsvee_contracts.episodes import Actor, TablePolicy
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.latent import decodable, stationary
from lsvee_contracts.schedules.betting import Account, S, grid, largest_bet, lower_share


def books_of(run: Run) -> Books:
    books: Books = run.state.get(Books) or run.state.setdefault(Books, Books(run))
    return books


def standing(books: Books) -> Answer:
    return Answer(policy=cast(Actor, books.policy), certificate=(books.lower, books.upper))


@contract()
def explore(run: Run, actor: Actor, n: int) -> None:
    """Play n episodes, and keep their steps."""
    books_of(run).add(run.play(actor, n))


@contract(ensures=[checks.account, checks.return_event, checks.lower_bound])
def evaluate(run: Run, policy: TablePolicy, centre: int, bet: int, n: int) -> Answer:
    """Play n episodes of `policy`, and bet that its return is above `centre`. Keep the best lower bound."""
    books = books_of(run)
    centre = min(max(centre, 0), S)
    bet = min(max(bet, 0), largest_bet(centre))
    if policy not in (policies := [other for other, _ in books.accounts]):
        books.accounts.append((policy, Account()))
    k = [*policies, policy].index(policy)
    books.add(episodes := run.play(cast(Actor, policy), n))
    returns = [grid(sum((r for _, _, r in episode), ZERO)) for episode in episodes]
    account = books.accounts[k][1]
    for earned, times in zip(returns, episodes.values(), strict=True):
        account = account.after(centre, bet, earned, times)
    books.accounts[k], books.returns = (policy, account), np.repeat(returns, list(episodes.values())) / S
    if (lower := account.bound(lower_share(run.settings.delta, k + 1))) >= books.lower:
        books.lower, books.policy = lower, policy
    return standing(books)


@contract(ensures=[checks.witnessed, checks.bin_event, checks.optimism])
def back_up(run: Run, tables: Sequence[ProposedBound], states: Sequence[Hashable]) -> Answer:
    """Take the bound on V* that the `tables` give, if the checker accepts them. They number the `states`."""
    books = books_of(run)
    if accepts(books, tables, run.settings.epsilon, 3 * run.settings.delta / 5):
        books.upper = min(books.upper, Q(max(0, int(tables[START].bound[0, 0, 0])), S))
    return standing(books)


@contract(requires=[reactive, decodable], ensures=[checks.reported, checks.optimal])
def backups(run: Run, F: object, epsilon: Q, delta: Q) -> Answer:
    """Follow the strategy until the bounds on V(π) and V* are within ε, or it gives up. F is not used."""
    books = books_of(run)
    for move in moves(run, books, epsilon, delta):
        if isinstance(move, Explore):
            explore(run, *move)
        elif isinstance(move, Evaluate):
            evaluate(run, *move)
        else:
            back_up(run, move.tables, list(books.number))
        if books.upper - books.lower <= epsilon:
            break
    return standing(books)


def shown(label: str, value: Any, names: Sequence[str]) -> Any:
    """Give a step's bet as a number, and sum up its tables."""
    match label:
        case "centre" | "bet":
            return f"{value / S:.4g}"
        case "tables":
            return f"{len(value) - 1} levels, which bound V* by {value[START].bound[0, 0, 0] / S:.4g}"
        case "policy" if isinstance(value, TablePolicy):
            return f"a table of {sum(len(table) for _, table in value.levels):,} actions"
    return value


BACKUPS = Algorithm.of(
    backups,
    needs_class=False,
    plays_episodes=True,
    assumes=lambda settings: [stationary] if "stationary" in settings.assume else [],
    iterations="rounds",
    main_claims={"optimality": "backups.optimal"},
    shown=shown,
    transcript="lsvee_checked.learner.backups.transcript:BackupsRecorder",
    about="A strategy plays episodes, and proposes tables that bound Q* under every decoder. A checker "
    "accepts them only if bets on the steps so far refute all larger values. The run ends when its policy "
    "is certified to be within ε of V*.",
    symbols={
        "decoder": "A map from observations to a few latent states. A right one makes Q* a table over them.",
        "entry": "A proposed bound on Q* for one level, decoder, latent state and action.",
        "witness": "A bet, and the steps of an entry on which it is placed.",
        "account": "The bets that a policy's return is high, on its own episodes.",
    },
)
