"""Where a case's problem comes from: generated to fit the thresholds, or one of the user's."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from random import Random
from typing import NamedTuple, TypeAlias

from lsvee_checked.environments.rounding import clipped
from lsvee_checked.verification.falsify.choices import Choices
from lsvee_checked.verification.falsify.generate.dynamics import (
    SITES,
    free_losses,
    layout,
    planned_losses,
    start_of,
    with_rewards,
)
from lsvee_checked.verification.falsify.generate.rivals import RESIDUALS, Residual, Rival, Rivals, Thresholds
from lsvee_checked.verification.falsify.generate.sizes import Limits, Sizes, draw_sizes
from lsvee_checked.verification.falsify.products import MOST_LISTED, as_product, one_for_each_pair
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.model import Problem, State
from lsvee_contracts.protocol import Path, Row, Shape
from lsvee_contracts.truth import Truth

STAR, CROWD = "f*", "crowd"
_RIVALS = 3
_LIKELIEST = Sizes(H=2, K=2, M=2, N=0, X=2)
_NEAR = Q(1, 1000)
_AGREEING = [
    Residual(how, "shift", "agree", Q(sign), Q(extra))
    for how, extra in (("", 0), ("reflect", 0), ("reflect", 2), ("swing", 0))
    for sign in (1, -1)
]
_VISIBLE = [r._replace(size=Q(sign)) for r in (*RESIDUALS[:4], *RESIDUALS) for sign in (1, -1)] + _AGREEING
_HIDDEN = [*(Residual("turn", "", "hide", turns=turns) for turns in (1, 1, 2, 3) * 3), *_VISIBLE[::7]]
_HIDDEN += [Residual("turn", "shift", "agree", Q(sign)) for sign in (1, -1) * 2]  # hopeful, or modest
_KIN = "mirror", "mirror", "mirror", "mirror", "scaled", "action", "action", "observation"
_ONLY = *[slice(None)] * 10, slice(-1, None), slice(-1, None), slice(-1), slice(None, None, 2)


class ProblemKind(NamedTuple):
    """`focus` lists levels, as indices that wrap around; None is any. With `hidden`, there are
    rivals that only a rollout exposes, and they mostly come first. If the class stays `untrained`,
    only its values matter. The rest say what a problem may be."""

    focus: tuple[int | None, ...]
    hidden: bool = False
    untrained: bool = False
    trains_root: bool = True
    one_for_each: tuple[str, ...] = ()
    products: bool = False
    stochastic: bool = False
    realizable: bool = True
    likeliest: Sizes = _LIKELIEST


def path_to(states: Sequence[State], s: int) -> Path:
    path: list[int] = []
    for parent in reversed(range(s)):
        if actions := [a for a, move in enumerate(states[parent].moves) if move[0][0] == s]:
            s = parent
            path.append(actions[-1])
    return tuple(reversed(path))


def _focus(choose: Choices, states: Sequence[State], reachable: Sequence[int], kind: ProblemKind) -> int:
    H, chosen = states[-1].level + 1, choose.pick("focus", *kind.focus)
    level = choose.size("level", 0, H // 2, H - 1, H - 1) if chosen is None else chosen % H
    options = [s for s in reachable if states[s].level == level]
    return options[choose.pick("state", 0, -1, len(options) // 2)]


class Given:
    """A user's problem, with the attributes of a `Generated` one. Of a large product, few have a role."""

    def __init__(self, choose: Choices, problem: Problem, kind: ProblemKind) -> None:
        self._problem = problem
        self.shape, star = problem.shape, Truth(problem).f_star
        self.path = path_to(problem.states, _focus(choose, problem.states, problem.reachable, kind))
        everyone = problem.regressor_class().everyone()
        listed = (
            everyone if everyone.size <= MOST_LISTED else one_for_each_pair(everyone, len(self.path), star)
        )
        self.roles = {f: STAR if f == star else f"rival {i % _RIVALS}" for i, f in enumerate(listed)}

    def problem(self, *_: object, **__: object) -> Problem:
        return self._problem


