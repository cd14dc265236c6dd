"""A CONSENSUS that stops early when its sample shows little variance, with its good event and its lemma.

docs/lemmas.md walks through this file.
"""

from collections import Counter

from lsvee_checked import at_most, conjecture, good_event, log, sqrt

PILOT = 16
"""The first look takes 1/PILOT of n_test."""
GAIN = 100
"""How much better than φ the false lemma says that the estimates are."""


def mean_and_radius(predict, sample, f, N, delta):
    """V̂^f, and the empirical Bernstein radius of Maurer and Pontil (2009) around it.

    L pays for two sides, two sample sizes and N regressors out of δ/2.
    """
    n, L = sum(sample.values()), log(16 * N / delta)
    values = [(count, max(predict(x)[f])) for x, count in sample.items()]
    mean = sum(count * value for count, value in values) / n
    if n == 1:
        return mean, 1
    variance = sum(count * (value - mean) * (value - mean) for count, value in values) / (n - 1)
    return mean, sqrt(2 * variance * L / n) + 7 * L / (3 * (n - 1))


def bernstein(run, path, F, testing):
    """Look at a pilot sample, and draw the rest of n_test only if some radius is above φ."""

    def look():
        return {f: mean_and_radius(run.regressors.predict, sample, f, run.shape.N, testing.delta) for f in F}

    pilot = max(1, testing.n // PILOT)
    sample = Counter(run.observe(path, pilot))
    if pilot < testing.n and any(radius > testing.phi for _, radius in look().values()):
        sample.update(run.observe(path, testing.n - pilot))
    estimates = {f: mean for f, (mean, _) in look().items()}
    return max(estimates.values()) - min(estimates.values()) <= testing.epsilon_test, estimates


@good_event("consensus", share="1/2")
def concentrates(call):
    """Every sample mean is within its empirical Bernstein radius of V^f."""
    for f in call.F:
        mean, radius = mean_and_radius(call.predict, call.sample, f, call.N, call.call_delta)
        yield at_most(abs(mean - call.values[f]), radius)


def errors_after_a_pilot(call, bound):
    if call.episodes < call.n:
        return [at_most(abs(call.estimates[f] - call.values[f]), bound) for f in call.F]
    return None


@conjecture("consensus", premises=[concentrates])
def lemma(call):
    """If CONSENSUS stops early, every estimate is within φ of V^f."""
    return errors_after_a_pilot(call, call.phi)


@conjecture("consensus", premises=[concentrates])
def false_lemma(call):
    """If CONSENSUS stops early, every estimate is within φ/GAIN of V^f."""
    return errors_after_a_pilot(call, call.phi / GAIN)
