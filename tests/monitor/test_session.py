"""Subroutines called alone or replaced, and what the verdicts mean."""

import shlex
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import pytest

import lsvee_checked as lsvee
from lsvee_checked import learner
from lsvee_checked.core.judge import Judge
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.tight import Tight
from problems import bandit, corridor, result_of, verdicts

LOCK = lsvee.builtin("lock", H=3, K=2, N=8)
SWAPPED = bandit([0, 1], swapped=[1, 0], true=[0, 1])


def test_each_subroutine_runs_alone_under_its_contracts(two_doors):
    session = lsvee.Session(two_doors)
    assert not session.consensus([0]).agreed
    assert session.td_elim([0]).survivors == (1,)
    survivors, estimates = session.dfs_learn()
    assert session.explore_on_demand(estimates[1], survivors).regressor == 1
    result = session.result()
    assert result.outcome == "held"
    assert all(result.claims[id].held for id in ("thm4.complete", "thm3.bias", "thm5.calls", "lemma6"))


def test_a_callers_own_precondition_is_excused_and_excuses_nothing_later():
    def td_elim(run, path, F, children, training):
        return F[:1], learner.td_elim(run, path, F[:1], children, training).estimates

    session = lsvee.Session(SWAPPED, replace={"td_elim": td_elim}, theorems_only=True)
    session.td_elim(F=[0])
    assert verdicts(session.result())["thm3.pre.alive"] == "excused"
    with pytest.raises(lsvee.Violation):
        session.td_elim()


@pytest.mark.parametrize("schedule", ["paper", "tight", "adaptive"])
@pytest.mark.parametrize("call", [lambda s, F: s.lsvee(F), lambda s, F: s.explore_on_demand("9/10", F)])
def test_leaving_out_f_star_is_the_callers_fault(schedule, call):
    session = lsvee.Session(LOCK, schedule=schedule, epsilon=0.5)
    with suppress(lsvee.Stopped):
        call(session, range(7))
    assert session.result().outcome == "excused"
    assert session.result().findings[0][:3] == ("thm3.pre.alive", "excused", 1)


def test_a_run_cut_short_meets_no_bound_on_its_length():
    def script(draw, fair):
        return {"observe": {1: draw.n}, "explore": {(1, 1, 0): draw.n}}.get(draw.kind)

    twins = corridor([1, 0], true=[[0.5, 0.5], [1, 0], [0, 0]], twin=[[0.5, 0.5], [0, 0], [1, 0]])
    result = lsvee.run(lsvee.counted(twins, script))
    assert result.stopped == "dfs_learn needed more than the 2 calls that the proof allows"
    assert (result.claims["thm1.episodes"].held, result.claims["thm1.episodes"].unchecked) == (0, 1)


def test_a_slip_in_the_learners_schedule_is_a_departure_from_the_monitors(monkeypatch):
    attempts = Tight.attempts
    monkeypatch.setattr(Tight, "attempts", lambda *arguments: attempts(*arguments) - 1)
    assert result_of(LOCK, schedule="tight").failure.claim == "explore_on_demand.steps"


def test_an_untrained_root_is_the_callers_fault():
    session = lsvee.Session(SWAPPED)
    with pytest.raises(lsvee.Stopped):
        session.explore_on_demand(1)
    assert session.result().findings[0][:2] == ("thm6.pre", "excused")


def test_a_violation_names_the_claim_the_place_both_sides_and_the_replay(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from lsvee_checked import learner\n"
        "def deep(run, path, F, testing):\n"
        "    agreed, estimates = learner.consensus(run, path, F, testing)\n"
        "    return agreed, {f: v / len(path) for f, v in estimates.items()}\n"
    )
    first = cli("run", "lock:H=3,K=2,N=8", "--seed", 5, "--replace", "consensus=mine.py:deep")
    assert first.code == 1
    assert "consensus.estimates violated in consensus" in first.err
    assert "at path ['" in first.err
    assert "': needs 9/20 = 9/10" in first.err
    assert cli(*shlex.split(first.err.partition("Replay: lsvee ")[2])) == first


def test_bad_luck_does_not_excuse_a_wrong_estimator():
    def td_elim(run, path, F, children, training):
        return learner.td_elim(run, path, F, children, training).survivors, dict.fromkeys(F, 0)

    assert (
        verdicts(result_of(SWAPPED, sample_scale="1e-9", replace={"td_elim": td_elim}))["td_elim.estimates"]
        == "violated"
    )


