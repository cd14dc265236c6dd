"""Every Python and console example in the manual runs, and prints what the page shows.

A page runs top to bottom in an empty folder with a copy of examples/. A Python block that opens with
`# file: NAME` is saved. In a console block, `# exit N` gives the exit code, and … stands for anything.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ALL_PAGES = [*PAGES, *sorted(ROOT.glob("proofs_notes/*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def squeezed(text):
    return " ".join(text.split())


def run_console(block, cli):
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        line, *shown = example.splitlines()
        program, *arguments = shlex.split(line, comments=True)
        if program == "lsvee":
            code, out, err = cli(*arguments)
        else:
            done = subprocess.run([sys.executable, "-m", program, *arguments], capture_output=True, text=True)
            code, out, err = done.returncode, done.stdout, done.stderr
        expected = re.search(r"# exit (\d)$", line)
        assert code == (int(expected[1]) if expected else 0), f"{line}\n{out}{err}"
        rest = squeezed(f"{out} {err}")
        for piece in map(squeezed, (piece for text in shown for piece in text.split("…"))):
            assert piece in rest, f"{line}\nshould show {piece!r} in\n{out}{err}"
            rest = rest[rest.index(piece) + len(piece) :]


@pytest.mark.parametrize(
    "page", [page for page in ALL_PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_the_examples_run(page, cli, tmp_path, monkeypatch, capsys, request):
    if "$ lsvee coq" in page.read_text("utf-8"):
        request.getfixturevalue("needs_coq")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "manual"}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "console":
            run_console(block, cli)
        elif named := re.match(r"# file: (\S+)", block):
            (tmp_path / named[1]).write_text(block, "utf-8")
        else:
            exec(compile(block, page.name, "exec"), names)
            capsys.readouterr()


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
