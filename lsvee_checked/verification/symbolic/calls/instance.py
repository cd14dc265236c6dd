"""One call at the root of a problem of fixed sizes, made by the real learner under the real monitor.

Every number is a variable unless it is fixed. With values for the variables, it becomes a case of `falsify`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from random import Random
from typing import Any, NamedTuple

import numpy as np

from lsvee_checked.core.call import Call
from lsvee_checked.core.draws import Draws
from lsvee_checked.core.judge import Judge
from lsvee_checked.core.monitor import Monitor
from lsvee_checked.core.scoreboard import Scoreboard
from lsvee_checked.environments.task import counted
from lsvee_checked.learner.context import Learner, schedule_for
from lsvee_checked.runs.checking import context_for
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import Case, Counts, PlannedCall, Request
from lsvee_checked.verification.falsify.samples import apportion
from lsvee_checked.verification.reals.explorer import Explorer
from lsvee_checked.verification.reals.numbers import Number, is_whole, never_negative
from lsvee_contracts.catalogue import CLAIMS
from lsvee_contracts.classes.survivors import Survivors, sealed
from lsvee_contracts.classes.table import Column
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Problem, State
from lsvee_contracts.protocol import Path, Shape
from lsvee_contracts.truth import Truth

MAX_SAMPLES = 8


class CallSizes(NamedTuple):
    """N regressors, of which `star` is Q*; K actions; and X observations at the root.

    With H = 2, each action leads to a state of its own with one observation, whose actions are all alike.
    N must stay at most `FEW`, since with more regressors the monitor works on floats.
    """

    H: int
    N: int
    K: int
    X: int
    star: int

    def __str__(self) -> str:
        return f"({self.H}, {self.N}, {self.K}, {self.X})"


SIZES = {
    "consensus": [CallSizes(1, *sizes) for sizes in [(2, 1, 1, 1), (2, 1, 2, 0), (3, 1, 2, 2), (2, 2, 2, 1)]],
    "td_elim": [CallSizes(2, *sizes) for sizes in [(2, 1, 1, 1), (3, 1, 1, 2), (2, 1, 2, 0), (2, 2, 1, 1)]],
}


class FixedNumbers(NamedTuple):
    """The numbers that get a value. The `seed` picks the counts, and the `random` kinds of number."""

    phi: Q | None = None
    delta: Q | None = None
    times_needed: Q = ONE
    """n, as a multiple of what the schedule needs, if φ is fixed."""
    seed: int | None = None
    random: tuple[str, ...] = ()
    least_n: int = 2


def _unsorted(rows: Any) -> Column:
    """Make a column without ranking its values, which would fork. Each row has a label of its own."""
    values = tuple(value for row in rows for value in row)
    places = np.arange(len(values), dtype=np.int32).reshape(len(rows), -1)
    return Column(values, np.empty(0), places.T, sealed(range(len(rows))))


class _UnsortedTruth(Truth):
    star: int

    def f_star_in(self, F: Survivors) -> int | None:
        return next((f for f in F if all(rows[f] == rows[self.star] for rows in self.problem.table)), None)


class _UnlimitedLearner(Learner):
    def _spend(self, n: Any) -> Any:
        if not is_whole(n) or n < 1:
            raise ValueError("a sample size must be a positive int")
        self.episodes += n
        return n


class Instance:
    """A symbolic problem with the parameters of one call. It also serves as that call's environment."""

    def __init__(
        self, explorer: Explorer, subroutine: str, sizes: CallSizes, options: Options, fixed: FixedNumbers
    ) -> None:
        self.explorer, self.subroutine, self.sizes, self._fixed = explorer, subroutine, sizes, fixed
        self.drawn: list[tuple[Request, dict[Any, Any]]] = []
        H, N, K, X, star = sizes
        self.reward = Q(1, H)
        """Each reward is this or 0, so that no return passes 1."""
        shares = [self._number(f"p{x}", "law", strict=True) for x in range(X - 1)]
        self.law = [*shares, ONE - sum(shares)]
        observations = range(X + K * (H - 1))
        self.paid = [
            [self._number(f"r{x}_{a if x < X else 0}", "law") for a in range(K)] for x in observations
        ]
        """The chance of a reward, by observation and action."""

        def predicted(f: int, x: int, a: int) -> Any:
            if f != star:
                return self._number(f"f{f}_{x}_{a if x < X else 0}", "predictions")
            return self.reward * (self.paid[x][a] + (self.paid[X + a][0] if H > 1 and x < X else 0))

        self.table = [[tuple(predicted(f, x, a) for a in range(K)) for f in range(N)] for x in observations]
        self.children = [[self._number(f"v{a}_{f}") for f in range(N)] for a in range(K * (H - 1))]
        epsilon, delta = (self._number(f"the run's {name}", strict=True) for name in ("epsilon", "delta"))
        self.options = replace(options, epsilon=epsilon, delta=fixed.delta or delta)
        self.schedule = schedule_for(options.schedule, Shape(H, K, K ** (H - 1), N), options)
        self.parameters = self._parameters()

    def _number(self, name: str, kind: str = "", strict: bool = False) -> Any:
        """Make a number in [0, 1], or if `strict` in (0, 1)."""
        if kind in self._fixed.random:
            rng = Random(f"{self._fixed.seed} {name}")
            grid = [ZERO, ONE] * 2 * (not strict) + [Q(1, 2), Q(1, 100), Q(rng.randint(1, 9), 10)]
            return rng.choice(grid)
        number = self.explorer.variable(name, positive=strict)
        self.explorer.assume((number, ">="), (1 - number, ">" if strict else ">="))
        return number

    def _parameters(self) -> Any:
        explorer, fixed = self.explorer, self._fixed
        phi: Any = fixed.phi or self._number("phi", strict=True)
        delta: Any = fixed.delta or self._number("delta", strict=True)
        tolerance = explorer.variable("tolerance")
        explorer.assume((tolerance, ">="))

        def made(n: Any) -> Any:
            if self.subroutine == "consensus":
                return self.schedule.any_testing(2 * phi + tolerance, phi, delta, n)
            return self.schedule.any_training(phi, delta, tolerance, n)

        if fixed.phi:
            return made(max(fixed.least_n, int(made(1).needed * fixed.times_needed)))
        parameters = made(n := explorer.variable("n", positive=True, whole=True))
        explorer.assume((n - 2, ">="), (n - parameters.needed, ">="))
        return parameters

    def problem(self, at: Callable[[Any], Any], column: Callable[[Any], Column]) -> Problem:
        """Build the problem, with `at` of each number."""
        H, N, K, X, star = self.sizes

        def emission(x: int, chance: Any) -> Emission:
            laws = [[(ZERO, 1 - p), (self.reward, p)] for p in at(self.paid[x])]
            return Emission(x, chance, tuple(tuple(o for o in law if _possible(o[1])) for law in laws))

        below = [State(f"s{1 + a}", 1, (emission(X + a, ONE),), ()) for a in range(K * (H - 1))]
        moves = tuple(((1 + a, ONE),) for a in range(len(below)))
        return Problem(
            "symbolic",
            tuple(f"a{a}" for a in range(K)),
            (State("s0", 0, tuple(map(emission, range(X), at(self.law))), moves), *below),
            tuple(f"x{x}" for x in range(len(self.table))),
            tuple("f*" if f == star else f"f{f}" for f in range(N)),
            tuple(map(column, at(self.table))),
        )

    def call(self) -> Call:
        """Make the call and leave its claims unjudged. A result that is not well formed raises `Breach`."""
        options, truth = self.options, _UnsortedTruth(problem := self.problem(lambda same: same, _unsorted))
        truth.star, task = self.sizes.star, counted(problem)
        monitor = Monitor(
            context_for(task, options, truth), None, options.algorithm.functions, options.replace
        )
        draws = Draws(self, monitor)  # before there is a judge, since every sample here is possible
        monitor.judge = Judge(Scoreboard([CLAIMS["call.result"]], blind=False), left_out=frozenset(CLAIMS))
        run = _UnlimitedLearner(task.shape, task.regressors(), lambda: None, options, draws, 0)
        run.schedule = self.schedule
        children = [[dict(enumerate(child)) for child in self.children]] if self.children else []
        with monitor.active():
            getattr(run, self.subroutine)((), run.everyone, *children, self.parameters)
        assert monitor.last is not None
        return monitor.last

    def observe(self, path: Path, n: Any) -> dict[int, Any]:
        return self._draw(Request("observe", n, path), dict(enumerate(self.law)))

    def explore(self, path: Path, n: Any, weights: Sequence[int]) -> dict[tuple[int, int, Q], Any]:
        chances = {}
        for (x, p), (a, weight) in product(enumerate(self.law), enumerate(weights)):
            for reward, chance in (ZERO, 1 - self.paid[x][a]), (self.reward, self.paid[x][a]):
                chances[x, a, reward] = p * Q(weight, sum(weights)) * chance
        counts = self._draw(Request("explore", n, path, tuple(weights)), chances)
        self.explorer.assume(*((self.paid[x][a] if r else 1 - self.paid[x][a], ">") for x, a, r in counts))
        return counts

    def rollout(self, *_: object) -> Any:
        self.explorer.give_up("it plays whole episodes")

    play = episodes = transitions = rollout

    def _draw(self, request: Request, chances: dict[Any, Any]) -> dict[Any, Any]:
        """Draw any counts that are possible. An outcome that is not drawn is absent, as in a run."""
        explorer, number, n = self.explorer, len(self.drawn), request.n
        if request.path:
            explorer.give_up("it samples at another path")
        if number == MAX_SAMPLES:
            explorer.give_up(f"it draws over {MAX_SAMPLES} samples")
        chances = {o: chance for o, chance in chances.items() if _possible(chance)}
        if self._fixed.seed is not None and isinstance(n, int):
            counts = _random_counts(Random(f"{self._fixed.seed} {number}"), chances, n)
        else:
            subsets = [s for size in range(len(chances)) for s in combinations(chances, size + 1)]
            drawn = explorer.choose(number, lambda: subsets)
            shares = [explorer.variable(f"w{number}_{i}", positive=True) for i in range(len(drawn) - 1)]
            shares.append(ONE - sum(shares))
            explorer.assume((shares[-1], ">"), *((n * share - 1, ">=") for share in shares))
            counts = {
                o: never_negative(n * share, whole=True) for o, share in zip(drawn, shares, strict=True)
            }
        self.drawn.append((request, counts))
        return counts

    def case(self, point: Mapping[str, Q]) -> Case:
        """Give its variables these values. φ, δ, n and the counts must have been fixed."""
        known = {index: point[name] for name, index in self.explorer.variables.items()}

        def at(number: Any) -> Any:
            if isinstance(number, list | tuple):
                return tuple(map(at, number))
            if not isinstance(number, Number):
                return Q(number)
            return sum(c * (known[m[0][0]] if m else 1) for m, c in number.terms)  # these are all linear

        given, options = self.parameters, self.options
        if self.subroutine == "consensus":
            call = PlannedCall("consensus", phi=given.phi, n=given.n, epsilon_test=at(given.epsilon_test))
        else:
            call = PlannedCall(
                "td_elim", phi=given.phi, n=given.n, tau1=at(given.tau1), children=at(self.children)
            )
        samples: dict[Request, tuple[Counts, ...]] = {}
        for request, drawn in self.drawn:
            if isinstance(request.n, int):
                counts = {o if isinstance(o, tuple) else (o,): count for o, count in drawn.items()}
                samples[request] = (*samples.get(request, ()), counts)
        problem, epsilon = self.problem(at, Column.of), at(options.epsilon)
        return Case(problem, options.schedule, epsilon, given.delta, options.constants, (call,), samples)


def _possible(chance: Any) -> bool:
    return isinstance(chance, Number) or bool(chance)


def _random_counts(rng: Random, chances: Mapping[Any, Any], n: int) -> dict[Any, Any]:
    """Draw near the expectations where those are known, and otherwise evenly, lopsidedly or not at all."""
    if any(isinstance(chance, Number) for chance in chances.values()):
        weights = {o: Q(rng.choice((0, 1, 100, 100, 100, 300))) for o in chances}
    else:
        weights = {
            o: p * (1 + Q(rng.choice((-1, 0, 1)), rng.choice((10, 100, 1000)))) for o, p in chances.items()
        }
    total = sum(weights.values())
    shares = {o: weight / total if total else Q(1, len(weights)) for o, weight in weights.items()}
    return {o: count for o, count in apportion(shares, n).items() if count}
