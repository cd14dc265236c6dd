"""A call of TD-ELIM, as its claims see it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsvee_checked.core.call import Inputs
from lsvee_checked.core.events import MOST_ELIMINATED, Trace
from lsvee_checked.learner.checks.residuals import Residuals
from lsvee_checked.learner.checks.rules import Tail
from lsvee_checked.learner.checks.sampling import SamplingCall
from lsvee_checked.truth.floats import Floats
from lsvee_checked.truth.groups import KeptPairs, PairGrouping
from lsvee_checked.truth.predictions import read_estimates
from lsvee_checked.truth.values import FEW, ManyValues, Values, by_group
from lsvee_contracts.claims.registry import HELD, Check, Unknown, at_most
from lsvee_contracts.classes.estimates import Estimates
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.estimators import total_loss
from lsvee_contracts.exact import ZERO, Num, Q
from lsvee_contracts.lazy import once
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
        self.phi, self.tau1, self.margin = training.phi, training.tau1, training.margin
        context.spent += training.delta
        self._where = self.place, *[child.groups for child in children]
        self._means = [child.means for child in children]

    def returned(self, result: Trained) -> None:
        self.result, self.kept = result, self.context.members(result.survivors)
        seen: dict[Observation, int] = {}
        for (x, _, _), count in self.sample.items():
            seen[x] = seen.get(x, 0) + count
        self.seen = seen

    def on_entry(self) -> Inputs | None:
        numbers = [self.given, self._means, self.parent is None]
        return ((self._where, self.parameters), numbers) if self.place else None

    def on_exit(self) -> Inputs | None:
        inputs = super().on_exit() if self.kept is self.given else None
        if not inputs or type(self._excess) is ManyValues:
            return None
        return inputs[0], [inputs[1], self._where, self._means, self._excess.numbers]

    # Its arguments

    @property
    def child_bias(self) -> Num:
        """τ₁, or 1 where the caller promises nothing."""
        return 1 if self.tau1 is None else self.tau1

    @once
    def phi_squared(self) -> Num:
        squared: Num = self.phi * self.phi
        return squared

    @once
    def rate(self) -> Num:
        """L/n, for the sample that was really drawn."""
        rate: Num = self.rules.log_term(self.parameters) / (sum(self.sample.values()) or self.n)
        return rate

    @property
    def tails(self) -> list[Tail]:
        return self.rules.training_tails(self.parameters, self.size)

    @once
    def children(self) -> list[Values]:
        """V̂^f(p∘a), by action."""
        if self.place:
            likes = [values.grouping for values in self.child_values]
        else:
            likes = [self.context.predictions(self.given, len(self.path) + 1).grouping] * self.K
        return [child for child in map(read_estimates, self.child_estimates, likes) if child is not None]

    @once
    def child_values(self) -> list[Values]:
        """V^f(p∘a), by action."""
        if children := self.here.children:
            return [self.context.values(child, self.given) for child in children]
        together = self.context.predictions(self.given, self.H).grouping
        return [by_group(together, lambda g: ZERO, lambda: Floats.of([ZERO]))] * self.K

    @property
    def children_and_values(self) -> list[tuple[Values, Values]]:
        return list(zip(self.children, self.child_values, strict=True))

    # Its sample

    @once
    def residuals(self) -> Residuals:
        """Those of the latest call here serve again for the same estimates, and their groups for any."""
        known: dict[Any, tuple[object, Residuals | None]] = self.given.known
        means, latest = known.get(self._where, (None, None))
        if latest and means == self._means:
            return latest
        if not self.place and not self.sample:
            raise Unknown(Unknown.NO_SAMPLE)
        own, children = self.predictions(self.given), self.children
        pairs = latest.pairs if latest else PairGrouping(own.grouping, [child.grouping for child in children])
        f_star = self.f_star if self.place else None
        residuals = Residuals(pairs, own, children, self.place, f_star if f_star in self.given else None)
        if self.place and pairs.count <= FEW and len(known) < self.context.regressors.remember:
            known[self._where] = self._means, residuals
        return residuals

    @once
    def _excess(self) -> Values:
        n = self.size
        return self.residuals.sample_excess(self.sample, n)

    @property
    def sample_excess(self) -> Values:
        """Ȳ(f) = R̃(f) − R̃(f*)."""
        if not self.place:
            raise Unknown(Unknown.NO_MODEL)
        return self._excess

    # Its result

    @once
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
        risks = self._excess
        for stays, groups in zip((True, False), self._decisions_in_doubt(), strict=True):
            for g in groups:
                if not (check := predicate(stays, risks.numbers[g], self._least, self.margin)).holds:
                    pair = int(((risks.grouping.of == g) & (self.stays == stays)).argmax())
                    return check._replace(regressors=(self._with_pair(pair),))
        return HELD

    def _decisions_in_doubt(self) -> tuple[Sequence[int], Sequence[int]]:
        """The groups with a pair that stayed, and those with one that went, unless floats settle them."""
        risks, pairs = self._excess, self._excess.grouping
        if self.kept is self.given and type(risks) is Values:
            return range(pairs.count), ()
        kept, dropped = np.zeros((2, pairs.count), dtype=bool)
        kept[pairs.of[self.stays]] = dropped[pairs.of[~self.stays]] = True
        if type(risks) is ManyValues:
            above = risks.floats - risks.floats.item(risks.floats.array.argmin())
            kept &= ~(above <= self.margin)
            dropped &= ~(Floats.number(self.margin) <= above)
        return kept.nonzero()[0].tolist(), dropped.nonzero()[0].tolist()

    @once
    def _least(self) -> Q:
        return min(self._excess.extremes())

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
        risk = (
            total_loss(self.residuals.star, self.residuals.cells(self.sample)) / self.size + self._excess[f]
        )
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
        return tuple((self._with_pair(e), float(risks.numbers[groups.item(e)] - self._least)) for e in gone)

    def _with_pair(self, e: int) -> int:
        here, ahead = self.given.F.pairs(len(self.path))
        return self.given.F.through(len(self.path), int(here[e]), int(ahead[e]))
