"""Real processes: the number of workers, Ctrl-C and kill -9."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

import lsvee_checked as lsvee
from lsvee_checked.experiments import audit

NOISY = ["random:H=2,M=2,N=4,seed=2", "--sample-scale", "1e-9", "--runs", "12", "--json"]
GATED = """
import time
from pathlib import Path
from lsvee_checked.learner.algorithms import lsvee

def gated(run, F, epsilon, delta):
    while Path("gate").exists() and Path("runs.jsonl").read_bytes().count(b"\\n") >= 3:
        time.sleep(0.05)
    time.sleep(0.05 * Path("gate").exists())
    return lsvee(run, F, epsilon, delta)
"""


@pytest.mark.parametrize("command", [["audit"], ["sweep", "--epsilon", "0.1,0.3"]], ids=str)
def test_the_bytes_are_the_same_for_any_number_of_workers(cli, command):
    outputs = [cli(*command, *NOISY, "--jobs", jobs, "--results", f"{jobs}.jsonl")[:2] for jobs in (1, 2)]
    assert outputs[0] == outputs[1]
    assert len({json.loads(line)["episodes"] for line in Path("1.jsonl").read_text().splitlines()}) > 2
    assert Path("1.jsonl").read_bytes() == Path("2.jsonl").read_bytes()


def test_the_runs_are_made_in_other_processes(two_doors, tmp_path):
    def sign(draw, fair):
        (tmp_path / str(os.getpid())).touch()

    audit(lsvee.counted(two_doors, sign), 4, jobs=2)
    signed = {int(path.name) for path in tmp_path.iterdir()}
    assert signed and os.getpid() not in signed


def test_a_worker_that_dies_is_reported(two_doors):
    parent = os.getpid()
    with pytest.raises(lsvee.BudgetError, match="a worker process died"):
        audit(lsvee.counted(two_doors, lambda *_: os.getpid() == parent or os._exit(1)), 4, jobs=2)


def test_a_task_that_cannot_be_copied_is_refused(two_doors):
    lock = threading.Lock()
    with pytest.raises(lsvee.UsageError, match="its own copy"):
        audit(lsvee.counted(two_doors, lambda *_: lock.locked() or None), 1)


@pytest.mark.parametrize(("stop", "jobs"), [("Ctrl-C", 1), ("Ctrl-C", 2), ("kill -9", 2)])
def test_the_same_command_resumes(cli, stop, jobs):
    Path("gated.py").write_text(GATED)
    command = ["audit", *NOISY, "--runs", "20", "--replace", "lsvee=gated.py:gated"]
    unbroken = cli(*command, "--results", "unbroken.jsonl")
    command += ["--results", "runs.jsonl"]
    results = Path("runs.jsonl")
    results.touch()
    Path("gate").touch()
    with subprocess.Popen(
        [sys.executable, "-m", "lsvee_checked", *command, "--jobs", str(jobs)],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    ) as process:
        try:
            while results.read_bytes().count(b"\n") < 3:
                assert process.poll() is None
                time.sleep(0.05)
            if stop == "Ctrl-C":
                os.killpg(process.pid, signal.SIGINT)
            else:
                process.kill()
            _, errors = process.communicate(timeout=60)  # the pipe closes when the last worker has gone
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if stop == "Ctrl-C":
        assert process.returncode == 130
        assert "the same command resumes" in errors and "Traceback" not in errors
    assert 3 <= results.read_bytes().count(b"\n") < 20
    Path("gate").unlink()
    resumed = cli(*command)
    assert "resuming" in resumed.err
    assert resumed[:2] == unbroken[:2]
    assert results.read_bytes() == Path("unbroken.jsonl").read_bytes()
    assert not list(Path().glob(".*"))


def test_a_worker_imports_nothing_heavy():
    program = "import sys, lsvee_checked.experiments.workers; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"scipy", "matplotlib", "distributed", "z3", "hypothesis", "gymnasium", "typer"}


def test_a_crash_in_a_copied_function_names_its_file(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def crash(run, path, F, testing):\n    return 1 / 0\n")
    finished = cli("audit", "random", "--runs", "2", "--replace", "consensus=mine.py:crash")
    assert (finished.code, "mine.py', line 2" in finished.err) == (2, True)
