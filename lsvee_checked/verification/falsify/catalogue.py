"""The properties: which claim each one tries to break, and in which calls.

Assumptions and good events have none. They are not theorems, so an example that breaks one refutes nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lsvee_checked.core.contract import contract_of
from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import LSVEE, OWN, STATEFUL, Case
from lsvee_checked.verification.falsify.choices import Choices
from lsvee_checked.verification.falsify.generate import nested, single, sizes
from lsvee_checked.verification.falsify.generate.common import Domain
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Kind

_SEARCH = ("consensus", "td_elim", "dfs_learn")
_EXPLORE = (*_SEARCH, "explore_on_demand")


class Family(NamedTuple):
    """A family of cases, the subroutines of LSVEE that they reach, and the default number of examples."""

    about: str
    generate: Callable[[Choices, Domain], Case]
    reaches: tuple[str, ...]
    limits: sizes.Limits
    examples: int


FAMILIES = {
    "consensus": Family(
        "one CONSENSUS; φ, ε_test, n free", single.consensus_case, ("consensus",), sizes.SINGLE, 1000
    ),
    "td_elim": Family("one TD-ELIM; φ, τ₁, n free", single.td_elim_case, ("td_elim",), sizes.SINGLE, 1200),
    "dfs_learn": Family("one DFS-LEARN", nested.dfs_learn_case, _SEARCH, sizes.SEARCH, 800),
    "explore_on_demand": Family(
        "one EXPLORE-ON-DEMAND", nested.explore_on_demand_case, _EXPLORE, sizes.LOOPS, 500
    ),
    "lsvee": Family("whole runs", nested.lsvee_case, (*_EXPLORE, "lsvee"), sizes.LOOPS, 500),
    STATEFUL: Family("interleaved calls in one session", nested.interleaved_case, _EXPLORE, sizes.LOOPS, 150),
}


@dataclass(frozen=True)
class Property:
    """The statement that no case of `family` violates `claims`, or if there are none the conjecture `id`."""

    id: str
    claims: tuple[str, ...]
    family: str
    schedule: str

    @property
    def subject(self) -> str:
        """The id under which the search counts its examples."""
        return STATEFUL if self.family == STATEFUL else self.claims[0] if self.claims else self.id

    @property
    def scope(self) -> str:
        family = FAMILIES[self.family]
        most = family.limits.usual if self.family == STATEFUL else family.limits.most
        limit = ", ".join(f"{name} ≤ {getattr(most, name):,}" for name in "HKMN")
        return f"{self.schedule}: {family.about}; {limit}"


def reached(family: str, domain: Domain) -> tuple[str, ...]:
    """List the subroutines that the cases of a family call."""
    algorithm = domain.options.algorithm
    if domain.schedule in LSVEE and (family != "lsvee" or algorithm.entry == "lsvee"):
        return FAMILIES[family].reaches
    unreached = ("dfs_learn", "explore_on_demand", "lsvee") if domain.schedule in LSVEE else ()
    return tuple(name for name in algorithm.functions if name not in unreached)


_SEARCHED_IN = {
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


def properties(options: Options) -> Iterator[Property]:
    """List an algorithm's properties. A claim that the table leaves out is searched in whole runs.

    Under one of ours, the id of a claim that is not its own starts with the algorithm's name.
    """
    name, algorithm = Domain(options).schedule, options.algorithm
    searched = {
        id: family
        for (schedule, family), ids in _SEARCHED_IN.items()
        if schedule == name
        for id in ids.split()
    }
    given = {claim.id for claim in contract_of(algorithm.functions[algorithm.entry]).requires if claim.plain}
    for id, claim in options.claims().items():
        owed = claim.kind not in (Kind.ASSUMPTION, Kind.EVENT) and id not in given
        if owed and claim.schedules[:1] in ((), (name,)):
            searched.setdefault(id, "lsvee")
    for id, family in searched.items():
        home = CLAIMS[id].schedules[0] if id in CLAIMS and CLAIMS[id].schedules else id.partition(".")[0]
        yield Property(id if name in (home, OWN) else f"{name}.{id}", (id,), family, name)


def _stateful(id: str, schedule: str) -> Property:
    claims = " ".join(_SEARCHED_IN.get((schedule, family), "") for family in _SEARCH)
    return Property(id, tuple(claims.replace("environment.sample", "").split()), STATEFUL, schedule)


CATALOGUE = (
    *(found for name in ALGORITHMS for found in properties(Options(schedule=name))),
    _stateful(STATEFUL, "paper"),
    _stateful(f"tight.{STATEFUL}", "tight"),
)
