"""Cassandra's `.pomdp` files."""

import json
from fractions import Fraction

import numpy as np
import pytest

import lsvee_checked as lsvee
from lsvee_checked.environments.pomdp import beliefs
from lsvee_checked.environments.pomdp.parser import parse
from lsvee_contracts.assumptions import check_assumptions
from lsvee_contracts.exact import Q
from lsvee_contracts.truth import Truth

pytestmark = pytest.mark.filterwarnings("ignore:the learner observes")


@pytest.fixture
def tiger(root):
    return (root / "examples" / "tiger.pomdp").read_text()


@pytest.fixture
def load(tmp_path):
    def load(text, horizon=4, encoding="utf-8", **more):
        (tmp_path / "p.POMDP").write_bytes(text.encode(encoding))
        return lsvee.load_problem(tmp_path / "p.POMDP", horizon=horizon, **more)

    return load


def test_the_tiger(load, tiger):
    with pytest.warns(lsvee.Notice, match="no observation before.* discount 19/20"):
        problem = load(tiger)
    truth = Truth(problem)
    assert (round(float(truth.optimal_return), 6), len(problem.states)) == (1.795544, 1 + 3 + 5 + 7)
    assert Truth(load(tiger, discount=1)).optimal_return == Q(1937, 800)
    assert problem.observations[1] == "2:1 (left 0.85, right 0.15)"
    assert [id for id, c in check_assumptions(truth).items() if not c.holds] == ["assumption.deterministic"]
    assert truth.policy_value(truth.f_star) == truth.optimal_value


def best_plan(T, Z, R, start, H, discount):
    """By listing the value in each state of every plan, which never forms a belief."""
    plans = [np.zeros(len(start), object)]
    for _ in range(H):
        plans = [
            (T[a][:, :, None] * Z[a][None] * (R[a] + discount * np.stack([first, second], axis=1)[None])).sum(
                axis=(1, 2)
            )
            for a in range(len(T))
            for first in plans
            for second in plans
        ]
    return max(start @ plan for plan in plans)


@pytest.mark.parametrize("seed", range(6))
def test_the_optimum_is_that_of_the_best_plan(load, seed, tmp_path):
    rng = np.random.default_rng(seed)
    T, Z, start = (
        rng.multinomial(4, np.ones(n) / n, size) for n, size in ((3, (2, 3)), (2, (2, 3)), (3, None))
    )
    R = rng.integers(-3, 4, (2, 3, 3, 2))

    def written(array):
        return " ".join(map(str, array.ravel()))

    lines = [f"values: {'cost' if seed % 2 else 'reward'} states: 3 actions: 2 observations: 2"]
    discount = Fraction(seed, 5)
    lines += [f"discount: {seed / 5}", f"start: {written(start / 4)}"]
    lines += [f"T: {a} {written(T[a] / 4)} O: {a} {written(Z[a] / 4)}" for a in range(2)]
    lines += [f"R: {a} : {s} {written(R[a, s])}" for a in range(2) for s in range(3)]
    problem = load("\n".join(lines), 3)
    T, Z, start = (array.astype(object) * Fraction(1, 4) for array in (T, Z, start))
    assert Truth(problem).optimal_return == best_plan(
        T, Z, R.astype(object) * (-1) ** seed, start, 3, discount
    )
    assert check_assumptions(Truth(problem))["assumption.bounded"].holds
    lsvee.save_problem(problem, tmp_path / "p.json")
    assert lsvee.load_problem(tmp_path / "p.json") == problem


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_files_as_editors_save_them(load, tiger, encoding, ending):
    assert load(f"# café\n{tiger}".replace("\n", ending).replace("  ", "\t"), encoding=encoding) == load(
        tiger
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("T: listen identity", "T:0:*:* 0 T:listen:0:left 1 T : listen : right\n0 +1.0e0"),
        ("T: * uniform", "T: * : * : * .5"),
        ("T: * uniform", "T: * : * reset"),
        ("O: listen : left  0.85 0.15", "O: listen 0.85 0.15\n1 0"),
        ("R: listen : * : * : * -1", "R: listen : * : * -1 -1"),
        ("R: listen : * : * : * -1", "R: listen : left : left : 0 7 R: listen : * -1 -1 -1 -1"),
        ("T: * uniform", "start: uniform T: * uniform"),
        ("T: * uniform", "start include: left 1 T: * uniform"),
        ("values: reward", ""),
        ("* -1\n", "* - 1\n"),
        ("0.85 0.15", "+ 0.85 +\n0.15"),
        ("states: left right", "T: listen identity states: left right"),
    ],
)
def test_other_ways_to_write_the_same(load, tiger, old, new):
    assert old in tiger
    assert load(tiger.replace(old, new)) == load(tiger)


