"""Stepped runs: what they add to FrozenLake, what one copy costs, and episodes against observation size.

    python benchmarks/stepping.py

Times are CPU times of this process. Exits 1 if a target is missed.
"""

import statistics
import sys
import time

import gymnasium
import numpy as np

import lsvee_checked as lsvee

MOST_OVERHEAD = 0.5
MOST_SPREAD = 1.25
BITS = (4, 16, 100, 1000)


class Recorder(gymnasium.Wrapper):
    """Adds the seed and the actions of each episode to `episodes`."""

    def __init__(self, env, episodes):
        super().__init__(env)
        self.episodes = episodes

    def reset(self, **arguments):
        self.actions = []
        self.episodes.append((arguments["seed"], self.actions))
        return self.env.reset(**arguments)

    def step(self, action):
        self.actions.append(action)
        return self.env.step(action)


def replay(env, episodes):
    for seed, actions in episodes:
        env.reset(seed=seed)
        for action in actions:
            env.step(action)


def seconds(function, *arguments, **keywords):
    start = time.process_time()
    function(*arguments, **keywords)
    return time.process_time() - start


def overhead(seeds=20):
    """Whole runs, each timed beside the very same resets and steps with nothing around them."""
    task = lsvee.builtin("frozen-lake", stepped=True)
    lake = lsvee.as_gymnasium(task)
    steps = unseeded = bare = whole = 0
    for seed in range(seeds):
        episodes = []
        recorded = lsvee.stepped(Recorder(lake, episodes), model=task.model)
        episodes.clear()  # those that tested the model are no part of a run
        lsvee.run(recorded, schedule="adaptive", seed=seed)
        steps += sum(len(actions) for _, actions in episodes)
        unseeded += seconds(replay, lake, [(None, actions) for _, actions in episodes])
        bare += seconds(replay, lake, episodes)
        whole += seconds(lsvee.run, task, schedule="adaptive", seed=seed)
    added = whole / bare - 1
    print(f"FrozenLake-v1 from gymnasium.make, adaptive, every claim checked: {seeds} runs, {steps:,} steps")
    print(f"a seed for each episode makes the bare steps take {bare / unseeded:.2f} times as long")
    print(
        f"bare steps {bare:.1f} s, runs {whole:.1f} s: {added:+.0%} (target: at most {MOST_OVERHEAD:+.0%})\n"
    )
    return added <= MOST_OVERHEAD


def side_by_side(make, regressor, H, n, copies=32):
    """The fast way, which is unsound if copies share anything: each is seeded once, and they act together."""
    envs = [make() for _ in range(copies)]
    for seed, env in enumerate(envs):
        env.reset(seed=seed)
    for _ in range(n // copies):
        seen = [env.reset()[0] for env in envs]
        for h in range(H):
            actions = regressor(h, np.array(seen)).argmax(axis=1).tolist()
            seen = [env.step(a)[0] for env, a in zip(envs, actions, strict=True)]


def one_by_one(make, regressor, H, n):
    env = make()
    for seed in range(n):
        seen = env.reset(seed=seed)[0]
        for h in range(H):
            seen = env.step(int(regressor(h, np.array([seen])).argmax()))[0]


def one_copy(n=6400, d=100):
    """Rollouts of a two-layer network on `bit-lock`, whose steps are cheap, so the cost is at its worst."""
    lock, rng = lsvee.builtin("bit-lock", d=d), np.random.default_rng(0)
    H, K = lock.shape[:2]
    first, second = rng.normal(size=(2 * H + d, 64)), rng.normal(size=(64, K))

    def network(h, seen):
        return 1 / (1 + np.exp(-np.tanh(seen @ first) @ second))

    task = lsvee.stepped(lock.env, {"network": network}, horizon=H)
    together = seconds(side_by_side, lock.env, network, H, n)
    alone = seconds(one_by_one, lock.env, network, H, n)
    ours = seconds(task.environment(rng).rollout, task.regressors().policy(0), n, 0)
    print(f"bit-lock, {n:,} rollouts of a network, against a plain loop over 32 copies:")
    print(f"a plain loop over one seeded copy {alone / together:.1f}×, ours {ours / together:.1f}×\n")


def flatness(seeds=20):
    """Each seed is another lock and another run. No decoy is within ε, so only "true" counts as solved."""
    print(f"bit-lock, adaptive, {seeds} locks for each d")
    print(f"{'d':>6}{'observations':>14}{'median episodes':>17}{'least':>9}{'most':>9}{'solved':>8}")
    medians, failures = [], []
    for d in BITS:
        results = [
            lsvee.run(lsvee.builtin("bit-lock", d=d, seed=seed), schedule="adaptive", seed=seed)
            for seed in range(seeds)
        ]
        episodes = [result.episodes for result in results]
        solved = sum(result.regressor == "true" for result in results)
        medians.append(statistics.median(episodes))
        failures.append(1 - solved / seeds)
        size = f"{2 * results[0].shape.H - 1}·2^{d}"
        print(f"{d:>6}{size:>14}{medians[-1]:>17,.0f}{min(episodes):>9,}{max(episodes):>9,}{solved:>8}")
    spread = max(medians) / min(medians)
    print(f"largest median over smallest: {spread:.2f} (target: at most {MOST_SPREAD})")
    return spread <= MOST_SPREAD and max(failures) <= results[0].options.delta


if __name__ == "__main__":
    one_copy()
    sys.exit(not all([overhead(), flatness()]))
