"""The package works from a wheel and from a git URL, away from the checkout."""

import json
import os
import subprocess
import sys

import pytest


def call(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True, **options).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs(source, root, two_doors_file, tmp_path):
    pip = (sys.executable, "-m", "pip")
    offline = ("--no-deps", "--no-index", "--no-build-isolation")
    if source == "wheel":
        call(*pip, "wheel", *offline, "--wheel-dir", tmp_path, root)
        (target,) = tmp_path.glob("*.whl")
    elif (root / ".git").exists():
        target = f"git+{root.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    site = tmp_path / "site"
    call(*pip, "install", *offline, "--target", site, target)
    away = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    where = "import lsvee_checked as a, lsvee_contracts as b; print(a.__file__, b.__file__)"
    assert call(sys.executable, "-c", where, **away).count(str(site)) == 2
    report = call(site / "bin" / "lsvee", "run", two_doors_file, "--json", "--html", "r.html", **away)
    assert json.loads(report)["outcome"] == "held"
    assert (site / "lsvee_checked" / "py.typed").exists()
