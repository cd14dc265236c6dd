"""`prove --file`: a user's true step is proved, and nothing else is."""

import json

import pytest

from lsvee_checked.errors import UsageError
from lsvee_checked.verification.prove import prove

pytestmark = pytest.mark.usefixtures("z3_alone")

HEADER = """
import sys
from fractions import Fraction
from lsvee_checked.verification.prove import Argument, step
from lsvee_contracts.claims.registry import at_most
from lsvee_contracts.exact import Q, log, sqrt

@step
def mine(s):
    x, y = s.real("x y")
"""


def outcome(tmp_path, body):
    (tmp_path / "mine.py").write_text(f"{HEADER}    {body}\n", encoding="utf-8")
    (item,) = prove(file=tmp_path / "mine.py")
    return item


@pytest.mark.parametrize(
    "body",
    [
        "return Argument([], [x**2 + y**2 >= 2 * x * y])",
        "return Argument([], [any([at_most(x, y), at_most(y, x)])])",
        "return Argument(0 < x < y, at_most(sqrt(x), sqrt(y)))",
        "return Argument([x > 0], [x * sqrt(2) > Fraction(7, 5) * x, log(3) * x > x])",
        "φ, true = s.positive('φ true'); return Argument([], [φ * true > 0])",
        "(n,) = s.whole('n'); return Argument([n == 7], [n * n == 49])",
        "return Argument([x > 0], [x > -1, y * y >= 0] if y > 0 else [x > -2])",
    ],
)
def test_a_true_step_is_proved(tmp_path, body):
    assert outcome(tmp_path, body).status == "proved"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("return Argument([], [x * x > 0])", "refuted"),
        ("return Argument([], [False])", "refuted"),
        ("return Argument([], [at_most(x, y)])", "refuted"),
        ("return Argument([], [all(at_most(v, 0) for v in (x, y))])", "refuted"),
        ("return Argument([], [at_most(1, 0) and at_most(0, 1)])", "refuted"),
        ("return Argument([], [(x > 0) != (y > 0)])", "refuted"),
        ("return Argument([], [x not in [1, 7]])", "refuted"),
        ("(sqrt_1,) = s.real('sqrt_1'); return Argument([sqrt(x * x) >= 0], [sqrt_1 >= 0])", "refuted"),
        ("return Argument([], [not isinstance(x, Q)])", "disputed"),
        ("return Argument([x > 1, x < 0], [x > 5])", "vacuous"),
        ("return Argument([False], [False])", "vacuous"),
        ("return Argument([x >= 2, log(x) == x - 1], [x < 0 or x > 1])", "vacuous"),
        ("return Argument([], [x / x == 1])", "not proved"),
        ("return Argument([x > 1], [x > 0], x > -1)", "too easy"),
    ],
)
def test_a_false_or_empty_step_is_not_proved(tmp_path, body, status):
    item = outcome(tmp_path, body)
    assert (item.status, item.ok) == (status, False)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return x > 0", "returns Argument"),
        ("return Argument([x > 0], [])", "needs a conclusion"),
        ("return Argument([], [x])", "this is a number"),
        ("return Argument([], [[x > 0]])", "this is a list"),
        ("return Argument([], [(x > 0, 'why')])", "this is a tuple"),
        ("return Argument([], [0.5 * x < x])", "line 11, in mine: TypeError: 0.5 is not exact"),
        ("return Argument([], [len({x, y}) == 2])", "use a list"),
        ("(a,), (b,) = (s.unit('a') for _ in range(2)); return Argument([], [a == b])", "declared twice"),
        ("s.paper(); s.unit('H'); return Argument([], [True])", "declared both"),
        ("return Argument([], [all([at_most(a, b) for a in (x, y)] for b in (x, y))])", "never used"),
        ("return Argument([], [[at_most(x, y)] and at_most(x, x)])", "never used"),
        ("at_most(x, y); return Argument([], [at_most(x, x)])", "never used"),
        ("lost = x > y; return Argument([], [x * x >= 0])", "never used"),
        ("while x > 0: x -= 1", "limit of 200"),
        ("sys.exit(0)", "SystemExit"),
        ("return Argument([], [True])\n@step\ndef mine(s): pass", "2 steps named mine"),
        ("pass\nsys.exit(0)", "cannot load"),
    ],
)
def test_a_mistake_is_named(tmp_path, body, words):
    with pytest.raises(UsageError, match=words):
        outcome(tmp_path, body)


def test_the_command_prints_clean_json_and_exports(cli, tmp_path):
    outcome(tmp_path, "print('noise'); return Argument([x > 1], [x * x > x])")
    code, out, _ = cli("prove", "--file", "mine.py", "--json", "--export", "smt")
    assert (code, [result["status"] for result in json.loads(out)["results"]]) == (0, ["proved"])
    assert sorted(file.name for file in (tmp_path / "smt").iterdir()) == [
        "mine.hypotheses.smt2",
        "mine.proof.smt2",
    ]
    (tmp_path / "empty.py").write_text("")
    assert [cli("prove", "--file", name).code for name in ("empty.py", "missing.py")] == [2, 2]
