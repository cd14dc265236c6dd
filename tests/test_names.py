import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_no_two_classes_share_a_name():
    files = defaultdict(list)
    for folder in ("lsvee_checked", "contracts/lsvee_contracts", "tools"):
        for path in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.ClassDef):
                    files[node.name].append(str(path.relative_to(ROOT)))
    assert "Session" in files
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}
