"""The cases at which a step of the proofs is nearly tight, as hints for the choices of each scene.

Each needs several choices to agree, which chance would seldom arrange and climbing cannot do one at a
time. The search tries each as it stands, and then with the other choices at random.
"""

from __future__ import annotations

from lsvee_checked.verification.falsify.choices import Hints
from lsvee_checked.verification.falsify.generate.rivals import Flaw
from lsvee_contracts.exact import Q

_SPIKE, _SHIFT = Flaw("", "spike", "survive"), Flaw("", "shift", "agree")
_REFLECT, _OVERTAKE = Flaw("reflect", "shift", "agree"), Flaw("overtake", "shift", "hide")


def _rival(*flaws: tuple[str, Flaw, int | Q], luck: int = 0) -> Hints:
    """The first rival, with a place, a flaw and a size for each of its flaws. They all err upwards."""
    hints: dict[str, object] = {"rival 0": True, "rival 0 flaws": len(flaws), "rival 0 forgets": False}
    for i, (place, flaw, size) in enumerate(flaws):
        name = f"rival 0 flaw {i}"
        hints |= {f"rival 0 place {i}": place, name: flaw, f"{name} size": size}
        hints |= {f"{name} sign": 1, f"{name} luck": luck}
    return {**hints, "base": Q(1, 2), "digits": 6, "overstep": "", "gone": "none"}


def _luck(experiment: str, goal: str, sign: int) -> Hints:
    names = (f"{experiment} {name}" for name in ("goal", "sign", "reach", "alternates"))
    return {"typical": False, **dict(zip(names, (goal, sign, 1, False), strict=True))}


_ALONE = {"rival 1": False, "rival 2": False}
_MIRRORED = {"rival 1": True, "rival 1 mirrors": True, "rival 2": False}
_OPPOSED = {"X": 2, "chances": "even", "varying": "alternate", "gap": 0, **_ALONE}
"""With `_REFLECT`, one tilt of the sample moves the estimates of f* and the rival φ each, opposite ways."""
_NOISY_ROOT = {"focus": 0, "paying": "first", "noise": "widest", "varying": "no"}

CONSENSUS: tuple[Hints, ...] = (
    *(
        {**_rival(("focus", _REFLECT, 1)), **_OPPOSED, **_luck("observe", "spread", sign), **threshold}
        for sign, threshold in (
            (1, {"threshold": "complete", "nudge": 0, "n grows": 0}),
            (-1, {"threshold": "sound", "nudge": Q(-1, 100), "n grows": 0}),
        )
    ),
    {**_rival(("focus", _SHIFT, 1)), **_MIRRORED, "f*": "first", "threshold": "sound", "nudge": Q(-1, 100)},
)

_MISJUDGED = {"H": 2, "focus": 0, "f* misjudges": 1, "child pattern": "same", "tie": False}
TD_ELIM: tuple[Hints, ...] = (
    # f* needs the margin: its children are misjudged, and the sample is large or against it
    {**_rival(), **_MISJUDGED, "rival 0 misjudges": 0, "n grows": 6},
    {**_rival(("focus", Flaw("", "shift", "survive"), Q(1, 8))), **_MISJUDGED, **_NOISY_ROOT, **_ALONE}
    | {**_luck("explore", "risk", -1), "rival 0 misjudges": 1, "n grows": None},
    # survivors far apart
    {**_rival(("focus", _SPIKE, 1)), **_MIRRORED, "H": 1, "tie": False},
    {**_rival(("focus", _SPIKE, 1)), **_MIRRORED, **_MISJUDGED, "gap": Q(1, 4)}
    | {"rival 0 misjudges": 1, "rival 1 misjudges": -1},
    {**_rival(("focus", _SPIKE, Q(11, 10))), **_MISJUDGED, **_NOISY_ROOT, **_luck("explore", "risk", -1)},
    # a survivor that takes the wrong action
    {**_rival(("focus", _OVERTAKE, 1)), **_MISJUDGED, "K": 4, "gap": None, "rival 0 misjudges": 0},
)

_ONE_CHILD = {"H": 2, "K": 1, "f*": "last", "sampled": False, "start": "root", "hidden": False}
SEARCH: tuple[Hints, ...] = (
    # the rival errs as much as CONSENSUS overlooks at the child, and then as much as TD-ELIM does
    {**_rival(("second", _SHIFT, 1), ("root", _SPIKE, Q(99, 100))), **_ONE_CHILD, **_ALONE, "typical": True},
    {**_rival(("second", _REFLECT, Q(9999, 10000)), ("root", _SPIKE, Q(1, 2)), luck=2), **_ONE_CHILD}
    | {**_OPPOSED, **_luck("observe", "spread", -1), **_luck("explore", "first", 1)},
    {**_rival(("root", _SPIKE, Q(99, 100))), **_ONE_CHILD, "H": 1, "X": 2, "varying": "alternate", **_ALONE}
    | {**_luck("explore", "first", 1)},
    # survivors stay apart at a trained state, which a second path then reaches
    {**_rival(("all", _SPIKE, Q(99, 100))), **_MIRRORED, **_ONE_CHILD, "K": 2, "M": 1, "gap": Q(1, 4)},
    # every state needs training
    {"large": "M", "crowd style": "one a state", "looks": "own", "gap": 0, "start": "root", "hidden": False},
)

_LOSES = {"H": 2, "K": 2, "X": 1, "focus": -1, "noise": "widest", "merits": "first", "varying": "no"}
_LOSES |= {"hidden": True, "rival 0 turn": "turn", "rival 0 errs too": False, "rival 0 local": False}
_LOSES |= {**_rival(), "gaps everywhere": False, "tie": False, "epsilon": Q(1, 10), "delta": Q(1, 2)}
EXPLORATION: tuple[Hints, ...] = (
    # a good policy looks bad, and a bad one good
    {**_LOSES, "loss": "good", "gap ratio": 1, "miss": 1, **_luck("rollout", "return", -1)},
    {**_LOSES, "loss": "lucky pass", "gap ratio": Q(99, 100), "miss": -1, **_luck("rollout", "return", 1)},
    {**_LOSES, "loss": "bad", "gap ratio": Q(101, 100), "miss": -1, **_luck("rollout", "return", 1)},
    # one failed test after another, and one whose flaw is deep
    {"large": "M", "crowd style": "hidden", "focus": -1, "looks": "own", "loss": "all", "hidden": True}
    | {"rival 0 local": True, "rival 1": False, "rival 2": False, "gaps everywhere": False, "overstep": ""},
    {"large": "H", "focus": -1, "loss": "all", "gaps everywhere": False, "hidden": True, "overstep": ""},
)
