"""A false statement, or a bug that changes a result, never ends in a clean verdict."""

import contextlib
import functools
import json
import shlex
import sys
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsvee_checked as lsvee
from lsvee_checked import at_most, learner
from lsvee_contracts.exact import Q
from problems import bandit, corridor, result_of, verdicts

RANDOM = lsvee.builtin("random")
LOCK = lsvee.builtin("lock", H=3, K=2, N=8)
SWAPPED = bandit([0, 1], swapped=[1, 0], true=[0, 1])

# Statements


def _expressions(children):
    pairs = st.tuples(children, children)
    forms = "({} and {})", "({} or {})", "all([{}, {}])", "any(c for c in ({}, {}))", "({} if {} else C(0))"
    forms += "({} == {})", "({} != {})", "({} in [{}])"
    binary = st.builds(lambda form, pair: form.format(*pair), st.sampled_from(forms), pairs)
    return binary | children.map("(not {})".format)


@settings(max_examples=150)
@given(
    st.lists(st.recursive(st.sampled_from(["C(0)", "C(1)"]), _expressions), min_size=1, max_size=3), st.data()
)
def test_checks_combine_as_their_truth_values_do(parts, data):
    container = data.draw(st.sampled_from([list, tuple, iter, lambda checks: [[check] for check in checks]]))

    @lsvee.conjecture("td_elim")
    def combined(call):
        return container([eval(part, {"C": lambda true: at_most(1, true)}) for part in parts])

    true = all(eval(part, {"C": bool}) for part in parts)
    outcome = result_of(SWAPPED, conjectures=[combined], schedule="tight").outcome
    assert outcome == ("held" if true else "violated")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda: "false", "must return"),
        (lambda: (False, "why"), "must return"),
        (lambda: {0: False}, "must return"),
        (lambda: 0, "must return"),
        (lambda: at_most(0.3, 0.1 + 0.2), "rounded number"),
        (lambda: not at_most(Q(3, 10), 0.3), "rounded number"),
        (lambda: at_most(lsvee.sqrt(2) / 3, (1 / 3) * lsvee.sqrt(2)), "rounded number"),
        (lambda: at_most(1 / lsvee.sqrt(3), lsvee.sqrt(1 / 3)), "rounded number"),
        (lambda: at_most(-lsvee.log(3), lsvee.log(1 / 3)), "rounded number"),
        (lambda: sys.exit(0), "raised SystemExit"),
        (lambda: (sys.exit(0) for _ in "x"), "raised SystemExit"),
        (lambda: (_ for _ in "x").throw(GeneratorExit), "raised GeneratorExit"),
        (lambda: (_ for _ in "x").throw(lsvee.Stopped("dfs_learn", 1, (0,))), "conjecture.odd"),
    ],
)
def test_an_answer_that_is_no_verdict_is_refused(answer, message):
    @lsvee.conjecture("lsvee")
    def odd(call):
        return answer()

    with pytest.raises(lsvee.UsageError, match=message):
        lsvee.run(SWAPPED, conjectures=[odd])


def _forgets_to_yield(C):
    first = C(1)
    C(0)
    yield first


def _outcome(statement):
    claim = lsvee.conjecture("td_elim")(lambda call: statement(lambda true: at_most(1, true)))
    return result_of(SWAPPED, conjectures=[claim]).outcome


@pytest.mark.parametrize(
    "statement",
    [
        lambda C: all([C(1), C(0)] for _ in "ab"),
        lambda C: all([C(1), [C(0)]]),
        lambda C: all([C(0) for _ in "ab" if C(1)] for _ in "ab"),
        lambda C: [C(0)] and C(1),
        lambda C: (C(0), None)[1],
        _forgets_to_yield,
    ],
)
def test_a_false_check_that_nothing_reads_is_refused(statement):
    with pytest.raises(lsvee.UsageError, match="never used it"):
        _outcome(statement)


@pytest.mark.parametrize(
    "statement",
    [
        lambda C: any([C(0), C(1), C(0)]),
        lambda C: all(any([C(1), C(0)]) for _ in "ab"),
        lambda C: not all([C(1), C(0), C(0)]),
        lambda C: (lambda a, b: a or b)(C(1), C(0)),
        lambda C: not C(0).holds,
    ],
)
def test_a_false_check_may_be_one_of_several_alternatives(statement):
    assert _outcome(statement) == "held"


