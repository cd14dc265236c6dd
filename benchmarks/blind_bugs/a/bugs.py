"""Twenty model-written replacements for the `paper` schedule, each with one bug.

The four helpers follow the paper when no keyword is given.
"""

import math


def means(run, F, counts):
    n, at = sum(c for _, c in counts), run.regressors.predict
    return {f: sum(c * max(at(x)[f]) for x, c in counts) / n for f in F}


def spread(values):
    return max(values) - min(values)


def agree(run, path, F, testing, n=None, gap=spread, counts=list):
    estimates = means(run, F, counts(run.observe(path, n or testing.n).items()))
    return gap([estimates[f] for f in F]) <= testing.epsilon_test, estimates


def eliminate(
    run, path, F, children, training, weights=None, future=None, margin=None, pool=dict, value=None
):
    sample, at = run.explore(path, training.n, weights or [1] * run.shape.K).items(), run.regressors.predict
    future = future or (lambda f, a: children[a][f])
    value = value or (lambda row, a: max(row))
    margin = training.margin if margin is None else margin
    risk = pool(
        {f: sum(c * (at(x)[f][a] - r - future(f, a)) ** 2 for (x, a, r), c in sample) / training.n for f in F}
    )
    least = min(risk.values())
    kept = sorted(f for f in risk if risk[f] - least <= margin)
    return kept, {f: sum(c * value(at(x)[f], a) for (x, a, _), c in sample) / training.n for f in kept}


def search(
    run, path, F, epsilon, delta, arrange=list, recursions=math.inf, depth=math.inf, testing=lambda t: t
):
    plan, eta = run.schedule.search(epsilon, delta), run.shape.H - len(path)
    children = [run.zeros(F)] * run.shape.K
    for a in range(run.shape.K if eta > 1 else 0):
        agreed, children[a] = run.consensus((*path, a), F, testing(plan.testing[eta - 1]))
        if not agreed and recursions > 0 and len(path) + 1 < depth:
            recursions -= 1
            F, children[a] = run.dfs_learn((*path, a), F, epsilon, delta)
    return run.td_elim(path, F, arrange(children), plan.training[eta])


def explore(run, F, v_star, epsilon, delta, tolerance=None, lengths=None, paths=list):
    plan = run.schedule.exploring(epsilon, delta)
    while True:
        test = run.rollout(F[0], plan.n1, plan.n2)
        if abs(test.total / plan.n1 - v_star) <= (tolerance or plan.epsilon_demand):
            return F[0], F
        for path in paths(test.paths()):
            for length in range(1, run.shape.H) if lengths is None else lengths:
                F, _ = run.dfs_learn(path[:length], F, epsilon, plan.search_delta)


def one_sided_sample_size(run, path, F, testing):
    n = math.ceil(2 * math.log(run.shape.N / float(testing.delta)) / float(testing.phi) ** 2)
    return agree(run, path, F, testing, n=n)


def compares_with_first(run, path, F, testing):
    return agree(run, path, F, testing, gap=lambda values: max(abs(v - values[0]) for v in values))


def cache_by_observations_seen(run, path, F, testing):
    def cached(counts):
        return run.state.setdefault(("counts", frozenset(x for x, c in counts if c)), list(counts))

    return agree(run, path, F, testing, counts=cached)


def ignores_counts(run, path, F, testing):
    return agree(run, path, F, testing, counts=lambda counts: [(x, 1) for x, c in counts if c])


def compares_first_eight(run, path, F, testing):
    return agree(run, path, F, testing, gap=lambda values: spread(values[:8]))


def wrong_sign_on_future(run, path, F, children, training):
    return eliminate(run, path, F, children, training, future=lambda f, a: -children[a][f])


def margin_has_one_phi_squared(run, path, F, children, training):
    return eliminate(run, path, F, children, training, margin=training.margin - training.phi**2)


def future_of_first_regressor(run, path, F, children, training):
    return eliminate(run, path, F, children, training, future=lambda f, a: children[a][F[0]])


def explores_four_actions(run, path, F, children, training):
    return eliminate(run, path, F, children, training, weights=[int(a < 4) for a in range(run.shape.K)])


def loses_tied_regressors(run, path, F, children, training):
    def by_risk(risk):
        return {f: r for r, f in {r: f for f, r in risk.items()}.items()}

    return eliminate(run, path, F, children, training, pool=by_risk)


def values_the_logged_action(run, path, F, children, training):
    return eliminate(run, path, F, children, training, value=lambda row, a: row[a])


def children_in_reverse(run, path, F, epsilon, delta):
    return search(run, path, F, epsilon, delta, arrange=lambda children: children[::-1])


def recurses_once(run, path, F, epsilon, delta):
    return search(run, path, F, epsilon, delta, recursions=1)


def threshold_one_level_too_high(run, path, F, epsilon, delta):
    left = 4 * (run.shape.H - len(path))  # the paper's threshold is in proportion to left - 5

    def higher(t):
        return run.schedule.testing(t.epsilon_test * (left - 1) / (left - 5), t.phi, t.delta)

    return search(run, path, F, epsilon, delta, testing=higher)


def searches_three_levels(run, path, F, epsilon, delta):
    return search(run, path, F, epsilon, delta, depth=3)


def accepts_within_epsilon(run, F, v_star, epsilon, delta):
    return explore(run, F, v_star, epsilon, delta, tolerance=epsilon)


def skips_longest_prefix(run, F, v_star, epsilon, delta):
    return explore(run, F, v_star, epsilon, delta, lengths=range(1, run.shape.H - 1))


def trains_first_path_only(run, F, v_star, epsilon, delta):
    return explore(run, F, v_star, epsilon, delta, paths=lambda paths: list(paths)[:1])


def explores_with_whole_delta(run, F, epsilon, delta):
    F, estimates = run.dfs_learn((), F, epsilon, delta / 2)
    return run.explore_on_demand(F, estimates[F[0]], epsilon, delta)


def explores_with_whole_class(run, F, epsilon, delta):
    kept, estimates = run.dfs_learn((), F, epsilon, delta / 2)
    return run.explore_on_demand(F, estimates[kept[0]], epsilon, delta / 2)
