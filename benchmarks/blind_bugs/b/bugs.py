"""Twenty model-written replacements for the `paper` schedule, each with one bug that a student might make."""

from collections import Counter
from itertools import pairwise

# The helpers follow the pseudocode unless a keyword is given.


def _means(run, F, counts, *, value=max):
    counts, at = list(counts), run.regressors.predict
    n = sum(count for _, count in counts)
    return {f: sum(count * value(at(x)[f]) for x, count in counts) / n for f in F}


def _verdict(estimates, testing):
    return max(estimates.values()) - min(estimates.values()) <= testing.epsilon_test, estimates


def _draw(run, path, training):
    return list(run.explore(path, training.n, [1] * run.shape.K).items())


def _risks(run, F, children, sample, *, target=lambda r, future: r + future):
    n, at = sum(count for _, count in sample), run.regressors.predict
    return {
        f: sum(count * (at(x)[f][a] - target(r, children[a][f])) ** 2 for (x, a, r), count in sample) / n
        for f in F
    }


def _within(risks, margin):
    least = min(risks.values())
    return [f for f, risk in risks.items() if risk <= least + margin]


def _with_estimates(run, kept, sample):
    return kept, _means(run, kept, [(x, count) for (x, _, _), count in sample])


def _dfs(run, path, F, epsilon, delta, *, test=None, descend=None):
    plan, eta = run.schedule.search(epsilon, delta), run.shape.H - len(path)
    test, descend = test or run.consensus, descend or run.dfs_learn
    children = [run.zeros(F)] * run.shape.K
    for a in range(run.shape.K if eta > 1 else 0):
        agreed, children[a] = test((*path, a), F, plan.testing[eta - 1])
        if not agreed:
            F, children[a] = descend((*path, a), F, epsilon, delta)
    return run.td_elim(path, F, children, plan.training[eta])


def _explore(run, F, v_star_estimate, epsilon, delta, *, tolerance=None, share=None, paths=list):
    plan = run.schedule.exploring(epsilon, delta)
    while True:
        f = F[0]
        test = run.rollout(f, plan.n1, plan.n2)
        if abs(test.total / plan.n1 - v_star_estimate) <= (tolerance or plan.epsilon_demand):
            return f, F
        for path in paths(test.paths()):
            for length in range(1, run.shape.H):
                F, _ = run.dfs_learn(path[:length], F, epsilon, share or plan.search_delta)


# CONSENSUS


def consensus_neighbours(run, path, F, testing):
    """Compare each regressor with the next one only, not with all the others."""
    estimates = _means(run, F, run.observe(path, testing.n).items())
    return all(abs(u - v) <= testing.epsilon_test for u, v in pairwise(estimates.values())), estimates


def consensus_unweighted(run, path, F, testing):
    """Average over the distinct observations, ignoring how often each was seen."""
    return _verdict(_means(run, F, [(x, 1) for x in run.observe(path, testing.n)]), testing)


def consensus_four_actions(run, path, F, testing):
    """Maximize over the first four actions, a size left over from a grid world."""
    sample = run.observe(path, testing.n).items()
    return _verdict(_means(run, F, sample, value=lambda row: max(row[:4])), testing)


def consensus_most_common(run, path, F, testing):
    """Average over the five most common observations only."""
    return _verdict(_means(run, F, Counter(run.observe(path, testing.n)).most_common(5)), testing)


def consensus_extra_slack(run, path, F, testing):
    """Add 2φ for the sampling error to a threshold that already includes it."""
    estimates = _means(run, F, run.observe(path, testing.n).items())
    spread = max(estimates.values()) - min(estimates.values())
    return spread <= testing.epsilon_test + 2 * testing.phi, estimates


# TD-ELIM


def td_elim_running_minimum(run, path, F, children, training):
    """Compare each risk with the least so far, not with the least of all."""
    sample, kept, least = _draw(run, path, training), [], None
    for f, risk in _risks(run, F, children, sample).items():
        least = risk if least is None else min(least, risk)
        if risk <= least + training.margin:
            kept.append(f)
    return _with_estimates(run, kept, sample)


def td_elim_unsquared_phi(run, path, F, children, training):
    """Put 2φ in the margin in place of 2φ²."""
    sample, phi = _draw(run, path, training), training.phi
    margin = training.margin - 2 * phi * phi + 2 * phi
    return _with_estimates(run, _within(_risks(run, F, children, sample), margin), sample)


