"""The page, the terminal and the JSON say why, and say the same."""

import dataclasses
import json
from fractions import Fraction

import pytest

import lsvee_checked as lsvee
from lsvee_checked.numerals import sides
from lsvee_checked.reports import text
from lsvee_checked.reports.html import run_to_html
from lsvee_checked.reports.html.symbols import symbols

KEEPS_THE_FIRST = """
def td_elim(run, path, F, children, training):
    return F[:1], {F[0]: 0}
"""


def words(page, selector):
    return " ".join(page.inner_text(selector).split())


@pytest.fixture
def everywhere(cli, view, tmp_path):
    """Runs a command, and gives its terminal output, its JSON and its open page."""

    def run(*arguments):
        said, data = cli("run", *arguments, "--html", "r.html").out, cli("run", *arguments, "--json").out
        return " ".join(said.split()), json.loads(data), view(tmp_path / "r.html")

    return run


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["bit-lock:H=2,K=2,N=2,d=3", "--schedule", "adaptive", "--epsilon", "1/2"], "needs an exact model"),
        (["lock:H=2", "--theorems-only"], "--theorems-only leaves it out"),
    ],
)
def test_why_claims_went_unchecked(everywhere, arguments, reason):
    said, data, page = everywhere(*arguments)
    (given,) = set(data["unchecked_because"].values())
    assert reason in given and given in said and given in words(page, "header")
    assert "could be checked" not in said + words(page, "main")
    assert all(given in words(page, f"[id='{id}'] .reason") for id in data["unchecked_because"])


def test_a_cap_is_given_as_the_reason_only_where_there_was_one(report):
    task = lsvee.counted(lsvee.builtin("lock", H=2, N=2))
    blind = lsvee.run(dataclasses.replace(task, model=None))
    assert "exact model" in blind.claims["thm5.calls"].reason and not blind.stopped

    def unpaid(draw, fair):
        return fair._replace(total=0) if draw.kind == "rollout" else None

    result, page = report(lsvee.counted(task.model, unpaid), epsilon="1/2")
    assert result.stopped and result.unchecked
    assert "because a loop's cap ended the call" in words(page, "header")


def test_a_violated_run_says_that_it_has_no_policy_and_who_was_left(everywhere, tmp_path):
    (tmp_path / "mine.py").write_text(KEEPS_THE_FIRST)
    said, data, page = everywhere("lock:H=1,N=6", "--replace", "td_elim=mine.py:td_elim", "--theorems-only")
    first = next(finding for finding in data["findings"] if finding["verdict"] == "violated")
    stop = f"run stopped in call {first['call']} without a policy, because {first['claim']} was violated"
    assert stop in data["no_policy_because"] and stop in said and stop in words(page, "header")
    assert (data["regressor"], data["survivors"], data["f_star_survived"]) == (None, ["decoy-1"], False)
    assert words(page, ".story").startswith("1 of 6 regressors left when the run stopped")
    assert words(page, ".left") == "Left: ‘decoy-1’."
    assert "a call contains those that it makes" in words(page, "#findings")


def test_strict_replaces_an_older_page_though_it_fails_before_the_first_call(everywhere):
    _, data, page = everywhere("lock:H=2")
    assert (page.inner_text("h1"), data["no_policy_because"]) == ("Held", None)
    said, data, page = everywhere("bit-lock", "--schedule", "adaptive", "--strict")
    assert page.inner_text("h1") != "Held" and "needs an exact model" in words(page, ".witness")
    for told in said, data["no_policy_because"], words(page, "header"):
        assert "stopped at its start without a policy" in told and "--strict" in told


def test_a_wrong_class_is_not_blamed_on_luck(view, tmp_path):
    with pytest.raises(lsvee.Refuted, match=r"assumption\.\w+ is false") as raised:
        run_to_html(lsvee.builtin("needle"), tmp_path / "r.html", schedule="betting", force=True)
    page, because = view(tmp_path / "r.html"), {f.claim: f.because for f in raised.value.result.findings}
    assert because["betting.wealth_event"] == "assumption.realizable"
    assert "luck" not in words(page, "#findings") + str(raised.value)
    assert "nearest Q* is ‘path-2’" in words(page, "#bets") and "the class is wrong" in words(page, "#bets")
    assert "U" not in words(page, "#certificate .legend")


def test_a_long_list_on_a_phone_says_how_much_is_left(report):
    calls = []
    _, page = report(lsvee.builtin("product-lock", H=10, K=4), schedule="tight", on_call=calls.append)
    page.set_viewport_size({"width": 390, "height": 700})
    rows, more = (
        page.locator(".eliminations tbody tr:visible"),
        page.locator("#survivors > details > summary"),
    )
    total = sum(bool(call.eliminated) for call in calls)
    assert more.inner_text() == f"Show {total - rows.count()} more calls"
    more.click()
    assert rows.count() == total
    assert page.eval_on_selector_all("#survivors *", "all => all.every(e => (e.scrollTop = 9, !e.scrollTop))")


@pytest.mark.parametrize(
    ("measured", "bound", "shown"),
    [
        (Fraction(8961333, 22266595270000), lsvee.log(2) / 10**7, ("≈4.025e-07", "≈6.931e-08")),
        (Fraction(23993998999, 288048024004), Fraction(883243, 10801800), ("≈0.0833", "≈0.08177")),
        (Fraction(10**8 + 1, 10**9), Fraction(1, 10), ("0.100000001", "0.1")),
        (Fraction(1, 3), 2, ("1/3", "2")),
        (10**400, 1, ("≈∞", "1")),
    ],
    ids=lambda value: str(value)[:9],
)
def test_both_sides_are_written_alike(measured, bound, shown):
    assert sides(measured, bound) == shown


def test_a_users_statement_is_not_typeset(report, two_doors):
    @lsvee.conjecture("td_elim")
    def small(call):
        """max_abs_error and x_1^2 are small."""
        return True

    _, page = report(two_doors, conjectures=[small])
    assert "max_abs_error and x_1^2 are small." in words(page, ".claims")
    assert page.locator("[id='rollout.policy'] sub").inner_text() == "f"


@pytest.mark.parametrize(
    ("algorithm", "terms"),
    [
        ("paper", {"V^{f*}(p, π_f)", "η", "DFS-LEARN"}),
        ("tight", {"Bellman error"}),
        ("betting", {"detour", "checker", "threshold"}),
        ("olive", {"Bellman error", "V^f", "φ"}),
    ],
)
def test_terms_are_defined(algorithm, terms, two_doors):
    assert terms <= {symbol.name for symbol in symbols(lsvee.run(two_doors, algorithm=algorithm))}


def test_a_symbol_that_only_a_definition_uses_is_defined(two_doors):
    result = lsvee.run(two_doors, schedule="adaptive")
    stated = " ".join(result.claim(id).statement for id, tally in result.claims.items() if text.label(tally))
    assert "η" not in stated and "η" in {symbol.name for symbol in symbols(result)}
