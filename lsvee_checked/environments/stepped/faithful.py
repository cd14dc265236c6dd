"""Whether an environment really does what its table says.

Gymnasium's own toy-text classes step by their table, and a few of its wrappers change nothing. Any
other code is put to the test: it is stepped, with the unwrapped environment's own calls recorded.
A wrapper must pass each action down and each result up as it is, and the results must be the table's.
"""

from __future__ import annotations

import math
import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from itertools import product
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from lsvee_checked.environments.rounding import allowance
from lsvee_checked.environments.stepped.frequencies import Departure, Draw, Frequencies, Law
from lsvee_checked.environments.stepped.interface import actions_of, begin, step
from lsvee_checked.environments.stepped.transitions import Outcomes, Place, reachable
from lsvee_checked.environments.task import Env
from lsvee_checked.errors import Notice, UsageError
from lsvee_contracts.exact import Q

STEPS = 40_000
"""Of each of the two kinds of episode. A small deterministic problem needs fewer."""

_LEAST_EPISODES = 2_000
_PLANS = 4

_BY_TABLE = (FrozenLakeEnv, CliffWalkingEnv, TaxiEnv)
_TRANSPARENT = (
    gymnasium.Wrapper,
    wrappers.TimeLimit,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
)


def check_faithful(env: Env, outcomes: Outcomes, starts: Mapping[int, Q], H: int, what: str) -> None:
    """Refuse an environment whose first H steps are found not to be those of `outcomes` from `starts`."""
    layers = _layers(env)
    base, unknown = layers[-1], _unknown(layers)
    if (limit := _limit(layers)) < H:
        raise UsageError(f"{what} truncates after {limit} steps, before the horizon of {H}")
    names = ", ".join(type(layer).__name__ for layer in unknown)
    try:
        if actions_of(env) != actions_of(base):
            raise Departure(f"its actions are {env.action_space}, and the table's {base.action_space}")
        if _fickle(base):
            raise Departure("a fickle passenger changes destination, which the table leaves out")
        if not unknown:
            return
        with _recorded(base) as calls:
            trial = _Trial(env, calls, outcomes, starts, H)
            trial.run()
    except Departure as departure:
        raise UsageError(
            f"{what} does not follow its table `unwrapped.P`: {departure}. Step it without a model, with "
            "stepped(env, regressors, horizon=…, width=…). To rescale rewards, use shift and scale"
        ) from None
    renamed = "; its observations stand for the table's states, which regressors get" * trial.renamed
    warnings.warn(
        f"{what} runs code that the table does not show ({names}). It followed the table in {trial.steps:,} "
        f"steps, which is a test and no proof{renamed}",
        Notice,
        stacklevel=3,
    )


def steps_by_table(env: Env, H: int) -> bool:
    """Whether the first H steps run only code that is known to follow `unwrapped.P`."""
    layers = _layers(env)
    return not (_unknown(layers) or _limit(layers) < H or _fickle(layers[-1])) and (
        actions_of(env) == actions_of(layers[-1])
    )


def _layers(env: Env) -> list[Env]:
    """The wrappers from the outside in, and then the environment itself."""
    return [env, *_layers(env.env)] if isinstance(env, gymnasium.Wrapper) else [env]


def _unknown(layers: list[Env]) -> list[Env]:
    return [each for each in layers if not _steps_as(each, _BY_TABLE if each is layers[-1] else _TRANSPARENT)]


def _limit(layers: list[Env]) -> float:
    limits = (layer._max_episode_steps for layer in layers if isinstance(layer, wrappers.TimeLimit))
    return min(limits, default=math.inf)


def _fickle(base: Env) -> bool:
    return isinstance(base, TaxiEnv) and getattr(base, "fickle_passenger", False)


def _steps_as(layer: Env, classes: Sequence[Any]) -> bool:
    """Whether `step` and `reset` are those of one of the `classes`."""
    own = [getattr(getattr(layer, name), "__func__", None) for name in ("step", "reset")]
    return any(own == [known.step, known.reset] for known in classes)


