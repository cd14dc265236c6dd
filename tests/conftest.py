import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import lsvee_checked as lsvee
from lsvee_checked.cli import main
from lsvee_checked.verification.coq import programs

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


class Finished(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def two_doors_file(root):
    return root / "examples" / "two-doors.json"


@pytest.fixture(scope="session")
def two_doors(two_doors_file):
    return lsvee.load_problem(two_doors_file)


@pytest.fixture(scope="session")
def needs_coq():
    if not shutil.which("coqc") and not os.environ.get("CI"):
        pytest.skip(f"the Coq proofs and replays are not tested without Coq; {programs.INSTALL}")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs `lsvee` in this process, in an empty folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("lsvee_checked.reports.terminal.HEARTBEAT", 3600)  # a busy machine changes no output

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Finished(stop.value.code, *capsys.readouterr())

    return run
