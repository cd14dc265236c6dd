"""A user's algorithm through the commands, and the mistakes that its file can hold."""

import json
import random
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

import lsvee_checked as lsvee
from lsvee_checked.core import call as calls
from lsvee_checked.core.events import Drew, Entered, Judged, Left
from lsvee_checked.experiments import audit
from lsvee_checked.reports import text

SOURCE = (Path(__file__).parents[2] / "examples" / "monte_carlo.py").read_text("utf-8")
MINE = "--algorithm", "mine.py:monte_carlo"
SMALL = lsvee.builtin("random", H=2, N=3)
STOCHASTIC = "frozen-lake:slippery=true,H=8,N=3"


@pytest.fixture
def write(tmp_path):
    def write(old="", new=""):
        assert old in SOURCE
        (tmp_path / "mine.py").write_text(SOURCE.replace(old, new, 1), "utf-8")

    return write


def under(body, **terms):
    """An algorithm that runs `body(run, F)` under a contract."""

    def mine(run, F, epsilon, delta):
        return body(run, F)

    return lsvee.contract(**terms)(mine)


def claim(function, **terms):
    function.__name__ = terms.pop("name", "mine")
    return lsvee.claim(**terms)(function)


@pytest.mark.parametrize("problem", ["random:N=3", STOCHASTIC])
def test_a_run_counts_its_own_calls_and_claims_and_no_others(cli, write, problem):
    write()
    done = cli("run", problem, *MINE, "--json", "--trace", "trace.jsonl", "--html", "page.html")
    result = json.loads(done.out)
    assert (done.code, result["outcome"], result["complete"]) == (0, "held", True)
    assert (result["calls"], result["survivor_count"]) == ({"evaluate": 3}, None)
    assert result["episodes"] == 3 * 819  # ⌈log(60) / (2 · 0.05²)⌉
    assert {id: tally["held"] for id, tally in result["claims"].items() if id.startswith("claim.")} == {
        "claim.near_best": 1,
        "claim.accurate": 3,
    }
    assert not any(id.startswith(("thm", "lemma", "assumption.det")) for id in result["claims"])
    trace = [json.loads(line) for line in Path("trace.jsonl").read_text("utf-8").splitlines()]
    assert [(line["subroutine"], line["parent"]) for line in trace] == [
        *[("evaluate", 1)] * 3,
        ("monte_carlo", None),
    ]
    assert "claim.near_best" in Path("page.html").read_text("utf-8")


def test_a_bug_is_violated_and_its_command_repeats_it(cli, write):
    write("return max(F", "return min(F")
    done = cli("run", "lock", *MINE)
    assert (done.code, "claim.near_best violated in monte_carlo" in done.err) == (1, True)
    assert cli(*shlex.split(done.err.rpartition("Replay: lsvee")[2])).code == 1


def test_a_forgotten_union_bound_is_violated(cli, write):
    write("delta / len(F)", "delta")
    done = cli("run", "random:N=3", *MINE)
    assert (done.code, "delta.allotted violated" in done.err, "3/10 ≤ 1/10" in done.err) == (1, True, True)


def test_an_audit_holds_the_good_event_to_its_delta(cli, write):
    write()
    rates = json.loads(cli("audit", "random:N=3", *MINE, "--runs", 40, "--json").out)["rates"]
    assert {id: (rate["allotted"], rate["verdict"]) for id, rate in rates.items()} == dict.fromkeys(
        ("any conclusion", "any good event", "claim.accurate"), ("1/10", "within")
    )


def test_an_audit_catches_a_sample_that_is_too_small(cli, write):
    write("(2 * radius**2)", "(200 * radius**2)")
    done = cli("audit", "random:N=3", *MINE, "--runs", 40, "--jobs", 2, "--json")
    assert (done.code, json.loads(done.out)["rates"]["claim.accurate"]["verdict"]) == (1, "exceeded")


