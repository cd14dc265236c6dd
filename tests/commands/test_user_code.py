"""A user's file runs as it would under plain Python, and cannot end the command with its own exit code."""

import json
import subprocess
import sys

import pytest

from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.guard import guarding
from lsvee_checked.runs.user_code import load_function


def test_annotations_are_evaluated(tmp_path):
    file = tmp_path / "typed.py"
    file.write_text("def f(x: int): ...")
    assert load_function(f"{file}:f").__annotations__ == {"x": int}


def test_a_file_that_exits_is_refused(cli, tmp_path):
    (tmp_path / "script.py").write_text("import sys; sys.exit(0)")
    code, _, err = cli("run", "lock", "--replace", "consensus=script.py:f")
    assert code == 2
    assert "cannot load 'script.py': it raised SystemExit" in err


@pytest.mark.parametrize("error", [ValueError("two\nlines"), SystemExit(0), GeneratorExit(), StopIteration()])
def test_the_guard_gives_one_line_with_the_users_own(error):
    with pytest.raises(UsageError) as caught, guarding("the regressor"):
        raise error
    assert str(caught.value).startswith(f"the regressor raised {type(error).__name__}")
    assert "test_user_code.py', line" in str(caught.value) and "\n" not in str(caught.value)
    assert caught.value.__cause__ is error


@pytest.mark.parametrize("error", [BudgetError, KeyboardInterrupt])
def test_the_guard_lets_our_own_errors_and_ctrl_c_through(error):
    with pytest.raises(error), guarding("the regressor"):
        raise error


NOISY = """
import atexit, os
from lsvee_checked import conjecture
print("loading")
atexit.register(print, "leaving")
@conjecture("lsvee")
def noisy(call):
    print("checking")
    os.write(1, b"as C does")
    return True
"""


@pytest.mark.parametrize("command", [["run"], ["audit", "--runs", "2", "--jobs", "2"]])
def test_what_a_user_prints_stays_out_of_the_json(tmp_path, two_doors_file, command):
    (tmp_path / "mine.py").write_text(NOISY)
    arguments = [*command, two_doors_file, "--json", "--conjecture", f"{tmp_path}/mine.py:noisy"]
    done = subprocess.run([sys.executable, "-m", "lsvee_checked", *arguments], capture_output=True, text=True)
    assert "format" in json.loads(done.stdout)
    assert all(word in done.stderr for word in ("loading", "checking", "as C does", "leaving"))
