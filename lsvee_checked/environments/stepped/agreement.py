"""Whether an environment agrees with a model that the user gave for it, before any run."""

from __future__ import annotations

import random
import warnings
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from lsvee_checked.environments.rounding import Rounding
from lsvee_checked.environments.stepped.expected import CLOSE, Belief
from lsvee_checked.environments.stepped.frequencies import Law
from lsvee_checked.environments.stepped.modelled import ModelledView, mismatch
from lsvee_checked.environments.stepped.replay import SteppedEnvironment
from lsvee_checked.environments.stepped.transitions import Place, outcomes_of, starts_of, table_of
from lsvee_checked.environments.task import Env
from lsvee_checked.errors import Notice
from lsvee_checked.numerals import show
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.model import Problem
from lsvee_contracts.truth import Truth

STEPS = 40_000
EPISODES = 4_000
_PLANS = 4


def check_agreement(env: Env, model: Problem, view: ModelledView) -> None:
    """Compare the model with the environment's table if it steps by one, and otherwise with its steps."""
    from lsvee_checked.environments.stepped.faithful import steps_by_table  # it imports Gymnasium

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)  # a run gives its own
        if not (steps_by_table(env, model.shape.H) and _compare_tables(env, model, view)):
            _probe(env, model, view)


def _compare_tables(env: Env, model: Problem, view: ModelledView) -> bool:
    """False if they cannot be compared, since an observation stands for several states of either."""
    (H, K, _, _), expected, table = model.shape, view.expected, table_of(env)
    if len(model.levels) != sum(len(state.emissions) for state in model.states):
        return False
    well_formed, starts = outcomes_of(table, Rounding()), starts_of(env, Rounding())
    arrivals: dict[tuple[Belief, tuple[tuple[Place, Q], ...]], str] = {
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
        sights = {s: view.see(h, s) for _, places in arrivals for s, _ in places}
        if len(set(sights.values())) < len(sights):
            return False
        beliefs: dict[Place, Belief] = {}
        for (belief, places), what in arrivals.items():
            compare(what, {sights[s]: p for s, p in places}, expected.sights(belief))
            beliefs.update((s, belief) for s, _ in places)
        if differences:
            break
        arrivals = {}
        for s, x in sights.items():
            for a in range(K):
                law, same, onward = expected.rewards(beliefs[s], x, a)
                outcomes = well_formed(s, a)
                given = [0] if s is None else [r for p, _, r, _ in table(s, a) if p > 0]  # in their own dtype
                targets = defaultdict[Q, dict[Place, Q]](lambda: defaultdict(Q))
                for (p, target, _), reward in zip(outcomes, given, strict=True):
                    targets[same[view.reward(x, a, reward)]][target] += p
                where = expected.where(x, a)
                compare(f"{where} earns", {r: sum(t.values(), ZERO) for r, t in targets.items()}, law)
                for r, ahead in targets.items():
                    earning = f", when it earns {show(r)}," * (len(targets) > 1)
                    arrivals.setdefault((onward[r], tuple(ahead.items())), f"{where}{earning} leads to")
    if differences:
        raise mismatch(differences[0])
    return True


def _probe(env: Env, model: Problem, view: ModelledView) -> None:
    """In turn: an optimal policy; that one up to some level; random actions; one of a few fixed plans."""
    (H, K, _, _), rng, best = model.shape, random.Random(0), Truth(model).q_star_rows
    plans = [rng.choices(range(K), k=H) for _ in range(_PLANS)]

    def act(greedy_until: int, plan: list[int], h: int, sights: list[int]) -> list[int]:
        row = best.get(sights[0]) if h < greedy_until else None
        return [plan[h] if row is None else rng.choice([a for a in range(K) if row[a] == max(row)])]

    generator = env.unwrapped.np_random
    try:
        environment = SteppedEnvironment(env, view, H, 1, np.random.default_rng(0))
        for i in range(min(EPISODES, max(4, STEPS // H))):
            plan = rng.choice(plans) if i % 4 == 3 else rng.choices(range(K), k=H)
            view.total(environment.episode(partial(act, (H, rng.randrange(H), 0, 0)[i % 4], plan), None))
    finally:
        env.unwrapped.np_random = generator
