"""CrossHair's own commands, on a file of conjectures and on our subroutines."""

import os
import shutil
import subprocess
import sys
import threading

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

@conjecture("consensus")
def drops_a_part(call):
    call.phi < 0
    return True

@conjecture("consensus", premises=["misspelt"])
def has_no_such_premise(call):
    return True
"""
THEOREM_4 = """
from lsvee_checked import at_most, conjecture

def sound(call, slack):
    if call.agreed:
        return at_most(max(call.values.values()) - min(call.values.values()), call.epsilon_test + slack)

@conjecture("consensus")
def as_printed(call):
    return sound(call, 2 * call.phi)

@conjecture("consensus")
def sharper(call):
    return sound(call, 199 * call.phi / 100)
"""
ONE_CLAIM = """
from lsvee_checked import at_most, conjecture

@conjecture("consensus")
def mine(call):
    if call.agreed:
        return {}
    return at_most(0, call.phi)
"""


@pytest.fixture
def broken(root, tmp_path, monkeypatch):
    """The file of our subroutines, in a copy of the package whose two tests are wrong."""
    copy = shutil.copytree(root / "lsvee_checked", tmp_path / "lsvee_checked")
    with (copy / "learner" / "kernels.py").open("a") as kernels:
        kernels.write(
            "\nagree = lambda *_: False\nsurvive = lambda risks, _: [r == min(risks) for r in risks]\n"
        )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, (tmp_path, root / "contracts"))))
    monkeypatch.chdir(tmp_path)
    return copy / "learner" / "algorithms.py"


def crosshair(*arguments, **options):
    command = [sys.executable, "-m", "crosshair", *map(str, arguments)]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert not finished.stderr
    return finished.stdout.splitlines()


def test_check_refutes_the_false_conjectures_and_no_true_one(tmp_path):
    (file := tmp_path / "mine.py").write_text(CONJECTURES, encoding="utf-8")
    lines = crosshair("check", "--report_all", file)
    found = {int(line.split(":")[1]): line for line in lines}
    assert {number: "error:" in line for number, line in found.items()} == {
        **dict.fromkeys((4, 16, 24, 29), True),
        **dict.fromkeys((8, 12), False),
    }
    assert "conjecture.half_of_phi violated" in found[4] and "it drew" in found[4]
    assert "never used it" in found[24] and "rests on misspelt" in found[29]


def test_check_confirms_theorem_4_iii_and_refutes_it_with_a_smaller_constant(tmp_path):
    (file := tmp_path / "mine.py").write_text(THEOREM_4, encoding="utf-8")
    true, false = crosshair("check", "--report_all", "--per_condition_timeout", 120, file)
    assert "info: Confirmed over all paths" in true and "conjecture.sharper violated" in false


def test_check_does_not_confirm_what_fails_where_no_search_looks(tmp_path):
    (file := tmp_path / "mine.py").write_text(ONE_CLAIM.format("call.n != 10**30"), encoding="utf-8")
    (line,) = crosshair("check", "--report_all", "--per_condition_timeout", 3, file)
    assert "info: Not confirmed" in line


def test_watch_reports_a_false_conjecture_and_a_broken_subroutine(broken, tmp_path):
    (file := tmp_path / "mine.py").write_text(ONE_CLAIM.replace("0, call", "1, call"), encoding="utf-8")
    command = [sys.executable, "-u", "-m", "crosshair", "watch", file, broken]
    awaited = {"mine violated", "decision violated in consensus", "violated in td_elim"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as watch:
        (timer := threading.Timer(60, watch.terminate)).start()
        while awaited and (line := watch.stdout.readline()):
            awaited = {words for words in awaited if words not in line}
        timer.cancel()
        watch.terminate()
    assert not awaited


def test_cover_gives_a_real_call_for_each_branch(tmp_path):
    (file := tmp_path / "mine.py").write_text(ONE_CLAIM.format("True"), encoding="utf-8")
    lines = crosshair("cover", file)
    assert len(lines) == 2 and all(line.startswith("mine(<H = 1") for line in lines)


def test_cover_runs_our_subroutines_to_their_ends():
    names = (f"lsvee_checked.learner.algorithms.{name}" for name in ("consensus", "td_elim"))
    out = "\n".join(crosshair("cover", "--example_output_format", "pytest", *names))
    assert ") == Agreement(" in out and ") == Trained(" in out and "raises" not in out


def test_our_subroutines_are_checked_against_their_own_contracts(request):
    names = (f"lsvee_checked.learner.algorithms.{name}" for name in ("consensus", "td_elim"))
    assert ["info: Not confirmed" in line for line in crosshair("check", "--report_all", *names)] == [
        True
    ] * 2
    lines = crosshair("check", request.getfixturevalue("broken"))
    assert ["violated in consensus" in lines[0], "violated in td_elim" in lines[1]] == [True, True]
