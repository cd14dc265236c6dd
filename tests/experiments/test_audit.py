import json
import shlex
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

import lsvee_checked as lsvee
from lsvee_checked.experiments import audit
from lsvee_checked.learner.algorithms import consensus

SMALL = "lock:H=2,K=2,N=4"


@pytest.fixture(scope="module")
def clean(two_doors):
    return audit(two_doors, 179)


def with_failed_events(report, *events):
    """`report`, had its first runs failed these."""
    changed = (
        replace(record, failed_events=ids) for record, ids in zip(report.records, events, strict=False)
    )
    return replace(report, records=(*changed, *report.records[len(events) :]))


def test_a_fair_sampler_passes(clean):
    assert (clean.verdict, clean.runs, clean.failures) == ("passed", 179, 0)
    assert clean.failure_upper_bound == pytest.approx(1 - 0.05 ** (1 / 179))
    assert clean.rates["thm4.estimation"].allotted == Fraction(1, 30)
    assert [record.seed for record in clean.records] == list(range(179))


def test_an_event_that_was_only_vacuous_is_not_reported_as_within(clean):
    assert clean.rates["thm6.progress"][-2:] == (None, "never arose")


def test_one_run_fewer_is_too_few(clean):
    short = replace(clean, records=clean.records[:-1])
    assert (short.verdict, short.runs_needed) == ("undecided", 179)
    assert short.rates["thm1.optimal"].verdict == "within"
    assert short.rates["lemma2.event"].verdict == "too few runs"


@pytest.mark.parametrize(("failures", "verdict"), [(1, "undecided"), (8, "undecided"), (9, "failed")])
def test_a_rate_is_exceeded_only_past_the_shared_false_alarm_level(clean, failures, verdict):
    # P[Bin(179, 1/60) ≥ 8] ≈ 0.011 and P[≥ 9] ≈ 0.0033, either side of 0.05/7.
    assert with_failed_events(clean, *["lemma2.event"] * failures).verdict == verdict


def test_only_the_first_event_to_fall_counts_against_its_share(clean):
    rates = with_failed_events(clean, *["thm4.estimation thm6.event"] * 30).rates
    assert (rates["thm4.estimation"].failures, rates["thm4.estimation"].verdict) == (30, "exceeded")
    assert (rates["thm6.event"].failures, rates["thm6.event"].ever) == (0, 30)
    assert rates["any good event"].failures == 30


