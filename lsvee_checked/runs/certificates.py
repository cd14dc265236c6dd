"""What a run may say of V(π) and V*: a bound rests only on what was checked or expressly assumed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from lsvee_checked.core.algorithm import Answer
from lsvee_checked.numerals import as_fraction
from lsvee_checked.settings import Settings
from lsvee_contracts.exact import ONE, ZERO, Q, log

Batch: TypeAlias = tuple[Hashable, int, Q]

REFUTATION_SHARE = Q(1, 20)
"""Of δ. No algorithm's bounds use this part, so a right class is refuted with probability at most δ."""


class Review(NamedTuple):
    """What may be shown. `gap_open` says that the algorithm stopped with its own bounds over ε apart."""

    certificate: tuple[Fraction, Fraction] | None = None
    refuted: bool = False
    gap_open: bool = False
    class_upper: Fraction | None = None
    class_gap: Fraction | None = None


def lacking(needs: Iterable[str], assumptions: Mapping[str, str]) -> tuple[str, ...]:
    """List those of the `needs` that were neither checked nor assumed."""
    return tuple(id for id in needs if assumptions[id] not in ("checked", "assumed"))


def review(
    answer: Answer, earned: Sequence[Batch], F: Container[Hashable], supported: bool, settings: Settings
) -> Review:
    """Keep an upper bound only if it is `supported` by its assumptions and no episode speaks against it.

    An answer about the best policy of F is judged by its gap to that one.
    """
    assert answer.certificate is not None
    lower, upper = max(ZERO, answer.certificate[0]), min(ONE, answer.certificate[1])
    refuted = answer.refuted or refutes(earned, lower, upper, settings.delta)
    shown = as_fraction(lower), as_fraction(upper if supported and not refuted else ONE)
    if answer.class_upper is None:
        return Review(shown, refuted, not refuted and upper - lower > settings.epsilon)
    best, gap = min(ONE, answer.class_upper), max(ZERO, answer.class_gap)
    if refutes((batch for batch in earned if batch[0] in F), best, best, settings.delta):
        best = gap = ONE
    return Review(shown, refuted, gap > settings.epsilon, as_fraction(best), as_fraction(gap))


def refutes(earned: Iterable[Batch], lower: Q, upper: Q, delta: Q) -> bool:
    """Tell whether a policy's `lower` bound, or what some policy `earned`, contradicts an `upper` bound."""
    return lower > upper or earned_more(earned, upper, REFUTATION_SHARE * delta)


def earned_more(earned: Iterable[Batch], upper: Q, alpha: Q) -> bool:
    """Test whether some policy is worth more than `upper`, with a false alarm of probability at most α.

    `earned` has a policy, a number of its episodes and their total return, for each batch. The likelihood
    ratio of a Bernoulli mean, mixed uniformly, is a supermartingale for returns in [0, 1], and after n
    episodes it is at least exp(n·KL)/(n + 1). Ville's inequality gets a share 1/(k(k + 1)) of α for policy k.
    """
    episodes, totals = Counter[Hashable](), defaultdict[Hashable, Q](Q)
    for f, n, total in earned:
        episodes[f] += n
        totals[f] += total
    for k, (f, n) in enumerate(episodes.items(), 1):
        if n and upper < (mean := totals[f] / n) <= 1:
            if upper <= 0:
                return True
            divergence = mean * log(mean / upper)
            if mean < 1:
                divergence += (1 - mean) * log((1 - mean) / (1 - upper))
            if n * divergence >= log((n + 1) * k * (k + 1) / alpha):
                return True
    return False
