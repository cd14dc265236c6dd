"""Exact reals, roots and logarithms under CrossHair, in `lsvee symbolic` and in plain `crosshair check`."""

import subprocess
import sys

import pytest

from lsvee_checked.verification.symbolic import Ratio, analysis, check
from lsvee_contracts.exact import Q

HARNESSES = '''
from lsvee_checked import log, sqrt
from lsvee_checked.verification.symbolic import Ratio

def jensen(a: Ratio, b: Ratio, p: Ratio):
    """
    pre: 0 <= p <= 1
    post: _
    """
    return abs(p * a + (1 - p) * b) <= sqrt(p * a * a + (1 - p) * b * b)

def below_its_root(x: Ratio):
    """
    pre: x > 0
    post: _
    """
    return x <= sqrt(x)

def of_a_product(x: Ratio, n: int):
    """
    pre: x > 1 and n >= 1
    post: _
    """
    return 0 < log(x) <= log(n * x) <= n * x - 1

def mixed(n: int):
    """post: _"""
    return Ratio(1, 2) * n + Ratio(n, 2) == n

def irrational(x: Ratio):
    """post: _"""
    return x * x != 2

def true_of_the_real_log(x: Ratio):
    """
    pre: x >= 4
    post: _
    """
    return log(x) <= x / 2

def printed(x: Ratio):
    """post: _"""
    return str(x) != "12345/7"

def divides(x: Ratio):
    """post: _"""
    return x / (2 * x - 1) != 0 or x == 0
'''
STATUSES = {
    "jensen": "confirmed over all paths",
    "below_its_root": "refuted",
    "of_a_product": "confirmed over all paths",
    "mixed": "confirmed over all paths",
    "irrational": "not reproduced",
    "true_of_the_real_log": "not reproduced",
    "printed": "not confirmed",
    "divides": "crashed",
}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    file = tmp_path_factory.mktemp("reals") / "reals.py"
    file.write_text(HARNESSES, encoding="utf-8")
    return file


def test_each_statement_gets_its_verdict_from_crosshair(file):
    items = {item.id: item for item in check(file=file)}
    assert {id: item.status for id, item in items.items()} == STATUSES
    assert {item.data["tool"] for item in items.values()} == {"crosshair"}
    assert items["divides"].data["counterexample"] == "divides(Ratio(1, 2))"


def test_plain_crosshair_reports_no_point_at_which_a_statement_holds(file):
    command = [sys.executable, "-m", "crosshair", "check", "--report_all", file]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert len(lines) == len(STATUSES)
    errors = [line.partition("when calling ")[2].partition("(")[0] for line in lines if "error:" in line]
    assert sorted(errors) == ["below_its_root", "divides"]


def square(x: Ratio, n: int, flip: bool):
    """
    pre: n >= 1
    post: _
    """
    return x * x * n >= (x if flip else 2 * x - 1)


def test_z3_takes_a_harness_too():
    verdicts = [analysis.check_contract(square, 20, "z3", {"flip": flip}) for flip in (False, True)]
    assert [(v.status, v.tool) for v in verdicts] == [("confirmed over all paths", "z3"), ("refuted", "z3")]


def test_in_plain_python_it_is_a_rational():
    assert (Ratio(3, -6), Ratio(Ratio(1, 3), 2), type(Ratio(4))) == (Q(-1, 2), Q(1, 6), Q)
    with pytest.raises(TypeError, match="exact"):
        Ratio(0.1)
