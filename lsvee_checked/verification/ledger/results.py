"""The rows of the ledger: each result in our own words, with the claims that it is split into.

Statements include the repairs of proofs_notes/errata.md.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, cached_property

from lsvee_checked.core.algorithm import WHOLE_RUN
from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_checked.settings import Settings
from lsvee_checked.verification.coq import sources
from lsvee_checked.verification.items import select
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Claim


def every_claim() -> dict[str, Claim]:
    """Return the catalogue's claims, and those that a built-in algorithm keeps beside its code."""
    own = (claim for ours in ALGORITHMS.values() for claim in ours.claims(Settings()))
    return CLAIMS | {claim.id: claim for claim in own if claim.id not in CLAIMS}


theorems = cache(sources.theorems)

_STATED = "That the statement in Coq says this."
_WORDS = {"thm": "Theorem", "lemma": "Lemma", "cor": "Corollary", "prop": "Proposition"}


@dataclass(frozen=True)
class PaperResult:
    """A result, with only what its id, its claims and its theorems do not already say.

    Its claims are those that start with one of its `parts`, or else with its id. They are its statement,
    unless it has a `wording`. `uses` has the results that its proof cites, and `trusted` is what no tool
    here establishes at every size.
    """

    id: str
    assumptions: str
    wording: str = ""
    name: str = ""
    parts: str = ""
    coq: str = ""
    trusted: str = _STATED
    uses: str = ""
    notes: str = ""

    @property
    def title(self) -> str:
        return self.name or re.sub("[a-z]+", lambda word: f"{_WORDS[word[0]]} ", self.id)

    @property
    def statement(self) -> str:
        return self.wording or " ".join(claim.statement for claim in self.claims)

    @property
    def schedule(self) -> str | None:
        """The algorithm that it speaks of, or None for all of them."""
        return None if self in SETTING else self.id.partition("-")[0] if self in OURS else "paper"

    @cached_property
    def claims(self) -> list[Claim]:
        own = ALGORITHMS[self.schedule].claims(Settings()) if self.schedule else WHOLE_RUN
        parts = (self.parts or self.id).split()
        return select(parts, (CLAIMS | {c.id: c for c in own}).values(), lambda claim: [claim.id])

    @property
    def theorems(self) -> list[sources.Theorem]:
        """Those that `coq` lists, or else those that are named after it and state a claim."""
        if self.coq:
            return [theorem for theorem in theorems() if theorem.name in self.coq.split()]
        stems = self.id, self.title.lower().replace(" ", "")
        return [t for t in theorems() if t.claims and t.name.partition("_")[0] in stems]


_MODEL = "The model is bounded, deterministic, reactive and realizable."
_CALL = f"{_MODEL} f* is in F. Each child estimate is in [0, 1] and within φ of V^f (Condition 1)."
_BOTH = f"{_CALL} The survivors' values at each child differ by at most τ₁ (Condition 2)."
_ON_EVENT = f"{_BOTH} Lemma 2's event holds."
_ENTRY = f"{_MODEL} |V̂* − V*| ≤ ε/8, f* is in F, and the root is in L."
_TESTS = "|V̂* − V*| ≤ ε/8, and the policy's estimate is within ε/8 of V(π_f)."
_FAMILY = "K ≥ 2 and 0 < ε ≤ √(1/8). The learner returns a deterministic policy."
_RECONSTRUCTED = "(Reconstructed: the appendix proves it without stating it.)"
_BETTING = "The model is bounded, and some regressor f* is within ζ of Q*. Moves may be random."
_STAGES = "betting.stage_event betting.progress betting.stop betting.episodes"

