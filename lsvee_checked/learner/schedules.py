"""LSVEE under each of its three schedules, as the commands know it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, replace
from fractions import Fraction
from functools import partial
from typing import Any

from lsvee_checked import learner
from lsvee_checked.core.algorithm import Algorithm, Answer
from lsvee_checked.core.call import Call
from lsvee_checked.errors import UsageError
from lsvee_checked.learner import alone
from lsvee_checked.learner.budget import SYMBOLS, budget, symbol_values
from lsvee_checked.learner.checks.rules import AdaptiveRules, PaperRules, Rules, TightRules
from lsvee_checked.learner.context import AdaptiveLearner, Learner, TightLearner
from lsvee_checked.numerals import read_number
from lsvee_contracts.assumptions import deterministic, reactive, realizable
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Learned, Shape
from lsvee_contracts.schedules.paper import Constants

_TRAINS = "TD-ELIM eliminates the regressors whose risk R̃ is above the least by more than the margin."
_SEARCHES = f"DFS-LEARN and EXPLORE-ON-DEMAND choose paths. At each, {_TRAINS}"
_ABOUT = {
    "paper": "It is LSVEE, from Krishnamurthy, Agarwal and Langford, PAC Reinforcement Learning with Rich "
    f"Observations (2016, arXiv:1602.02722), whose numbers the claims keep. {_SEARCHES}",
    "tight": f"It is our variant of LSVEE with smaller samples. {_SEARCHES}",
    "adaptive": "It is our variant of LSVEE that stops on a certificate. It uses CONSENSUS only for its "
    f"estimates. Along sampled paths, {_TRAINS}",
}

_PAPER_MAIN = {
    "estimation": "thm3.pre.estimation",
    "bias": "thm3.bias",
    "survival of f*": "thm3.survival",
    "risk": "thm3.risk",
}
_TIGHT_MAIN = {
    "estimation": "thm3.pre.estimation",
    "bias": "tight.bias",
    "survival of f*": "tight.survival",
    "Bellman error": "tight.bellman",
}


def _paper_shares(shape: Shape) -> dict[str, Fraction]:
    """The proofs bound an event's failure given that none failed before it (the paper's equation 13).

    So a share bounds the probability that its event is the first to fail.
    """
    return {
        # The first DFS-LEARN has δ/2 and the later ones δ/6 in all. Half of that goes to CONSENSUS, and
        # Theorem 3 halves the rest between Lemmas 2 and 3.
        "lemma2.event": Fraction(1, 6),
        "thm3.estimation": Fraction(1, 6),
        "thm4.estimation": Fraction(1, 3),
        # Appendix H.1: a third of EXPLORE-ON-DEMAND's δ/2 each.
        "thm6.event": Fraction(1, 6),
        "thm6.progress": Fraction(1, 6),
    }


def _tight_shares(shape: Shape) -> dict[str, Fraction]:
    unit = Fraction(1, 2 * (shape.K + 2))  # of the pool of δ/2: one for each child, and two for TD-ELIM
    return {
        "thm4.estimation": shape.K * unit,
        "tight.survival_event": unit / 2,
        "tight.error_event": unit / 2,
        "tight.estimation": unit,
        "tight.policy_event": Fraction(1, 4),
        "tight.exploration": Fraction(1, 4),
    }


def _adaptive_shares(shape: Shape) -> dict[str, Fraction]:
    """Its steps draw on one pool of δ/2 as the run sees fit, so each of their events has the whole pool."""
    pooled = "thm4.estimation", "tight.survival_event", "tight.error_event", "adaptive.return_event"
    fallback = _tight_shares(shape)
    return {id: (fallback.get(id, Fraction(0)) + (id in pooled)) / 2 for id in (*pooled, *fallback)}


def _constant(name: str, value: object) -> Q:
    known = [constant.name for constant in fields(Constants)]
    if name not in known:
        raise UsageError(f"there is no constant {name!r}; there are {', '.join(known)}")
    number = read_number(value, name)
    may_vanish = name.startswith(("margin", "test"))
    if not (Q(1, 10**12) <= number <= 10**12 or (may_vanish and number == 0)):
        raise UsageError(f"{name} must be {'0 or ' if may_vanish else ''}between 1e-12 and 1e12, not {value}")
    return number


def _answer(learned: Learned, call: Call) -> Answer:
    found = getattr(call, "certificate", None)
    return Answer(*learned, found and (found.lower, found.upper))


def _schedule(
    run: type[Learner],
    rules: type[Rules],
    shares: Callable[[Shape], dict[str, Fraction]],
    *first: Callable[..., Any],
    main: dict[str, str] = _TIGHT_MAIN,
    takes: tuple[str, ...] = (),
) -> Algorithm:
    functions: tuple[Callable[..., Any], ...] = (
        *first,
        learner.lsvee,
        learner.dfs_learn,
        learner.consensus,
        learner.td_elim,
        learner.explore_on_demand,
    )
    return Algorithm(
        name=run.name,
        entry=functions[0].__name__,
        functions={function.__name__: function for function in functions},
        run=run,
        answer=_answer,
        takes=frozenset(("sample_scale", *takes)),
        needs_width=True,
        assumes=lambda settings: (deterministic, reactive, realizable),
        whole_run=(),
        left_out=frozenset(id for id, claim in CLAIMS.items() if run.name not in claim.schedules),
        rules=lambda shape, settings: rules(shape, settings.sample_scale, dict(settings.constants)),
        shares=shares,
        tail_bounds=("delta.earned",),
        about=_ABOUT[run.name],
        alone=alone.METHODS,
        counts={"td_elim": "TD-ELIM", "consensus": "CONSENSUS"},
        main_claims=main,
        iterations="policy tests",
        budget=partial(budget, run.name),
        symbols=SYMBOLS,
        symbol_values=partial(symbol_values, run.name),
        transcript="lsvee_checked.learner.transcripts.lsvee:LsveeRecorder",
    )


PAPER = replace(
    _schedule(Learner, PaperRules, _paper_shares, main=_PAPER_MAIN, takes=("constants",)),
    constant=_constant,
    exponents={"H": 6, "K": 2, "M": 1, "N": 0, "epsilon": -3},  # Õ(M H⁶ K² ε⁻³ log(N/δ) log(1/δ))
)
TIGHT = _schedule(TightLearner, TightRules, _tight_shares)
ADAPTIVE = _schedule(
    AdaptiveLearner, AdaptiveRules, _adaptive_shares, learner.certified_search, learner.certify
)
