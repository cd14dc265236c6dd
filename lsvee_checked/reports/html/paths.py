"""What happened at each path of a run, summed over the calls made there."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from lsvee_checked.core.events import Trace
from lsvee_contracts.protocol import Path

MAX_PATHS = 20_000


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """One path. `calls` go by subroutine, or by their answer if they tested for agreement."""

    parent: Node | None = None
    action: int = 0
    depth: int = 0
    children: dict[int, Node] = field(default_factory=dict)
    calls: Counter[str | bool] = field(default_factory=Counter)
    removed: int = 0
    failed: int = 0

    @property
    def worked(self) -> bool:
        """Whether any call here was more than a test."""
        return any(isinstance(kind, str) for kind in self.calls)

    @property
    def path(self) -> Path:
        node, actions = self, []
        while node.parent is not None:
            actions.append(node.action)
            node = node.parent
        return tuple(reversed(actions))


class PathTree:
    """The first `MAX_PATHS` paths in `nodes`, parents first. Calls at any other path are `uncounted`."""

    def __init__(self) -> None:
        self.nodes = [Node()]
        self.uncounted = 0

    def add(self, call: Trace, removed: int) -> None:
        if call.path is None:
            return
        if (node := self.reach(call.path, grow=len(self.nodes) < MAX_PATHS)) is None:
            self.uncounted += 1
            return
        node.calls[call.subroutine if call.agreed is None else bool(call.agreed)] += 1
        node.failed += bool(call.failed)
        node.removed += removed

    def reach(self, path: Path, grow: bool = True) -> Node | None:
        """Find the node of `path`. A new one is made only if the tree may `grow`."""
        node = self.nodes[0]
        for action in path:
            if action not in node.children:
                if not grow:
                    return None
                node.children[action] = Node(node, action, node.depth + 1)
                self.nodes.append(node.children[action])
            node = node.children[action]
        return node
