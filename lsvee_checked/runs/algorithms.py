"""One record for each algorithm that `--schedule` can name. Nothing else should branch on that name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from lsvee_checked import learner
from lsvee_checked.errors import UsageError
from lsvee_checked.learner import Learner, Subroutine, betting
from lsvee_checked.learner.betting.context import Bettor
from lsvee_checked.monitor.betting.settlements import BoundOptimumView, BoundReturnView, EliminateView
from lsvee_checked.monitor.betting.views import BettingView, SettleView
from lsvee_checked.monitor.certificates import CertifiedSearchView, CertifyView
from lsvee_checked.monitor.consensus import ConsensusView
from lsvee_checked.monitor.exploration import PaperExplorationView, TightExplorationView
from lsvee_checked.monitor.guarantee import LsveeView
from lsvee_checked.monitor.rules import AdaptiveRules, PaperRules, Rules, TightRules
from lsvee_checked.monitor.search import SearchView
from lsvee_checked.monitor.td_elim import TdElimView
from lsvee_checked.monitor.view import CallView
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.contract import Contract, contract_of
from lsvee_contracts.claims.registry import Claim
from lsvee_contracts.schedules.adaptive import Adaptive
from lsvee_contracts.schedules.base import Schedule
from lsvee_contracts.schedules.betting import Betting
from lsvee_contracts.schedules.paper import Paper
from lsvee_contracts.schedules.tight import Tight


@dataclass(frozen=True)
class Algorithm:
    name: str
    entry: str
    """The subroutine that a run calls, with F, ε and δ."""
    subroutines: Mapping[str, Subroutine]
    schedule: type[Schedule]
    """The learner's sample sizes, thresholds and shares of δ."""
    rules: type[Rules]
    """The monitor's own copy of those, with the bounds."""
    views: tuple[type[CallView], ...]
    """How the monitor sees a call of each subroutine."""
    assumptions: tuple[str, ...]
    upper_needs: tuple[str, ...] = ()
    """Those of them that its bound on V* needs. A realizable class shows that the problem is reactive."""
    fixed_sizes: bool = True
    """Whether its sample sizes are known before it runs."""
    has_constants: bool = False
    """Whether `--constant` can change it."""
    learner: type[Learner] = Learner
    """The `run` that its subroutines get."""
    bets: bool = False
    """Whether it bets on whole episodes. Then it has no sample to shrink, and takes a misspecification."""

    @property
    def contracts(self) -> dict[type[CallView], Contract]:
        """Those that stand above the subroutines, each by the view that its claims read."""
        return {view: contract_of(self.subroutines[view.name]) for view in self.views}

    @property
    def claims(self) -> dict[str, Claim]:
        return {id: claim for id, claim in CLAIMS.items() if self.name in claim.schedules}


def _by_name(*subroutines: Subroutine) -> dict[str, Subroutine]:
    return {subroutine.__name__: subroutine for subroutine in subroutines}


_SHARED_VIEWS = LsveeView, SearchView, ConsensusView, TdElimView

PAPER = Algorithm(
    name="paper",
    entry="lsvee",
    subroutines=_by_name(
        learner.lsvee, learner.dfs_learn, learner.consensus, learner.td_elim, learner.explore_on_demand
    ),
    schedule=Paper,
    rules=PaperRules,
    views=(*_SHARED_VIEWS, PaperExplorationView),
    assumptions=(
        "assumption.bounded",
        "assumption.deterministic",
        "assumption.reactive",
        "assumption.realizable",
    ),
    has_constants=True,
)

TIGHT = replace(
    PAPER,
    name="tight",
    schedule=Tight,
    rules=TightRules,
    views=(*_SHARED_VIEWS, TightExplorationView),
    has_constants=False,
)

ADAPTIVE = replace(
    TIGHT,
    name="adaptive",
    entry="certified_search",
    subroutines={**TIGHT.subroutines, **_by_name(learner.certified_search, learner.certify)},
    schedule=Adaptive,
    rules=AdaptiveRules,
    views=(*TIGHT.views, CertifiedSearchView, CertifyView),
    upper_needs=("assumption.realizable", "assumption.deterministic"),
    fixed_sizes=False,
)

BETTING = Algorithm(
    name="betting",
    entry="betting",
    subroutines=_by_name(
        betting.betting,
        betting.strategy,
        betting.settle,
        betting.eliminate,
        betting.bound_optimum,
        betting.bound_return,
    ),
    schedule=Betting,
    rules=TightRules,
    views=(BettingView, SettleView, EliminateView, BoundOptimumView, BoundReturnView),
    assumptions=("assumption.bounded", "assumption.reactive", "assumption.realizable"),
    upper_needs=("assumption.realizable",),
    fixed_sizes=False,
    learner=Bettor,
    bets=True,
)

ALGORITHMS = {algorithm.name: algorithm for algorithm in (PAPER, TIGHT, ADAPTIVE, BETTING)}


def algorithm_named(name: object) -> Algorithm:
    if not isinstance(name, str) or name not in ALGORITHMS:
        raise UsageError(f"there is no schedule {name!r:.80}; there are {', '.join(ALGORITHMS)}")
    return ALGORITHMS[name]
