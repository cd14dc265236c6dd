"""The cases at which a step of the proofs is nearly tight, as hints for the choices of each scene.

Each needs several choices to agree, which chance would seldom arrange and climbing cannot do one at a
time. The search tries each as it stands, and then with the other choices at random.
"""

from __future__ import annotations

from lsvee_checked.verification.falsify.choices import LARGEST, SIZES, Hints
from lsvee_checked.verification.falsify.generate.common import HAIR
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
_BEHIND_COPIES = {"crowd style": "copies", "crowd first": True, "f*": "first"}
_NOISY_ROOT = {"focus": 0, "paying": "first", "noise": "widest", "varying": "no"}
_GENERIC = {"looks": "own", "routes": "random", "chances": "uneven", "varying": "random", "gap": Q(1, 4)}
_GENERIC |= {"noise": "three values", "paying": "all", "merits": "graded", "crowd style": "mixed"}
_GENERIC |= _rival(("all", Flaw("", "noise", "stand out"), Q(1, 2)))
"""No two entries are equal, so reading the wrong one shows."""
_PRODUCT = {**_GENERIC, **_MIRRORED, "H": 2, "K": 2, "product": True}
_RARE = {**_GENERIC, "chances": "rare", "X": 3, "K": 2, "phi": Q(1, 100)}
_FINE = {"phi": Q(1, 10**12), "threshold": "sound", "nudge": Q(-1, 100), "typical": True}
_EACH_STATE = {"crowd style": "one a state", "looks": "own", "gap": 0, "start": "root", "hidden": False}
_EACH_STATE |= {"rival 0": False, **_ALONE, "gone": "none", "overstep": "", "base": Q(1, 2)}
"""Every state needs training."""


def _largest(ways: str, hints: Hints) -> list[Hints]:
    """The corners of the sizes. The search tries each once."""
    sizes = dict.fromkeys(SIZES.values(), LARGEST)
    return [{"large": way, **sizes, **hints} for way in ways.split()]


CONSENSUS: tuple[Hints, ...] = (
    *(
        {**_rival(("focus", _REFLECT, 1)), **_OPPOSED, **_luck("observe", "spread", sign), **threshold}
        for sign, threshold in (
            (1, {"threshold": "complete", "nudge": 0, "n grows": 0}),
            (-1, {"threshold": "sound", "nudge": 0, "n grows": 0}),
            (-1, {"threshold": "sound", "nudge": Q(-1, 100), "n grows": 0}),
        )
    ),
    {**_rival(("focus", _SHIFT, 1)), **_MIRRORED, "f*": "first", "threshold": "sound", "nudge": Q(-1, 100)},
    _GENERIC,
    _PRODUCT,
    _RARE,
    # φ is far below the chance of a rare observation, so a sample that loses it breaks the theorem
    *({**_RARE, **_FINE, "layout": layout} for layout in range(4)),
    *_largest("H K N X all", {**_GENERIC, "focus": -1, "threshold": "all but one", "nudge": 0}),
    # the one regressor that disagrees comes last
    *_largest("N", {**_rival(("focus", _SHIFT, 1)), **_ALONE, **_BEHIND_COPIES, "threshold": "all but one"}),
)