class Generated:
    """A problem whose sizes are settled, so that a schedule can be made, and whose numbers are not yet.

    `path` leads to the state in focus. Each regressor has one of the `roles`: f*, one of up to five rivals
    that are chosen in detail, or the crowd, which is made at random.
    """

    def __init__(self, choose: Choices, limits: Limits, kind: ProblemKind) -> None:
        self._trains_root = kind.trains_root
        self.choose, self.hidden, self._untrained = choose, kind.hidden, kind.untrained
        sizes = draw_sizes(
            choose,
            limits,
            Sizes(1 + (self.hidden and not kind.stochastic), 1 + self.hidden, 1, 0, 1),
            kind.likeliest,
        )
        self.states = layout(choose, sizes, kind.stochastic)
        self.focus = _focus(choose, self.states, range(len(self.states)), kind)
        self.path, self.level = path_to(self.states, self.focus), self.states[self.focus].level

        odds = ((False, *[True] * 15), (False, True), (False, False, True))[: limits.most.N - 1]
        rivals = [f"rival {i}" for i, options in enumerate(odds) if choose.pick(f"rival {i}", *options)]
        while 3 <= len(rivals) < min(5, limits.most.N - 1) and choose.rarely(f"rival {len(rivals)}", 2):
            rivals.append(f"rival {len(rivals)}")
        # A crowd may have a member for each state, or for each action, whose policies are then ranked.
        each = choose.pick("one for each", *[""] * 6, *kind.one_for_each) if limits.most.N > 4 else ""
        size = {"": 0 if choose.plain else sizes.N, "state": len(self.states), "action": sizes.K - 1}[each]
        self._each, rivals = each, [] if each else rivals
        crowd = [CROWD] * min(size, limits.most.N - 1 - max(3, len(rivals)))
        self._columns = crowd + rivals if crowd and choose.rarely("crowd first", 2) else rivals + crowd
        last = len(self._columns)
        places = (
            ("last", "first", "first") if each == "action" else ("last", "last", "last", "first", "middle")
        )
        place = choose.pick(STAR, *places)
        if kind.realizable or not last or not choose.rarely("no f*", 4):
            self._columns.insert({"last": last, "first": 0, "middle": last // 2}[place], STAR)
        levels = [state.level for state in self.states]
        self.roles = dict(enumerate(self._columns))
        self._product = (
            kind.products
            and sizes.H > 1
            and 1 < (last + 1) ** sizes.H <= 81
            and choose.unusual("product", False, *[False] * 4, True)
        )
        if self._product:
            choices = enumerate(product(self._columns, repeat=sizes.H))
            self.roles = {f: next((role for role in roles if role != STAR), STAR) for f, roles in choices}
        self.shape = Shape(sizes.H, sizes.K, levels.count(sizes.H - 1), len(self.roles))

    def problem(
        self, thresholds: Thresholds, gap: Q, misjudged: Mapping[int, Row] = {}, scales: Sequence[Q] = ()
    ) -> Problem:
        """Choose the numbers. `gap` is between actions, and `scales` are other sizes that a gap may have.

        `misjudged[f]` are the errors of f's estimates below the focus.
        """
        choose, (H, K, _, _) = self.choose, self.shape
        if choose.plain and not self._each:
            scales = *scales, thresholds.phi, Q(1, 2), Q(1)
            losses = free_losses(choose, self.states, K, gap, scales, self.hidden and self._trains_root)
        else:
            places = {"focus": [self.level], "root": [0], "later": range(1, H), "all": range(H)}
            usual = "later" if self._each == "state" and self.hidden else "focus"
            levels = places[
                choose.unusual("gaps at", usual, *[usual] * 3, "root", "all", *places) if H > 1 else "root"
            ]
            gaps = dict.fromkeys(levels, gap if self._each == "state" else gap / len(levels))
            losses = planned_losses(choose, self.states, K, gaps, self._each == "action")
        if (
            H > 1
            and K > 1
            and len(self.states[0].emissions) > 1
            and choose.rarely("signposts", 2 if self.hidden else 5)
        ):
            for j, (x, *_) in enumerate(self.states[0].emissions):  # so one policy visits several states
                losses[x] = tuple(ZERO if a == j % K else (gap or thresholds.phi) / 16 for a in range(K))
        dynamics, rng = with_rewards(choose, self.states, losses, thresholds.phi), choose.stream("errors")
        rivals = Rivals(dynamics, thresholds, gap or thresholds.phi, choose.digits, rng)
        columns: list[list[Row]] = []
        for f, role in enumerate(self._columns):
            if role == STAR:
                columns.append(dynamics.q_star)
                continue
            earlier = [g for g in range(f) if self._columns[g] not in (STAR, CROWD)]
            kin = (
                choose.pick(f"{role} kin", *[""] * (20 if self.hidden else 8), *_KIN)
                if earlier and role != CROWD
                else ""
            )
            if kin:
                columns.append(self._relative(role, kin, columns[earlier[-1]], dynamics.q_star))
                continue
            rival = self._one_of_the_crowd(f, rng) if role == CROWD else self._rival(role)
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

    def _at(self, level: int) -> list[int]:
        return [s for s, state in enumerate(self.states) if state.level == min(level, self.shape.H - 1)]

    def _rival(self, name: str) -> Rival:
        """Choose its residual at each state, all on the edge of what the tests allow."""
        choose, residuals = self.choose, dict[int, Residual]()
        sparse = len(self.states) > 3 and choose.rarely(f"{name} errs at the focus only", 3)
        for s in [self.focus] if sparse else range(len(self.states)):
            site = f"{name} at the focus" if s == self.focus else f"{name} at state {s % SITES}"
            options, odds_of_none = (
                _AGREEING + _AGREEING[2:6] if self._untrained else _VISIBLE,
                min(3, len(self.states) / 4),
            )
            if self.hidden and self._trains_root and not s:  # a residual there would be found out at once
                odds_of_none = 3
            else:
                options = _HIDDEN if self.hidden else options
                odds_of_none = 0.2 if s == self.focus else odds_of_none
            if not (residual := choose.pick(site, *[None] * int(odds_of_none * len(options)), *options)):
                continue
            residual = residual._replace(only=self._only(site), cells=self._cells(site, residual))
            if residual.aim != "hide":
                size = choose.number(f"{site} size", 1 / 64, 64, 1, 1, 1 - _NEAR, 1 - _NEAR, 1 + _NEAR, 2)
                residual = residual._replace(size=residual.size * size)
            residuals[s] = residual
        turned = [s for s, r in residuals.items() if r.aim == "hide" or r.rearrange == "turn"]
        home = choose.pick(f"{name} home", *turned[::-1]) if turned and self.shape.M > 1 else None
        carried = self.shape.H == 1 or choose.unusual(f"{name} carries", True, True, True, False)
        return Rival(residuals, home, carried)

    def _relative(self, name: str, kin: str, rows: Sequence[Row], q_star: Sequence[Row]) -> list[Row]:
        """Make a rival by scaling another's errors: all, or those of one action or observation."""
        factor = (
            -ONE if kin == "mirror" else self.choose.around(f"{name} factor", -2, 2, 0, 0, 1, Q(1, 2), 2, -1)
        )
        place = self.choose.pick(f"{name} place", 0, -1, 1) if kin in ("action", "observation") else 0

        def entry(x: int, a: int) -> Q:
            spared = {"action": a != place % self.shape.K, "observation": x != place % len(rows)}.get(kin)
            return rows[x][a] if spared else clipped(q_star[x][a] + factor * (rows[x][a] - q_star[x][a]))

        return [tuple(entry(x, a) for a in range(self.shape.K)) for x in range(len(rows))]

    def _cells(self, name: str, residual: Residual) -> Callable[[int, int], Q] | None:
        if residual.shape != "free":
            return None
        return lambda j, a: self.choose.around(f"{name} at {j % 3}, {a % 4}", -4, 4, 0, 1, -1)

    def _only(self, name: str) -> slice:
        several = len(self.states[0].emissions) > 1
        return self.choose.pick(f"{name} only", *_ONLY) if several else _ONLY[0]

    def _one_of_the_crowd(self, f: int, rng: Random) -> Rival:
        if self._each == "action":
            turned = Residual("turn", "", "hide", turns=f if self.roles[0] == STAR else self.shape.K - 1 - f)
            return Rival(dict.fromkeys(self._at(self.level), turned))
        apart = ("hidden", "hidden in turn") if self.hidden else ("one a state",)
        style = self.choose.unusual(
            "crowd style", apart[-1], *apart * 2, *() if self._each else ("copies", "harmless", "mixed")
        )
        if style == "copies":
            return Rival({})
        if style == "harmless":
            residual = Residual("", "noise", "survive", Q(rng.randint(1, 99), 400))
            return Rival(dict.fromkeys(self._at(self.level), residual))
        if style == "mixed":
            size = Q(rng.choice((rng.randint(-2000, 2000), 999, 1001, -999, -1001)), 1000)
            level = rng.choice((self.level, rng.randrange(self.shape.H)))
            return Rival(dict.fromkeys(self._at(level), rng.choice(RESIDUALS)._replace(size=size)))
        homes = self._at(self.level) if style == "hidden" else range(len(self.states))
        home = homes[min(f + 1, len(homes) - 1) if style == "hidden in turn" else -1 - f % len(homes)]
        residual = (
            Residual("turn", "", "hide") if self.hidden else Residual("", "shift", "stand out", Q(1, 2))
        )
        return Rival({home: residual}, home)


Source: TypeAlias = Given | Generated
