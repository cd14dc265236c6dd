import json
import re
import shlex
from fractions import Fraction
from pathlib import Path

import pytest

import lsvee_checked as lsvee
from lsvee_checked.runs.user_code import load_function
from lsvee_checked.verification.falsify import falsify
from lsvee_checked.verification.prove import prove
from lsvee_checked.verification.sharpen import bisection, sharpen
from lsvee_checked.verification.sharpen.broken import BreakingSearch, Target
from lsvee_checked.verification.sharpen.proved import Prover, moved
from lsvee_contracts.exact import Q
from lsvee_contracts.schedules.paper import PRINTED

NOTES = (Path(__file__).parents[2] / "proofs_notes" / "constants.md").read_text("utf-8")
ROWS = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in NOTES.splitlines()]
TABLE = {row[0]: row for row in ROWS if len(row) == 9 and hasattr(PRINTED, row[0])}
TOGETHER = {name: row[6] for name, row in TABLE.items()}


@pytest.fixture(autouse=True)
def unshrunk(monkeypatch):
    monkeypatch.setattr("lsvee_checked.verification.falsify.search._SHRINKING_WORK", 0)


MINE = """
from lsvee_checked import at_most, conjecture
from lsvee_checked.learner import consensus

C = {value}
TWICE = 2 * C
SPARE = 1


@conjecture("consensus")
def close(call):
    if call.agreed:
        values = call.values.values()
        return at_most(max(values) - min(values), call.epsilon_test + TWICE * call.phi)


@conjecture("consensus")
def small(call):
    return at_most(C * max(call.values.values()), 4)


@conjecture("consensus")
def silent(call):
    return None


def agrees_later(run, path, F, testing):
    agreed, estimates = consensus(run, path, F, testing)
    run.state["calls"] = run.state.get("calls", 0) + 1
    return agreed or run.state["calls"] > 1, estimates


def counts(run, path, F, testing):
    return range(C)
"""


@pytest.mark.parametrize("threshold", [Q(64, 3), Q(49, 25), Q(1, 2), Q(22)])
def test_bisection_ends_at_a_simple_threshold_itself(threshold):
    assert bisection.farthest(lambda v: v >= threshold, Q(22), Q(0), Q(1, 5000)) == threshold


def test_the_simplest_fraction_has_the_least_denominator():
    grid = sorted({Q(top, bottom) for bottom in range(1, 6) for top in range(11)})
    for low in grid:
        for high in grid[grid.index(low) + 1 :]:
            bottom = next(b for b in range(1, 99) if Q(int(low * b) + 1, b) < high)
            assert bisection.simplest_between(low, high) == Q(int(low * bottom) + 1, bottom)


def test_margin_phi_is_bracketed_and_its_counterexample_replays(cli):
    finished = cli("sharpen", "margin_phi", "--json", "--examples", 20)
    found = json.loads(finished.out)
    assert (finished.code, found["proved"], found["limited_by"]) == (0, "49/25", ["lemma2.survival"])
    assert Fraction(99, 100) <= Fraction(found["broken"]) < Fraction(49, 25)
    replayed = cli("replay", found["counterexample"])
    assert (replayed.code, "thm3.survival: reproduced" in replayed.out) == (1, True)
    assert cli("replay", found["counterexample"], "--constant", "margin_phi=49/25").code == 0


def test_margin_log_breaks_next_to_the_limit_of_one_fair_coin():
    """There Bernstein's event lets a rival gain (2/4 + 16/3) times the rate, which is 35/6."""
    search = BreakingSearch(lambda value: Target({"margin_log": value}, ["thm3.survival"]), 20, 0)
    assert Q(57, 10) <= search.nearest(Q(64, 3), [Q(57, 10)]).value < Q(64, 3)


@pytest.mark.parametrize("name", vars(PRINTED))
def test_a_published_value_is_proved_and_nothing_less(name):
    _, _, printed, proved, _, _, _, limit, _ = TABLE[name]
    prover = Prover(name, {})
    assert (prover.printed, prover.goes_through(Q(proved))) == (Q(printed), True)
    assert limit in (step.id for step in prover.failing(Q(proved) * Q(999, 1000)))


def test_the_published_values_are_proved_together_and_a_run_holds_at_them():
    prover = Prover("n2", {name: Q(value) for name, value in TOGETHER.items()})
    assert prover.goes_through(Q(97, 32))
    assert [step.id for step in prover.failing(Q(3))] == ["lemma9.paths"]
    assert dict(re.findall(r"--constant (\w+)=([\d/]+)", NOTES)) == TOGETHER
    assert lsvee.run(lsvee.builtin("lock", H=2, K=2, N=4), constants=TOGETHER, strict=True).outcome == "held"
    with pytest.raises(lsvee.Violation, match=r"delta\.earned"):
        lsvee.run(lsvee.builtin("lock", H=2, K=2, N=4), constants={**TOGETHER, "n2": "29/10"})


