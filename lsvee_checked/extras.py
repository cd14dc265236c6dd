"""What to say when an optional library is missing."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from lsvee_checked.errors import UsageError

_PACKAGES = {"bsuite": "bsuite gymnasium", "dask": "distributed", "plots": "matplotlib"}


def how_to_install(extra: str) -> str:
    return f"pip install {_PACKAGES.get(extra, extra)}, or install lsvee-checked with the extra [{extra}]"


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around the import of an optional library."""
    try:
        yield
    except ImportError as error:
        raise UsageError(f"{error}: {how_to_install(extra)}") from None
