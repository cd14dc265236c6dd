"""Product classes, several starts and tied rewards, in files and in arrays."""

import json
from itertools import product

import numpy as np
import pytest

import lsvee_checked as lsvee
from lsvee_checked.environments.counted import CountedEnvironment
from lsvee_checked.environments.writer import problem_to_dict
from lsvee_contracts.assumptions import check_assumptions
from lsvee_contracts.exact import Q
from lsvee_contracts.truth import Truth

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def ferry_file(root):
    return root / "tests" / "formats" / "2" / "problem.json"


@pytest.fixture
def ferry(ferry_file):
    return lsvee.load_problem(ferry_file)


def test_the_stored_file_opens_whole(ferry, ferry_file):
    truth = Truth(ferry)
    assert truth.optimal_value == Q(3, 4) * Q(9, 10) + Q(1, 4) * Q(1, 4)
    assert list(ferry.regressors) == ["bold rest", "bold leave", "wary rest", "wary leave"]
    assert (truth.f_star, truth.policy_value(1)) == (2, Q(3, 4) * Q(9, 20) + Q(1, 4) * Q(1, 10))
    assert problem_to_dict(ferry) == json.loads(ferry_file.read_text())


@pytest.mark.parametrize("task", [lsvee.counted, lsvee.stepped])
def test_a_reward_comes_with_its_move(ferry, task):
    played = (
        task(ferry).environment(np.random.default_rng(0)).play(ferry.regressor_class().policy(0), {None: 300})
    )
    assert {(r, ferry.observations[x]) for (_, _, r), (x, _, _) in played[None]} == {
        (Q(1, 2), "sand"),
        (0, "ropes"),
    }


def test_counted_rollouts_of_tied_rewards(ferry):
    n, policy = 10**20, ferry.regressor_class().policy(0)
    total, _ = CountedEnvironment(ferry, np.random.default_rng(0)).rollout(policy, n, 0)
    assert abs(total / n - Q(29, 40)) < Q(1, 10**9)


def test_bounded_counts_only_totals_that_can_occur(ferry_file):
    document = json.loads(ferry_file.read_text())
    rewards = document["levels"][0]["calm"]["observations"]["blue"]["rewards"]
    for sail, holds in (({"quay": 1}, True), ({"island": 1}, False)):
        rewards["sail"] = sail
        assert (
            check_assumptions(Truth(lsvee.problem_from_dict(document)))["assumption.bounded"].holds == holds
        )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 2', '"format": 1', 'start: this needs "format": 2'),
        ('["storm", "1/4"]', '["fog", "1/4"]', "start: there is no state 'fog' in levels[0]"),
        ('["storm", "1/4"]', '["storm", "1/5"]', "start: the probabilities sum to 19/20"),
        ('"start": [["calm", "3/4"], ["storm", "1/4"]],', "", "unless `start` gives"),
        ('{"island": "1/2",', '{"isle": "1/2",', "rewards.sail: there is no state 'isle' in levels[1]"),
        (
            '{"island": "1/2",',
            '{"island": "half",',
            "blue.rewards.sail.island: 'half' is not a finite number",
        ),
        ('{"island": "1/2",', '{"quay": "1/2",', "rewards.sail.quay: this key is repeated"),
        ('{"wait": "1/2"}', '{"wait": {"quay": 1}}', "the last level has no next states"),
        ('"factors": [', '"regressors": {}, "factors": [', "not both"),
        ('"factors": [', '"factors": [{"a": {}}, ', "one object for each of the 2 levels, not 3"),
        ('"factors": [', '"factors": [{}, ', "factors[0]: must not be empty"),
        ('"rest": {"sand"', '"rest": {"blue"', "factors[1].rest: unknown observation 'blue'"),
        ('"leave"', '"rest"', "factors[1].rest: this key is repeated"),
        ('["1/4", "1/5"]', '["1/4"]', "factors[0].wary.grey: expected 2 values"),
    ],
)
def test_a_malformed_file_says_where_and_why(cli, tmp_path, ferry_file, old, new, message):
    (tmp_path / "p.json").write_text(ferry_file.read_text().replace(old, new, 1))
    finished = cli("validate", "p.json")
    assert finished.code == 2
    assert message in " ".join(finished.err.split())


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("lock", 1),
        ("frozen-lake:slippery=true,N=2,H=3", 1),
        ("frozen-lake:slippery=true,N=2,H=8", 2),
        ("product-lock:H=100,K=4", 2),
        ("decoder-lock:H=3,d=3", 2),
        ("diabolical-lock:H=3", 2),
    ],
)
def test_an_export_is_the_same_problem_in_the_earliest_format(cli, tmp_path, name, format):
    assert cli("problems", name, "-o", "p.json").code == 0
    assert json.loads((tmp_path / "p.json").read_text())["format"] == format
    shown = [json.loads(cli("validate", source, "--json").out) for source in (name, "p.json")]
    assert shown[0] == shown[1]
    assert problem_to_dict(lsvee.load_problem("p.json")) == json.loads(cli("problems", name).out)