def td_elim_one_reward(run, path, F, children, training):
    """Store rewards by observation and action, so that the last one overwrites the others."""
    sample = _draw(run, path, training)
    reward = {(x, a): r for (x, a, r), _ in sample}
    stored = [((x, a, reward[x, a]), count) for (x, a, _), count in sample]
    return _with_estimates(run, _within(_risks(run, F, children, stored), training.margin), sample)


def td_elim_clipped_target(run, path, F, children, training):
    """Clip the regression target to 1, though a wrong regressor's can be larger."""
    sample = _draw(run, path, training)
    risks = _risks(run, F, children, sample, target=lambda r, future: min(r + future, 1))
    return _with_estimates(run, _within(risks, training.margin), sample)


def td_elim_risk_by_predictions(run, path, F, children, training):
    """Cache a risk under the regressor's predictions here, leaving its children's values out of the key."""
    sample, cache, risks = _draw(run, path, training), {}, {}
    for f in F:
        key = tuple(run.regressors.predict(x)[f][a] for (x, a, _), _ in sample)
        if key not in cache:
            cache[key] = _risks(run, [f], children, sample)[f]
        risks[f] = cache[key]
    return _with_estimates(run, _within(risks, training.margin), sample)


def td_elim_missing_brackets(run, path, F, children, training):
    """Write the residual as f - r + V, not f - (r + V)."""
    sample = _draw(run, path, training)
    risks = _risks(run, F, children, sample, target=lambda r, future: r - future)
    return _with_estimates(run, _within(risks, training.margin), sample)


# DFS-LEARN


def dfs_learn_sorted_key(run, path, F, epsilon, delta):
    """File estimates under the sorted path, so that two orders of the same actions collide."""
    table = run.state.setdefault("estimates", {})

    def test(child, F, testing):
        agreed, estimates = run.consensus(child, F, testing)
        if not agreed:
            return agreed, estimates
        owner, filed = table.setdefault(tuple(sorted(child)), (child, estimates))
        return agreed, estimates if owner == child else {f: filed.get(f, estimates[f]) for f in F}

    return _dfs(run, path, F, epsilon, delta, test=test)


def dfs_learn_root_threshold(run, path, F, epsilon, delta):
    """Test with the root's threshold at every depth."""

    def test(child, F, _):
        return run.consensus(child, F, run.schedule.search(epsilon, delta).testing[run.shape.H - 1])

    return _dfs(run, path, F, epsilon, delta, test=test)


def dfs_learn_original_class(run, path, F, epsilon, delta):
    """Give every recursive call the class that came in, not the survivors of its elder siblings."""
    alive = set(F)

    def descend(child, _, epsilon, delta):
        survivors, estimates = run.dfs_learn(child, F, epsilon, delta)
        alive.intersection_update(survivors)
        return [f for f in F if f in alive], estimates

    return _dfs(run, path, F, epsilon, delta, descend=descend)


def dfs_learn_halved_delta(run, path, F, epsilon, delta):
    """Halve δ at each recursive call, as LSVEE does at the first."""

    def descend(child, F, epsilon, delta):
        return run.dfs_learn(child, F, epsilon, delta / 2)

    return _dfs(run, path, F, epsilon, delta, descend=descend)


def dfs_learn_one_descent(run, path, F, epsilon, delta):
    """Recurse into the first child without a consensus, and into no later one."""
    disputed = []

    def test(child, F, testing):
        agreed, estimates = run.consensus(child, F, testing)
        if not agreed:
            disputed.append(child)
        return agreed or len(disputed) > 1, estimates

    return _dfs(run, path, F, epsilon, delta, test=test)


# EXPLORE-ON-DEMAND


def explore_on_demand_whole_epsilon(run, F, v_star_estimate, epsilon, delta):
    """Accept a policy within ε of the estimate, not ε/2."""
    return _explore(run, F, v_star_estimate, epsilon, delta, tolerance=epsilon)


def explore_on_demand_share_without_h(run, F, v_star_estimate, epsilon, delta):
    """Give DFS-LEARN δ/(3MHn₂), not δ/(3MH²n₂)."""
    share = run.schedule.exploring(epsilon, delta).search_delta * run.shape.H
    return _explore(run, F, v_star_estimate, epsilon, delta, share=share)


def explore_on_demand_one_path_short(run, F, v_star_estimate, epsilon, delta):
    """Count the paths from 1, and so skip the first."""
    return _explore(run, F, v_star_estimate, epsilon, delta, paths=lambda paths: list(paths)[1:])


def explore_on_demand_stale_winner(run, F, v_star_estimate, epsilon, delta):
    """Return the regressor that was tested first, not the one that passed."""
    _, survivors = _explore(run, F, v_star_estimate, epsilon, delta)
    return F[0], survivors
