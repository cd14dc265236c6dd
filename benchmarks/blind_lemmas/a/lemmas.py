"""Test lemmas about LSVEE. Those named false_ and corner_ are false; witnesses.py shows it."""

from lsvee_checked import at_most, ceil, conjecture, log, sqrt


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
def false_agreement_costs_one_phi(call):
    """If CONSENSUS returns true, the true values are within ε_test + φ of each other."""
    return at_most(spread(call.values, call.F), call.epsilon_test + call.phi) if call.agreed else None


@conjecture("td_elim")
def false_risk_is_free_of_k(call):
    """Every survivor's instantaneous risk is at most 4φ + 2τ₁."""
    return [at_most(call.risks[f], 4 * call.phi + 2 * call.tau1) for f in call.survivors]


@conjecture("td_elim", schedule="tight")
def false_bellman_error_has_unit_constant(call):
    """Every survivor's Bellman error is at most (√K + 1)φ in size."""
    return [at_most(abs(call.bellman_errors[f]), (sqrt(call.K) + 1) * call.phi) for f in call.survivors]


@conjecture("dfs_learn")
def false_spread_counts_only_later_levels(call):
    """After DFS-LEARN the survivors' values differ by at most 20(η − 1)√K·φ + 2φ."""
    bound = (20 * (actions_left(call) - 1) * sqrt(call.K) + 2) * call.phi
    return at_most(spread(call.values, call.survivors), bound)


@conjecture("explore_on_demand")
def false_passing_means_half_epsilon(call):
    """The policy that passes the test is within ε/2 of V*."""
    return at_most(call.v_star - call.policy_values[call.regressor], call.epsilon / 2)


@conjecture("lsvee")
def false_one_test_for_each_later_state(call):
    """With two or more levels, a run makes at most M(H − 1) policy tests."""
    return at_most(call.iterations, call.M * (call.H - 1)) if call.H > 1 else None


@conjecture("lsvee", schedule="tight")
def false_optimum_is_known_to_phi(call):
    """The run's estimate of V* is within φ of V*."""
    return at_most(abs(call.v_star_estimate - call.v_star), call.phi)


@conjecture("consensus")
def corner_agreement_is_strict(call):
    """If CONSENSUS returns true, its estimates are less than ε_test apart."""
    return not call.agreed or bool(spread(call.estimates, call.F) < call.epsilon_test)


@conjecture("td_elim")
def corner_survivors_are_pointwise_sane(call):
    """At the last level, a survivor is within 1/2 of Q* at every possible observation and action."""
    if actions_left(call) > 1:
        return None
    return [
        at_most(2 * abs(call.predict(x)[f][a] - call.q_star[x][a]), 1)
        for f in call.survivors
        for x in call.law
        if call.law[x] > 0
        for a in range(call.K)
    ]


@conjecture("td_elim")
def corner_margin_is_eleven_quarters(call):
    """With no more than n_train samples, TD-ELIM keeps whatever is within 11φ²/4 of the least risk."""
    if call.n > ceil(24 * log(4 * call.N / call.call_delta) / call.phi**2):
        return None
    risk = {
        f: sum(
            count * (call.predict(x)[f][a] - r - call.children[a][f]) ** 2
            for (x, a, r), count in call.sample.items()
        )
        / call.n
        for f in call.F
    }
    least = min(risk.values())
    return all(f in call.survivors for f in call.F if 4 * (risk[f] - least) <= 11 * call.phi**2)


@conjecture("dfs_learn")
def corner_fewer_trainings_than_leaves(call):
    """DFS-LEARN calls TD-ELIM at most K^η times."""
    return at_most(len(list(below(call, "td_elim"))), call.K ** actions_left(call))


@conjecture("explore_on_demand")
def corner_earns_a_fifth_of_a_large_optimum(call):
    """If V* is at least 1/2, the policy returned earns at least a fifth of it."""
    return bool(2 * call.v_star < 1 or 5 * call.policy_values[call.regressor] >= call.v_star)


@conjecture("lsvee")
def corner_five_eighths_optimal(call):
    """The policy returned is within 5ε/8 of V*."""
    return at_most(call.v_star - call.policy_values[call.regressor], 5 * call.epsilon / 8)


# Proof. Each estimate is within φ of its value (thm4.estimation), and max is 1-Lipschitz in the sup norm.
# Tight: one regressor whose error is exactly φ.
@conjecture("consensus")
def true_top_estimate_tracks_top_value(call):
    """The largest estimate is within φ of the largest true value."""
    top = max(call.estimates[f] for f in call.F)
    return at_most(abs(top - max(call.values[f] for f in call.F)), call.phi)


# Proof. With a = π_f(x), V* − risk = E[r + V*(p∘a)] and V^f − Bellman error = E[r + V^f(p∘a)]. Their
# difference is a mean of V^f(p∘a) − V^{f*}(p∘a), and f* is in F, so thm3.pre.bias bounds it by τ₁.
# Tight: an equality at the last level with τ₁ = 0, and whenever f is off by τ₁ at every child.
@conjecture("td_elim")
def true_optimism_decomposes(call):
    """For each survivor, V^f − V* + risk is within τ₁ of its Bellman error."""
    return [
        at_most(abs(call.values[f] - call.v_star + call.risks[f] - call.bellman_errors[f]), call.tau1)
        for f in call.survivors
    ]


# Proof. f* survives, so thm5.bias gives |V^f − V*| ≤ 20η√K·φ. The estimates are those of the closing
# TD-ELIM, within φ/√12 ≤ φ/3 of V^f by thm3.estimation.
@conjecture("dfs_learn")
def true_estimates_are_near_the_optimum(call):
    """Every estimate that DFS-LEARN returns is within 20η√K·φ + φ/3 of V* at its path."""
    bound = (60 * actions_left(call) * sqrt(call.K) + 1) * call.phi / 3
    return [at_most(abs(call.estimates[f] - call.v_star), bound) for f in call.survivors]


# Proof. V* ≤ V̂* + ε/8 (thm6.pre), V̂* ≤ V̂(π) + ε/2 (the test), and V̂(π) ≤ V(π) + ε/8 (thm6.event).
# Tight: all three can be equalities when the caller chooses V̂*.
@conjecture("explore_on_demand")
def true_three_quarters_optimal(call):
    """The policy that passes the test is within 3ε/4 of V*."""
    return at_most(call.v_star - call.policy_values[call.regressor], 3 * call.epsilon / 4)


# Proof. The root is learned first. Each failed test has a path through an unlearned state (thm6.progress),
# which is then trained. At most M(H − 1) states lie past the root, and one more test passes.
# Tight: H = 1, or the witness of false_one_test_for_each_later_state.
@conjecture("lsvee")
def true_tests_are_later_states_plus_one(call):
    """A run makes at least one policy test, and at most M(H − 1) + 1."""
    return 1 <= call.iterations <= call.M * (call.H - 1) + 1
