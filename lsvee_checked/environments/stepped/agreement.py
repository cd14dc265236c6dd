"""Whether an environment agrees with a model, before any run. The model is a user's, or its own table."""

from __future__ import annotations

import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from lsvee_checked.environments.rounding import Rounding
from lsvee_checked.environments.stepped.frequencies import Law, ModelMismatch
from lsvee_checked.environments.stepped.modelled import CLOSE, ModelledView
from lsvee_checked.environments.stepped.replay import SteppedEnvironment
from lsvee_checked.environments.stepped.transitions import Place, outcomes_of, starts_of, table_of
from lsvee_checked.environments.task import Env
from lsvee_checked.errors import Notice
from lsvee_checked.numerals import show
from lsvee_contracts.episodes import Actor
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.model import Move, Problem
from lsvee_contracts.truth import Truth

STEPS = 40_000
EPISODES = 4_000
"""The most of each kind of episode: those that head for a goal, every path, and those that wander."""

_PLANS = 4


def check_agreement(env: Env, view: ModelledView) -> None:
    """Compare the model with the environment's table if it steps by one, and otherwise with its steps."""
    from lsvee_checked.environments.stepped.wrappers import unknown_code  # it imports Gymnasium

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)  # a run gives its own
        if unknown_code(env) or not _compare_tables(env, view):
            _compare_steps(env, view)


def _compare_tables(env: Env, view: ModelledView) -> bool:
    """Return False if they cannot be compared, since an observation stands for several states of either."""
    model, table, (H, K, _, _) = view.model, table_of(env), view.model.shape
    if len(model.levels) != sum(len(state.emissions) for state in model.states):
        return False
    well_formed, starts = outcomes_of(table, Rounding()), starts_of(env, Rounding())
    arrivals: dict[tuple[Move, tuple[tuple[Place, Q], ...]], str] = {
        (model.start, tuple(starts.items())): "episodes begin at"
    }
    differences: list[str] = []

    def compare(what: str, own: Mapping[Any, Q], law: Law) -> None:
        whole = sum(own.values(), ZERO)
        found = {outcome: p / whole for outcome, p in own.items()}
        for outcome in {**found, **law.chances}:
            p, q = found.get(outcome, ZERO), law.chances.get(outcome, ZERO)
            if abs(p - q) > CLOSE or (p and not q):
                differences.append(
                    f"by its table, {what} {law.name(outcome)} with probability {show(p, 6)}, where the "
                    f"model has {show(q, 6)}"
                )

    for h in range(H):
        shown = {s: view.see(h, s) for _, places in arrivals for s, _ in places}
        if len(set(shown.values())) < len(shown):
            return False
        beliefs: dict[Place, Move] = {}
        for (belief, places), what in arrivals.items():
            compare(what, {shown[s]: p for s, p in places}, view.observations(belief))
            beliefs.update((s, belief) for s, _ in places)
        if differences:
            break
        arrivals = {}
        for s, x in shown.items():
            for a in range(K):
                law, same, onward = view.rewards(beliefs[s], x, a)
                outcomes = well_formed(s, a)
                given = [0] if s is None else [r for p, _, r, _ in table(s, a) if p > 0]  # in their own dtype
                targets = defaultdict[Q, dict[Place, Q]](lambda: defaultdict(Q))
                for (p, target, _), reward in zip(outcomes, given, strict=True):
                    targets[same[view.reward(x, a, reward)]][target] += p
                where = view.where(x, a)
                compare(f"{where} earns", {r: sum(t.values(), ZERO) for r, t in targets.items()}, law)
                for r, ahead in targets.items():
                    earning = f", when it earns {show(r)}," if len(targets) > 1 else ""
                    arrivals.setdefault((onward[r], tuple(ahead.items())), f"{where}{earning} leads to")
    if differences:
        raise ModelMismatch(differences[0])
    return True


def _compare_steps(env: Env, view: ModelledView) -> None:
    """Play episodes of several kinds. The view refuses any that the model does not explain."""
    model, rng, (H, K, _, _) = view.model, random.Random(0), view.model.shape
    most = min(EPISODES, max(4, STEPS // H))
    paths = product(range(K), repeat=H) if H * K ** min(H, 64) <= STEPS else ()
    environment = SteppedEnvironment(env, view, 1, np.random.default_rng(0))
    for actors in (
        islice(_heading(model, rng), most),
        (partial(_following, {}, path) for path in paths),
        islice(_wandering(model, rng), most),
    ):
        for act in actors:
            environment.episode(act)
    view.frequencies.finish()


def _following(actions: Mapping[int, int], otherwise: Sequence[int], h: int, x: int) -> int:
    return actions.get(x, otherwise[h])


def _heading(model: Problem, rng: random.Random) -> Iterator[Actor]:
    """Yield a policy that heads for each state and action. Those with rare rewards come first."""
    (H, K, _, _), states = model.shape, model.states
    earns = {
        (s, a): {r for e in states[s].emissions for r, _ in e.rewards[a]}
        for s, a in product(model.reachable, range(K))
    }
    usual, goals = Counter(r for rewards in earns.values() for r in rewards), list(earns)
    rng.shuffle(goals)
    before = defaultdict[int, list[tuple[int, int]]](list)
    for s, a in goals:
        for target, _ in states[s].moves[a] if states[s].moves else ():
            before[target].append((s, a))
    for s, a in sorted(goals, key=lambda goal: min(usual[r] for r in earns[goal])):
        actions, way = dict[int, int](), {s: a}
        while way:
            actions.update((e.observation, b) for t, b in way.items() for e in states[t].emissions)
            way = {earlier: b for t in way for earlier, b in before[t]}
        yield partial(_following, actions, rng.choices(range(K), k=H))


def _wandering(model: Problem, rng: random.Random) -> Iterator[Actor]:
    """Yield in turn an optimal policy, that one up to some level, random actions, and a fixed plan.

    The plans are few, so that whole histories recur.
    """
    (H, K, _, _), best = model.shape, Truth(model).q_star_rows
    plans = [rng.choices(range(K), k=H) for _ in range(_PLANS)]

    def act(greedy_until: int, h: int, x: int) -> int:
        row = best.get(x) if h < greedy_until else None
        return rng.choice([a for a in range(K) if row is None or row[a] == max(row)])

    while True:
        yield from (partial(act, H), partial(act, rng.randrange(H)), partial(act, 0))
        yield partial(_following, {}, rng.choice(plans))
