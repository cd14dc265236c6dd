"""Cassandra's `.pomdp` format, read exactly, with errors that give the line."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, product
from typing import NamedTuple, TypeAlias

from lsvee_checked.environments.rounding import notify
from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_number, show
from lsvee_contracts.exact import ONE, ZERO, Q
from lsvee_contracts.sums import total

MAX_NAMES = 100_000
MAX_ENTRIES = 3_000_000

Law: TypeAlias = dict[int, Q]
"""Positive probabilities, by position."""

_Key: TypeAlias = tuple[int | None, ...]
"""Positions, with None for the wildcard."""

_SETS = ("states", "actions", "observations")
_KEYWORDS = ("discount", "values", *_SETS, "start", "start include", "start exclude", "T", "O", "R")
_AXES = {
    "T": ("actions", "states", "states"),
    "O": ("actions", "states", "observations"),
    "R": ("actions", "states", "states", "observations"),
}
_TOKEN = re.compile(r":|[^\s:]+")
_NEAR, _FAR = Q(1, 1000), Q(1, 20)


@dataclass(frozen=True)
class Pomdp:
    """`moves[a, s]` is the law of the next state t, and `emissions[a, t]` that of the observation.

    A file with no observations is an MDP, whose state is `observed`.
    """

    states: Sequence[str]
    actions: Sequence[str]
    start: Law
    moves: dict[tuple[int, int], Law]
    emissions: dict[tuple[int, int], Law]
    rules: dict[_Key, tuple[int, Q]]
    """Each value of R, with its place in the file: the last one that applies counts."""
    discount: Q
    costs: bool
    observed: bool

    def reward(self, a: int, s: int, t: int, o: int) -> Q:
        keys = product((a, None), (s, None), (t, None), (o, None))
        _, value = max((self.rules[key] for key in keys if key in self.rules), default=(0, ZERO))
        return -value if self.costs else value


class _Token(NamedTuple):
    text: str
    line: int


def _error(token: _Token, why: str) -> UsageError:
    return UsageError(f"line {token.line}: {why}")


def _statements(text: str) -> Iterator[tuple[_Token, list[_Token]]]:
    """Each keyword, and what follows its colon. Line breaks mean nothing, but for ending a comment."""
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    tokens = [_Token(word, n) for n, line in lines for word in _TOKEN.findall(line.partition("#")[0])]
    heads: list[tuple[_Token, int, int]] = []
    for i, (word, _) in enumerate(tokens):
        if (
            word != ":"
            or i == 0
            or (i > 1 and tokens[i - 2].text == ":" and heads and heads[-1][0].text in _AXES)
        ):
            continue  # the last is a colon after a position, which may have a keyword's name
        first = (
            i - 2
            if i > 1 and tokens[i - 2].text == "start" and tokens[i - 1].text.endswith("clude")
            else i - 1
        )
        head = _Token(" ".join(token.text for token in tokens[first:i]), tokens[first].line)
        if head.text not in _KEYWORDS:
            raise _error(head, f"{head.text!r:.40} is no keyword; they are {', '.join(_KEYWORDS)}")
        heads.append((head, first, i + 1))
    if tokens and (not heads or heads[0][1] > 0):
        raise _error(
            tokens[0],
            f"expected a keyword such as `states:`, not {tokens[0].text!r:.40}; a comment begins with #",
        )
    for (head, _, begin), end in zip(
        heads, [*(first for _, first, _ in heads[1:]), len(tokens)], strict=False
    ):
        yield head, tokens[begin:end]


def _is_whole(token: _Token) -> bool:
    return token.text.isascii() and token.text.isdigit() and len(token.text) < 20


def _number(token: _Token) -> Q:
    return read_number(token.text, f"line {token.line}")


def _signed(body: list[_Token]) -> list[_Token]:
    """Join each sign to its number: the format lets them stand apart."""
    joined: list[_Token] = []
    for token in body:
        sign = joined.pop().text if joined and joined[-1].text in ("+", "-") else ""
        joined.append(token._replace(text=sign + token.text) if sign else token)
    return joined


def _numbers(head: _Token, body: list[_Token], expected: int) -> list[Q]:
    numbers = list(map(_number, body))
    if len(numbers) != expected:
        needed = "1 number" if expected == 1 else f"{expected:,} numbers"
        raise _error(head, f"this {head.text} needs {needed}, not {len(numbers):,}")
    return numbers


def _law(body: list[_Token], numbers: list[Q]) -> Law:
    for token, p in zip(body, numbers, strict=True):
        if p < 0:
            raise _error(token, f"a probability cannot be negative, and this is {token.text}")
    return {i: p for i, p in enumerate(numbers) if p}


def _uniform(positions: Sequence[int]) -> Law:
    return dict.fromkeys(positions, Q(1, len(positions)))


def _rounding_explains(law: Law, gap: Q) -> bool:
    """Whether a row's sum may be `gap` from 1 only because its entries were cut to a few digits."""
    digits = next((d for d in range(9) if all((p * 10**d).denominator == 1 for p in law.values())), 9)
    return gap <= _NEAR or (digits >= 2 and gap <= _FAR and gap < Q(len(law), 2 * 10**digits))


