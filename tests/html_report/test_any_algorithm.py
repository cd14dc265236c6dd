"""The page shows what a run's calls hold, whichever algorithm made them."""

import re
from fractions import Fraction
from pathlib import Path

import pytest

import lsvee_checked as lsvee

MONTE_CARLO = Path(__file__).parents[2] / "examples" / "monte_carlo.py"


def sections(page):
    return page.eval_on_selector_all("section", "all => all.map(e => e.id)")


def heights(figure, style):
    """In the plot's own units, from its bottom."""
    path = figure.locator(f"path.{style}").get_attribute("d")
    return [1 - int(y) / 1000 for y in re.findall(r"[ V](-?\d+)", path)]


def test_an_algorithm_that_only_tries_policies(report, two_doors):
    _, page = report(two_doors, algorithm=f"{MONTE_CARLO}:monte_carlo")
    assert sections(page) == ["claims", "symbols", "replay"]
    assert page.inner_text(".about").startswith("This is one run of monte_carlo. As it ran")
    assert not re.search("LSVEE|TD-ELIM|CONSENSUS", page.title() + page.inner_text("main"))


def test_olive_shows_who_went(report):
    problem = lsvee.builtin("lock", H=2, N=4)
    result, page = report(problem, algorithm="olive")
    assert "Jiang" in page.inner_text(".about") and "LSVEE" not in page.inner_text("main")
    gone = {name.strip("‘’") for name in page.locator(".gone li").all_inner_texts()}
    assert gone == set(problem.regressors) - set(result.survivors) != set()
    assert page.locator(".eliminations tbody tr").count() == result.calls["eliminate"]


def test_any_function_of_a_path_is_drawn_in_the_tree(report, two_doors):
    @lsvee.contract()
    def prune(run, path, F):
        return lsvee.Answer(survivors=list(F)[1:] if path else F)

    def mine(run, F, epsilon, delta):
        """Drop <b>one</b> regressor."""
        F = prune(run, (0,), prune(run, (), F).survivors).survivors
        return lsvee.Answer(F[0], F)

    _, page = report(two_doors, algorithm=mine)
    assert "Drop <b>one</b> regressor." in page.inner_text(".about")
    cards = [" ".join(card.split()) for card in page.locator(".card").all_inner_texts()]
    assert cards == ["start → hall prune 1×", "left → vault prune 1× removed 1"]


@pytest.mark.parametrize(
    ("algorithm", "problem"),
    [
        ("adaptive", "lock"),
        ("betting", "lock"),
        ("race", "random"),
        ("backups", "diabolical-lock"),
    ],
)
def test_the_certificate_closes_to_epsilon(report, algorithm, problem):
    result, page = report(lsvee.builtin(problem, H=2, K=2), algorithm=algorithm, epsilon="1/4")
    gap, bounds = page.locator("#certificate figure").all()
    closing = heights(gap, "steps")
    assert heights(gap, "limit") == [0.25] and "ε = 1/4" in gap.inner_text()
    assert closing[0] == 1 and closing[-1] <= 0.25 and len(set(closing)) > 2
    assert heights(bounds, "steps")[-1] == pytest.approx(float(result.certificate[0]), abs=1e-3)
    assert heights(bounds, "truth")[0] <= min(heights(bounds, "limit"))
    assert f"After {result.episodes:,} episodes" in page.inner_text("#certificate")


def test_bettings_charts_share_an_axis_and_wealth_crosses_its_threshold(report):
    _, page = report(lsvee.builtin("lock", H=2, K=2, N=4), schedule="betting")
    assert sections(page)[:3] == ["certificate", "bets", "survivors"] and "tree" not in sections(page)
    ticks = "all => all.map(f => [...f.querySelectorAll('text[y=\"100%\"]')].map(t => t.outerHTML).join())"
    (axis,) = set(page.eval_on_selector_all("figure", ticks))
    assert "episodes" in axis
    bets = page.locator("#bets figure")
    assert max(heights(bets, "truth")) < min(heights(bets, "limit")) <= max(heights(bets, "steps"))
    assert "threshold" in page.inner_text(".eliminations")


def test_bounds_from_shrunken_samples_are_not_called_a_certificate(report, two_doors):
    _, page = report(two_doors, schedule="adaptive", sample_scale=Fraction(1, 2))
    assert "promise nothing" in page.inner_text("#certificate")
