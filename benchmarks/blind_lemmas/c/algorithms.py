"""Small algorithms that choose a policy from a class, each with one claim, written by a language model.

The claims named false_ and corner_ are false, and witnesses.py refutes them.
"""

from lsvee_checked import Answer, at_most, ceil, claim, contract, good_event, log, realizable


def near_best(call):
    """The checks that no policy of the class beats the returned one by more than ε."""
    value = call.truth.policy_value
    return [at_most(value(f) - value(call.result), call.args.epsilon) for f in call.args.F]


@good_event(share=1)
def return_is_accurate(call):
    """The mean return is within `radius` of the policy's value."""
    return at_most(abs(call.result - call.truth.policy_value(call.args.f)), call.args.radius)


@contract(ensures=[return_is_accurate])
def mean_return(run, f, radius, delta):
    """Estimate V(π_f), with Hoeffding's two-sided sample size."""
    n = ceil(log(2 / delta) / (2 * radius**2))
    return run.rollout(f, n).total / n


@good_event(share=1)
def return_is_not_inflated(call):
    """The mean return is at most `radius` above the policy's value."""
    return at_most(call.result - call.truth.policy_value(call.args.f), call.args.radius)


@contract(ensures=[return_is_not_inflated])
def cautious_return(run, f, radius, delta):
    """Estimate V(π_f), with Hoeffding's one-sided sample size."""
    n = ceil(log(1 / delta) / (2 * radius**2))
    return run.rollout(f, n).total / n


@good_event(share=1)
def prediction_is_accurate(call):
    """The mean prediction is within `radius` of V^f."""
    return at_most(abs(call.result - call.truth.predicted_value(call.args.f)), call.args.radius)


@contract(ensures=[prediction_is_accurate])
def mean_prediction(run, f, radius, delta):
    """Estimate V^f from first observations."""
    n = ceil(log(2 / delta) / (2 * radius**2))
    return sum(count * max(run.regressors.predict(x)[f]) for x, count in run.observe((), n).items()) / n


@claim(premises=[realizable, prediction_is_accurate])
def false_optimism_is_enough(call):
    """With Q* in the class, the most hopeful regressor's policy is within ε of V*."""
    return at_most(call.truth.optimal_value - call.truth.policy_value(call.result), call.args.epsilon)


@contract(requires=[realizable], ensures=[false_optimism_is_enough])
def optimist(run, F, epsilon, delta):
    """Return the regressor that predicts the most."""
    return max(F, key=lambda f: mean_prediction(run, f, epsilon / 2, delta / len(F)))


@claim(premises=[return_is_not_inflated])
def false_one_side_is_enough(call):
    """If no estimate is inflated, the policy with the best estimate is within ε of the best of the class."""
    return near_best(call)


@contract(ensures=[false_one_side_is_enough])
def one_sided(run, F, epsilon, delta):
    """Return the policy with the best mean return, guarding only against overestimates."""
    return max(F, key=lambda f: cautious_return(run, f, epsilon / 2, delta / len(F)))


@claim(premises=[return_is_accurate])
def corner_champion_is_near_best(call):
    """The last champion is within ε of the best of the class."""
    return near_best(call)


@contract(ensures=[corner_champion_is_near_best])
def king_of_the_hill(run, F, epsilon, delta):
    """Let each policy challenge the champion in turn, on fresh episodes for both."""
    champion, *challengers = F
    share = delta / (2 * len(F))
    for f in challengers:
        if mean_return(run, champion, epsilon / 2, share) < mean_return(run, f, epsilon / 2, share):
            champion = f
    return champion


@claim(premises=[realizable, prediction_is_accurate, return_is_accurate])
def corner_honest_is_near_best(call):
    """A regressor that earns what it predicts is within ε of the best of the class."""
    return near_best(call)


@contract(requires=[realizable], ensures=[corner_honest_is_near_best])
def most_honest(run, F, epsilon, delta):
    """Return the regressor whose prediction is nearest to its own mean return."""
    radius, share = epsilon / 8, delta / (2 * len(F))
    return min(
        F, key=lambda f: abs(mean_prediction(run, f, radius, share) - mean_return(run, f, radius, share))
    )


# Proof. Let r = ε/4. A best policy's estimate is at least its value less r, and no estimate is above that
# value plus r, so it is kept. A kept policy loses at most r + 2r + r, and can lose exactly that.
@claim(premises=[return_is_accurate])
def true_shortlist_is_sound(call):
    """The shortlist has every best policy of the class, and none that is more than ε worse."""
    value = call.truth.policy_value
    best = max(value(f) for f in call.args.F)
    for f in call.args.F:
        if f in call.result.survivors:
            yield at_most(best - value(f), call.args.epsilon)
        else:
            yield value(f) < best


@contract(ensures=[true_shortlist_is_sound])
def shortlist(run, F, epsilon, delta):
    """Keep the policies whose confidence interval meets the leader's."""
    means = {f: mean_return(run, f, epsilon / 4, delta / len(F)) for f in F}
    leader = max(F, key=means.get)
    return Answer(regressor=leader, survivors=[f for f in F if means[leader] - means[f] <= epsilon / 2])
