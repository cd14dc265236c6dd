"""How the page is asked for and written, and what is kept to make it. No browser."""

import dataclasses
import json
import random
import tracemalloc
from fractions import Fraction

import pytest

import lsvee_checked as lsvee
from lsvee_checked.core.events import Trace
from lsvee_checked.core.scoreboard import Tally
from lsvee_checked.numerals import show
from lsvee_checked.reports.html import run_to_html
from lsvee_checked.reports.html.chart import linear
from lsvee_checked.reports.html.page import Notes
from lsvee_checked.reports.html.survivors import MAX_STEPS, History, draw_chart
from lsvee_checked.reports.text import label


def training(path, before, after, number=1):
    return Trace(number, None, "td_elim", path, None, 1, before, after, None, ())


def test_the_command_and_python_write_the_same_page(cli, tmp_path):
    plain = cli("run", "random", "--json")
    assert cli("run", "random", "--json", "--html", "command.html", "--trace", "calls.jsonl") == plain
    result = run_to_html(lsvee.builtin("random"), tmp_path / "python.html")
    assert (tmp_path / "command.html").read_bytes() == (tmp_path / "python.html").read_bytes()
    assert result.episodes == json.loads(plain.out)["episodes"]
    assert (tmp_path / "calls.jsonl").read_text().count('"td_elim"') == result.calls["td_elim"]


def test_python_raises_a_violation_after_writing(two_doors, tmp_path):
    def always(run, path, F, testing):
        return True, dict.fromkeys(F, 0)

    with pytest.raises(lsvee.Violation) as raised:
        run_to_html(two_doors, tmp_path / "r.html", replace={"consensus": always})
    assert f"<code>{raised.value.finding.claim}</code>, from" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["needle"], 3),
        (["lock", "--max-calls", 2], 4),
        (["lock", "--epsilon", 2], 2),
        (["lock", "--schedule", "adaptive", "--replace", "lsvee=lsvee_checked.learner:lsvee"], 2),
    ],
)
def test_a_run_with_no_result_leaves_the_old_page_and_says_so(cli, tmp_path, arguments, code):
    (tmp_path / "r.html").write_text("old")
    done = cli("run", *arguments, "--html", "r.html")
    assert done.code == code and "No page was written, so r.html is from an earlier run" in done.err
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("r.html", "old")]


@pytest.mark.parametrize("file", ["missing/r.html", "."])
def test_a_bad_file_is_refused_before_the_run(two_doors, tmp_path, file):
    calls = []
    with pytest.raises(lsvee.UsageError, match="cannot write"):
        run_to_html(two_doors, tmp_path / file, on_call=calls.append)
    assert not calls


@pytest.mark.parametrize("more", [["--html", "./p.json"], ["--html", "out", "--trace", "out"]])
def test_the_page_replaces_no_other_file_of_the_command(cli, tmp_path, two_doors_file, more):
    (tmp_path / "p.json").write_bytes(two_doors_file.read_bytes())
    done = cli("run", "p.json", *more)
    assert (done.code, "named twice" in done.err) == (2, True)
    assert (tmp_path / "p.json").read_bytes() == two_doors_file.read_bytes()


def test_memory_stops_growing():
    """Even if every call is at a new path and changes the survivors."""
    notes, rng, used = Notes(), random.Random(0), []
    tracemalloc.start()
    for _ in range(2):
        for i in range(20_000):
            call = training(tuple(rng.randbytes(6)), 9, 1 + i % 2, notes.history.calls + 1)
            notes.add(call, i)
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[1] < 1.05 * used[0] < 10_000_000
    assert sum(node.calls.total() for node in notes.tree.nodes) + notes.tree.uncounted == 40_000


def test_a_long_history_keeps_true_steps_and_the_largest_eliminations():
    history, left, truth = History(), 10**6, {}
    for number in range(1, 10_001):
        removed = 1000 if number % 1250 == 0 else 1
        history.add(training((), left, left - removed, number), number)
        truth[number] = left = left - removed
    assert MAX_STEPS / 4 < len(history.steps) <= MAX_STEPS
    assert history.steps == sorted(history.steps)
    assert {call: left for call, _, left in history.steps}.items() <= truth.items()
    assert history.steps[-1] == (10_000, 10_000, left)
    assert {call.number for call in history.largest} > set(range(1250, 10_001, 1250))


@pytest.mark.parametrize(
    ("N", "left", "y"),
    [(8, 2, 750), (256, 16, 500), (256, 1, 1000), (256, 0, 1000), (10**400, 10**100, 750)],
    ids=lambda n: str(n)[:5],
)
def test_the_chart_puts_a_step_on_its_scale(N, left, y):
    history = History()
    for number, (before, after) in enumerate([(N, N), (N, left), (left, left), (left, left)], 1):
        history.add(training((), before, after, number), 0)
    chart = draw_chart(history, N, linear("call", 0, 4), by_episodes=False)
    assert chart.path(chart.lines[0]) == f"M0 0H500V{y}H1000"
    assert chart.x.ticks["2"] == 0.5
    assert chart.y.ticks[{0: "1", 10**100: "1e100"}.get(left, str(left))] == pytest.approx(1 - y / 1000)


@pytest.mark.parametrize(
    ("counts", "word"),
    [
        ({"held": 2, "vacuous": 1}, "held"),
        ({"held": 2, "vacuous": 2}, "vacuous"),
        ({"held": 9, "unchecked": 1}, "unchecked"),
        ({"held": 9, "unchecked": 1, "excused": 1}, "excused"),
        ({"held": 9, "excused": 1, "violated": 1}, "violated"),
        ({}, None),
    ],
)
def test_a_claim_is_labelled_by_its_worst_verdict(counts, word):
    assert label(Tally(**counts)) == word


def test_the_plain_repr_is_short_and_owns_up(two_doors):
    result = lsvee.run(two_doors)
    assert repr(result) == f"<Result held: 'true', value 17/20 of 17/20, ≈{result.episodes:.4g} episodes>"
    assert len(repr(dataclasses.replace(result, regressor="x" * 10_000))) < 120
    blind = lsvee.run(dataclasses.replace(lsvee.counted(two_doors), model=None))
    assert repr(blind).startswith(
        f"<Result partly checked, {len(blind.unchecked)} claims unchecked: 'true', ≈"
    )


def test_rounding_is_marked():
    values = [Fraction(1, 3), Fraction(10**9, 3), 10**400, -(10**400)]
    assert [show(value, 4) for value in values] == ["1/3", "≈3.333e+08", "≈∞", "≈-∞"]
