"""The page explains itself: on a phone, by keyboard, and to a reader who has not opened the manual."""

import math
import re

import pytest

import lsvee_checked as lsvee
from lsvee_checked import learner
from lsvee_checked.core.events import RoundTrace, Trace
from lsvee_checked.reports.html import run_to_html
from lsvee_checked.reports.html.rounds import MAX_ROUNDS, Rounds
from lsvee_checked.reports.html.symbols import symbols

PHONE = {"width": 390, "height": 700}


def words(page, selector):
    return " ".join(page.inner_text(selector).split())


def test_it_says_who_went_when_and_by_how_much(report, two_doors):
    calls = []
    _, page = report(two_doors, on_call=calls.append)
    (call,) = (call for call in calls if call.eliminated)
    row = words(page, ".eliminations tbody tr")
    assert row.startswith(f"call {call.number} at left level 2, hidden state vault 2 → 1 margin")
    vault = two_doors.states[two_doors.state_at((0,))]
    gaps = [
        e.probability * (wrong - right) ** 2 / 2
        for e in vault.emissions
        for wrong, right in zip(*two_doors.table[e.observation], strict=True)
    ]
    assert float(row.partition("‘decoy’ by")[2]) == pytest.approx(float(sum(gaps)), rel=0.01)
    assert "f*, which is ‘true’, is among them" in words(page, ".story")
    assert words(page, ".left") == "Left: ‘true’ (f*) (returned)."
    assert "PAC Reinforcement Learning with Rich Observations" in words(page, ".about")


def test_a_run_that_returns_a_decoy_says_that_f_star_survived(report):
    result, page = report(lsvee.builtin("random"), sample_scale="1e-12")
    assert result.regressor != "true"
    assert f"is among them. The run returned ‘{result.regressor}’ and not f*." in words(page, ".story")
    assert "--sample-scale 1e-12" in words(page, "header")
    for i, finding in enumerate(result.findings, 1):
        item = words(page, f"#finding-{i}")
        assert re.sub(r"[_^]\{(.*?)\}|[_^]", r"\1", result.claim(finding.claim).statement) in item
        assert (f"measured {finding.measured} must be" in item) == (finding.measured is not None)
        assert f"In call {finding.call}," in item and "Excused because" in item
        if finding.because:
            assert page.get_attribute(f"#finding-{i} .why a", "href") == f"#{finding.because.split()[0]}"
    assert "trained twice" in words(page, ".findings") and "≤" not in words(
        page, "[id='thm5.calls'] td:nth-child(4)"
    )


def test_the_call_that_lost_f_star_is_linked(view, tmp_path, two_doors):
    def keeps_the_first(run, path, F, children, training):
        return F[:1], {F[0]: learner.td_elim(run, path, F, children, training).estimates.get(F[0], 0)}

    with pytest.raises(lsvee.Violation) as raised:
        run_to_html(two_doors, tmp_path / "r.html", replace={"td_elim": keeps_the_first})
    page, number = view(tmp_path / "r.html"), raised.value.finding.call
    assert f"was eliminated in call {number}" in words(page, ".story")
    assert "f* went" in words(page, page.get_attribute(".story a", "href"))


def test_a_product_is_shown_by_level(report):
    result, page = report(lsvee.builtin("product-lock", H=3, K=3, N=18), schedule="tight")
    rows = [" ".join(row.split()) for row in page.locator(".levels tbody tr").all_inner_texts()]
    assert rows[:2] == [f"{h + 1} 1 of 3 ‘{result.factors[h]}’" for h in range(2)]
    assert rows[2].startswith(f"3 {result.survivor_count} of 2 ‘{result.factors[2]}’")
    assert "18 → 6" in words(page, ".eliminations") and "’ then ‘" in words(page, ".eliminations")


@pytest.mark.parametrize("schedule", ["paper", "tight", "adaptive", "betting"])
def test_every_symbol_of_a_statement_is_defined(schedule):
    session = lsvee.Session(lsvee.builtin("lock", H=3), schedule=schedule)
    session.lsvee()
    result = session.result()
    defined = {symbol.name: symbol.value for symbol in symbols(result)}
    stated = " ".join(result.claim(id).statement for id, tally in result.claims.items() if tally.held)
    used = re.findall(r"τ₁|n[₁₂]|ε_test|n_t\w+|B_η|Δ_f|R̃|[α-ω](?!_)|\b(?:Lo|[B-DF-UW-Zbq])\b(?![*_])", stated)
    assert set(used) - {"π"} <= defined.keys()
    assert (defined["H"], defined["K"], defined["ε"]) == ("3", "3", "1/10")
    if schedule == "paper":
        assert float(defined["φ"].lstrip("≈")) == pytest.approx(0.1 / (320 * 3**2 * math.sqrt(3)), rel=1e-3)


def test_on_a_phone_and_by_keyboard(report):
    _, page = report(lsvee.builtin("product-lock", H=8, K=3), schedule="tight", sample_scale="1/2")
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    boxes = "all => all.map(e => e.getBoundingClientRect().toJSON())"
    for box in page.eval_on_selector_all(
        ".claims tr[id], .claims :is(code, .badge, .sides), svg text", boxes
    ):
        assert (
            0 <= box["left"] <= box["right"] <= PHONE["width"] and 12 <= box["height"] < PHONE["height"] / 2
        )
    scrolling = "[...document.querySelectorAll('main *')].filter(e => getComputedStyle(e).overflow == 'auto')"
    unreached = set(page.evaluate(f"{scrolling}.map(e => e.ariaLabel)"))
    assert len(unreached) == 1 and None not in unreached
    for _ in range(90):
        page.keyboard.press("Tab")
        unreached.discard(page.evaluate("document.activeElement.ariaLabel"))
    assert not unreached
    sections = page.eval_on_selector_all("section", "all => all.map(e => e.id)")
    for link, section in zip(page.locator("nav a").all(), sections, strict=True):
        link.press("Enter")
        assert page.evaluate("document.activeElement.id") == section


def test_the_replay_command_has_no_absolute_path(cli, tmp_path, two_doors_file):
    for name in ("p.json", "lock"):
        (tmp_path / name).write_bytes(two_doors_file.read_bytes())
        assert cli("run", tmp_path / name, "--html", "r.html").code == 0
        page = (tmp_path / "r.html").read_text("utf-8")
        assert str(tmp_path) not in page
        assert f"lsvee run {'./lock' if name == 'lock' else name} --seed 0" in page


def test_many_rounds_keep_the_last_one_and_every_peak():
    rounds = Rounds()
    for i in range(1, 5_002):
        played = RoundTrace(i, 0, 0, 1, 5, ((0, 0, 7 if i == 1_234 else 1),), None)
        rounds.add(Trace(i, None, "settle", None, None, 1, 2, 2, None, (), round=played))
    assert len(rounds.kept) <= MAX_ROUNDS and rounds.kept[-1].round.episodes == 5_001
    assert [kept.round.episodes for kept in rounds.kept if kept.richest == 7] == [1_240]
