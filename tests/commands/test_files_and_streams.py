"""No command loses a file, leaves a scratch file, or lets lost output pass for a failed check."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lsvee_checked import UsageError
from lsvee_checked.reports import terminal

LSVEE = [sys.executable, "-m", "lsvee_checked"]
SMALL = ["doors.json", "--runs", "1"]
WRITERS = {
    "trace": ["run", "doors.json", "--trace"],
    "html": ["run", "doors.json", "--html"],
    "audit": ["audit", *SMALL, "--results"],
    "csv": ["sweep", *SMALL, "--csv"],
    "problems": ["problems", "doors.json", "-o"],
}
writers = pytest.mark.parametrize("command", WRITERS.values(), ids=WRITERS)


@pytest.fixture(autouse=True)
def doors(cli, two_doors_file):
    shutil.copy(two_doors_file, "doors.json")


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@writers
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("doors.json", "named twice"),
        ("linked.txt", "named twice"),
        ("mine.py", "Python code"),
        ("pointer.txt", "Python code"),
        ("x" * 300, "File name too long"),
        ("loop", "symbolic links"),
        ("doors.json/below", "Not a directory"),
        (".", "not a regular file"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_output_is_refused_and_nothing_changes(cli, command, name, cause):
    Path("mine.py").write_text("# a module that a variant may import")
    Path("pointer.txt").symlink_to("mine.py")
    Path("linked.txt").hardlink_to("doors.json")
    Path("loop").symlink_to("loop")
    before = contents()
    done = cli(*command, name)
    assert (done.code, done.out, contents()) == (2, "", before)
    assert cause in done.err


@writers
def test_a_replaced_file_keeps_its_mode_and_may_have_a_long_name(cli, command):
    output = Path("x" * 245 + ".out")
    output.touch(0o600)
    assert cli(*command, output).code == 0
    assert (output.stat().st_mode & 0o777, output.stat().st_size > 0) == (0o600, True)


@pytest.mark.parametrize(
    "command",
    [
        ["run", "--sample-scale", "1e-12"],
        ["validate"],
        ["audit", "--runs", 1],
        ["sweep", "--runs", 1],
        ["run", "--max-calls", 1],
    ],
    ids=str,
)
def test_a_newline_in_a_name_stays_on_its_line(cli, command):
    document = Path("doors.json").read_text()
    for name in ("two-doors", "left", "right", "true", "decoy", "vault"):
        document = document.replace(f'"{name}"', json.dumps(f"{name}\nforged\r\u2028forged"))
    Path("doors.json").write_text(document)
    done = cli(command[0], "doors.json", *command[1:])
    assert done.code in (0, 4)
    assert not [line for line in (done.out + done.err).splitlines() if line.startswith("forged")]


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("arguments", [["run", "needle"], ["--help"], ["run", "--no-such-flag"]], ids=str)
def test_a_closed_pipe_gives_141(closed_pipe, arguments):
    assert subprocess.run([*LSVEE, *arguments], stdout=closed_pipe, stderr=closed_pipe).returncode == 141


def test_files_are_written_though_the_output_is_lost(closed_pipe):
    def sweep(output, name):
        done = subprocess.run(
            [*LSVEE, *WRITERS["csv"], name], stdout=output, stderr=subprocess.PIPE, text=True
        )
        return done.returncode, done.stderr, len(Path(name).read_text().splitlines())

    assert sweep(closed_pipe, "a.csv") == (141, "", 2)
    with Path("/dev/full").open("w") as full:
        assert sweep(full, "b.csv") == (
            2,
            "error: cannot write to standard output: No space left on device\n",
            2,
        )


def test_sigterm_leaves_no_scratch_file():
    Path("slow.py").write_text("import time\ndef f(*arguments):\n    print(flush=True)\n    time.sleep(60)")
    before = contents()
    command = [*LSVEE, *WRITERS["trace"], "t", "--html", "h", "--replace", "consensus=slow.py:f"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert contents() != before
        process.send_signal(signal.SIGTERM)
        process.communicate()
    assert (process.returncode, contents()) == (143, before)


@pytest.mark.parametrize(
    ("command", "status"),
    [(["audit", *SMALL], " s: 0/1 runs"), (["validate", "doors.json"], " s")],
    ids=["with a meter", "without one"],
)
def test_one_long_step_shows_signs_of_life_without_a_terminal(cli, capsys, monkeypatch, command, status):
    def wait(*arguments, **keywords):
        said, deadline = "", time.monotonic() + 30
        while f"{status}\n" not in said and time.monotonic() < deadline:
            time.sleep(0.01)
            said += capsys.readouterr().err
        raise UsageError(f"heard {said}")

    monkeypatch.setattr(terminal, "HEARTBEAT", 0.01)
    monkeypatch.setattr("lsvee_checked.experiments.workers.perform_here", wait)
    monkeypatch.setattr("lsvee_checked.cli.commands.validate.recipe_of", wait)
    assert re.search(rf"working for \d+{status}\n", cli(*command).err.partition("heard")[2])
