"""The claims of `backups`. They work from the raw episodes, with their own copy of each formula."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import gmpy2
import numpy as np
from scipy.sparse import csr_array

from lsvee_checked.core.claims import claim, good_event
from lsvee_checked.core.facts import Facts
from lsvee_checked.environments.stepped.latent import MAX_STATES
from lsvee_contracts.assumptions import reactive
from lsvee_contracts.claims.registry import Check, at_most
from lsvee_contracts.exact import ONE, ZERO, Q, ceil, log
from lsvee_contracts.latent import drift, latent_tables

S = 2**26
_UP: Any = gmpy2.context(round=gmpy2.RoundUp)
_Values = Mapping[int, Sequence[Q]]
"""For some decoders, a value for each state by its number."""


def _log_above(x: Q) -> int:
    return int(_UP.rint_ceil(_UP.mul(S, _UP.log(x))))


def _before(call: Facts) -> Any:
    """Return the certificate as the call began."""
    return next((c.result.certificate for c in reversed(call.earlier) if c.result), (ZERO, ONE))


def _bets(call: Facts) -> list[Q]:
    return [Q(2) ** k for k in range(-12, 5) if Q(2) ** k >= call.epsilon]


def _served(call: Facts) -> tuple[Mapping[int, Counter[Any]], Q]:
    """Count the steps (z, a, r, z′) that serve each level, from −1. Also return what ended episodes earn."""
    decode, H, shift = call.decoders.decode, call.H, ZERO
    levels = defaultdict[int, Counter[Any]](Counter)
    for episode, n in (pair for c in call.earlier for sample in c.samples for pair in sample.counts.items()):
        states = [*(decode(x) for x, _, _ in episode), None]
        levels[-1][None, 0, ZERO, states[0]] += n
        for h, (_, a, r) in enumerate(episode):
            if states[h] is None:
                shift = r
                break
            levels[h][states[h], a, r, states[h + 1]] += n
    if "stationary" in call.settings.assume:
        pooled = sum((levels[h] for h in range(H - 1)), Counter[Any]())
        levels.update(dict.fromkeys(range(H - 1), pooled) | {H - 1: pooled + levels[H - 1]})
    return levels, shift


def _wealths(
    call: Facts, h: int, steps: Counter[Any], means: Mapping[tuple[int, int, int], Q], ahead: _Values
) -> Iterator[tuple[str, Q, Q]]:
    """For each entry, bound from above what its witness wins against its mean, under the worst of `ahead`."""
    table, D, bets = call.args.tables[h], len(call.decoders.names), _bets(call)
    number = {z: i for i, z in enumerate([object(), *call.args.states])}
    steps = Counter(dict(sorted(steps.items(), key=lambda item: item[0][1])))  # by action, for speed
    rewards = {r: i for i, r in enumerate({r for _, _, r, _ in steps})}
    a, r, times = np.array([(a, rewards[r], n) for (_, a, r, _), n in steps.items()], int).reshape(-1, 3).T

    def numbered(column: int) -> Any:
        rows = (map(number.__getitem__, step[column]) if step[column] else [0] * D for step in steps)
        return np.fromiter(chain.from_iterable(rows), np.int32).reshape(-1, D)

    here, later, earned = numbered(0), np.array([*ahead]), [*rewards]
    shape = len(rewards) or 1, D, len(number)
    places = np.ravel_multi_index((r[:, None], later, numbered(3)[:, later]), shape)
    places = np.searchsorted(kinds := np.unique(places), places)
    targets = [
        min(ONE, earned[i] + ahead[d][z]) for i, d, z in np.transpose(np.unravel_index(kinds, shape)).tolist()
    ]
    taking = [(rows, here[rows].T.copy()) for rows in (np.flatnonzero(a == i) for i in range(call.K))]
    M = call.decoders.states or MAX_STATES
    needed = Q(ceil(S * log(len(bets) * (1 + call.H * M * (1 + (D - 1) * M)) / (3 * call.delta / 5))) - 1, S)

    def bin_of(cell: tuple[int, int, int]) -> Any:
        (rows, states), part = taking[cell[2]], table.part[cell]
        return rows[(states[cell[0]] == cell[1]) & ((states[table.splitter] == part) | (part == 0))]

    by_bet = defaultdict[Q, list[tuple[int, int, int]]](list)
    for cell in means:
        bet = Q(int(table.bet[cell]), S)
        by_bet[bet if bet in bets else ZERO].append(cell)
    for bet, cells in by_bet.items():
        rows = np.concatenate(bins := list(map(bin_of, cells)))
        counts = csr_array((times[rows], rows, np.cumsum([0, *map(len, bins)])), (len(cells), len(times)))
        logs = np.array([_log_above(1 + bet * (1 - y)) for y in targets], int)[places]
        for cell, gain, n in zip(cells, (counts.tocsc() @ logs).min(1), counts.sum(1), strict=True):
            won = int(gain) + int(n) * _log_above(1 / (1 + bet * (1 - means[cell])))
            yield f"entry {cell} of level {h + 1}", Q(won, S), needed


@claim(id="backups.witnessed", pseudocode=True)
def witnessed(call: Facts) -> Iterator[object]:
    """A new bound on V* is that of the tables, and the witness of each entry has won enough."""
    (lower, upper), tables = call.result.certificate, call.args.tables
    yield lower == _before(call)[0]
    if upper == _before(call)[1]:
        return
    yield upper == Q(max(0, int(tables[-1].bound[0, 0, 0])), S)
    (levels, shift), ahead = _served(call), {0: [ZERO] * (len(call.args.states) + 1)}
    for h in reversed(range(-1, call.H)):
        bound = tables[h].bound.clip(0, S)
        means = {(d, z, a): Q(int(bound[d, z, a]), S) for d, z, a in np.argwhere(bound < S).tolist()}
        for entry, won, needed in _wealths(call, h, levels[h], means, ahead):
            if won < needed:
                yield Check(False, needed, won, witness=entry)
        rows = enumerate(bound.max(2)[:, 1:].tolist())
        ahead = {d: [(call.H - h) * shift, *(Q(value, S) for value in row)] for d, row in rows}


def _right(call: Facts) -> Iterable[tuple[int, int, Mapping[Hashable, Sequence[Q]]]]:
    """List each level from the last, with its first right decoder and Q*, unless some level has none."""
    problem, decoders, pooled = call.problem, call.decoders, "stationary" in call.settings.assume
    fit = [d for d in range(len(decoders.names)) if not (pooled and drift(problem, decoders, d))]
    tables = {d: latent_tables(problem, call.truth.q_star, decoders, d) for d in fit}
    right = {h: (h, d, q) for d in reversed(fit) for h, q in enumerate(tables[d]) if q is not None}
    return [right[h] for h in reversed(range(call.H))] if len(right) == call.H else []


@good_event(id="backups.bin_event", share="3/5", anytime=True)
def bin_event(call: Facts) -> Iterator[object]:
    """With V* ahead, no witness of the right decoder wins enough against Q* at the first optimal action."""
    right, (levels, shift), states = _right(call), _served(call), call.args.states
    ahead = {0: [ZERO] * (len(states) + 1)}
    for h, d, q in right:
        best = {i: max(q[z]) for i, z in enumerate(states, 1) if z in q}
        means = {(d, i, q[states[i - 1]].index(value)): value for i, value in best.items()}
        yield from (at_most(won, needed) for _, won, needed in _wealths(call, h, levels[h], means, ahead))
        ahead = {d: [(call.H - h) * shift, *(best.get(i + 1, ONE) for i in range(len(states)))]}
    for _, won, needed in (
        _wealths(call, -1, levels[-1], {(0, 0, 0): call.truth.optimal_value}, ahead) if right else ()
    ):
        yield at_most(won, needed)


@claim(id="backups.optimism", premises=[reactive, "assumption.decodable", bin_event])
def optimism(call: Facts) -> Iterator[object]:
    """V* is at most its bound. Tables that moved it are at least V* at each state of the right decoder."""
    yield at_most(call.truth.optimal_value, upper := call.result.certificate[1])
    for h, d, q in _right(call) if upper != _before(call)[1] else ():
        values = zip(call.args.states, call.args.tables[h].bound[d, 1:].max(1).tolist(), strict=True)
        yield from (at_most(max(q[z]), Q(value, S)) for z, value in values if z in q)


def _account(call: Facts) -> Q:
    """Bound the return of the call's policy by all the bets on it, each logarithm rounded up."""
    calls = [c for c in (*call.earlier, call) if c.name == "evaluate"]
    policies = [tuple((d, frozenset(table.items())) for d, table in c.args.policy.levels) for c in calls]
    k, evidence, stake = [*dict.fromkeys(policies)].index(policies[-1]) + 1, ZERO, ZERO
    for c in (c for c, policy in zip(calls, policies, strict=True) if policy == policies[-1]):
        centre = min(max(c.args.centre, 0), S)
        bet, centre = Q(min(max(c.args.bet, 0), 256 * S, 15 * S * S // 16 // max(centre, 1)), S), Q(centre, S)
        for episode, n in c.samples[0].counts.items():
            won = Q(_log_above(1 + bet * (sum(r for _, _, r in episode if r) - centre)), S)
            evidence, stake = evidence + n * (won + bet * centre), stake + n * bet
    return max(ZERO, (evidence + Q(_log_above(call.delta / (3 * k * (k + 1))), S)) / stake) if stake else ZERO


@claim(id="backups.account", pseudocode=True)
def account(call: Facts) -> Iterator[object]:
    """The episodes are the policy's. A new lower bound is for that policy, and its account pays for it."""
    policy, (lower, upper) = call.args.policy, call.result.certificate
    yield all(policy(h, x) == a for episode in call.samples[0].counts for h, (x, a, _) in enumerate(episode))
    yield upper == _before(call)[1]
    last = next((c.result.policy.levels for c in reversed(call.earlier) if c.result), None)
    if lower != _before(call)[0] or (lower and call.result.policy.levels != last):
        yield call.result.policy.levels == policy.levels
        yield at_most(lower, _account(call))


@good_event(id="backups.return_event", share="1/3", anytime=True)
def return_event(call: Facts) -> object:
    """The account of a policy bounds its value from below."""
    return at_most(_account(call), call.truth.policy_value(call.args.policy))


@claim(id="backups.lower", premises=[return_event])
def lower_bound(call: Facts) -> object:
    """The lower bound is at most the value of its policy."""
    return at_most(call.result.certificate[0], call.truth.policy_value(call.result.policy))


@claim(id="backups.reported", pseudocode=True)
def reported(call: Facts) -> object:
    """The run returns the policy and the bounds of its last round."""
    last = next((c.result for c in reversed(call.calls) if c.result), None)
    same_policy = last is None or call.result.policy.levels == last.policy.levels
    return same_policy and call.result.certificate == (last.certificate if last else _before(call))


@claim(id="backups.optimal", premises=[reactive, "assumption.decodable", bin_event, return_event])
def optimal(call: Facts) -> object:
    """If the bounds end within ε of each other, the policy is within ε of V*."""
    lower, upper = call.result.certificate
    regret = call.truth.optimal_value - call.truth.policy_value(call.result.policy)
    return at_most(regret, call.epsilon) if upper - lower <= call.epsilon else None
