"""The test of the tie for LSVEE: real runs agree, real numbers fit, and planted bugs do neither."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lsvee_checked.environments.task import counted
from lsvee_checked.learner.context import SCHEDULES
from lsvee_checked.learner.transcripts.lsvee import AdaptiveNumbers, Numbers, SearchNumbers, numbers_of
from lsvee_checked.verification.coq import lsvee
from lsvee_checked.verification.coq.programs import Rejected
from lsvee_checked.verification.coq.replay import TIES, Coq
from lsvee_checked.verification.coq.terms import rational, setting
from lsvee_checked.verification.mutants.setups import OPTIONS, Setup, setups
from lsvee_checked.verification.tiny_problems import Level, layered
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.protocol import Shape
from tools.proofs.tie import SIZES, TieRun, check_runs, spread


def check(coq: Coq) -> Iterator[str]:
    """Say each check as it passes. The first that fails raises `Rejected`."""
    yield _check_sizes(coq)
    yield _check_least(coq)
    for schedule in SCHEDULES:
        yield from check_runs(coq, schedule, trials(schedule))


def trials(schedule: str) -> list[TieRun]:
    chosen = *setups(schedule), _sensitive(schedule)
    return [TieRun(name, task, {**OPTIONS, "epsilon": epsilon}) for name, task, epsilon in chosen]


def unmet_in(
    coq: Coq, cases: Iterable[tuple[str, Shape, Q, Q, Numbers, *tuple[AdaptiveNumbers, ...]]]
) -> list[list[str]]:
    """List the hypotheses missed by each schedule, shape, ε, δ, numbers and any steps."""
    return coq.compute(
        f"Compute let told := {setting(*shape)} in let given := {lsvee.numbers(numbers)} in "
        + "".join(f"let taken := {lsvee.steps(taken)} in " for taken in steps)
        + f"let eps := {rational(epsilon)} in let delta := {rational(delta)} in unmet ({TIES[name].checks})."
        for name, shape, epsilon, delta, numbers, *steps in cases
    )


def _check_sizes(coq: Coq) -> str:
    cases = [
        (name, shape, epsilon, delta, numbers_of(SCHEDULES[name](shape), epsilon, delta))
        for name in ("paper", "tight")
        for shape, epsilon, delta in spread(SIZES)
    ]
    for (name, sizes, epsilon, delta, _), unmet in zip(cases, unmet_in(coq, cases), strict=True):
        if unmet:
            raise Rejected(f"{name} misses its theorem at {sizes}, ε={epsilon} δ={delta}: {'; '.join(unmet)}")
    return f"sizes and thresholds meet the theorems' hypotheses in {len(cases)} seeded cases"


def _check_least(coq: Coq) -> str:
    """The theorem allows any larger sample, and its rate is for the printed sizes rounded up."""

    def fewer(plan: SearchNumbers) -> SearchNumbers:
        return plan.model_copy(update={"n_test": plan.n_test - 1, "n_train": plan.n_train - 1})

    cases = []
    for shape, epsilon, delta in spread(SIZES):
        given = numbers_of(SCHEDULES["paper"](shape), epsilon, delta)
        changes = {"first": fewer(given.first), "later": fewer(given.later), "n1": given.n1 - 1}
        cases.append(("paper", shape, epsilon, delta, given.model_copy(update=changes)))
    sizes = {"n1", *(f"{s}: {n}" for s in ("first search", "later searches") for n in ("n_test", "n_train"))}
    for (_, told, epsilon, delta, _), unmet in zip(cases, unmet_in(coq, cases), strict=True):
        if spare := sorted(sizes - set(unmet)):
            raise Rejected(f"paper draws more than it must at {told}, ε={epsilon} δ={delta}: {spare[0]}")
    return f"paper: with one episode fewer, each of n_test, n_train and n1 fails in all {len(cases)} cases"


def _sensitive(schedule: str) -> Setup:
    """A replay sees estimates only through decisions. Here the root's survivors turn on φ/50 in the child's.

    The child shows a common and a rare observation, and a decoy makes CONSENSUS fail there.
    """
    epsilon = Q(1, 2)
    phi = SCHEDULES[schedule](Shape(H=2, K=1, M=1, N=1)).phi(epsilon)
    root: Level = {"s": (["s"], {"root": (ONE, [0])})}
    child: Level = {"s": ([], {"common": (Q(3, 4), [0]), "rare": (Q(1, 4), [1])})}
    decoys = {f"near-{i}": {"root": (Q(1, 4) + phi * i / 50,)} for i in range(60, 110)}
    decoys["wrong"] = {"common": (Q(1, 2),), "rare": (Q(1, 2),)}
    return Setup("sensitive", counted(layered("sensitive", [root, child], decoys)), epsilon)
