"""The rows of the ledger: each result in our own words, with the claims that it is split into.

Statements include the repairs of proofs_notes/errata.md.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from lsvee_checked.runs.algorithms import ALGORITHMS
from lsvee_checked.settings import Settings
from lsvee_checked.verification.items import select
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.claims.registry import Claim


def every_claim() -> dict[str, Claim]:
    """Return the catalogue's claims, and those that a built-in algorithm keeps beside its code."""
    return CLAIMS | {c.id: c for ours in ALGORITHMS.values() for c in ours.claims(Settings())}


_STATED = "That the statement in Coq says this."


@dataclass(frozen=True)
class PaperResult:
    """`parts` are claim ids or their prefixes, and `uses` the results that its proof cites.

    `coq` names the theorems that prove it, and `trusted` is what no tool here establishes at every size.
    `schedule` is the one that it speaks of, or None for all of them.
    """

    id: str
    title: str
    statement: str
    assumptions: str
    parts: str
    coq: str = ""
    trusted: str = _STATED
    uses: str = ""
    notes: str = "paper.md"
    schedule: str | None = "paper"

    @cached_property
    def claims(self) -> list[Claim]:
        own = ALGORITHMS[self.schedule].claims(Settings()) if self.schedule else ()
        return select(
            self.parts.split(), (CLAIMS | {c.id: c for c in own}).values(), lambda claim: [claim.id]
        )


_MODEL = "The model is bounded, deterministic, reactive and realizable."
_CALL = f"{_MODEL} f* is in F. Each child estimate is in [0, 1] and within φ of V^f (Condition 1)."
_BOTH = f"{_CALL} The survivors' values at each child differ by at most τ₁ (Condition 2)."
_ENTRY = f"{_MODEL} |V̂* − V*| ≤ ε/8, f* is in F, and the root is in L."
_TESTS = "|V̂* − V*| ≤ ε/8, and the policy's estimate is within ε/8 of V(π_f)."
_FAMILY = "K ≥ 2 and 0 < ε ≤ √(1/8). The learner returns a deterministic policy."
_RECONSTRUCTED = "(Reconstructed: the appendix proves it without stating it.)"
_BETTING = "The model is bounded, and some regressor f* is within ζ of Q*. Moves may be random."
_STAGES = "betting.stage_event betting.progress betting.stop betting.episodes"

