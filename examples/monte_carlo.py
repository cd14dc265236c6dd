"""Monte Carlo over a class of policies: a whole algorithm under contract, in one file."""

import lsvee_checked as lsvee


@lsvee.good_event(share=1)  # of the call's argument `delta`
def accurate(call):
    """The estimate is within `radius` of the policy's value."""
    return lsvee.at_most(abs(call.result - call.truth.policy_value(call.args.f)), call.args.radius)


@lsvee.claim(premises=[accurate])
def near_best(call):
    """No policy of the class is more than ε better than the one returned."""
    value = call.truth.policy_value
    return [lsvee.at_most(value(f), value(call.result) + call.args.epsilon) for f in call.args.F]


@lsvee.contract(ensures=[accurate])
def evaluate(run, f, radius, delta):
    n = lsvee.ceil(lsvee.log(2 / delta) / (2 * radius**2))
    return run.rollout(f, n).total / n


@lsvee.contract(ensures=[near_best])
def monte_carlo(run, F, epsilon, delta):
    return max(F, key=lambda f: evaluate(run, f, epsilon / 2, delta / len(F)))
