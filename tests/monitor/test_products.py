"""A product class runs as its expanded table does, and nothing lists a large one."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lsvee_checked as lsvee
from lsvee_checked import learner
from lsvee_contracts.classes.product import TooManyToList
from problems import expanded, result_of

HUGE = lsvee.builtin("product-lock", H=12, K=4)
SEEDS = st.integers(0, 10**6)


@st.composite
def products(draw):
    if draw(st.integers(0, 3)) == 0:
        return lsvee.builtin("product-lock", H=draw(st.integers(1, 4)), K=draw(st.integers(2, 3)))
    sizes = {name: draw(st.integers(1, 3)) for name in "HKM"}
    problem = lsvee.builtin(draw(st.sampled_from(["random", "shared"])), N=1, seed=draw(SEEDS), **sizes)
    return lsvee.with_decoys(problem, draw(st.integers(1, 6)), draw(SEEDS), product=True)


def history(problem, **options):
    """The result, every request with its draw, and every call."""
    draws, calls = [], []

    def script(draw, fair):
        draws.append((draw, fair.total if draw.kind == "rollout" else fair))

    result = result_of(
        lsvee.counted(problem, script), on_call=lambda call: calls.append(call[:10]), **options
    )
    figures = {
        key: value
        for key, value in result.to_dict().items()
        if key not in ("factors", "findings", "bound_used")
    }
    return figures, [finding[:5] for finding in result.findings], draws, calls


@settings(max_examples=60)
@given(
    products(), SEEDS, st.sampled_from(["paper", "tight", "adaptive"]), st.sampled_from(["1", "1", "1e-7"])
)
def test_a_product_and_its_table_give_the_same_run(problem, seed, schedule, scale):
    options = {"seed": seed, "schedule": schedule, "epsilon": "1/2", "sample_scale": scale}
    if schedule == "adaptive":
        options["sample_scale"] = 1
    assert history(problem, **options) == history(expanded(problem), **options)


def test_a_result_names_the_factors_and_counts_the_survivors():
    result = lsvee.run(HUGE, schedule="tight", strict=True)
    assert (result.shape.N, result.epsilon_optimal) == (4**12, True)
    assert " ".join(result.factors) == result.regressor
    untrained = lsvee.Session(HUGE).result()
    assert (untrained.survivor_count, len(untrained.survivors)) == (4**12, 1000)


@pytest.mark.parametrize("listing", [len, list, set, max, lambda F: F[1:], lambda F: dict.fromkeys(F, 0)])
def test_listing_a_large_product_is_a_clear_error(listing):
    with pytest.raises(TooManyToList, match=r"F\.nodes"):
        lsvee.run(HUGE, schedule="tight", replace={"consensus": lambda run, path, F, testing: listing(F)})
    looks = lsvee.conjecture("consensus")(lambda call: bool(listing(call.F)))
    with pytest.raises(lsvee.UsageError, match="too many to list"):
        lsvee.run(HUGE, schedule="tight", conjectures=[looks])


def test_a_replacement_written_for_tables_runs_on_a_small_product():
    def td_elim(run, path, F, children, training):
        kept, estimates = learner.td_elim(run, path, list(F), list(map(dict, children)), training)
        return list(kept), dict(estimates)

    small = lsvee.builtin("product-lock", H=4, K=3)
    mine = lsvee.run(small, schedule="tight", replace={"td_elim": td_elim}, strict=True)
    assert mine.to_dict() == lsvee.run(small, schedule="tight").to_dict()


def test_without_a_model_a_product_takes_the_same_decisions():
    seen = lsvee.run(HUGE, schedule="adaptive")
    blind = lsvee.run(replace(lsvee.counted(HUGE), model=None), schedule="adaptive")
    assert (blind.regressor, blind.episodes) == (seen.regressor, seen.episodes)
    assert blind.claims["td_elim.trimming"].held == blind.calls["td_elim"]