PAPER = (
    PaperResult(
        "thm1",
        "Theorem 1",
        "With probability at least 1 − δ, LSVEE returns a policy with V* − V(π) ≤ ε after "
        f"Õ(MH⁶K²ε⁻³·log(N/δ)·log(1/δ)) episodes. {_RECONSTRUCTED}",
        _MODEL,
        "thm1",
        coq="theorem1 theorem1_rate",
        uses="cor1 thm5 thm6 delta",
    ),
    PaperResult(
        "thm2",
        "Theorem 2",
        "For any algorithm that makes T ≤ K/(72ε²) pulls, there is a K-armed bandit, with one arm ε better "
        "than the rest, on which it names the wrong arm with probability at least 1/3.",
        "K ≥ 2 and 0 < ε ≤ √(1/8).",
        "thm2",
        coq="theorem2",
        notes="lower-bounds.md",
    ),
    PaperResult(
        "thm3",
        "Theorem 3",
        "With probability at least 1 − δ, TD-ELIM keeps f*, and its survivors' values differ by at most "
        "8φ√K + 2φ + τ₁, their one-step risks are at most 4φ√(2K) + 2φ + 2τ₁, and their estimates are "
        "within φ/√12.",
        f"{_BOTH} n_train ≥ 24 log(4N/δ)/φ².",
        "thm3",
        coq="theorem3",
        uses="lemma2 lemma3 lemma4 lemma5",
    ),
    PaperResult(
        "thm4",
        "Theorem 4",
        "With probability at least 1 − δ, CONSENSUS estimates every V^f(p) to within φ. It then returns true "
        "if the values differ by at most ε_test − 2φ, and only if they differ by at most ε_test + 2φ.",
        "Regressors are in [0, 1], transitions are deterministic, and n_test ≥ 2 log(2N/δ)/φ².",
        "thm4",
        coq="theorem4",
    ),
    PaperResult(
        "thm5",
        "Theorem 5",
        "With probability at least 1 − δ, Theorem 3 applies to every call of TD-ELIM in DFS-LEARN, with "
        "τ₁ = 20(η − 1)√K·φ, and there are T ≤ MH such calls. They take O(TH⁴K²ε⁻²·log(NMKH/δ)) episodes.",
        f"{_MODEL} f* is in F.",
        "thm5",
        coq="theorem5 printed_per_call",
        uses="thm3 thm4 delta",
    ),
    PaperResult(
        "thm6",
        "Theorem 6",
        "With probability at least 1 − δ, EXPLORE-ON-DEMAND ends within MH iterations and "
        "Õ(MH⁶K²ε⁻³·log(N/δ)·log(1/δ)) episodes, with V* − V(π_f) ≤ ε.",
        f"{_ENTRY} The last two are missing from the printed statement.",
        "thm6 lemma6 thm1.episodes",
        trusted=f"{_STATED} It gives the episodes as a sum, whose order is derived only in Theorem 1.",
        coq="theorem6",
        uses="thm5 lemma6 lemma7 lemma8 lemma9 delta",
    ),
    PaperResult(
        "cor1",
        "Corollary 1",
        "With probability at least 1 − δ, DFS-LEARN at the root gives |V̂* − V*| ≤ ε/8, in "
        "O(MH⁵K²ε⁻²·log(NMKH/δ)) episodes.",
        f"{_MODEL} f* is in F.",
        "cor1 thm5.episodes",
        coq="corollary1 printed_per_call",
        uses="thm3 thm5",
    ),
    PaperResult(
        "lemma1",
        "Lemma 1",
        "The excess squared loss Y of f over f* has E[Y] = E(f − V̂^f − f* + V^{f*})² − E(V̂^{f*} − V^{f*})² "
        "and Var Y ≤ 32 E[Y] + 64φ².",
        _CALL,
        "lemma1",
        coq="lemma1_mean lemma1_variance",
    ),
    PaperResult(
        "lemma2",
        "Lemma 2",
        "With probability at least 1 − δ/2, TD-ELIM keeps f*, and every survivor has "
        "E[Y] ≤ 6φ² + 120 log(2N/δ)/n_train.",
        _CALL,
        "lemma2 thm3.survival",
        trusted=f"{_STATED} Its lemma is for one regressor; the union bound is in the proof of Theorem 3.",
        coq="lemma2",
        uses="lemma1",
    ),
    PaperResult(
        "lemma3",
        "Lemma 3",
        "With probability at least 1 − δ, TD-ELIM estimates every survivor's V^f(p) to within "
        "√(2 log(2N/δ)/n_train). The predicate is the case that Theorem 3 uses, where this is at most φ/√12.",
        "Regressors are in [0, 1], and transitions are deterministic.",
        "thm3.estimation td_elim.estimates",
        trusted="The radius at other sample sizes. Coq states the case that Theorem 3 uses.",
        coq="theorem3_estimation",
    ),
    PaperResult(
        "lemma4",
        "Lemma 4",
        "On Lemma 2's event, the survivors' values differ by at most "
        "2√K·√(7φ² + 120 log(2N/δ)/n_train) + 2φ + τ₁.",
        _BOTH,
        "lemma4",
        coq="lemma4",
        uses="lemma1 lemma2",
    ),
    PaperResult(
        "lemma5",
        "Lemma 5",
        "On Lemma 2's event, every survivor's one-step risk is at most "
        "√(2K)·√(7φ² + 120 log(2N/δ)/n_train) + 2(φ + τ₁).",
        _BOTH,
        "lemma5",
        coq="lemma5",
        uses="lemma1 lemma2",
    ),
    PaperResult(
        "lemma6",
        "Lemma 6",
        "A policy that passes the test has V* − V(π_f) ≤ ε.",
        _TESTS,
        "lemma6",
        coq="lemma6",
    ),
    PaperResult(
        "lemma7",
        "Lemma 7",
        "A policy with V* − V(π_f) ≤ ε/4 passes the test.",
        _TESTS,
        "lemma7",
        coq="lemma7",
    ),
    PaperResult(
        "lemma8",
        "Lemma 8",
        "Every survivor has V* − V(π_f) ≤ q + 40√K·φH², where q is its chance of visiting a state outside L.",
        "Every episode's total reward is in [0, 1]. L is the set of equation 12.",
        "lemma8",
        coq="lemma8",
        uses="thm5",
    ),
    PaperResult(
        "lemma9",
        "Lemma 9",
        "A policy that fails the test has q > ε/8. With such a q, n₂ paths all stay in L with probability at "
        "most exp(−εn₂/8).",
        f"{_TESTS} Every episode's total reward is in [0, 1].",
        "lemma9 thm6.progress",
        coq="lemma9 some_path_escapes",
        uses="lemma8",
    ),
    PaperResult(
        "prop1",
        "Proposition 1",
        "There are problems with K^H reactive policies, one of them optimal, in which finding a policy less "
        f"than ε below the best takes Ω(K^H/ε²) episodes. {_RECONSTRUCTED}",
        _FAMILY,
        "prop1",
        coq="needle_lower_bound proposition1",
        uses="thm2",
        notes="lower-bounds.md",
    ),
    PaperResult(
        "prop2",
        "Proposition 2",
        "There are problems with K^H regressors on histories, one of them Q*, in which finding a policy less "
        f"than ε below the best takes Ω(K^H/ε²) episodes. {_RECONSTRUCTED}",
        _FAMILY,
        "prop2 prop1.bandit",
        coq="needle_lower_bound proposition2",
        uses="thm2",
        notes="lower-bounds.md",
    ),
    PaperResult(
        "delta",
        "The δ bookkeeping",
        "The failure probabilities that Appendices D, G and H.1 give to the good events sum to at most δ.",
        "Until a good event fails, the calls and iterations are no more than Theorems 5 and 6 count.",
        "delta",
        trusted="The sum is not stated alone: it is a part of the proof of Theorem 1.",
        coq="theorem1",
    ),
)