PAPER = (
    PaperResult(
        "thm1",
        _MODEL,
        "With probability at least 1 − δ, LSVEE returns a policy with V* − V(π) ≤ ε after "
        f"Õ(MH⁶K²ε⁻³·log(N/δ)·log(1/δ)) episodes. {_RECONSTRUCTED}",
        uses="cor1 thm5 thm6 delta",
    ),
    PaperResult(
        "thm2",
        "K ≥ 2 and 0 < ε ≤ √(1/8).",
        "For any algorithm that makes T ≤ K/(72ε²) pulls, there is a K-armed bandit, with one arm ε better "
        "than the rest, on which it names the wrong arm with probability at least 1/3.",
        notes="lower-bounds.md",
    ),
    PaperResult(
        "thm3",
        f"{_BOTH} n_train ≥ 24 log(4N/δ)/φ².",
        "With probability at least 1 − δ, TD-ELIM keeps f*, and its survivors' values differ by at most "
        "8φ√K + 2φ + τ₁, their one-step risks are at most 4φ√(2K) + 2φ + 2τ₁, and their estimates are "
        "within φ/√12.",
        uses="lemma2 lemma3 lemma4 lemma5",
    ),
    PaperResult(
        "thm4",
        "Regressors are in [0, 1], transitions are deterministic, and n_test ≥ 2 log(2N/δ)/φ².",
        "With probability at least 1 − δ, CONSENSUS estimates every V^f(p) to within φ. It then returns true "
        "if the values differ by at most ε_test − 2φ, and only if they differ by at most ε_test + 2φ.",
    ),
    PaperResult(
        "thm5",
        f"{_MODEL} f* is in F.",
        "With probability at least 1 − δ, Theorem 3 applies to every call of TD-ELIM in DFS-LEARN, with "
        "τ₁ = 20(η − 1)√K·φ, and there are T ≤ MH such calls. They take O(TH⁴K²ε⁻²·log(NMKH/δ)) episodes.",
        coq="theorem5 printed_per_call",
        uses="thm3 thm4 delta",
    ),
    PaperResult(
        "thm6",
        f"{_ENTRY} The last two are missing from the printed statement.",
        "With probability at least 1 − δ, EXPLORE-ON-DEMAND ends within MH iterations and "
        "Õ(MH⁶K²ε⁻³·log(N/δ)·log(1/δ)) episodes, with V* − V(π_f) ≤ ε.",
        parts="thm6 lemma6 thm1.episodes",
        trusted=f"{_STATED} It gives the episodes as a sum, whose order is derived only in Theorem 1.",
        uses="thm5 lemma6 lemma7 lemma8 lemma9 delta",
    ),
    PaperResult(
        "cor1",
        f"{_MODEL} f* is in F.",
        "With probability at least 1 − δ, DFS-LEARN at the root gives |V̂* − V*| ≤ ε/8, in "
        "O(MH⁵K²ε⁻²·log(NMKH/δ)) episodes.",
        parts="cor1 thm5.episodes",
        coq="corollary1 printed_per_call",
        uses="thm3 thm5",
    ),
    PaperResult("lemma1", f"{_CALL} Y is the excess squared loss of f over f*."),
    PaperResult(
        "lemma2",
        _CALL,
        "With probability at least 1 − δ/2, TD-ELIM keeps f*, and every survivor has "
        "E[Y] ≤ 6φ² + 120 log(2N/δ)/n_train.",
        parts="lemma2 thm3.survival",
        trusted=f"{_STATED} Its lemma is for one regressor; the union bound is in the proof of Theorem 3.",
        uses="lemma1",
    ),
    PaperResult(
        "lemma3",
        "Regressors are in [0, 1], and transitions are deterministic.",
        "With probability at least 1 − δ, TD-ELIM estimates every survivor's V^f(p) to within "
        "√(2 log(2N/δ)/n_train). The predicate is the case that Theorem 3 uses, where this is at most φ/√12.",
        parts="thm3.estimation td_elim.estimates",
        trusted="The radius at other sample sizes. Coq states the case that Theorem 3 uses.",
        coq="theorem3_estimation",
    ),
    PaperResult("lemma4", _ON_EVENT, uses="lemma1 lemma2"),
    PaperResult("lemma5", _ON_EVENT, uses="lemma1 lemma2"),
    PaperResult("lemma6", _TESTS),
    PaperResult("lemma7", _TESTS),
    PaperResult(
        "lemma8",
        "Every episode's total reward is in [0, 1]. L is the set of equation 12.",
        "Every survivor has V* − V(π_f) ≤ q + 40√K·φH², where q is its chance of visiting a state outside L.",
        uses="thm5",
    ),
    PaperResult(
        "lemma9",
        f"{_TESTS} Every episode's total reward is in [0, 1].",
        "A policy that fails the test has q > ε/8. With such a q, n₂ paths all stay in L with probability at "
        "most exp(−εn₂/8).",
        parts="lemma9 thm6.progress",
        coq="lemma9 some_path_escapes",
        uses="lemma8",
    ),
    PaperResult(
        "prop1",
        _FAMILY,
        "There are problems with K^H reactive policies, one of them optimal, in which finding a policy less "
        f"than ε below the best takes Ω(K^H/ε²) episodes. {_RECONSTRUCTED}",
        coq="needle_lower_bound proposition1",
        uses="thm2",
        notes="lower-bounds.md",
    ),
    PaperResult(
        "prop2",
        _FAMILY,
        "There are problems with K^H regressors on histories, one of them Q*, in which finding a policy less "
        f"than ε below the best takes Ω(K^H/ε²) episodes. {_RECONSTRUCTED}",
        parts="prop2 prop1.bandit",
        coq="needle_lower_bound proposition2",
        uses="thm2",
        notes="lower-bounds.md",
    ),
    PaperResult(
        "delta",
        "Until a good event fails, the calls and iterations are no more than Theorems 5 and 6 count.",
        "The failure probabilities that Appendices D, G and H.1 give to the good events sum to at most δ.",
        name="The δ bookkeeping",
        trusted="The sum is not stated alone: it is a part of the proof of Theorem 1.",
        coq="theorem1",
    ),
)

