"""What every verification layer reports, and how a user picks among its items."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from lsvee_checked.errors import UsageError
from lsvee_contracts.catalogue import CLAIMS

T = TypeVar("T")


@dataclass(frozen=True)
class Item:
    """One result. `ok` means that it passed; `status` says in a few words how.

    `claims` are the ids that it bears on, `detail` is for people, and `data` goes into the JSON.
    """

    id: str
    ok: bool
    status: str
    detail: str = ""
    claims: tuple[str, ...] = ()
    data: Mapping[str, Any] = field(default_factory=dict)
    out_of_budget: bool = False
    """Not `ok` only because time or examples ran out before there was an answer."""

    def __bool__(self) -> bool:
        """Be true only if `ok`, so that `assert all(results)` means what it says."""
        return self.ok

    def to_dict(self) -> dict[str, Any]:
        head = {"id": self.id, "ok": self.ok, "status": self.status, "detail": self.detail}
        return {**head, "claims": list(self.claims), **self.data}


def _id_and_claims(entry: Any) -> Iterable[str]:
    return entry.id, *entry.claims


def select(
    wanted: Sequence[str], candidates: Iterable[T], names: Callable[[T], Iterable[str]] = _id_and_claims
) -> list[T]:
    """Pick the candidates with a `wanted` name, or all if none is wanted. `thm3` picks `thm3.bias` too."""
    named = [(candidate, set(names(candidate))) for candidate in candidates]

    def matches(word: str, known: Iterable[str]) -> bool:
        return any(name == word or name.startswith(f"{word}.") for name in known)

    everything = sorted({name for _, known in named for name in known})
    for word in wanted:
        if not matches(word, everything):
            if word in CLAIMS:
                raise UsageError(
                    f"nothing here has the id {word!r}; `lsvee explain {word}` lists what checks it"
                )
            near = difflib.get_close_matches(word, everything, n=5, cutoff=0.4) or everything[:5]
            raise UsageError(f"nothing here has the id {word!r}; some that do exist: {', '.join(near)}")
    return [candidate for candidate, known in named if not wanted or any(matches(w, known) for w in wanted)]
