"""What `on_call` hears of each call."""

from __future__ import annotations

from typing import NamedTuple

from lsvee_checked.monitor.betting.settlements import EliminateView
from lsvee_checked.monitor.betting.views import SettleView
from lsvee_checked.monitor.td_elim import TdElimView
from lsvee_checked.monitor.view import CallView
from lsvee_contracts.protocol import Path

MOST_ELIMINATED = 20


class Round(NamedTuple):
    """A round of `betting`: the run's `episodes` so far, the `regressor` played, and the certificate.

    `wealth` has (regressor, level, log wealth) for the richest pair of that regressor, if it was alive, and
    then of any survivor. A pair goes at `threshold`. `f_star_wealth` is None without a model or f*.
    """

    episodes: int
    regressor: int
    lower: float
    upper: float
    threshold: float
    wealth: tuple[tuple[int, int, float], ...]
    f_star_wealth: float | None


class Call(NamedTuple):
    """A call that has ended. Calls are numbered as they start, so a parent comes after its children.

    `state` is the hidden state's position in the model. `survivors` is None if the call eliminates
    nothing or did not return, and `failed` lists its false claims.

    For a TD-ELIM that eliminated some, `eliminated` has the first 20 with how far each one's risk was above
    the least, to set beside the `margin`. On a product each stands for all that share its pair of factors,
    and `factors` says how many factors of each level are left.
    `f_star_went` marks the call that eliminated f*.
    A call of `settle` has its `round`, and there `eliminated` has log wealths and `margin` their threshold.
    """

    number: int
    parent: int | None
    subroutine: str
    path: Path | None
    state: int | None
    episodes: int
    regressors: int
    survivors: int | None
    agreed: bool | None
    failed: tuple[str, ...]
    eliminated: tuple[tuple[int, float], ...] = ()
    margin: float | None = None
    factors: tuple[int, ...] | None = None
    f_star_went: bool = False
    round: Round | None = None


def describe(view: CallView, well_formed: bool) -> Call:
    result = view.result
    call = Call(
        view.number,
        view.parent.number if view.parent else None,
        view.name,
        view.path,
        view.place.state if view.place else None,
        view.episodes,
        view.given.size,
        view.kept.size if hasattr(result, "survivors") else None,
        getattr(result, "agreed", None),
        view.failed,
    )
    if well_formed and isinstance(view, SettleView):
        call = _with_round(call, view)
    if call.survivors is not None and call.survivors < call.regressors and view.context.truth:
        before, after = map(view.context.truth.f_star_in, (view.given.F, view.kept.F))
        call = call._replace(f_star_went=before is not None and after is None)
    if not (well_formed and isinstance(view, TdElimView) and (gone := view.eliminated(MOST_ELIMINATED))):
        return call
    F = view.kept.F
    factors = None if F.product is None else tuple(len(F.nodes(h)) for h in range(view.H))
    return call._replace(eliminated=gone, margin=float(view.margin), factors=factors)


def _with_round(call: Call, view: SettleView) -> Call:
    bets, F = next((child for child in view.children if isinstance(child, EliminateView)), None), view.kept.F
    if bets is None:
        return call
    known = view.knows_truth and view.f_star in bets.given
    return call._replace(
        survivors=view.kept.size,
        eliminated=bets.eliminated(MOST_ELIMINATED),
        margin=float(bets.threshold),
        factors=None if F.product is None else tuple(len(F.nodes(h)) for h in range(view.H)),
        round=Round(
            view.context.episodes,
            view.plan.regressor,
            float(view.lower),
            float(view.upper),
            float(bets.threshold),
            bets.richest(),
            float(bets.f_star_wealth) if known else None,
        ),
    )
