"""The errata. proofs_notes/errata.md has the argument for each."""

from __future__ import annotations

from lsvee_checked.verification.errata import bandits, steps, termination
from lsvee_checked.verification.errata.erratum import Erratum

CATALOGUE = (
    Erratum(
        "no-base-case",
        "Algorithm 5",
        "statement",
        "ε_test is negative from the last level on, so DFS-LEARN recurses for ever",
        "a child past level H has value 0 and is not tested",
        ("dfs_learn.steps", "thm5.calls"),
        termination.no_base_case,
    ),
    Erratum(
        "untrained-root",
        "Theorem 6",
        "statement",
        "H − 1 prefixes leave one level untrained, so the loop need not end",
        "require a trained root, as Algorithm 4 gives, and train the prefixes of lengths 1 to H − 1",
        ("thm6.pre", "thm6.iterations"),
        termination.untrained_root,
    ),
    Erratum(
        "any-execution",
        "Theorem 5",
        "statement",
        "T ≤ MH is claimed for any execution, and bad luck breaks it",
        "claim it with probability 1 − δ, and cap the loops",
        ("thm5.calls",),
        termination.any_execution,
    ),
    Erratum(
        "gap-epsilon",
        "Appendix A.1",
        "statement",
        "the gap is exactly ε, so every policy is within ε of V* with no sample",
        "build the problems with gap 2ε",
        ("prop1", "prop2"),
        bandits.gap_epsilon,
    ),
    Erratum(
        "conditioned-paths",
        "Lemma 9",
        "statement",
        "the n₂ paths are taken as independent of a test that was computed from them",
        "bound the probability of a miss and a failed test together",
        ("lemma9", "thm6.progress"),
        steps.conditioned_paths,
    ),
    Erratum(
        "same-action",
        "Lemma 5",
        "step",
        "one action is counted twice where π_f and π* agree",
        "split the case: where they agree, the difference to be bounded is 0",
        ("lemma5", "thm3.risk"),
        steps.same_action,
    ),
    Erratum(
        "terminal-event",
        "Appendix H.1",
        "step",
        "B⁽³⁾ asks every iteration to be non-terminal, so it fails in the last",
        "let B⁽³⁾ be: the iteration is terminal, or it visits an unlearned state",
        ("thm6.progress",),
        steps.terminal_event,
    ),
    Erratum(
        "derandomise",
        "Theorem 2",
        "step",
        "no fixed best arm i* has a large error for every seed",
        "average over i* first, then over the seed, and choose i* last",
        ("thm2",),
        bandits.derandomise,
    ),
)