@pytest.mark.parametrize("schedule", ["adaptive", "betting"])
def test_a_conjecture_about_lsvee_is_about_the_whole_run_of_any_schedule(schedule):
    false = lsvee.conjecture("lsvee", schedule=schedule)(lambda call: call.episodes == 0)
    assert result_of(SWAPPED, conjectures=[false], schedule=schedule).outcome == "violated"


@pytest.mark.parametrize(("answer", "outcome"), [(np.True_, "held"), (np.array([True, False]), "violated")])
def test_numpy_truth_values_count(answer, outcome):
    statement = lsvee.conjecture("td_elim")(lambda call: answer)
    assert result_of(SWAPPED, conjectures=statement, force=np.True_, replace=None).outcome == outcome


# Ways out of a replacement


def test_a_replacement_that_never_runs_is_an_error():
    with pytest.raises(lsvee.UsageError, match="replacement for lsvee was never called"):
        lsvee.run(RANDOM, schedule="adaptive", replace={"lsvee": learner.lsvee})


@pytest.mark.parametrize("escape", [SystemExit(0), GeneratorExit(), BaseException()])
def test_leaving_a_replacement_is_an_error(escape):
    def consensus(run, path, F, testing):
        raise escape

    with pytest.raises(lsvee.UsageError, match="consensus raised"):
        lsvee.run(RANDOM, replace={"consensus": consensus})


def test_a_replacement_cannot_pass_for_a_capped_loop():
    def td_elim(run, path, F, children, training):
        raise lsvee.Stopped("dfs_learn", 1, F)

    with pytest.raises(lsvee.UsageError, match="no loop had reached its cap"):
        lsvee.run(RANDOM, replace={"td_elim": td_elim})


def test_catching_everything_does_not_hide_a_violation(two_doors):
    def swallows(run, F, epsilon, delta):
        try:
            return learner.lsvee(run, F, epsilon, delta)
        except BaseException:
            return F[-1], F

    with pytest.raises(lsvee.Violation):
        lsvee.run(two_doors, theorems_only=True, constants={"phi": "1e-3"}, replace={"lsvee": swallows})


def test_a_crash_in_any_callable_is_a_message(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import functools, operator\n"
        "def crash(by, run, path, F, testing): return 1 / by\n"
        "partial = functools.partial(crash, 0)\n"
        "class Object:\n"
        "    def __call__(self, *arguments): return [][0]\n"
        "instance = Object()\n"
    )
    for name, message in [
        ("mine.py:partial", "line 2, in crash"),
        ("mine.py:instance", "line 5, in __call__"),
        ("builtins:max", "must be a function of (run, path, F, testing)"),
        ("builtins:print", "must return (agreed, estimates)"),
    ]:
        code, _, err = cli("run", "random", "--replace", f"consensus={name}")
        assert (code, message in err) == (2, True), err


# What a call returned


def changing_td_elim(change):
    return {"td_elim": lambda run, path, *rest: change(path, *learner.td_elim(run, path, *rest))}


@pytest.mark.parametrize("form", [set, frozenset, list, iter, np.array, dict.fromkeys, lambda F: F[::-1]])
def test_any_collection_of_survivors_is_taken(form):
    replaced = changing_td_elim(lambda path, kept, estimates: iter((form(kept), estimates.items())))
    assert lsvee.run(RANDOM, replace=replaced, strict=True).outcome == "held"


def test_estimates_are_judged_as_returned():
    low = changing_td_elim(lambda path, kept, v: (kept, {f: v[f] - Q(not path, 100) for f in kept}))
    result = result_of(RANDOM, replace=low, theorems_only=True)
    assert verdicts(result)["thm3.estimation"] == "violated"
    assert result.claims["thm3.estimation"].share > 1000


def test_a_result_that_changes_after_it_is_read_is_used_as_it_was_judged():
    handed = []

    def change(path, kept, estimates):
        for earlier in handed:
            earlier.update(dict.fromkeys(earlier, 0))
        handed.append(dict(estimates))
        return kept, handed[-1]

    assert lsvee.run(RANDOM, replace=changing_td_elim(change)).survivors == lsvee.run(RANDOM).survivors


