"""Conjectures about LSVEE's subroutines, written by a language model.

Those named false_ are plainly false, those named corner_ fail only in a special configuration, and those
named true_ hold. witnesses.py refutes the first two kinds.
"""

from itertools import combinations

from lsvee_checked import at_most, conjecture


def width(numbers, F):
    """The length of the shortest interval that holds the regressors' numbers."""
    return max(numbers[f] for f in F) - min(numbers[f] for f in F)


def count_calls(call, name):
    """How many calls of a subroutine were made below this call, at any depth."""
    return sum((inner.name == name) + count_calls(inner, name) for inner in call.calls)


def loss(call, f):
    """V* less the value of π_f."""
    return call.truth.optimal_value - call.truth.policy_value(f)


@conjecture("consensus")
def false_agreement_bounds_risk(call):
    """If CONSENSUS agrees and f* is alive, one step by any policy loses at most ε_test + 2φ."""
    if call.agreed and call.f_star in call.F:
        return [at_most(call.risks[f], call.epsilon_test + 2 * call.phi) for f in call.F]
    return None


@conjecture("consensus", schedule="tight")
def false_top_estimate_is_optimistic(call):
    """While f* is alive, the largest estimate is at least V* at the path."""
    if call.f_star not in call.F:
        return None
    return at_most(call.v_star, max(call.estimates[f] for f in call.F))


@conjecture("td_elim")
def false_backup_is_nonexpansive(call):
    """The survivors' values differ by at most 2φ more than they do at some child."""
    below = 0
    if len(call.path) < call.H - 1:
        below = max(width(call.child_values[a], call.survivors) for a in range(call.K))
    return at_most(width(call.values, call.survivors), below + 2 * call.phi)


@conjecture("dfs_learn")
def false_one_training_a_level(call):
    """DFS-LEARN trains at most one state on each level from its path down."""
    return at_most(count_calls(call, "td_elim"), call.H - len(call.path))


@conjecture("explore_on_demand")
def false_horizon_bounds_tests(call):
    """Each failed test settles a level below the root, so there are at most H tests."""
    return call.iterations <= call.H


@conjecture("lsvee", schedule="adaptive")
def false_certified_regressor_knows_v_star(call):
    """As in Corollary 1, the regressor that is returned predicts V* to within ε/8."""
    truth = call.truth
    return at_most(abs(truth.predicted_value(call.regressor) - truth.optimal_value), call.epsilon / 8)


@conjecture("consensus")
def corner_estimate_is_at_least_half(call):
    """Every estimate is at least half of the true value."""
    return [at_most(call.values[f], 2 * call.estimates[f]) for f in call.F]


@conjecture("td_elim")
def corner_sampled_entries_are_learned(call):
    """On the last level, a survivor is within 1/2 of Q* at each observation and action that was sampled."""
    if len(call.path) < call.H - 1:
        return None
    return [
        at_most(2 * abs(call.predict(x)[f][a] - call.q_star[x][a]), 1)
        for (x, a, _), count in call.sample.items()
        if count > 0
        for f in call.survivors
    ]


@conjecture("dfs_learn")
def corner_agreement_is_stable(call):
    """Once CONSENSUS has agreed at a child, it agrees at every later child with the same observation law."""
    tests = [inner for inner in call.calls if inner.name == "consensus"]
    return [
        bool(later.result.agreed)
        for first, later in combinations(tests, 2)
        if first.result.agreed and dict(first.law) == dict(later.law)
    ]


@conjecture("dfs_learn")
def corner_bias_ignores_depth(call):
    """Whatever the depth, every survivor predicts V* at the path to within 30√K·φ = 3ε/(32H²)."""
    bound = 3 * call.epsilon / (32 * call.H**2)
    return [at_most(abs(call.values[f] - call.v_star), bound) for f in call.survivors]


@conjecture("explore_on_demand")
def corner_failed_policy_loses_a_third(call):
    """A policy that fails its test is at least ε/3 below V*."""
    tests = [sample for sample in call.samples if sample.kind == "rollout"]
    return [at_most(call.epsilon / 3, loss(call, test.regressor)) for test in tests[:-1]]


@conjecture("lsvee")
def corner_answer_is_consistent_by_level(call):
    """Along its own policy, the returned regressor has a Bellman error of at most ε in size on each level."""
    f = call.regressor
    for h in range(call.H):
        yield at_most(abs(call.truth.bellman_error(f, f, h)), call.epsilon)


# Proof. The value of f* at the path is V*, and its estimate is at most φ too low. It can be exactly that.
@conjecture("consensus", schedule="tight")
def true_bonus_restores_optimism(call):
    """While f* is alive, the largest estimate plus φ is at least V* at the path."""
    if call.f_star not in call.F:
        return None
    return at_most(call.v_star - max(call.estimates[f] for f in call.F), call.phi)


# Proof. With a = π_f(x), the risk is V* - E[r + V*(p∘a)] and the Bellman error is V^f - E[r + V^f(p∘a)].
# So the left side is E[V^f(p∘a) - V*(p∘a)]. As f* is alive, Condition 2 bounds that by τ₁, tightly.
@conjecture("td_elim")
def true_risk_decomposes(call):
    """A survivor's risk is within τ₁ of its Bellman error plus V* - V^f."""
    return [
        at_most(abs(call.risks[f] - call.bellman_errors[f] - call.v_star + call.values[f]), call.tau1)
        for f in call.survivors
    ]


# Proof. Each DFS-LEARN trains once, and tests K children unless it is on the last level. Each training but
# the outermost follows a test of its own, which refused.
@conjecture("dfs_learn")
def true_tests_match_trainings(call):
    """With T calls of TD-ELIM, there are between T - 1 and KT calls of CONSENSUS."""
    trainings, tests = count_calls(call, "td_elim"), count_calls(call, "consensus")
    return trainings - 1 <= tests <= call.K * trainings


# Proof. After a failed test some path visits an unlearned state, which is not the root and so is trained.
# It is then learned, by equation 8. Whether it is learned depends only on the survivors, so one has gone.
@conjecture("explore_on_demand")
def true_each_failure_eliminates(call):
    """There are no more failed tests than regressors eliminated."""
    return at_most(call.iterations - 1, len(call.F) - len(call.survivors))


# Proof. The root was trained with f* alive, so V^f is within 20H√K·φ = ε/(16H) of V*, by Theorem 5. The
# test and its two errors put V(π_f) at most ε/2 + ε/8 + ε/8 below V*.
@conjecture("lsvee")
def true_answer_keeps_its_promise(call):
    """The returned regressor predicts at most 3ε/4 + ε/(16H) more than its policy earns."""
    f = call.regressor
    bound = 3 * call.epsilon / 4 + call.epsilon / (16 * call.H)
    return at_most(call.truth.predicted_value(f) - call.truth.policy_value(f), bound)
