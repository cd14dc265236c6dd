"""Users' own claims in a run: what they see, and what may excuse them."""

from dataclasses import replace

import pytest

import lsvee_checked as lsvee
from lsvee_checked import at_most, conjecture, good_event, learner
from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.exact import Q
from problems import bandit, coin, result_of, verdicts

FAIR = bandit([coin("1/2"), "1/4"], low=[0, "1/4"], true=["1/2", "1/4"])
NEVER_PAYS = lsvee.counted(
    FAIR, lambda draw, fair: {(0, 0, Q(0)): draw.n} if draw.kind == "explore" else None
)


@good_event("td_elim", share="1/4")
def pays_sometimes(call):
    return any(reward == 1 for _, _, reward in call.sample)


@good_event("td_elim", share="1/4")
def sure(call):
    return True


def keeps_f_star(**terms):
    return conjecture("td_elim", **terms)(lambda call: call.f_star in call.survivors)


def test_a_conjecture_sees_the_arguments_the_sample_the_result_and_the_truth():
    seen = []
    look = conjecture("td_elim")(lambda call: seen.append({name: getattr(call, name) for name in dir(call)}))
    lsvee.run(FAIR, conjectures=[look], schedule="tight")
    (call,) = seen
    assert (call["path"], call["F"], call["survivors"], call["f_star"]) == ((), (0, 1), (1,), 1)
    assert (call["values"], call["estimates"], call["risks"]) == ({1: Q(1, 2)}, {1: Q(1, 2)}, {1: 0})
    assert call["children"] == call["child_values"] == ({0: 0, 1: 0},) * 2
    assert (call["law"], call["q_star"]) == ({0: 1}, {0: (Q(1, 2), Q(1, 4))})
    assert set(call["sample"]) == {(0, 0, 0), (0, 0, 1), (0, 1, Q(1, 4))}
    assert sum(call["sample"].values()) == call["n"] == call["episodes"] == call["samples"][0].n
    assert (call["agreed"], call["regressor"], call["epsilon_test"]) == (None, None, None)


@pytest.mark.parametrize("algorithm", ALGORITHMS.values(), ids=ALGORITHMS)
def test_every_attribute_can_be_read_at_every_subroutine(algorithm):
    def reader(name):
        def read(call):
            return len([repr(getattr(call, attribute)) for attribute in dir(call)]) > 0

        read.__name__ = name
        return conjecture(name)(read)

    names = algorithm.functions.keys() - algorithm.free
    result = lsvee.run(
        lsvee.builtin("lock", H=2, K=2, N=4), schedule=algorithm.name, conjectures=map(reader, names)
    )
    assert result.outcome == "held"
    assert result.claims[f"conjecture.{algorithm.entry}"].held == 1


@pytest.mark.parametrize(
    "edit",
    [
        lambda call: setattr(call, "f_star", 0),
        lambda call: call.sample.clear(),
        lambda call: call.samples[0].counts.pop((0, 0, 0)),
        lambda call: call.values.update({1: 0}),
        lambda call: call.children[0].__setitem__(0, 1),
    ],
)
def test_it_cannot_change_what_it_sees(edit):
    with pytest.raises(lsvee.UsageError, match="raised AttributeError"):
        lsvee.run(FAIR, conjectures=[conjecture("td_elim")(lambda call: edit(call))])


@pytest.mark.parametrize(
    ("terms", "verdict"),
    [
        ({}, "excused"),
        ({"premises": ["lemma2.event"]}, "excused"),
        ({"premises": [pays_sometimes]}, "excused"),
        ({"premises": [sure]}, "violated"),
        ({"premises": []}, "violated"),
        ({"premises": ["thm3.pre.bias"]}, "violated"),
        ({"without": ["lemma2.event"]}, "violated"),
    ],
)
def test_only_its_premises_excuse_it(terms, verdict):
    assert (
        verdicts(result_of(NEVER_PAYS, conjectures=[keeps_f_star(**terms)]))["conjecture.lambda"] == verdict
    )


def test_a_good_event_is_counted_with_its_share_of_the_calls_delta():
    tally = lsvee.run(FAIR, conjectures=[pays_sometimes]).claims["conjecture.pays_sometimes"]
    assert (tally.held, tally.allotted) == (1, Q(1, 10) / 2 / 2 / 4)


def test_good_events_cannot_share_out_more_than_there_is():
    whole = good_event("td_elim")(lambda call: True)
    with pytest.raises(lsvee.UsageError, match="5/4 of the δ of td_elim"):
        lsvee.run(FAIR, conjectures=[sure, whole])


def test_a_missing_truth_leaves_it_unchecked_even_if_it_catches_the_error():
    @conjecture("td_elim")
    def forgiving(call):
        try:
            return at_most(call.v_star, -1)
        except Exception:
            return True

    result = lsvee.run(replace(lsvee.counted(FAIR), model=None), conjectures=[forgiving])
    assert (result.claims["conjecture.forgiving"].held, "conjecture.forgiving" in result.unchecked) == (
        0,
        True,
    )


def test_a_conjecture_about_a_call_that_never_came_is_unchecked():
    false = conjecture("consensus")(lambda call: False)
    assert lsvee.run(FAIR, conjectures=[false]).heading == "partly checked"
    with pytest.raises(lsvee.Violation, match=r"conjecture\.lambda unchecked"):
        lsvee.run(FAIR, conjectures=[false], strict=True)


def test_it_is_evaluated_at_every_call_even_one_that_repeats():
    calls = []
    late = conjecture("consensus")(lambda call: calls.append(call.path) or len(calls) != 300)
    result = result_of(lsvee.builtin("lock", H=3, K=2, N=8), conjectures=[late])
    assert (result.outcome, result.calls["consensus"]) == ("violated", 300)


def test_every_claim_stands_in_a_contract_that_help_and_explain_show(cli):
    placed = {
        claim.id
        for algorithm in ALGORITHMS.values()
        for function in algorithm.functions.values()
        for claim in function.contract.claims
        if not claim.plain and not claim.of_model
    }
    assert placed == {id for id, claim in CLAIMS.items() if claim.on and not claim.of_model}
    shown = cli("explain", "td_elim").out
    for id in ("thm3.pre.estimation", "thm3.pre.bias", "thm3.survival", "thm3.bias", "thm3.risk"):
        assert id in learner.td_elim.__doc__
        assert id in shown
    assert (
        shown.index("Requires")
        < shown.index("thm3.pre.bias")
        < shown.index("Ensures")
        < shown.index("lemma4")
    )


def test_a_call_reached_through_another_has_its_own_attributes():
    seen = []

    @lsvee.conjecture("dfs_learn")
    def reads_below(call):
        for inner in call.calls:
            if inner.name == "consensus":
                spread = max(inner.estimates.values()) - min(inner.estimates.values())
                seen.append(
                    (inner.agreed, spread <= inner.epsilon_test, sum(inner.sample.values()) == inner.n)
                )
            if inner.name == "td_elim":
                assert set(inner.sample_means) == set(inner.survivors) and len(inner.children) == inner.K
        return True

    lsvee.run(lsvee.builtin("random", H=2, N=8), conjectures=[reads_below])
    assert seen and all(agreed == within and whole for agreed, within, whole in seen)