def test_a_slightly_biased_sampler_fails_though_every_policy_is_optimal():
    def biased(draw, fair):
        if draw.kind == "observe":
            first, second = fair
            return {first: fair[first] + draw.n // 1000, second: fair[second] - draw.n // 1000}
        return None

    task = lsvee.counted(lsvee.builtin("random", H=2, N=4, seed=1), biased)
    report = audit(task, 10)
    assert {record.outcome for record in report.records} == {"excused"}
    assert (report.verdict, report.failures) == ("failed", 0)
    assert report.rates["thm4.estimation"].verdict == "exceeded"
    assert report.records[3].replay == "# in Python, the same call with seed=3"
    assert lsvee.run(task, seed=report.rates["thm4.estimation"].seeds[3]).outcome == "excused"


def test_a_sampler_that_flatters_policies_fails_the_guarantee():
    def flattering(draw, fair):
        return fair._replace(total=Fraction(9, 10) * draw.n) if draw.kind == "rollout" else None

    report = audit(lsvee.counted(lsvee.builtin("lock"), flattering), 10)
    assert {record.outcome for record in report.records} == {"excused"}
    assert (report.verdict, report.failures, report.failure_upper_bound) == ("failed", 10, 1)
    assert report.rates["thm6.event"].verdict == "exceeded"


def test_json_and_every_run_replays(cli):
    arguments = ["random:H=2,M=2,N=4,seed=5", "--sample-scale", "3e-9", "--epsilon", "0.05", "--seed", 5]
    done = cli("audit", *arguments, "--runs", 8, "--results", "runs.jsonl", "--json")
    report = json.loads(done.out)
    rows = [json.loads(line) for line in Path("runs.jsonl").read_text().splitlines()]
    assert "The guarantee is gone" in done.err
    assert [row["seed"] for row in rows] == list(range(5, 13))
    bad = []
    for row in rows:
        run = json.loads(cli(*shlex.split(row["replay"])[1:], "--json").out)
        assert (run["episodes"], run["regressor"]) == (row["episodes"], row["regressor"])
        if Fraction(run["optimal_value"]) - Fraction(run["policy_value"]) > Fraction(1, 20):
            bad.append(run["seed"])
    assert (report["runs"], report["failures"]) == (8, len(bad))
    assert report["rates"]["thm1.optimal"]["seeds"] == bad
    assert 0 < len(bad) < 8


def test_too_few_runs_are_called_so(cli, two_doors_file):
    done = cli("audit", two_doors_file, "--runs", 3)
    assert done.code == 0
    assert done.out.startswith("undecided: too few runs to tell; even with no failure, it takes 179")


def test_shrunken_samples_exit_1_with_their_seeds(cli):
    done = cli("audit", "random:H=2,N=8", "--runs", 4, "--sample-scale", "1e-9", "--seed", 70)
    assert done.code == 1
    assert done.out.startswith("failed: more failures than δ allows")
    assert "70, 71, 72, 73" in done.out


def test_a_violation_fails_the_audit_and_replays(cli):
    Path("mine.py").write_text(
        "from lsvee_checked.learner.algorithms import consensus\n"
        "def contrary(run, path, F, testing):\n"
        "    agreed, estimates = consensus(run, path, F, testing)\n"
        "    return not agreed, estimates\n"
    )
    done = cli("audit", SMALL, "--runs", 2, "--replace", "consensus=mine.py:contrary", "--json")
    report = json.loads(done.out)
    assert (done.code, report["verdict"], report["outcomes"]) == (1, "failed", {"violated": 2})
    assert report["rates"]["thm4.estimation"]["verdict"] == "unchecked"
    violation = report["violations"][1]
    again = cli(*shlex.split(violation["replay"])[1:])
    assert again.code == 1
    assert violation["message"] in again.err


def test_no_state_passes_between_runs(two_doors):
    calls = []

    def tiring(run, path, F, testing):
        calls.append(path)
        agreed, estimates = consensus(run, path, F, testing)
        return agreed != (len(calls) > 2), estimates

    assert not audit(two_doors, 3, replace={"consensus": tiring}).violations


def test_a_crash_in_a_replacement_names_the_seed_and_the_line(cli):
    Path("mine.py").write_text("def broken(run, path, F, testing):\n    return 1 / 0\n")
    done = cli("audit", SMALL, "--seed", 4, "--replace", "consensus=mine.py:broken")
    assert done.code == 2
    assert "seed 4" in done.err and "line 2" in done.err


def test_random_transitions_void_the_guarantee_and_the_events_are_still_counted(two_doors):
    start, *others = two_doors.states
    move = tuple((target, (start.moves[0][0][1]) / 2) for target in (1, 2))
    problem = replace(two_doors, states=(start._replace(moves=(move, move)), *others))
    report = audit(problem, 2, force=True, schedule="tight")
    assert report.rates["thm4.estimation"].verdict == "too few runs"
    assert "assumption.deterministic" in report.to_dict()["guarantee_void"]


def test_an_audit_needs_the_truth(two_doors):
    with pytest.raises(lsvee.UsageError, match="no model"):
        audit(replace(lsvee.counted(two_doors), model=None))
    with pytest.raises(lsvee.UsageError, match="contracts are off"):
        audit(two_doors, contracts=False)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ([SMALL, "--runs", 0], 2, "runs must be"),
        ([SMALL, "--runs", 10**9], 2, "past the limit"),
        ([SMALL, "--jobs", 0], 2, "jobs"),
        ([SMALL, "--delta", 1], 2, "delta"),
        ([SMALL, "--results", "missing/runs.jsonl"], 2, "cannot write"),
        ([SMALL, "--results", "."], 2, "not a regular file"),
        ([SMALL, "--results", "runs.csv"], 2, "JSON Lines"),
        (["absent.json"], 2, "neither a file"),
        (["needle", "--results", "runs.jsonl"], 3, "assumption.reactive"),
        ([SMALL, "--max-episodes", 1000], 4, "seed 0"),
    ],
)
def test_refusals(cli, arguments, code, message):
    done = cli("audit", *arguments)
    assert (done.code, done.out) == (code, "")
    assert message in done.err
    assert not list(Path().iterdir())
