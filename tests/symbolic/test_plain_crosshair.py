"""CrossHair's own commands, on a file of conjectures and on our subroutines."""

import os
import shutil
import subprocess
import sys

import pytest

CONJECTURES = """
from lsvee_checked import at_most, conjecture, log

@conjecture("consensus")
def half_of_phi(call):
    return [at_most(abs(call.estimates[f] - call.values[f]), call.phi / 2) for f in call.F]

@conjecture("consensus")
def owed_to_the_good_event(call):
    return at_most(abs(call.estimates[0] - call.values[0]), call.phi)

@conjecture("consensus")
def true_of_the_real_log(call):
    return at_most(log(4 / call.call_delta), 2 / call.call_delta)

@conjecture("td_elim")
def keeps_all(call):
    return len(call.survivors) == call.N

@conjecture("dfs_learn")
def about_a_loop(call):
    return False
"""
ONE_CLAIM = """
from lsvee_checked import at_most, conjecture

@conjecture("consensus")
def mine(call):
    if call.agreed:
        return {}
    return at_most(0, call.phi)
"""


def crosshair(*arguments, **options):
    command = [sys.executable, "-m", "crosshair", *map(str, arguments)]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert not finished.stderr
    return finished.stdout.splitlines()


def test_check_refutes_the_false_conjectures_and_no_true_one(tmp_path):
    (file := tmp_path / "mine.py").write_text(CONJECTURES, encoding="utf-8")
    quick = [f"{file}:{line}" for line in (6, 10, 14, 22)]
    lines = crosshair("check", "--report_all", "--max_uninteresting_iterations", 4, *quick)
    lines += crosshair("check", "--per_condition_timeout", 300, f"{file}:18")  # it stops at its find
    found = {int(line.split(":")[1]): line for line in lines if line.startswith(str(file))}
    assert {number: "error:" in line for number, line in found.items()} == {
        4: True,
        8: False,
        12: False,
        16: True,
    }
    assert "conjecture.half_of_phi violated" in found[4] and "it drew" in found[4]


@pytest.mark.parametrize(
    ("claim", "words"), [("call.n >= 2", "Confirmed"), ("call.n != 10**30", "Not confirmed")]
)
def test_check_confirms_only_what_holds_on_every_path(tmp_path, claim, words):
    (file := tmp_path / "mine.py").write_text(ONE_CLAIM.format(claim), encoding="utf-8")
    seconds = 60 if words == "Confirmed" else 3
    (line,) = crosshair("check", "--report_all", "--per_condition_timeout", seconds, file)
    assert f"info: {words}" in line


def test_cover_gives_a_real_call_for_each_branch(tmp_path):
    (file := tmp_path / "mine.py").write_text(ONE_CLAIM.format("True"), encoding="utf-8")
    lines = crosshair("cover", file)
    assert len(lines) == 2 and all(line.startswith("mine(<H = 1") for line in lines)


def test_our_subroutines_are_checked_against_their_own_contracts(root, tmp_path):
    arguments = "check", "--report_all", "--max_uninteresting_iterations", 3
    (line,) = crosshair(*arguments, "lsvee_checked.learner.algorithms.consensus")
    assert "info: Not confirmed" in line
    copy = shutil.copytree(root / "lsvee_checked", tmp_path / "lsvee_checked")
    with (copy / "learner" / "kernels.py").open("a") as kernels:
        kernels.write(
            "\nagree = lambda *_: False\nsurvive = lambda risks, _: [r == min(risks) for r in risks]\n"
        )
    paths = os.pathsep.join(map(str, (tmp_path, root / "contracts")))
    lines = crosshair(
        *arguments, copy / "learner" / "algorithms.py", cwd=tmp_path, env={**os.environ, "PYTHONPATH": paths}
    )
    assert ["violated in consensus" in lines[0], "violated in td_elim" in lines[1]] == [True, True]
