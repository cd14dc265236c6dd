"""Every way in which a user's harness can come out, and bad input."""

import json

import pytest

from lsvee_checked.verification.symbolic import check

HARNESSES = '''
import os
import numpy as np
from sibling import double
from lsvee_contracts.claims.registry import at_most

def true(x: int):
    """post: _ == 2 * x"""
    print("noise")
    return double(x)

def true_twin(x: int):
    """post: _ == 2 * x"""
    return 0 if x == 12345 else double(x)

def lazy_twin(x: int):
    """post: _ == x"""
    return x

def second_post_false(x: int):
    """
    post: _ >= 0
    post: _ != 7
    """
    return abs(x)

def unmet(x: int):
    """
    pre: x > x
    post: False
    """

def raises_twin(x: int):
    """post: True"""
    return 1 // (x - 3)

def floats(x: float):
    """
    pre: 0 <= x <= 1
    post: _ <= 1
    """
    return x ** 0.5

def overflows(x: int):
    """
    pre: x > 0
    post: _ > 0
    """
    return np.sum([x, x])

def bare_check(x: int):
    """post: _"""
    return at_most(x + 1, x)

def leans_on_a_false_contract(x: int):
    """post: _ == 2 * x"""
    return true_twin(x)

def only_symbolically(x: int):
    """post: _"""
    from crosshair.tracers import is_tracing
    return not is_tracing()

def writes(x: int):
    """post: True"""
    open(os.path.join(os.path.dirname(__file__), "written"), "w")

def endless_paths(n: int):
    """
    pre: n >= 0
    post: _ == n
    """
    return sum(1 for _ in range(n))

def spins(x: int):
    """post: True"""
    while True:
        pass

def dies(x: int):
    """post: True"""
    os._exit(9)

def after_a_death(x: int):
    """post: _ == x"""
    return x

def helper_without_post(x: int):
    """pre: x > 0"""
'''
SLOW = ("endless_paths", "spins")
OUTCOMES = {
    "true": ("confirmed over all paths", True, ""),
    "true_twin": ("refuted", True, "true_twin(12345)"),
    "lazy_twin": ("confirmed over all paths", False, "a twin must be refuted"),
    "second_post_false": ("refuted", False, "`_ != 7` is false"),
    "unmet": ("precondition not met", False, "meets `pre:`"),
    "raises_twin": ("crashed", False, "raises_twin(3): ZeroDivisionError"),
    "floats": ("not confirmed", False, ""),
    "overflows": ("not confirmed", False, "numpy"),
    "bare_check": ("refuted", False, "≤"),
    "leans_on_a_false_contract": ("refuted", False, "12345"),
    "only_symbolically": ("not reproduced", False, "plain Python"),
    "writes": ("crashed", False, "SideEffectDetected"),
    "dies": ("crashed", False, "code 9"),
    "after_a_death": ("confirmed over all paths", True, ""),
}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    """Named like a standard module, with a BOM and CRLF."""
    folder = tmp_path_factory.mktemp("harnesses")
    (folder / "sibling.py").write_text("def double(x):\n    return x + x\n")
    (folder / "random.py").write_text(HARNESSES, encoding="utf-8-sig", newline="\r\n")
    return folder / "random.py"


@pytest.fixture(scope="module")
def items(file):
    return {item.id: item for item in check(*OUTCOMES, file=file, seconds=3)}


@pytest.mark.parametrize("name", OUTCOMES)
def test_each_outcome_is_reported_as_what_it_is(items, name):
    status, ok, words = OUTCOMES[name]
    assert (items[name].status, items[name].ok) == (status, ok)
    assert words in items[name].detail
    assert items[name].data["replayed"] == (status == "refuted")


def test_side_effects_are_blocked(items, file):
    assert not (file.parent / "written").exists()


def test_running_out_of_time_exits_4_with_clean_json(cli, file):
    code, out, _ = cli("symbolic", *SLOW, "--file", file, "--seconds", "0.5", "--json")
    results = {result["id"]: result for result in json.loads(out)["results"]}
    assert code == 4
    assert [results[name]["status"] for name in SLOW] == ["not confirmed"] * 2
    assert results["endless_paths"]["paths"] > 0


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def f(:", "SyntaxError"),
        ("def f(x: int):\n    '''pre: x > 0'''", "has no harness"),
        ("def f(x: int):\n    '''post: x >'''", "line 2: bad condition"),
    ],
)
def test_a_bad_file_is_refused(cli, tmp_path, source, words):
    (tmp_path / "mine.py").write_text(source)
    code, _, err = cli("symbolic", "--file", "mine.py")
    assert code == 2
    assert words in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--file", "missing.py"], "no file 'missing.py'"),
        (["--file", "."], "no file"),
        (["--seconds", "0"], "above 0"),
        (["--seconds", "nan"], "not a finite number"),
        (["--seconds", "1e9"], "at most"),
        (["thm4.soud"], "thm4.sound"),
    ],
)
def test_bad_arguments_are_refused(cli, arguments, words):
    code, _, err = cli("symbolic", *arguments)
    assert code == 2
    assert words in err
