"""Searches of a user's algorithm, and what a counterexample shows."""

import json
import re
import shlex
import shutil
import subprocess
from contextlib import chdir
from fractions import Fraction
from pathlib import Path
from runpy import run_path

import pytest
from hypothesis import given, settings, target
from hypothesis import strategies as st

import lsvee_checked as lsvee
from lsvee_checked.learner import consensus
from lsvee_checked.verification.falsify import falsify, load_case, replay, run_case, strategies
from lsvee_checked.verification.sharpen import sharpen

MINE = """
import lsvee_checked as lsvee

SLACK = lsvee.Q({slack})

def mean(run, f, n):
    return {mean}

@lsvee.good_event(share=1)
def accurate(call):
    return lsvee.at_most(abs(call.result - {truth}), call.epsilon)

@lsvee.claim(premises=[accurate])
def sharper(call):
    return lsvee.at_most(abs(call.result - {truth}), SLACK * call.epsilon)

@lsvee.contract(ensures=[accurate, sharper])
def evaluate(run, f, n, delta):
    return mean(run, f, n)

def mine(run, F, epsilon, delta):
    evaluate(run, F[0], lsvee.ceil(3 * lsvee.log(2 / delta) / epsilon**2), delta)
    return F[0]
"""
VALUE = "call.truth.policy_value(call.args.f)"
SAMPLES = {
    "rollout": ("run.rollout(f, n).total / n", VALUE),
    "episodes": ("sum(r * k for e, k in run.play(f, n).items() for _, _, r in e) / n", VALUE),
    "transitions": (
        "sum(r * k for (_, _, r, _), k in run.transitions(f, run.shape.H - 1, n).items()) / n",
        "sum(t[2] * p for t, p in call.truth.transitions(call.args.f, call.H - 1).items())",
    ),
}


def write(name, kind, slack):
    mean, truth = SAMPLES[kind]
    Path(name).write_text(MINE.format(mean=mean, truth=truth, slack=slack))
    return f"{name}:mine"


@pytest.mark.parametrize("kind", SAMPLES)
def test_samples_go_to_the_edge_of_its_event_and_the_file_replays(cli, kind, unshrunk):
    false, true = write("false.py", kind, "97, 100"), write("true.py", kind, 1)
    (found,) = json.loads(cli("falsify", "claim.sharper", "--algorithm", false, "--json").out)["results"]
    document = found["counterexample"]
    assert (document["format"], document["samples"][0]["kind"], document["algorithm"]) == (3, kind, false)
    assert found["tool"] in ("hypothesis", "climb")
    assert cli(*shlex.split(found["replay"])[1:]).code == 1
    assert cli("replay", found["file"], "--algorithm", true).code == 0
    assert cli("replay", found["file"]).code == 2
    with pytest.raises(lsvee.Violation):
        run_case(load_case(found["file"]), algorithm=false)
    assert [item.status for item in falsify(algorithm=true, examples=8)] == ["none found in 8 examples"] * 2


def test_a_number_in_an_algorithm_is_sharpened(cli, unshrunk):
    bracket = sharpen("SLACK", algorithm=write("mine.py", "rollout", 1), examples=15, save_to=".")
    assert (bracket.ok, bracket.claim) == (True, "claim.sharper")
    assert Fraction(9, 10) < bracket.broken < 1
    assert cli(*shlex.split(bracket.replay)[1:]).code == 1
    assert cli(*shlex.split(bracket.replay)[1:], "--constant", "SLACK=1").code == 0


def test_a_sample_goes_past_the_free_side_of_a_one_sided_event(cli, unshrunk):
    source = MINE.format(mean=SAMPLES["rollout"][0], truth=VALUE, slack=3).replace(
        "at_most(abs(", "at_most((", 1
    )
    Path("mine.py").write_text(source)
    assert [item.status for item in falsify("claim.sharper", algorithm="mine.py:mine")] == ["counterexample"]


def test_a_claim_that_no_contract_lists_is_said_to_be_unchecked(cli):
    source = MINE.format(mean=SAMPLES["rollout"][0], truth=VALUE, slack=1).replace(
        "@lsvee.contract", "lsvee.contract"
    )
    Path("mine.py").write_text(source)
    (item,) = falsify("claim.sharper", algorithm="mine.py:mine", examples=3)
    assert (item.ok, "no @contract above a function lists it" in item.detail) == (False, True)


def test_an_algorithm_meets_random_moves_unless_it_requires_otherwise(unshrunk):
    @lsvee.claim
    def sure(call):
        return call.problem.deterministic

    def first(requires):
        return lsvee.contract(requires=requires, ensures=[sure])(lambda run, F, epsilon, delta: F[0])

    assert not all(falsify("claim.sure", algorithm=first([])))
    assert all(falsify("claim.sure", algorithm=first([lsvee.deterministic]), examples=20))


def test_a_bare_bool_is_steered_by_its_comparisons(unshrunk):
    @lsvee.conjecture("consensus")
    def avoids_a_window(call):
        return 10**4 * call.phi < 360 or 10**4 * call.phi > 366

    (item,) = falsify(conjectures=[avoids_a_window], examples=600)
    assert (item.status, item.data["tool"]) == ("counterexample", "comparisons")


