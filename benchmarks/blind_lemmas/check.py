"""Checks that each false lemma of a folder is violated in its witness, with nothing excused."""

import json
import sys
from importlib import import_module
from pathlib import Path

from refuting import WITNESSES

import lsvee_checked as lsvee


def main(folder):
    sys.path.insert(0, str(folder))
    algorithms, lemmas, witnesses = map(import_module, ("algorithms", "lemmas", "witnesses"))
    index = json.loads((folder / "index.json").read_text("utf-8"))
    false = [entry for entry in index if entry["kind"] != "true"]
    failed = 0
    for entry in false:
        if entry["algorithm"]:
            options = {"algorithm": getattr(algorithms, entry["algorithm"])}
        else:
            options = {"conjectures": [getattr(lemmas, entry["name"])]}
        id = f"{'claim' if entry['algorithm'] else 'conjecture'}.{entry['name']}"
        try:
            if entry["name"] in WITNESSES:
                WITNESSES[entry["name"]]()
            else:
                getattr(witnesses, entry["name"])(**options)
            verdict = "NOT VIOLATED"
        except lsvee.Violation as violation:
            result = violation.result
            clean = violation.finding.claim == id and len(result.findings) == 1
            small = max(result.shape.H, result.shape.K) <= 4 and result.shape.N <= 6
            verdict = "violated" if clean and small else f"UNCLEAN {[str(f) for f in result.findings]}"
        failed += verdict != "violated"
        print(id, verdict)
    return failed


if __name__ == "__main__":
    raise SystemExit(main(Path(sys.argv[1])) > 0)
