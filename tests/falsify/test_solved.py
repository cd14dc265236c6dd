"""z3's models, as real problems that the monitor judges."""

import pytest

from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.generate.solved import solved_cases
from lsvee_checked.verification.falsify.judging import judge


@pytest.mark.parametrize(
    ("family", "claim", "name", "broken", "sound"),
    [
        ("td_elim", "thm3.survival", "margin_phi", "999/1000", 1),
        ("td_elim", "thm3.survival", "margin_log", "29/5", 6),
        ("td_elim", "lemma2.excess", "margin_phi", 10, 2),
        ("dfs_learn", "thm5.bias", "test_offset", "199/100", 2),
        ("lsvee", "cor1", "phi", 36, 320),
        ("dfs_learn", "thm5.calls", "test_slope", "83/10", 9),
        ("td_elim", "thm3.bias", "n_train", "21/16", 3),
    ],
)
def test_a_model_breaks_its_claim_on_its_good_events(family, claim, name, broken, sound):
    options = Options.read({"constants": {name: broken}})
    verdicts = (judge(case, {}) for case in solved_cases(options, family, [claim]))
    assert any(
        claim in verdict.broken and {*verdict.false_premises} <= {"assumption.samples"}
        for verdict in verdicts
    )
    assert not list(solved_cases(Options.read({"constants": {name: sound}}), family, [claim]))
