"""An algorithm as the commands know it. `Algorithm.of(function)` is all that most algorithms need."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Integral
from typing import Any, NamedTuple

from lsvee_checked.core.call import Call
from lsvee_checked.core.claims import GIVEN
from lsvee_checked.core.contract import contract, contract_of
from lsvee_checked.core.draws import CLAIMS as DRAW_CLAIMS
from lsvee_checked.core.reachable import is_users_own, module_of, reachable
from lsvee_checked.core.run import Run
from lsvee_checked.errors import UsageError
from lsvee_checked.guard import is_ours
from lsvee_checked.numerals import read_number
from lsvee_checked.settings import Settings
from lsvee_contracts.assumptions import bounded
from lsvee_contracts.claims.registry import Check, Claim, Kind, at_most, claim_of, statement_of, worst
from lsvee_contracts.episodes import Actor
from lsvee_contracts.exact import ONE, ZERO, Num, Q, ceil, is_rounded, rational
from lsvee_contracts.protocol import Shape

_Function = Callable[..., Any]


class Answer(NamedTuple):
    """What an algorithm may return in place of a bare regressor. It gives a `regressor` or a `policy`.

    `certificate` is (lower, upper), and says that lower ≤ V(π) and V* ≤ upper. `class_upper` bounds the value
    of the class's best policy, and `class_gap` how far π is behind that, which is otherwise taken to be
    `class_upper` − lower. `refuted` says that the episodes contradict the algorithm's assumptions.
    """

    regressor: int | None = None
    survivors: Iterable[int] | None = None
    certificate: tuple[Any, Any] | None = None
    policy: Actor | None = None
    class_upper: Any = None
    refuted: bool = False
    class_gap: Any = None


class Figure(NamedTuple):
    meaning: str
    value: Num


def read_answer(returned: Any, call: Call | None = None) -> Answer:
    """Read a regressor, a pair of that and the survivors, or a record with some of `Answer`'s fields."""
    if isinstance(returned, Integral) and not isinstance(returned, bool):
        return Answer(int(returned))
    if type(returned) is tuple and len(returned) == 2:
        returned = Answer(*returned)
    answer = Answer(**{name: getattr(returned, name) for name in Answer._fields if hasattr(returned, name)})
    if not (isinstance(answer.regressor, Integral) or (answer.regressor is None and callable(answer.policy))):
        raise UsageError(f"an algorithm must return a regressor or an Answer, not {returned!r:.80}")
    try:
        if answer.certificate is not None:
            lower, upper = answer.certificate
            answer = answer._replace(certificate=(-_rounded_up(-lower), _rounded_up(upper)))
    except (TypeError, ValueError, OverflowError):
        raise UsageError(
            f"a certificate is two numbers, lower and upper, not {answer.certificate!r:.80}"
        ) from None
    return answer if answer.class_upper is None and answer.class_gap is None else _of_the_class(answer)


def _of_the_class(answer: Answer) -> Answer:
    """Fill in what an answer about its class's best policy leaves out."""
    lower, upper = answer.certificate or (ZERO, ONE)
    try:
        best = upper if answer.class_upper is None else _rounded_up(answer.class_upper)
        gap = best - lower if answer.class_gap is None else _rounded_up(answer.class_gap)
    except (TypeError, ValueError, OverflowError):
        raise UsageError("class_upper and class_gap must be numbers") from None
    return answer._replace(certificate=(lower, upper), class_upper=best, class_gap=gap)


def _rounded_up(bound: Any) -> Q:
    """A root or a logarithm goes up to 18 decimals."""
    if is_rounded(bound) or isinstance(bound, Integral | Fraction | Q):
        return rational(bound)
    return Q(ceil(bound * 10**18), 10**18)


def _allotted(call: Call) -> Check | None:
    """The shares of δ of all the good events of a run sum to at most δ."""
    spent = call.context.allotted
    return at_most(spent, call.context.settings.delta) if call.alone and spent else None


def _certified(call: Call) -> Check | None:
    """The certificate is true: V(π), V* and the value of the class's best policy are within their bounds."""
    if not call.alone or not (answer := read_answer(call.result)).certificate:
        return None
    model, (lower, upper) = call.context.model, answer.certificate
    checks = [at_most(lower, value := model.policy_value(answer.policy or answer.regressor or 0))]
    if answer.class_upper is not None:
        best = max(map(model.policy_value, call.given.F), default=ZERO)
        checks += [at_most(best, answer.class_upper), at_most(best - value, answer.class_gap)]
    return worst(checks if answer.refuted else [*checks, at_most(model.optimal_value, upper)])


WHOLE_RUN = (
    Claim(
        "delta.allotted", "The union bound", Kind.CONCLUSION, _allotted.__doc__ or "", _allotted, _allotted
    ),
    Claim(
        "certificate.true",
        "The certificate",
        Kind.CONCLUSION,
        _certified.__doc__ or "",
        _certified,
        _certified,
        inherits=GIVEN,
    ),
)


