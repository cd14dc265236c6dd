"""False statements that CrossHair alone confirms, or skips. None may come out as it should."""

import pytest

from lsvee_checked.verification.symbolic import check

HEADER = """
import functools, operator, os
from fractions import Fraction
from typing import NamedTuple
from lsvee_checked.verification.symbolic import Ratio
from lsvee_contracts.claims.registry import VACUOUS, at_most
from lsvee_contracts.exact import Q

calls = []
Two = tuple[int, int]

def negated(function):
    return functools.wraps(function)(lambda a: -function(a))
"""
UNSURE, UNMET = "not confirmed", "precondition not met"

# name: the contract, the body, the status, and words of the explanation
FALSE = {
    "bare_check": ("post: _", "return at_most(a, 0)", "refuted", "≤ 0 is false"),
    "all_checks": ("post: all(_)", "return at_most(a, 0), at_most(1, a)", "refuted", ""),
    "and_of_checks": ("post: _", "return at_most(1, 0) and at_most(0, 1)", "refuted", ""),
    "nested": ("post: _", "return all([at_most(a, b)] for b in (0, 1))", "refused", "never used it"),
    "unread": ("post: _", "at_most(a, 12345); return True", "refused", "never used it"),
    "list_before_and": ("post: _", "return [at_most(a, 0)] and at_most(a, a)", "refused", "never used it"),
    "comparison": ("post: _", "lost = a != 12345; return True", "refused", "never used it"),
    "message": ('post: _ > 0, "must be positive"', "return a", "refused", "true whatever it holds"),
    "listed": ("post: _ == a and [_ > 0]", "return a", "refused", "true whatever it holds"),
    "list_of_checks": ("post: _ and a == a", "return [at_most(a, 0)]", "refused", "takes a list"),
    "generators": ("post: all((x > 0 for x in r) for r in _)", "return [[a]]", "refused", "generator"),
    "uncalled": ("post: _.bit_length", "return a", "refused", "true whatever it holds"),
    "two_lines": ("post: _ == a\n        and _ > 0", "return a", "refused", "one line"),
    "misspelt": ("post: _ == a\n    Post: _ > 0", "return a", "refused", "write `post:`"),
    "only_misspelt": ("post : _ > 0", "return a", "refused", "would be skipped"),
    "switched_off": ("post: False", "# crosshair: off", "refuted", ""),
    "yields": ("post: _ != 0", "yield 1 // a", "refused", "yields"),
    "identity": ("pre: a == 1\n    post: not _", "one = 1; return a is one", "refuted", ""),
    "rare_identity": ("post: not _", "five = 5; return a is five", UNSURE, "`is`"),
    "called_identity": ("post: not _", "return operator.is_(a, 5)", UNSURE, "is_"),
    "reflection": ("post: not _", "return a.__class__ is int", "refuted", ""),
    "pattern": ("post: _", "match a:\n        case int(): return False\n    return True", "refuted", ""),
    "gmpy": ("post: _", "return a not in [Q(7)]", "refuted", "gmpy(7)"),
    "fraction": ("post: _", "return Ratio(a, 2) != Fraction(1, 2)", "refuted", "fraction(1)"),
    "catches": ("post: _", "try: return Q(a) != 7\n    except TypeError: return True", UNSURE, "catches"),
    "premise_raises": ("pre: a < 0 or Q(a) > 5\n    post: _ < 0", "return a", UNSURE, "TypeError"),
    "always_raises": (
        "raises: ValueError\n    post: False",
        "raise ValueError",
        UNMET,
        "never put to a test",
    ),
    "claims_nothing": ("post: _.holds", "return VACUOUS", UNMET, "never put to a test"),
    "outside": ("post: _", "return os.urandom(8) != bytes(8)", UNSURE, "uses os"),
    "remembers": ("post: _", "calls.append(0); return len(calls) < 100", UNSURE, "from one call to the next"),
    "liar": ("post[]: _ > 0", "return a  # crosshair: specs_complete=True", "refuted", ""),
    "trusts": ("post: _ > 0", "return liar(a)", "refuted", ""),
}
OTHERS = '''
@negated
def decorated(a: int):
    """post: _ >= 0"""
    return abs(a)

def aliased(a: list[int], b: list[int]):
    """post[a, b]: _"""
    before = len(b)
    a.append(1)
    return len(b) == before

def updated(a: int, b: int, noise: int):
    """post: _ == b"""
    estimates = dict(enumerate((a, b)))
    estimates[0] += noise
    return next(iter(estimates.values()))

class Pair(NamedTuple):
    both: "Two"

def postponed(pair: "Pair"):
    """post: _ > 0"""
    return sum(pair.both)

def appends(a: list[int]):
    """post[]: True"""
    a.append(1)

class Holder:
    def method(self, a: int):
        """post: False"""

def renamed(a: int):
    """post: False"""

def renamed(a: int | None, b: bool):
    """Postcondition: prose like this is left alone.

    pre: a is not None or b is True
    post: _
    """
    return at_most(0, abs(a or 0))
'''


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    functions = [
        f'def {name}(a: int):\n    """\n    {contract}\n    """\n    {body}\n'
        for name, (contract, body, _, _) in FALSE.items()
    ]
    file = tmp_path_factory.mktemp("false") / "false.py"
    file.write_text("\n".join([HEADER, *functions, OTHERS]), encoding="utf-8")
    return {item.id: item for item in check(file=file, seconds=5)}


@pytest.mark.parametrize("name", FALSE)
def test_a_false_statement_is_not_confirmed(items, name):
    _, _, status, words = FALSE[name]
    assert (items[name].status, items[name].ok) == (status, False)
    assert words in items[name].detail


def test_no_function_with_a_postcondition_is_left_out(items):
    rest = {id.rstrip("0123456789"): item.status for id, item in items.items() if id not in FALSE}
    assert rest == {
        "decorated": "refuted",
        "updated": "refuted",
        "postponed": "refuted",
        "appends": "refuted",
        "aliased": UNSURE,
        "method": "refused",
        "renamed.line": "refused",
        "renamed": "confirmed over all paths",
    }
