import sys
from fractions import Fraction
from itertools import count
from runpy import run_path
from types import SimpleNamespace

import pytest

from lsvee_checked import UsageError, Violation, builtin, good_event, run
from lsvee_checked.learner import algorithms
from lsvee_checked.verification.falsify import at_most, conjecture, falsify, replay, sqrt


def bias(call):
    return max(call.values.values()) - min(call.values.values())


def search(function, subroutine="td_elim", examples=None, **terms):
    (item,) = falsify(conjectures=[conjecture(subroutine, **terms)(function)], examples=examples)
    return item


def test_the_bias_bound_without_tau1_has_a_small_counterexample():
    item = search(lambda call: at_most(bias(call), 8 * call.phi * sqrt(call.K) + 2 * call.phi))
    assert (item.id, item.status) == ("conjecture.lambda", "counterexample")
    assert "H = 2, K = 1, M = 1, N = 2;" in item.detail


def test_a_conjecture_is_owed_only_under_the_premises_that_it_keeps(unshrunk):
    def keeps_f_star(call):
        return call.f_star in call.survivors

    assert search(keeps_f_star, examples=40).status == "none found in 40 examples"
    item = search(lambda call: keeps_f_star(call), without=["thm3.pre.alive"])
    assert item.status == "counterexample"
    assert "every premise but thm3.pre.alive held" in item.detail


@pytest.mark.parametrize("schedule", ["paper", "tight", "adaptive"])
def test_a_conjecture_about_whole_runs(schedule):
    def optimal(call):
        return at_most(call.v_star - call.policy_values[call.regressor], call.epsilon)

    item = search(optimal, "lsvee", 30, schedule=schedule)
    assert item.ok
    assert 0 < item.data["closest"] <= 1


def test_a_conjecture_that_never_claims_anything_fails():
    item = search(lambda call: None, examples=5)
    assert (item.ok, item.status) == (False, "premises never met")


@pytest.mark.parametrize(
    "false",
    [
        lambda call: all(at_most(value, -1) for value in call.values.values()),
        lambda call: at_most(1, 0) and at_most(0, 1),
        lambda call: at_most(1, 0) or at_most(2, 0),
        lambda call: not at_most(0, 1),
        lambda call: any(at_most(value, -1) for value in call.values.values()),
        lambda call: (at_most(0, 1), None, [at_most(1, 0)]),
        lambda call: (at_most(value, -1) for value in call.values.values()),
        lambda call: False if at_most(0, 1) else None,
    ],
)
def test_a_false_statement_is_refuted_however_its_checks_are_combined(false, unshrunk):
    assert search(false, examples=5).status == "counterexample"


def test_a_conjecture_that_exits_is_no_pass():
    with pytest.raises(UsageError, match="SystemExit"):
        search(lambda call: sys.exit(0), examples=5)


def test_the_bernstein_lemma_stands_and_its_false_version_falls(root, unshrunk, tmp_path):
    example = SimpleNamespace(**run_path(str(root / "examples" / "bernstein.py")))
    mine, lemmas = {"consensus": example.bernstein}, [example.lemma, example.false_lemma]
    waive = ["consensus.sample", "delta.earned"]
    (true,) = falsify(conjectures=lemmas[:1], replace=mine, waive=waive, examples=20)
    (false,) = falsify(conjectures=lemmas[1:], replace=mine, waive=waive, save_to=tmp_path)
    assert true.ok
    assert "though its premises held" in false.detail
    assert replay(false.data["file"], conjecture=example.false_lemma, replace=mine).status == "reproduced"
    assert replay(false.data["file"], conjecture=example.lemma, replace=mine).ok


@pytest.mark.parametrize("radius", [Fraction(1, 7), Fraction(3)])
def test_samples_go_to_the_edge_of_a_users_own_event(radius, unshrunk):
    def within(call, radius):
        return [at_most(abs(call.sample_means[f] - call.values[f]), radius * call.phi) for f in call.F]

    @good_event("consensus")
    def near(call):
        return within(call, radius)

    sharper = search(lambda call: within(call, radius * 99 / 100), "consensus", 100, premises=[near])
    assert sharper.status == "counterexample"
    assert search(lambda call: within(call, radius), "consensus", 12, premises=[near]).ok


calls = count()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda call: "true", "must return at_most"),
        (lambda call: at_most(bias(call), call.K**0.5), "compares a rounded number"),
        (lambda call: at_most(bias(call), 0.5 * call.phi), "compares a rounded number"),
        (lambda call: (1 / 10) * 3 * float(call.K) <= 0.3 * call.K, "compares a rounded number, in line"),
        (lambda call: call.tau2, r"AttributeError.*test_conjectures.py', line \d+"),
        (lambda call: next(calls) > 0, "the same case gave two results"),
        (lambda: True, "function of one argument"),
    ],
)
def test_a_mistake_in_a_conjecture_is_named(function, message):
    with pytest.raises(UsageError, match=message):
        search(function, "consensus", 20)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: conjecture(bias), "names the subroutine"),
        (lambda: search(lambda call: True, schedule="loose"), "no schedule"),
        (lambda: search(lambda call: True, without=["thm3.bias"]), "is not a premise"),
        (lambda: falsify(conjectures=[bias]), "'bias' is not a conjecture"),
        (lambda: falsify(bias), "an id is text"),
    ],
)
def test_a_mistake_around_a_conjecture_is_named(call, message):
    with pytest.raises(UsageError, match=message):
        call()


def test_a_conjecture_about_a_replacement_with_state_is_searched_past_its_first_call(unshrunk):
    def agrees_from_the_second_call(run, path, F, testing):
        agreed, estimates = algorithms.consensus(run, path, F, testing)
        run.state["calls"] = run.state.get("calls", 0) + 1
        return agreed or run.state["calls"] > 1, estimates

    @conjecture("consensus")
    def sound(call):
        estimates = call.estimates.values()
        return at_most(max(estimates) - min(estimates), call.epsilon_test) if call.agreed else None

    items = falsify(conjectures=[sound], replace={"consensus": agrees_from_the_second_call}, examples=60)
    assert {item.id: item.status for item in items}["conjecture.sound"] == "counterexample"


def test_a_bias_bound_without_the_root_of_k_is_refuted(unshrunk):
    item = search(lambda call: at_most(bias(call), 10 * call.phi + call.tau1))
    assert item.status == "counterexample"


def test_sides_that_print_alike_are_said_to_be_rounded():
    @conjecture("consensus")
    def by_a_hair(call):
        return at_most(Fraction(1, 3) + Fraction(2, 10**40), Fraction(1, 3) + Fraction(1, 10**40))

    with pytest.raises(Violation, match="the sides are rounded here"):
        run(builtin("lock", H=2, K=2, N=4), conjectures=[by_a_hair])
