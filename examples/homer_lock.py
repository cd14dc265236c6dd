"""HOMER's combination lock (Misra, Henaff, Krishnamurthy and Langford, 2020), with learned decoders.

It needs the extra `sklearn`. Nothing here tells the learner the states, the combination or Q*.
"""

import gymnasium
import numpy as np
from scipy.linalg import hadamard
from sklearn.cluster import KMeans

import lsvee_checked as lsvee

DEAD = 2
SAMPLES = 600


class Lock(gymnasium.Env):
    """Each level has two good states, with one right action each. Any other earns 1/10 half the time and
    leads to the dead state for good. The last right action earns 1/2.

    An observation is the state and the level, one-hot, with Gaussian noise, rotated by a Hadamard matrix.
    """

    def __init__(self, horizon=20, actions=10, seed=0):
        self.horizon, width = horizon, horizon + 4
        self.right = np.random.default_rng(seed).integers(actions, size=(horizon, 2)).tolist()
        self.rotation = hadamard(2 ** (width - 1).bit_length(), float)[:, :width].copy()
        self.action_space = gymnasium.spaces.Discrete(actions)
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (len(self.rotation),), float)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.level, self.state = 0, int(self.np_random.random() < 0.5)
        return self.observe(), {}

    def step(self, action):
        heads, last, reward = self.np_random.random() < 0.5, self.level == self.horizon - 1, 0.0
        if self.state != DEAD and action == self.right[self.level][self.state]:
            self.state, reward = int(heads), 0.5 * last
        elif self.state != DEAD:
            self.state, reward = DEAD, 0.1 * heads
        self.level += 1
        return self.observe(), reward, last, False, {}

    def observe(self):
        code = self.np_random.normal(0, 0.1, self.horizon + 4)
        code[self.state] += 1
        code[3 + self.level] += 1
        return self.rotation @ code


def learn_decoders(env, count, seed=0):
    """Cluster observations of the second level, by k-means on ever more of their coordinates.

    With few coordinates a decoder errs often, and with most of them seldom. The learner is not told which.
    """
    rng, seen = np.random.default_rng(seed), []
    for _ in range(SAMPLES):
        env.reset(seed=int(rng.integers(2**31)))
        seen.append(env.step(int(rng.integers(env.action_space.n)))[0])
    seen, decoders = np.array(seen), {}
    for i, size in enumerate(rng.permutation(np.linspace(seen.shape[1], 2, count).round().astype(int))):
        kept = rng.permutation(seen.shape[1])[:size]
        centres = np.zeros((seen.shape[1], 3))
        centres[kept] = KMeans(3, n_init=10, random_state=seed).fit(seen[:, kept]).cluster_centers_.T
        decoders[f"k-means {i} on {size} coordinates"] = nearest(centres)
    return decoders


def nearest(centres):
    """Do what `KMeans.predict` does, without its checks, which are slow on one observation at a time."""
    offsets = (centres**2).sum(0) / 2
    return lambda h, observations: (observations @ centres - offsets).argmax(1)


def task(horizon=20, actions=10, decoders=32, seed=0):
    env = Lock(horizon, actions, seed)
    return lsvee.stepped(env, decoders=learn_decoders(env, decoders, seed), latent=3, horizon=horizon)


if __name__ == "__main__":
    print(lsvee.run(task(), algorithm="backups", assume=["realizable"]))