_MISJUDGED = {"H": 2, "focus": 0, "f* misjudges": 1, "child pattern": "same", "tie": "no"}
_APART = {**_rival(("focus", _SPIKE, 1)), **_MIRRORED, "H": 1, "tie": "no"}
_PLAIN = {"typical": True, "phi": Q(1, 1000), "n grows": None, "gap": 0, "product": False}
TD_ELIM: tuple[Hints, ...] = (
    # f* needs the margin: its children are misjudged, and the sample is large or against it
    {**_rival(), **_MISJUDGED, "rival 0 misjudges": 0, "n grows": 6},
    {**_rival(("focus", Flaw("", "shift", "survive"), Q(1, 8))), **_MISJUDGED, **_NOISY_ROOT, **_ALONE}
    | {**_luck("explore", "risk", -1), "rival 0 misjudges": 1, "n grows": None},
    # the same with so small a sample that the margin is nearly all its logarithm
    {**_rival(("focus", _SPIKE, Q(3, 10))), **_NOISY_ROOT, **_ALONE, **_luck("explore", "risk", -1)}
    | {
        "H": 1,
        "K": 1,
        "X": 1,
        "tie": "no",
        "phi": Q(1, 1000),
        "overstep": "samples",
        "n shrinks": Q(1, 10**4),
    },
    # survivors far apart
    _APART,
    *_largest("K", {**_APART, **_rival(("focus", _SPIKE, Q(99, 100))), **_PLAIN}),
    {**_rival(("focus", _SPIKE, 1)), **_MIRRORED, **_MISJUDGED, "gap": Q(1, 4)}
    | {"rival 0 misjudges": 1, "rival 1 misjudges": -1},
    {**_rival(("focus", _SPIKE, Q(11, 10))), **_MISJUDGED, **_NOISY_ROOT, **_luck("explore", "risk", -1)},
    # a survivor that takes the wrong action
    {**_rival(("focus", _OVERTAKE, 1)), **_MISJUDGED, "K": 4, "gap": None, "rival 0 misjudges": 0},
    # a slip in any term of a risk decides who survives
    *(
        hints
        for side in (HAIR, -HAIR)
        for tied in [{**_GENERIC, "focus": -2, "child pattern": "random", "tie": "near", "tie side": side}]
        for hints in (tied, *_largest("H K wide X all", tied))
    ),
    *({**hints, "focus": -2, "tie": "near"} for hints in (_PRODUCT, _RARE)),
    {**_GENERIC, "tie": "exact"},
    # a regressor's number is not its place in F
    {**_GENERIC, **_MIRRORED, "H": 2, "K": 2, "focus": 0, "gone": "first", "tie": "near", "tie side": HAIR},
    # a crowd survives, or sets the least risk only at its very end
    *_largest("N", {"crowd style": "harmless", "f*": "last", "tie": "no"}),
    *_largest("N", {**_GENERIC, "f*": "last", "tie": "near"}),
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
    {**_rival(("last", _SHIFT, Q(49, 100)), ("second", _SPIKE, Q(99, 100))), **_MIRRORED, **_ONE_CHILD}
    | {"H": 3, "K": 2, "M": 1, "gap": Q(1, 4), "gaps everywhere": True, "typical": True},
    _EACH_STATE,
    {**_PRODUCT, "start": "root", "hidden": False},
    {"large": "M", **_EACH_STATE},
    # states that emit the same observations with other chances
    {**_GENERIC, "looks": "same", "H": 3, "K": 3, "M": 3, "X": 2, "start": "root", "hidden": False},
    *_largest("M wide", {**_EACH_STATE, "routes": "cycle"}),
    *_largest("wide", {**_EACH_STATE, "H": 2}),
    *_largest("deep", {**_EACH_STATE, "routes": "lanes"}),
    *_largest("H K N X", {**_GENERIC, "start": "root", "hidden": False}),
)

_LOSES = {"H": 2, "K": 2, "X": 1, "focus": -1, "noise": "widest", "merits": "first", "varying": "no"}
_LOSES |= {"hidden": True, "rival 0 turn": "turn", "rival 0 errs too": False, "rival 0 local": False}
_LOSES["f*"] = "last"
_LOSES |= {**_rival(), "gaps everywhere": False, "tie": False, "epsilon": Q(1, 10), "delta": Q(1, 2)}
_LOSES_ALL = {name: value for name, value in _LOSES.items() if name not in ("H", "K", "X", "epsilon")}
_LOSES_ALL |= {**_ALONE, "loss": "all", "gap ratio": 1, "epsilon": Q(1, 4), "typical": True, "miss": 0}
EXPLORATION: tuple[Hints, ...] = (
    # a good policy looks bad, and a bad one good
    {**_LOSES, "loss": "good", "gap ratio": 1, "miss": 1, **_luck("rollout", "return", -1)},
    {**_LOSES, "loss": "lucky pass", "gap ratio": Q(99, 100), "miss": -1, **_luck("rollout", "return", 1)},
    {**_LOSES, "loss": "bad", "gap ratio": Q(101, 100), "miss": -1, **_luck("rollout", "return", 1)},
    # the first test is on either threshold
    *(
        {**_LOSES, "overstep": "estimate", "tie factor": side * factor}
        for side in (1, -1)
        for factor in (1, 1 + HAIR)
    ),
    # the test may take any survivor, so the rival also comes last
    {**_LOSES, **_LOSES_ALL, "f*": "first"},
    {**_LOSES, **_ALONE, "f*": "first", "overstep": "estimate", "tie factor": 1},
    {**_LOSES, **_ALONE, "f*": "first", "overstep": "estimate", "tie factor": 1 + HAIR},
    # one failed test after another, and one whose flaw is deep
    {"large": "M", "crowd style": "hidden", "focus": -1, "looks": "own", "loss": "all", "hidden": True}
    | {"f*": "last"}
    | {"rival 0 local": True, "rival 1": False, "rival 2": False, "gaps everywhere": False, "overstep": ""},
    {"large": "H", "focus": -1, "loss": "all", "gaps everywhere": False, "hidden": True, "overstep": ""},
    # a policy that takes several paths, of which one leads to its flaw
    *(
        {**_LOSES_ALL, "H": 2, "K": 2, "M": 2, "X": 2, "looks": "own", "routes": "cycle", "state": state}
        | {"merits": "alternate", "gaps everywhere": True, "rival 0 local": True}
        for state in (0, -1)
    ),
    *_largest("branching", {**_LOSES_ALL, "merits": "graded", "gaps everywhere": True}),
    *_largest("H K N", _LOSES_ALL),
    *_largest("M wide", {**_LOSES_ALL, "crowd style": "hidden", "looks": "own", "rival 0 local": True}),
)
