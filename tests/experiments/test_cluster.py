"""Every address here is a port of 127.0.0.1 that the test itself has opened."""

import importlib.metadata
import logging
import socket
import sys
from pathlib import Path

import pytest
from distributed import LocalCluster

import lsvee_checked as lsvee
from lsvee_checked.experiments import audit, cluster

NOISY = ["random:H=2,M=2,N=4,seed=2", "--sample-scale", "1e-9", "--runs", 9, "--json"]


def local_cluster(workers, processes):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=2,
        processes=processes,
        protocol="tcp://",
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its HTTP routes would take port 8787
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="module")
def address():
    with local_cluster(2, processes=True) as started:
        yield started.scheduler_address


@pytest.mark.parametrize("command", [["audit"], ["sweep", "--epsilon", "0.1,0.3"]], ids=str)
def test_a_cluster_gives_the_same_bytes_and_resumes(cli, address, command, monkeypatch):
    monkeypatch.setattr(cluster, "_QUEUED", 3)
    here = cli(*command, *NOISY, "--results", "here.jsonl")
    Path("there.jsonl").write_bytes(Path("here.jsonl").read_bytes()[:2500])
    there = cli(*command, *NOISY, "--results", "there.jsonl", "--dask", address)
    assert there[:2] == here[:2]
    assert Path("there.jsonl").read_bytes() == Path("here.jsonl").read_bytes()


def test_a_replacement_travels_to_the_workers_and_its_crash_comes_back(cli, address):
    Path("mine.py").write_text(
        "import os\ndef broken(run, path, F, testing):\n    raise KeyError(os.getpid())\n"
    )
    done = cli("audit", *NOISY, "--dask", address, "--replace", "consensus=mine.py:broken")
    assert done.code == 2
    assert "line 3" in done.err


def test_workers_with_another_release_are_refused(two_doors, address, monkeypatch):
    monkeypatch.setattr(cluster, "_VERSION", "0.0.0")
    with pytest.raises(lsvee.UsageError, match=f"reports: {importlib.metadata.version('lsvee-checked')}"):
        audit(two_doors, 1, dask=address)


def test_a_scheduler_with_no_worker(two_doors, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 2)
    with local_cluster(0, processes=False) as started, pytest.raises(lsvee.UsageError, match="no worker"):
        audit(two_doors, 1, dask=started.scheduler_address)


def test_a_cluster_that_goes_away(two_doors, monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "PATIENCE", 2)
    monkeypatch.setattr(cluster, "_QUEUED", 2)
    results = tmp_path / "runs.jsonl"
    with local_cluster(1, processes=False) as started, pytest.raises(lsvee.BudgetError, match="was lost"):
        address = started.scheduler_address
        audit(
            two_doors, 9, dask=address, results=results, on_progress=lambda n, _: n == 2 and started.close()
        )
    assert audit(two_doors, 9, results=results).records == audit(two_doors, 9).records


@pytest.mark.parametrize("scheme", ["tcp", "nonsense"])
def test_a_scheduler_that_cannot_be_reached(cli, monkeypatch, scheme):
    monkeypatch.setattr(cluster, "PATIENCE", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = cli("audit", *NOISY, "--dask", f"{scheme}://127.0.0.1:{closed.getsockname()[1]}")
    assert done.code == 2
    assert "no Dask scheduler answers" in done.err


def test_without_dask_the_extra_is_named(cli, monkeypatch, address):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, cluster.__name__)
    done = cli("audit", *NOISY, "--dask", address)
    assert done.code == 2
    assert "[dask]" in done.err
