"""What `falsify` finds at its default effort, which stage finds it, and whether it flags what is correct.

A folder of bugs has Python files, and a list.tsv with the columns kind (bug or rewrite), subroutine, file and
function. A folder of lemmas has an index.json, with the kind (false, corner or true), file, name and
algorithm of each. With no folder, the variants are those of student_code.py. Each search ends at its first
counterexample, which is shrunk and replayed as usual.
"""

import argparse
import csv
import json
import time
from collections import Counter
from pathlib import Path

import student_code

from lsvee_checked.errors import LsveeError
from lsvee_checked.runs.user_code import load_function
from lsvee_checked.verification.falsify.falsifier import Falsifier

CORRECT = "rewrite", "true"


def entries(folder):
    """Yield the kind, the name, the options and the conjectures of each."""
    if folder is None:
        yield from (("bug", *entry, []) for entry in student_code.BUGS.items())
        yield from (("rewrite", *entry, []) for entry in student_code.REWRITES.items())
    elif (folder / "index.json").exists():
        for row in json.loads((folder / "index.json").read_text("utf-8")):
            function = load_function(f"{folder / row['file']}:{row['algorithm'] or row['name']}")
            yield (
                row["kind"],
                row["name"],
                *(({"algorithm": function}, []) if row["algorithm"] else ({}, [function])),
            )
    else:
        with (folder / "list.tsv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                function = load_function(f"{folder / row['file']}:{row['function']}")
                yield row["kind"], row["function"], {"replace": {row["subroutine"]: function}}, []


def outcome(options, conjectures, examples):
    """Return the tool that refuted it, or "doubted" for any other failure, or "passed"; and the reason."""
    falsifier, doubt, closest = Falsifier(options, examples), None, ""
    try:
        for item in falsifier.items(falsifier.groups((), conjectures), first_only=True):
            if found := item.data.get("counterexample"):
                return item.data["tool"], f"{found['claim']}, example {item.data['examples']}"
            closest = closest or f"{item.status}; {item.detail}"
            if not item.ok:
                doubt = doubt or f"{item.id}: {item.status}: {item.detail.splitlines()[0]}"
    except LsveeError as error:
        doubt = str(error)
    return ("doubted", doubt) if doubt else ("passed", closest)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--kind", nargs="+", default=["bug", "false", "corner", *CORRECT])
    parser.add_argument("--names", nargs="+", default=[""], help="only those that contain one of these")
    parser.add_argument("--examples", type=int, help="in place of the default effort")
    arguments = parser.parse_args()
    for seed in arguments.seeds:
        wrong, correct = Counter(), Counter()
        for kind, name, options, conjectures in entries(arguments.folder):
            if kind in arguments.kind and any(word in name for word in arguments.names):
                start = time.process_time()
                word, reason = outcome({**options, "seed": seed}, conjectures, arguments.examples)
                (correct if kind in CORRECT else wrong)[word] += 1
                print(f"{kind:8}{name:44}{time.process_time() - start:6.1f} s  {word:12}{reason}", flush=True)
        print(f"seed {seed}: of the wrong, {dict(wrong)}; of the correct, {dict(correct)}", flush=True)


if __name__ == "__main__":
    main()
