"""Given the same episodes, the learner makes exactly the decisions of the literal reference."""

import math
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsvee_checked as lsvee
from lsvee_checked.core.call import ACTIVE
from lsvee_checked.core.draws import Draws
from lsvee_checked.core.monitor import Monitor
from lsvee_checked.learner import Learner
from lsvee_checked.learner.schedules import PAPER
from lsvee_checked.settings import Settings
from lsvee_checked.truth.context import Context
from lsvee_contracts.exact import Q, log, sqrt
from lsvee_contracts.protocol import Rollouts, Shape, Stopped
from lsvee_contracts.regressors import Regressors, greedy
from reference import Reference

TENTH = Q(1, 10)


class Explicit:
    """Episodes one by one, as lists for the reference and as counts for the learner. It logs each request."""

    def __init__(self, problem, seed):
        self.problem, self.random, self.log = problem, random.Random(seed), []

    def _pick(self, law):
        return self.random.choices([outcome for outcome, _ in law], [float(p) for _, p in law])[0]

    def _emit(self, s):
        return self._pick([(e, e.probability) for e in self.problem.states[s].emissions])

    def observations(self, path, n):
        self.log.append(("observe", path, n))
        return [self._emit(self.problem.state_at(path)).observation for _ in range(n)]

    def transitions(self, path, n):
        self.log.append(("explore", path, n))
        s, K = self.problem.state_at(path), self.problem.shape.K
        draws = [(self._emit(s), self.random.randrange(K)) for _ in range(n)]
        return [(e.observation, a, self._pick(e.rewards[a])) for e, a in draws]

    def trajectories(self, f, n):
        self.log.append(("rollout", f, n))
        return [self._trajectory(f) for _ in range(n)]

    def _trajectory(self, f):
        path, total = (), Q(0)
        while len(path) < self.problem.shape.H:
            e = self._emit(self.problem.state_at(path))
            a = greedy(self.problem.table[e.observation][f])
            path, total = (*path, a), total + self._pick(e.rewards[a])
        return path, total

    def observe(self, path, n):
        return Counter(self.observations(path, n))

    def explore(self, path, n, weights):
        assert len(set(weights)) == 1
        assert weights[0] > 0
        return Counter(self.transitions(path, n))

    def rollout(self, policy, n, keep):
        episodes = self.trajectories(policy.regressor, n)
        return Rollouts(sum(total for _, total in episodes), lambda: [path for path, _ in episodes[:keep]])


class Fixed(Explicit):
    """The same list of episodes, whatever is asked."""

    def __init__(self, episodes):
        self.observations = self.transitions = self.trajectories = lambda *_: episodes


@pytest.fixture(autouse=True)
def _no_run_afterwards():
    yield
    ACTIVE.set(None)


def pair(shape, predict, episodes, size):
    regressors = Regressors([str(f) for f in range(shape.N)], predict)
    monitor = Monitor(Context(shape, regressors, None, Settings()), None, PAPER.functions, {})
    ACTIVE.set(monitor)
    learner = Learner(shape, regressors, lambda: None, Settings(), Draws(episodes[0], monitor), math.inf)
    learner.schedule.size = size
    return learner, Reference(shape, predict, episodes[1], size)


def ending(run):
    try:
        return run()
    except Stopped as stop:
        return stop.args


@settings(max_examples=40)
@given(
    st.sampled_from(["lock", "random", "shared"]),
    st.tuples(st.integers(1, 3), st.integers(1, 3), st.integers(1, 4)),
    st.sampled_from([3, 400]),
    st.integers(0, 1000),
)
def test_whole_runs(name, sizes, most, seed):
    """The sizes drawn depend on the last digits of those that the paper asks for, so those must agree too."""

    def size(needed):
        return needed % 2 + (1 if needed < 1000 else 9 if needed < 10**5 else most)

    problem = lsvee.builtin(name, **dict(zip("HKN", sizes, strict=True)), seed=seed)
    sources = Explicit(problem, seed), Explicit(problem, seed)
    fast, slow = pair(problem.shape, problem.table.__getitem__, sources, size)
    F = tuple(range(problem.shape.N))
    assert ending(lambda: fast.lsvee(F, TENTH, TENTH)) == ending(lambda: slow.lsvee(F, TENTH, TENTH))
    assert sources[0].log == sources[1].log
    assert fast.episodes == sum(n for *_, n in sources[0].log)


values = st.integers(0, 4).map(lambda k: Q(k, 4))
tables = st.lists(st.lists(st.tuples(values, values), min_size=3, max_size=3), min_size=2, max_size=2)
nudges = st.sampled_from([Q(-1, 10**30), Q(0), Q(1, 10**30)])


@given(tables, st.lists(st.integers(0, 1), min_size=1, max_size=6), nudges)
def test_consensus_on_its_threshold(table, sample, nudge):
    fast, slow = pair(Shape(2, 2, 1, 3), table.__getitem__, [Fixed(sample)] * 2, lambda _: len(sample))
    estimates = slow.consensus((0,), (0, 1, 2), 0, TENTH, TENTH)[1].values()
    threshold = max(estimates) - min(estimates) + nudge
    result = fast.consensus((0,), (0, 1, 2), fast.schedule.any_testing(threshold, TENTH, TENTH))
    assert result == slow.consensus((0,), (0, 1, 2), threshold, TENTH, TENTH)
    assert result.agreed == (nudge >= 0)


@given(
    tables,
    st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1), values), min_size=1, max_size=4),
    st.lists(st.lists(values, min_size=3, max_size=3), min_size=2, max_size=2),
    st.integers(0, 2),
    st.sampled_from([-1, 1]),
)
def test_td_elim_on_its_threshold(table, cells, ahead, f, side):
    """φ is chosen to put f within 1e-30 of the margin, on either side, wherever it is not nearly the best."""
    sample, delta = cells * 200, Q(99, 100)
    children = [dict(enumerate(child)) for child in ahead]
    risks = [sum((table[x][g][a] - r - ahead[a][g]) ** 2 for x, a, r in cells) / len(cells) for g in range(3)]
    room = risks[f] - min(risks) - 22 * log(6 / delta).enclose(256)[0] / len(sample)
    phi = sqrt((room + Q(side, 10**30)) / 2) if room > 0 else TENTH
    fast, slow = pair(Shape(2, 2, 1, 3), table.__getitem__, [Fixed(sample)] * 2, lambda _: len(sample))
    result = fast.td_elim((), (0, 1, 2), children, fast.schedule.training(phi, delta, None))
    assert result == slow.td_elim((), (0, 1, 2), children, phi, delta)
    assert room <= 0 or (f in result.survivors) == (side > 0)


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize("nudge", [Q(-1, 10**30), Q(0), Q(1, 10**30)])
def test_the_policy_test_on_its_threshold(sign, nudge):
    episodes = [Fixed([((0,), Q(1, 3)), ((0,), Q(2, 3))])] * 2
    fast, slow = pair(Shape(1, 1, 1, 1), lambda x: [(Q(0),)], episodes, lambda _: 2)
    arguments = (0,), Q(1, 2) + sign * (Q(1, 20) + nudge), TENTH, TENTH
    result = ending(lambda: fast.explore_on_demand(*arguments))
    assert result == ending(lambda: slow.explore_on_demand(*arguments))
    assert result == ((0, (0,)) if nudge <= 0 else ("explore_on_demand", 1, (0,)))
