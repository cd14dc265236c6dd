"""What happened at each path of a run, summed over the calls made there."""

from __future__ import annotations

from dataclasses import dataclass, field

from lsvee_checked.core.events import Trace
from lsvee_contracts.protocol import Path

MAX_PATHS = 20_000


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """One path. `removed` counts regressors; the other figures count calls."""

    parent: Node | None = None
    action: int = 0
    depth: int = 0
    children: dict[int, Node] = field(default_factory=dict)
    trained: int = 0
    removed: int = 0
    agreed: int = 0
    disagreed: int = 0
    failed: int = 0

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

    def add(self, call: Trace) -> None:
        if call.path is None or not (call.failed or call.subroutine in ("td_elim", "consensus")):
            return
        node = self.reach(call.path) if len(self.nodes) < MAX_PATHS else self._find(call.path)
        if node is None:
            self.uncounted += 1
            return
        node.failed += bool(call.failed)
        node.agreed += call.agreed is True
        node.disagreed += call.agreed is False
        if call.subroutine == "td_elim":
            node.trained += 1
            if call.survivors is not None:
                node.removed += max(0, call.regressors - call.survivors)

    def reach(self, path: Path) -> Node:
        """The node of `path`, made if it is new."""
        node = self.nodes[0]
        for action in path:
            if action not in node.children:
                node.children[action] = Node(node, action, node.depth + 1)
                self.nodes.append(node.children[action])
            node = node.children[action]
        return node

    def _find(self, path: Path) -> Node | None:
        node = self.nodes[0]
        for action in path:
            if action not in node.children:
                return None
            node = node.children[action]
        return node