OURS = (
    PaperResult(
        "tight",
        "The tight schedule",
        "With probability at least 1 − δ, LSVEE with φ = ε/(5H(7√K + 4)) and the other parameters of `tight` "
        "returns a policy with V* − V(π) ≤ ε, after at most T(K + 1)n + (J + 1)n₁ episodes.",
        _MODEL,
        "tight thm1.optimal delta",
        coq="tight_is_pac",
        uses="thm4",
        notes="tight.md",
        schedule="tight",
    ),
    PaperResult(
        "adaptive",
        "The adaptive schedule",
        "With probability at least 1 − δ, stopping on a certificate U − Lo ≤ ε, or falling back on `tight`, "
        "returns a policy with V* − V(π) ≤ ε, after at most twice the episode bound of `tight` at δ/2.",
        _MODEL,
        "adaptive thm1.optimal delta",
        coq="adaptive_is_pac",
        uses="tight",
        notes="adaptive.md",
        schedule="adaptive",
    ),
    PaperResult(
        "betting",
        "The betting schedule: its certificate",
        "Whatever the strategy, with probability at least 1 − δ and after every round: f* survives, V* ≤ U, "
        "and Lo ≤ V(π) for the policy that would be returned.",
        _BETTING,
        " ".join(id for id in CLAIMS if id.startswith("betting.") and id not in _STAGES.split()),
        coq="betting_sound betting_survival betting_lower_bound",
        notes="betting.md",
        schedule="betting",
    ),
    PaperResult(
        "betting-episodes",
        "The betting schedule: its episodes",
        "Whatever the strategy, a run over P pairs uses O(P·H²/A²·log(PH/δ)) episodes, and with probability "
        "at least 1 − δ ends with U − Lo ≤ A. The accuracy A is ε, or about (4H + 2)ζ if that is more.",
        _BETTING,
        _STAGES,
        coq="betting_ends betting_rate",
        uses="betting",
        notes="betting.md",
        schedule="betting",
    ),
    PaperResult(
        "race",
        "The race: its bounds",
        "Whatever the strategy, with probability at least 1 − δ and after every round: the leader's lower "
        "bound is true, and no policy of the class beats `class_upper`, or the leader by more than its gap.",
        "The model is bounded. Moves may be random, and nothing is assumed of the class.",
        "race",
        coq="race_sound",
        notes="race.md",
        schedule="race",
    ),
    PaperResult(
        "backups",
        "Backups: the certificate",
        "Whatever the strategy, with probability at least 1 − δ and after every move: V* ≤ U, and Lo ≤ V(π) "
        "for the policy that would be returned.",
        "The model is bounded. For U it is also decodable, and stationary if the levels are pooled.",
        "backups",
        coq="backups_sound backups_lower_bound",
        trusted=f"{_STATED} That U is still true where the states are only counted as they appear.",
        notes="backups.md",
        schedule="backups",
    ),
)

SETTING = (
    PaperResult(
        "model",
        "The model",
        "What a problem, its environment and the sample sizes must satisfy. (Reconstructed.)",
        "None: these are the assumptions.",
        "assumption environment",
        trusted="That this is the model of the paper's main text, which was not at hand.",
        notes="model.md",
        schedule=None,
    ),
    PaperResult(
        "pseudocode",
        "The pseudocode",
        "Each call does with its sample what Algorithms 4 to 8 say.",
        "None.",
        "call rollout consensus td_elim dfs_learn explore_on_demand lsvee",
        trusted="That the predicates read the listings as their authors meant them.",
        schedule=None,
    ),
)

RESULTS = {result.id: result for result in PAPER + OURS + SETTING}
