"""From an environment's rewards to the paper's, which lie in [0, 1] one by one and in total."""

from __future__ import annotations

from typing import NamedTuple

from lsvee_contracts.exact import ONE, ZERO, Q


class Units(NamedTuple):
    """Each of the H steps earns (r + `shift`) / `scale`, with r = 0 once the episode is over.

    Every episode thus gains the same H·shift, however soon it ends, and policies keep their order.
    """

    shift: Q
    scale: Q

    def convert(self, earned: Q, steps: int = 1) -> Q:
        """What `steps` steps earn together."""
        return (earned + steps * self.shift) / self.scale

    def restore(self, value: Q, steps: int) -> Q:
        """The value of `steps` steps, in the environment's own units."""
        return value * self.scale - steps * self.shift

    def __str__(self) -> str:
        shifted = f"(r {'+' if self.shift > 0 else '−'} {abs(self.shift)})" if self.shift else "r"
        divisor = self.scale if self.scale.denominator == 1 else f"({self.scale})"
        return shifted if self.scale == 1 else f"{shifted} / {divisor}"

    def title(self, name: str) -> str:
        """A problem's name, which says so if its values are not in the environment's units."""
        return name if self == UNCHANGED else f"{name} with rewards {self}"


UNCHANGED = Units(ZERO, ONE)
