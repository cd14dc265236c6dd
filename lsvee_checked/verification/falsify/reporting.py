"""From searches to one result for each property."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from lsvee_checked.core.algorithm import WHOLE_RUN
from lsvee_checked.reports.text import share
from lsvee_checked.verification.falsify.catalogue import Property
from lsvee_checked.verification.falsify.describe import presented
from lsvee_checked.verification.falsify.search import Example, Search
from lsvee_checked.verification.falsify.storage import Counterexample
from lsvee_checked.verification.items import Item

_MOST_FAILED_EVENTS = 0.1
"""The share of typical samples that may miss a good event, as rounding their counts can cause."""
_TOOLS = {
    "hypothesis": "a random example of the Hypothesis strategy",
    "climb": "the climb towards a bound",
    "comparisons": "the climb, steered by the claim's comparisons",
    "decisions": "the climb, steered by the algorithm's comparisons",
}


@dataclass
class Report:
    folder: str | os.PathLike[str] | None
    refuted: dict[str, str] = field(default_factory=dict)
    """For each claim, the id of the result that holds its counterexample."""

    def items(
        self,
        rows: Sequence[Property],
        search: Search,
        found: list[tuple[Counterexample, Example]],
        uncalled: Sequence[str],
    ) -> Iterator[Item]:
        """Make an item for each of the `rows`, which are the properties that the search was for.

        Counterexamples to claims that have no row here go in the first row that is refuted, or the first.
        """
        subjects = search.subjects
        host = next((subject for subject in subjects if subject in search.found), subjects[0])
        shown = {subject: [one for one in found if one[0].claim == subject] for subject in subjects}
        shown[host] += [one for one in found if one[0].claim not in subjects]
        for row in rows:
            for one, _ in shown[row.subject]:
                self.refuted.setdefault(one.claim, row.id)
        # Every algorithm has the claims of a whole run, and one that gives no certificate never meets them.
        idle = [c.id for c in WHOLE_RUN if not search.tallies[c.id].statuses and not shown.get(c.id)]
        for row in [row for row in rows if row.subject not in idle] or rows:
            subject, tally = row.subject, search.tallies[row.subject]
            counts = {
                "tool": shown[subject][0][1].tool if shown[subject] else "hypothesis",
                "examples": search.examples,
                "premises_met": tally.statuses["met"],
                "vacuous": tally.statuses["vacuous"],
                "excused": tally.statuses["excused"],
                "closest": tally.closest,
            }
            if shown[subject]:
                item = self._refuted(subject, shown[subject], search)
            else:
                item = unrefuted(subject, search, uncalled, self.refuted)
            yield replace(item, id=row.id, claims=row.claims, data={**counts, **item.data})

    def _refuted(self, subject: str, found: list[tuple[Counterexample, Example]], search: Search) -> Item:
        (text, data), *others = (
            presented(one, example.verdict.run, _TOOLS.get(example.tool, example.tool), self.folder)
            for one, example in found
        )
        lines = [text, *(f"Also: {other}" for other, _ in others)]
        data["also"] = [other for _, other in others]
        if any(search.is_pseudocode(one.claim) for one, _ in found):
            lost = data["theorems_lost"] = [
                claim for claim in search.found if not search.is_pseudocode(claim)
            ]
            lines.append(
                f"The search of these calls went on as with --theorems-only, and broke {', '.join(lost)}."
                if lost
                else "The search of these calls went on as with --theorems-only, and broke no theorem."
            )
        status = (
            "counterexample" if found[0][0].claim == subject else f"counterexample to {found[0][0].claim}"
        )
        return Item(subject, False, status, "\n".join(lines), data=data)


def unrefuted(subject: str, search: Search, uncalled: Sequence[str], refuted: Mapping[str, str]) -> Item:
    tally, examples = search.tallies[subject], search.examples
    met, vacuous, excused = (tally.statuses[status] for status in ("met", "vacuous", "excused"))
    detail = f"{met} met the premises"
    if tally.closest is not None:
        detail += f"; closest {share(tally.closest)} of the bound"
    if others := [f"{count} {word}" for count, word in ((vacuous, "vacuous"), (excused, "excused")) if count]:
        detail += f"; {', '.join(others)}"

    detail += search.solver
    for note, count in search.notes.most_common(3):
        detail += f"; in {count}, {note}"

    def inconclusive(reason: str, out_of_budget: bool = False) -> Item:
        return Item(subject, False, "inconclusive", f"{reason}\n{detail}", out_of_budget=out_of_budget)

    if search.is_pseudocode(subject) and search.theorems_only and search.found:
        first = next(filter(search.is_pseudocode, search.found))
        return inconclusive(f"the pseudocode went unchecked once {first} broke; see {refuted[first]}")
    if tally.blockers:
        first = tally.blockers.most_common(1)[0][0]
        return inconclusive(
            f"{tally.blockers.total()} of {examples} examples ended early at a violation, most often of "
            f"{first}; see {refuted[first]}"
        )
    if search.too_long:
        return inconclusive(f"{search.too_long} of {examples} examples were too long to finish", True)
    if uncalled:
        reason = f"none of {examples} examples called your {' or '.join(uncalled)}, so it was not tested"
        return Item(subject, False, "never called", f"{reason}\n{detail}")
    if excused and search.failed_events.total() > max(2, _MOST_FAILED_EVENTS * search.typical):
        return inconclusive(
            f"a good event or its δ, most often {search.failed_events.most_common(1)[0][0]}, failed in "
            f"{search.failed_events.total()} of the {search.typical} examples with typical samples, which "
            "excuses the theorems. The samples are too small or biased; `lsvee audit` measures the cost"
        )
    if not met:
        reason = f"none of {examples} examples met them, so nothing was tested. Try more --examples"
        if search.unchecked and not tally.statuses:
            reason = f"it went unchecked in all {examples} examples: {search.unchecked}"
        elif subject.startswith(("conjecture.", "claim.")):
            reason += ", and see that a conjecture returns or yields its checks"
        return Item(subject, False, "premises never met", f"{reason}\n{detail}")
    return Item(subject, True, f"none found in {examples} examples", detail)
