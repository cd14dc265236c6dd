"""The notebook runs in a real kernel, and shows what its text says."""

import shutil

import nbclient
import nbformat


def test_the_tour_goes_from_two_doors_to_a_counterexample(root, tmp_path, monkeypatch):
    shutil.copytree(root / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(tmp_path / "tour.ipynb", 4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=300)
    cells = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
    assert not [output for outputs in cells for output in outputs if output.get("name") == "stderr"]
    expected = [
        ("image/svg+xml", "vault"),
        ("text/html", "consensus at"),
        ("text/html", ">eliminated</td>"),
        ("text/plain", "<Result held: 'true'"),
        ("image/svg+xml", "right room"),
        ("text/html", ">misled</td>"),
        ("text/plain", "'held'"),
        (None, "conjecture.bias_without_tau1 violated"),
        (None, "counterexample"),
        (None, "none found"),
    ]
    for outputs, (kind, words) in zip(cells, expected, strict=True):
        shown = outputs[-1].data[kind] if kind else "".join(output.text for output in outputs)
        assert words in shown and "mpq" not in shown
