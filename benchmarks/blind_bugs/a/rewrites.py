"""Five model-written correct replacements for the `paper` schedule."""

from collections import Counter
from itertools import combinations


def pairwise_consensus(run, path, F, testing):
    totals = dict.fromkeys(F, 0)
    for x, count in run.observe(path, testing.n).items():
        rows = run.regressors.predict(x)
        for f in totals:
            totals[f] += count * rows[f][max(range(run.shape.K), key=rows[f].__getitem__)]
    agreed = all(abs(u - v) <= testing.n * testing.epsilon_test for u, v in combinations(totals.values(), 2))
    return agreed, {f: total / testing.n for f, total in totals.items()}


def expanded_square(run, path, F, children, training):
    """The squared reward is the same for every regressor, so it cancels."""
    at, seen, loss = run.regressors.predict, Counter(), dict.fromkeys(F, 0)
    for (x, a, r), count in run.explore(path, training.n, [1] * run.shape.K).items():
        seen[x] += count
        for f in loss:
            guess = at(x)[f][a] - children[a][f]
            loss[f] += count * guess * (guess - 2 * r)
    limit = min(loss.values()) + training.n * training.margin
    kept = {f for f in loss if loss[f] <= limit}
    return kept, {f: sum(count * max(at(x)[f]) for x, count in seen.items()) / training.n for f in kept}


def last_action_first(run, path, F, epsilon, delta):
    plan, eta = run.schedule.search(epsilon, delta), run.shape.H - len(path)
    if eta == 1:
        return run.td_elim(path, F, [run.zeros(F)] * run.shape.K, plan.training[1])
    children = []
    for a in reversed(range(run.shape.K)):
        agreed, estimates = run.consensus((*path, a), F, plan.testing[eta - 1])
        if not agreed:
            F, estimates = run.dfs_learn((*path, a), F, epsilon, delta)
        children.insert(0, estimates)
    return run.td_elim(path, F, children, plan.training[eta])


def last_survivor_longest_prefix_first(run, F, v_star, epsilon, delta):
    plan = run.schedule.exploring(epsilon, delta)
    while True:
        f = max(F)
        test = run.rollout(f, plan.n1, plan.n2)
        if v_star - plan.epsilon_demand <= test.total / plan.n1 <= v_star + plan.epsilon_demand:
            return f, list(F)
        for path in test.paths():
            for length in range(run.shape.H - 1, 0, -1):
                F, _ = run.dfs_learn(path[:length], F, epsilon, plan.search_delta)


def highest_estimate(run, F, epsilon, delta):
    half = delta / 2
    kept, estimates = run.dfs_learn((), F, epsilon, half)
    f, kept = run.explore_on_demand(kept, max(estimates[g] for g in kept), epsilon, delta - half)
    return f, tuple(kept)