def test_too_many_pairs_in_a_file():
    level = {f"f{i}": {} for i in range(2001)}
    states = [{"s": {"next": {"a": "s"}, "observations": {"x": {"probability": 1}}}}]
    states.append({"s": {"observations": {"y": {"probability": 1}}}})
    with pytest.raises(lsvee.UsageError, match="4,004,001 pairs of factors"):
        lsvee.problem_from_dict({"actions": ["a"], "levels": states, "factors": [level, level]})


FERRY = {
    "transitions": [[[[0, 1], [0.9, 0.1]], [[0, 1], [0.2, 0.8]]]],
    "emissions": [np.eye(2), np.eye(2)],
    "rewards": [
        [[[[0, 0], [0.5, 0]]] * 2, [[[0.25, 0.25], [0.5, 0]]] * 2],
        [[[0.5, 0]] * 2, [[0, 0]] * 2],
    ],
    "start": [0.75, 0.25],
}
FIRST = {"bold": [[0, 0.9], [0.25, 0.9]], "wary": [[0, 0.9], [0.25, 0.2]]}
SECOND = {"rest": [[0.5, 0], [0, 0]], "leave": [[0, 0.5], [0, 0]]}


def values(problem):
    truth = Truth(problem)
    return truth.optimal_value, truth.f_star, [truth.policy_value(f) for f in range(problem.shape.N)]


def test_arrays_give_the_files_problem_as_a_product_and_as_its_table(ferry):
    as_product = lsvee.problem_from_arrays(**FERRY, factors=[FIRST, SECOND])
    whole = {f"{a} {b}": [FIRST[a], SECOND[b]] for a, b in product(FIRST, SECOND)}
    as_table = lsvee.problem_from_arrays(**FERRY, regressors=whole)
    unnamed = lsvee.problem_from_arrays(
        **FERRY, factors=np.array([list(FIRST.values()), list(SECOND.values())])
    )
    assert as_product.table == ferry.table
    assert tuple(as_product.regressors) == as_table.regressors
    assert values(as_product) == values(as_table) == values(unnamed) == values(ferry)


def test_decoders_times_tables_as_arrays():
    second = lsvee.decoded({"swapped": [1, 0], "plain": [0, 1]}, SECOND)
    problem = lsvee.problem_from_arrays(**FERRY, factors=[FIRST, second])
    assert list(second) == ["swapped/rest", "swapped/leave", "plain/rest", "plain/leave"]
    assert second["swapped/leave"].tolist() == [[0, 0], [0, 0.5]]
    assert problem.regressors[Truth(problem).f_star] == "wary plain/rest"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transitions": [[[0.5, 1], [0, 1]]]}, r"transitions\[0\]\[0, 0\] is 0.5, .* shape \(2, 2, 2\)"),
        ({"transitions": [[[0, 1], [0, -1]]]}, r"transitions\[0\]\[1, 1\] is -1"),
        ({"transitions": [[[0, 1], [0, np.nan]]]}, "must be finite"),
        ({"transitions": [np.zeros((2, 2, 2))]}, "sum to 0, not 1"),
        ({"transitions": [np.ones((2, 2, 3)) / 3]}, r"shape \(2, 2\) or \(2, 2, 2\)"),
        ({"start": [1]}, r"start must have shape \(2\)"),
        ({"factors": [FIRST]}, "each of the 2 levels, not 1"),
        ({"factors": FIRST}, "a list with one entry for each level"),
        ({"factors": [FIRST, {}]}, r"factors\[1\] must be a list of one or more"),
        ({"factors": [FIRST, [len]]}, "functions go to `stepped`"),
        ({"factors": [FIRST, {"f": [[0, 0]]}]}, r"factors\[1\]\['f'\] must have shape \(2, 2\)"),
        ({"factors": [[FIRST["bold"]] * 3000] * 2}, "9,000,000 pairs of factors"),
        ({"regressors": {"f": [FIRST["bold"]]}}, "one array for each of the 2 levels"),
        ({"regressors": [[FIRST["bold"]] * 2], "factors": [FIRST, SECOND]}, "not both"),
    ],
)
def test_bad_arrays(change, message):
    with pytest.raises(lsvee.UsageError, match=message):
        lsvee.problem_from_arrays(**FERRY | change)


def test_next_states_may_have_a_float_dtype():
    as_floats, as_ints = (
        lsvee.problem_from_arrays(**FERRY | {"transitions": [np.eye(2, dtype=t)]}) for t in (float, int)
    )
    assert as_floats == as_ints


def test_decoys_of_a_product_and_as_a_product():
    lock = lsvee.builtin("product-lock", H=60, K=4)
    for options, N in (({}, 10), ({"product": True}, 10**60)):
        problem = lsvee.with_decoys(lock, 9, **options)
        truth = Truth(problem)
        assert (problem.shape.N, truth.policy_value(truth.f_star)) == (N, Q(9, 10))
        assert all(check.holds for check in check_assumptions(truth).values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 1, "seed": -1}, "seed must be a whole number, 0 or more, not -1"),
        ({"count": 1, "seed": 0.5}, "seed must be a whole number"),
        ({"count": 1.5}, "the number of decoys must be a whole number"),
        ({"count": 5000, "product": True}, "pairs of factors"),
    ],
)
def test_bad_decoys(ferry, options, message):
    with pytest.raises(lsvee.UsageError, match=message):
        lsvee.with_decoys(ferry, **options)
