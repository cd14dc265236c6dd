"""Problems from a user's Hypothesis strategy."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, configuration
from hypothesis.strategies import SearchStrategy

from lsvee_checked.errors import AssumptionError, LsveeError, UsageError
from lsvee_checked.runs.checking import broken_assumptions
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.ordering import order_of, reordered
from lsvee_contracts.model import Problem

T = TypeVar("T")
_PROBLEMS = 200
_SHRINKS = 500
_SETTINGS = hypothesis.settings(
    hypothesis.settings.get_profile("default"),
    max_examples=_PROBLEMS,
    phases=(Phase.generate, Phase.shrink),
    database=None,
    deadline=None,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)


class _Found(Exception):
    """Makes Hypothesis shrink the problem."""


class _Stop(BaseException):
    """Ends the drawing. Hypothesis would take an `Exception` for a failure to shrink."""


class OwnProblems:
    """The search picks among the `problems`, which are drawn once and sorted by size."""

    def __init__(self, strategy: SearchStrategy[Problem], options: Options) -> None:
        if not isinstance(strategy, SearchStrategy):
            raise UsageError(
                f"problems must be a Hypothesis strategy, not {strategy!r:.80}; st.just makes one"
            )
        self._strategy, self._options = strategy, options
        drawn: list[Problem] = []
        self._draw(drawn.append)
        self.problems = sorted(dict.fromkeys(drawn), key=lambda p: (sum(p.shape), len(p.observations)))

    def smallest(self, breaks: Callable[[Problem], T | None]) -> T | None:
        """What `breaks` gives for the simplest problem that it gives anything for."""
        found: list[T] = []
        tries = 0

        def test(problem: Problem) -> None:
            nonlocal tries
            if (tries := tries + 1) > _PROBLEMS + _SHRINKS:
                raise _Stop
            if (result := breaks(problem)) is not None:
                found.append(result)  # the shrinker tries only simpler ones, so the last is the simplest
                raise _Found

        with suppress(_Found, _Stop):
            self._draw(test)
        return found[-1] if found else None

    def _require(self, problem: Problem) -> None:
        for id, check in broken_assumptions(self._options, problem):
            if not check.holds:
                advice = " Search it with --schedule betting." * (id == "assumption.deterministic")
                raise AssumptionError(
                    f"your problem {problem.name!r:.80} breaks {id}, which the {self._options.schedule} "
                    f"schedule assumes: {check.witness}.{advice}"
                )

    def _draw(self, use: Callable[[Problem], None]) -> None:
        @hypothesis.seed(self._options.seed)
        @_SETTINGS
        @hypothesis.given(self._strategy)
        def test(problem: object) -> None:
            if not isinstance(problem, Problem):
                raise UsageError(f"the strategy must give problems, and gave {problem!r:.80}")
            self._require(problem)
            use(reordered(problem, order_of(problem)))

        home = configuration.storage_directory(intent_to_write=False).home_directory
        with tempfile.TemporaryDirectory() as scratch:  # or Hypothesis leaves a cache in the working folder
            configuration.set_hypothesis_home_dir(scratch)
            try:
                test()
            except (LsveeError, _Found):
                raise
            except Exception as error:
                raise UsageError(
                    f"the strategy of problems failed: {type(error).__name__}: {error}"
                ) from error
            finally:
                configuration.set_hypothesis_home_dir(home)
