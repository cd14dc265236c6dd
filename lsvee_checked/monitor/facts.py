"""The view of a call that a user's conjecture gets: the public part of what the paper's claims read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

from lsvee_checked.monitor.view import CallView
from lsvee_contracts.claims.registry import Unknown
from lsvee_contracts.classes.survivors import Survivors
from lsvee_contracts.exact import Q


class _PolicyValues(Mapping[int, Q]):
    def __init__(self, view: CallView) -> None:
        self._F, self._value = view.kept.F, view.context.known.policy_value

    def __getitem__(self, f: int) -> Q:
        if f not in self._F:
            raise KeyError(f)
        return self._value(f)

    def __iter__(self) -> Iterator[int]:
        return iter(self._F)

    def __len__(self) -> int:
        return len(self._F)


def _representatives(view: CallView) -> tuple[int, ...]:
    F: Survivors = view.kept.F
    level = len(view.path or ())
    return tuple(F) if F.product is None else tuple(F.through(level, i) for i in F.nodes(level).tolist())


def _optional(name: str) -> Callable[[Any], Any]:
    return lambda view: getattr(view, name) if hasattr(type(view), name) or name in vars(view) else None


def _listed(name: str) -> Callable[[Any], Any]:
    return lambda view: None if (items := _optional(name)(view)) is None else tuple(items)


_READERS: dict[str, Callable[[Any], Any]] = {
    # What the call was given
    **{name: _optional(name) for name in ("H", "K", "M", "N", "phi", "n", "tau1", "epsilon_test", "margin")},
    "v_star_estimate": _optional("v_star_estimate"),
    "epsilon": lambda view: view.context.epsilon,
    "delta": lambda view: view.context.delta,
    "call_delta": lambda view: view.delta,
    "path": lambda view: view.path or (),
    "F": lambda view: view.given.F,
    "children": _listed("children"),
    "predict": lambda view: view.context.regressors.predict,
    # What it drew
    "sample": lambda view: MappingProxyType(view.sample) if "sample" in vars(view) else None,
    "samples": lambda view: tuple(s._replace(counts=MappingProxyType(s.counts)) for s in view.samples),
    **{name: _optional(name) for name in ("sample_means", "episodes", "iterations")},
    # What it returned
    **{name: _optional(name) for name in ("agreed", "regressor", "estimates", "upper", "lower")},
    "survivors": lambda view: view.kept.F,
    "representatives": _representatives,
    # The truth
    **{name: _optional(name) for name in ("f_star", "v_star", "values", "risks", "bellman_errors")},
    "child_values": _listed("child_values"),
    "problem": lambda view: view.context.known.problem,
    "policy_values": _PolicyValues,
    "law": lambda view: MappingProxyType(dict(zip(view.truth.support, view.truth.chances, strict=True))),
    "q_star": lambda view: MappingProxyType(dict(zip(view.truth.support, view.truth.q_star, strict=True))),
}


class Facts:
    """A finished call: its arguments, samples and result, and the truth about it. It cannot be changed.

    What does not apply to the subroutine is None. Reading a truth that the run lacks leaves the claim
    unchecked. docs/lemmas.md lists the attributes.
    """

    __slots__ = ("_lacked", "_view")
    _view: CallView
    _lacked: list[str]

    def __init__(self, view: CallView, lacked: list[str]) -> None:
        object.__setattr__(self, "_view", view)
        object.__setattr__(self, "_lacked", lacked)

    def __getattr__(self, name: str) -> Any:
        if name not in _READERS:
            raise AttributeError(f"a call has no {name!r}; it has {', '.join(_READERS)}")
        try:
            return _READERS[name](self._view)
        except Unknown:
            self._lacked.append(name)  # in case the conjecture catches it
            raise

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a call cannot be changed")

    def __dir__(self) -> list[str]:
        return list(_READERS)
