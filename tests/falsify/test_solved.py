"""z3's models, as real problems that the monitor judges."""

import pytest

from lsvee_checked.runs.options import Options
from lsvee_checked.verification.falsify.choices import Choices
from lsvee_checked.verification.falsify.generate.solved import models, solved_case
from lsvee_checked.verification.falsify.judging import judge
from lsvee_checked.verification.falsify.running import Variant


@pytest.mark.parametrize(
    ("scene", "claim", "name", "broken", "sound"),
    [
        ("td_elim", "thm3.survival", "margin_phi", "999/1000", 1),
        ("td_elim", "lemma2.excess", "margin_phi", 10, 2),
        ("dfs_learn", "thm5.bias", "test_offset", "199/100", 2),
        ("lsvee", "cor1", "phi", 36, 320),
    ],
)
def test_a_model_breaks_its_claim_with_every_premise_true(scene, claim, name, broken, sound):
    options = Options.read({"constants": {name: broken}})
    (hints,) = models(options, scene, [claim])
    verdict = judge(solved_case(Choices(hints=hints), options, scene), Variant())
    assert (claim in verdict.broken, verdict.fallen) == (True, ())
    assert not list(models(Options.read({"constants": {name: sound}}), scene, [claim]))
