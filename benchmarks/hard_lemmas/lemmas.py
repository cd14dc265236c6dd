"""False lemmas that an earlier search missed. Unlike the blind ones, they were chosen for that."""

from lsvee_checked import at_most, conjecture, log, sqrt


@conjecture("dfs_learn")
def risk_skips_a_level(call):
    """The risk bound holds with one level fewer of τ₁. It takes errors that CONSENSUS lets pass."""
    root_k = sqrt(call.K)
    phi, levels = call.epsilon / (320 * call.H**2 * root_k), max(0, call.H - len(call.path) - 2)
    bound = (4 * sqrt(2 * call.K) + 2 + 40 * levels * root_k) * phi
    return at_most(max(call.risks.values()), bound)


@conjecture("explore_on_demand")
def tests_do_not_grow_with_the_horizon(call):
    """There are at most M + 1 policy tests. It takes a chain of decoys, each wrong at a state of its own."""
    return at_most(call.iterations, call.M + 1)


@conjecture("lsvee")
def episodes_grow_as_one_over_epsilon(call):
    """The episodes grow only as 1/ε, with a huge constant. It takes a tiny ε."""
    sizes = call.M * call.H**6 * call.K**2 * call.N
    return at_most(call.episodes * call.epsilon, 10**10 * sizes * log(2 / call.delta))
