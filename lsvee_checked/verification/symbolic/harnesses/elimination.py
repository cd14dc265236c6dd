"""Equation 6 and Lemma 2. Regressor 0 is f*, and `rate` is L/n."""

from typing import NamedTuple

from lsvee_checked.learner.kernels import survive
from lsvee_checked.verification.symbolic.harnesses.shared import Bug, Three, hold
from lsvee_checked.verification.symbolic.ratio import Ratio
from lsvee_contracts.claims.pseudocode import td_elim_survivors
from lsvee_contracts.claims.registry import Check
from lsvee_contracts.claims.td_elim import lemma1_variance, lemma2_event, thm3_survival
from lsvee_contracts.schedules import paper


class LossDifference(NamedTuple):
    """Y(f) for one f: its sample mean R̃(f) − R̃(f*), and its moments."""

    sample_mean: Ratio
    mean: Ratio
    variance: Ratio

    def concentrated(self, phi: Ratio, rate: Ratio) -> bool:
        """Lemma 1's bound on the variance, and Lemma 2's good event."""
        return self.variance >= 0 and hold(
            lemma1_variance(self.mean, self.variance, phi * phi),
            lemma2_event(self.mean, self.variance, self.sample_mean, rate),
        )


def threshold(risks: Three, margin: int, bug: Bug = False) -> list[Check]:
    """TD-ELIM keeps exactly the regressors within the margin of the least risk.

    post: hold(*_)
    """
    stays = [risk - risks[0] <= margin for risk in risks] if bug else survive(risks, margin)
    return [td_elim_survivors(stays[f], risks[f], min(risks), margin) for f in range(3)]


def survival(
    risk: Ratio, f: LossDifference, g: LossDifference, phi: Ratio, rate: Ratio, bug: Bug = False
) -> Check:
    """Lemma 2: f* survives.

    pre: phi > 0 and rate > 0
    pre: f.concentrated(phi, rate) and g.concentrated(phi, rate)
    post: hold(_)
    """
    margin = paper.margin(paper.Constants(margin_phi=0) if bug else paper.PRINTED, phi, rate)
    stays = survive([risk, risk + f.sample_mean, risk + g.sample_mean], margin)
    return thm3_survival(0, [i for i in range(3) if stays[i]])
