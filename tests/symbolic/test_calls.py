"""`symbolic --conjecture` and `--replace`."""

import json
import shlex
import time
from pathlib import Path

import pytest

from lsvee_checked.core.facts import Facts
from lsvee_checked.learner.checks.subroutine import SubroutineCall
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.user_code import load_function
from lsvee_checked.verification.reals.solving import Z3Explorer
from lsvee_checked.verification.symbolic.calls import deciding
from lsvee_checked.verification.symbolic.calls.instance import SIZES, FixedNumbers, Instance
from lsvee_checked.verification.symbolic.calls.paths import RealCall
from lsvee_checked.verification.symbolic.calls.questions import questions
from lsvee_checked.verification.symbolic.verdicts import Status
from lsvee_contracts.exact import Q

FILE = Path(__file__).with_name("own_functions.py")


@pytest.fixture
def few_sizes(monkeypatch):
    """The example in docs/lemmas.md is confirmed at all of them."""
    monkeypatch.setattr(deciding, "_CROSSHAIR_SHARE", 0)
    monkeypatch.setattr(deciding, "_MOST_SEARCHES", 4)
    monkeypatch.setattr(deciding, "_FIRST_SEARCHES", 1)
    monkeypatch.setitem(SIZES, "consensus", SIZES["consensus"][1::2])
    monkeypatch.setitem(SIZES, "td_elim", SIZES["td_elim"][:1])


def verdict(ids=(), conjecture=None, **replace):
    options = Options.read({"replace": {k: load_function(f"{FILE}:{name}") for k, name in replace.items()}})
    (question,) = questions(ids, [load_function(f"{FILE}:{conjecture}")] if conjecture else [], options)
    return deciding.decide(question, 60)


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [
        ("close", Status.CONFIRMED, "any φ, δ and n; given thm4.estimation"),
        ("star_survives", Status.CONFIRMED, "thm3.survival"),
        ("all_negative", Status.REFUTED, ""),
        ("two_bounds", Status.REFUTED, ""),
        ("close_without_luck", Status.REFUTED, ""),
        ("close_with_no_premise", Status.REFUTED, ""),
        ("one_action", Status.REFUTED, ""),
        ("silent", Status.UNMET, "claims something"),
        ("from_nothing", Status.UNMET, "premises hold"),
        ("bounded_anyway", Status.NOT_CONFIRMED, "without assumption.bounded"),
        ("rare_size", Status.REFUTED, ""),
        ("rare_accuracy", Status.REFUTED, ""),
        ("rare_delta", Status.NOT_CONFIRMED, "did not rule out"),
        ("root_of_a_negative", Status.CRASHED, "no square root"),
        ("pries", Status.NOT_CONFIRMED, "isinstance"),
        ("catches", Status.NOT_CONFIRMED, "catches"),
        ("gambles", Status.NOT_CONFIRMED, "random"),
        ("may_overflow", Status.NOT_CONFIRMED, "numpy"),
        ("remembers", Status.NOT_CONFIRMED, "from one call to the next"),
        ("remembers_in_a_class", Status.NOT_CONFIRMED, "from one call to the next"),
        ("asks_the_class", Status.NOT_CONFIRMED, "__class__"),
        ("nested", Status.CRASHED, "never used it"),
        ("forgot_to_yield", Status.CRASHED, "never used it"),
        ("list_before_and", Status.CRASHED, "never used it"),
        ("rarely_unread", Status.NOT_CONFIRMED, "never used it"),
        ("reads_the_text", Status.NOT_CONFIRMED, "into text"),
        ("looks_behind", Status.CRASHED, "a call has no 'context'"),
    ],
)
def test_a_conjecture(name, status, words, few_sizes):
    found = verdict(conjecture=name)
    assert (found.status, words in found.detail) == (status, True), found


@pytest.mark.parametrize(
    ("subroutine", "name", "claim", "status"),
    [
        ("consensus", "pairwise", "consensus.estimates", Status.CONFIRMED),
        ("consensus", "against_the_first", "thm4.sound", Status.REFUTED),
        ("consensus", "strictly", "consensus.decision", Status.REFUTED),
        ("consensus", "one_observation", "delta.earned", Status.REFUTED),
        ("consensus", "forgets_one", "call.result", Status.REFUTED),
        ("td_elim", "by_the_definition", "td_elim.survivors", Status.CONFIRMED),
        ("td_elim", "narrow_margin", "td_elim.survivors", Status.REFUTED),
    ],
)
def test_a_replacement(subroutine, name, claim, status, request):
    if status is Status.CONFIRMED:
        request.getfixturevalue("few_sizes")
    found = verdict([claim], **{subroutine: name})
    assert found.status is status, found


