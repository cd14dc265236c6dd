"""Small algorithms that choose a policy from a class, each with one claim, written by a language model.

The claims named false_ and corner_ are false, and witnesses.py refutes them.
"""

from lsvee_checked import Answer, at_most, bounded, ceil, claim, contract, good_event, log


def regret(call):
    """How far the returned policy is behind the best of the class."""
    value = call.truth.policy_value
    return max(value(f) for f in call.args.F) - value(call.result)


def greedy(run, f, x):
    """The action of π_f at x."""
    row = list(run.regressors.predict(x)[f])
    return row.index(max(row))


@good_event(share=1)
def score_is_close(call):
    """The score is within `radius` of the policy's value."""
    return at_most(abs(call.result - call.truth.policy_value(call.args.f)), call.args.radius)


@contract(ensures=[score_is_close])
def score(run, f, radius, delta):
    """The mean return of π_f, over as many episodes as Hoeffding's inequality asks."""
    n = ceil(log(2 / delta) / (2 * radius**2))
    return run.rollout(f, n).total / n


@claim(premises=[score_is_close])
def false_cut_is_right_to_a_radius(call):
    """No policy that is dropped beats one that is kept by more than the radius ε/2."""
    value, kept = call.truth.policy_value, call.result.survivors
    dropped = [f for f in call.args.F if f not in kept]
    return [at_most(value(f) - value(g), call.args.epsilon / 2) for f in dropped for g in kept]


@contract(ensures=[false_cut_is_right_to_a_radius])
def better_half(run, F, epsilon, delta):
    """One round of median elimination."""
    ranked = sorted(F, key=lambda f: -score(run, f, epsilon / 2, delta / len(F)))
    return Answer(regressor=ranked[0], survivors=sorted(ranked[: (len(ranked) + 1) // 2]))


@claim(premises=[score_is_close])
def false_one_policy_an_opening(call):
    """Scoring one policy for each way of opening finds one within ε of the best of the class."""
    return at_most(regret(call), call.args.epsilon)


@contract(ensures=[false_one_policy_an_opening])
def by_opening(run, F, epsilon, delta):
    """Group the policies by how they act on a sample of first observations, and score one of each group."""
    seen = list(run.observe((), ceil(4 * log(2 * len(F) / delta) / epsilon)))
    groups = {}
    for f in F:
        groups.setdefault(tuple(greedy(run, f, x) for x in seen), f)
    return max(groups.values(), key=lambda f: score(run, f, epsilon / 4, delta / len(F)))


@good_event(share=1)
def weighted_is_close(call):
    """The weighted mean is within `radius` of the mean first reward of π_f."""
    law = call.truth.transitions(call.args.f, 0)
    mean = sum(probability * r for (_, _, r, _), probability in law.items())
    return at_most(abs(call.result - mean), call.args.radius)


@claim(premises=[bounded, weighted_is_close])
def corner_weighted_mean_is_a_reward(call):
    """Rewards lie in [0, 1], and so does their importance-weighted mean."""
    return [at_most(0, call.result), at_most(call.result, 1)]


@contract(ensures=[weighted_is_close, corner_weighted_mean_is_a_reward])
def weighted_reward(run, f, radius, delta):
    """Estimate the first reward of π_f from uniform actions, by inverse propensities."""
    K = run.shape.K
    n = ceil(K**2 * log(2 / delta) / (2 * radius**2))
    sample = run.explore((), n, [1] * K)
    return sum(K * count * r * (a == greedy(run, f, x)) for (x, a, r), count in sample.items()) / n


@contract(requires=[bounded])
def off_policy_bandit(run, F, epsilon, delta):
    """Return the policy with the best estimated first reward."""
    return max(F, key=lambda f: weighted_reward(run, f, epsilon / 2, delta / len(F)))


@claim(premises=[bounded, score_is_close])
def corner_stopping_at_the_ceiling_is_safe(call):
    """The policy returned is within ε of the best of the class, even if the scan stops early."""
    return at_most(regret(call), call.args.epsilon)


@contract(requires=[bounded], ensures=[corner_stopping_at_the_ceiling_is_safe])
def good_enough(run, F, epsilon, delta):
    """Score the policies in turn, and stop at one that scores 1 - ε, since none is worth more than 1."""
    scores = {}
    for f in F:
        scores[f] = score(run, f, epsilon / 2, delta / len(F))
        if scores[f] >= 1 - epsilon:
            return f
    return max(scores, key=scores.get)


# Proof. A match is lost only to a policy at most two radii worse, so the best value in the field falls by
# at most ε/R in each of the R rounds. With two policies the bound can be met.
@claim(premises=[score_is_close])
def true_cup_winner_is_near_best(call):
    """The winner of the final is within ε of the best of the class."""
    return at_most(regret(call), call.args.epsilon)


@contract(ensures=[true_cup_winner_is_near_best])
def cup(run, F, epsilon, delta):
    """A knockout tournament of R rounds, with fresh scores of radius ε/(2R) in each match."""
    field = list(F)
    rounds = (len(field) - 1).bit_length()

    def winner(match):
        if len(match) == 1:
            return match[0]
        return max(match, key=lambda f: score(run, f, epsilon / (2 * rounds), delta / (2 * len(F))))

    while len(field) > 1:
        field = [winner(field[i : i + 2]) for i in range(0, len(field), 2)]
    return field[0]
