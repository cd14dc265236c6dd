"""The one stream of events from which traces, transcripts, pages and progress are made."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from lsvee_contracts.claims.registry import Check, Claim
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import Observation, Path

if TYPE_CHECKING:
    from lsvee_checked.core.call import Call

MOST_ELIMINATED = 20


class Sample(NamedTuple):
    """What one request for `n` episodes gave: `counts`, or for a rollout of `regressor` a `total` return.

    `kind` is `observe`, `explore`, `rollout`, `transitions`, `episodes` or `play`. Transitions are those of
    one `level`. A rollout has the `paths()` of its first `keep` episodes, and the `actions` that it took.
    """

    kind: str
    path: Path
    n: int
    counts: Mapping[Any, Any] = MappingProxyType({})
    weights: tuple[int | Q, ...] = ()
    regressor: int | None = None
    total: Q | None = None
    level: int | None = None
    keep: int = 0
    paths: Callable[[], Sequence[Path]] = tuple
    actions: Mapping[Observation, int] = MappingProxyType({})


class Entered(NamedTuple):
    call: Call


class Drew(NamedTuple):
    call: Call | None
    sample: Sample


class Judged(NamedTuple):
    """`check` is None if the claim went unchecked."""

    call: Call | None
    claim: Claim
    verdict: str
    check: Check | None


class Left(NamedTuple):
    """`error` is what ended the call, if it did not return or broke a claim."""

    call: Call
    error: BaseException | None


Event: TypeAlias = Entered | Drew | Judged | Left
Listener: TypeAlias = Callable[[Event], None]


class RoundTrace(NamedTuple):
    """A certificate on its way: the run's `episodes` so far, the `regressor` played, and the two bounds.

    Where regressors are bet against, `wealth` has (regressor, level, log wealth) for the richest pair of
    that regressor, if it was alive, and then of any survivor. A pair goes at `threshold`. With a model,
    `f_star_wealth` is that of `f_star`, the regressor nearest Q*. The last two fields are as in an `Answer`.
    """

    episodes: int
    regressor: int | None
    lower: float
    upper: float
    threshold: float | None = None
    wealth: tuple[tuple[int, int, float], ...] = ()
    f_star_wealth: float | None = None
    f_star: int | None = None
    class_upper: float | None = None
    class_gap: float | None = None


class Trace(NamedTuple):
    """What `on_call` hears of a call that has ended. Calls are numbered as they start.

    `state` is the hidden state's position in the model. `survivors` is None if the call returned none, and
    `failed` lists its false claims.

    For a call that eliminated some, `eliminated` has the first 20, with the statistic that went past the
    `margin` if that is known. On a product each stands for all that share its pair of factors, and `factors`
    says how many factors of each level are left. `f_star_went` marks the call that eliminated f*.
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
    eliminated: tuple[tuple[int, float | None], ...] = ()
    margin: float | None = None
    factors: tuple[int, ...] | None = None
    f_star_went: bool = False
    round: RoundTrace | None = None
