"""Test lemmas about LSVEE. Those named false_ and corner_ are false; witnesses.py shows it."""

from lsvee_checked import at_most, conjecture, sqrt


def spread(values, F):
    return max(values[f] for f in F) - min(values[f] for f in F)


def below(call, name):
    """Every call of that subroutine made within this one, at any depth."""
    for inner in call.calls:
        if inner.name == name:
            yield inner
        yield from below(inner, name)


def actions_left(call):
    return call.H - len(call.path)


@conjecture("consensus")
def false_optimum_sits_mid_band(call):
    """If CONSENSUS returns true and f* is in F, every estimate is within ε_test/2 + φ of V*."""
    if not call.agreed or call.f_star not in call.F:
        return None
    return [at_most(abs(call.estimates[f] - call.v_star), call.epsilon_test / 2 + call.phi) for f in call.F]


@conjecture("td_elim")
def false_margin_bounds_the_true_loss(call):
    """At the last level, a survivor's mean squared distance from Q* is at most the margin."""
    if actions_left(call) > 1:
        return
    for f in call.survivors:
        loss = sum(
            p * (call.predict(x)[f][a] - call.q_star[x][a]) ** 2
            for x, p in call.law.items()
            for a in range(call.K)
        )
        yield at_most(loss / call.K, call.margin)


@conjecture("td_elim", schedule="tight")
def false_papers_accuracy_carries_over(call):
    """Under the tight schedule too, TD-ELIM's estimates are within φ/√12."""
    return [at_most(abs(call.estimates[f] - call.values[f]), call.phi / sqrt(12)) for f in call.survivors]


@conjecture("dfs_learn")
def false_training_the_root_suffices(call):
    """After DFS-LEARN at the root, every survivor's policy is within Hε of V*."""
    if call.path:
        return None
    return [at_most(call.v_star - call.policy_values[f], call.H * call.epsilon) for f in call.survivors]


@conjecture("dfs_learn", schedule="tight")
def false_pessimism_does_not_accumulate(call):
    """After DFS-LEARN no survivor's value is more than (5√K + 1)φ below V*."""
    return [at_most(call.v_star - call.values[f], (5 * sqrt(call.K) + 1) * call.phi) for f in call.survivors]


@conjecture("explore_on_demand")
def false_two_fifths_passes_at_once(call):
    """If every policy of F is within 2ε/5 of V*, the first test passes."""
    worst = min(call.truth.policy_value(f) for f in call.F)
    return bool(call.iterations == 1 or 5 * (call.v_star - worst) > 2 * call.epsilon)


@conjecture("lsvee")
def false_a_run_trains_each_state_once(call):
    """A whole run calls TD-ELIM at most MH times."""
    return at_most(len(list(below(call, "td_elim"))), call.M * call.H)


@conjecture("consensus")
def corner_leaders_trail_by_less_than_two_phi(call):
    """A regressor with the highest estimate is less than 2φ below the highest true value."""
    top, best = max(call.estimates[f] for f in call.F), max(call.values[f] for f in call.F)
    return all(best - call.values[f] < 2 * call.phi for f in call.F if call.estimates[f] == top)


@conjecture("td_elim")
def corner_consistent_and_on_value_acts_well(call):
    """A survivor with V^f = V* and no Bellman error has no instantaneous risk."""
    exact = [f for f in call.survivors if call.values[f] == call.v_star and call.bellman_errors[f] == 0]
    return all(call.risks[f] == 0 for f in exact)


@conjecture("td_elim")
def corner_local_twins_of_f_star_survive(call):
    """TD-ELIM keeps any f that equals Q* at its path and has the true values of f* at the children."""
    star = call.f_star
    return all(
        f in call.survivors
        for f in call.F
        if all(tuple(call.predict(x)[f]) == tuple(call.q_star[x]) for x in call.law)
        and all(child[f] == child[star] for child in call.child_values)
    )


