"""Where a case's problem comes from: generated to fit the thresholds, or one of the user's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from random import Random
from typing import NamedTuple, Protocol

from lsvee_checked.verification.falsify.cases import short
from lsvee_checked.verification.falsify.choices import Choices
from lsvee_checked.verification.falsify.generate.dynamics import layout, start_of, with_rewards
from lsvee_checked.verification.falsify.generate.rivals import FLAWS, Flaw, Rival, Rivals, Thresholds
from lsvee_checked.verification.falsify.generate.sizes import Limits, Sizes, draw_sizes
from lsvee_checked.verification.falsify.products import MOST_LISTED, as_product, one_for_each_pair
from lsvee_contracts.exact import ZERO, Q
from lsvee_contracts.model import Problem, State
from lsvee_contracts.protocol import Path, Row, Shape
from lsvee_contracts.truth import Truth

STAR, CROWD = "f*", "crowd"
_RIVALS = 3
_NEAR = Q(1, 1000)


class Source(Protocol):
    """A problem whose sizes are settled, so that a schedule can be made, and whose numbers may not be.

    `path` leads to the state in focus. Each regressor has one of the `roles`: f*, the crowd, or a name.
    Of a product that is too large to list, only some members have one.
    """

    shape: Shape
    path: Path
    roles: dict[int, str]

    def problem(self, thresholds: Thresholds, gap: Q, misjudged: Mapping[int, Row] = {}) -> Problem:
        """`gap` is between actions. `misjudged[f]` are the errors of f's estimates below the focus."""


class Wishes(NamedTuple):
    """`focus` lists levels, as indices that wrap around; None is any. With `hidden`, there are
    rivals that only a rollout exposes, and they mostly come first. If the class stays `untrained`,
    only its values matter. The rest say what a problem may be."""

    focus: tuple[int | None, ...]
    hidden: bool = False
    untrained: bool = False
    one_for_each: tuple[str, ...] = ()
    products: bool = False
    stochastic: bool = False
    realizable: bool = True


def path_to(states: Sequence[State], s: int) -> Path:
    path: list[int] = []
    for parent in reversed(range(s)):
        if actions := [a for a, move in enumerate(states[parent].moves) if move[0][0] == s]:
            s = parent
            path.append(actions[-1])
    return tuple(reversed(path))


