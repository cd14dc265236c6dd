"""The test of the tie in `make proofs`: real runs agree, real numbers fit, and planted bugs do neither."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from lsvee_checked.environments.task import counted
from lsvee_checked.learner.context import SCHEDULES
from lsvee_checked.learner.transcripts.lsvee import (
    AdaptiveNumbers,
    AnyTranscript,
    Numbers,
    SearchNumbers,
    StoredSizes,
    Transcript,
    load_transcript,
    numbers_of,
)
from lsvee_checked.runs.session import run
from lsvee_checked.verification.coq import terms
from lsvee_checked.verification.coq.programs import Rejected
from lsvee_checked.verification.coq.replay import TIES, Coq, accuracies
from lsvee_checked.verification.items import Item
from lsvee_checked.verification.mutants.catalogue import CATALOGUE
from lsvee_checked.verification.mutants.mutant import Mutant
from lsvee_checked.verification.mutants.setups import DELTA, Setup, setups
from lsvee_checked.verification.tiny_problems import Level, layered
from lsvee_contracts.exact import ONE, Q
from lsvee_contracts.protocol import Shape

Recording: TypeAlias = Callable[[Any, str, Mutant], AnyTranscript]

SIZES = 30
HARMLESS = {
    "shared.untrimmed-above": "it changes how a set of survivors is stored, and not the set",
    "shared.untrimmed-below": "it changes how a set of survivors is stored, and not the set",
    "shared.inflated-tests": "Theorem 1 allows larger samples, and its bound on episodes grows with them",
}
"""The mutants that leave a run within its theorem, so that a replay is right to accept them."""
_MAX_CALLS = 2000


def check(coq: Coq) -> Iterator[str]:
    """Say each check as it passes. The first that fails raises `Rejected`."""
    yield _check_sizes(coq)
    yield _check_least(coq)
    for schedule in TIES:
        yield from _check_runs(coq, schedule)


def spread(count: int) -> Iterator[tuple[Shape, Q, Q]]:
    """Shapes with an ε and a δ, each log-uniform. The same every time."""
    draw = random.Random(0)

    def up_to(largest: float) -> int:
        return int((largest + 1) ** draw.random())

    for _ in range(count):
        shape = Shape(H=up_to(50), K=up_to(100), M=up_to(100), N=up_to(4096))
        yield shape, Q(draw.randint(50, 99), 100 * up_to(50)), Q(draw.randint(50, 99), 100 * up_to(1e12))


def unmet_in(
    coq: Coq, cases: Iterable[tuple[str, StoredSizes, Q, Q, Numbers, *tuple[AdaptiveNumbers, ...]]]
) -> list[list[str]]:
    """List the hypotheses missed by each schedule, shape, ε, δ, numbers and any steps."""
    return coq.compute(
        f"Compute let told := {terms.setting(shape)} in let given := {terms.numbers(numbers)} in "
        + "".join(f"let taken := {terms.steps(taken)} in " for taken in steps)
        + f"{accuracies(epsilon, delta)} unmet ({TIES[name].checks})."
        for name, shape, epsilon, delta, numbers, *steps in cases
    )


def tied(items: Iterable[Item]) -> bool:
    """Say whether a run is one of Coq's program. A cap or a false assumption is not the code's fault."""
    return all(item.ok for item in items if item.id not in ("ending", "assumptions"))


def _check_sizes(coq: Coq) -> str:
    cases = [
        (
            name,
            StoredSizes(**shape._asdict()),
            epsilon,
            delta,
            numbers_of(SCHEDULES[name](shape), epsilon, delta),
        )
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
        cases.append(
            ("paper", StoredSizes(**shape._asdict()), epsilon, delta, given.model_copy(update=changes))
        )
    sizes = {"n1", *(f"{s}: {n}" for s in ("first search", "later searches") for n in ("n_test", "n_train"))}
    for (_, told, epsilon, delta, _), unmet in zip(cases, unmet_in(coq, cases), strict=True):
        if spare := sorted(sizes - set(unmet)):
            raise Rejected(f"paper draws more than it must at {told}, ε={epsilon} δ={delta}: {spare[0]}")
    return f"paper: with one episode fewer, each of n_test, n_train and n1 fails in all {len(cases)} cases"


def record(setup: Setup, schedule: str, mutant: Mutant | None = None) -> Transcript:
    """With contracts off, so that only Coq can object."""
    with TemporaryDirectory() as folder, (mutant or Mutant("", "")).planted() as replace:
        file = Path(folder, "run.json")
        run(
            setup.task,
            epsilon=setup.epsilon,
            delta=DELTA,
            schedule=schedule,
            replace=replace,
            contracts=False,
            max_calls=_MAX_CALLS,
            transcript=file,
        )
        transcript = load_transcript(file)
    assert isinstance(transcript, Transcript)
    return transcript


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


def _check_runs(coq: Coq, schedule: str) -> Iterator[str]:
    honest = {setup: record(setup, schedule) for setup in (*setups(schedule), _sensitive(schedule))}
    for setup, items in zip(honest, coq.replay(list(honest.values())), strict=True):
        for item in items:
            if not item.ok:
                raise Rejected(f"{schedule} on {setup.name}: {item.detail}")
    requests = sum(len(transcript.requests) for transcript in honest.values())
    yield f"{schedule}: Coq agrees on all {requests:,} requests of {len(honest)} runs"

    shortest_first = dict(sorted(honest.items(), key=lambda pair: len(pair[1].requests)))
    mutants = [mutant for mutant in CATALOGUE if mutant.schedule == schedule and mutant.id not in HARMLESS]
    if missed := unnoticed(coq, mutants, shortest_first):
        raise Rejected(f"the tie does not notice {', '.join(mutant.id for mutant in missed)}")
    yield f"{schedule}: each of {len(mutants)} planted bugs breaks the tie"


def unnoticed(
    coq: Coq,
    mutants: list[Mutant],
    honest: Mapping[Any, AnyTranscript],
    record: Recording = record,
    accepted: Callable[[list[Item]], bool] = tied,
) -> list[Mutant]:
    """The mutants of which Coq accepts every run."""
    left, missed = {mutant: _changed_runs(mutant, honest, record) for mutant in mutants}, []
    while left:
        runs = {mutant: changed for mutant, rest in left.items() if (changed := next(rest, None))}
        missed += [mutant for mutant in left if mutant not in runs]
        verdicts = zip(runs, coq.replay(list(runs.values())), strict=True)
        left = {mutant: left[mutant] for mutant, items in verdicts if accepted(items)}
    return missed


def _changed_runs(
    mutant: Mutant, honest: Mapping[Any, AnyTranscript], record: Recording
) -> Iterator[AnyTranscript]:
    for setup, expected in honest.items():
        try:
            transcript = record(setup, mutant.schedule, mutant)
        except Exception:  # a crash is not a catch: Coq never saw it
            continue
        if transcript != expected:
            yield transcript
