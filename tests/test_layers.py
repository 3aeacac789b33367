"""Imports run one way through the package, also those made inside functions."""

import ast
from collections import Counter
from fnmatch import fnmatch
from graphlib import TopologicalSorter

from swarmclust.files import PACKAGE

# From the bottom up. A module may import from its own layer, and from those before it.
LAYERS = {
    "basics": "budget checks files progress",
    "datasets": "datasets artificial",
    "objective": "objective kernel problem metrics stats",
    "algorithms": "algorithms*",
    "driver": "driver estimator",
    "bounds": "bounds*",
    "runs": "run_table experiment*",
    "notebooks and users' files": "report* user_data*",
    "running and publishing notebooks": "reproduce*",
    "comparing": "comparison*",
    "command line": "cli*",
}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def layer(module):
    for level, patterns in enumerate(LAYERS.values()):
        if any(fnmatch(module, pattern) for pattern in patterns.split()):
            return level
    raise AssertionError(f"Give {module} a layer.")


def imports(path):
    """The package's modules that a file imports when it runs."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            node.body = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import."
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if hasattr(node, "module") else alias.name
                package, _, name = name.partition(".")
                if package == "swarmclust":
                    yield name if name in MODULES else name.rpartition(".")[0]


GRAPH = {module: set(imports(path)) for module, path in MODULES.items()}


def test_no_module_imports_from_a_higher_layer():
    assert {"algorithms", "problem"} <= GRAPH["driver"]
    levels = {module: layer(module) for module in GRAPH}
    assert [(a, b) for a in GRAPH for b in GRAPH[a] if layer(b) > levels[a]] == []


def test_imports_form_no_cycle():
    assert set(TopologicalSorter(GRAPH).static_order()) == set(MODULES)


def test_no_two_files_have_one_name():
    names = Counter(path.stem for path in MODULES.values() if path.stem != "__init__")
    assert [name for name, count in names.items() if count > 1] == []