@pytest.mark.parametrize(
    "start", ["start: right", "start: 1", "start: 0 1", "start exclude: left", "start include: 1"]
)
def test_one_start(tiger, start):
    assert parse(tiger.replace("T: * uniform", f"{start}\nT: * uniform")).start == {1: 1}


def test_reset_goes_to_a_start_that_is_given_later(load):
    lines = "states: on off actions: 1 observations: 1 T: 0 : * reset O: 0 uniform R: 0 : on : * : * 5"
    assert Truth(load(f"{lines} start: on", 2)).optimal_return == 10


@pytest.mark.parametrize("rewards", ["R: 0 : 0 : * 4 R: 1 : 1 : 1 2", "R: 0 4 4 0 0 R: 1 : 1 0 2"])
def test_a_file_without_observations_shows_its_state_from_the_start(tmp_path, rewards):
    """Each state has its own paying action. Blind at first, the best would be 2 + 3/2."""
    (file := tmp_path / "p.mdp").write_text(f"discount: 0.5 states: 2 actions: 2 T: * identity {rewards}")
    assert Truth(lsvee.load_problem(file, horizon=2)).optimal_return == 3 + Q(3, 2)


def test_names_may_be_keywords(load, tiger):
    renamed = tiger.replace("open-left", "R").replace("listen", "T").replace(" left", " start")
    assert Truth(load(renamed, discount=1)).optimal_return == Q(1937, 800)


@pytest.mark.parametrize("third", ["0.33", "0.333333", "0.3334"])
def test_rounded_rows_are_rescaled(third):
    with pytest.warns(lsvee.Notice, match="of summing to 1 were rescaled: line 2"):
        pomdp = parse(f"states: 3 actions: 1 observations: 1\nT: * : * : * {third}\nO: * uniform")
    assert pomdp.moves[0, 0] == dict.fromkeys(range(3), Q(1, 3))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.85 0.15", "0.85 0.14", "line 15: O for action 'listen' and state 'left' sums to 0.99, not 1"),
        ("0.85 0.15", "0.8 0.1", "line 15: .* sums to 0.9, not 1"),
        ("0.85 0.15", "1e999 0", "line 15: .* sums to"),
        ("0.85 0.15", "1.15 -0.15", "line 15: a probability cannot be negative"),
        ("0.85 0.15", "0,85 0,15", "line 15: '0,85' is not a finite number"),
        ("0.85 0.15", "0.85", "line 15: this O needs 2 numbers, not 1"),
        ("T: listen identity", "T: listen : left : left 1", "line 12: T for action 'listen' .* sums to 1.5"),
        ("T: listen identity", "T: lisen identity", "line 12: 'lisen' is not among the 3 actions"),
        ("T: listen identity", "T: 3 identity", "line 12: '3' is not among the 3 actions"),
        ("T: listen identity", "t: listen identity", "line 12: 't' is no keyword"),
        ("T: listen identity", "T: listen :\n", "line 15: .O. is not among the 2 states"),
        ("T: * uniform", "", "no line gives T for action 'open-left' and state 'left'"),
        ("R: listen : * : * : * -1", "R: listen -1", "line 19: expected `R: action : state : state : obs"),
        ("values: reward", "values: profit", "line 6: values must be reward or cost"),
        ("discount: 0.95", "discount: 95", "line 5: the discount must be between 0 and 1"),
        ("values: reward", "states: 2", "line 7: `states` was already given on line 6"),
        ("states: left right", "states: left left", "line 7: 'left' is repeated"),
        ("states: left right", "states: 1 0", "line 7: '1' cannot be a name"),
        ("states: left right", "states: 1000000000", "line 7: there must be from 1 to 100,000 states"),
        ("states: left right", "states: 5000", "line 11: T and O pass the limit"),
        ("states: left right", "states:", "line 7: nothing follows"),
        ("observations: hear-left hear-right", "", "line 14: `O:` needs `observations:`"),
        ("T: * uniform", "start exclude: left right", "line 11: no state is left"),
        ("T: * uniform", "start: 0.5 0.4", "line 11: start sums to 0.9"),
        ("# The tiger", "The tiger", "line 1: expected a keyword"),
    ],
)
def test_a_malformed_file_says_where_and_why(load, tiger, old, new, message):
    assert old in tiger
    with pytest.raises(lsvee.UsageError, match=f"p.POMDP': {message}"):
        load(tiger.replace(old, new, 1))


