"""Floats only ever skip work: their error bounds hold, and a verdict that they cannot settle is exact."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsvee_checked as lsvee
from lsvee_checked import learner
from lsvee_checked.learner import statistics
from lsvee_checked.learner.checks import td_elim
from lsvee_checked.truth import values
from lsvee_checked.truth.floats import Floats
from lsvee_contracts.exact import Q
from lsvee_contracts.truth import Truth
from problems import bandit, result_of

DUST = Q(1, 10**40)
numbers = st.fractions(-1000, 1000, max_denominator=10**20)
vectors = st.lists(numbers, min_size=3, max_size=3)


def encloses(floats, exact):
    return all(
        abs(Fraction(rounded) - Fraction(int(x.numerator), int(x.denominator))) <= floats.error
        for rounded, x in zip(floats.array.ravel().tolist(), exact, strict=True)
    )


@given(vectors, vectors, numbers, st.lists(st.integers(1, 10**18), min_size=3, max_size=3))
def test_every_operation_stays_within_its_error_bound(a, b, c, counts):
    x, y, n = Floats.of(a), Floats.of(b), sum(counts)
    result = abs((x - y) * (c - x) + 3 * y)
    exact = [abs((p - q) * (c - p) + 3 * q) for p, q in zip(a, b, strict=True)]
    assert encloses(result, exact)
    assert encloses(result.sum(0), [sum(exact)])
    mean = sum(count * value for count, value in zip(counts, exact, strict=True)) / n
    assert encloses(result.mean([count / n for count in counts]), [mean])
    assert not (x + 1 <= x + 1 + Q(1, 10**30)).any()


def problems(product):
    sizes = st.fixed_dictionaries(
        {name: st.integers(1, 3) for name in "HKMX"} | {"seed": st.integers(0, 999)}
    )
    return sizes.map(
        lambda s: lsvee.with_decoys(lsvee.builtin("shared", N=1, **s), 3 if product else 12, product=product)
    )


@settings(max_examples=25)
@given(st.booleans().flatmap(problems), st.sampled_from([0, 2]))
def test_the_monitors_truths_are_those_of_the_definitions(problem, few):
    """Both as rationals and as floats, for every regressor and with estimates that are not exact."""
    truth, checked = Truth(problem), []
    finishing = td_elim.TdElimCall.finishing

    def compare(view):
        s, F, residuals = view.here.state, view.kept.F, view.residuals
        assert dict(view.values) == truth.predicted(s, F)
        assert dict(view.risks) == truth.risks(s, F)
        assert dict(view.bellman_errors) == truth.bellman_errors(s, F)
        every = view.values, view.risks, view.bellman_errors, view.sample_means, view.sample_excess
        for mapping in (*every, *view.children, residuals.mean, residuals.variance, residuals.error):
            exact = [mapping.numbers[g] for g in range(mapping.grouping.count)]
            checked.append(encloses(mapping.floats, exact))
        finishing(view)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(td_elim.TdElimCall, "finishing", compare)
        patch.setattr(values, "FEW", few)
        lsvee.run(problem, schedule="tight", epsilon="9/10", sample_scale="1e-4", max_calls=10**4)
    assert checked
    assert all(checked)


@settings(max_examples=30)
@given(st.booleans().flatmap(problems), st.sampled_from(["paper", "tight"]), st.sampled_from(["1", "1e-7"]))
def test_a_run_on_floats_is_the_run_in_rationals(problem, schedule, scale):
    runs = []
    for few in 0, 10**9:
        with pytest.MonkeyPatch.context() as patch:
            for module in statistics, values, td_elim:
                patch.setattr(module, "FEW", few)
            run = result_of(problem, schedule=schedule, sample_scale=scale, epsilon="9/10").to_dict()
        runs.append({**run, "bound_used": None, "findings": [list(f.values())[:5] for f in run["findings"]]})
    assert runs[0] == runs[1]


def test_risks_that_floats_cannot_tell_apart_are_settled_exactly():
    """Twenty regressors lie within 1e-39 of the margin, half on either side."""
    near = {f"f{i}": [Q(1, 4) + (i - 9) * DUST] for i in range(20)}
    problem = bandit([0], **near, true=[0])

    def train(**options):
        session = lsvee.Session(problem, **options)
        training = session.schedule.training("1/4", "1/2", 1)
        return session.td_elim(training=type(training)(**{**vars(training), "margin": Q(1, 16)})).survivors

    assert train() == (*range(10), 20)

    def one_too_many(run, *arguments):
        kept, estimates = learner.td_elim(run, *arguments)
        return (*kept, 10), {**estimates, 10: near["f10"][0]}

    with pytest.raises(lsvee.Violation, match=r"td_elim\.survivors .* for 'f10'"):
        train(replace={"td_elim": one_too_many})


@pytest.mark.parametrize(("side", "agreed"), [(0, True), (-1, False)])
def test_a_spread_that_floats_cannot_tell_from_its_threshold_is_settled_exactly(side, agreed):
    problem = bandit([0], **{f"f{i}": [Q(1, 2) + (i * 7 % 20) * DUST] for i in range(20)}, true=[0])
    session = lsvee.Session(problem, strict=True)
    testing = session.schedule.testing(Q(1, 2) + (19 + side) * DUST, "1/10", "1/2")
    assert session.consensus(testing=testing).agreed is agreed


@pytest.mark.parametrize(("past", "outcome"), [(0, "held"), (1, "violated")])
def test_a_theorem_is_decided_exactly_on_its_bound(past, outcome):
    """With φ = 1/100, K = 1 and τ₁ = 0, equation 7 allows a spread of 1/10."""
    near = {f"f{i}": [Q(1, 10) + (past - i) * DUST] for i in range(20)}

    def keeps_all(run, path, F, children, training):
        run.explore(path, training.n, [1])
        return F, {f: run.regressors.predict(0)[f][0] for f in F}

    session = lsvee.Session(bandit([0], **near, true=[0]), replace={"td_elim": keeps_all}, theorems_only=True)
    with pytest.raises(lsvee.Violation, match=r"lemma2\.excess") as raised:
        session.td_elim(training=session.schedule.training("1/100", "1/2", 0))
    assert getattr(raised.value.result.claims["thm3.bias"], outcome) == 1