def test_sweep_replace_conjecture_and_explain_take_its_names(cli, write):
    extra = """
@lsvee.conjecture("evaluate")
def never_above_one(call):
    return lsvee.at_most(call.result, 1)


def doubled(run, f, radius, delta):
    return 2 * evaluate(run, f, radius, delta)


@lsvee.contract(ensures=[near_best])"""
    write("\n@lsvee.contract(ensures=[near_best])", extra)
    assert cli("sweep", "random:N=3", "-H", "2,3", "--runs", 2, *MINE).code == 0
    own = "--conjecture", "mine.py:never_above_one"
    held = json.loads(cli("run", "random:N=3", *MINE, *own, "--json").out)
    assert held["claims"]["conjecture.never_above_one"]["held"] == 3
    variant = json.loads(
        cli("run", "random:N=3", *MINE, "--replace", "evaluate=mine.py:doubled", "--json").out
    )
    assert (variant["calls"], variant["claims"]["claim.accurate"]["excused"]) == ({"evaluate": 3}, 3)
    assert "claim.accurate: The estimate is within" in cli("explain", "evaluate", *MINE).out


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("call.args.radius", "call.args.width", "no argument 'width'; it has f, radius, delta"),
        ("call.truth.policy_value(call", "call.model.policy_value(call", "a call has no 'model'"),
        ("@lsvee.claim(premises=[accurate])\n", "", "'near_best' is not a conjecture; put @claim"),
        ("@lsvee.contract(ensures=[accurate])\n", "", "claim.near_best rests on claim.accurate"),
        ("@lsvee.contract(ensures=[accurate])", "@lsvee.contract", "a contract lists its claims"),
        ("ensures=[accurate]", "requires=[accurate]", "cannot read its result"),
        (
            "monte_carlo(run, F, epsilon, delta)",
            "monte_carlo(run, F)",
            "function of (run, F, epsilon, delta)",
        ),
        ("n = lsvee.ceil(", "n = (", "round it up with ceil"),
        ("return max(F", "max(F", "None"),
        ("run.rollout(f, n)", "run.rollout(-1, n)", "a regressor from 0 to 2, not -1"),
        ("run.rollout(f, n)", "run.roll(f, n)", "the algorithm monte_carlo raised AttributeError"),
        ("return run.rollout", "raise SystemExit\n    return run.rollout", "raised SystemExit"),
        (".total / n", ".total / n * 1.0", "rounded number"),
        ("epsilon / 2,", "(e for e in F),", "claims read a copy of the arguments of evaluate"),
    ],
)
def test_a_mistake_gets_one_line(cli, write, old, new, said):
    write(old, new)
    done = cli("run", "random:N=3", *MINE)
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert said in done.err


def test_an_algorithm_that_claims_nothing_is_not_held():
    def first(run, F, epsilon, delta):
        run.rollout(0, 10)
        return 0

    result = lsvee.run(SMALL, algorithm=first)
    assert (result.outcome, result.complete) == ("unchecked", False)
    assert (
        lsvee.run(SMALL, algorithm=under(lambda run, F: 0, ensures=[claim(lambda call: None)])).outcome
        == "unchecked"
    )


def test_recursive_calls_are_checked_and_a_precondition_blames_the_caller():
    @lsvee.contract(requires=[claim(lambda call: call.args.n >= 0, name="natural")])
    def down(n):
        return n if n == 1 else down(n - 2)

    assert lsvee.run(SMALL, algorithm=under(lambda run, F: down(5))).claims["claim.natural"].held == 3
    with pytest.raises(lsvee.Violation, match="a precondition, which down broke"):
        lsvee.run(SMALL, algorithm=under(lambda run, F: down(4)))
    assert down(5) == 1
    with pytest.raises(lsvee.LsveeError, match=r"claim\.natural is false in down"):
        down(4)


def test_a_claim_sees_the_calls_below_and_before_it():
    seen = []

    def note(call):
        seen.append(
            (call.args.n, [c.args.n for c in call.calls], [c.result for c in call.earlier], call.episodes)
        )
        return True

    @lsvee.contract(ensures=[lsvee.claim(note)])
    def tree(run, n):
        run.rollout(0, 1)
        return sum(tree(run, m) for m in range(n)) + 1

    lsvee.run(SMALL, algorithm=under(lambda run, F: tree(run, 2) and 0))
    assert seen == [(0, [], [], 1), (0, [], [1], 1), (1, [0], [1], 2), (2, [0, 1], [], 4)]


def test_a_history_past_its_limit_is_unchecked_and_not_cut_short(monkeypatch):
    monkeypatch.setattr(calls, "MOST_REMEMBERED", 3)

    @lsvee.contract(ensures=[claim(lambda call: len(call.earlier) == call.args.i)])
    def step(i):
        return 0

    tally = lsvee.run(SMALL, algorithm=under(lambda run, F: sum(map(step, range(5))))).claims["claim.mine"]
    assert (tally.held, tally.unchecked, "keeps only its first 3" in tally.reason) == (3, 2, True)


