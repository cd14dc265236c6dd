"""One call that has ended, as tables for a terminal and for Jupyter."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from html import escape
from typing import Any, NamedTuple

from lsvee_checked.core.call import Call
from lsvee_checked.core.events import Sample
from lsvee_checked.core.scoreboard import Tally
from lsvee_checked.runs.naming import Names, fields, first, listed
from lsvee_checked.runs.readable import readable
from lsvee_contracts.problem_text import printable

MOST_ROWS = 16
_COLUMNS = {
    "observe": ("observation",),
    "explore": ("observation", "action", "reward"),
    "transitions": ("observation", "action", "reward", "next"),
}


class TextTable(NamedTuple):
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]

    def _cells(self) -> list[list[str]]:
        return [list(map(printable, row)) for row in ([self.title], self.headers, *self.rows)]

    def __str__(self) -> str:
        (title,), *rows = self._cells()
        widths = [max(map(len, column)) for column in zip(*filter(None, rows), strict=True)]
        lines = ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows if row)
        return "\n".join([title, *lines])

    def html(self) -> str:
        (title,), headers, *rows = self._cells()

        def line(tag: str, row: list[str]) -> str:
            cells = (f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in row)
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(line("td", row) for row in rows)
        return f"<p><b>{escape(title)}</b></p><table><thead>{line('th', headers)}</thead>{body}</table>"


class Step:
    """A call that has ended. `claims` has the verdicts in it, and the rest go by position, as in a claim."""

    def __init__(self, call: Call, names: Names, claims: Mapping[str, Tally], ending: str = "") -> None:
        self._call, self._names, self._ending = call, names, ending
        self.number, self.name, self.samples, self.claims = call.number, call.name, call.samples, claims

    arguments = property(lambda self: readable(self._call.arguments, self._names))
    result = property(lambda self: readable(self._call.result, self._names))

    @cached_property
    def regressors(self) -> dict[str, dict[str, Any]]:
        """By name, what the call found out about some that it kept, some that it did not, and f*."""
        call, truth = self._call, self._call.context.truth
        if not call.sound:
            return {}
        f_star, trace = call.f_star if truth else None, call.trace()
        gone = [f for f, _ in trace.eliminated] or (
            f for f in first(call.given.F, 4096) if f not in call.kept
        )
        rows = {}
        star = [f_star] if f_star is not None and f_star in call.given else []
        for f in sorted({*first(call.kept.F), *first(gone), *star}):
            fate = {} if trace.survivors is None else {"fate": "kept" if f in call.kept else "eliminated"}
            rows[self._names.regressors[f]] = readable({**call.about(f), **fate}, self._names)
        return rows if any(rows.values()) else {}

    def tables(self) -> Iterator[TextTable]:
        call, write = self._call, self._names.write
        place = "" if call.path is None else f" at {write(call.path, 'path')}"
        if (model := self._names.task.model) and model.deterministic and call.place and call.path is not None:
            place += f", in {model.describe(model.state_at(call.path))}"
        within = f", within call {call.parent.number} ({call.parent.name})" if call.parent else ""
        yield TextTable(f"Call {self.number}: {self.name}{place}{within}", (), ())
        yield TextTable(
            "Arguments", (), [row for k, v in call.arguments.items() for row in self._rows(k, v, k)]
        )
        yield from map(self._sample, self.samples[:3])
        if len(self.samples) > 3:
            yield TextTable(f"… and {len(self.samples) - 3:,} more samples", (), ())
        label = "f" if call.regressor is not None else ""
        yield TextTable(
            "Result", (), [(self._ending,)] if self._ending else self._rows("returned", call.result, label)
        )
        if found := self.regressors:
            columns = list(dict.fromkeys(column for row in found.values() for column in row))
            rows = [[name, *(self._cell(row.get(c, "")) for c in columns)] for name, row in found.items()]
            some = f": {len(rows)} of {call.given.size:,}" if len(rows) < call.given.size else ""
            yield TextTable(f"Regressors{some}", ["regressor", *columns], rows)
        if self.claims:
            headers = "claim", "verdict", "at its closest", "bound used"
            yield TextTable("Claims", headers, [self._claim(*item) for item in self.claims.items()])

    def _cell(self, value: Any) -> str:
        return value if isinstance(value, str) else self._names.write(value)

    def _rows(self, title: str, value: Any, label: str) -> list[tuple[str, str]]:
        """Give a record a row for each part. A dict with an entry for each of F goes by regressor."""
        given, raw = self._call.given, value
        with suppress(AttributeError, LookupError, TypeError, ValueError):  # a replacement may give anything
            value = self._names.shown(label, raw, self._names.regressors)
        if value is not raw and isinstance(value, dict):
            rows = [(f"{title}, {key}", self._cell(part)) for key, part in first(value.items())]
            return [*rows, (f"{title}, …", "")] if len(rows) < len(value) else rows or [(title, "none")]
        if value is not raw:
            return [(title, self._cell(value))]
        if type(value) is dict and "F" in self._call.arguments and len(value) == given.size:
            label = "estimates" if all(f in given for f in value) else label
        parts = {f"{title}.{k}".removeprefix("returned."): (k, part) for k, part in fields(value).items()}
        if type(value) in (list, tuple) and value and (isinstance(value[0], Mapping) or fields(value[0])):
            parts = {f"{title}[{i}]": ("", item) for i, item in enumerate(value)} if len(value) <= 4 else {}
        rows = [row for name, (k, part) in parts.items() for row in self._rows(name, part, k)]
        return rows or [(title, self._names.write(value, label))]

    def _sample(self, sample: Sample) -> TextTable:
        names, write, actions = self._names, self._names.write, self._names.task.actions
        title = f"Sample: {sample.kind}, {sample.n:,} episode{'' if sample.n == 1 else 's'}"
        title += "" if sample.regressor is None else f" of {write(sample.regressor, 'f')}"
        title += "" if sample.level is None else f", at level {sample.level + 1}"
        title += f", after {write(sample.path, 'path')}" if sample.path else ""
        if sample.kind == "rollout":
            return TextTable(title, (), [("mean return", write((sample.total or 0) / sample.n))])

        def cells(*outcome: Any) -> list[str]:
            writers: tuple[Any, ...] = names.observation, actions.__getitem__, write, names.observation
            return [writer(part) for writer, part in zip(writers, outcome, strict=False)]

        parts = sample.counts.values() if sample.kind == "play" else [sample.counts]
        counts = [item for part in parts for item in part.items()]
        rows = []
        for outcome, n in first(counts, MOST_ROWS):
            if sample.kind in _COLUMNS:
                row = cells(outcome) if sample.kind == "observe" else cells(*outcome)
            else:
                row = [listed(outcome, lambda step: f"({', '.join(cells(*step))})")]
            rows.append([*row, f"{n:,}", f"{n / sample.n:.8g}"])
        title += f"; {len(rows)} of {len(counts):,} outcomes" if len(rows) < len(counts) else ""
        return TextTable(title, [*_COLUMNS.get(sample.kind, ["episode"]), "count", "share"], rows)

    def _claim(self, id: str, tally: Tally) -> list[str]:
        counts = {"held": tally.held - tally.vacuous}
        counts |= {word: getattr(tally, word) for word in ("vacuous", "excused", "violated", "unchecked")}
        verdict = ", ".join(f"{word} ×{n:,}" if n > 1 else word for word, n in counts.items() if n)
        check, write = tally.closest, self._names.write
        sides = "" if check is None or check.holds else check.witness
        if check is not None and check.measured is not None:
            sides = f"{write(check.measured)} {check.relation} {write(check.bound)}"
            sides = sides if check.holds else f"needs {sides}"
        return [id, verdict, sides, "" if tally.share is None else f"{max(0, tally.share):.1%}"]

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self.tables()))

    def _repr_html_(self) -> str:
        """The classes keep MathJax from typesetting dollar signs in names."""
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(t.html() for t in self.tables())}</div>'