@pytest.mark.parametrize(("limit", "size"), [("MAX_TERMS", 500), ("MAX_BELIEF_DIGITS", 12)])
def test_the_horizon_that_a_refusal_offers_fits(load, tiger, monkeypatch, limit, size):
    monkeypatch.setattr(beliefs, limit, size)
    with pytest.raises(lsvee.UsageError, match=f"horizon 1000 passes the limit of {size}") as refusal:
        load(tiger, 1000)
    load(tiger, int(str(refusal.value).split()[-3]))


def test_too_many_beliefs(tiger):
    assert len(beliefs.unroll(parse(tiger), "", 5, most=25).states) == 25
    with pytest.raises(lsvee.UsageError, match="limit of 25 beliefs; try a horizon of 5 or less"):
        beliefs.unroll(parse(tiger), "", 6, most=25)


def test_the_commands(cli, tiger, tmp_path, two_doors_file):
    (tmp_path / "t.pomdp").write_text(tiger)
    assert (
        json.loads(cli("validate", "t.pomdp", "--horizon", 4, "--discount", 1, "--json").out)[
            "optimal_return"
        ]
        == "1937/800"
    )
    assert json.loads(cli("run", "t.pomdp", "--horizon", 1, "--json").out)["outcome"] == "held"
    assert cli("audit", "t.pomdp", "-H", 1, "--runs", 2).code == 0
    swept = cli("sweep", "t.pomdp", "-H", "1,2", "--runs", 1, "--force", "--discount", "1/2", "--json")
    assert (swept.code, "discount 1/2" in swept.err) == (0, True)
    for arguments, message in (
        (("run", "t.pomdp"), "give one with --horizon"),
        (("run", "t.pomdp:H=2", "-H", 2), "given twice"),
        (("run", "t.pomdp:H=0"), "horizon must be a whole number"),
        (("validate", "t.pomdp:H=2", "--discount", 2), "between 0 and 1"),
        (("audit", "lock", "--discount", 1), "--discount goes with"),
        (("run", "none.pomdp", "-H", 2), "cannot read"),
        (("run", two_doors_file, "-H", 2), "--horizon goes with"),
        (("sweep", "t.pomdp:H=1", "-K", "2,3"), "only its horizon"),
        (("problems", "t.pomdp:H=2", "-o", "t.pomdp"), "an output never is"),
        (("problems", "lock", "-o", "new.pomdp"), "an output never is"),
    ):
        finished = cli(*arguments)
        assert (finished.code, message in " ".join(finished.err.split())) == (2, True), finished.err


def test_a_run_takes_a_discount(cli, tiger, tmp_path):
    (tmp_path / "t.pomdp").write_text(tiger)
    done = cli(
        "run", "t.pomdp", "-H", 4, "--discount", 1, "--schedule", "betting", "--epsilon", 0.5, "--json"
    )
    assert json.loads(done.out)["optimal_return"] == "1937/800"