def test_the_backend_climbs_any_strategy():
    @settings(backend="lsvee", max_examples=600, phases=["generate"])
    @given(st.floats(0, 1), st.integers(0, 10**6))
    def misses_a_spot(x, y):
        target(-(distance := abs(x - 0.3) + abs(y / 10**6 - 0.7)))
        assert distance > 0.004

    with pytest.raises(AssertionError):
        misses_a_spot()


@lsvee.conjecture("consensus")
def half_of_phi(call):
    return [lsvee.at_most(abs(call.estimates[f] - call.values[f]), call.phi / 2) for f in call.F]


def test_a_users_own_test_is_refuted_and_told_why():
    @settings(backend="lsvee", max_examples=200, phases=["generate"])
    @given(strategies.cases("consensus"))
    def holds(case):
        run_case(case, conjectures=[half_of_phi])

    with pytest.raises(lsvee.Violation) as failure:
        holds()
    notes = "\n".join(failure.value.__notes__)
    assert ("frequency" in notes, notes.count("label=") <= 2) == (True, True)


def test_a_counterexample_is_small_explains_itself_and_can_be_exported(cli):
    (item,) = falsify(conjectures=[half_of_phi], save_to=".")
    assert "H = 1, K = 1, M = 1, N = 1;" in item.detail
    counts = re.findall(r"^  x\d +([\d,]+) +([\d.]+) +0\.5$", item.detail, re.MULTILINE)
    assert len(counts) == 2
    assert re.search(r"right side +1/200 = 0\.005\n +f +f[0*]", item.detail)

    latex = replay(item.data["file"], conjecture=half_of_phi).data["latex"]
    assert latex.isascii() and r"half\_of\_phi" in latex and counts[0][0] in latex
    assert latex.count("{") == latex.count("}")
    Path("test_it.py").write_text(cli("replay", item.data["file"], "--pytest").out)
    test = run_path(str(Path("test_it.py").resolve()))["test_conjecture_half_of_phi"]
    with chdir(".."), pytest.raises(AssertionError, match="half_of_phi violated"):
        test()


def test_a_case_that_can_never_call_the_lemmas_subroutine_is_refused():
    @given(strategies.cases("td_elim"))
    def holds(case):
        run_case(case, conjectures=[half_of_phi])

    with pytest.raises(lsvee.UsageError, match="is about consensus, which this case can never call"):
        holds()


def test_with_no_premise_a_sample_goes_to_its_extreme(unshrunk):
    @lsvee.conjecture("consensus", premises=[])
    def roughly(call):
        return [lsvee.at_most(abs(call.estimates[f] - call.values[f]), 1000 * call.phi) for f in call.F]

    assert falsify(conjectures=[roughly], examples=600)[0].status == "counterexample"


def test_an_elimination_is_shown_with_its_risk(unshrunk):
    (item,) = falsify(conjectures=[lsvee.conjecture("td_elim")(lambda call: call.survivors == call.F)])
    assert re.search(r"margin .*\n +regressor +TD risk +above least", item.detail)


def test_a_variant_that_breaks_another_claim_gets_a_verdict_on_its_lemma():
    @lsvee.conjecture("consensus")
    def near(call):
        return [lsvee.at_most(abs(call.estimates[f] - call.values[f]), call.phi) for f in call.F]

    def never(run, path, F, testing):
        return False, consensus(run, path, F, testing)[1]

    (item,) = falsify(conjectures=[near], replace={"consensus": never}, examples=10)
    assert item.ok
    assert "also breaks consensus.decision" in item.detail


def test_a_claim_that_raises_names_the_case_or_the_false_premise():
    @lsvee.conjecture("td_elim", without=["assumption.samples"])
    def reads_f_star(call):
        return call.children[0][call.f_star] >= 0 and dict.fromkeys(call.F, True)[call.f_star]

    (item,) = falsify(conjectures=[reads_f_star], examples=50)
    assert "where thm3.pre.alive was false" in item.detail
    with pytest.raises(lsvee.UsageError, match=r"(?s)ZeroDivisionError.*The case was:.*H = 1"):
        falsify(conjectures=[lsvee.conjecture("td_elim")(lambda call: 1 / (call.H - 1))])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_and_fits_the_page_with_awkward_names(cli, unshrunk):
    x, y, actions = "50% & $x_1^2$ {#}", "\\input{é} <雪> ~α|", ["[left]", '*"--`']
    seen = {
        name: {"probability": "1/2", "rewards": dict.fromkeys(actions, r)} for name, r in ((x, 0), (y, 1))
    }
    problem = {
        "actions": actions,
        "levels": [{"[s] über": {"observations": seen}}],
        "regressors": {"Q_star\\": {x: [0, 0], y: [1, 1]}},
    }
    conjecture = lsvee.conjecture("td_elim")(lambda call: lsvee.at_most(call.estimates[0], call.v_star))
    (item,) = falsify(
        conjectures=[conjecture],
        problems=st.just(lsvee.problem_from_dict(problem)),
        save_to=".",
    )
    latex = replay(item.data["file"], conjecture=conjecture).data["latex"]
    Path("case.tex").write_text(f"\\documentclass{{article}}\\begin{{document}}\n{latex}\n\\end{{document}}")
    made = subprocess.run(
        ["pdflatex", "-halt-on-error", "case.tex"], capture_output=True, text=True, input=""
    )
    assert (made.returncode, "Overfull" in made.stdout) == (0, False), made.stdout
