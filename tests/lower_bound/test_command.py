import json
from fractions import Fraction

import pytest

from lsvee_checked.verification.lower_bound import checks, family
from lsvee_checked.verification.lower_bound.checks import CATALOGUE
from lsvee_checked.verification.lower_bound.sizes import Grid
from lsvee_contracts import lower_bounds
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.exact import Q


def results(cli, *arguments, code=0):
    finished = cli("lower-bound", "--json", *arguments)
    assert finished.code == code
    return {result["id"]: result for result in json.loads(finished.out)["results"]}


def test_the_default_run_establishes_the_scope_that_the_ledger_states(cli):
    found = results(cli)
    assert {id: result["scope"] for id, result in found.items()} == {e.id: e.scope for e in CATALOGUE}
    assert all(result["ok"] and result["evaluations"] and not result["vacuous"] for result in found.values())
    assert all(Fraction(case["best_error"]) >= Fraction(1, 3) for case in found["thm2.best_error"]["cases"])
    assert all(Fraction(case["best_error"]) < Fraction(1, 3) for case in found["thm2.enough_pulls"]["cases"])


def test_every_claim_of_appendix_a_is_computed():
    stated = {id for id, claim in CLAIMS.items() if claim.predicate.__module__ == lower_bounds.__name__}
    assert {id for entry in CATALOGUE for id in entry.claims} == stated


def test_own_sizes(cli):
    (result,) = results(cli, "thm2.best_error", "-K", 2, "-T", 1, "--gap", "0.1").values()
    assert result["cases"] == [{"K": 2, "T": 1, "gap": "1/10", "best_error": "9/20", "covered": True}]


def test_sizes_outside_the_theorem_are_not_reported_as_true(cli):
    finished = cli("lower-bound", "thm2.best_error", "-K", 2, "-T", 20, "--gap", "0.2")
    assert finished.code == 0
    assert "does not apply" in finished.out
    assert "≥ 1/3" not in finished.out


def test_the_smallest_gap_is_decided(cli):
    found = results(cli, "--gap", "1e-6", "-T", 3, "--budget", 200)
    assert {result["status"] for result in found.values()} == {"true at these sizes"}


def test_a_larger_budget_adds_cases():
    small, large = Grid(budget=1000), Grid(budget=10**6)
    for grid in (Grid.listings, Grid.bandits, Grid.families):
        assert set(grid(small)) < set(grid(large))


def test_the_budget_that_a_refusal_asks_for_is_enough(cli):
    case = ("prop1.bandit", "-K", 3, "-H", 2)
    assert "a budget of 162" in results(cli, *case, "--budget", 161, code=4)["prop1.bandit"]["detail"]
    assert results(cli, *case, "--budget", 162)["prop1.bandit"]["evaluations"] == 9


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (("-K", 1), 2, "K must be a whole number from 2"),
        (("-T", 101), 2, "T must be a whole number from 0 to 100"),
        (("-H", 0), 2, "H must be"),
        (("--budget", 0), 2, "budget must be"),
        (("--gap", "0.5"), 2, "below 1/2"),
        (("--gap", "0"), 2, "at least 1e-6"),
        (("--gap", "wide"), 2, "not a finite number"),
        (("--gap", "0." + "1" * 31), 2, "past the limit"),
        (("lemma4",), 2, "nothing here has the id"),
        (("thm2.best_error", "--gap", "0.001"), 4, "give T"),
        (("prop1", "-K", 10**6, "-H", 100), 4, "past the limit"),
    ],
)
def test_refusals(cli, arguments, code, words):
    finished = cli("lower-bound", *arguments)
    assert finished.code == code
    assert words in finished.out + finished.err


@pytest.mark.parametrize(
    ("module", "name", "wrong", "failing"),
    [
        (checks, "best_error", lambda K, T, gap: Q(1, 4), {"thm2.success", "thm2.best_error"}),
        (checks, "best_error", lambda K, T, gap: Q(99, 100), {"thm2.enough_pulls"}),
        (checks, "_base", lambda gap: 1 / (1 - 3 * gap * gap), {"thm2.kl", "thm2.advantage"}),
        (lower_bounds, "log_gap_bound", lambda gap: 4 * gap * gap, {"thm2.log_gap"}),
        (
            family,
            "needle_at",
            lambda best, K, gap, every, needle_at=family.needle_at: needle_at(best, K, 0 * gap, every),
            {"prop1", "prop1.bandit", "prop2", "prop2.not_reactive"},
        ),
    ],
)
def test_a_wrong_input_fails_the_command(cli, monkeypatch, module, name, wrong, failing):
    monkeypatch.setattr(module, name, wrong)
    found = results(cli, "--budget", 100, code=1)
    assert {id for id, result in found.items() if not result["ok"]} == failing
