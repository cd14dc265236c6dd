"""Lays the search tree out on a grid: a column for each level, and a card for each path the search entered.

A path where the search only tested for agreement is a line on its parent's card. When there is too much to
draw, false claims come first, then eliminations, then whatever the run reached first.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from lsvee_checked.environments.task import Task
from lsvee_checked.reports.html.paths import Node, PathTree
from lsvee_checked.runs.result import Finding, Result
from lsvee_contracts.assumptions import deterministic
from lsvee_contracts.protocol import Path
from lsvee_contracts.truth import Truth

MAX_LEVELS = 20
FOLDED_LEVELS = 8
"""A tree too deep to draw whole shows this many levels, or more if more are notable."""
MAX_CARDS = 240
MAX_STOPS = 5

Interest: TypeAlias = Callable[[Node], tuple[bool, bool, int]]


class Place(NamedTuple):
    """A path by name: its last action, and its hidden state where that is known."""

    node: Node
    action: str
    state: str | None


class Card(NamedTuple):
    """`column` counts drawn levels. `findings` go by their numbers on the page."""

    place: Place
    column: int
    row: int
    parent_row: int
    stops: list[Place]
    undrawn_children: int
    findings: Mapping[int, Finding]


class Level(NamedTuple):
    """A drawn level, after `folded` levels that are not drawn."""

    depth: int
    folded: int


class Diagram(NamedTuple):
    """`entered` paths deserve a card. `uncounted` calls were at paths that the tree had no room for."""

    levels: list[Level]
    cards: list[Card]
    entered: int
    uncounted: int


def draw_tree(tree: PathTree, task: Task, result: Result, truth: Truth | None) -> Diagram:
    findings: dict[Node, dict[int, Finding]] = {}
    for number, finding in enumerate(result.findings, 1):
        if finding.path is not None and (node := tree.reach(tuple(map(task.actions.index, finding.path)))):
            findings.setdefault(node, {})[number] = finding

    def is_entered(node: Node) -> bool:
        return bool(node.children or node.worked or node in findings)

    def interest(node: Node) -> tuple[bool, bool, int]:
        here = findings.get(node, {}).values()
        return any(finding.verdict == "violated" for finding in here), bool(here), node.removed

    root = tree.nodes[0]
    model = task.model if truth and deterministic(truth).holds else None

    def place(node: Node, path: Path) -> Place:
        state = model.states[model.state_at(path)].name if model else None
        return Place(node, task.actions[node.action], state)

    entered = [root, *filter(is_entered, tree.nodes[1:])]
    columns = {depth: column for column, depth in enumerate(_choose_depths(entered, interest))}
    above = _choose_cards(entered, columns, interest)
    cards: list[Card] = []
    rows: dict[Node | None, int] = {None: 0}
    row, previous = 0, None
    for path, node in sorted((node.path, node) for node in above):
        rows[node] = row = row + (above[node] is not previous)
        previous = node
        leaves = [child for _, child in sorted(node.children.items()) if not is_entered(child)]
        stops = [place(leaf, (*path, leaf.action)) for leaf in leaves[:MAX_STOPS]]
        undrawn = len(node.children) - len(stops) - sum(child in above for child in node.children.values())
        column, parent_row = columns[node.depth], rows[above[node]]
        cards.append(Card(place(node, path), column, row, parent_row, stops, undrawn, findings.get(node, {})))
    levels = [
        Level(depth, depth - before - 1) for before, depth in zip([-1, *columns], columns, strict=False)
    ]
    return Diagram(levels, cards, len(entered), tree.uncounted)


def _choose_depths(entered: Sequence[Node], interest: Interest) -> list[int]:
    """Both ends, then the levels where most happened, then those where the tree branches."""
    widths = Counter(node.depth for node in entered)
    best = dict.fromkeys(range(len(widths)), (False, False, 0))
    for node in entered:
        best[node.depth] = max(best[node.depth], interest(node))
    if len(best) <= MAX_LEVELS:
        return list(best)
    ranks = {
        depth: (depth in (0, len(best) - 1), *most, widths[depth + 1] > widths[depth])
        for depth, most in best.items()
    }
    room = min(MAX_LEVELS, max(FOLDED_LEVELS, sum(map(any, ranks.values()))))
    return sorted(sorted(ranks, key=ranks.__getitem__, reverse=True)[:room])


def _choose_cards(
    entered: Sequence[Node], columns: Mapping[int, int], interest: Interest
) -> dict[Node, Node | None]:
    """The nodes to draw, each with its nearest ancestor on a drawn level, which is drawn too."""
    above: dict[Node, Node | None] = {}
    for node in entered:
        parent = node.parent
        above[node] = parent if parent is None or parent.depth in columns else above[parent]
    chosen: dict[Node, Node | None] = {}
    for wanted in sorted((node for node in entered if node.depth in columns), key=interest, reverse=True):
        chain: dict[Node, Node | None] = {}
        link: Node | None = wanted
        while link is not None and link not in chosen:
            chain[link] = above[link]
            link = above[link]
        if len(chosen) + len(chain) <= MAX_CARDS:
            chosen |= chain
    return chosen