@contextmanager
def _recorded(base: Any) -> Iterator[list[tuple[tuple[Any, ...], Any]]]:
    """The arguments and result of each `reset` and `step`. The random generator is put back afterwards."""
    calls: list[tuple[tuple[Any, ...], Any]] = []
    own, generator = {name: vars(base).get(name) for name in ("step", "reset")}, base.np_random

    def recording(method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def call(*arguments: Any, **keywords: Any) -> Any:
            calls.append((arguments or tuple(keywords.values()), result := method(*arguments, **keywords)))
            return result

        return call

    base.step, base.reset = recording(base.step), recording(base.reset)
    try:
        yield calls
    finally:
        base.np_random = generator
        for name, method in own.items():
            delattr(base, name) if method is None else setattr(base, name, method)


def _key(observation: Any) -> Hashable:
    if isinstance(observation, Mapping):
        return tuple((name, _key(part)) for name, part in observation.items())
    if isinstance(observation, tuple):
        return tuple(map(_key, observation))
    return (
        observation if isinstance(observation, int | np.integer | str) else np.asarray(observation).tobytes()
    )


class _Trial:
    def __init__(
        self, env: Env, calls: list[Any], outcomes: Outcomes, starts: Mapping[int, Q], H: int
    ) -> None:
        self.env, self.calls, self.outcomes, self.starts, self.H = env, calls, outcomes, starts, H
        self.actions, self.random = actions_of(env), random.Random(0)
        self.steps, self.renamed = 0, False
        self.shown: dict[tuple[int, int], Hashable] = {}
        self.showing: dict[tuple[int, Hashable], int] = {}
        self.frequencies, self.start, self.law = Frequencies("the table"), Law(starts, str), cache(self._law)

    def run(self) -> None:
        """First head for each state and action of each level, the rewarding ones first; then wander.

        A quarter of the wandering repeats a few fixed plans, so that whole histories recur.
        """
        K, levels = len(self.actions), [list[Place](self.starts)]
        while len(levels) < self.H:
            levels.append([s for s in reachable(self.outcomes, levels[-1], K) if s is not None])
        usual = Counter(o.reward for s in set().union(*levels) for a in range(K) for o in self.outcomes(s, a))
        goals = [(h, s, a) for h, level in enumerate(levels) for s in level for a in range(K)]
        self.random.shuffle(goals)
        goals.sort(key=lambda goal: min((usual[o.reward] for o in self.outcomes(*goal[1:])), default=0))
        before = defaultdict[Place, list[tuple[Place, int]]](list)
        for s, a in product(set().union(*levels), range(K)):
            for o in self.outcomes(s, a):
                before[o.target].append((s, a))
        begin(self.env, 0)
        for h, s, a in goals:
            ways = [{s: a}]
            for _ in range(h):
                ways.append({t: b for end in ways[-1] for t, b in before[end]})
            self.episode(ways[::-1])
            if self.steps >= STEPS:
                break
        every, enough = list[Sequence[int]](), self.steps + STEPS
        if self.H * K ** min(self.H, 64) <= STEPS:
            every += product(range(K), repeat=self.H)
        for path in every:
            self.episode([dict.fromkeys(level, a) for level, a in zip(levels, path, strict=True)])
        plans = [[dict.fromkeys(level, self.random.randrange(K)) for level in levels] for _ in range(_PLANS)]
        for i in range(2 * _LEAST_EPISODES):
            if self.steps >= enough:
                break
            self.episode(self.random.choice(plans) if i % 4 == 3 else [])
        self.frequencies.finish()

    def episode(self, ways: Sequence[Mapping[Place, int]]) -> None:
        """Take `ways[h][s]` where there is one, and otherwise any action."""
        self.calls.clear()
        observation, _ = begin(self.env)
        s = self.see(0, observation, self.one_call("reset")[1][0])
        if s not in self.starts:
            raise Departure(f"an episode began in state {s}, to which `initial_state_distrib` gives nothing")
        draws = [Draw(None, "episodes began in state", 0, self.start, s)]
        for h in range(self.H):
            a = ways[h][s] if h < len(ways) and s in ways[h] else self.random.randrange(len(self.actions))
            where = f"action {self.actions[a]} in state {s} of level {h + 1}"
            observation, reward, over, truncated, _ = step(self.env, self.actions[a])
            (action, *_), (state, inner_reward, inner_over, *_) = self.one_call("step")
            self.steps += 1
            if action != self.actions[a]:
                raise Departure(f"a wrapper turned {where} into action {action}")
            if not _near(reward, inner_reward):
                raise Departure(f"{where} earned {inner_reward}, and a wrapper made that {reward}")
            if h + 1 < self.H and (bool(over or truncated) != bool(inner_over)):
                raise Departure(f"{where} {'did not end' if inner_over else 'cut short'} the episode")
            target = None if inner_over else self.see(h + 1, observation, state)
            found = [o for o in self.outcomes(s, a) if o.target == target and _near(reward, o.reward)]
            if not found:
                end = "ended the episode" if target is None else f"led to state {target}"
                raise Departure(f"{where} {end} and earned {reward}, which the table rules out")
            outcome = target, min(found, key=lambda o: abs(float(o.reward) - reward)).reward
            gave = f"action {self.actions[a]} in state {s} gave (state, reward) ="
            draws.append(Draw((s, a), gave, h, self.law(s, a), outcome))
            if target is None:
                break
            s = target
        self.frequencies.episode(draws)

    def one_call(self, method: str) -> Any:
        if len(self.calls) != 1:
            raise Departure(
                f"one {method} of a wrapper made {len(self.calls)} calls of the environment itself"
            )
        return self.calls.pop()

    def see(self, h: int, observation: Any, state: Any) -> int:
        """A wrapper may rename the states, but neither merge them nor add to what they tell."""
        if not isinstance(state, int | np.integer):
            raise Departure(f"it shows {state!r:.60}, which is not the number of a state")
        s, key = int(state), _key(observation)
        self.renamed |= bool(key != s)
        if h < self.H and (other := self.showing.setdefault((h, key), s)) != s:
            raise Departure(f"a wrapper shows states {other} and {s} of level {h + 1} alike")
        if h < self.H and self.shown.setdefault((h, s), key) != key:
            raise Departure(f"a wrapper shows state {s} of level {h + 1} in more than one way")
        return s

    def _law(self, s: int, a: int) -> Law:
        chances = defaultdict[tuple[Place, Q], Q](Q)
        for o in self.outcomes(s, a):
            chances[o.target, o.reward] += o.probability
        return Law(chances, lambda outcome: "({}, {})".format(*outcome))


def _near(reward: Any, other: Any) -> bool:
    if reward == other:
        return True
    size = float(allowance([type(reward), type(other)]))
    return math.isclose(float(reward), float(other), rel_tol=size, abs_tol=1e-12)
