"""The built-in harnesses and their twins."""

import importlib
import inspect
import json
import pkgutil
import shutil
import subprocess
import sys

from lsvee_checked.verification.symbolic import Ratio, harnesses, twins
from lsvee_checked.verification.symbolic.catalogue import CATALOGUE
from lsvee_contracts.catalogue import CLAIMS


def functions(package):
    found = {}
    for module in pkgutil.iter_modules(package.__path__):
        loaded = importlib.import_module(f"{package.__name__}.{module.name}")
        for name, function in inspect.getmembers(loaded, inspect.isfunction):
            if function.__module__ == loaded.__name__ and "post:" in (function.__doc__ or ""):
                found[f"{module.name}.{name}"] = function
    return found


def contract(function):
    return inspect.signature(function), inspect.getdoc(function).partition("\n\n")[2]


SOUND, BROKEN = functions(harnesses), functions(twins)


def test_the_catalogue_lists_every_harness_with_real_claims():
    assert sorted(entry.id for entry in CATALOGUE) == sorted(SOUND) == sorted(BROKEN)
    assert all(entry.claims and set(entry.claims) <= set(CLAIMS) for entry in CATALOGUE)


def test_a_twin_has_the_contract_of_its_harness():
    assert {id: contract(f) for id, f in BROKEN.items()} == {id: contract(f) for id, f in SOUND.items()}


def test_every_harness_is_confirmed_and_every_twin_refuted(cli):
    code, out, _ = cli("symbolic", "--json")
    results = {result["id"]: result for result in json.loads(out)["results"]}
    assert {id: result["status"] for id, result in results.items()} == {
        **dict.fromkeys(SOUND, "confirmed over all paths"),
        **{f"{id}.twin": "refuted" for id in SOUND},
    }
    assert code == 0
    assert results["equivalence.agree.twin"]["replay"].startswith("diffbehavior")
    for id, sound in SOUND.items():
        call = results[f"{id}.twin"]["counterexample"]
        names = {**sound.__globals__, "Ratio": Ratio}
        right, wrong = (eval(call, {**names, sound.__name__: f}) for f in (sound, BROKEN[id]))
        assert right != wrong, call


def test_a_bug_in_the_product_is_found(cli, root, tmp_path, monkeypatch):
    copy = shutil.copytree(root / "lsvee_checked", tmp_path / "changed" / "lsvee_checked")
    with (copy / "learner" / "kernels.py").open("a") as kernels:
        kernels.write("\ndef passes(estimate, v_star_estimate, epsilon_demand):\n    return True\n")
    claims = shutil.copytree(root / "contracts" / "lsvee_contracts", copy.parent / "lsvee_contracts")
    file = claims / "claims" / "td_elim.py"
    true_of_one_observation = "2 * mean + 4 * phi_squared"
    file.write_text(
        file.read_text("utf-8").replace("32 * mean + 64 * phi_squared", true_of_one_observation), "utf-8"
    )
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
    code, out, _ = cli("symbolic", "lemma6", "equivalence.passes", "lemma1.variance")
    assert code == 1
    assert "lemma1.variance: refuted\nvariance(" in out
    assert "termination.lemma6: refuted\nlemma6(PolicyTest(" in out
    assert "equivalence.passes: refuted\npasses(" in out


def test_plain_crosshair_agrees():
    targets = [f"{package.__name__}.schedule.retest" for package in (harnesses, twins)]
    command = [sys.executable, "-m", "crosshair", "check", "--report_all", *targets]
    sound, broken = sorted(subprocess.run(command, capture_output=True, text=True).stdout.splitlines())
    assert "Confirmed over all paths" in sound
    assert "false when calling retest(" in broken