OURS = (
    PaperResult(
        "tight",
        _MODEL,
        "With probability at least 1 − δ, LSVEE with φ = ε/(5H(7√K + 4)) and the other parameters of `tight` "
        "returns a policy with V* − V(π) ≤ ε, after at most T(K + 1)n + (J + 1)n₁ episodes.",
        name="The tight schedule",
        parts="tight thm1.optimal delta",
        coq="tight_is_pac",
        uses="thm4",
    ),
    PaperResult(
        "adaptive",
        _MODEL,
        "With probability at least 1 − δ, stopping on a certificate U − Lo ≤ ε, or falling back on `tight`, "
        "returns a policy with V* − V(π) ≤ ε, after at most twice the episode bound of `tight` at δ/2.",
        name="The adaptive schedule",
        parts="adaptive thm1.optimal delta",
        uses="tight",
    ),
    PaperResult(
        "betting",
        _BETTING,
        "Whatever the strategy, with probability at least 1 − δ and after every round: f* survives, V* ≤ U, "
        "and Lo ≤ V(π) for the policy that would be returned.",
        name="The betting schedule: its certificate",
        parts=" ".join(id for id in CLAIMS if id.startswith("betting.") and id not in _STAGES.split()),
        coq="betting_sound betting_survival betting_lower_bound",
    ),
    PaperResult(
        "betting-episodes",
        _BETTING,
        "Whatever the strategy, a run over P pairs uses O(P·H²/A²·log(PH/δ)) episodes, and with probability "
        "at least 1 − δ ends with U − Lo ≤ A. The accuracy A is ε, or about (4H + 2)ζ if that is more.",
        name="The betting schedule: its episodes",
        parts=_STAGES,
        coq="betting_ends betting_rate",
        uses="betting",
    ),
    PaperResult(
        "race",
        "The model is bounded. Moves may be random, and nothing is assumed of the class.",
        "Whatever the strategy, with probability at least 1 − δ and after every round: the leader's lower "
        "bound is true, and no policy of the class beats `class_upper`, or the leader by more than its gap.",
        name="The race: its bounds",
    ),
    PaperResult(
        "backups",
        "The model is bounded. For U it is also decodable, and stationary if the levels are pooled.",
        "Whatever the strategy, with probability at least 1 − δ and after every move: V* ≤ U, and Lo ≤ V(π) "
        "for the policy that would be returned.",
        name="Backups: the certificate",
        trusted=f"{_STATED} That U is still true where the states are only counted as they appear.",
    ),
    PaperResult(
        "olive",
        "The model is bounded and realizable, and f* is in F. Moves may be random.",
        "With probability at least 1 − δ, OLIVE returns a policy with V* − V(π) ≤ ε, after "
        "O(HM·log(HM/ε)) rounds.",
        name="OLIVE at our constants",
        trusted="The whole proof, which is on paper only.",
    ),
)

SETTING = (
    PaperResult(
        "model",
        "None: these are the assumptions.",
        "What a problem, its environment and the sample sizes must satisfy. (Reconstructed.)",
        name="The model",
        parts="assumption environment",
        trusted="That this is the model of the paper's main text, which was not at hand.",
        notes="model.md",
    ),
    PaperResult(
        "pseudocode",
        "None.",
        "Each call does with its sample what Algorithms 4 to 8 say.",
        name="The pseudocode",
        parts="call rollout consensus td_elim dfs_learn explore_on_demand lsvee",
        trusted="That the predicates read the listings as their authors meant them.",
    ),
    PaperResult(
        "whole-run",
        "The algorithm's own.",
        name="Any algorithm's whole run",
        parts="delta.allotted certificate",
        trusted="That a good event has the probability declared, which `lsvee audit` tests.",
        notes="trusted-base.md",
    ),
)

RESULTS = {result.id: result for result in PAPER + OURS + SETTING}
