"""Five model-written replacements for the `paper` schedule: correct, exact, and unlike the pseudocode."""

from collections import Counter, defaultdict
from fractions import Fraction


def consensus_streaming(run, path, F, testing):
    """Draw in two batches, update running means, and look for a regressor too far above the least."""
    estimates, seen = dict.fromkeys(F, Fraction(0)), 0
    for size in filter(None, (testing.n // 3, testing.n - testing.n // 3)):
        for x, count in run.observe(path, size).items():
            seen += count
            rows = run.regressors.predict(x)
            for f in F:
                estimates[f] += (max(rows[f]) - estimates[f]) * count / seen
    least = min(estimates.values())
    return not any(value - least > testing.epsilon_test for value in estimates.values()), estimates


def td_elim_cell_means(run, path, F, children, training):
    """Regress on each cell's mean reward: the variance left out is the same for every regressor."""
    visits, earned, seen = Counter(), defaultdict(Fraction), Counter()
    for (x, a, r), count in run.explore(path, training.n, [1] * run.shape.K).items():
        visits[x, a] += count
        earned[x, a] += count * r
        seen[x] += count
    at, loss = run.regressors.predict, dict.fromkeys(F, Fraction(0))
    for (x, a), count in visits.items():
        for f in F:
            loss[f] += count * (at(x)[f][a] - children[a][f] - earned[x, a] / count) ** 2
    least = min(loss.values())
    kept = {f for f in F if (loss[f] - least) / training.n <= training.margin}
    return kept, {f: sum(count * max(at(x)[f]) for x, count in seen.items()) / training.n for f in kept}


def td_elim_ranked(run, path, F, children, training):
    """Rank the regressors by risk, and drop the worst until the rest are within the margin."""
    sample = run.explore(path, training.n, [1] * run.shape.K)
    risk, value = dict.fromkeys(F, Fraction(0)), dict.fromkeys(F, Fraction(0))
    for (x, a, r), count in sample.items():
        weight, rows = Fraction(count, training.n), run.regressors.predict(x)
        for f in F:
            target = r + children[a][f]
            risk[f] += weight * (rows[f][a] * (rows[f][a] - 2 * target) + target * target)
            value[f] += weight * sorted(rows[f])[-1]
    ranked = sorted(F, key=risk.get)
    while risk[ranked[-1]] - risk[ranked[0]] > training.margin:
        del value[ranked.pop()]
    return ranked, value


def dfs_learn_backwards(run, path, F, epsilon, delta):
    """Pop the actions from a stack, last first, and trim the children's estimates to the survivors."""
    plan, below = run.schedule.search(epsilon, delta), run.shape.H - len(path) - 1
    pending, found = list(range(run.shape.K)) if below else [], {}
    while pending:
        child = (*path, pending.pop())
        agreed, estimates = run.consensus(child, F, plan.testing[below])
        F, found[child[-1]] = (F, estimates) if agreed else run.dfs_learn(child, F, epsilon, delta)
    children = [{f: found[a][f] for f in F} if below else run.zeros(F) for a in range(run.shape.K)]
    return run.td_elim(path, F, children, plan.training[below + 1])


def explore_on_demand_deepest_first(run, F, v_star_estimate, epsilon, delta):
    """Test the last survivor, and train the prefixes level by level from the deepest."""
    plan = run.schedule.exploring(epsilon, delta)
    while True:
        f = max(F)
        test = run.rollout(f, plan.n1, plan.n2)
        gap = test.total / plan.n1 - v_star_estimate
        if max(gap, -gap) <= plan.epsilon_demand:
            return f, F
        paths = list(test.paths())
        for length in range(run.shape.H - 1, 0, -1):
            for prefix in sorted(path[:length] for path in paths):
                F, _ = run.dfs_learn(prefix, F, epsilon, plan.search_delta)