class _Parser:
    def __init__(self) -> None:
        self.preamble: dict[str, _Token] = {}
        self.names: dict[str, dict[str, int]] = {}
        self.discount, self.costs = ONE, False
        self.start: Law = {}
        self.rows: dict[str, dict[_Key, Law]] = {"T": {}, "O": {}}
        self.set_at: dict[tuple[str, _Key], _Token] = {}
        self.rules: dict[_Key, tuple[int, Q]] = {}
        self.order, self.entries = count(1), 0
        self.rescaled: list[tuple[Q, str]] = []

    def read(self, head: _Token, body: list[_Token]) -> None:
        if not body:
            raise _error(head, f"nothing follows `{head.text}:`")
        keyword, words = head.text.split()[0], [token.text for token in body[:2]]
        if keyword in _AXES:
            return self.entry(head, body)
        if (first := self.preamble.setdefault(keyword, head)) is not head:
            raise _error(head, f"`{keyword}` was already given on line {first.line}")
        if keyword == "discount":
            (self.discount,) = _numbers(head, _signed(body), 1)
            if not 0 <= self.discount <= 1:
                raise _error(head, f"the discount must be between 0 and 1, not {show(self.discount)}")
        elif keyword == "values":
            if words not in (["reward"], ["cost"]):
                raise _error(head, f"values must be reward or cost, not {' '.join(words)!r:.40}")
            self.costs = words == ["cost"]
        elif keyword == "start":
            self.start = self.normalised(self.starting(head, body), head, "start")
        else:
            self.names[keyword] = self.listed(head, body)
        return None

    def listed(self, head: _Token, body: list[_Token]) -> dict[str, int]:
        counted = len(body) == 1 and _is_whole(body[0])
        if not 1 <= (size := int(body[0].text) if counted else len(body)) <= MAX_NAMES:
            raise _error(head, f"there must be from 1 to {MAX_NAMES:,} {head.text}, not {size:,}")
        if counted:
            return {str(i): i for i in range(size)}
        names: dict[str, int] = {}
        for i, token in enumerate(body):
            if names.setdefault(token.text, i) != i:
                raise _error(token, f"{token.text!r:.40} is repeated among the {head.text}")
            if token.text == "*" or (_is_whole(token) and int(token.text) != i):
                raise _error(token, f"{token.text!r} cannot be a name, since it would also be a position")
        return names

    def position(self, axis: str, token: _Token) -> int:
        names = self.names[axis]
        if token.text in names:
            return names[token.text]
        if _is_whole(token) and int(token.text) < len(names):
            return int(token.text)
        raise _error(token, f"{token.text!r:.40} is not among the {len(names):,} {axis}, which count from 0")

    def starting(self, head: _Token, body: list[_Token]) -> Law:
        states = self.names["states"]
        if head.text == "start":
            if [token.text for token in body] == ["uniform"]:
                return _uniform(range(len(states)))
            one_position = len(body) == 1 and _is_whole(body[0]) and int(body[0].text) < len(states)
            if not one_position and (body[0].text not in states or _is_whole(body[0])):
                values = _signed(body)
                return _law(values, _numbers(head, values, len(states)))
        named = {self.position("states", token) for token in body}
        chosen = [s for s in states.values() if (s in named) != (head.text == "start exclude")]
        if not chosen:
            raise _error(head, "no state is left to start in")
        return _uniform(chosen)

    def entry(self, head: _Token, body: list[_Token]) -> None:
        """`T: a : s : t p`, or fewer positions and then a row or a matrix; and likewise for O and R."""
        if head.text == "O" and "observations" not in self.names:
            raise _error(head, "`O:` needs `observations:`, which is missing")
        axes = [axis for axis in _AXES[head.text] if axis in self.names]
        given = 1 + sum(token.text == ":" for token in body)
        if not len(axes) - 2 <= given <= len(axes) or len(body) < 2 * given:
            form = " : ".join(axis[:-1] for axis in axes)
            raise _error(
                head,
                f"expected `{head.text}: {form} number`, or a row or a matrix",
            )
        positions, values = body[: 2 * given : 2], _signed(body[2 * given - 1 :])
        key = tuple(
            None if t.text == "*" else self.position(axis, t)
            for axis, t in zip(axes, positions, strict=False)
        )
        sizes = [len(self.names[axis]) for axis in axes]
        if head.text == "R":
            rest = sizes[given:]
            numbers = _numbers(head, values, math.prod(rest))
            for cell, value in zip(product(*map(range, rest)), numbers, strict=True):
                self.rules[(*key, *cell, None)[:4]] = next(self.order), value
        elif given == 3:
            p = _law(values, _numbers(head, values, 1)).get(0, ZERO)
            if key[2] is None:
                self.set_rows(head.text, key[:2], dict.fromkeys(range(sizes[2]), p) if p else {}, head)
            else:
                for row in self.touch(head.text, key[:2], 1, head):
                    row[key[2]] = p
        else:
            self.whole_rows(head, key, values, *sizes[1:])

    def whole_rows(self, head: _Token, key: _Key, values: list[_Token], height: int, width: int) -> None:
        kind, word, matrix = head.text, values[0].text if len(values) == 1 else None, len(key) == 1
        rows = (*key, None)[:2]
        if word == "uniform":
            self.set_rows(kind, rows, _uniform(range(width)), head)
        elif word == "reset" and kind == "T":
            self.set_rows(kind, rows, self.start or _uniform(range(width)), head)
        elif word == "identity" and matrix and height == width:
            for s in range(height):
                self.set_rows(kind, (key[0], s), {s: ONE}, head)
        else:
            numbers = _numbers(head, values, width * height if matrix else width)
            for s, at in enumerate(range(0, len(numbers), width)):
                law = _law(values[at : at + width], numbers[at : at + width])
                self.set_rows(kind, (key[0], s) if matrix else key, law, values[at])

    def set_rows(self, kind: str, key: _Key, law: Law, where: _Token) -> None:
        for row in self.touch(kind, key, len(law), where):
            row.clear()
            row.update(law)

    def touch(self, kind: str, key: _Key, entries: int, where: _Token) -> Iterator[Law]:
        """The rows that `key` stands for, in each of which so many `entries` are about to be set."""
        actions, states = (
            range(len(self.names[axis])) if i is None else [i]
            for axis, i in zip(_AXES[kind], key, strict=False)
        )
        self.entries += len(actions) * len(states) * (entries + 4)
        if self.entries > MAX_ENTRIES:
            raise _error(where, f"T and O pass the limit of {MAX_ENTRIES:,} entries")
        for row in product(actions, states):
            self.set_at[kind, row] = where
            yield self.rows[kind].setdefault(row, {})

    def normalised(self, law: Law, where: _Token, what: str) -> Law:
        law = {i: p for i, p in sorted(law.items()) if p}
        if (whole := total(law.values())) == 1:
            return law
        if not _rounding_explains(law, abs(whole - 1)):
            raise _error(where, f"{what} sums to {float(min(whole, Q(10) ** 300)):.12g}, not 1")
        self.rescaled.append((abs(whole - 1), f"line {where.line}"))
        return {i: p / whole for i, p in law.items()}

    def checked(self, kind: str) -> dict[tuple[int, int], Law]:
        rows: dict[tuple[int, int], Law] = {}
        for (action, a), (state, s) in product(self.names["actions"].items(), self.names["states"].items()):
            what = f"{kind} for action {action!r} and state {state!r}"
            if (a, s) not in self.rows[kind]:
                raise UsageError(f"no line gives {what}")
            rows[a, s] = self.normalised(self.rows[kind][a, s], self.set_at[kind, (a, s)], what)
        return rows


def parse(text: str) -> Pomdp:
    parser, statements = _Parser(), list(_statements(text))
    for keyword in ("states", "actions"):
        if all(head.text != keyword for head, _ in statements):
            raise UsageError(f"`{keyword}:` is missing")
    # Wherever they stand, the names come first, and then `start`, to which `reset` refers.
    for head, body in sorted(statements, key=lambda s: (s[0].text in _AXES, s[0].text.startswith("start"))):
        parser.read(head, body)
    moves, observed = parser.checked("T"), "observations" not in parser.names
    emissions = {row: {row[1]: ONE} for row in moves} if observed else parser.checked("O")
    if parser.rescaled:
        gaps, lines = zip(*parser.rescaled, strict=True)
        notify("rows within {} of summing to 1 were rescaled", max(gaps), list(dict.fromkeys(lines)))
    states, actions = list(parser.names["states"]), list(parser.names["actions"])
    start = parser.start or _uniform(range(len(states)))
    return Pomdp(
        states, actions, start, moves, emissions, parser.rules, parser.discount, parser.costs, observed
    )
