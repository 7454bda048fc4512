"""No files import each other in a circle, even inside functions or only for their types."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import oddsmith


def imports_under(package):
    files = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in package.rglob("*.py")
    }

    def imported(path):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                yield from (name if name in files else node.module for name in names)

    return {module: files.keys() & imported(path) for module, path in files.items()}


def test_the_source_has_no_circle():
    graph = imports_under(Path(oddsmith.__file__).parent)
    assert "oddsmith.questions.forecast.method" in graph["oddsmith.api"]  # It is inside a function.
    TopologicalSorter(graph).prepare()


def test_a_circle_would_be_found(tmp_path):
    (package := tmp_path / "ring").mkdir()
    (package / "one.py").write_text("from ring.other import name")
    (package / "other.py").write_text("def name():\n    from ring import one")
    with pytest.raises(CycleError):
        TopologicalSorter(imports_under(package)).prepare()
