from contextlib import nullcontext

import pytest

import lsvee_checked as lsvee
from lsvee_checked.verification.coq.replay import compiled, load_transcript


@pytest.fixture(scope="session")
def coq(needs_coq):
    with compiled() as ready:
        yield ready


@pytest.fixture
def compiled_once(coq, monkeypatch):
    """`lsvee coq` without its compilation, which the examples of docs/proofs.md go through."""
    monkeypatch.setattr("lsvee_checked.verification.coq.replay.compiled", lambda seconds: nullcontext(coq))


@pytest.fixture
def record(tmp_path):
    """The transcript of a run, by way of its file."""

    def run(problem, **options):
        lsvee.run(problem, transcript=tmp_path / "run.json", **options)
        return load_transcript(tmp_path / "run.json")

    return run
