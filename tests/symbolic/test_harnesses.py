"""The built-in harnesses and their twins."""

import importlib
import inspect
import json
import pkgutil
import shutil
import subprocess
import sys

from lsvee_checked.verification.symbolic import Ratio, harnesses
from lsvee_checked.verification.symbolic.catalogue import CATALOGUE
from lsvee_contracts.catalogue import CLAIMS

HARNESSES = {
    f"{module.name}.{name}": function
    for module in pkgutil.iter_modules(harnesses.__path__)
    for name, function in vars(importlib.import_module(f"{harnesses.__name__}.{module.name}")).items()
    if inspect.isfunction(function) and "post:" in (function.__doc__ or "")
}


def test_the_catalogue_lists_every_harness_with_real_claims():
    assert sorted(entry.id for entry in CATALOGUE) == sorted(HARNESSES)
    assert all(entry.claims and set(entry.claims) <= set(CLAIMS) for entry in CATALOGUE)


def test_every_harness_is_confirmed_and_every_twin_refuted(cli):
    code, out, _ = cli("symbolic", "--json")
    results = {result["id"]: result for result in json.loads(out)["results"]}
    assert {id: (result["status"], result["tool"]) for id, result in results.items()} == {
        **dict.fromkeys(HARNESSES, ("confirmed over all paths", "crosshair")),
        **{f"{id}.twin": ("refuted", "crosshair") for id in HARNESSES},
    }
    assert code == 0
    for id, harness in HARNESSES.items():
        call, names = results[f"{id}.twin"]["counterexample"], {**harness.__globals__, "Ratio": Ratio}
        assert eval(call, names) != eval(call.replace("bug=True", "bug=False"), names), call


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
    assert "termination.lemma6: refuted\nlemma6(Ratio(" in out
    assert "equivalence.passes: refuted\npasses(" in out


def test_plain_crosshair_agrees():
    command = [
        sys.executable,
        "-m",
        "crosshair",
        "check",
        "--report_all",
        f"{harnesses.__name__}.termination.lemma6",
    ]
    assert "Confirmed over all paths" in subprocess.run(command, capture_output=True, text=True).stdout