def test_editing_the_paths_of_a_test_does_not_edit_the_evidence():
    def commonest_only(run, *arguments):
        def rollout(f, n, keep):
            episodes = run.rollout(f, n, keep)

            def paths():
                found = episodes.paths()
                found[:] = found[:1]
                return found

            return SimpleNamespace(total=episodes.total, paths=paths)

        stand_in = SimpleNamespace(
            rollout=rollout, dfs_learn=run.dfs_learn, schedule=run.schedule, shape=run.shape
        )
        return learner.explore_on_demand(stand_in, *arguments)

    failure = result_of(LOCK, replace={"explore_on_demand": commonest_only}).failure
    assert failure[:2] == ("explore_on_demand.steps", "violated")


def from_sample(run, F, sample, testing):
    n, at = sum(sample.values()), run.regressors.predict
    estimates = {f: sum(count * max(at(x)[f]) for x, count in sample.items()) / n for f in F}
    return max(estimates.values()) - min(estimates.values()) <= testing.epsilon_test, estimates


def test_a_tiny_sample_is_blamed_for_its_size_and_not_for_its_luck():
    tiny = {"consensus": lambda run, path, F, testing: from_sample(run, F, run.observe(path, 1), testing)}
    first = result_of(RANDOM, replace=tiny, theorems_only=True).findings[0]
    assert (first.claim, "does not pay for its δ" in first.witness) == ("delta.earned", True)
    with pytest.raises(lsvee.Violation, match="does not pay"):
        lsvee.run(RANDOM, replace=tiny, theorems_only=True, strict=True)


def test_a_sample_from_another_state_is_no_excuse():
    def at_the_root(run, path, F, testing):
        return from_sample(run, F, run.observe((), testing.n), testing)

    result = result_of(RANDOM, replace={"consensus": at_the_root}, theorems_only=True)
    assert verdicts(result)["thm4.estimation"] == "violated"


def test_a_replacement_may_keep_samples_for_one_run():
    def reuses(run, path, F, testing):
        if (path, testing.n) not in run.state:
            run.state[path, testing.n] = run.observe(path, testing.n)
        return from_sample(run, F, run.state[path, testing.n], testing)

    first, again = (
        lsvee.run(RANDOM, schedule="adaptive", theorems_only=True, replace={"consensus": reuses})
        for _ in "12"
    )
    assert first.epsilon_optimal
    assert first.to_dict() == again.to_dict()


CORRUPTIONS = {
    "consensus": [
        lambda r: (not r[0], r[1]),
        lambda r: (r[0], {f: v + Q(1, 10**25) for f, v in r[1].items()}),
        lambda r: (r[0], {}),
    ],
    "td_elim": [
        lambda r: (r[0][1:], r[1]),
        lambda r: ((*r[0], r[0][0]), r[1]),
        lambda r: (r[0], {f: v - Q(1, 10**25) for f, v in r[1].items()}),
    ],
    "explore_on_demand": [lambda r: (r[0] ^ 1, r[1]), lambda r: (r[0], r[1][:-1])],
}
CORRUPTIONS |= {"dfs_learn": CORRUPTIONS["td_elim"], "lsvee": CORRUPTIONS["explore_on_demand"]}


@settings(max_examples=120)
@given(st.sampled_from(sorted(CORRUPTIONS)), st.integers(0, 9), st.integers(0, 3), st.data())
def test_any_change_to_any_result_is_violated(name, seed, nth, data):
    """With a product class too, and in the nth call, which may repeat an earlier one."""
    corrupt, calls = data.draw(st.sampled_from(CORRUPTIONS[name])), Counter()
    small = lsvee.builtin("random", N=1, seed=seed)
    problem = data.draw(
        st.sampled_from([LOCK, *(lsvee.with_decoys(small, 3, product=p) for p in (False, True))])
    )

    def changed(run, *arguments):
        result = getattr(learner, name)(run, *arguments)
        calls[name] += 1
        return corrupt(result) if calls[name] == nth + 1 else result

    result = result_of(problem, replace={name: changed}, seed=seed, epsilon="1/2")
    assert result.outcome == ("violated" if calls[name] > nth else "held")


# What the paper leaves free