def test_a_subroutine_cannot_swallow_a_violation():
    def dfs_learn(run, path, F, epsilon, delta):
        try:
            return learner.dfs_learn(run, path, F, epsilon / 2, delta)
        except Exception:
            return F, dict.fromkeys(F, 0)

    assert result_of(LOCK, replace={"dfs_learn": dfs_learn}).failure[:2] == ("dfs_learn.steps", "violated")


def test_a_subroutine_cannot_doctor_the_sample():
    def td_elim(run, path, F, children, training):
        sample = run.explore(path, training.n, [1, 1])
        sample.clear()
        return F, dict.fromkeys(F, 1)

    assert result_of(SWAPPED, replace={"td_elim": td_elim}).failure[:2] == ("td_elim.survivors", "violated")


def test_a_bug_in_a_late_repeated_call_is_caught():
    def consensus(run, path, F, testing):
        agreed, estimates = learner.consensus(run, path, F, testing)
        run.state["calls"] = run.state.get("calls", 0) + 1
        return agreed and run.state["calls"] != 500, estimates

    result = result_of(LOCK, replace={"consensus": consensus})
    assert verdicts(result) == {"consensus.decision": "violated", "thm4.complete": "violated"}
    assert result.calls["consensus"] == 500


@pytest.mark.parametrize("options", [{}, {"sample_scale": "1e-8"}, {"theorems_only": True}])
def test_reusing_verdicts_changes_no_count(options, monkeypatch):
    evaluate = Judge.evaluate
    reused = lsvee.run(LOCK, epsilon=0.5, **options).to_dict()
    monkeypatch.setattr(
        Judge, "evaluate", lambda judge, claims, view, key: evaluate(judge, claims, view, None)
    )
    assert lsvee.run(LOCK, epsilon=0.5, **options).to_dict() == reused


def test_every_call_gets_its_claims():
    result = lsvee.run(LOCK, epsilon=0.5)
    for id in ("td_elim.survivors", "lemma1.mean", "thm3.bias", "thm5.calls", "dfs_learn.steps"):
        assert result.claims[id].held == result.calls["td_elim"] > 100
    assert result.claims["thm4.sound"].held == result.calls["consensus"]
    assert result.claims["lemma8"].held == result.iterations


@pytest.mark.parametrize("schedule", ["paper", "tight", "adaptive"])
def test_without_a_model_the_same_claims_are_counted_and_none_that_needs_it_is_held(schedule):
    seen = lsvee.run(LOCK, epsilon=0.5, schedule=schedule)
    blind = lsvee.run(replace(lsvee.counted(LOCK), model=None), epsilon=0.5, schedule=schedule)
    assert (blind.optimal_value, blind.epsilon_optimal) == (None, None)
    for id, tally in blind.claims.items():
        assert tally.held + tally.unchecked == seen.claims[id].held, id
    for id in ("thm1.optimal", "thm4.estimation", "assumption.realizable"):
        assert (blind.claims[id].held, id in blind.unchecked) == (0, True)
    assert blind.claims["td_elim.survivors"].held


def test_a_variant_may_return_plain_floats_and_lists():
    def td_elim(run, path, F, children, training):
        survivors, estimates = learner.td_elim(run, path, F, children, training)
        return list(survivors), {f: float(value) for f, value in estimates.items()}

    assert lsvee.run(LOCK, epsilon=0.5, replace={"td_elim": td_elim}).outcome == "held"


def test_contracts_stay_on_under_python_dash_o():
    code = "import lsvee_checked as l; l.run(l.builtin('lock'), constants={'n_train': 240})"
    finished = subprocess.run([sys.executable, "-OO", "-c", code], capture_output=True, text=True)
    assert "Violation: thm5.episodes violated" in finished.stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lsvee.run("lock"), "expected a problem"),
        (lambda: lsvee.run(LOCK, epsilom=0.1), "no option 'epsilom'"),
        (lambda: lsvee.run(LOCK, replace={"td_elim": lambda run: 0}), "must be a function of"),
        (lambda: lsvee.run(LOCK, replace={"consensus": lambda *_: None}), "consensus must return"),
        (lambda: lsvee.Session(LOCK).consensus([0, 0, 0]), "names no state"),
        (lambda: lsvee.Session(LOCK).consensus([0], F=[8]), "distinct regressors from 0 to 7"),
        (lambda: lsvee.Session(LOCK).td_elim([0]), "needs its children's estimates"),
        (lambda: lsvee.Session(LOCK).td_elim([0], children=[{0: Q(0)}] * 2), "for regressor 1"),
    ],
)
def test_a_mistake_gets_a_message(call, message):
    with pytest.raises(lsvee.UsageError, match=message):
        call()
