"""A call of TD-ELIM, as its claims see it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.core.events import MOST_ELIMINATED, Trace
from lsvee_checked.learner.checks.residuals import Residuals
from lsvee_checked.learner.checks.rules import Tail
from lsvee_checked.learner.checks.sampling import SamplingCall
from lsvee_checked.truth.floats import Floats
from lsvee_checked.truth.predictions import read_estimates
from lsvee_checked.truth.values import FEW, KeptPairs, Values
from lsvee_contracts.claims.registry import HELD, Check, Unknown, at_most
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.estimators import total_loss
from lsvee_contracts.exact import Num, Q
from lsvee_contracts.protocol import Observation, Path, Trained
from lsvee_contracts.schedules.base import Training


class TdElimCall(SamplingCall):
    experiment = "explore"
    parameters: Training

    def accept(self, path: Path, F: Survivors, children: Sequence[Estimates], training: Training) -> None:
        context = self.context
        self.path, self.place = path, context.find(path)
        self.parameters, self.delta = training, training.delta
        self.given, self.child_estimates = context.members(F), tuple(children)
        context.spent += training.delta
        self._inputs: Hashable = None
        if self.place and all(type(child.means) is tuple and len(child.means) <= 8 for child in children):
            self._inputs = (self.place, *[(child.groups, child.means) for child in children])

    def returned(self, result: Trained) -> None:
        self.result, self.kept = result, self.context.members(result.survivors)
        self.gather()
        seen: dict[Observation, int] = {}
        for (x, _, _), count in self.sample.items():
            seen[x] = seen.get(x, 0) + count
        self.seen = seen

    def on_entry(self) -> Hashable:
        return self._inputs and (self._inputs, self.given, self.parameters, self.parent is None)

    def on_exit(self) -> Hashable:
        if not self._inputs or self.kept is not self.given or not (summary := self.summary()):
            return None
        residuals = self.residuals
        if residuals.pairs.count > 8:
            return None
        if residuals.pairs.count == 1 and residuals.forecast(0) is residuals.star:
            return summary, self._inputs
        return summary, self._inputs, *map(self.sample_excess.exact, range(residuals.pairs.count))

    # Its arguments

    @property
    def tau1(self) -> Num | None:
        return self.parameters.tau1

    @property
    def child_bias(self) -> Num:
        """τ₁, or 1 where the caller promises nothing."""
        return 1 if self.tau1 is None else self.tau1

    @property
    def margin(self) -> Num:
        return self.parameters.margin

    @cached_property
    def phi_squared(self) -> Num:
        squared: Num = self.phi * self.phi
        return squared

    @cached_property
    def rate(self) -> Num:
        """L/n, for the sample that was really drawn."""
        rate: Num = self.rules.log_term(self.parameters) / (sum(self.sample.values()) or self.n)
        return rate

    @property
    def tails(self) -> list[Tail]:
        return self.rules.training_tails(self.parameters, self.size)

    @cached_property
    def children(self) -> list[Values]:
        """V̂^f(p∘a), by action."""
        read = [read_estimates(child, self.given, len(self.path) + 1) for child in self.child_estimates]
        return [child for child in read if child is not None]

    @cached_property
    def child_values(self) -> list[Values]:
        """V^f(p∘a), by action."""
        if self.here.children:
            return [self.context.values(child, self.given) for child in self.here.children]
        zeros = read_estimates(Estimates.zeros(self.given.F, self.H), self.given, self.H)
        assert zeros is not None
        return [zeros] * self.K

    @property
    def children_and_values(self) -> list[tuple[Values, Values]]:
        return list(zip(self.children, self.child_values, strict=True))

    # Its sample

    @cached_property
    def residuals(self) -> Residuals:
        known = self.given.known
        if self._inputs and self._inputs in known:
            residuals: Residuals = known[self._inputs]
            return residuals
        if not self.place and not self.sample:
            raise Unknown(Unknown.NO_SAMPLE)
        f_star = self.f_star if self.place and self.f_star in self.given else None
        residuals = Residuals(self.predictions(self.given), self.children, self.place, f_star)
        if self._inputs and residuals.pairs.count <= 8:
            known[self._inputs] = residuals
        return residuals

    @property
    def _cells(self) -> list[Any]:
        position = {x: i for i, x in enumerate(self.predictions(self.given).rows.observations)}
        return [(position[x], a, r, count) for (x, a, r), count in self.sample.items()]

    @cached_property
    def _excess(self) -> Values:
        n = self.size
        return self.residuals.sample_excess(self._cells, n)

    @property
    def sample_excess(self) -> Values:
        """Ȳ(f) = R̃(f) − R̃(f*)."""
        if not self.place:
            raise Unknown(Unknown.NO_MODEL)
        return self._excess

    # Its result

    @cached_property
    def stays(self) -> NDArray[np.bool_]:
        """For each of F's pairs at the path's level, whether a survivor has it."""
        return self.given.kept_pairs(self.kept, len(self.path))

    def of_survivors(self, values: Values) -> Values:
        """From a value for each group of F's pairs, those of the survivors."""
        if self.kept is self.given:
            return values
        kept = KeptPairs(self.kept.F, self.residuals.pairs, np.flatnonzero(self.stays))
        return values.regrouped(kept, kept.origin)

    def each_decision(self, predicate: Callable[[bool, Q, Q, Num], Check]) -> Check:
        """The first false `predicate(kept, risk, least, margin)` over F's pairs, if there is one."""
        risks, margin = self._excess, self.margin
        pairs = risks.grouping
        kept, dropped = np.zeros((2, pairs.count), dtype=bool)
        kept[pairs.of[self.stays]] = dropped[pairs.of[~self.stays]] = True
        if pairs.count > FEW:
            above, limit = risks.floats - risks.floats[risks.floats.array.argmin()], Floats.number(margin)
            kept &= ~(above <= limit)
            dropped &= ~(limit <= above)
            if not kept.any() and not dropped.any():
                return HELD
        for stays, groups in (True, kept), (False, dropped):
            for g in np.flatnonzero(groups).tolist():
                if not (check := predicate(stays, risks.exact(g), self._least, margin)).holds:
                    pair = int(((pairs.of == g) & (self.stays == stays)).argmax())
                    return check._replace(regressors=(self._with_pair(pair),))
        return HELD

    @cached_property
    def _least(self) -> Q:
        return min(self._excess.extremes().values())

    def against_margin(self, survived: Check) -> Check:
        """Give f*'s survival two sides, where they explain it: its risk above the least, and the margin."""
        if not (survived.holds and self.sample and (f_star := self.f_star) is not None):
            return survived
        near = at_most(self._excess[f_star] - self._least, self.margin, (f_star,))
        return near if near.holds else survived

    def paths_kept(self) -> tuple[object, object]:
        if self.kept is self.given:
            return self.kept, self.given
        return self.given.trimmed(self.kept, len(self.path))

    def about(self, f: int) -> dict[str, Any]:
        if not self.sample:
            return super().about(f)
        risk = total_loss(self.residuals.star, self._cells) / self.size + self._excess[f]
        above = self._excess[f] - self._least
        return {**super().about(f), "TD risk": risk, "above least": above, "margin": self.margin}

    def trace(self) -> Trace:
        if not (self.sound and (gone := self.eliminated(MOST_ELIMINATED))):
            return super().trace()
        return (
            super().trace()._replace(eliminated=gone, margin=float(self.margin), factors=self.factors_left())
        )

    def eliminated(self, most: int) -> tuple[tuple[int, float], ...]:
        """A regressor for each of the first pairs that went, and how far its risk was above the least."""
        if self.kept is self.given or not self.sample:
            return ()
        risks, gone = self._excess, np.flatnonzero(~self.stays)[:most].tolist()
        groups = risks.grouping.of
        return tuple((self._with_pair(e), float(risks.exact(groups[e]) - self._least)) for e in gone)

    def _with_pair(self, e: int) -> int:
        here, ahead = self.given.F.pairs(len(self.path))
        return self.given.F.through(len(self.path), int(here[e]), int(ahead[e]))