def test_actions_prefixes_and_policies_may_come_in_any_order():
    def last_action_first(run, path, F, epsilon, delta):
        plan, eta = run.schedule.search(epsilon, delta), run.shape.H - len(path)
        children = [run.zeros(F)] * run.shape.K
        for a in reversed(range(run.shape.K * (eta > 1))):
            agreed, children[a] = run.consensus((*path, a), F, plan.testing[eta - 1])
            if not agreed:
                F, children[a] = run.dfs_learn((*path, a), F, epsilon, delta)
        return run.td_elim(path, F, children, plan.training[eta])

    def longest_prefix_first(run, F, v_star, epsilon, delta):
        plan = run.schedule.exploring(epsilon, delta)
        while (
            abs((test := run.rollout(F[-2 % len(F)], plan.n1, plan.n2)).total / plan.n1 - v_star)
            > epsilon / 2
        ):
            for length in reversed(range(1, run.shape.H)):
                for path in test.paths():
                    F = run.dfs_learn(path[:length], F, epsilon, plan.search_delta).survivors
        return F[-2 % len(F)], F

    def from_the_last(run, F, epsilon, delta):
        F, estimates = run.dfs_learn((), F, epsilon, delta / 2)
        return run.explore_on_demand(F, estimates[F[-1]], epsilon, delta / 2)

    free = {"dfs_learn": last_action_first, "explore_on_demand": longest_prefix_first, "lsvee": from_the_last}
    assert lsvee.run(RANDOM, replace=free, strict=True).complete
    assert lsvee.run(LOCK, replace=free, strict=True, epsilon="1/2").iterations > 1


# Bounds, preconditions and strict


def test_no_constant_moves_the_bound_on_episodes():
    assert verdicts(result_of(SWAPPED, constants={"n1": "1e12"})) == {"thm1.episodes": "violated"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1, "0.1", 2), "delta must"),
        ((1, -1, "0.1"), "phi must"),
        (("0.1", "0.1", "0.1"), "epsilon_test ≥ 2"),
    ],
)
def test_parameters_outside_theorem_4_are_refused(arguments, message):
    with pytest.raises(lsvee.UsageError, match=message):
        lsvee.Session(LOCK).schedule.testing(*arguments)


def test_a_broken_precondition_is_announced_and_under_strict_raises_before_the_call():
    problem, wrong = corridor([1, 0], true=[["1/2", "1/2"], [1, 0], [0, 0]]), [{0: 1}, {0: 1}]
    with pytest.warns(lsvee.Notice, match=r"thm3\.pre\.estimation .* which your call broke"):
        lsvee.Session(problem).td_elim(children=wrong)
    with pytest.raises(lsvee.Violation, match="which your call broke") as raised:
        lsvee.Session(problem, strict=True).td_elim(children=wrong)
    assert (raised.value.result.episodes, raised.value.result.replay[:11]) == (0, "# in Python")


def test_a_precondition_broken_in_a_run_blames_the_caller():
    def dfs_learn(run, path, F, epsilon, delta):
        ones = [dict.fromkeys(F, 1)] * 2
        return run.td_elim(path, F, ones, run.schedule.search(epsilon, delta).training[1])

    with pytest.raises(lsvee.Violation, match="a precondition, which dfs_learn broke"):
        lsvee.run(SWAPPED, replace={"dfs_learn": dfs_learn}, theorems_only=True)


@pytest.mark.parametrize(
    ("flags", "heading", "complete"),
    [
        (["--sample-scale", "1/2"], "excused", True),
        (["--theorems-only"], "partly checked", False),
        (["--force", "--schedule", "tight", "--seed", "1"], "excused, partly checked", False),
    ],
)
def test_strict_fails_what_is_not_clean(cli, flags, heading, complete):
    problem = "needle" if "--force" in flags else "random"
    assert cli("run", problem, *flags).out.startswith(heading.partition(",")[0])
    lenient = cli("run", problem, *flags, "--json")
    assert (lenient.code, json.loads(lenient.out)["complete"]) == (0, complete)
    strict = cli("run", problem, *flags, "--strict")
    assert strict.code == 1
    assert cli(*shlex.split(strict.err.partition("Replay: lsvee ")[2])) == strict


def test_without_a_model_strict_fails_and_with_one_it_passes():
    assert lsvee.run(RANDOM, strict=True).complete
    with pytest.raises(lsvee.Violation, match="it needs an exact model"):
        lsvee.run(replace(lsvee.counted(RANDOM), model=None), strict=True)


