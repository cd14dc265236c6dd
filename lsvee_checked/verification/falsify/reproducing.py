"""A counterexample is reported only once its file has reproduced it, with the user's code as it began."""

from __future__ import annotations

import dataclasses
import json
import pickle
import sys
from collections.abc import Mapping
from contextlib import suppress

import cloudpickle

from lsvee_checked.learner import Subroutine
from lsvee_checked.verification.falsify.judging import judge
from lsvee_checked.verification.falsify.storage import Counterexample, from_document, to_document
from lsvee_contracts.claims.registry import Claim


class Snapshot:
    """The replacements, with their globals and default arguments as of now, if those can be copied."""

    def __init__(self, replace: Mapping[str, Subroutine]) -> None:
        self._replace, self._copy = replace, b""
        names = {str(getattr(function, "__module__", "")) for function in replace.values()}
        names -= cloudpickle.list_registry_pickle_by_value()
        modules = [sys.modules[name] for name in names & sys.modules.keys() if not name.startswith("lsvee_c")]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        with suppress(Exception):
            pickle.loads(copy := cloudpickle.dumps(dict(replace)))
            self._copy = copy
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)

    def restore(self) -> Mapping[str, Subroutine]:
        restored: Mapping[str, Subroutine] = pickle.loads(self._copy) if self._copy else self._replace
        return restored


def reproduces(found: Counterexample, snapshot: Snapshot, conjecture: Claim | None) -> bool:
    stored = from_document(json.loads(json.dumps(to_document(found), sort_keys=True)))
    options = {"replace": snapshot.restore(), "theorems_only": stored.theorems_only, "waive": stored.waive}
    options["conjectures"] = [conjecture.predicate] if conjecture else []
    case = dataclasses.replace(stored.case, algorithm=found.case.algorithm)
    return found.claim in judge(case, options, [found.claim]).broken