@dataclass(frozen=True, eq=False)
class Algorithm:
    """A function of (run, F, epsilon, delta) with the functions under contract that it calls.

    Every field after the first three has a default that suits an algorithm written with `@claim`.
    """

    name: str
    entry: str
    functions: Mapping[str, _Function]

    # What it runs on
    run: type[Run] = Run
    answer: Callable[[Any, Call], Answer] = read_answer
    """Reads what the entry returned, and may look at its call."""
    free: frozenset[str] = frozenset()
    """Functions that no claim constrains. Their calls are not watched, and replacing them voids nothing."""
    takes: frozenset[str] = frozenset()
    """Which of the settings `sample_scale`, `constants` and `misspecification` it heeds."""
    constant: Callable[[str, Any], Q] = lambda name, value: read_number(value, name)
    needs_class: bool = True
    needs_width: bool = False
    needs_values: bool = True
    """Whether it reads more of a regressor than its greedy action."""
    plays_episodes: bool = False
    """Whether it draws whole episodes one by one, so that their default limit holds on any problem."""

    # How it is checked
    assumes: Callable[[Settings], Iterable[_Function]] = lambda settings: ()
    """Assumptions about the model, beyond those that its contracts require."""
    whole_run: tuple[Claim, ...] = WHOLE_RUN
    left_out: frozenset[str] = frozenset()
    """The claims of its contracts that belong to another analysis of the same functions."""
    rules: Callable[[Shape, Settings], Any] = lambda shape, settings: None
    """Makes the checks' own copy of its formulas, which they find in `call.context.rules`."""
    shares: Callable[[Shape], Mapping[str, Fraction]] | None = None
    """Of δ for each good event, over a whole run, where a proof that it is ε-optimal allots them."""
    tail_bounds: tuple[str, ...] = ()
    """The claims of its pseudocode that a sample pays for its δ. `theorems_only` keeps them, as excusable."""

    # What it adds to the commands
    about: str = ""
    """A few sentences that introduce it in a report. `of` takes the first paragraph of the docstring."""
    alone: Mapping[str, _Function] = field(default_factory=dict)
    """Methods for a `Session`: functions of the run, which call a subroutine with default arguments."""
    counts: Mapping[str, str] | None = None
    """The functions whose calls the summary counts, with their titles. None is all but an entry
    that does not call itself."""
    main_claims: Mapping[str, str] = field(default_factory=dict)
    """Titles and ids of the claims for which the summary says how near they came to their bounds."""
    iterations: str | None = None
    """What it calls its batches of whole episodes, if the summary is to count them."""
    budget: Callable[[Shape, Settings], Mapping[str, Figure]] | None = None
    exponents: Mapping[str, int] = field(default_factory=dict)
    """Of the sizes and ε in Theorem 1's bound on episodes, if the theorem is about this algorithm."""
    symbols: Mapping[str, str] = field(default_factory=dict)
    """What the symbols and terms in its claims and in `about` mean."""
    symbol_values: Callable[[Shape, Settings], Mapping[str, str]] = lambda shape, settings: {}
    shown: Callable[[str, Any, Sequence[str]], Any] = lambda label, value, names: value
    """Turns the argument or field `label` into what a step shows for it, given the regressors' names."""
    transcript: str | None = None
    """The `Recorder` that writes one, as MODULE:CLASS, so that only a run with a transcript imports it."""

    @classmethod
    def of(cls, function: _Function, **fields: Any) -> Algorithm:
        """Describe `function`, with the functions under contract that its code names."""
        try:
            inspect.signature(function).bind("run", "F", "epsilon", "delta")
            entry = function if "contract" in vars(function) else contract()(function)
        except (TypeError, ValueError):
            raise UsageError("an algorithm must be a plain function of (run, F, epsilon, delta)") from None
        functions = {f.__name__: f for f in reversed(list(_under_contract(entry)))}
        ordered = dict(reversed(functions.items()))
        name, about = entry.__name__, statement_of(inspect.unwrap(function))
        return cls(**{"name": name, "entry": name, "functions": ordered, "about": about, **fields})

    @property
    def unattached(self) -> list[Claim]:
        """The claims that its files state and that no contract lists, as when a contract lacks its @."""
        bodies = (inspect.unwrap(function) for function in self.functions.values())
        files = {body.__module__: body.__globals__ for body in bodies if not is_ours(body.__module__)}
        marked = [
            claim_of(thing)
            for module, names in files.items()
            for thing in names.values()
            if inspect.isfunction(thing) and thing.__module__ == module and "claim" in vars(thing)
            if "in_a_contract" not in vars(thing)
        ]
        return [claim for claim in marked if not claim.subroutine and not claim.of_model]

    @property
    def conclusions(self) -> list[str]:
        """The ids of what a whole run ensures, which is what it promises with probability 1 − δ."""
        claims = *contract_of(self.functions[self.entry]).ensures, *self.whole_run
        return [
            claim.id for claim in claims if claim.kind is Kind.CONCLUSION and claim.predicate is not _allotted
        ]

    def assumptions(self, settings: Settings) -> list[Claim]:
        required = (c for f in self.functions.values() for c in contract_of(f).requires if c.of_model)
        claims = claim_of(bounded), *map(claim_of, self.assumes(settings)), *required
        return list({claim.id: claim for claim in claims}.values())

    def claims(self, settings: Settings) -> Sequence[Claim]:
        """List what a run checks, as far as that is known before it. A claim may come more than once."""
        own = (c for f in self.functions.values() for c in contract_of(f).claims if c.id not in self.left_out)
        return [*self.assumptions(settings), *DRAW_CLAIMS, *own, *self.whole_run]


def _under_contract(entry: _Function) -> Iterator[_Function]:
    """Follow the names in the user's own code, in our learners, and in the package of the `entry`."""
    home = "lsvee_checked.learner" if is_ours(entry.__module__) else entry.__module__.partition(".")[0]

    def opens(thing: object) -> bool:
        return f"{module_of(thing)}.".startswith(("lsvee_checked.learner.", f"{home}.")) or is_users_own(
            thing
        )

    return (f for f in reachable([entry], opens) if inspect.isfunction(f) and "contract" in vars(f))
