"""OLIVE (Jiang, Krishnamurthy, Agarwal, Langford and Schapire, 2017), written with public names only.

E(g, π, h) is g's Bellman error at level h, where π rolls in and π_g acts. The algorithm and its lemmas are
the paper's. The constants are ours, and proofs_notes/olive.md derives them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lsvee_checked import (
    Algorithm,
    Answer,
    Facts,
    Q,
    Run,
    at_most,
    ceil,
    claim,
    contract,
    good_event,
    log,
    realizable,
    sqrt,
)

# The good events


@good_event(id="olive.values")
def values_accurate(call: Facts) -> Iterator[object]:
    """Each estimate of a predicted value V^f is within the radius."""
    for f in call.args.F:
        yield at_most(abs(call.result[f] - call.truth.predicted_value(f)), call.args.radius, (f,))


@good_event(id="olive.own_errors")
def own_errors_accurate(call: Facts) -> Iterator[object]:
    """Each level's estimate of E(f, π_f, h) is within the radius."""
    for h, estimate in enumerate(call.result):
        yield at_most(abs(estimate - call.truth.bellman_error(call.args.f, call.args.f, h)), call.args.radius)


@good_event(id="olive.errors")
def errors_accurate(call: Facts) -> Iterator[object]:
    """Each estimate of E(g, π_f, h) is within φ."""
    for g in call.args.F:
        error = call.truth.bellman_error(g, call.args.f, call.args.h)
        yield at_most(abs(call.result[g] - error), call.args.phi, (g,))


# The lemmas


@claim(id="olive.given", premises=[realizable])
def f_star_given(call: Facts) -> object:
    """The run starts with f* in F."""
    return call.f_star in call.args.F


PREMISES = realizable, f_star_given, values_accurate, own_errors_accurate, errors_accurate


@claim(id="olive.telescope")
def telescope(call: Facts) -> object:
    """V^f − V(π_f) is the sum over the levels of E(f, π_f, h)."""
    truth, f = call.truth, call.args.f
    errors = sum(truth.bellman_error(f, f, h) for h in range(call.H))
    return truth.predicted_value(f) - truth.policy_value(f) == errors


@claim(id="olive.optimism", premises=PREMISES)
def optimism(call: Facts) -> object:
    """The regressor that is tried predicts at least V* − ε/4."""
    return at_most(call.truth.optimal_value - call.truth.predicted_value(call.args.f), call.epsilon / 4)


@claim(id="olive.large_error", premises=[own_errors_accurate])
def large_error(call: Facts) -> object:
    """At the level that is explored, E(f, π_f, h) is at least ε/2H."""
    return at_most(
        call.epsilon / (2 * call.H), call.truth.bellman_error(call.args.f, call.args.f, call.args.h)
    )


@claim(id="olive.small_phi")
def small_phi(call: Facts) -> object:
    """2φ is less than ε/2H, so that an error of that size shows."""
    return 2 * call.args.phi < call.epsilon / (2 * call.H)


@claim(id="olive.survival", premises=[realizable, errors_accurate])
def survival(call: Facts) -> object:
    """If f* is in F, it survives."""
    return call.f_star in call.result.survivors if call.f_star in call.args.F else None


@claim(id="olive.small_errors", premises=[errors_accurate])
def small_errors(call: Facts) -> Iterator[object]:
    """Every survivor g has |E(g, π_f, h)| ≤ 2φ."""
    for g in call.result.survivors:
        yield at_most(abs(call.truth.bellman_error(g, call.args.f, call.args.h)), 2 * call.args.phi, (g,))


@claim(id="olive.progress", premises=[errors_accurate])
def progress(call: Facts) -> object:
    """A round removes the regressor that was tried."""
    return call.args.f not in call.result.survivors


@claim(id="olive.optimal", premises=PREMISES)
def optimal(call: Facts) -> object:
    """The policy that is returned is within ε of V*."""
    return at_most(call.truth.optimal_value - call.truth.policy_value(call.result.regressor), call.epsilon)


@claim(id="olive.rounds", premises=PREMISES)
def few_rounds(call: Facts) -> Iterator[object]:
    """A level that is explored t times has t ≤ M·log₂(1 + 32tH²/ε²), since the Bellman rank is at most M."""
    for t in Counter(child.args.h for child in call.calls if child.name == "eliminate").values():
        yield at_most(t, call.M * log(1 + 32 * t * call.H**2 / call.epsilon**2) / log(2))


