"""A digest of a problem and of a user's code, which is the same in every process.

Code counts by its source: the file that defines it, and every module of the user's that this imports,
directly or not. Installed libraries count by name. What source cannot show, such as a table that was
loaded from disk or code from a notebook, counts by its pickle. That is taken one object at a time,
because the bytes of a whole pickle depend on object identities and hash seeds.
"""

from __future__ import annotations

import ast
import hashlib
import importlib.util
import io
import json
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from lsvee_checked.environments.stepped.copying import Packer
from lsvee_checked.environments.writer import problem_to_dict
from lsvee_checked.guard import is_users
from lsvee_contracts.exact import Real
from lsvee_contracts.model import Problem

_CLASS_TAG = re.compile(r"[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}")
"""The random UUID that cloudpickle gives each class."""

_INCIDENTAL = frozenset({"__file__", "_np_random", "episode_start_time", "time_queue"})
"""Attributes that change no run: a folder, and Gymnasium's generators and clocks."""


def fingerprint(root: object) -> str:
    digester = _Digester()
    values = digester.digest([root])
    sources = sorted(_hash(file.read_bytes()) for file in digester.files)
    return _hash(" ".join([values, *sources]).encode()) if sources else values


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


class _Digester:
    """Digests values, and gathers the user's source `files` behind them."""

    def __init__(self) -> None:
        self.files: set[Path] = set()
        self._names: set[str] = set()
        self._known: dict[int, tuple[object, str]] = {}

    def digest(self, value: object) -> str:
        if value is None or isinstance(value, str | bytes | int | float):
            return "tag" if isinstance(value, str) and _CLASS_TAG.fullmatch(value) else repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, "itself"
            parts = list(map(self.digest, self._parts(value)))
            self._known[id(value)] = value, _hash(ascii((type(value).__name__, parts)).encode())
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        match value:
            case Problem():
                return [json.dumps(problem_to_dict(value))]
            case Real():  # without what it has cached
                return [value.low, value.high]
            case list() | tuple() if type(value) in (list, tuple):
                return list(value)
            case dict() if type(value) is dict:
                return [item for item in value.items() if item[0] not in _INCIDENTAL]
            case set() | frozenset():
                return sorted(map(self.digest, value))
            case CodeType():
                self._add_file(Path(value.co_filename))
                if not Path(value.co_filename).is_file():  # from a notebook: any name may be a module's
                    texts = value.co_consts if "import_module" in value.co_names else ()
                    for name in value.co_names + texts:
                        self._add_package(name)
                return [value.co_code, value.co_consts, value.co_names]
            case ModuleType() if value.__name__ != "__main__" and is_users(vars(value).get("__file__") or ""):
                self._add_package(value.__name__)
                return [item for item in vars(value).items() if not item[0].startswith("__")]
        home = sys.modules.get(getattr(value, "__module__", "")) if callable(value) else None
        return [_Shallow(value, self.digest).pickled(), home]

    def _add_file(self, file: Path) -> None:
        if file not in self.files and is_users(str(file)):
            self.files.add(file)
            with suppress(SyntaxError, ValueError):  # such a file imports nothing
                for name in _imported(ast.parse(file.read_bytes())):
                    self._add_package(name)

    def _add_package(self, name: object) -> None:
        """Add all of the user's package or module that `name` starts with, if any, and import nothing."""
        top = name.partition(".")[0] if isinstance(name, str) else ""
        if not top.isidentifier() or top in self._names or top == "__main__":
            return
        self._names.add(top)
        with suppress(ValueError):  # a module with no file
            if (spec := importlib.util.find_spec(top)) and (not spec.origin or is_users(spec.origin)):
                inside = (Path(folder).rglob("*.py") for folder in spec.submodule_search_locations or ())
                for file in (Path(spec.origin or ""), *(file for files in inside for file in files)):
                    self._add_file(file)


def _imported(tree: ast.AST) -> Iterator[object]:
    """Yield what a file may import, at any depth: also the names that it passes to `import_module`."""
    for node in ast.walk(tree):
        match node:
            case ast.alias(name=name) | ast.ImportFrom(module=str(name)):
                yield name
            case ast.Call(args=[ast.Constant(value=constant), *_]) if "import" in ast.unparse(node.func):
                yield constant


class _Shallow(Packer):
    """Pickles one `value`, with a digest in the place of each of its parts."""

    def __init__(self, value: object, digest: Callable[[object], str]) -> None:
        self._file, self._value, self._digest = io.BytesIO(), value, digest
        super().__init__(self._file)

    def persistent_id(self, part: object) -> str | None:
        return None if part is self._value else f"<{self._digest(part)}>"

    def pickled(self) -> bytes:
        with suppress(TypeError, pickle.PicklingError):  # a module's lock or open file holds no setting
            self.dump(self._value)
        return self._file.getvalue()
