"""Each step of Appendix A, evaluated by its own predicate on exactly computed values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lsvee_checked.errors import BudgetError
from lsvee_checked.verification.items import Item
from lsvee_checked.verification.lower_bound import family
from lsvee_checked.verification.lower_bound import sizes as grids
from lsvee_checked.verification.lower_bound.best_error import best_error
from lsvee_checked.verification.lower_bound.divergence import Comparison, comparisons
from lsvee_checked.verification.lower_bound.sizes import Bandit, Grid
from lsvee_contracts import lower_bounds as claims
from lsvee_contracts.assumptions import check_assumptions
from lsvee_contracts.claims.registry import Check, equal
from lsvee_contracts.exact import ONE, Q, log
from lsvee_contracts.protocol import Path
from lsvee_contracts.truth import Truth

_CONTROLS = (Bandit(2, 30, Q(1, 10)), Bandit(2, 10, Q(1, 5)), Bandit(3, 10, Q(7, 20)))
"""The bandits of the control, each with the most pulls to try."""


class Evaluation(NamedTuple):
    """One call of a predicate. One that has a `line` is listed in the report, with its `figures`."""

    where: object
    check: Check
    line: str = ""
    figures: dict[str, Any] | None = None


@dataclass(frozen=True)
class Computation:
    """`evaluate` is run on `cases(sizes)`, which `show` puts into words."""

    id: str
    claims: tuple[str, ...]
    cases: Callable[[Grid], Sequence[Any]]
    show: Callable[[Any], str]
    evaluate: Callable[[Any], Iterable[Evaluation]]

    @property
    def scope(self) -> str:
        return self.show(self.cases(Grid()))

    def run(self, sizes: Grid) -> Item:
        try:
            cases = self.cases(sizes)
        except BudgetError as error:
            return Item(self.id, False, "not computed", str(error), self.claims, out_of_budget=True)
        done = [evaluation for case in cases for evaluation in self.evaluate(case)]
        for where, check, _, _ in done:
            if not check.holds:
                sides = f"{check.measured} {check.relation} {check.bound} is false"
                return Item(self.id, False, "false", f"at {where}: {check.witness or sides}", self.claims)
        applied = [e.check for e in done if not e.check.vacuous]
        share = max(filter(None, (check.share for check in applied)), default=None)
        scope, lines = self.show(cases), [e.line for e in done if e.line]
        detail = "\n".join(lines) or scope + (f"; at most {share:.2%} of the bound used" if share else "")
        data = {"scope": scope, "evaluations": len(applied), "vacuous": len(done) - len(applied)}
        listed = {"cases": [e.figures for e in done]} if lines else {"bound_used": share}
        status = "true at these sizes" if applied else "does not apply"
        return Item(self.id, True, status, detail, self.claims, data | listed)


def _base(gap: Q) -> Q:
    """1/(1 − 4ε²), whose logarithm is `log_gap`."""
    return 1 / (1 - 4 * gap * gap)


def _on_algorithms(id: str, check: Callable[[Comparison, Q], Check]) -> Computation:
    def evaluate(case: grids.Listing) -> Iterator[Evaluation]:
        return (Evaluation(case, check(c, _base(case.gap))) for c in comparisons(*case))

    return Computation(id, (id,), Grid.listings, grids.show_listings, evaluate)


def _on_problems(id: str, check: Callable[[Truth, Path, int, Q], Check], claim: bool = True) -> Computation:
    def evaluate(case: grids.NeedleFamily) -> Iterator[Evaluation]:
        for best, truth in family.members(case.H, case.K, case.gap):
            yield Evaluation(f"{case}, p = {best}", check(truth, best, case.K, case.gap))

    return Computation(id, (id,) if claim else (), Grid.families, grids.show_families, evaluate)


def _series(gap: Q) -> Iterator[Evaluation]:
    yield Evaluation(f"ε = {gap}", claims.thm2_log_gap(log(_base(gap)), gap))


def _success(case: Bandit) -> Iterator[Evaluation]:
    yield Evaluation(case, claims.thm2_success(1 - best_error(*case), case.T, case.K, log(_base(case.gap))))


def _figures(case: Bandit) -> dict[str, Any]:
    return {"K": case.K, "T": case.T, "gap": str(case.gap), "best_error": str(best_error(*case))}


def _error(case: Bandit) -> Iterator[Evaluation]:
    error = best_error(*case)
    check = claims.thm2(error, case.T, case.K, case.gap)
    against = "(the theorem is silent here)" if check.vacuous else "≥ 1/3"
    line = f"{case}: best error ≈{float(error):.6g} {against}"
    yield Evaluation(case, check, line, _figures(case) | {"covered": not check.vacuous})


def _control(most: Bandit) -> Iterator[Evaluation]:
    """With enough pulls the conclusion is false, and the predicate says so once told that there were few."""
    few = grids.covered_pulls(most.K, most.gap)
    for T in range(few + 1, most.T + 1):
        case = most._replace(T=T)
        error = best_error(*case)
        if not claims.thm2(error, few, case.K, case.gap).holds:
            line = f"{case}: best error ≈{float(error):.6g}, first below 1/3; the theorem covers T ≤ {few}"
            yield Evaluation(case, Check(True), line, _figures(case))
            return
    yield Evaluation(most, Check(False, witness="the best error never fell below 1/3"))


def _episodes(truth: Truth, best: Path, K: int, gap: Q) -> Check:
    laws = {path: family.episode_law(truth.problem, path) for path in family.paths(len(best), K)}
    return claims.prop1_bandit(laws, best, K, gap)


def _outside_theorem_1(truth: Truth, best: Path, K: int, gap: Q) -> Check:
    """Past one level, no function of the observation is Q*. Otherwise Theorem 1 would beat the bound."""
    broken = [id for id, check in check_assumptions(truth).items() if not check.holds]
    return equal(broken, ["assumption.reactive", "assumption.realizable"] if len(best) > 1 else [])


CATALOGUE = (
    _on_algorithms("thm2.kl", lambda c, base: claims.thm2_kl(c.divergence_in(base), c.pulls, ONE)),
    _on_algorithms("thm2.pinsker", lambda c, base: claims.thm2_pinsker(c.distance, c.divergence)),
    _on_algorithms("thm2.advantage", lambda c, base: claims.thm2_advantage(c.advantage, c.pulls, log(base))),
    Computation("thm2.success", ("thm2.success",), Grid.bandits, grids.show_bandits, _success),
    Computation("thm2.log_gap", ("thm2.log_gap",), Grid.gaps, grids.show_gaps, _series),
    Computation("thm2.best_error", ("thm2",), Grid.bandits, grids.show_bandits, _error),
    Computation(
        "thm2.enough_pulls",
        (),
        lambda sizes: _CONTROLS,
        lambda cases: "a control: with more pulls than Theorem 2 covers, the best error falls below 1/3",
        _control,
    ),
    _on_problems("prop1", lambda truth, p, K, gap: claims.prop1(family.policy_values(truth), p, K, gap)),
    _on_problems("prop1.bandit", _episodes),
    _on_problems("prop2", lambda truth, p, K, gap: claims.prop2(family.q_star_by_history(truth), p, gap)),
    _on_problems(
        "prop2.greedy", lambda truth, p, K, gap: claims.prop2_greedy(family.greedy_path(p, K, gap), p)
    ),
    _on_problems("prop2.not_reactive", _outside_theorem_1, claim=False),
)
