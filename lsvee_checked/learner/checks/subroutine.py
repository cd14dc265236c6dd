"""What the calls of all of LSVEE's subroutines have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lsvee_checked.core.call import Call
from lsvee_checked.core.events import Sample
from lsvee_checked.errors import UsageError
from lsvee_checked.learner.checks.rules import Rules
from lsvee_checked.truth.context import Context
from lsvee_checked.truth.sets import Members
from lsvee_contracts.claims import pseudocode
from lsvee_contracts.claims.registry import HELD, Check, Unknown
from lsvee_contracts.classes.survivors import Listed
from lsvee_contracts.exact import Q
from lsvee_contracts.lazy import once

SHOWN = (
    *("phi", "n", "tau1", "epsilon_test", "margin", "v_star_estimate", "children"),
    *("sample", "sample_means", "agreed", "estimates", "upper", "lower", "child_values"),
)


class PolicyTest:
    """A rollout of π_f, made while the survivors were `members`. `paths()` gives the first `keep`."""

    passed = False

    def __init__(self, context: Context, sample: Sample) -> None:
        assert sample.regressor is not None
        assert sample.total is not None
        self.context, self.f = context, sample.regressor
        self.n, self.keep, self.paths = sample.n, sample.keep, sample.paths
        self.estimate = sample.total / sample.n

    @once
    def value(self) -> Q:
        return self.context.model.policy_value(self.f)

    def named(self, check: Check) -> Check:
        return check._replace(regressors=(self.f,))


class SubroutineCall(Call):
    """Its arguments and result are of types that cannot be changed, so it copies neither."""

    shows = SHOWN
    search_share = Q(1)
    """Of its δ, for the DFS-LEARN whose `sample_size` stands for the call's."""

    accept: Callable[..., None]
    phi: Any

    def begin(self) -> None:
        if not isinstance(rules := self.context.rules, Rules):
            raise UsageError(
                f"{self.name} needs one of LSVEE's schedules. Put your loop in with --replace lsvee=…"
            )
        self.rules = rules
        self.accept(*self._arguments)

    def returned(self, result: Any) -> None:
        self.result, self.regressor = result, result.regressor
        self.kept = self.context.members(result.survivors)

    sqrt_k = property(lambda self: self.rules.sqrt_k)
    sqrt_2k = property(lambda self: self.rules.sqrt_2k)

    @property
    def sample_size(self) -> tuple[int, int]:
        training = self.rules.training(self.epsilon, self.search_share * self.delta, 1)
        return training.n, training.needed

    def counted(self, check: Check, complete: bool = True) -> Check:
        """A bound on a count. A count that a cap cut short can break its bound, but not meet it."""
        if check.holds and (self.cut_short or not complete):
            raise Unknown(Unknown.CUT_SHORT if self.cut_short else Unknown.NO_MODEL)
        return check

    def covered(self) -> bool:
        """Whether the result has the estimates or the choice that it owes."""
        return self.regressor in self.kept

    def well_formed(self) -> Check | None:
        if self.cut_short:
            return None
        if self.kept is self.given or self.kept.within(self.given):
            return HELD if self.covered() else pseudocode.well_formed(self.given.F, self.given.F, False)
        if isinstance(self.kept.F, Listed) and isinstance(self.given.F, Listed):
            return pseudocode.well_formed(self.kept.F, self.given.F, True)
        return Check(False, witness="it returned no regressor, or one that it was not given")


class ListingCall(SubroutineCall):
    """A call that only makes other calls, which are held to its pseudocode one by one as they start."""

    following = True
    """Past a departure from it, the pseudocode cannot be followed."""

    def depart(self, what: str, taken: object, expected: object) -> None:
        if self.following:
            self.following, self._departure = False, (what, taken, expected)
            self.reached("step")

    def expect(self, what: str, taken: object, expected: object, same: bool | None = None) -> bool:
        """Depart unless the two are the `same`, and say whether it is still following."""
        if not (taken == expected if same is None else same):
            self.depart(what, taken, expected)
        return self.following

    def expect_survivors(self, where: str, used: Members, current: Members) -> bool:
        return used is current or self.expect(f"F at {where}", used, current, used.same(current))

    def drew(self, sample: Sample) -> None:
        super().drew(sample)
        self.expect("next step", sample.kind, "a call")

    def finishing(self) -> None:
        if self.following and not self.cut_short:
            self.expect_result()
        if self.following:
            self.reached("step", ("followed", []))

    def expect_result(self) -> None:
        raise NotImplementedError

    def step_by(self, predicate: Callable[[object, object], Check]) -> Check:
        if self.following:
            return HELD
        what, taken, expected = self._departure
        check = predicate(taken, expected)
        return Check(False, check.measured, check.bound, (), "=", f"its {what} is not the pseudocode's")
