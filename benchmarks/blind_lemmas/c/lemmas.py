"""Conjectures about LSVEE's subroutines, written by a language model.

Those named false_ are plainly false, those named corner_ fail only in a special configuration, and those
named true_ hold. witnesses.py refutes the first two kinds.
"""

from lsvee_checked import at_most, conjecture


def spread(numbers, F):
    """The largest of the regressors' numbers less the least."""
    return max(numbers[f] for f in F) - min(numbers[f] for f in F)


def td_risk(call, f):
    """f's mean squared TD error on the sample of a TD-ELIM."""
    squares = (
        count * (call.predict(x)[f][a] - r - call.children[a][f]) ** 2
        for (x, a, r), count in call.sample.items()
    )
    return sum(squares) / call.n


def trainings(call):
    """How many times TD-ELIM ran below this call."""
    return sum(1 if inner.name == "td_elim" else trainings(inner) for inner in call.calls)


def support(call):
    """The observations that can occur at the call's path."""
    return [x for x, probability in call.law.items() if probability > 0]


@conjecture("consensus")
def false_agreement_costs_one_phi(call):
    """If CONSENSUS agrees, the true values are within ε_test + φ of each other."""
    if not call.agreed:
        return None
    return at_most(spread(call.values, call.F), call.epsilon_test + call.phi)


@conjecture("td_elim")
def false_f_star_fits_best(call):
    """No regressor has a smaller empirical TD risk than f*."""
    if call.f_star not in call.F:
        return None
    return [at_most(td_risk(call, call.f_star), td_risk(call, f)) for f in call.F]


@conjecture("td_elim")
def false_margin_bounds_bellman_error(call):
    """A survivor's Bellman error is at most K times the elimination margin in size."""
    return [at_most(abs(call.bellman_errors[f]), call.K * call.margin) for f in call.survivors]


@conjecture("dfs_learn")
def false_root_search_is_enough(call):
    """After DFS-LEARN at the root, every survivor's policy is within ε of V*."""
    if len(call.path) > 0:
        return None
    return [at_most(call.v_star - call.policy_values[f], call.epsilon) for f in call.survivors]


@conjecture("explore_on_demand")
def false_loss_is_within_demand(call):
    """The policy that passes the test is within ε_demand = ε/2 of V*."""
    return at_most(call.truth.optimal_value - call.truth.policy_value(call.regressor), call.epsilon / 2)


@conjecture("lsvee", schedule="tight")
def false_returns_best_survivor(call):
    """No survivor has a better policy than the one returned."""
    value = call.truth.policy_value
    return all(value(f) <= value(call.regressor) for f in call.survivors)


@conjecture("consensus")
def corner_sample_separates_values(call):
    """Regressors that predict alike on every sampled observation have the same true value."""
    seen = [x for x, count in call.sample.items() if count > 0]
    for f in call.F:
        for g in call.F:
            if f < g and all(list(call.predict(x)[f]) == list(call.predict(x)[g]) for x in seen):
                yield call.values[f] == call.values[g]


@conjecture("td_elim")
def corner_locally_right_survives(call):
    """A regressor that equals Q* at every observation of the state survives its training."""
    return [
        f in call.survivors
        for f in call.F
        if all(list(call.predict(x)[f]) == list(call.q_star[x]) for x in support(call))
    ]


@conjecture("td_elim", schedule="tight")
def corner_survivors_are_order_convex(call):
    """On the last level, a regressor that lies entrywise between Q* and a survivor survives too."""
    if len(call.path) < call.H - 1:
        return None

    def between(g, f):
        return all(
            min(q, far) <= near <= max(q, far)
            for x in support(call)
            for q, near, far in zip(call.q_star[x], call.predict(x)[g], call.predict(x)[f], strict=True)
        )

    return [g in call.survivors for g in call.F if any(between(g, f) for f in call.survivors)]


@conjecture("dfs_learn")
def corner_each_recursion_has_its_victim(call):
    """DFS-LEARN trains at most once more than the number of regressors that it eliminates."""
    return at_most(trainings(call), 1 + len(call.F) - len(call.survivors))


@conjecture("explore_on_demand")
def corner_no_policy_is_tested_twice(call):
    """EXPLORE-ON-DEMAND tests each regressor at most once."""
    tested = [sample.regressor for sample in call.samples if sample.kind == "rollout"]
    return len(set(tested)) == len(tested)


@conjecture("lsvee")
def corner_optimal_first_guess_is_kept(call):
    """If the first regressor's policy is optimal, LSVEE returns an optimal policy."""
    truth = call.truth
    if truth.policy_value(min(call.F)) < truth.optimal_value:
        return None
    return at_most(truth.optimal_value, truth.policy_value(call.regressor))


# Proof. Each estimate is within φ, so the largest and the least each move by at most φ. Opposite errors
# of φ meet the bound.
@conjecture("consensus")
def true_spread_is_estimated(call):
    """The spread of the estimates is within 2φ of the true spread."""
    return at_most(abs(spread(call.estimates, call.F) - spread(call.values, call.F)), 2 * call.phi)


# Proof. An estimate is a mean of max f(x, ·) over sampled observations, and each of those is possible.
@conjecture("consensus")
def true_estimate_is_in_the_hull(call):
    """Each estimate lies between the least and the largest value that f predicts at the state."""
    for f in call.F:
        predicted = [max(call.predict(x)[f]) for x in support(call)]
        yield at_most(min(predicted), call.estimates[f])
        yield at_most(call.estimates[f], max(predicted))


# Proof. A survivor's risk is at most the least plus the margin, and an eliminated one's is above that.
@conjecture("td_elim")
def true_survivors_fit_better(call):
    """Every survivor has a smaller empirical TD risk than every regressor that was eliminated."""
    worst = max(td_risk(call, f) for f in call.survivors)
    return all(worst < td_risk(call, g) for g in call.F if g not in call.survivors)


# Proof. A refusal at a child with η actions left shows a true spread above ε_test - 2φ, which is at least
# (20η - 7)√K·φ. Training that child leaves at most (20η - 10)√K·φ, by equation 7, so the set has shrunk.
@conjecture("dfs_learn")
def true_recursion_eliminates(call):
    """A DFS-LEARN that recurses eliminates some regressor."""
    if trainings(call) <= 1:
        return None
    return len(call.survivors) < len(call.F)


# Proof. V* is within ε/8 of V̂*, which is within ε/2 of the mean return, which is within ε/8 of V(π).
# All three can be met at once.
@conjecture("explore_on_demand")
def true_loss_is_three_quarters(call):
    """The policy that passes the test is within 3ε/4 of V*."""
    return at_most(call.truth.optimal_value - call.truth.policy_value(call.regressor), 3 * call.epsilon / 4)