@conjecture("dfs_learn")
def corner_near_copies_never_recurse(call):
    """If all of F is within 1/100000 of f* everywhere, DFS-LEARN trains only its own path."""
    rows = [call.predict(x) for x in range(len(call.problem.observations))]
    far = max(abs(row[f][a] - row[call.f_star][a]) for row in rows for f in call.F for a in range(call.K))
    return at_most(len(list(below(call, "td_elim"))), 1) if 100000 * far <= 1 else None


@conjecture("explore_on_demand")
def corner_no_policy_is_tested_twice(call):
    """EXPLORE-ON-DEMAND never tests the same regressor twice."""
    tested = [sample.regressor for sample in call.samples if sample.kind == "rollout"]
    return at_most(len(tested), len(set(tested)))


@conjecture("lsvee")
def corner_policy_tests_are_negligible(call):
    """Policy tests take at most one in 150000 of a run's episodes."""
    tests = sum(sample.n for inner in below(call, "explore_on_demand") for sample in inner.samples)
    return at_most(150000 * tests, call.episodes)


# Proof. False means that the extreme estimates are more than ε_test ≥ 2φ apart (thm4.pre), and each is
# within φ of its value (thm4.estimation). Tight: at ε_test = 2φ the values can be arbitrarily close.
@conjecture("consensus")
def true_disagreement_orders_the_extremes(call):
    """If CONSENSUS returns false, the highest estimate has a strictly higher true value than the lowest."""
    high, low = max(call.F, key=lambda f: call.estimates[f]), min(call.F, key=lambda f: call.estimates[f])
    return bool(call.agreed or call.values[high] > call.values[low])


# Proof. Lemmas 1 and 2 give E[Δ_f²] ≤ 7φ² + 120 log(2N/δ)/n ≤ 12φ² under uniform actions, so at most 12Kφ²
# under π_f. By Jensen |E Δ_f| ≤ √(12K)·φ there, and the child estimates add at most φ.
@conjecture("td_elim")
def true_bellman_error_under_paper(call):
    """Every survivor's Bellman error is at most (√(12K) + 1)φ in size."""
    bound = (sqrt(12 * call.K) + 1) * call.phi
    return [at_most(abs(call.bellman_errors[f]), bound) for f in call.survivors]


# Proof. Each DFS-LEARN, this one or a recursive one, makes one TD-ELIM at its own path, and before it
# K calls of CONSENSUS unless that path is at the last level. Tight: it is an equality.
@conjecture("dfs_learn")
def true_k_tests_for_each_inner_training(call):
    """DFS-LEARN calls CONSENSUS exactly K times for each TD-ELIM before the last level."""
    inner = sum(actions_left(training) > 1 for training in below(call, "td_elim"))
    return len(list(below(call, "consensus"))) == call.K * inner


# Proof. Every test but the last failed, so |V̂(π) − V̂*| > ε/2, and |V(π) − V*| > ε/2 − ε/8 − ε/8 by
# thm6.event and thm6.pre. As V(π) ≤ V*, the gap is above ε/4. Tight when the caller chooses V̂*.
@conjecture("explore_on_demand")
def true_rejected_policies_deserved_it(call):
    """Every policy that failed its test is at least ε/4 below V*."""
    tested = [sample.regressor for sample in call.samples if sample.kind == "rollout"]
    return [at_most(call.epsilon / 4, call.v_star - call.truth.policy_value(f)) for f in tested[:-1]]


# Proof. After the root is trained, its survivors, which include f*, differ there by at most
# 20H√K·φ = ε/(16H) (thm5.bias). Later calls only remove regressors.
@conjecture("lsvee")
def true_survivors_predict_the_optimum(call):
    """The values that the run's survivors predict are within ε/(16H) of V*, and of each other."""
    bound = call.epsilon / (16 * call.H)
    yield at_most(spread(call.values, call.survivors), bound)
    for f in call.survivors:
        yield at_most(abs(call.values[f] - call.v_star), bound)
