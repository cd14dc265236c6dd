"""Every property, on a small budget; and planted bugs, to show that the properties bite."""

import dataclasses

import pytest

from lsvee_checked import BudgetError
from lsvee_checked.learner import algorithms, certify, consensus, dfs_learn, td_elim
from lsvee_checked.verification.falsify import falsify, replay
from lsvee_checked.verification.falsify.catalogue import CATALOGUE
from lsvee_checked.verification.falsify.falsifier import Falsifier
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind
from lsvee_contracts.exact import ceil, log
from lsvee_contracts.schedules import tight

pytestmark = pytest.mark.usefixtures("unshrunk")


def only(id, first=False, **options):
    """The item of one property, where the id is also a prefix or a claim of others."""
    if first:
        falsifier = Falsifier(options)
        return next(falsifier.items(falsifier.groups([id], ()), first_only=True))
    return next(item for item in falsify(id, **options) if item.id == id)


def test_every_run_time_theorem_has_a_property_of_its_own():
    given = (Kind.ASSUMPTION, Kind.EVENT)
    theorems = {id for id, claim in CLAIMS.items() if claim.schedules and claim.kind not in given}
    assert {p.id for p in CATALOGUE if p.claims == (p.id,)} >= theorems | {"olive.optimal", "olive.optimism"}
    assert len({p.id for p in CATALOGUE}) == len(CATALOGUE)


def test_every_property_meets_its_premises_and_finds_nothing():
    quick = falsify(examples=8)
    assert {item.data["examples"] for item in quick} == {8}
    assert all(
        id.endswith(("certificate.true", "delta.allotted"))
        for id in {p.id for p in CATALOGUE} - {i.id for i in quick}
    )
    items = [only(item.id, examples=60) if item.status == "premises never met" else item for item in quick]
    assert [(item.id, item.detail) for item in items if not item.ok] == []
    for item in items:
        assert 0 < item.data["premises_met"] <= item.data["examples"]
        assert item.data["closest"] is None or item.data["closest"] <= 1


@pytest.mark.parametrize("id", ["thm4.sound", "adaptive.lower"])
def test_the_search_comes_close_to_a_tight_bound(id):
    assert only(id, examples=40).data["closest"] > 0.95


@pytest.mark.parametrize(
    ("id", "module", "name", "bug"),
    [
        ("consensus.decision", algorithms, "agree", lambda values, test: max(values) - min(values) < test),
        ("explore_on_demand.steps", algorithms, "passes", lambda v, v_star, limit: abs(v - v_star) < limit),
        ("tight.survival", tight, "margin", lambda phi, rate: rate),
    ],
)
def test_a_planted_bug_is_found_and_its_case_passes_without_it(id, module, name, bug, monkeypatch, tmp_path):
    with monkeypatch.context() as planted:
        planted.setattr(module, name, bug)
        item = only(id, schedule=CLAIMS[id].schedules[0], examples=150, save_to=tmp_path)
        assert (item.ok, item.status) == (False, "counterexample")
        assert replay(item.data["file"]).status == "reproduced"
    assert replay(item.data["file"]).status == "not reproduced"


@pytest.mark.parametrize(
    ("id", "constants"),
    [
        ("lemma2.excess", {"margin_phi": 12}),
        ("thm5.bias", {"test_slope": 30}),
        ("lemma6", {"demand": "1/2"}),
        ("thm4.pre", {"test_slope": 2}),
    ],
)
def test_a_changed_constant_is_refuted(id, constants):
    item = only(id, constants=constants, examples=200)
    assert (item.status, item.data["counterexample"]["claim"]) == ("counterexample", id)


@pytest.mark.parametrize(
    ("id", "constants"),
    [("cor1", {"phi": 32}), ("thm5.bias", {"test_offset": 0}), ("thm3.survival", {"margin_phi": "99/100"})],
)
@pytest.mark.parametrize("seed", [0, 1])
def test_a_constant_that_fails_only_on_the_boundary_is_refuted_on_any_seed(id, constants, seed):
    assert only(id, constants=constants, seed=seed).data["counterexample"]["claim"] == id


def test_a_bug_that_needs_a_deep_path_with_different_actions_is_refuted():
    def short_memory(run, path, F, epsilon, delta):
        """Past three actions, it trains the path of first actions in place of its own."""
        return dfs_learn(run, (0,) * (len(path) - 3) + path[-3:], F, epsilon, delta)

    item = only("dfs_learn.steps", replace={"dfs_learn": short_memory}, first=True)
    assert item.status.startswith("counterexample")


