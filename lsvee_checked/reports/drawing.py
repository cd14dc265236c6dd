"""A problem's states, moves and Q*: as a picture, and as a table for a terminal."""

from __future__ import annotations

from collections import Counter
from html import escape

from lsvee_checked.errors import UsageError
from lsvee_checked.reports.text import clip, printable
from lsvee_contracts.exact import Q
from lsvee_contracts.model import Move, Problem
from lsvee_contracts.truth import Truth

MOST_STATES, MOST_ACTIONS, MOST_OBSERVATIONS = 40, 6, 200
LINE, COLUMN, NAME, GAP = 18, 78, 130, 70
"""In pixels: a line, an action's column, the column of names, and the room for arrows."""
COLOURS = "#0072b2", "#c45500", "#007a5a", "#a8508a", "#6b5b00", "#555555"


def _truth(problem: Problem) -> Truth:
    sizes = len(problem.states), len(problem.actions), sum(len(s.emissions) for s in problem.states)
    if sizes[0] > MOST_STATES or sizes[1] > MOST_ACTIONS or sizes[2] > MOST_OBSERVATIONS:
        raise UsageError(
            "too large to draw: it has {:,} states, {:,} actions and {:,} observations, ".format(*sizes)
            + f"and the limits are {MOST_STATES}, {MOST_ACTIONS} and {MOST_OBSERVATIONS}"
        )
    return Truth(problem)


def _short(number: Q) -> str:
    return f"{float(number):.4g}"


def _targets(problem: Problem, move: Move) -> str:
    return " or ".join(problem.states[s].name + ("" if p == 1 else f" ({_short(p)})") for s, p in move)


def as_table(problem: Problem) -> tuple[list[str], list[list[str]]]:
    """Give headers and rows: a row for each observation, and one for each state's moves."""
    truth, rows = _truth(problem), []
    for s, state in enumerate(problem.states):
        labels = [f"{state.level + 1}", state.name, _short(truth.v_star[s])]
        for e, values in zip(state.emissions, truth.q_star[s], strict=True):
            rows.append(
                [*labels, problem.observations[e.observation], _short(e.probability), *map(_short, values)]
            )
            labels = [""] * 3
        if state.moves:
            rows.append([*labels, "", "", *(f"→ {_targets(problem, move)}" for move in state.moves)])
    return ["level", "state", "V*", "observation", "chance", *(f"Q*(x, {a})" for a in problem.actions)], rows


def as_svg(problem: Problem) -> str:
    """Draw a column of cards for each level. A move is an arrow in its action's colour, dashed if random."""
    truth, K = _truth(problem), len(problem.actions)
    width, used, corners, parts = NAME + (K + 1) * COLUMN, Counter[int](), [], []
    heights = [LINE * (len(state.emissions) + 2) + 10 for state in problem.states]
    for state, height in zip(problem.states, heights, strict=True):
        corners.append((10 + state.level * (width + GAP), 36 + used[state.level]))
        used[state.level] += height + 16

    def write(x: int, y: int, words: str, most: int, style: str = "") -> None:
        whole = printable(words)
        parts.append(
            f'<text x="{x}" y="{y}" {style}><title>{escape(whole)}</title>{escape(clip(whole, most))}</text>'
        )

    bold, start = 'font-weight="bold"', dict(problem.start)
    write(10, 22, f"{problem.name}: Q*(x, a), best in bold", 50, bold)
    for s, (state, (x, y)) in enumerate(zip(problem.states, corners, strict=True)):
        card = f'x="{x}" y="{y}" width="{width}" height="{heights[s]}"'
        parts.append(f'<rect {card} rx="6" fill="#f4f6f8" stroke="#889"/>')
        write(x + 8, y + LINE, state.name, 16, bold)
        begins = f", start {_short(start[s])}" if len(start) > 1 and s in start else ""
        write(x + NAME, y + LINE, f"V* = {_short(truth.v_star[s])}{begins}", 30)
        write(x + NAME, y + 2 * LINE, "chance", 10)
        for a, action in enumerate(problem.actions):
            write(x + NAME + (a + 1) * COLUMN, y + 2 * LINE, action, 10, f'{bold} fill="{COLOURS[a]}"')
        for i, (e, values) in enumerate(zip(state.emissions, truth.q_star[s], strict=True), 3):
            write(x + 8, y + i * LINE, problem.observations[e.observation], 16)
            write(x + NAME, y + i * LINE, _short(e.probability), 10)
            for a, value in enumerate(values):
                style = bold if value == max(values) else ""
                write(x + NAME + (a + 1) * COLUMN, y + i * LINE, _short(value), 10, style)
        for a, move in enumerate(state.moves):
            for target, p in move:
                y0, (x1, y1) = y + 12 + 8 * a, corners[target]
                curve = f"M{x + width} {y0}C{x1 - 30} {y0} {x1 - 50} {y1 + 12 + 8 * a} {x1} {y1 + 12 + 8 * a}"
                hint = escape(printable(f"{problem.actions[a]}: {_targets(problem, move)}"))
                parts.append(
                    f'<path d="{curve}m-7 -4l7 4l-7 4" fill="none" stroke="{COLOURS[a]}" stroke-width="1.5" '
                    f'stroke-dasharray="{"none" if p == 1 else "5 2"}"><title>{hint}</title></path>'
                )
    right, bottom = max(380, len(used) * (width + GAP) - GAP + 20), 36 + max(used.values())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right}" height="{bottom}" font-family="monospace" '
        f'viewBox="0 0 {right} {bottom}" font-size="12"><rect width="100%" height="100%" fill="white"/>'
        f"{''.join(parts)}</svg>"
    )


def in_notebook(problem: Problem) -> dict[str, str]:
    try:
        return {"image/svg+xml": as_svg(problem)}
    except UsageError as error:
        return {"text/plain": f"{problem!r} is {error}"}