def test_a_waiver_covers_only_the_replacement_and_only_the_pseudocode():
    def doubled(run, path, F, testing):
        return learner.consensus(run, path, F, replace(testing, n=2 * testing.n))

    result = lsvee.run(
        RANDOM, replace={"consensus": doubled}, waive=["consensus.sample", "delta.earned"], strict=True
    )
    assert (result.complete, result.heading) == (False, "partly checked")
    assert result.claims["delta.earned"].unchecked == result.calls["consensus"] > 0
    assert result.claims["delta.earned"].held > 0
    with pytest.raises(lsvee.UsageError, match=r"cannot waive 'thm4\.sound'"):
        lsvee.run(RANDOM, replace={"consensus": doubled}, waive="thm4.sound")


def test_no_replay_command_is_printed_for_code_that_it_could_not_find():
    agrees = functools.partial(lambda yes, *arguments: (yes, learner.consensus(*arguments)[1]), True)
    assert result_of(RANDOM, replace={"consensus": agrees}).replay.startswith("# in Python")


def _returns_false(call):
    yield True
    return at_most(call.phi, 0)


def _false_and_then_a_tie(call):
    yield False
    yield at_most(lsvee.log(4), 2 * lsvee.log(2))


@pytest.mark.parametrize("statement", [_returns_false, _false_and_then_a_tie])
def test_nothing_that_a_generator_says_is_lost(statement):
    with pytest.raises(lsvee.Violation):
        lsvee.run(RANDOM, conjectures=[lsvee.conjecture("consensus")(statement)])


def test_a_tie_that_cannot_be_settled_is_refused():
    tie = lsvee.conjecture("consensus")(lambda call: lsvee.log(4) < 2 * lsvee.log(2))
    with pytest.raises(lsvee.UsageError, match="written differently"):
        lsvee.run(RANDOM, conjectures=[tie])


def test_numpy_cannot_take_a_large_product_for_one_object():
    absent = lsvee.conjecture("td_elim")(lambda call: not np.isin(call.f_star, call.survivors))
    with pytest.raises(lsvee.UsageError, match="product"):
        lsvee.run(lsvee.builtin("product-lock", H=12, K=4), schedule="tight", conjectures=[absent])


@pytest.mark.parametrize("subroutine", ["td_elim", "consensus"])
def test_a_session_is_incomplete_if_a_conjecture_was_not_reached_or_crashed(subroutine):
    calls = iter([True])
    session = lsvee.Session(RANDOM, conjectures=[lsvee.conjecture(subroutine)(lambda call: next(calls))])
    session.consensus([0])
    with contextlib.suppress(lsvee.UsageError):
        session.consensus([0])
    assert session.result().unchecked == ("conjecture.lambda",)


def test_a_session_is_incomplete_until_a_replacement_is_called():
    session = lsvee.Session(RANDOM, replace={"td_elim": learner.td_elim}, strict=True)
    session.consensus([0])
    assert not session.result().complete
    session.td_elim([0, 0])
    assert session.result().complete


def test_the_summary_names_a_conjecture_that_claimed_nothing(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from lsvee_checked import *\n@conjecture('td_elim')\ndef silent(call):\n    return None\n"
        "@conjecture('td_elim')\ndef forgot(call):\n    at_most(0, 1)\n"
    )
    assert "conjecture.silent claimed nothing" in cli("run", "random", "--conjecture", "mine.py:silent").out
    refused = cli("run", "random", "--conjecture", "mine.py:forgot")
    assert (refused.code, "never used it" in refused.err) == (2, True)


def test_an_irrational_estimate_is_refused_by_name():
    def shifted(run, path, F, testing):
        return True, dict.fromkeys(F, testing.phi)

    with pytest.raises(lsvee.UsageError, match="must be rational"):
        lsvee.run(RANDOM, replace={"consensus": shifted})


def test_an_excuse_names_the_sample_that_gave_the_estimate():
    found = {finding.claim: finding for finding in lsvee.run(RANDOM, sample_scale="1e-9").findings}
    assert found["thm3.pre.estimation"].measured == found["thm3.estimation"].measured
    assert found["thm3.pre.estimation"].because == "thm3.estimation"
