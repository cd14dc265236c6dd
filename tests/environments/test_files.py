import json

import pytest

import lsvee_checked as lsvee
from lsvee_checked import files


@pytest.fixture
def text(two_doors_file):
    return two_doors_file.read_text(encoding="utf-8")


@pytest.fixture
def run_text(cli, tmp_path):
    def run(text, *flags, encoding="utf-8"):
        (tmp_path / "p.json").write_bytes(text.encode(encoding))
        return cli("run", "p.json", *flags)

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_files_as_editors_save_them(run_text, text, encoding):
    text = text.replace("true", "真実🙂").replace("hall", "قاعة")
    clean = run_text(text, "--json")
    assert json.loads(clean.out)["regressor"] == "真実🙂"
    assert run_text(text.replace("\n", "\r\n"), "--json", encoding=encoding) == clean


def test_another_encoding_is_named(run_text, text):
    finished = run_text(text.replace("hall", "entrée"), encoding="cp1252")
    assert (finished.code, "save it as UTF-8" in finished.err) == (2, True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 3', "format: this release reads formats 1 and 2, not 3"),
        ('"format": 1', '"format": true', "format: expected a number"),
        ('"format": 1,', "", "format: missing"),
        ('"name"', '"title"', "title: unknown key"),
        ('"format": 1', '"format": 1, "format": 1', "format: this key is repeated"),
        ('"lit": {', '"dim": {', "levels[0].hall.observations.dim: this key is repeated"),
        ('["left", "right"]', '["left", "left"]', "'left' is repeated"),
        ('"right": "cellar"', '"right": "attic"', "levels[0].hall.next.right: there is no state 'attic'"),
        (', "right": "cellar"', "", "levels[0].hall.next: action 'right' is missing"),
        ('{"right": 0.1}', '{"up": 0.1}', "unknown action 'up'"),
        ('"3/4"', '"3/5"', "the probabilities sum to 17/20, not 1"),
        ('"3/4"', "0.75000000001", "the probabilities sum to"),
        ('"3/4"', '"-3/4"', "cannot be negative"),
        ('"3/4"', '"3/0"', "divides by zero"),
        ('"3/4"', '"0,75"', "not a finite number"),
        ('"3/4"', "NaN", "not a finite number"),
        ('"3/4"', "null", "expected a number"),
        ('"3/4"', "1e-999999999", "past the limit of ±1000"),
        ('"3/4"', "9" * 30_000, "past the limit of 20,000 digits"),
        ('"3/4"', "[" * 100_000, "nested too deeply"),
        ('"dust": {"prob', '"dim": {"prob', "an observation belongs to one level"),
        ('"dust": [0.2, 0.1]', '"dust": [0.2]', "regressors.true.dust: expected 2 values"),
        (', "dust": [0.2, 0.1]', "", "regressors.true: observation 'dust' is missing"),
        ('"dust": [0.2, 0.1]', '"dust": "01"', "regressors.true.dust: expected a list"),
        ('"dust": [0.2, 0.1]', '"dust": [1, true]', "regressors.true.dust[1]: expected a number"),
        ('"dust": [0.2, 0.1]', '"dust": [1, [0]]', "regressors.true.dust[1]: expected a number"),
        ('"dust": [0.2, 0.1]', '"dust": [0, 0], "dust": [0, 0]', "true.dust: this key is repeated"),
        ('{"right": 0.1}', '{"right": [0.1, 1]}', "right[0]: expected a pair with its probability"),
        ('["left", "right"]', '["left", 1]', "actions[1]: expected text, not 1"),
        ('["left", "right"]', '["left", "\\ud800"]', "actions[1]: expected text"),
        ('["left", "right"]', "[]", "actions: must not be empty"),
        ('"levels": [', '"levels": [,', "line 5, column 14: not JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_file_says_where_and_why(run_text, text, old, new, message):
    assert old in text
    finished = run_text(text.replace(old, new, 1))
    assert (finished.code, finished.out) == (2, "")
    assert "'p.json'" in finished.err
    assert message in finished.err


@pytest.mark.parametrize("text", ["", "[]", "3", "{}"])
def test_a_file_that_is_no_problem(run_text, text):
    assert run_text(text).code == 2


def test_a_file_past_the_size_limit(run_text, text, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 100)
    assert "larger than the limit" in run_text(text).err


@pytest.mark.parametrize(
    ("old", "new", "notice"),
    [
        ('"3/4"', "0.7500000000000001", "rescaled"),
        ("[0.85, 0.3]", "[0.85, 0.30000000000000004]", "taken as Q*"),
    ],
)
def test_float_dust_is_swept_up_with_a_notice(run_text, text, old, new, notice):
    finished = run_text(text.replace(old, new), "--json")
    assert (finished.code, json.loads(finished.out)["outcome"]) == (0, "held")
    assert notice in finished.err


def test_more_than_dust_is_not_realizable(run_text, text):
    finished = run_text(text.replace("[0.85, 0.3]", "[0.85, 0.30000000001]"))
    assert finished.code == 3
    assert "assumption.realizable" in finished.err
    assert "at observation 'lit'" in finished.err


@pytest.mark.parametrize("schedule", ["paper", "adaptive"])
@pytest.mark.parametrize(("reward", "code"), [("-1e30", 0), ("1e400", 2)])
def test_huge_rewards_under_force(run_text, text, reward, code, schedule):
    huge = text.replace('{"right": 0.1}', f'{{"right": {reward}}}')
    assert run_text(huge).code == 3
    assert run_text(huge, "--force", "--schedule", schedule, "--html", "r.html").code == code


def test_an_observation_may_have_probability_zero(text):
    document = json.loads(text)
    document["levels"][0]["hall"]["observations"]["ghost"] = {"probability": 0, "rewards": {"left": 1}}
    for rows in document["regressors"].values():
        rows["ghost"] = [0, 0]
    assert lsvee.run(lsvee.problem_from_dict(document)).outcome == "held"


def test_names_stay_text_in_a_terminal(run_text, text):
    finished = run_text(text.replace("two-doors", "[red]x[/b]\\u001b[2J"))
    assert "[red]x[/b]\\x1b[2J" in finished.out


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (target := tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), files.replacing(target) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
