"""What a reader sees, in headless Chromium."""

import dataclasses
import re
import shlex
from collections import Counter
from itertools import combinations

import pytest

import lsvee_checked as lsvee
from lsvee_checked.core.events import Trace
from lsvee_checked.reports.html.diagram import MAX_CARDS, MAX_LEVELS
from lsvee_checked.reports.html.page import Notes, render_page
from lsvee_contracts.catalogue import CLAIMS

MARKUP = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "</style></title><marquee>",
    "{{ 7*7 }} &amp; $x$ 漢字 שלום",
]
DROPS_THE_LAST = """
from lsvee_checked.learner.algorithms import td_elim as original

def td_elim(run, path, F, children, training):
    return original(run, path, F, children, training) if not path else (F[:1], {F[0]: 0})
"""


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def total(page, word):
    return sum(
        int(n.replace(",", "")) for n in re.findall(rf"{word} ([\d,]+)", " ".join(texts(page, ".card")))
    )


def badges(page):
    rows = page.eval_on_selector_all(
        ".claims tr[id]", "rows => rows.map(r => [r.id, r.querySelector('.badge').innerText])"
    )
    return dict(rows)


def assert_tidy(page):
    """Nothing runs off the page, no two cards overlap, and every link has somewhere to go."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    boxes = page.eval_on_selector_all(".card", "cards => cards.map(c => c.getBoundingClientRect().toJSON())")
    for a, b in combinations(boxes, 2):
        assert (
            a["right"] <= b["left"]
            or b["right"] <= a["left"]
            or a["bottom"] <= b["top"]
            or b["bottom"] <= a["top"]
        )
    links = page.eval_on_selector_all("[href^='#']", "links => links.map(a => a.getAttribute('href'))")
    assert set(links) <= set(page.eval_on_selector_all("[id]", "all => all.map(e => '#' + e.id)"))


def renamed(problem, name):
    return dataclasses.replace(
        problem,
        name=name(0),
        actions=tuple(map(name, range(len(problem.actions)))),
        regressors=tuple(map(name, range(len(problem.regressors)))),
        observations=tuple(map(name, range(len(problem.observations)))),
        states=tuple(state._replace(name=name(s)) for s, state in enumerate(problem.states)),
    )


def test_two_doors(report, two_doors):
    result, page = report(two_doors)
    assert page.inner_text("main").startswith("Held")
    assert "17/20" in page.inner_text(".facts")
    assert texts(page, ".card") == [
        "start → hall TD-ELIM 1× right → cellar",
        "left → vault disagreed 1× TD-ELIM 1× removed 1",
    ]
    assert result.replay == page.inner_text("#replay pre")
    assert_tidy(page)


def test_each_claim_has_its_statement_and_its_bound(report, two_doors):
    result, page = report(two_doors)
    assert badges(page).keys() == result.claims.keys()
    for id, statement in zip(badges(page), texts(page, ".claims tr[id] td:nth-child(2)"), strict=True):
        assert statement == re.sub(r"[_^]\{(.*?)\}|[_^]", r"\1", CLAIMS[id].statement)
    assert texts(page, "[id='thm1.optimal'] td")[2:] == ["held 1×", "measured 0 must be ≤ 1/10", "0%"]
    assert texts(page, "[id='thm5.calls'] td")[3:] == ["measured 2 must be ≤ 4", "50%"]
    filled, whole = (page.locator("[id='thm5.calls'] " + s).bounding_box() for s in (".bar span", ".bar"))
    assert filled["width"] == whole["width"] / 2
    assert texts(page, "[id='lemma9'] .badge") == ["vacuous"]  # no policy failed its test


@pytest.mark.parametrize("schedule", ["paper", "tight", "adaptive"])
def test_the_tree_agrees_with_the_calls(report, schedule):
    problem, calls = lsvee.builtin("lock", H=3, K=3, N=12), []
    result, page = report(problem, schedule=schedule, on_call=calls.append)
    trained = Counter(call.path for call in calls if call.subroutine == "td_elim")
    tested = {call.path for call in calls if call.subroutine == "consensus"}

    def label(path):
        return f"{path[-1] if path else 'start'} → {problem.states[problem.state_at(path)].name}"

    assert texts(page, ".card h3") == [label(path) for path in sorted(trained)]
    assert texts(page, ".card p:has-text('TD-ELIM')") == [f"TD-ELIM {trained[p]:,}×" for p in sorted(trained)]
    stops = sorted(tested - trained.keys(), key=lambda path: (path[:-1], path))
    assert texts(page, ".card .stop") == list(map(label, stops))
    assert total(page, "removed") == 12 - len(result.survivors)
    assert ("certificate" in page.inner_text(".facts")) == (schedule == "adaptive")
    drops = sum(call.subroutine == "td_elim" and call.survivors < call.regressors for call in calls)
    assert page.get_attribute("#survivors svg .steps", "d").count("V") == drops
    assert_tidy(page)


def test_a_violation_gives_the_witness_and_a_command_that_replays_it(cli, view, tmp_path, two_doors_file):
    (tmp_path / "mine.py").write_text(DROPS_THE_LAST)
    first = cli(
        "run", two_doors_file, "--replace", "td_elim=mine.py:td_elim", "--theorems-only", "--html", "r.html"
    )
    page = view(tmp_path / "r.html")
    assert first.code == 1
    assert page.inner_text("main").startswith("Violated")
    witness = dict(zip(texts(page, ".witness dt"), texts(page, ".witness dd"), strict=True))
    claim = witness["claim"].partition(",")[0]
    assert f"{claim} violated" in first.err
    assert witness["path"] == "left"
    assert badges(page)[claim] == "violated"
    assert texts(page, ".card.violated h3") == ["left → vault"]
    assert "thm1.optimal" in page.inner_text(".unreached")
    assert "thm1.optimal" not in badges(page)
    assert cli(*shlex.split(witness["replay"])[1:]) == first
    assert_tidy(page)


@pytest.mark.parametrize(
    ("name", "options", "premise"),
    [
        ("random", {"sample_scale": "1e-12"}, "assumption.samples"),
        ("needle", {"force": True, "schedule": "tight"}, "assumption.reactive"),
    ],
)
def test_an_excused_run_shows_what_fell_first(report, name, options, premise):
    result, page = report(lsvee.builtin(name), **options)
    assert page.inner_text("h1").lower() == result.heading and result.outcome == "excused"
    assert premise in page.inner_text(".caveat")
    fell = texts(page, ".findings .badge + a")
    assert fell == [finding.claim for finding in result.findings]
    assert fell[0] == premise
    assert {id for id, badge in badges(page).items() if badge == "excused"} == set(fell)
    assert page.locator(".card a").count() == sum(finding.path is not None for finding in result.findings)
    for share in filter(None, texts(page, ".claims tr.excused td:last-child")):
        assert float(share.strip("<>%")) >= 100
    assert_tidy(page)


def test_without_a_model_nothing_unchecked_is_shown_as_held(report):
    task = dataclasses.replace(lsvee.counted(lsvee.builtin("lock")), model=None)
    result, page = report(task, schedule="adaptive")
    assert page.inner_text("h1") == "Partly checked"
    assert "thm1.optimal" in result.unchecked
    assert {id for id, badge in badges(page).items() if badge == "unchecked"} == set(result.unchecked)
    assert page.locator(".tally .unchecked a").count() == len(result.unchecked)
    assert "jammed" not in page.inner_text("main")
    assert "hidden states are unknown" in page.inner_text("#tree")


def test_with_random_transitions_no_state_is_named(report, two_doors):
    hall, *rest = two_doors.states
    either = tuple((s, chance / 2) for move in hall.moves for s, chance in move)
    problem = dataclasses.replace(two_doors, states=(hall._replace(moves=(either, either)), *rest))
    _, page = report(problem, force=True, schedule="tight")
    assert "Transitions are random" in page.inner_text("#tree")
    assert "vault" not in page.inner_text("#tree") + page.inner_text("#survivors")


def test_with_the_contracts_off_nothing_is_held(report, two_doors):
    _, page = report(two_doors, contracts=False)
    assert page.inner_text("h1") == "Unchecked"
    assert "held" not in page.inner_text("main").lower()


def test_the_smallest_problem(report):
    _, page = report(lsvee.builtin("lock", H=1, K=1, N=1))
    assert texts(page, ".card") == ["start → open TD-ELIM 1×"]
    assert "1 of 1 regressor left" in page.inner_text("#survivors")


@pytest.mark.parametrize("markup", MARKUP)
def test_markup_in_names_stays_text(report, view, tmp_path, markup):
    problem = renamed(lsvee.builtin("needle"), lambda i: f"{markup}{i}")
    result, page = report(dataclasses.replace(problem, source=markup), force=True, schedule="tight")
    assert page.title() == f"{markup}0, run with tight"
    for part in (".facts", ".findings", ".tree", "#survivors", "#replay"):
        assert markup in page.inner_text(part)
    (tmp_path / "cell.html").write_text("<meta charset=utf-8>" + result._repr_html_(), encoding="utf-8")
    cell = view(tmp_path / "cell.html")
    assert markup in cell.inner_text(".facts")
    assert [shown.locator("script, img, marquee").count() for shown in (page, cell)] == [0, 0]


def test_control_characters_are_spelt_out(report, two_doors):
    _, page = report(renamed(two_doors, lambda i: f"a\u202e\0\ud800{i}"))
    assert texts(page, ".card h3")[0] == r"start → a\u202e\x00\ud8000"


def test_long_names_on_a_phone(report):
    problem = renamed(lsvee.builtin("needle"), lambda i: "W" * 100_000 + str(i))
    _, page = report(problem, force=True, schedule="tight")
    page.set_viewport_size({"width": 380, "height": 700})
    assert texts(page, ".card h3")[0] == f"start → {'W' * 15}…{'W' * 15}0"
    assert len(page.content()) < 100_000
    assert_tidy(page)


def test_a_deep_tree_is_folded(report):
    _, page = report(lsvee.builtin("lock", H=30, K=2, N=8, X=1), schedule="tight")
    levels = texts(page, ".level")
    assert (levels[0], levels[-1]) == ("level 1", "level 30")
    assert sum(int(level.split()[0]) if "folded" in level else 1 for level in levels) == 30
    assert total(page, "removed") == 7
    assert "entered paths are drawn" in page.inner_text(".omitted")
    assert_tidy(page)


def test_seventy_thousand_calls(report, tmp_path):
    result, page = report(lsvee.builtin("lock", H=10, K=4, N=256))
    assert sum(result.calls.values()) > 50_000
    assert (tmp_path / "report.html").stat().st_size < 2_000_000
    assert (total(page, "TD-ELIM"), total(page, "removed")) == (result.calls["td_elim"], 255)
    assert page.locator("#tree .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert page.locator("#claims").bounding_box()["y"] < 2_800
    assert_tidy(page)


def test_every_limit_at_once(view, tmp_path):
    """Made-up calls: H = 1000, more paths than are kept, every claim false, and names that escape badly."""
    problem = renamed(lsvee.builtin("lock", H=1000, K=8, N=1, X=1), lambda i: '"' * 300 + str(i))
    task, notes = lsvee.counted(problem), Notes()
    task = dataclasses.replace(task, shape=task.shape._replace(N=10**6))
    paths = [(a, b, *[0] * depth) for a in range(8) for b in range(8) for depth in (*range(20), 990)]
    for i, path in enumerate(paths * 4):
        calls = [Trace(i, None, "consensus", (*path, a), 0, 1, 1, None, True, ()) for a in range(8)]
        gone = Trace(
            i, None, "td_elim", path, 0, 1, 10**6 - i, 10**6 - i - 1, None, (), ((0, 0.5),) * 20, 0.1
        )
        for call in [*calls, gone]:
            notes.add(call, i)
    result = lsvee.run(lsvee.builtin("random"), sample_scale="1e-12")
    name, late = problem.regressors[0], (problem.actions[7],) * 999
    excused = result.findings[0]._replace(path=late[:500], regressors=(name, name), witness=name * 100)
    findings = [excused._replace(claim=id) for id in result.claims]
    findings.append(excused._replace(verdict="violated", path=late))
    result = dataclasses.replace(result, findings=tuple(findings))
    file = tmp_path / "report.html"
    file.write_text(render_page(result, task, notes), encoding="utf-8")
    assert file.stat().st_size < 2_000_000
    page = view(file)
    assert MAX_CARDS - MAX_LEVELS < page.locator(".card").count() <= MAX_CARDS
    assert page.locator(".card.violated").count() == 1
    assert "the tree leaves out" in page.inner_text("#tree")
    assert_tidy(page)


def test_a_notebook_cell_leaves_its_host_alone(view, tmp_path, two_doors):
    host = "<meta charset=utf-8><div id=host><h1>a</h1><p class='note held'>b</p><table><td>c</table></div>"
    styles = "all => all.map(e => (s => [...s].map(k => s.getPropertyValue(k)).join())(getComputedStyle(e)))"
    cell = lsvee.run(two_doors)._repr_html_()
    (tmp_path / "bare.html").write_text(host)
    (tmp_path / "cells.html").write_text(host + cell + cell, encoding="utf-8")
    bare, page = view(tmp_path / "bare.html"), view(tmp_path / "cells.html")
    assert page.eval_on_selector_all("#host *", styles) == bare.eval_on_selector_all("#host *", styles)
    assert page.locator(".lsvee [id]").count() == 0
    assert texts(page, ".lsvee h1") == ["Held", "Held"]
    table = page.locator(".claims").first
    assert not table.is_visible()
    page.locator("summary").first.click()
    assert "thm1.optimal" in table.inner_text()
