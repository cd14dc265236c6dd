"""Conjectures and replacements as a user writes them. The tests say which are true."""

import random
from fractions import Fraction

import numpy as np

from lsvee_checked import at_most, conjecture, good_event, log, sqrt
from lsvee_checked.learner.statistics import empirical_risks, estimate_values, observations_in

SEEN = []


def spread(values):
    return max(values.values()) - min(values.values())


def pairwise(run, path, F, testing):
    sample, predict = run.observe(path, testing.n), run.regressors.predict
    means = {f: sum(Fraction(c, testing.n) * max(predict(x)[f]) for x, c in sample.items()) for f in F}
    return all(means[f] - means[g] <= testing.epsilon_test for f in F for g in F), means


def against_the_first(run, path, F, testing):
    means = estimate_values(run, path, F, run.observe(path, testing.n))
    return all(abs(means[f] - means[F[0]]) <= testing.epsilon_test for f in F), means


def strictly(run, path, F, testing):
    means = estimate_values(run, path, F, run.observe(path, testing.n))
    return spread(means) < testing.epsilon_test, means


def one_observation(run, path, F, testing):
    means = estimate_values(run, path, F, run.observe(path, 1))
    return spread(means) <= testing.epsilon_test, means


def forgets_one(run, path, F, testing):
    agreed, means = pairwise(run, path, F, testing)
    return agreed, {f: means[f] for f in F[1:]}


def by_the_definition(run, path, F, children, training):
    sample, predict = run.explore(path, training.n, [1] * run.shape.K), run.regressors.predict
    risks = {
        f: sum(c * (predict(x)[f][a] - r - children[a][f]) ** 2 for (x, a, r), c in sample.items())
        / training.n
        for f in F
    }
    kept = {f for f in F if risks[f] <= min(risks.values()) + training.margin}
    return kept, estimate_values(run, path, kept, observations_in(sample))


def narrow_margin(run, path, F, children, training):
    sample = run.explore(path, training.n, [1] * run.shape.K)
    kept = empirical_risks(run, path, F, children, sample).within(training.margin / 20)
    return kept, estimate_values(run, path, kept, observations_in(sample))


@conjecture("td_elim")
def all_negative(call):
    return all(at_most(v, -1) for v in call.values.values())


@conjecture("td_elim")
def two_bounds(call):
    return at_most(1, 0) and at_most(0, 1)


@conjecture("td_elim")
def star_survives(call):
    return call.f_star in call.survivors


@conjecture("consensus")
def close(call):
    return at_most(abs(call.estimates[0] - call.values[0]), call.phi)


@conjecture("consensus", without=["thm4.estimation"])
def close_without_luck(call):
    return at_most(abs(call.estimates[0] - call.values[0]), call.phi)


@conjecture("consensus", premises=[])
def close_with_no_premise(call):
    return at_most(abs(call.estimates[0] - call.values[0]), call.phi)


@conjecture("consensus")
def one_action(call):
    return call.K == 1


@conjecture("consensus")
def silent(call):
    return None


@good_event("consensus")
def never(call):
    return False


@conjecture("consensus", premises=[never])
def from_nothing(call):
    return False


@conjecture("consensus", without=["assumption.bounded"])
def bounded_anyway(call):
    return at_most(call.values[0], 1)


@conjecture("consensus")
def rare_size(call):
    return call.n != 123456789


@conjecture("consensus")
def rare_accuracy(call):
    return 7 * call.phi != 1


@conjecture("consensus")
def rare_delta(call):
    return log(1 / call.call_delta) * sqrt(2) < 100


@conjecture("consensus")
def root_of_a_negative(call):
    return sqrt(call.values[0] - call.values[1]) >= 0


@conjecture("consensus")
def pries(call):
    return not isinstance(call.n, int) or call.n != 123456789


@conjecture("consensus")
def catches(call):
    try:
        return int(str(call.n)) != 123456789
    except BaseException:
        return True


@conjecture("consensus")
def gambles(call):
    return random.random() > 1e-12


@conjecture("consensus")
def may_overflow(call):
    return np.array([call.n]).sum() > 0


@conjecture("consensus")
def remembers(call):
    SEEN.append(1)
    return len(SEEN) < 10**6


class Tally:
    calls = 0


@conjecture("consensus")
def remembers_in_a_class(call):
    Tally.calls += 1
    return Tally.calls < 10**6


@conjecture("consensus")
def asks_the_class(call):
    return call.n.__class__.__name__ != "int" or call.n != 123456789


@conjecture("consensus")
def looks_behind(call):
    return call.context


@conjecture("consensus")
def nested(call):
    return all([at_most(call.estimates[f], call.estimates[g]) for g in call.F] for f in call.F)


@conjecture("consensus")
def forgot_to_yield(call):
    at_most(abs(call.estimates[0] - call.values[0]), 0)
    yield at_most(0, call.phi)


@conjecture("consensus")
def list_before_and(call):
    return [at_most(call.estimates[0], call.estimates[1])] and at_most(0, call.phi)


@conjecture("consensus")
def rarely_unread(call):
    at_most(call.n, 10**30)
    return True


@conjecture("consensus")
def reads_the_text(call):
    return str(call.values[0]) != "12345/67891"


@conjecture("dfs_learn")
def about_a_loop(call):
    return True