@pytest.mark.parametrize(
    ("name", "share", "status", "tool"),
    [
        ("close", 1, Status.CONFIRMED, "crosshair"),
        ("close", 0, Status.CONFIRMED, "z3"),
        ("close_without_luck", 1, Status.REFUTED, "crosshair"),
        ("close_without_luck", 0, Status.REFUTED, "z3"),
        ("rare_delta", 1, Status.NOT_CONFIRMED, "crosshair"),
    ],
)
def test_z3_takes_what_crosshair_does_not_finish(name, share, status, tool, few_sizes, monkeypatch):
    monkeypatch.setattr(deciding, "_CROSSHAIR_SHARE", share)
    monkeypatch.setitem(SIZES, "consensus", SIZES["consensus"][:1])
    found = verdict(conjecture=name)
    assert (found.status, found.tool) == (status, tool)


def test_the_papers_theorems_are_not_assumed_of_a_replacement(few_sizes):
    assert verdict(conjecture="star_survives", td_elim="narrow_margin").status is not Status.CONFIRMED


@pytest.mark.parametrize(("subroutine", "sizes"), [(name, s) for name, all in SIZES.items() for s in all])
def test_a_call_on_symbols_has_the_facts_of_its_real_call(subroutine, sizes):
    unlike = {"problem", "truth", "decoders", "settings", "predict", "args", "result", "calls", "earlier"}
    names = sorted(set(dir(Facts(SubroutineCall, []))) - unlike)
    fixed = FixedNumbers(Q(1, 10), Q(1, 10), seed=1, random=("law", "predictions"))
    (explorer := Z3Explorer(time.process_time() + 60)).begin()
    explorer.variable = lambda *_, **__: Q(1, 2)
    instance = Instance(explorer, subroutine, sizes, Options.read({}), fixed)
    ours = Facts(instance.call(), [])
    theirs = Facts(RealCall(instance.case({}), None).session()._monitor.last, [])
    assert {n: getattr(ours, n) for n in names} == {n: getattr(theirs, n) for n in names}


def test_the_manuals_false_lemma_is_refuted_by_a_file_that_replays(cli, root):
    example = root / "examples" / "bernstein.py"
    finished = cli(
        *(
            "symbolic",
            "--replace",
            f"consensus={example}:bernstein",
            "--conjecture",
            f"{example}:false_lemma",
            "--json",
        )
    )
    (result,) = json.loads(finished.out)["results"]
    assert (finished.code, result["status"], result["given"]) == (1, "refuted", ["conjecture.concentrates"])
    replayed = cli(*shlex.split(result["replay"])[1:])
    assert (replayed.code, "conjecture.false_lemma: reproduced" in replayed.out) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--conjecture F:never", "is a good event"),
        ("--conjecture F:about_a_loop", "and not dfs_learn"),
        ("--conjecture F:spread", "is not a conjecture"),
        ("--replace lsvee=F:pairwise", "and not lsvee"),
        ("--replace td_elim=F:narrow_margin --conjecture F:close", "would never run"),
        ("--conjecture F:close thm4", "there is none"),
        ("--conjecture F:close --file x.py", "does not go with"),
        ("--theorems-only", "there is none"),
    ],
)
def test_a_mistake_is_named(cli, arguments, words):
    finished = cli("symbolic", *(word.replace("F:", f"{FILE}:") for word in arguments.split()))
    assert (finished.code, words in " ".join(finished.err.split())) == (2, True), finished.err


def test_a_failure_that_needs_earlier_calls_gets_no_replay(cli, tmp_path):
    (tmp_path / "stale.py").write_text(
        "from lsvee_checked.learner import consensus\n"
        "def stale(run, path, F, testing, memo={}):\n"
        "    agreed, estimates = consensus(run, path, F, testing)\n"
        "    return memo.setdefault(path, agreed), estimates\n"
    )
    finished = cli("symbolic", "consensus.decision", "--replace", "consensus=stale.py:stale")
    assert (finished.code, "not reproduced" in finished.out, "Replay" in finished.out) == (1, True, False)