# The algorithm


def residual(run: Run, g: int, x: Any, a: int, r: Q, after: Any) -> Q:
    """Return g(x, a) − r − max g(x′, ·), which is between −2 and 1."""
    predict = run.regressors.predict
    return predict(x)[g][a] - r - (0 if after is None else max(predict(after)[g]))


def action(run: Run, g: int, x: Any) -> int:
    """Return π_g(x). Ties go to the first action."""
    row = run.regressors.predict(x)[g]
    return row.index(max(row))


@contract(ensures=[values_accurate])
def estimate_values(run: Run, F: Sequence[int], radius: Q, delta: Q) -> Mapping[int, Q]:
    """Estimate each V^f from first observations. Hoeffding's inequality gives n."""
    n = ceil(log(2 * len(F) / delta) / (2 * radius**2))
    sample = run.observe((), n).items()
    return {f: sum(count * max(run.regressors.predict(x)[f]) for x, count in sample) / Q(n) for f in F}


@contract(requires=[optimism], ensures=[own_errors_accurate, telescope])
def estimate_own_errors(run: Run, f: int, radius: Q, delta: Q) -> Sequence[Q]:
    """Estimate E(f, π_f, h) for each level, from steps of π_f. Hoeffding's inequality gives n."""
    n = ceil(9 * log(2 * run.shape.H / delta) / (2 * radius**2))
    samples = [run.transitions(f, h, n).items() for h in range(run.shape.H)]
    return [sum(count * residual(run, f, *step) for step, count in sample) / Q(n) for sample in samples]


@contract(ensures=[errors_accurate])
def estimate_errors(run: Run, F: Sequence[int], f: int, h: int, phi: Q, delta: Q) -> Mapping[int, Q]:
    """Estimate each E(g, π_f, h), with a uniform action at level h. Bernstein gives n, for φ ≤ 1/2."""
    K = run.shape.K
    n = ceil(9 * K * log(2 * len(F) / delta) / phi**2)
    sample = run.transitions(f, h, n, [1] * K).items()

    def estimate(g: int) -> Q:
        own = [(step, count) for step, count in sample if step[1] == action(run, g, step[0])]
        return K * sum(count * residual(run, g, *step) for step, count in own) / Q(n)

    return {g: estimate(g) for g in F}


@contract(requires=[large_error, small_phi], ensures=[survival, progress, small_errors])
def eliminate(run: Run, F: Sequence[int], f: int, h: int, phi: Q, delta: Q) -> Answer:
    """Keep the regressors whose Bellman error at level h, after π_f, is estimated within φ of 0."""
    errors = estimate_errors(run, F, f, h, phi, delta)
    return Answer(survivors=[g for g in F if abs(errors[g]) <= phi])


@contract(requires=[realizable, f_star_given], ensures=[optimal, few_rounds])
def olive(run: Run, F: Any, epsilon: Q, delta: Q) -> Answer:
    """Try the most optimistic survivor. Return it if it earns what it predicts, or explore where it errs."""
    H, _, M, _ = run.shape
    gap, T = epsilon / (2 * H), M
    while (1 + 8 * T / gap**2) ** M >= 2**T:  # no level is explored T times
        T += M
    phi, share = gap / ceil(sqrt(8 * T)), delta / (3 * H * T)
    values = estimate_values(run, F, epsilon / 8, delta / 3)
    for _ in range(H * T):
        f = max(F, key=values.__getitem__)
        errors = estimate_own_errors(run, f, epsilon / (8 * H), share)
        if sum(errors) <= 5 * epsilon / 8:
            break
        h = max(range(H), key=errors.__getitem__)
        F = eliminate(run, F, f, h, phi, share).survivors
        if not F:  # only bad luck or a class without Q* leads here
            break
    return Answer(f, F)


OLIVE = Algorithm.of(
    olive,
    needs_width=True,
    main_claims={
        "estimation": "olive.errors",
        "Bellman error": "olive.small_errors",
        "optimality": "olive.optimal",
    },
    about="OLIVE is from Jiang, Krishnamurthy, Agarwal, Langford and Schapire (2017). It tries the most "
    "optimistic survivor, and eliminates those with a large Bellman error at the level where that one errs.",
    symbols={
        "E(g, π_f, h)": "g's Bellman error at level h, over the observations that π_f leads to.",
        "φ": "The accuracy to which Bellman errors are estimated.",
    },
)