def test_a_claim_and_a_learner_share_no_mutable_object():
    def wrecks(call):
        call.args.items.clear()
        call.result.clear()
        return True

    intact = claim(lambda call: call.args.items == [1, 2] and call.result == [1])

    @lsvee.contract(ensures=[lsvee.claim(wrecks), intact])
    def shorten(items):
        items.pop()
        return items

    result = lsvee.run(SMALL, algorithm=under(lambda run, F: shorten([1, 2])[0]))
    assert (result.outcome, result.regressor) == ("held", SMALL.regressors[1])


def test_only_the_listed_premises_excuse():
    @lsvee.good_event
    def lucky(call):
        return False

    @lsvee.contract(ensures=[lucky])
    def draw(delta):
        return 0

    def run_with(*premises):
        never = claim(lambda call: False, premises=premises)
        return lsvee.run(SMALL, algorithm=under(lambda run, F: draw(Fraction(1, 20)), ensures=[never]))

    assert run_with(lucky).findings[1].because == "claim.lucky"
    with pytest.raises(lsvee.Violation):
        run_with()


def test_a_violation_cannot_be_caught_and_an_error_leaves_its_claims_unchecked():
    @lsvee.contract(ensures=[claim(lambda call: call.result == 1)])
    def inverse(n):
        return 1 // n

    def shrugging(n):
        def body(run, F):
            try:
                inverse(n)
            except BaseException:
                return 0

        return under(body)

    with pytest.raises(lsvee.Violation):
        lsvee.run(SMALL, algorithm=shrugging(2))
    assert lsvee.run(SMALL, algorithm=shrugging(0)).heading == "partly checked"


def test_only_the_algorithm_can_draw():
    errors = []

    def in_a_thread(run, F):
        def draw():
            with pytest.raises(lsvee.UsageError, match="another thread") as error:
                run.rollout(0, 1)
            errors.append(error)

        (thread := threading.Thread(target=draw)).start()
        thread.join()
        return 0

    assert (lsvee.run(SMALL, algorithm=under(in_a_thread)).episodes, len(errors)) == (0, 1)


def test_a_loop_without_end_meets_the_limit():
    def forever(run, F):
        while True:
            run.rollout(0, 1)

    with pytest.raises(lsvee.BudgetError, match="more than 50 times"):
        lsvee.run(SMALL, algorithm=under(forever), max_calls=50)


def test_what_it_requires_of_the_model_is_refused_or_assumed():
    @lsvee.assumption
    def easy(truth):
        """V* is at most 1/10."""
        return truth.optimal_value <= Fraction(1, 10)

    sure = under(lambda run, F: lsvee.Answer(0, certificate=(0, Fraction(1, 10))), requires=[easy])
    with pytest.raises(lsvee.AssumptionError, match=r"assumption\.easy: V\* is at most 1/10"):
        lsvee.run(SMALL, algorithm=sure)
    forced = lsvee.run(SMALL, algorithm=sure, force=True)
    assert (forced.claims["certificate.true"].excused, forced.certificate) == (1, (0, 1))
    blind = replace(lsvee.counted(SMALL), model=None)
    assert lsvee.run(blind, algorithm=sure).certificate == (0, 1)
    assert lsvee.run(blind, algorithm=sure, assume=["easy"]).certificate == (0, Fraction(1, 10))


def test_a_false_certificate_is_violated():
    with pytest.raises(lsvee.Violation, match=r"certificate\.true violated") as caught:
        lsvee.run(SMALL, algorithm=under(lambda run, F: lsvee.Answer(0, certificate=(1, 1))))
    assert caught.value.result.certificate is None


def test_an_audit_of_no_conclusion_does_not_pass():
    assert audit(SMALL, 40, algorithm=under(lambda run, F: 0)).verdict == "undecided"


def test_lsvees_subroutines_need_their_schedule():
    from lsvee_checked.learner import lsvee as paper

    with pytest.raises(lsvee.UsageError, match="needs one of LSVEE's schedules"):
        lsvee.run(SMALL, algorithm=lambda run, F, epsilon, delta: paper(run, F, epsilon, delta))


def test_the_stream_of_events():
    events = []
    session = lsvee.Session(
        SMALL, algorithm=under(lambda run, F: len(run.play(0, 1)), ensures=[claim(lambda c: True)])
    )
    session.listen(events.append, verdicts=True)
    session.lsvee()
    kinds = [event.claim.id if isinstance(event, Judged) else type(event) for event in events]
    assert kinds == [Entered, "environment.sample", "rollout.policy", Drew, "claim.mine", Left]


