"""cosmic-ray on the learner and the predicates: how many of its mutants do the tests kill?

    pip install cosmic-ray
    python benchmarks/mutation.py FOLDER

It works on copies of the tree in FOLDER, one for each core, and takes about an hour of CPU. Run it again with
the same FOLDER to go on, or to try new tests: only mutants not yet killed run again, and all those of a file
that has changed. Exits 1 below 95%, counting every survivor, equivalent or not.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from cosmic_ray.work_db import use_db

ROOT = Path(__file__).resolve().parent.parent
MODULES = [
    "lsvee_checked/learner",
    "contracts/lsvee_contracts/claims",
    "contracts/lsvee_contracts/estimators.py",
]
PYTEST = f"{sys.executable} -m pytest -xq --tb=no"
# The first command is there for speed: it kills most mutants of the predicates in half a second.
TESTS = (
    f"{PYTEST} --noconftest tests/specification/test_predicates.py tests/learner/test_kernels.py && "
    f"{PYTEST} tests/learner/test_adaptive.py tests/learner/test_runs.py tests/monitor "
    "tests/learner/test_reference.py tests/betting"
)
SETTINGS = f"""
[cosmic-ray]
module-path = {json.dumps(MODULES)}
timeout = 90.0
test-command = {json.dumps(f"sh -c 'ulimit -v 4000000; {TESTS}'")}
distributor.name = "local"
"""


def start(tree, *words):
    path = os.pathsep.join(map(str, (tree, tree / "contracts")))
    variables = {**os.environ, "PYTHONPATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.Popen([sys.executable, "-m", *words], cwd=tree, env=variables)


def finish(*processes):
    if any([process.wait() for process in processes]):  # noqa: C419 (wait for them all)
        sys.exit("a step failed")


def copy_tree(tree):
    shutil.rmtree(tree, ignore_errors=True)
    for part in ("lsvee_checked", "contracts", "tests", "examples"):
        shutil.copytree(ROOT / part, tree / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tree)
    (tree / "settings.toml").write_text(SETTINGS)
    finish(start(tree, "compileall", "-q", "."))


def name_of(item):
    (mutation,) = item.mutations
    digest = hashlib.sha256((ROOT / mutation.module_path).read_bytes()).hexdigest()[:12]
    place = f"{mutation.module_path}:{mutation.start_pos[0]}"
    return f"{place} {mutation.operator_name} {mutation.occurrence} {digest}"


def main(folder):
    trees = [folder / f"tree-{i}" for i in range(os.cpu_count())]
    record = folder / "outcomes.json"
    outcomes = json.loads(record.read_text()) if record.exists() else {}
    for tree in trees:
        copy_tree(tree)
    finish(start(trees[0], "cosmic_ray.cli", "baseline", "settings.toml"))
    finish(start(trees[0], "cosmic_ray.cli", "init", "settings.toml", "all.sqlite"))
    with use_db(trees[0] / "all.sqlite") as db:  # most uses of | are in annotations, which never run
        items = [i for i in db.work_items if "Operator_BitOr_" not in i.mutations[0].operator_name]
    names = {item.job_id: name_of(item) for item in items}
    left = [item for item in items if outcomes.get(names[item.job_id], [""])[0] not in ("killed", "timeout")]
    for i, tree in enumerate(trees):
        with use_db(tree / "mine.sqlite") as db:
            db.add_work_items(left[i :: len(trees)])
    try:
        finish(*[start(tree, "cosmic_ray.cli", "exec", "settings.toml", "mine.sqlite") for tree in trees])
    finally:
        for tree in trees:
            with use_db(tree / "mine.sqlite") as db:
                for job, result in db.results:
                    outcome = "timeout" if result.output == "timeout" else result.test_outcome.value
                    outcomes[names[job]] = outcome, result.diff
        record.write_text(json.dumps(outcomes))

    counts = Counter(outcomes[name][0] for name in names.values())
    for name in sorted(names.values()):
        if outcomes[name][0] == "survived":
            added = [line[1:].strip() for line in outcomes[name][1].splitlines() if line[:2] in ("+ ", "+@")]
            print(*name.split()[:2], *added)
    score = (counts["killed"] + counts["timeout"]) / len(names)
    print(f"{score:.1%} of {len(names):,} mutants were killed: {dict(counts)}")
    return score < 0.95


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else __doc__)
