"""A problem of fixed sizes, the arguments of one call at its root, and the samples that the call draws.

Every number is a variable unless it is pinned. With values for the variables, it becomes a case of `falsify`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from random import Random
from typing import Any, NamedTuple

from lsvee_checked.core.events import Sample
from lsvee_checked.learner.context import schedule_for
from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.cases import Case, Counts, PlannedCall, Request
from lsvee_checked.verification.falsify.samples import apportion
from lsvee_checked.verification.reals.explorer import Explorer
from lsvee_checked.verification.reals.numbers import Number, is_whole, never_negative
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Emission, Problem, State
from lsvee_contracts.protocol import Path, Rollouts, Shape

MAX_SAMPLES = 8


class CallSizes(NamedTuple):
    """N regressors, of which `star` is Q*; K actions; and X observations at the root.

    With H = 2, each action leads to a state of its own with one observation, whose actions are all alike.
    """

    H: int
    N: int
    K: int
    X: int
    star: int

    def __str__(self) -> str:
        return f"({self.H}, {self.N}, {self.K}, {self.X})"

    @property
    def shape(self) -> Shape:
        return Shape(self.H, self.K, self.K if self.H > 1 else 1, self.N)


SIZES = {
    "consensus": (
        CallSizes(1, 2, 1, 1, 1),
        CallSizes(1, 2, 1, 2, 0),
        CallSizes(1, 3, 1, 2, 2),
        CallSizes(1, 2, 2, 2, 1),
    ),
    "td_elim": (
        CallSizes(2, 2, 1, 1, 1),
        CallSizes(2, 3, 1, 1, 2),
        CallSizes(2, 2, 1, 2, 0),
        CallSizes(2, 2, 2, 1, 1),
    ),
}


class Pins(NamedTuple):
    """What is given a value. The `seed` picks the counts, and the kinds of number that are `random`."""

    phi: Q | None = None
    delta: Q | None = None
    times_needed: Q = ONE
    """n, as a multiple of what the schedule needs, if φ is pinned."""
    seed: int | None = None
    random: tuple[str, ...] = ()


class Instance:
    """It is also the call's environment."""

    def __init__(
        self, explorer: Explorer, subroutine: str, sizes: CallSizes, options: Options, pins: Pins
    ) -> None:
        self.explorer, self.subroutine, self.sizes, self.options = explorer, subroutine, sizes, options
        self._pins = pins
        self.samples: list[Sample] = []
        H, N, K, X, star = sizes
        self.reward = Q(1, H)
        """Each reward is this or 0, so that no return passes 1."""
        shares = [self._number(f"p{x}", "law", strict=True) for x in range(X - 1)]
        self.law: dict[int, Any] = dict(enumerate([*shares, ONE - sum(shares)]))
        cells = [*product(range(X), range(K)), *((X + a, 0) for a in range(K) if H > 1)]
        means = {(x, a): self._number(f"r{x}_{a}", "law") * self.reward for x, a in cells}
        self.mean_rewards = [[means[x, a if x < X else 0] for a in range(K)] for x in range(cells[-1][0] + 1)]

        def predicted(f: int, x: int, a: int) -> Any:
            if f != star:
                return self._number(f"f{f}_{x}_{a if x < X else 0}", "predictions")
            return self.mean_rewards[x][a] + (means[X + a, 0] if H > 1 and x < X else 0)

        self.table = tuple(
            tuple(tuple(predicted(f, x, a) for a in range(K)) for f in range(N))
            for x in range(len(self.mean_rewards))
        )
        self.schedule = schedule_for(options.schedule, sizes.shape, options)
        self.children: list[list[Any]] = []
        self.parameters: Any = self._parameters()

    def _number(self, name: str, kind: str = "", strict: bool = False) -> Any:
        """In [0, 1], or if `strict` in (0, 1)."""
        if kind in self._pins.random:
            rng = Random(f"{self._pins.seed} {name}")
            grid = [ZERO, ONE] * 2 * (not strict) + [Q(1, 2), Q(1, 100), Q(rng.randint(1, 9), 10)]
            return rng.choice(grid)
        number = self.explorer.variable(name, positive=strict)
        self.explorer.assume((number, ">="), (1 - number, ">" if strict else ">="))
        return number

    def free(self, name: str) -> Any:
        """A number in (0, 1) that the call is not given, and a claim may read."""
        return self._number(name, strict=True)

    def _parameters(self) -> Any:
        explorer, pins, (_, N, K, _, _) = self.explorer, self._pins, self.sizes
        phi: Any = pins.phi or self._number("phi", strict=True)
        delta: Any = pins.delta or self._number("delta", strict=True)
        tolerance = explorer.variable("tolerance")
        explorer.assume((tolerance, ">="))

        def made(n: Any) -> Any:
            if self.subroutine == "consensus":
                return self.schedule.any_testing(2 * phi + tolerance, phi, delta, n)
            return self.schedule.any_training(phi, delta, tolerance, n)

        if self.subroutine == "td_elim":
            self.children = [[self._number(f"v{a}_{f}") for f in range(N)] for a in range(K)]
        if pins.phi:
            return made(max(2, int(made(1).needed * pins.times_needed)))
        parameters = made(n := explorer.variable("n", positive=True, whole=True))
        explorer.assume((n - 2, ">="), (n - parameters.needed, ">="))
        return parameters

    def observe(self, path: Path, n: Any) -> dict[int, Any]:
        return self._draw("observe", path, n, (), dict(self.law))

    def explore(self, path: Path, n: Any, weights: Sequence[int]) -> dict[tuple[int, int, Q], Any]:
        if len(weights) != self.sizes.K or not all(type(w) is int and w >= 0 for w in weights):
            self.explorer.give_up("it explores with weights that are not K plain ints")
        return self._draw("explore", path, n, tuple(weights), self.outcomes(weights))

    def rollout(self, *_: object) -> Rollouts:
        self.explorer.give_up("it plays whole episodes")

    def outcomes(self, weights: Sequence[int]) -> dict[tuple[int, int, Q], Any]:
        """The chance of each (x, a, r) at the root."""
        chances = {}
        for (x, p), (a, weight) in product(self.law.items(), enumerate(weights)):
            paid = self.mean_rewards[x][a] / self.reward
            for reward, chance in (ZERO, 1 - paid), (self.reward, paid):
                chances[x, a, reward] = p * Q(weight, sum(weights)) * chance
        return chances

    def _draw(
        self, kind: str, path: Path, n: Any, weights: tuple[int, ...], chances: dict[Any, Any]
    ) -> dict[Any, Any]:
        """Any counts that are possible. An outcome that is not drawn is absent, as in a run."""
        explorer, number = self.explorer, len(self.samples)
        if tuple(path) or number == MAX_SAMPLES:
            explorer.give_up("it samples at another path" if path else f"it draws over {MAX_SAMPLES} samples")
        if not is_whole(n) or n < 1:
            raise ValueError("a sample size must be a positive int")
        possible = [o for o, chance in chances.items() if isinstance(chance, Number) or chance]
        if self._pins.seed is not None and isinstance(n, int):
            rng = Random(f"{self._pins.seed} {number}")
            counts: dict[Any, Any] = _random_counts(rng, {o: chances[o] for o in possible}, n)
        else:
            subsets = [s for size in range(len(possible)) for s in combinations(possible, size + 1)]
            drawn = explorer.choose((kind, number), lambda: subsets)
            shares = [explorer.variable(f"w{number}_{i}", positive=True) for i in range(len(drawn) - 1)]
            last = ONE - sum(shares)
            explorer.assume((last, ">"), *((n * share - 1, ">=") for share in (*shares, last)))
            counts = {
                o: never_negative(n * share, whole=True)
                for o, share in zip(drawn, (*shares, last), strict=True)
            }
        if kind == "explore":
            paid = [(self.mean_rewards[x][a], r) for x, a, r in counts]
            explorer.assume(*((mean if r else self.reward - mean, ">") for mean, r in paid))
        self.samples.append(Sample(kind, (), n, counts, weights))
        return dict(counts)

    def case(self, point: Mapping[str, Q]) -> Case:
        """The instance at these values of its variables. φ, δ, n and the counts must have been pinned."""
        known = {index: point[name] for name, index in self.explorer.variables.items()}

        def at(number: Any) -> Any:
            if isinstance(number, list | tuple):
                return tuple(map(at, number))
            if not isinstance(number, Number):
                return Q(number)
            return sum(c * (known[m[0][0]] if m else 1) for m, c in number.terms)  # these are all linear

        def emission(x: int, chance: Q) -> Emission:
            laws = [
                ((ZERO, 1 - m / self.reward), (self.reward, m / self.reward))
                for m in at(self.mean_rewards[x])
            ]
            return Emission(x, chance, tuple(tuple((r, p) for r, p in law if p) for law in laws))

        (H, N, K, X, star), given = self.sizes, self.parameters
        below = range(K if H > 1 else 0)
        emissions = tuple(emission(x, at(p)) for x, p in self.law.items())
        root = State("s0", 0, emissions, tuple(((1 + a, ONE),) for a in below))
        problem = Problem(
            "symbolic",
            tuple(f"a{a}" for a in range(K)),
            (root, *(State(f"s{1 + a}", 1, (emission(X + a, ONE),), ()) for a in below)),
            tuple(f"x{x}" for x in range(len(self.table))),
            tuple("f*" if f == star else f"f{f}" for f in range(N)),
            at(self.table),
        )
        if self.subroutine == "consensus":
            call = PlannedCall("consensus", phi=given.phi, n=given.n, epsilon_test=at(given.epsilon_test))
        else:
            call = PlannedCall(
                "td_elim", phi=given.phi, n=given.n, tau1=at(given.tau1), children=at(self.children)
            )
        samples: dict[Request, tuple[Counts, ...]] = {}
        for s in self.samples:
            if isinstance(s.n, int):
                request = Request(
                    "observe" if s.kind == "observe" else "explore", s.n, (), tuple(map(int, s.weights))
                )
                counts = {o if isinstance(o, tuple) else (o,): count for o, count in s.counts.items()}
                samples[request] = (*samples.get(request, ()), counts)
        options = self.options
        epsilon = point.get("the run's epsilon", options.epsilon)
        return Case(problem, options.schedule, epsilon, given.delta, options.constants, (call,), samples)


def _random_counts(rng: Random, chances: Mapping[Any, Any], n: int) -> dict[Any, int]:
    """Near their expectations where those are known, and otherwise even, lopsided or missing."""
    if any(isinstance(chance, Number) for chance in chances.values()):
        weights = {o: Q(rng.choice((0, 1, 100, 100, 100, 300))) for o in chances}
    else:
        weights = {
            o: p * (1 + Q(rng.choice((-1, 0, 1)), rng.choice((10, 100, 1000)))) for o, p in chances.items()
        }
    total = sum(weights.values())
    shares = {o: weight / total if total else Q(1, len(weights)) for o, weight in weights.items()}
    return {o: count for o, count in apportion(shares, n).items() if count}
