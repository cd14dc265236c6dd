"""A user's file runs as it would under plain Python, and cannot end the command with its own exit code."""

from lsvee_checked.runs.user_code import load_function


def test_annotations_are_evaluated(tmp_path):
    file = tmp_path / "typed.py"
    file.write_text("def f(x: int): ...")
    assert load_function(f"{file}:f").__annotations__ == {"x": int}


def test_a_file_that_exits_is_refused(cli, tmp_path):
    (tmp_path / "script.py").write_text("import sys; sys.exit(0)")
    code, _, err = cli("run", "lock", "--replace", "consensus=script.py:f")
    assert code == 2
    assert "cannot load 'script.py': SystemExit" in err
