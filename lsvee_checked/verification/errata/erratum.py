"""What an erratum is, and when it counts as reproduced."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lsvee_checked.errors import UsageError
from lsvee_checked.numerals import read_whole
from lsvee_checked.runs.result import Violation
from lsvee_checked.verification.items import Item

MAX_SIZES = 8


class Assessment(NamedTuple):
    """Whether one version of a statement `holds` on a case, and the `figures` that decide it."""

    holds: bool
    figures: str


class ErratumCase(NamedTuple):
    """One `setting`, with the statement as `printed` and as `repaired`."""

    setting: str
    printed: Assessment
    repaired: Assessment

    @property
    def status(self) -> str:
        if self.printed.holds:
            return "not reproduced"
        return "reproduced, repaired" if self.repaired.holds else "repair fails"


@dataclass(frozen=True)
class Erratum:
    """A `defect` at `source` in the paper's appendix. `case(1)` is its smallest case.

    A false "statement" is one that the paper asserts; a false "step" leads to a true conclusion.
    """

    id: str
    source: str
    kind: Literal["statement", "step"]
    defect: str
    repair: str
    claims: tuple[str, ...]
    case: Callable[[int], ErratumCase]

    @property
    def scope(self) -> str:
        return f"in {self.source}, {self.defect}. Repair: {self.repair}."


def check_erratum(erratum: Erratum, sizes: int = 3) -> Item:
    """Compute the `sizes` smallest cases. The item is `ok` if each fails as printed and holds repaired."""
    if read_whole(sizes, "sizes", 1) > MAX_SIZES:
        raise UsageError(f"sizes must be at most {MAX_SIZES}, not {sizes}")
    try:
        cases = [erratum.case(size) for size in range(1, sizes + 1)]
    except Violation as error:
        return Item(erratum.id, False, "could not be computed", str(error), erratum.claims)
    wrong = [case for case in cases if case.printed.holds or not case.repaired.holds]
    shown = (wrong or cases)[0]
    data = {
        **{field: getattr(erratum, field) for field in ("source", "kind", "defect", "repair")},
        "cases": [
            {"setting": setting, "printed": printed._asdict(), "repaired": repaired._asdict()}
            for setting, printed, repaired in cases
        ],
    }
    lines = [
        f"{erratum.source}: {erratum.defect}",
        f"  case        {shown.setting}",
        f"  as printed  {shown.printed.figures}",
        f"  repair      {erratum.repair}",
        f"  repaired    {shown.repaired.figures}",
    ]
    return Item(erratum.id, not wrong, shown.status, "\n".join(lines), erratum.claims, data)
