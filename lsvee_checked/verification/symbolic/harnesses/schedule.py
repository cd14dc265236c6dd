"""The paper's φ, ε_test and shares of δ do what Appendices G and H.1 need. η counts the actions left."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from lsvee_checked.learner.kernels import agree
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_checked.verification.symbolic.terms import Three, Two, by_regressor, estimated, hold
from lsvee_contracts.claims import tight as ours
from lsvee_contracts.claims.consensus import thm4_sound
from lsvee_contracts.claims.exploration import delta_spent
from lsvee_contracts.claims.registry import VACUOUS, Check
from lsvee_contracts.claims.search import accessed_bias, cor1, thm5_bias
from lsvee_contracts.claims.td_elim import thm3_bias, thm3_estimation
from lsvee_contracts.exact import ONE, Num
from lsvee_contracts.protocol import Shape
from lsvee_contracts.schedules import paper
from lsvee_contracts.schedules.tight import Tight


class Level(NamedTuple):
    """η, and a √K whose bottom stands for φ. Counting in units of φ leaves z3 just one product, η√K."""

    eta: int
    sqrt_k: Ratio

    def possible(self) -> bool:
        return self.eta >= 1 and self.sqrt_k >= 1

    def in_phi(self, numbers: Two) -> list[Ratio]:
        return [Ratio(number, self.sqrt_k.bottom) for number in numbers]

    def epsilon_test(self, constants: paper.Constants = paper.PRINTED) -> Any:
        return paper.epsilon_test(constants, self.eta, 1, self.sqrt_k)

    def inductive_claim(self, values: Two) -> Check:
        return thm5_bias(by_regressor(self.in_phi(values)), self.eta, 1, self.sqrt_k)

    def accepts(self, values: Two) -> bool:
        """What Theorem 4 (iii) says once CONSENSUS has returned true."""
        return hold(thm4_sound(True, by_regressor(self.in_phi(values)), self.epsilon_test(), 1))


def trained(values: Sequence[Num], eta: int, phi: Num, sqrt_k: Ratio) -> bool:
    """Equation 7, with the τ₁ that the inductive claim gives for the children."""
    return hold(thm3_bias(by_regressor(values), phi, sqrt_k, accessed_bias(eta - 1, phi, sqrt_k)))


def phi_of(epsilon: int, H: int, sqrt_k: Ratio) -> Any:
    return paper.phi(paper.PRINTED, Ratio(epsilon), H, sqrt_k)


def spent_by_search(deltas: tuple[Ratio, Ratio], M: int, K: int, H: int) -> Ratio:
    """MH calls of TD-ELIM, each after K of CONSENSUS."""
    return M * H * (K * deltas[0] + deltas[1])


def call_bound(H: int, K: int, M: int, J: int) -> int:
    """The T of `tight`, for any J. Its constructor would take the root of K."""
    schedule: Any = object.__new__(Tight)
    schedule.shape, schedule.attempts = Shape(H, K, M, 1), lambda *_: J
    return schedule.call_bound(ONE, ONE)  # type: ignore[no-any-return]


def possible_prefixes(prefixes: Three, H: int, K: int, J: int) -> bool:
    """By length from 1 to 3, how many different prefixes J paths can have."""
    most = (K, K * K, K * K * K)
    return all(0 <= prefixes[i] <= (min(most[i], J) if i + 1 < H else 0) for i in range(3))


def after_training(values: Two, at: Level) -> Check:
    """The inductive claim, where TD-ELIM ran.

    pre: at.possible() and trained(at.in_phi(values), at.eta, 1, at.sqrt_k)
    post: hold(_)
    """
    return at.inductive_claim(values)


def after_agreement(values: Two, at: Level) -> Check:
    """The inductive claim, where CONSENSUS returned true.

    pre: at.possible()
    post: _.holds
    """
    return at.inductive_claim(values) if at.accepts(values) else VACUOUS


def retest(estimates: Two, values: Two, at: Level) -> bool:
    """A trained state passes CONSENSUS, so it is not trained twice.

    pre: at.possible() and trained(at.in_phi(values), at.eta, 1, at.sqrt_k)
    pre: estimated(at.in_phi(estimates), at.in_phi(values), 1)
    post: _
    """
    return agree(at.in_phi(estimates), at.epsilon_test())


def root_estimate(estimate: int, values: Two, epsilon: int, H: int, sqrt_k: Ratio) -> Check:
    """Corollary 1, with regressor 0 for f*. The radius φ is wider than the φ/√12 of equation 9.

    pre: epsilon > 0 and H >= 1 and sqrt_k >= 1
    pre: hold(thm3_estimation({1: estimate}, by_regressor(values), phi_of(epsilon, H, sqrt_k)))
    pre: trained(values, H, phi_of(epsilon, H, sqrt_k), sqrt_k)
    post: hold(_)
    """
    return cor1(estimate, values[0], epsilon)


def search_shares(delta: int, M: int, K: int, H: int) -> Check:
    """DFS-LEARN's calls together fail with probability at most δ.

    pre: delta > 0 and M >= 1 and K >= 1 and H >= 1
    post: hold(_)
    """
    return delta_spent(spent_by_search(paper.call_deltas(Ratio(delta), M, K, H), M, K, H), delta)


def tight_calls(prefixes: Three, H: int, K: int, M: int, J: int) -> Check:
    """The root, every other state once, and every prefix once are within the T of `tight`.

    pre: 1 <= H <= 4 and K >= 1 and M >= 1 and J >= 1 and possible_prefixes(prefixes, H, K, J)
    post: hold(_)
    """
    return ours.calls(1 + M * (H - 1) + sum(prefixes), call_bound(H, K, M, J))