def test_after_a_pseudocode_failure_the_lost_theorem_is_reported_too():
    def narrow(run, path, F, children, training):
        return td_elim(run, path, F, children, dataclasses.replace(training, margin=training.margin / 20))

    item, _ = falsify("td_elim.survivors", "thm3.survival", replace={"td_elim": narrow})
    assert (item.status, item.data["theorems_lost"]) == ("counterexample", ["thm3.survival"])
    assert "went on as with --theorems-only, and broke thm3.survival" in item.detail


def test_a_consensus_that_draws_one_observation_does_not_get_the_row_of_a_correct_one():
    def careless(run, path, F, testing):
        return consensus(run, path, F, dataclasses.replace(testing, n=1))

    right, wrong = (
        only("thm4.sound", replace={"consensus": function}, theorems_only=True, examples=30)
        for function in (consensus, careless)
    )
    assert right.ok
    assert right.data["vacuous"] > 0
    assert sum(right.data[count] for count in ("premises_met", "vacuous", "excused")) == 30
    assert (wrong.ok, wrong.data["premises_met"], wrong.data["excused"]) == (False, 0, 30)


def test_a_consensus_that_drops_rare_observations_breaks_a_theorem():
    def tidy(run, path, F, testing):
        sample = run.observe(path, testing.n)
        common = {x: count for x, count in sample.items() if 10_000 * count >= testing.n}
        n, predict = sum(common.values()), run.regressors.predict
        estimates = {f: sum(count * max(predict(x)[f]) for x, count in common.items()) / n for f in F}
        return max(estimates.values()) - min(estimates.values()) <= testing.epsilon_test, estimates

    item = only("thm4.sound", first=True, replace={"consensus": tidy}, theorems_only=True)
    assert item.status.startswith("counterexample")


@pytest.mark.parametrize(("sides", "ok"), [(2, True), (1, False)])
def test_a_consensus_may_work_out_its_own_sample_size_if_it_is_the_papers(sides, ok):
    def sized(run, path, F, testing):
        n = ceil(2 * log(sides * run.shape.N / testing.delta) / testing.phi / testing.phi)
        return consensus(run, path, F, dataclasses.replace(testing, n=n))

    assert only("consensus.sample", replace={"consensus": sized}, examples=12).ok == ok


def test_a_certificate_without_its_radius_is_refuted():
    def hopeful(run, F, testing, keep):
        certificate = certify(run, F, testing, keep)
        return certificate._replace(lower=certificate.lower + testing.phi)

    assert only("adaptive.lower", replace={"certify": hopeful}, theorems_only=True).status == "counterexample"


def test_a_property_whose_premises_are_never_met_fails():
    def never_tests(run, F, v_star_estimate, epsilon, delta):
        return F[-1], F

    item = only("lemma9", replace={"explore_on_demand": never_tests}, theorems_only=True, examples=10)
    assert (item.ok, item.status, item.out_of_budget) == (False, "premises never met", False)


def test_examples_that_are_too_long_are_a_budget_and_not_a_pass():
    def endless(run, path, F, testing):
        raise BudgetError("too long")

    item = only("thm4.sound", replace={"consensus": endless}, examples=5)
    assert (item.ok, item.out_of_budget) == (False, True)
    assert "of 5 examples were too long" in item.detail


def test_a_violation_met_on_the_way_is_reported_once_and_never_passes():
    def extra_draw(run, path, F, children, training):
        run.observe(path, 1)
        return td_elim(run, path, F, children, training)

    first, second = falsify("lemma4", "lemma5", replace={"td_elim": extra_draw}, examples=5)
    assert (first.ok, first.status) == (False, "counterexample to td_elim.sample")
    assert "--theorems-only" in first.detail
    assert (second.ok, second.status) == (True, "none found in 5 examples")


def test_only_the_stateful_test_finds_a_bug_that_needs_an_earlier_call(tmp_path):
    def remembering(run, path, F, epsilon, delta):
        known = vars(run).setdefault("known", {})
        if path:
            return dfs_learn(run, path, F, epsilon, delta)
        return known.get(F) or known.setdefault(F, dfs_learn(run, path, F, epsilon, delta))

    changed = {"dfs_learn": remembering}
    alone, interleaved = falsify(
        "dfs_learn.steps", "stateful", replace=changed, examples=30, save_to=tmp_path
    )
    assert alone.ok
    assert interleaved.status == "counterexample to dfs_learn.steps"
    assert len(interleaved.data["counterexample"]["calls"]) > 1
    assert replay(interleaved.data["file"], replace=changed).status == "reproduced"
