"""Shows a counterexample as text, as a LaTeX table, or as a command or test that replays it."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from lsvee_checked.core.call import Call
from lsvee_checked.core.events import Event, Judged
from lsvee_checked.runs.replay import shell_command
from lsvee_checked.verification.falsify.cases import SYMBOLS, Outcome, Request, decimal
from lsvee_checked.verification.falsify.products import one_for_each_pair
from lsvee_checked.verification.falsify.running import CaseRun
from lsvee_checked.verification.falsify.storage import Counterexample, save, to_document
from lsvee_contracts.exact import Q, Real

_MOST_ROWS = 12
_MATH = {
    **{c: f"\\{unicodedata.name(c).split()[-1].lower()}" for c in "αβγδζηθικμνξπρστυχψω"},
    **{c: f"{{}}_{i}" for i, c in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    "φ": r"\varphi",
    "ε": r"\varepsilon",
    "λ": r"\lambda",
    "Δ": r"\Delta",
    "√": r"\surd",
    "²": "{}^2",
    "≈": r"{\approx}",
    "≤": r"\le",
    "≥": r"\ge",
    "′": "{}'",
    "−": "-",
    "<": "<",
    ">": ">",
    "|": "|",
    "[": "[",
    "*": "{}^*",
    "\\": r"\backslash",
    "~": r"\sim",
    "…": r"\dots",
}
_LATEX = {
    **{c: f"\\{c}" for c in "#$%&_{}"},
    **{c: f"${math}$" for c, math in _MATH.items()},
    "^": r"\^{}",
    '"': "''",
    "`": r"\`{}",
    "-": "-{}",
    "V̂*": r"$\hat V^*$",
    "V^f": "$V^f$",
    "π_f": r"$\pi_f$",
    "ε_test": r"$\varepsilon_\mathrm{test}$",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))
_PIECES = re.compile("|".join([*(re.escape(word) for word in _LATEX if len(word) > 1), "."]), re.DOTALL)


class CaseTable(NamedTuple):
    title: str
    rows: list[list[str]]


def replay_command(found: Counterexample, file: str | os.PathLike[str]) -> str:
    name = os.fspath(file)
    words = ["lsvee", "replay", f"./{name}" if name.startswith("-") else name]
    for subroutine, reference in found.replace.items():
        words += ["--replace", f"{subroutine}={reference}"]
    for flag, code in ("--conjecture", found.conjecture), ("--algorithm", found.algorithm):
        words += [flag, code] if code else []
    return shell_command(*words)


def presented(
    found: Counterexample, run: CaseRun, tool: str, folder: str | os.PathLike[str] | None
) -> tuple[str, dict[str, Any]]:
    """Give the text and the JSON of a counterexample, and save it if there is a `folder`."""
    lines = [found.why, as_text(tables(run)), f"Found by: {tool}"]
    data: dict[str, Any] = {"counterexample": to_document(found)}
    if folder is not None:
        file = save(found, Path(folder))
        data.update(file=os.fspath(file), replay=replay_command(found, file))
        lines.append(f"Replay: {data['replay']}")
    return "\n".join(lines), data


def _both(value: Any) -> str:
    """Write a number as a decimal, and as a fraction too if that is short."""
    if isinstance(value, Q) and value.denominator > 1 and len(str(value)) < 16:
        return (
            f"{value} ≈ {float(value):.7g}" if {*"/≈"} & {*decimal(value)} else f"{value} = {decimal(value)}"
        )
    return decimal(value)


def tables(finished: CaseRun) -> list[CaseTable]:
    """Run the case again, and lay out its problem and the call in which a claim was violated."""
    case, failures = finished.record(), list[tuple[Judged, list[Any], list[Any]]]()
    run = CaseRun(case, finished.options, finished.subjects)
    compared: list[Any] = []
    run.comparisons.latest = compared

    def note(event: Event) -> None:
        run.listen(event)
        if isinstance(event, Judged):
            if event.verdict == "violated" and event.call:
                failures.append((event, run.draws_of(event.call), compared.copy()))
            compared.clear()

    run.session.listen(note, verdicts=True)
    run.perform()
    head, *lines = case.lines()
    shown = [CaseTable(head, [line.split(": ", 1) for line in lines])]
    for (call, claim, _, check), draws, comparisons in sorted(
        failures, key=lambda f: f[0].claim.id not in run.subjects
    )[:1]:
        assert call and check is not None
        shown += [_sample(run, request) for request in [*dict(draws)][-4:]]
        shown.append(_regressors(call))
        sides = {} if check.bound is None else {"left side": check.measured, "right side": check.bound}
        rows = [[name, _both(side)] for name, side in sides.items()]
        failed = [c for c in comparisons if "at_most(" in c[0] and not c[3]] or comparisons[-1:]
        for site, left, right, holds, variables in [c for c in failed if c[1] == check.measured][
            :1
        ] or failed[:1]:
            rows = [
                [f"{site.partition(': ')[2]} is {holds}"],
                ["left side", _both(left)],
                ["right side", _both(right)],
            ]
            for name in dict.fromkeys(re.findall(r"(?<![.\w])[A-Za-z_]\w*", site.partition(": ")[2])):
                if isinstance(value := variables.get(name), int | Q | Real):
                    known = (
                        name in ("f", "g") and isinstance(value, int) and 0 <= value < case.problem.shape.N
                    )
                    rows.append(
                        [name, call.context.regressors.names[variables[name]] if known else _both(value)]
                    )
        shown.append(CaseTable(f"{claim.id} fails", rows or [[check.witness]]))
    return shown


def _sample(run: CaseRun, request: Request) -> CaseTable:
    problem, counts = run.case.problem, run.adversary.drawn[request][-1]
    chances, f = run.adversary.chances(request._replace(n=0)), request.regressor

    def name(outcome: Outcome) -> str:
        if request.experiment in ("rollout", "episodes"):
            return f"return {decimal(outcome[-1])}"
        names = problem.observations, problem.actions, None, problem.observations
        return ", ".join(
            n[int(v)] if n else f"r = {decimal(v)}" for n, v in zip(names, outcome, strict=False)
        )

    totals: dict[str, tuple[int, Q]] = {}
    for outcome in {**chances, **counts}:
        count, chance = totals.get(name(outcome), (0, Q(0)))
        totals[name(outcome)] = count + counts.get(outcome, 0), chance + chances.get(outcome, 0)
    rows = [[o, f"{n:,}", f"{n / request.n:.7g}", decimal(p)] for o, (n, p) in totals.items()]
    title = f"Sample: {request.experiment}, n = {request.n:,}"
    title += f", after {', '.join(problem.actions[a] for a in request.path)}" if request.path else ""
    title += "" if f is None else f", policy of {problem.regressor_class().names[f]}"
    title += f", level {request.level + 1}" if request.experiment == "transitions" else ""
    return CaseTable(title, [["outcome", "count", "frequency", "probability"], *rows])


def _regressors(call: Call) -> CaseTable:
    truth, model, names = call.context.known, call.context.model, call.context.regressors.names
    estimates = (
        call.result if isinstance(call.result, Mapping) else getattr(call.result, "estimates", None) or {}
    )
    given = {name: getattr(call, name, None) for name in call.shows} if call.shows else call.arguments
    numbers = {SYMBOLS.get(n, n): v for n, v in given.items() if isinstance(v, int | Q | Real)}
    if isinstance(call.result, Q):
        numbers["result"] = call.result
    risks = ["TD risk", "above least"] if call.sound and "TD risk" in call.about(call.given.F[0]) else []
    rows = [["regressor", *risks, "estimate", "V^f", "V(π_f)", ""]]
    for f in one_for_each_pair(call.given.F, len(call.path or ()), truth.f_star)[: 3 * _MOST_ROWS]:
        value = truth.predicted(call.place.state or 0, [f])[f] if call.place else model.predicted_value(f)
        fate = (
            "returned"
            if f == call.regressor
            else "survives"
            if f in getattr(call, "kept", call.given).F
            else "eliminated"
        )
        estimate = _both(estimates[f]) if f in estimates else ""
        figures = [decimal(call.about(f)[name]) for name in risks]
        rows.append([names[f], *figures, estimate, decimal(value), decimal(model.policy_value(f)), fate])
    arguments = ", ".join(f"{name} = {decimal(value)}" for name, value in numbers.items())
    arguments = arguments.replace("= ≈", "≈ ")
    return CaseTable(
        f"Call {call.number}: {call.name}({arguments}), where V* = {decimal(model.optimal_value)}", rows
    )


def _cut(rows: list[list[str]]) -> list[list[str]]:
    return rows if len(rows) <= 2 * _MOST_ROWS + 4 else [*rows[:_MOST_ROWS], ["…"]]


def as_text(shown: list[CaseTable]) -> str:
    def lines() -> Iterator[str]:
        for title, rows in shown:
            yield title
            widths = [
                max((len(row[i]) for row in _cut(rows) if i < len(row) - 1), default=0) for i in range(7)
            ]
            yield from ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in _cut(rows))

    return "\n".join("".join(c if c.isprintable() else repr(c)[1:-1] for c in line) for line in lines())


def _escaped(piece: re.Match[str]) -> str:
    """Write a character in ASCII. One that LaTeX's own fonts lack is given by its code point."""
    if (text := piece[0]) in _LATEX or (text.isascii() and text.isprintable()):
        return _LATEX.get(text, text)
    letter, *marks = list(unicodedata.normalize("NFD", text))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(text):04X})"