TABLE = [0]


def reads_the_table(h, x):
    return TABLE[0]


@pytest.mark.parametrize("kind", ["closure", "global", "default", "method"])
def test_a_policy_is_copied_with_the_data_that_it_reads(kind):
    table = TABLE if kind == "global" else [0]

    class Holder:
        def __init__(self):
            self.table = table

        def act(self, h, x):
            return self.table[0]

    policies = {
        "closure": lambda h, x: table[0],
        "global": reads_the_table,
        "default": lambda h, x, own=table: own[0],
        "method": Holder().act,
    }

    @lsvee.contract(ensures=[claim(lambda call: (call.args.policy(0, 0), call.result(0, 0)) == (0, 1))])
    def flip(policy):
        table[0] = 1
        return policy

    assert lsvee.run(SMALL, algorithm=under(lambda run, F: flip(policies[kind]) and 0)).outcome == "held"


def test_a_method_is_found_through_its_class_and_checked():
    class Counter:
        count = 0

        @lsvee.contract(ensures=[claim(lambda call: call.result == call.args.self.count + 1)])
        def advance(self, by):
            self.count += by
            return self.count

    unused = under(lambda run, F: Counter and 0)
    assert lsvee.run(SMALL, algorithm=unused).calls == {"advance": 0}
    assert lsvee.run(SMALL, algorithm=under(lambda run, F: Counter().advance(1))).outcome == "held"
    with pytest.raises(lsvee.Violation):
        lsvee.run(SMALL, algorithm=under(lambda run, F: Counter().advance(2)))


def test_a_call_from_another_thread_is_refused_and_unchecked():
    @lsvee.contract(ensures=[claim(lambda call: call.truth.optimal_value < 0)])
    def score():
        return 0

    def in_a_pool(run, F):
        with ThreadPoolExecutor(1) as pool:
            assert "another thread" in str(pool.submit(score).exception())
        return 0

    assert lsvee.run(SMALL, algorithm=under(in_a_pool)).unchecked == ("claim.mine",)


@pytest.mark.parametrize("share", ["float(delta) / len(F)", "-delta"])
def test_a_delta_is_exact_and_positive(cli, write, share):
    write("delta / len(F)", share)
    Path("mine.py").write_text(Path("mine.py").read_text("utf-8").replace("2 / delta", "60"), "utf-8")
    done = cli("run", "random:N=3", *MINE)
    assert (done.code, "the delta of evaluate must be exact and above 0" in done.err) == (2, True)


def test_a_random_policy_gets_no_exact_value():
    coin = random.Random(0)
    with pytest.raises(lsvee.UsageError, match="deterministic policies"):
        lsvee.run(SMALL, algorithm=under(lambda run, F: lsvee.Answer(policy=lambda h, x: coin.randrange(2))))


@pytest.mark.parametrize("once", [lambda F: filter(None, F), lambda F: map(int, F), iter, reversed])
def test_an_argument_that_can_be_read_only_once_is_refused(once):
    @lsvee.contract(ensures=[claim(lambda call: all(f == 0 for f in call.args.F))])
    def pick(F):
        return max(F)

    with pytest.raises(lsvee.UsageError, match="can be read only once"):
        lsvee.run(SMALL, algorithm=under(lambda run, F: pick(once(F))))


@pytest.mark.parametrize("new", ["lsvee.contract(ensures=[near_best])", "@lsvee.contract()"])
def test_a_claim_that_no_contract_lists_is_unchecked(cli, write, new):
    write("@lsvee.contract(ensures=[near_best])", new)
    done = cli("run", "random:N=3", *MINE)
    assert done.out.startswith("partly checked") and "claim.near_best went unchecked" in done.out
    assert cli("run", "random:N=3", *MINE, "--strict").code == 1
    assert cli("run", "random:N=3", *MINE, "--strict", "--conjecture", "mine.py:near_best").code == 0


def test_the_calls_of_an_algorithm_that_calls_itself_are_counted():
    @lsvee.contract()
    def last(run, F, epsilon, delta):
        return F[0] if len(F) == 1 else last(run, F[1:], epsilon, delta)

    assert lsvee.run(SMALL, algorithm=last).calls == {"last": 3}


@lsvee.good_event
def lucky(call):
    return not call.result


@lsvee.contract(ensures=[lucky])
def toss(run, chance, delta):
    """Its good event fails with exactly this chance."""
    return bool(run.rng.random() < chance)