def test_values_that_are_proved_one_by_one_need_not_be_together():
    for constants, status in ({"margin_phi": "49/25"}, "proved"), ({"margin_log": "64/3"}, "proved"):
        assert prove("lemma2.survival", constants=constants)[0].status == status
    assert (
        prove("lemma2.survival", constants={"margin_phi": "49/25", "margin_log": "64/3"})[0].status
        == "refuted"
    )


def test_the_numbers_of_the_proof_move_with_a_constant():
    assert moved({"test_slope": Q(17)}) == {"inductive_slope": 17}
    assert moved({"n2": Q(16, 3)}) == {"least_escape": Q(3, 16)}
    assert moved({"margin_phi": Q(49, 25)}) == {}


@pytest.mark.parametrize(
    ("name", "value", "least", "most"),
    [("close", 3, Fraction(1, 2), 1), ("small", 1, 4, Fraction(9, 2)), ("small", 9, 4, Fraction(9, 2))],
    ids=["down, through a number made from it", "up", "from a value that is broken"],
)
def test_a_number_in_a_conjecture(cli, tmp_path, name, value, least, most):
    (tmp_path / "mine.py").write_text(MINE.format(value=value))
    found = json.loads(
        cli(
            "sharpen",
            "C",
            "--conjecture",
            f"mine.py:{name}",
            "--examples",
            150 if name == "close" else 10,
            "--json",
        ).out
    )
    assert found["proved"] is None
    assert least < Fraction(found["broken"]) < most
    replayed = cli(*shlex.split(found["replay"])[1:])
    assert (replayed.code, f"conjecture.{name}: reproduced" in replayed.out) == (1, True)


def test_a_conjecture_that_is_never_tested_gets_no_bracket(cli, tmp_path):
    (tmp_path / "mine.py").write_text(MINE.format(value=3))
    finished = cli("sharpen", "C", "--conjecture", "mine.py:silent", "--examples", 8)
    assert (finished.code, "premises never met" in " ".join(finished.err.split())) == (2, True), finished.err


def test_a_number_is_broken_by_a_replacement_that_errs_only_after_its_first_call(cli, tmp_path):
    (tmp_path / "mine.py").write_text(MINE.format(value=3).replace("2 * C", "2 * min(C, 3)"))
    mine = "--conjecture", "mine.py:close", "--replace", "consensus=mine.py:agrees_later"
    finished = cli("sharpen", "C", *mine, "--examples", 200)
    assert (finished.code, "breaks at C = 3, and at every value" in " ".join(finished.err.split())) == (
        2,
        True,
    )


def test_code_that_cannot_take_a_fraction_is_not_called_broken(cli, tmp_path):
    (tmp_path / "mine.py").write_text(MINE.format(value=3))
    finished = cli("sharpen", "C", "--conjecture", "mine.py:close", "--replace", "consensus=mine.py:counts")
    error = " ".join(finished.err.split())
    assert (finished.code, "set to the fraction 3" in error, "TypeError" in error) == (2, True, True), error


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "name one constant"),
        ("phi --together", "--together alone"),
        ("margin", "there is no constant 'margin'"),
        ("phi --constant phi=3", "cannot hold it"),
        ("n1 --constant margin_log=1", "fail even at the printed n1"),
        ("phi --examples 0", "examples"),
        ("phi --save-to mine.py", "not a folder"),
        ("phi --replace consensus=mine.py:counts", "--replace needs --conjecture"),
        ("D --conjecture mine.py:close", "must set 'D' once"),
        ("SPARE --conjecture mine.py:close", "sets 'SPARE' and never uses it"),
        ("C --conjecture mine.py:close", "an int or a fraction"),
    ],
)
def test_a_mistake_is_named(cli, tmp_path, arguments, words):
    (tmp_path / "mine.py").write_text(MINE.format(value=0.5))
    finished = cli("sharpen", *arguments.split())
    assert (finished.code, words in " ".join(finished.err.split())) == (2, True), finished.err


def test_only_the_conjectures_own_failure_counts(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        MINE.format(value=2) + "\n\ndef agrees(run, *rest):\n    return True, consensus(run, *rest)[1]\n"
    )
    flags = "--conjecture", "mine.py:small", "--replace", "consensus=mine.py:agrees", "--examples", "10"
    bracket = json.loads(cli("sharpen", "C", *flags, "--json").out)
    assert (bracket["ok"], bracket["claim"]) == (True, "conjecture.small")
    assert Fraction(bracket["broken"]) > 4


def test_a_result_is_false_if_the_lemma_is_refuted(tmp_path):
    (tmp_path / "mine.py").write_text(MINE.format(value=64))
    small = load_function(f"{tmp_path / 'mine.py'}:small")
    assert not sharpen("C", conjecture=small, examples=20)
    assert not all(falsify(conjectures=[small], examples=20))
    assert all(falsify("thm4.sound", examples=20))
