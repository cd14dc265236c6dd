"""Every path through a harness or a call, by CrossHair and then by z3. See docs/symbolic.md."""

from importlib import import_module
from typing import Any

__all__ = ["Ratio", "check"]


def __getattr__(name: str) -> Any:
    """Import at first use, since `Ratio` loads CrossHair."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'ratio' if name == 'Ratio' else 'checking'}"), name)
