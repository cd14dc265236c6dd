import codecs
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest

import lsvee_checked as lsvee
from lsvee_checked.experiments import audit, load_results

COMMAND = ["audit", "doors.json", "--runs", 4, "--results", "runs.jsonl", "--json"]
RESULTS = Path("runs.jsonl")
VARIANT = """
from lsvee_checked.learner.algorithms import consensus
SLACK = {}
def helper(): return SLACK
def mine(run, path, F, testing):
    helper()
    return consensus(run, path, F, testing)
"""


@pytest.fixture
def unbroken(cli, two_doors_file):
    """What the command prints and writes when nothing stops it."""
    shutil.copy(two_doors_file, "doors.json")
    return cli(*COMMAND).out, RESULTS.read_bytes()


def refused(cli, *arguments):
    before = RESULTS.read_bytes()
    done = cli(*arguments)
    assert (done.code, done.out, RESULTS.read_bytes()) == (2, "", before)
    return done.err


DAMAGE = {
    "empty": (lambda lines: b"", 0),
    "torn in the first stamp": (lambda lines: lines[0][:20], 0),
    "torn": (lambda lines: lines[0] + lines[1][:300], 1),
    "torn before the newline": (lambda lines: lines[0] + lines[1][:-1], 2),
    "zeros from a power cut": (lambda lines: lines[0] + lines[1][:9] + bytes(99), 1),
    "out of order, with gaps": (lambda lines: lines[3] + lines[1], 2),
    "saved by an editor": (
        lambda lines: codecs.BOM_UTF8 + b"".join(lines[:3]).replace(b"\n", b"\r\n\r\n"),
        3,
    ),
    "with carriage returns alone": (lambda lines: b"".join(lines[:3]).replace(b"\n", b"\r"), 3),
    "whole": (b"".join, 4),
}


@pytest.mark.parametrize(("damage", "kept"), DAMAGE.values(), ids=DAMAGE)
def test_resuming_gives_the_unbroken_result(cli, unbroken, damage, kept):
    RESULTS.write_bytes(damage(unbroken[1].splitlines(keepends=True)))
    assert len(load_results(RESULTS)) == kept
    done = cli(*COMMAND)
    assert (done.out, RESULTS.read_bytes()) == unbroken
    assert (f"resuming: {kept} of 4" in done.err) == (kept > 0)


def test_each_run_is_written_as_it_ends_and_is_not_run_again(unbroken):
    RESULTS.write_bytes(unbroken[1][: unbroken[1].index(b"\n") + 200])
    seen = []

    def look(done, total):
        seen.append((done, len([json.loads(line) for line in RESULTS.read_bytes().splitlines()])))

    audit("doors.json", 4, results=RESULTS, on_progress=look)
    assert seen == [(1, 1), (2, 2), (3, 3), (4, 4)]


@pytest.mark.parametrize(
    "other",
    [
        ["--runs", 3],
        ["--seed", 1],
        ["--epsilon", "0.1000000000000000000001"],
        ["--delta", "0.2"],
        ["--schedule", "tight"],
        ["--sample-scale", "0.5"],
        ["--constant", "phi=300"],
        ["--theorems-only"],
        ["--force"],
        ["--max-calls", 99],
    ],
    ids=str,
)
def test_other_arguments_are_refused(cli, unbroken, other):
    RESULTS.write_bytes(unbroken[1][:-50])
    message = refused(cli, *COMMAND, *other)
    assert "other arguments" in message and "lsvee run doors.json --seed 0" in message


def test_another_spelling_of_the_same_arguments_resumes(cli, unbroken):
    Path("doors.json").write_text(json.dumps(json.loads(Path("doors.json").read_text())), "utf-16")
    assert cli(*COMMAND, "--epsilon", "1/10", "--jobs", 2).out == unbroken[0]


def test_a_changed_problem_file_is_refused(cli, unbroken):
    document = json.loads(Path("doors.json").read_text())
    next(iter(document["regressors"]["decoy"].values()))[0] = "1/77"
    Path("doors.json").write_text(json.dumps(document))
    assert "before the problem" in refused(cli, *COMMAND)


def test_another_grid_is_refused_and_the_csv_is_left(cli):
    command = ["sweep", "lock:H=2", "--schedule", "tight", "--runs", 1, "--csv", "runs.csv"]
    assert cli(*command, "-K", "2,3").code == 0
    table = Path("runs.csv").read_bytes()
    assert "other arguments" in refused(cli, *command, "-K", "2,4")
    assert Path("runs.csv").read_bytes() == table