def as_latex(shown: list[CaseTable]) -> str:
    """Write each table under its title. That needs no package, and a page may break between them."""

    def column(share: float) -> str:
        return rf"p{{\dimexpr{share:.3f}\linewidth-2\tabcolsep}}"

    def table(title: str, rows: list[list[str]]) -> Iterator[str]:
        # Each column gets a share of the line by its longest cell, and wraps.
        lengths = [
            min(60, 4 + max(map(len, column)))
            for column in zip_longest(*(row for row in rows if len(row) > 1), fillvalue="")
        ] or [60]
        columns = "".join(column(length / sum(lengths) - 0.001) for length in lengths)
        yield r"\par\noindent\begin{minipage}{\linewidth}\raggedright\small"
        yield _PIECES.sub(_escaped, title) + rf"\par\begin{{tabular}}{{{columns}}}\hline"
        for row in rows:
            cells = [rf"\raggedright {_PIECES.sub(_escaped, cell)}" for cell in row]
            if len(cells) == 1:
                cells = [rf"\multicolumn{{{len(lengths)}}}{{{column(0.99)}}}{{{cells[0]}}}"]
            yield " & ".join(cells) + r" \tabularnewline"
        yield r"\hline\end{tabular}\end{minipage}\par\medskip"

    return "\n".join(line for title, rows in shown for line in table(title, _cut(rows)))


def as_pytest(found: Counterexample, file: str | os.PathLike[str]) -> str:
    """Write a test that fails for as long as the case breaks a claim."""
    code = {"conjecture": found.conjecture, "replace": dict(found.replace), "algorithm": found.algorithm}
    arguments = "".join(f", {name}={value!r}" for name, value in code.items() if value)
    name = re.sub(r"\W", "_", found.claim, flags=re.ASCII)
    return f"""from contextlib import chdir
from pathlib import Path

from lsvee_checked.verification.falsify import replay

FOLDER = Path(__file__).parent  # where `lsvee replay` ran; change it if you save this file elsewhere


def test_{name}():
    with chdir(FOLDER):
        result = replay({os.fspath(file)!r}{arguments})
    assert result.ok, result.detail"""
