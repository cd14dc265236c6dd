"""Small algorithms with one claim each: three false and one true."""

import lsvee_checked as lsvee


@lsvee.good_event(share=1)
def accurate(call):
    """The estimate is within `radius` of the policy's value."""
    return lsvee.at_most(abs(call.result - call.truth.policy_value(call.args.f)), call.args.radius)


@lsvee.contract(ensures=[accurate])
def evaluate(run, f, radius, delta):
    n = lsvee.ceil(lsvee.log(2 / delta) / (2 * radius**2))
    return run.rollout(f, n).total / n


def regret(call):
    """How far the policy returned is below the best of the class."""
    value = call.truth.policy_value
    return max(value(f) for f in call.args.F) - value(call.result)


@lsvee.good_event(share=1)
def residual_is_accurate(call):
    """The estimate is within `radius` of f's own Bellman error at level h."""
    f = call.args.f
    return lsvee.at_most(abs(call.result - call.truth.bellman_error(f, f, call.args.h)), call.args.radius)


@lsvee.contract(ensures=[residual_is_accurate])
def residual(run, f, h, radius, delta):
    n = lsvee.ceil(9 * lsvee.log(2 / delta) / (2 * radius**2))  # each term is in [−2, 1]

    def top(x):
        return 0 if x is None else max(run.regressors.predict(x)[f])

    return sum(c * (top(x) - r - top(y)) for (x, _, r, y), c in run.transitions(f, h, n).items()) / n


@lsvee.good_event(share=1)
def promise_is_accurate(call):
    """The estimate is within `radius` of the value that f predicts."""
    return lsvee.at_most(abs(call.result - call.truth.predicted_value(call.args.f)), call.args.radius)


@lsvee.contract(ensures=[promise_is_accurate])
def promise(run, f, radius, delta):
    n = lsvee.ceil(lsvee.log(2 / delta) / (2 * radius**2))
    return sum(c * max(run.regressors.predict(x)[f]) for x, c in run.observe((), n).items()) / n


@lsvee.claim(premises=[residual_is_accurate, promise_is_accurate])
def false_levelwise_tolerance_suffices(call):
    """The most hopeful regressor with a residual of at most ε/2 at each level is within ε of the best."""
    return lsvee.at_most(regret(call), call.args.epsilon)


@lsvee.contract(ensures=[false_levelwise_tolerance_suffices])
def hopeful_and_consistent(run, F, epsilon, delta):
    H = run.shape.H
    radius, share = epsilon / 8, delta / (len(F) * (H + 1))
    kept = [f for f in F if all(residual(run, f, h, radius, share) <= epsilon / 2 for h in range(H))]
    return max(kept or F, key=lambda f: promise(run, f, radius, share))


@lsvee.claim(premises=[accurate])
def corner_second_order_error_is_small(call):
    """The policy returned earns at least (1 − ε) times the best of the class, less ε/4."""
    epsilon, value = call.args.epsilon, call.truth.policy_value
    return lsvee.at_most((1 - epsilon) * max(value(f) for f in call.args.F) - epsilon / 4, value(call.result))


@lsvee.contract(ensures=[corner_second_order_error_is_small])
def relative_satisficer(run, F, epsilon, delta):
    score = {f: evaluate(run, f, epsilon**2 / 2, delta / len(F)) for f in F}
    return next(f for f in F if score[f] >= (1 - epsilon) * max(score.values()))


def action(predict, f, x):
    row = list(predict(x)[f])
    return row.index(max(row))


@lsvee.good_event(share=1)
def lookalikes_rarely_differ(call):
    """Under π_g, each regressor returned acts otherwise at level h with probability at most `mass`."""
    g, law = call.args.g, call.truth.occupancy(call.args.g, call.args.h)
    for f in call.result:
        differ = sum(p for x, p in law.items() if action(call.predict, f, x) != action(call.predict, g, x))
        yield lsvee.at_most(differ, call.args.mass)


@lsvee.contract(ensures=[lookalikes_rarely_differ])
def lookalikes(run, F, g, h, mass, delta):
    sample = run.transitions(g, h, lsvee.ceil(lsvee.log(len(F) / delta) / mass))
    return tuple(f for f in F if all(action(run.regressors.predict, f, x) == a for x, a, _, _ in sample))


@lsvee.claim(premises=[accurate, lookalikes_rarely_differ])
def corner_merging_lookalikes_is_free(call):
    """Evaluating one of each group of lookalikes at radius ε/2 gives a policy within ε of the best."""
    return lsvee.at_most(regret(call), call.args.epsilon)


@lsvee.contract(ensures=[corner_merging_lookalikes_is_free])
def merge_then_evaluate(run, F, epsilon, delta):
    H, left, score = run.shape.H, tuple(F), {}
    share = delta / (len(F) * (H + 1))
    while left:
        g, group = left[0], left
        for h in range(H):
            group = lookalikes(run, group, g, h, epsilon / (10 * H), share)
        score[g] = evaluate(run, g, epsilon / 2, share)
        left = tuple(f for f in left[1:] if f not in group)
    return max(score, key=score.get)


# Proof. f's own Bellman errors telescope to V^f − V(π_f), so the sum of its H residuals is within ε/2 of
# that, and so are their sizes. The least estimated size is then within ε of the least true size.
# Tight: two regressors whose residuals all err by a full radius, in opposite directions.
@lsvee.claim(premises=[residual_is_accurate])
def true_most_honest_is_nearly_found(call):
    """The regressor returned mispredicts its own return by at most ε more than any other does."""

    def miss(f):
        return abs(call.truth.predicted_value(f) - call.truth.policy_value(f))

    return [lsvee.at_most(miss(call.result), miss(f) + call.args.epsilon) for f in call.args.F]


@lsvee.contract(ensures=[true_most_honest_is_nearly_found])
def most_honest(run, F, epsilon, delta):
    H = run.shape.H
    radius, share = epsilon / (2 * H), delta / (len(F) * H)
    return min(F, key=lambda f: abs(sum(residual(run, f, h, radius, share) for h in range(H))))