def test_a_variant_with_no_source_file_counts_by_what_it_holds(two_doors, tmp_path):
    def run_with(source):
        scope = {"__name__": "mine"}
        exec(source, scope)
        return audit(two_doors, 1, results=tmp_path / "runs.jsonl", replace={"consensus": scope["mine"]})

    first = run_with(VARIANT.format(1))
    assert run_with("# a remark\nunused = 3\n" + VARIANT.format(1)).records == first.records
    for changed in (VARIANT.format(2), VARIANT.format(1).replace("return SLACK", "return -SLACK")):
        with pytest.raises(lsvee.UsageError, match="your own code"):
            run_with(changed)


@pytest.mark.parametrize(
    "use",
    [
        "import slack; slack.amount()",
        "from slack import amount; amount()",
        "import importlib; importlib.import_module('slack').amount()",
        "from box import inner; inner.amount()",
        "import box.inner as it; it.amount()",
    ],
)
def test_a_changed_module_that_a_variant_imports_as_it_runs_is_refused(two_doors, tmp_path, monkeypatch, use):
    (tmp_path / "box").mkdir()
    (tmp_path / "box" / "inner.py").write_text("def amount():\n    from .deep import SLACK\n    return SLACK")
    (tmp_path / "slack.py").write_text("from box.inner import amount")
    monkeypatch.syspath_prepend(tmp_path)
    scope = {"__name__": "mine"}
    exec(VARIANT.format(0).replace("    helper()", f"    {use}"), scope)

    def run_with(deep):
        (tmp_path / "box" / "deep.py").write_text(deep)
        try:
            return audit(two_doors, 1, results=tmp_path / "runs.jsonl", replace={"consensus": scope["mine"]})
        finally:
            for name in ("slack", "box", "box.inner", "box.deep"):
                sys.modules.pop(name, None)

    assert run_with("SLACK = 1").records == run_with("SLACK = 1").records
    with pytest.raises(lsvee.UsageError, match="your own code"):
        run_with("SLACK = 1000")


MINE = """
from functools import cached_property, lru_cache
from pathlib import Path
from types import MappingProxyType
from lsvee_checked import at_most, conjecture, sqrt
import nearby

SETTINGS, ROOT, LOADED = MappingProxyType({"gain": 1}), sqrt(2), Path("table.txt").read_text()

@lru_cache(8)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

class Knob:
    uses = 0
    @cached_property
    def size(self):
        Knob.uses += 1
        return len(LOADED)

@conjecture("consensus")
def claim(call):
    float(ROOT)
    bound = sqrt(call.K) * ROOT * fibonacci(9) * Knob().size * nearby.SIZE
    return at_most(claim.least * SETTINGS["gain"], bound)
claim.least = 1
"""
FILES = {
    "mine.py": MINE,
    "nearby.py": "SIZE = len(open('size.txt').read())\ndef later():\n    import further",
    "further.py": "DEPTH = 1",
    "table.txt": "1",
    "size.txt": "1",
}


def audit_of_mine(folder, edit=("", "", ""), jobs=1):
    for name, text in FILES.items():
        (folder / name).write_text(text.replace(*edit[1:]) if name == edit[0] else text)
    words = f"audit lock:H=2,K=2 --runs 2 --jobs {jobs} --results r.jsonl --conjecture mine.py:claim"
    command = [sys.executable, "-B", "-m", "lsvee_checked", *words.split()]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def results_of_mine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mine")
    assert audit_of_mine(folder).returncode == 0
    return (folder / "r.jsonl").read_bytes()


def test_own_code_resumes_with_the_same_bytes_in_another_folder_and_with_workers(tmp_path, results_of_mine):
    (tmp_path / "r.jsonl").write_bytes(results_of_mine.splitlines(keepends=True)[1])
    assert "resuming: 1 of 2" in audit_of_mine(tmp_path, jobs=2).stderr
    assert (tmp_path / "r.jsonl").read_bytes() == results_of_mine


@pytest.mark.parametrize(
    "edit",
    [
        ("mine.py", '"gain": 1', '"gain": 2'),
        ("mine.py", "least = 1", "least = 2"),
        ("further.py", "1", "2"),
        ("table.txt", "1", "22"),
        ("size.txt", "1", "22"),
    ],
    ids=str,
)
def test_no_edit_goes_unnoticed(tmp_path, results_of_mine, edit):
    (tmp_path / "r.jsonl").write_bytes(results_of_mine)
    done = audit_of_mine(tmp_path, edit)
    assert (done.returncode, "your own code changed" in done.stderr) == (2, True)


def test_an_edited_algorithm_is_refused(cli):
    Path("own.py").write_text(source := "def first(run, F, epsilon, delta):\n    return 0\n")
    command = ["audit", "lock:H=2", "--algorithm", "own.py:first", "--runs", 2, "--results", RESULTS]
    cli(*command)
    assert "resuming: 2 of 2" in cli(*command).err
    Path("own.py").write_text(source.replace("0", "1"))
    assert "your own code changed" in refused(cli, *command)


