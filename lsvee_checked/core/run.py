"""All that a learner sees: sizes, regressors and draws. It gives no truth."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lsvee_checked.core.call import ACTIVE
from lsvee_checked.errors import BudgetError, UsageError
from lsvee_checked.settings import Settings
from lsvee_contracts.classes.survivors import Listed, Survivors, Trellis, as_survivors, is_subset
from lsvee_contracts.episodes import Actor, Decoders, Detour, EpisodeCounts, Transition
from lsvee_contracts.exact import Q
from lsvee_contracts.protocol import ObservationCounts, Path, Policy, Rollouts, Shape, TransitionCounts
from lsvee_contracts.regressors import Regressors

if TYPE_CHECKING:
    from lsvee_checked.core.draws import Draws

_NOT_NOW = "`run` serves its own algorithm, and not a claim, another thread or a later time"


class Run:
    """The first argument of an algorithm and of its subroutines. Levels count from 0.

    `decoders()` gives the task's maps from observations to latent states, if it has any.
    """

    def __init__(
        self,
        shape: Shape,
        regressors: Regressors,
        decoders: Callable[[], Decoders | None],
        settings: Settings,
        draws: Draws,
        max_episodes: float,
    ) -> None:
        self.shape, self.regressors, self.decoders, self.settings = shape, regressors, decoders, settings
        self._draws, self._monitor, self.max_episodes = draws, draws._monitor, max_episodes
        self._requests_left: float = settings.max_calls
        self.everyone = regressors.everyone()
        """The whole class."""
        self.survivors: Survivors | None = None
        """For the result of a run that ends early: those alive so far, if the algorithm keeps count here."""
        self.episodes = 0
        self.state: dict[Any, Any] = {}
        """For your own use. It starts empty, and lasts one run."""
        self.prepare()

    def prepare(self) -> None:
        """Set up what a subclass adds."""

    @cached_property
    def rng(self) -> np.random.Generator:
        """For the algorithm's own random choices. The run's seed fixes it."""
        return np.random.default_rng([self.settings.seed, 1])

    @property
    def sample_sizes(self) -> Mapping[str, int]:
        """Those that are fixed before the run."""
        return {}

    def rollout(self, f: int, n: int, keep: int = 0) -> Rollouts:
        """Return the `total` return of n episodes of π_f, and the `paths()` of the first `keep`."""
        return self._draws.rollout(self._policy(f), self._spend(n), keep)

    def transitions(
        self, f: int, h: int, n: int, weights: Sequence[int | Q] | None = None
    ) -> Mapping[Transition, int]:
        """Count n steps (x, a, r, x′) of level h, after following π_f there. x′ is None after the last level.

        The action is drawn in proportion to `weights`, or else is π_f's.
        """
        return self._draws.transitions(self._policy(f), h, self._spend(n), weights)

    def play(self, policy: Actor | int, n: int) -> EpisodeCounts:
        """Count n whole episodes of π_f, or of any function of the level and the observation."""
        if callable(policy):
            return self._draws.episodes(policy, self._spend(n))
        return self.detours(policy, {None: n})[None]

    def detours(self, f: int, counts: Mapping[Detour | None, int]) -> Mapping[Detour | None, EpisodeCounts]:
        """Count whole episodes of π_f: `counts[d]` with each detour d, and `counts[None]` with none."""
        policy = self._policy(f)
        self._spend(sum(counts.values()))
        return self._draws.play(policy, counts)

    def observe(self, path: Path, n: int) -> ObservationCounts:
        """Count n observations after the actions of `path`."""
        return self._draws.observe(path, self._spend(n))

    def explore(self, path: Path, n: int, weights: Sequence[int]) -> TransitionCounts:
        """Count n triples (x, a, r) after `path`, with actions drawn in proportion to `weights`."""
        return self._draws.explore(path, self._spend(n), weights)

    def subset(self, F: Iterable[int]) -> Survivors:
        """Turn any collection of regressors into a set that is read by levels."""
        if (type(F) is Listed or type(F) is Trellis) and F:
            return F
        with suppress(TypeError):
            if is_subset(members := as_survivors(F, self.survivors or self.everyone)):
                return members
        raise UsageError(
            f"F must list distinct regressors from 0 to {self.shape.N - 1}, not {reprlib.repr(F)}"
        )

    def start(self, entry: str, F: Survivors) -> Any:
        """Make a whole run."""
        return self.call(entry, self, F, self.settings.epsilon, self.settings.delta)

    def call(self, name: str, *arguments: object) -> Any:
        """Call one of the algorithm's functions, or its replacement, under its contract."""
        if (monitor := self._monitor) is not ACTIVE.get():
            raise UsageError(_NOT_NOW)
        if (terms := monitor.contracts.get(name)) is None:
            raise UsageError(f"this algorithm has no subroutine {name}, only {', '.join(monitor.contracts)}")
        return monitor.enforce(terms, arguments, {})

    def _policy(self, f: object) -> Policy:
        if not (isinstance(f, Integral) and 0 <= int(f) < self.shape.N):
            raise UsageError(f"a draw needs a regressor from 0 to {self.shape.N - 1}, not {f!r:.80}")
        return self.regressors.policy(int(f))

    def _spend(self, n: int) -> int:
        if self._monitor is not ACTIVE.get():
            raise UsageError(_NOT_NOW)
        if type(n) is not int or n < 1:
            if not isinstance(n, Integral) or n < 1:
                raise UsageError(
                    f"a sample size must be a positive int, not {n!r:.80}; round it up with ceil"
                )
            n = int(n)
        if (episodes := self.episodes + n) > self.max_episodes:
            raise BudgetError(
                f"the run needs at least {episodes:,} episodes and has used {self.episodes:,}; "
                f"the limit is {self.max_episodes:,}. Raise --max-episodes to go on"
            )
        self._requests_left -= 1
        if self._requests_left < 0:
            raise BudgetError(
                f"the run asks for episodes more than {self.settings.max_calls:,} times. Raise --max-calls"
            )
        self.episodes = episodes
        return n

    def __deepcopy__(self, memo: object) -> Self:
        """A claim that finds it in a copied argument can draw nothing with it."""
        return self
