"""The properties: which claim each one hunts, and in which calls.

Assumptions and good events have none. They are not theorems, so an example that breaks one refutes nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_checked.verification.falsify.cases import Case
from lsvee_checked.verification.falsify.choices import Choices, Hints
from lsvee_checked.verification.falsify.generate import extremes, nested, single
from lsvee_checked.verification.falsify.generate.common import Domain
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind

STATEFUL = "stateful"
_SEARCH = ("consensus", "td_elim", "dfs_learn")
_LOOPS = ("dfs_learn", "explore_on_demand", "lsvee")
_EXPLORE = (*_SEARCH, "explore_on_demand")


class Scene(NamedTuple):
    """A family of cases, and the default number of examples under `paper` and under another schedule."""

    about: str
    generate: Callable[[Choices, Domain], Case]
    extremes: tuple[Hints, ...]
    reaches: tuple[str, ...]
    examples: tuple[int, int]


SCENES = {
    "consensus": Scene(
        "one CONSENSUS; φ, ε_test, n free",
        single.consensus_case,
        extremes.CONSENSUS,
        ("consensus",),
        (800, 800),
    ),
    "td_elim": Scene(
        "one TD-ELIM; φ, τ₁, n free", single.td_elim_case, extremes.TD_ELIM, ("td_elim",), (1200, 400)
    ),
    "dfs_learn": Scene("one DFS-LEARN", nested.dfs_learn_case, extremes.SEARCH, _SEARCH, (600, 300)),
    "explore_on_demand": Scene(
        "one EXPLORE-ON-DEMAND", nested.explore_on_demand_case, extremes.EXPLORATION, _EXPLORE, (200, 300)
    ),
    "lsvee": Scene(
        "whole runs",
        nested.lsvee_case,
        extremes.EXPLORATION + extremes.SEARCH,
        (*_EXPLORE, "lsvee"),
        (300, 200),
    ),
    STATEFUL: Scene("interleaved calls in one session", nested.interleaved_case, (), _EXPLORE, (100, 150)),
}


def default_examples(scene: str, schedule: str) -> int:
    return 100 if ALGORITHMS[schedule].plays_episodes else SCENES[scene].examples[schedule != "paper"]


@dataclass(frozen=True)
class Property:
    """No case of `scene` violates `claims`. The properties of a scene and schedule share one search."""

    id: str
    claims: tuple[str, ...]
    scene: str
    schedule: str

    @property
    def subject(self) -> str:
        """What the search keeps count of for it."""
        return STATEFUL if self.scene == STATEFUL else self.claims[0]

    @property
    def scope(self) -> str:
        if self.scene in ("consensus", "td_elim"):
            sizes = single.LIMITS.largest
        else:
            limits = nested.limits_of(self.schedule, loops=self.scene != "dfs_learn")
            sizes = limits.small if self.scene == STATEFUL else limits.largest
        limit = ", ".join(f"{name} ≤ {getattr(sizes, name):,}" for name in "HKMN")
        return f"{self.schedule}: {SCENES[self.scene].about}; {limit}"


def reached(scene: str, schedule: str) -> tuple[str, ...]:
    """The subroutines that the cases of a scene call."""
    algorithm = ALGORITHMS[schedule]
    if scene == "lsvee" and algorithm.entry != "lsvee":  # it has a loop of its own
        return tuple(name for name in algorithm.functions if name not in _LOOPS)
    return SCENES[scene].reaches


_HUNTED = {
    ("paper", "consensus"): """
        call.result consensus.sample consensus.estimates consensus.decision thm4.complete thm4.sound""",
    ("paper", "td_elim"): """
        td_elim.sample td_elim.estimates td_elim.survivors td_elim.trimming lemma1.mean lemma1.variance
        lemma2.excess thm3.survival lemma4 lemma5 thm3.bias thm3.risk""",
    ("paper", "dfs_learn"): """
        environment.sample dfs_learn.steps thm3.pre.alive thm3.pre.range thm3.pre.estimation thm3.pre.bias
        thm4.pre thm5.bias thm5.calls thm5.episodes""",
    ("paper", "explore_on_demand"): "explore_on_demand.steps lemma6 lemma7 lemma8 lemma9 thm6.iterations",
    ("paper", "lsvee"): "lsvee.steps cor1 thm6.pre thm1.optimal thm1.episodes delta.spent delta.earned",
    ("tight", "td_elim"): "tight.survival tight.error tight.bellman",
    ("tight", "dfs_learn"): "thm3.pre.estimation thm3.pre.bias tight.bias thm5.calls",
    ("tight", "explore_on_demand"): "tight.telescope tight.pass tight.fail tight.iterations",
    ("tight", "lsvee"): "tight.pre tight.calls tight.episodes thm1.optimal delta.spent delta.earned",
    ("adaptive", "td_elim"): "tight.survival tight.error",
    ("adaptive", "lsvee"): """
        adaptive.parameters adaptive.survivors adaptive.certificate adaptive.upper adaptive.lower
        adaptive.stop adaptive.episodes thm1.optimal delta.spent delta.earned""",
}


def _hunted() -> dict[tuple[str, str], list[str]]:
    """A theorem that the table leaves out is hunted in whole runs."""
    hunted = {key: claims.split() for key, claims in _HUNTED.items()}
    for id, claim in CLAIMS.items():
        if claim.schedules and claim.kind not in (Kind.ASSUMPTION, Kind.EVENT):
            first = claim.schedules[0]
            if not any(id in ids for (schedule, _), ids in hunted.items() if schedule == first):
                hunted.setdefault((first, "lsvee"), []).append(id)
    return hunted


def _property(claim: str, scene: str, schedule: str) -> Property:
    """Under a claim's second or third schedule, the id starts with the schedule's name."""
    id = claim if schedule == CLAIMS[claim].schedules[0] else f"{schedule}.{claim}"
    return Property(id, (claim,), scene, schedule)


def _stateful(id: str, schedule: str) -> Property:
    claims = " ".join(_HUNTED.get((schedule, scene), "") for scene in _SEARCH)
    return Property(id, tuple(claims.replace("environment.sample", "").split()), STATEFUL, schedule)


CATALOGUE = (
    *(_property(claim, scene, schedule) for (schedule, scene), ids in _hunted().items() for claim in ids),
    _stateful(STATEFUL, "paper"),
    _stateful(f"tight.{STATEFUL}", "tight"),
)
