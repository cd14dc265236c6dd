"""Stepping through runs, names in a session, and drawings of problems."""

import copy
import gc
import io
import pickle
import re
import subprocess
import sys
import weakref
from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import lsvee_checked as lsvee
from lsvee_checked.runs.algorithms import ALGORITHMS

HOSTILE = "<b>$x$\x1b[2J"


@lsvee.conjecture("td_elim")
def nobody_goes(call):
    return lsvee.at_most(2, len(call.values))


@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_stepped_run_is_the_real_run_and_every_call_prints(name, two_doors):
    heard, session = [], lsvee.Session(two_doors, algorithm=name)
    whole = lsvee.run(two_doors, algorithm=name, on_call=heard.append)
    steps = list(session.steps())
    assert session.result().to_dict() == whole.to_dict()
    assert [(step.number, step.name) for step in steps] == [(c.number, c.subroutine) for c in heard]
    for id, tally in whole.claims.items():
        held = [step.claims[id].held for step in steps if id in step.claims]
        assert sum(held) == tally.held or id.startswith("assumption.")
    for step in {step.name: step for step in steps}.values():
        assert "mpq" not in f"{step}{step._repr_html_()}{step.arguments}{step.regressors}"


@pytest.mark.parametrize(
    ("problem", "schedule"),
    [("product-lock", "tight"), ("product-lock", "betting"), ("bit-lock", "adaptive")],
)
def test_products_and_runs_without_a_model_print(problem, schedule):
    task = lsvee.builtin(problem, H=20 if schedule == "tight" else 2)
    steps = lsvee.Session(task, schedule=schedule).steps()
    seen = {step.name: step for step, _ in zip(steps, range(60), strict=False)}
    assert len(seen) > 1 and all("Claims" in str(step) for step in seen.values())


def test_the_run_waits_between_steps(two_doors):
    draws = []
    session = lsvee.Session(lsvee.counted(two_doors, lambda draw, fair: draws.append(draw.kind)))
    steps = session.steps()
    assert draws == [] and next(steps).name == "consensus" and draws == ["observe"]
    with pytest.raises(lsvee.UsageError, match="middle of a run"):
        session.consensus()
    assert next(steps).name == "td_elim" and draws == ["observe", "explore"]
    steps.close()
    assert not session.consensus(["left"]).agreed and len(draws) == 3


def test_td_elim_shows_the_risks_of_its_sample(two_doors):
    (step,) = lsvee.Session(two_doors).steps("td_elim", ["left"])
    (sample,) = step.samples
    for f, name in enumerate(two_doors.regressors):
        loss = sum(n * (two_doors.table[x][f][a] - r) ** 2 for (x, a, r), n in sample.counts.items())
        row = step.regressors[name]
        assert row["TD risk"] == loss / sample.n
        assert row["fate"] == ("kept" if row["above least"] <= row["margin"] else "eliminated")
    assert step.regressors["decoy"]["fate"] == "eliminated"


def test_the_call_that_breaks_a_claim_is_shown_before_the_run_stops(two_doors):
    shown = []
    with pytest.raises(lsvee.Violation):
        for step in lsvee.Session(two_doors, conjectures=[nobody_goes]).steps():
            shown.append(" ".join(str(step).split()))
    assert "conjecture.nobody_goes violated needs 2 ≤ 1" in shown[1]
    assert "none: a claim stopped the run" in shown[-1]


def test_abandoned_runs_leave_nothing_behind(two_doors, tmp_path):
    limit, ended = sys.getrecursionlimit(), []

    def stubborn(run, F, epsilon, delta):
        try:
            while True:
                play(run)
        finally:
            ended.append(True)

    @lsvee.contract()
    def play(run):
        return run.rollout(0, 1).total

    sessions = [
        lsvee.Session(two_doors, transcript=tmp_path / "transcript.jsonl"),
        lsvee.Session(two_doors, algorithm=stubborn),
    ]
    paused = [session.steps() for session in sessions]
    assert [next(steps).name for steps in paused] == ["consensus", "play"]
    assert lsvee.run(two_doors).outcome == "held"
    references = list(map(weakref.ref, sessions))
    del sessions, paused[0], paused
    gc.collect()
    assert ended and [reference() for reference in references] == [None, None]
    assert sys.getrecursionlimit() == limit and not list(tmp_path.iterdir())


