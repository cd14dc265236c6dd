"""Puts each question to the worker, and makes a result of its verdict."""

from __future__ import annotations

import dataclasses
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from typing import Any

from lsvee_checked.environments.stepped.copying import dumps
from lsvee_checked.errors import UsageError
from lsvee_checked.runs.options import Options
from lsvee_checked.runs.user_code import reference_to
from lsvee_checked.verification.falsify.describe import presented
from lsvee_checked.verification.falsify.reproducing import Snapshot, reproduces
from lsvee_checked.verification.falsify.storage import check_folder
from lsvee_checked.verification.items import Item
from lsvee_checked.verification.symbolic.calls.questions import CallQuestion, questions
from lsvee_checked.verification.symbolic.verdicts import Status, Verdict
from lsvee_checked.verification.symbolic.worker import answers


def _item(question: CallQuestion, verdict: Verdict, folder: str | os.PathLike[str] | None) -> Item:
    own = question.own.get(question.id)
    if verdict.counterexample and not reproduces(
        verdict.counterexample, Snapshot(question.options.replace), own
    ):
        detail = "it failed only after other calls. Keep what a replacement remembers in run.state"
        verdict = verdict._replace(status=Status.NOT_REPRODUCED, detail=detail, counterexample=None)
    detail = verdict.detail
    data: dict[str, Any] = {
        "subroutine": question.subroutine,
        "given": question.given(question.id),
        "tool": verdict.tool,
        "paths": verdict.paths,
        "counterexample": None,
        "replayed": verdict.status is Status.REFUTED,
    }
    if verdict.counterexample:
        replaced = {name: reference_to(function) for name, function in question.options.replace.items()}
        found = dataclasses.replace(
            verdict.counterexample, replace=replaced, conjecture=own and reference_to(own.predicate)
        )
        detail, saved = presented(found, question.judged(found.case).run, verdict.tool, folder)
        data.update(saved)
    ok, claims = verdict.status is Status.CONFIRMED, () if own else (question.id,)
    return Item(question.id, ok, verdict.status.value, detail, claims, data, verdict.out_of_budget)


def check_calls(
    ids: Sequence[str],
    conjectures: Sequence[Callable[..., Any]],
    options: Options,
    seconds: float,
    folder: str | os.PathLike[str] | None,
) -> list[Item]:
    check_folder(folder)
    asked = questions(ids, conjectures, options)
    try:
        pickled = [dumps(dataclasses.replace(question)) for question in asked]
    except (pickle.PicklingError, TypeError) as error:
        raise UsageError(
            f"your functions cannot be sent to the process that explores them: {error}"
        ) from None
    verdicts = answers(
        "calls.deciding:answer", [(question, sys.path, seconds) for question in pickled], seconds
    )
    return [_item(question, verdict, folder) for question, verdict in zip(asked, verdicts, strict=True)]