def _focus(choose: Choices, states: Sequence[State], reachable: Sequence[int], wishes: Wishes) -> int:
    H, wish = states[-1].level + 1, choose.pick("focus", *wishes.focus)
    level = choose.size("level", 0, H - 1, H - 1) if wish is None else wish % H
    options = [s for s in reachable if states[s].level == level]
    return options[choose.pick("state", 0, -1, len(options) // 2)]


class Given:
    def __init__(self, choose: Choices, problem: Problem, wishes: Wishes) -> None:
        self._problem = problem
        self.shape, star = problem.shape, Truth(problem).f_star
        self.path = path_to(problem.states, _focus(choose, problem.states, problem.reachable, wishes))
        everyone = problem.regressor_class().everyone()
        listed = (
            everyone if everyone.size <= MOST_LISTED else one_for_each_pair(everyone, len(self.path), star)
        )
        self.roles = {f: STAR if f == star else f"rival {i % _RIVALS}" for i, f in enumerate(listed)}

    def problem(self, thresholds: Thresholds, gap: Q, misjudged: Mapping[int, Row] = {}) -> Problem:
        return self._problem


class Generated:
    """Up to three rivals are chosen in detail. In a large class the rest are a crowd, made at random."""

    def __init__(self, choose: Choices, limits: Limits, wishes: Wishes) -> None:
        self.choose, self.hidden, self._untrained = choose, wishes.hidden, wishes.untrained
        sizes = draw_sizes(
            choose, limits, Sizes(1 + (self.hidden and not wishes.stochastic), 1 + self.hidden, 1, 0, 1)
        )
        self.states = layout(choose, sizes, wishes.stochastic)
        self.focus = _focus(choose, self.states, range(len(self.states)), wishes)
        self.path, self.level = path_to(self.states, self.focus), self.states[self.focus].level

        odds = ((False, *[True] * 15), (False, True), (False, False, True))[: limits.most.N - 1]
        rivals = [f"rival {i}" for i, options in enumerate(odds) if choose.pick(f"rival {i}", *options)]
        # A crowd may have a member for each state, or for each action, whose policies are then ranked.
        each = choose.pick("one for each", *[""] * 4, *wishes.one_for_each) if limits.most.N > 4 else ""
        size = {"": sizes.N, "state": len(self.states), "action": sizes.K - 1}[each]
        self._each, rivals = each, [] if each == "action" else rivals
        crowd = [CROWD] * min(size, limits.most.N - 4)
        self._columns = crowd + rivals if crowd and choose.rarely("crowd first", 2) else rivals + crowd
        last = len(self._columns)
        place = choose.pick(
            STAR,
            "last",
            "last",
            "first",
            "first" if each == "action" else "last",
            "last" if self.hidden else "middle",
        )
        if wishes.realizable or not last or not choose.rarely("no f*", 4):
            self._columns.insert({"last": last, "first": 0, "middle": last // 2}[place], STAR)
        levels = [state.level for state in self.states]
        self.roles = dict(enumerate(self._columns))
        self._product = (
            wishes.products
            and sizes.H > 1
            and 1 < (last + 1) ** sizes.H <= 81
            and choose.rarely("product", 8)
        )
        if self._product:
            choices = enumerate(product(self._columns, repeat=sizes.H))
            self.roles = {f: next((role for role in roles if role != STAR), STAR) for f, roles in choices}
        self.shape = Shape(sizes.H, sizes.K, levels.count(sizes.H - 1), len(self.roles))

    def problem(self, thresholds: Thresholds, gap: Q, misjudged: Mapping[int, Row] = {}) -> Problem:
        choose, (H, K, _, _) = self.choose, self.shape
        places = {"focus": [self.level], "root": [0], "later": range(1, H), "all": range(H)}
        usual = "later" if self._each == "state" and self.hidden else "focus"
        levels = places[choose.pick("gaps at", *[usual] * 5, "root", *places) if H > 1 else "root"]
        gaps = dict.fromkeys(levels, gap / len(levels))
        dynamics = with_rewards(choose, self.states, K, gaps, thresholds.phi, self._each == "action")
        rng = choose.stream("errors")
        rivals = Rivals(dynamics, thresholds, choose.digits, rng)
        columns, before = [], None
        for f, role in enumerate(self._columns):
            if role == STAR:
                columns.append(dynamics.q_star)
                continue
            if role == CROWD:
                rival = self._one_of_the_crowd(f, rng)
            else:
                rival = before = self._rival(role, before)
            errors = () if self._product else misjudged.get(f, ())
            columns.append(rivals.rows(rival._replace(misjudged={self.focus: errors})))
        table = Problem(
            "generated",
            tuple(f"a{a}" for a in range(K)),
            dynamics.states,
            tuple(f"x{x}" for x in range(len(dynamics.q_star))),
            tuple(STAR if role == STAR else f"f{f}" for f, role in enumerate(self._columns)),
            tuple(zip(*columns, strict=True)),
            start=start_of(self.states),
        )
        return as_product(table) if self._product else table

    def _rival(self, name: str, before: Rival | None) -> Rival:
        choose, H, level = self.choose, self.shape.H, self.level
        if before and choose.rarely(f"{name} mirrors", 3):
            return before._replace(flaws={h: f._replace(size=-f.size) for h, f in before.flaws.items()})
        hides = self.hidden and (not before or choose.pick(f"{name} hides", False, True, True))
        places = {
            "focus": [level],
            "below": [min(level + 1, H - 1)],
            "root": [0],
            "second": [min(1, H - 1)],
            "last": [H - 1],
            "all": list(range(H)),
        }
        flaws: dict[int, Flaw] = {}
        for i in range(choose.pick(f"{name} flaws", 0, 1, 1, 1, 1, 2, 2, 2, 3)):
            where = choose.pick(f"{name} place {i}", *["focus"] * (1 if i else 5), *places)
            for h in places[where]:
                flaws.setdefault(h, self._flaw(f"{name} flaw {i}"))
        if hides:
            how = choose.pick(f"{name} turn", "turn", "turn", "half turn")
            turned = Flaw(
                how,
                "",
                "hide",
                turns=1
                + (int(name[-1]) + choose.pick(f"{name} turns", 0, 0, 1, 2)) % max(1, self.shape.K - 1),
            )
            flaws = {**(flaws if choose.rarely(f"{name} errs too", 3) else {}), level: turned}
        home = frozenset([self.focus] * (self.shape.M > 1 and choose.rarely(f"{name} local", 3)))

        def cells(x: int, a: int) -> Q:
            return (
                4 * short(choose.offset(f"{name} at x{x}, a{a}"), choose.digits) if x < 8 and a < 4 else ZERO
            )

        carried = H == 1 or not choose.rarely(f"{name} forgets", 6)
        return Rival(flaws, home, carried, cells=cells if choose.rarely(f"{name} is free", 4) else None)

    def _flaw(self, name: str) -> Flaw:
        choose = self.choose
        flaw = choose.pick(name, *FLAWS[:3], *FLAWS, *FLAWS[2:3] * (16 * self._untrained))
        if flaw.aim == "hide":
            return flaw
        size = choose.number(f"{name} size", 1 / 64, 64, 1, 1, 1, 1, Q(1, 2), 2, 1 - _NEAR, 1 + _NEAR)
        flaw = flaw._replace(size=size * choose.pick(f"{name} sign", 1, -1))
        flaw = flaw._replace(opposed=self.shape.M > 1 and choose.rarely(f"{name} opposed", 3))
        if flaw.aim != "agree":
            return flaw
        how = choose.pick(f"{name} spread", "", "", "swing", "reflect", "reflect", "turn")
        return flaw._replace(rearrange=how, luck=choose.around(f"{name} luck", -2, 2, 0, 0, 1, 2, -2))

    def _one_of_the_crowd(self, f: int, rng: Random) -> Rival:
        if self._each == "action":
            return Rival({self.level: Flaw("turn", "", "hide", turns=f if self.roles[0] == STAR else -1 - f)})
        apart = ("hidden", "hidden in turn") if self.hidden else ("one a state",)
        style = self.choose.pick(
            "crowd style", *apart * 2, *() if self._each else ("copies", "harmless", "mixed")
        )
        if style == "copies":
            return Rival({})
        if style == "harmless":
            return Rival({self.level: Flaw("", "noise", "survive", Q(rng.randint(1, 99), 400))})
        if style == "mixed":
            size = Q(rng.choice((rng.randint(-2000, 2000), 999, 1001, -999, -1001)), 1000)
            level = rng.choice((self.level, rng.randrange(self.shape.H)))
            return Rival({level: rng.choice(FLAWS)._replace(size=size)})
        hidden = style == "hidden"
        if style == "hidden in turn":  # each at a later state than the one before
            home = min(f + 1, len(self.states) - 1)
            return Rival({self.states[home].level: Flaw("turn", "", "hide")}, frozenset([home]))
        homes = [s for s, state in enumerate(self.states) if not hidden or state.level == self.level]
        home = homes[-1 - f % len(homes)]
        flaw = Flaw("turn", "", "hide") if hidden else Flaw("", "shift", "stand out", Q(1, 2))
        return Rival({self.states[home].level: flaw}, frozenset([home]))
