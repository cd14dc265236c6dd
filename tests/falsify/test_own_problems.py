"""Searches on a user's problems, and on product classes."""

from pathlib import Path

import pytest
from hypothesis import strategies as st

import lsvee_checked as lsvee
from lsvee_checked.learner import td_elim
from lsvee_checked.verification.falsify import conjecture, falsify, replay

MINE = """
from hypothesis import strategies as st
import lsvee_checked as lsvee

def locks():
    return st.builds(lambda H: lsvee.builtin("lock", H=H, K=2, N=2), st.integers(1, 5))

def numbers():
    return st.integers()

@lsvee.conjecture("consensus")
def shallow(call):
    return call.H < 3
"""


def test_the_counterexample_is_the_simplest_of_the_users_problems(cli):
    Path("mine.py").write_text(MINE)
    code, out, _ = cli("falsify", "--problems", "mine.py:locks", "--conjecture", "mine.py:shallow")
    assert code == 1
    assert "H = 3, K = 2" in out
    assert (
        cli("replay", "counterexamples/conjecture.shallow.json", "--conjecture", "mine.py:shallow").code == 1
    )
    assert not Path(".hypothesis").exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [("numbers", "the strategy must give problems"), ("shallow", "must return a strategy")],
)
def test_what_is_no_strategy_of_problems_is_refused(cli, name, message):
    Path("mine.py").write_text(MINE)
    code, _, err = cli("falsify", "thm4.sound", "--problems", f"mine.py:{name}")
    assert code == 2
    assert message in err


def test_a_problem_must_meet_the_assumptions_of_the_schedule_that_is_searched():
    slippery = st.just(lsvee.builtin("diabolical-lock", H=2, K=2, D=1, X=1))
    with pytest.raises(lsvee.AssumptionError, match=r"assumption\.deterministic, which the paper schedule"):
        falsify("thm3.bias", problems=slippery)
    (item,) = falsify("betting.stop", problems=slippery, examples=2)
    assert item.status == "none found in 2 examples"


def test_generated_classes_include_products(unshrunk, tmp_path):
    @conjecture("td_elim")
    def always_a_table(call):
        return isinstance(call.problem.regressors, tuple)

    (item,) = falsify(conjectures=[always_a_table], save_to=tmp_path)
    assert replay(item.data["file"], conjecture=always_a_table).status == "reproduced"


def test_a_product_too_large_to_list_is_searched_and_its_counterexample_replays(unshrunk, tmp_path):
    def keeps_all(run, path, F, children, training):
        td_elim(run, path, F, children, training)
        return F, run.estimates(path, F, dict.fromkeys(F.nodes(len(path)), 0))

    lock = lsvee.builtin("product-lock", H=18, K=2)
    assert lock.shape.N > 100_000
    clean = falsify("tight.survival", "tight.bias", schedule="tight", problems=st.just(lock), examples=2)
    assert [item.status for item in clean] == ["none found in 2 examples"] * 2
    bug = {"td_elim": keeps_all}
    (item,) = falsify("tight.bias", replace=bug, problems=st.just(lock), examples=2, save_to=tmp_path)
    assert replay(item.data["file"], replace=bug).status == "reproduced"
