from itertools import count

import pytest

from lsvee_checked import UsageError
from lsvee_checked.verification.falsify import at_most, conjecture, falsify, sqrt


def bias(call):
    return max(call.values.values()) - min(call.values.values())


def search(function, subroutine="td_elim", examples=None, **terms):
    (item,) = falsify(conjectures=[conjecture(subroutine, **terms)(function)], examples=examples)
    return item


def test_the_bias_bound_without_tau1_has_a_smallest_counterexample():
    item = search(lambda call: at_most(bias(call), 8 * call.phi * sqrt(call.K) + 2 * call.phi))
    assert (item.id, item.status) == ("conjecture.lambda", "counterexample")
    assert "H = 2, K = 1, M = 1, N = 2" in item.detail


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


calls = count()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda call: "true", "must return at_most"),
        (lambda call: at_most(bias(call), call.K**0.5), "compares a rounded number"),
        (lambda call: at_most(bias(call), 0.5 * call.phi), "compares a rounded number"),
        (lambda call: call.tau2, r"test_conjectures.py', line \d+, .*AttributeError"),
        (lambda call: next(calls) > 0, "the same case gave two results"),
        (lambda: True, "function of one argument"),
    ],
)
def test_a_mistake_in_a_conjecture_is_named(function, message):
    with pytest.raises(UsageError, match=message):
        search(function, "consensus")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: conjecture(bias), "is about one of"),
        (lambda: conjecture("td_elim", schedule="loose"), "no schedule"),
        (lambda: conjecture("td_elim", without=["thm3.bias"]), "is not a premise"),
        (lambda: falsify(conjectures=[bias]), "'bias' is not a conjecture"),
        (lambda: falsify(bias), "an id is text"),
    ],
)
def test_a_mistake_around_a_conjecture_is_named(call, message):
    with pytest.raises(UsageError, match=message):
        call()