def test_python_exits_quietly_with_a_run_paused():
    code = "import lsvee_checked as l; steps = l.Session(l.builtin('lock')).steps(); next(steps)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_session_takes_names_and_returns_values_that_print(two_doors):
    session = lsvee.Session(two_doors)
    by_name = session.td_elim(["left"], ["decoy", "true"])
    assert by_name == lsvee.Session(two_doors).td_elim([0], [0, 1]) == copy.deepcopy(by_name)
    estimate = by_name.estimates["true"]
    assert estimate == by_name.estimates[1] and estimate - lsvee.Q(17, 20) < lsvee.sqrt(2) / 1000
    assert estimate < lsvee.sqrt(2) and pickle.loads(pickle.dumps(estimate)) == estimate
    assert repr(estimate).startswith("≈0.85") and repr(by_name.estimates) == f"{{'true': {estimate!r}}}"
    assert "margin" in repr(by_name) and "mpq" not in repr(by_name)
    children = {"left": by_name.estimates, "right": {"true": Fraction(1, 5)}}
    assert session.td_elim([], "true", children).survivors == (1,)
    assert session.lsvee(["true"]).regressor == 1
    with pytest.raises(lsvee.UsageError, match="no action 'up'; there are 'left', 'right'"):
        session.consensus(["up"])
    with pytest.raises(lsvee.UsageError, match="no regressor 'false'"):
        session.consensus(F=["false"])


def test_names_serve_products_and_other_algorithms(two_doors):
    problem = lsvee.builtin("product-lock", H=3)
    name = problem.regressors[7]
    assert list(lsvee.Session(problem).consensus(F=[name]).estimates) == [7]
    with pytest.raises(lsvee.UsageError, match="a factor of each level"):
        lsvee.Session(problem).consensus(F=[name[:-1]])
    tenth = lsvee.Q(1, 10)
    errors = lsvee.Session(two_doors, algorithm="olive").estimate_errors(["true"], "decoy", 0, tenth, tenth)
    assert list(errors) == [1] and "{'true': " in repr(errors)


def test_names_stay_text(two_doors):
    problem = replace(two_doors, actions=(HOSTILE, "right"), regressors=(HOSTILE, "true"))
    step = lsvee.Session(problem).td_elim([HOSTILE])
    picture = problem._repr_mimebundle_()["image/svg+xml"]
    assert "\x1b" not in f"{step!r}{picture}" and "<b>$" not in step._repr_html_() + picture
    assert "<b>$x$" in "".join(ElementTree.fromstring(picture).itertext())


@pytest.mark.parametrize(
    ("typed", "calls", "ending"), [("\nq\n", 2, "Left"), ("", 1, "Left"), ("c\n", 1, "held")]
)
def test_a_terminal_waits_after_each_call(typed, calls, ending, cli, two_doors_file, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    for stream in sys.stdin, sys.stdout:
        monkeypatch.setattr(stream, "isatty", lambda: True)
    code, out, _ = cli("step", two_doors_file)
    assert code == 0 and out.count("Arguments") == calls and ending in out


def test_the_command_refuses_an_unknown_subroutine(cli):
    code, _, err = cli("step", "lock", "--only", "td-elim")
    assert code == 2 and "td_elim" in err


def test_a_picture_has_the_states_moves_and_q_star(cli, two_doors_file, tmp_path):
    for _ in range(2):
        assert cli("problems", two_doors_file, "--draw", "-o", "doors.svg").code == 0
    picture = ElementTree.parse(tmp_path / "doors.svg")
    moves = [path[0].text for path in picture.iterfind("{*}path")]
    words = " ".join(text[0].text for text in picture.iterfind("{*}text"))
    assert moves == ["left: vault", "right: cellar"] and "lit 0.5 0.85 0.3 vault V* = 0.85" in words


def test_a_large_problem_says_that_it_is_too_large(cli, monkeypatch):
    monkeypatch.setattr("lsvee_checked.reports.drawing.Truth", None)  # it must not work out Q*
    assert (
        "too large to draw: it has 59 states" in lsvee.builtin("lock", H=30)._repr_mimebundle_()["text/plain"]
    )
    assert cli("problems", "lock:H=30", "--draw").code == 2


@pytest.mark.parametrize("name", ["betting", "race"])
def test_bets_and_accounts_print_as_the_numbers_that_they_stand_for(name, two_doors):
    shown = "\n".join(map(str, lsvee.Session(two_doors, algorithm=name, epsilon=0.3).steps()))
    assert "on a stake of" in shown and "None" not in shown
    assert not re.search(r"(?<![.\d])\d{8}|\d,\d{3},\d{3}", shown)
