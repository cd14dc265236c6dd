"""LSVEE in plain float64 NumPy, with no contracts: the yardstick of speed.py. Not to be trusted otherwise."""

import math

import numpy as np


class Plain:
    def __init__(self, problem, seed=0):
        self.H, self.K, self.M, self.N = problem.shape
        self.rng = np.random.default_rng(seed)
        self.children = problem.children
        table = np.array(problem.table, dtype=float).transpose(1, 0, 2)
        self.rows, self.chances, self.cells = [], [], []
        for state in problem.states:
            self.rows.append(table[:, [e.observation for e in state.emissions]])
            self.chances.append(np.array([e.probability for e in state.emissions], dtype=float))
            cells = [
                (x, a, reward, e.probability * chance / self.K)
                for x, e in enumerate(state.emissions)
                for a in range(self.K)
                for reward, chance in e.rewards[a]
            ]
            x, a, reward, chance = np.array(cells, dtype=float).T
            self.cells.append((x.astype(int), a.astype(int), reward, chance))
        self.values = [rows.max(axis=2) for rows in self.rows]
        self.calls = 0

    def state(self, path):
        s = 0
        for a in path:
            s = self.children[s][a]
        return s

    def consensus(self, path, F, epsilon_test, phi, delta):
        s, n = self.state(path), math.ceil(2 * math.log(2 * self.N / delta) / phi**2)
        estimates = np.zeros(self.N)
        estimates[F] = seen = self.values[s][F] @ self.rng.multinomial(n, self.chances[s]) / n
        return seen.max() - seen.min() <= epsilon_test, estimates

    def td_elim(self, path, F, children, phi, delta):
        self.calls += 1
        s, n = self.state(path), math.ceil(24 * math.log(4 * self.N / delta) / phi**2)
        x, a, reward, chance = self.cells[s]
        counts = self.rng.multinomial(n, chance)
        risks = (self.rows[s][F][:, x, a] - reward - children[F][:, a]) ** 2 @ counts / n
        F = F[risks <= risks.min() + 2 * phi**2 + 22 * math.log(2 * self.N / delta) / n]
        estimates = np.zeros(self.N)
        estimates[F] = self.values[s][F] @ np.bincount(x, counts) / n
        return F, estimates

    def dfs_learn(self, path, F, epsilon, delta):
        H, K, M = self.H, self.K, self.M
        phi = epsilon / (320 * H**2 * math.sqrt(K))
        epsilon_test = 20 * (H - len(path) - 5 / 4) * math.sqrt(K) * phi
        children = np.zeros((self.N, K))
        for a in range(K if len(path) < H - 1 else 0):
            agreed, children[:, a] = self.consensus((*path, a), F, epsilon_test, phi, delta / (2 * M * K * H))
            if not agreed:
                F, children[:, a] = self.dfs_learn((*path, a), F, epsilon, delta)
        return self.td_elim(path, F, children, phi, delta / (2 * M * H))

    def rollout(self, f, n, keep):
        """The mean return of n episodes, and `keep` paths."""
        arrivals, total = np.zeros(len(self.rows), dtype=int), 0.0
        arrivals[0] = n
        for s, (x, a, reward, chance) in enumerate(self.cells):
            taken = a == self.rows[s][f].argmax(axis=1)[x]
            counts = self.rng.multinomial(arrivals[s], chance[taken] / chance[taken].sum())
            total += counts @ reward[taken]
            if self.children[s]:
                np.add.at(arrivals, np.array(self.children[s])[a[taken]], counts)
        return total / n, (self.path(f) for _ in range(keep))

    def path(self, f):
        path, s = [], 0
        for _ in range(self.H - 1):
            x = self.rng.multinomial(1, self.chances[s]).argmax()
            path.append(int(self.rows[s][f, x].argmax()))
            s = self.children[s][path[-1]]
        return tuple(path)

    def lsvee(self, epsilon=0.1, delta=0.1):
        H, M, delta = self.H, self.M, delta / 2
        F, estimates = self.dfs_learn((), np.arange(self.N), epsilon, delta)
        v_star = estimates[F[0]]
        n1 = math.ceil(32 * math.log(6 * M * H / delta) / epsilon**2)
        n2 = math.ceil(8 * math.log(3 * M * H / delta) / epsilon)
        while True:
            mean, paths = self.rollout(F[0], n1, n2)
            if abs(mean - v_star) <= epsilon / 2:
                return F[0]
            for path in paths:
                for length in range(1, H):
                    F, _ = self.dfs_learn(path[:length], F, epsilon, delta / (3 * M * H**2 * n2))
