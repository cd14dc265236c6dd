import math
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from lsvee_checked import reports
from lsvee_checked.experiments import Sweep, sweep
from lsvee_checked.experiments.curves import Point
from lsvee_checked.learner.budget import budget
from lsvee_checked.runs.options import Options
from lsvee_contracts.protocol import Shape


@pytest.fixture(scope="module")
def record(two_doors):
    return sweep(two_doors, {}, 1).records[0]


def legend(axes):
    return [label.get_text() for label in axes.get_legend().get_texts()]


def band(axes):
    return sorted({y for _, y in axes.collections[0].get_paths()[0].vertices})


def test_the_command_writes_each_format(cli, two_doors_file):
    plots = ["--plot", "a.png", "--plot", "a.SVG", "--plot", "a.pdf"]
    assert cli("sweep", two_doors_file, "--epsilon", "0.1,0.2", "--runs", 1, *plots).code == 0
    files = {path.name: path.read_bytes()[:4] for path in Path().iterdir()}
    assert files == {"a.png": b"\x89PNG", "a.SVG": b"<?xm", "a.pdf": b"%PDF"}


def test_episodes_have_a_band_a_fitted_slope_and_the_theorems(record):
    points = [
        Point({"K": K}, tuple(replace(record, episodes=2**n * K**3) for n in range(11))) for K in (1, 10)
    ]
    (axes,) = Sweep(tuple(points)).figure().axes
    assert legend(axes) == ["slope 3.00 ± 0.00", "Theorem 1's slope: 2"]
    assert [y for line in axes.lines for y in line.get_ydata()] == pytest.approx([32, 32000, 32, 3200])
    assert band(axes) == pytest.approx([2, 512, 2000, 512000])


def test_failure_rates_have_exact_intervals_beside_delta(record):
    bad = replace(record, epsilon_optimal=False)
    points = Point({"sample_scale": 1.0}, (record,) * 10), Point({"sample_scale": 0.01}, (bad, record) * 5)
    _, failures, events = Sweep(points).figure().axes
    assert [list(line.get_ydata()) for line in failures.lines] == [[0.5, 0], pytest.approx([0.1, 0.1])]
    assert band(failures) == pytest.approx([0, 0.1871, 0.3085, 0.8129], abs=1e-4)
    assert list(events.lines[0].get_ydata()) == [0, 0]


def test_a_crowded_panel_keeps_the_first_values_and_says_so(record):
    points = [Point({"H": H, "N": N}, (record,)) for H in (2, 3) for N in range(5, 14)]
    against_h, against_n = Sweep(tuple(points)).figure().axes
    assert (against_h.get_xlabel(), len(against_h.collections)) == ("horizon H  (N = 5)", 1)
    assert legend(against_n)[:2] == ["H = 2", "H = 3"]


def test_against_n_both_axes_are_linear_with_the_bound_and_monte_carlo(record):
    points = [Point({"N": 10**e}, (replace(record, N=10**e, episodes=10**6 * e),)) for e in (1, 30, 400)]
    result = Sweep(tuple(points))
    (axes,) = result.figure().axes
    measured, bound, rollouts = (dict(line.get_xydata().tolist()) for line in axes.lines)
    assert (axes.get_xscale(), axes.get_yscale()) == ("linear", "linear")
    assert measured == pytest.approx({1: 1e6, 30: 3e7, 400: 4e8})
    assert result.curves[0].per_decade == pytest.approx(1e6)
    assert rollouts[1] == pytest.approx(10 * math.log(100) * 100)
    power = int(re.search(r"÷ \$10\^{(\d+)}", legend(axes)[1])[1])
    allowed = budget("paper", Shape(2, 2, 2, 10**30), Options())["most_episodes"].value
    assert bound[30] * 10**power == pytest.approx(float(allowed))
    assert max(bound.values()) < axes.get_ylim()[1] < max(rollouts.values())


def test_points_that_were_cut_short_are_not_drawn(record, tmp_path):
    cut = replace(record, outcome="budget", epsilon_optimal=None)
    result = Sweep(tuple(Point({"sample_scale": scale}, (cut,)) for scale in (1.0, 0.1)))
    (axes,) = result.figure().axes
    assert legend(axes) == ["slope unknown"]
    result.save_plot(tmp_path / "empty.svg")


def test_a_name_stays_text_and_the_bytes_repeat(record, tmp_path):
    named = replace(record, problem="$\\oops{$ <b>--\x1b")
    result = Sweep(tuple(Point({"H": H}, (named,)) for H in (2, 3)))
    for name in ("a.svg", "b.svg"):
        result.save_plot(tmp_path / name)
    assert "$\\oops{$ <b>--\\x1b" in result.figure().get_suptitle()
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


def test_without_matplotlib_the_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "lsvee_checked.reports.plots", raising=False)
    monkeypatch.delattr(reports, "plots", raising=False)
    done = cli("sweep", "lock", "-H", "2,3", "--plot", "a.png")
    assert done.code == 2
    assert "[plots]" in done.err