def audit_of(tosses, runs=200):
    """Audit an algorithm that makes these tosses, with δ = 1/2."""

    def body(run, F):
        for chance, delta in tosses(run.rng):
            toss(run, chance, Fraction(delta))
        return F[0]

    return audit(SMALL, runs, algorithm=under(body), delta="1/2")


@pytest.mark.parametrize(
    ("tosses", "row", "allotted"),
    [
        (lambda rng: [(0, "2/5"), (0.1, "1/10000")], "in call 3", 0.0001),
        (lambda rng: [(0.25 * (i == 4), "1/20") for i in range(10)], "in call 6", 0.05),
        (
            lambda rng: [*[(0, "1/50")] * rng.integers(20), (0.05, "1/2000")],
            "at shares of 2^-11 to 2^-10",
            0.0005,
        ),
    ],
    ids=["a tiny δ", "too small a sample", "at no fixed place"],
)
def test_generous_calls_do_not_hide_an_underfunded_one(tosses, row, allotted):
    done = audit_of(tosses)
    whole, part = done.rates["claim.lucky"], done.rates[f"claim.lucky {row}"]
    assert whole.upper_bound < whole.allotted
    assert (done.verdict, whole.verdict, part.verdict) == ("failed", "exceeded", "exceeded")
    assert (float(part.allotted), part.seeds) == (allotted, whole.seeds)


def test_calls_that_fail_exactly_as_often_as_they_may_are_seldom_flagged():
    """The first call of a run to fail is the k-th with at most its share, so made-up records will do."""
    done, rng, flagged = audit_of(lambda rng: [(0, "1/100")] * 50, runs=1), random.Random(0), 0
    (record,) = done.records

    def run(seed):
        call = next((k for k in range(2, 52) if rng.random() < 0.01), None)
        fell = {"failed_events": "claim.lucky", "first_failures": f"claim.lucky={call}:0.01:0.5"}
        return replace(record, seed=seed, **(fell if call else {}))

    for _ in range(60):
        flagged += replace(done, records=tuple(map(run, range(100)))).verdict == "failed"
    assert flagged <= 3


def test_a_share_that_went_to_a_call_that_raised_is_no_false_alarm():
    """Each try fails with 1/100, as it may. The one try that returns has then failed with 1/10."""

    @lsvee.contract(ensures=[lucky])
    def attempt(run, delta):
        if (u := run.rng.random()) > 0.1:
            raise LookupError
        return bool(u < 0.01)

    def body(run, F):
        for _ in range(40):
            with suppress(LookupError):
                attempt(run, Fraction(1, 100))
                break
        return F[0]

    done = audit(SMALL, 150, algorithm=under(body), delta="1/2")
    assert done.rates["claim.lucky"].failures > 8
    assert (done.rates["claim.lucky"].verdict, done.verdict == "failed") == ("unchecked", False)


def test_an_anytime_event_is_held_to_its_one_share_and_not_to_each_calls():
    @lsvee.good_event(anytime=True)
    def always(call):
        return not call.result

    @lsvee.contract(ensures=[always])
    def look(run, chance, delta):
        return bool(run.rng.random() < chance)

    def body(run, F):
        look(run, 0, Fraction(1, 4))
        look(run, 0.1, Fraction(1, 1000))
        return F[0]

    rate = audit(SMALL, 150, algorithm=under(body), delta="1/2").rates["claim.always"]
    assert (rate.failures > 8, rate.allotted, rate.verdict) == (True, Fraction(1, 4), "within")


def test_a_contract_does_not_shorten_a_recursion():
    @lsvee.contract()
    def descend(run, depth):
        return depth and descend(run, depth - 1)

    assert lsvee.run(SMALL, algorithm=under(lambda run, F: descend(run, 900))).calls == {"descend": 901}


@pytest.mark.parametrize("total", [-1, 11])
def test_ten_episodes_cannot_earn_less_than_0_or_more_than_10(total):
    task = lsvee.counted(SMALL, lambda draw, fair: fair._replace(total=total))
    with pytest.raises(lsvee.Violation, match=r"environment\.sample"):
        lsvee.run(task, algorithm=under(lambda run, F: run.rollout(0, 10) and 0))


def test_the_summary_names_a_contracts_claim_that_never_claimed_anything():
    @lsvee.claim
    def silent(call):
        return None

    @lsvee.contract(ensures=[silent])
    def first(run, F, epsilon, delta):
        return F[0]

    notes = text.caveats(lsvee.run(SMALL, algorithm=first))
    assert "claim.silent claimed nothing of any call: it returned no check." in notes