def test_an_environment_resumes_whatever_its_clocks_and_spare_generators_hold(tmp_path):
    def run_with(**lake):
        env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make("FrozenLake-v1", desc=["SG"], **lake))
        env.action_space.sample()
        task = lsvee.stepped(env, model=lsvee.from_gymnasium(env, horizon=1))
        return audit(task, 1, schedule="betting", epsilon=0.9, results=tmp_path / RESULTS).records

    assert run_with() == run_with()
    with pytest.raises(lsvee.UsageError, match="problem or your own code"):
        run_with(is_slippery=False)


def test_a_notebook_resumes_though_its_class_has_been_copied(two_doors, tmp_path):
    scope = {"__name__": "notebook"}
    knob = "SLACK = [1]\nclass Knob:\n    def turn(self): return SLACK"
    exec(VARIANT.format(0).replace("    helper()", "    helper(), Knob().turn()") + knob, scope)
    for _ in range(2):
        assert (
            audit(two_doors, 1, results=tmp_path / "r.jsonl", replace={"consensus": scope["mine"]}).runs == 1
        )


def test_no_output_takes_the_place_of_another_kind(cli, unbroken):
    outputs = {
        "runs.jsonl": [*COMMAND[:-3], "--results"],
        "trace": ["run", "lock:H=2", "--trace"],
        "page": ["run", "lock:H=2", "--html"],
        "transcript": ["run", "doors.json", "--schedule", "tight", "--transcript"],
        "problem": ["problems", "lock:H=2", "-o"],
        "table": ["sweep", "lock:H=2", "--runs", 1, "--results", "swept.jsonl", "--csv"],
    }
    for name, command in outputs.items():
        assert [cli(*command, name).code for _ in range(2)] == [0, 0]
        before = Path(name).read_bytes()
        for other in outputs.keys() - {name}:
            assert (cli(*outputs[other], name).code, Path(name).read_bytes()) == (2, before), (name, other)


def test_a_sampler_with_another_bias_is_refused(two_doors, tmp_path):
    def run_with(bias):
        def script(draw, fair):
            return fair._replace(total=fair.total + bias) if draw.kind == "rollout" else None

        return audit(lsvee.counted(two_doors, script), 1, results=tmp_path / "runs.jsonl")

    assert run_with(1).records == run_with(1).records
    with pytest.raises(lsvee.UsageError, match="your own code"):
        run_with(2)


def test_a_fingerprint_is_the_same_in_every_process():
    program = """
import collections, dataclasses, enum, functools, threading, numpy
from lsvee_checked.experiments.fingerprint import fingerprint
class Side(enum.Enum):
    LEFT = 1
@dataclasses.dataclass
class Knob:
    size: int
    @property
    def twice(self): return 2 * self.size
Pair = collections.namedtuple("Pair", "a b")
@functools.cache
def recurse(n): return n in {"a", "b", "c"} or recurse(n)
def make(value):
    return lambda: (value, Knob, Side.LEFT, recurse, lock, table, Pair(1, 2))
lock, table = threading.Lock(), numpy.eye(3)
values = Knob(1), Knob(2), {"x", "y", "z"}, numpy.zeros(2), numpy.ones(2), Pair(1, 2), Pair(1, 3)
print(*(fingerprint(make(value)) for value in values))
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", program], env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second
    assert len(set(first.split())) == 7


FOREIGN = {
    "a note with no newline": (lambda data: b"my notes", "line 1 is not a run"),
    "other JSON": (lambda data: b'{"format": 1}\n', "line 1 is not a run"),
    "a list": (lambda data: b"[1]\n", "line 1 is not a run"),
    "deep nesting": (lambda data: b"[" * 10**5 + b"\n", "line 1 is not a run"),
    "binary": (lambda data: b"\x89PNG\xff\n", "line 1 is not a run"),
    "a note at the end": (lambda data: data + b"my notes", "line 5 is not a run"),
    "torn in the middle": (lambda data: data[:200] + b"\n" + data, "line 1 is not a run"),
    "a wrong type": (lambda data: data.replace(b'"seed": 2', b'"seed": []'), "line 3 is not a run (seed: "),
    "newer": (lambda data: data.replace(b'"format": 3', b'"format": 99'), "format 99, which is newer"),
}


@pytest.mark.parametrize(("change", "message"), FOREIGN.values(), ids=FOREIGN)
def test_any_other_file_is_left_alone(cli, unbroken, change, message):
    RESULTS.write_bytes(change(unbroken[1]))
    assert message in refused(cli, *COMMAND)


def test_the_problem_file_cannot_be_the_results_file(cli, unbroken):
    assert "named twice" in cli("audit", "doors.json", "--results", "doors.json").err


def test_a_file_has_one_writer_at_a_time(two_doors, tmp_path):
    path = tmp_path / "runs.jsonl"
    with pytest.raises(lsvee.UsageError, match="being written by another"):
        audit(two_doors, 1, results=path, on_progress=lambda *_: audit(two_doors, 1, results=path))
