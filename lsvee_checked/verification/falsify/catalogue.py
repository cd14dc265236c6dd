"""The properties: which claim each one hunts, and in which calls.

Assumptions and good events have none. They are not theorems, so an example that breaks one refutes nothing.
"""

from __future__ import annotations

from dataclasses import dataclass

from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind

STATEFUL = "stateful"


@dataclass(frozen=True)
class Scene:
    """A family of cases. `reaches` are the subroutines that run in them; `examples` is the default budget."""

    scope: str
    examples: int
    reaches: tuple[str, ...]


_SEARCH = ("consensus", "td_elim", "dfs_learn")
_EXPLORE = (*_SEARCH, "explore_on_demand")
SCENES = {
    "consensus": Scene("one CONSENSUS; φ, ε_test, n free; H ≤ 2, K ≤ 3, M ≤ 2, N ≤ 4", 100, ("consensus",)),
    "td_elim": Scene("one TD-ELIM; φ, τ₁, n free; H ≤ 2, K ≤ 4, M ≤ 2, N ≤ 4", 120, ("td_elim",)),
    "dfs_learn": Scene("one DFS-LEARN; H ≤ 3, K ≤ 3, M ≤ 2, N ≤ 4", 60, _SEARCH),
    "explore_on_demand": Scene("one EXPLORE-ON-DEMAND; H ≤ 3, K = 2, M ≤ 2, N ≤ 4", 50, _EXPLORE),
    "lsvee": Scene("whole runs; H ≤ 3, K ≤ 2, M ≤ 2, N ≤ 4", 45, (*_EXPLORE, "lsvee")),
    STATEFUL: Scene("up to 8 interleaved calls in one session; H ≤ 3, K ≤ 2, M ≤ 2, N ≤ 4", 40, _EXPLORE),
}


@dataclass(frozen=True)
class Property:
    """No case of `scene` violates `claims`.

    `toward` is the claim whose bound steers the search. `style` is "edges" for samples on the edge of
    their good events, "ties" for decisions that fall exactly on a threshold, and "fair" for the sampler's.
    """

    id: str
    claims: tuple[str, ...]
    scene: str
    schedule: str
    toward: str | None = None
    style: str = "edges"

    @property
    def scope(self) -> str:
        return f"{self.schedule}: {SCENES[self.scene].scope}"

    @property
    def examples(self) -> int:
        """The default budget. With no bound to climb towards, a bug shows early or not at all."""
        return SCENES[self.scene].examples // (1 if self.toward or self.scene == STATEFUL else 3)

    @property
    def reaches(self) -> tuple[str, ...]:
        if self.schedule == "adaptive" and self.scene == "lsvee":
            return ("consensus", "td_elim", "certify", "certified_search")
        return SCENES[self.scene].reaches


_HUNTED = {
    ("paper", "consensus"): """
        call.result consensus.sample consensus.estimates consensus.decision thm4.complete thm4.sound""",
    ("paper", "td_elim"): """
        td_elim.sample td_elim.estimates td_elim.survivors lemma1.mean lemma1.variance lemma2.excess
        thm3.survival lemma4 lemma5 thm3.bias thm3.risk""",
    ("paper", "dfs_learn"): """
        environment.sample dfs_learn.steps thm3.pre.alive thm3.pre.range thm3.pre.estimation thm3.pre.bias
        thm5.bias thm5.calls thm5.episodes""",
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

# A claim with no bound of its own is steered towards the edge of the good event that it rests on.
_TOWARD = {
    "thm4.complete": "thm4.estimation",
    "thm3.survival": "lemma2.event",
    "lemma7": "thm6.event",
    "tight.survival": "tight.survival_event",
}
_EXACT = """
    call.result environment.sample lemma1.mean thm3.pre.alive thm3.pre.range adaptive.parameters
    adaptive.survivors"""
_STYLES = {
    "td_elim.survivors": "ties",
    "explore_on_demand.steps": "ties",
    "environment.sample": "fair",
}


def _property(claim: str, scene: str, schedule: str) -> Property:
    """Under a claim's second or third schedule, the id starts with the schedule's name."""
    id = claim if schedule == CLAIMS[claim].schedules[0] else f"{schedule}.{claim}"
    exact = CLAIMS[claim].kind is Kind.PSEUDOCODE or claim in _EXACT.split()
    toward = None if exact else _TOWARD.get(claim, claim)
    return Property(id, (claim,), scene, schedule, toward, _STYLES.get(claim, "edges"))


def _stateful(id: str, schedule: str) -> Property:
    claims = " ".join(_HUNTED.get((schedule, scene), "") for scene in _SEARCH)
    return Property(id, tuple(claims.replace("environment.sample", "").split()), STATEFUL, schedule)


CATALOGUE = (
    *(
        _property(claim, scene, schedule)
        for (schedule, scene), claims in _HUNTED.items()
        for claim in claims.split()
    ),
    _stateful(STATEFUL, "paper"),
    _stateful(f"tight.{STATEFUL}", "tight"),
)
