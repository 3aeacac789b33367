"""The reference lists every public name, and the examples in all docstrings hold."""

import doctest
import inspect
import re
from importlib import import_module
from pkgutil import resolve_name

import pytest

import swarmclust
from swarmclust.files import HOME, PACKAGE

PAGE = HOME / "docs" / "reference.md"
LISTED = dict(re.findall(r"(?m)^- \[`(\S+)`\]\((\S+)\)", PAGE.read_text("utf-8")))
WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if b">>> " in path.read_bytes()
]


def test_every_top_level_name_is_listed():
    assert {f"swarmclust.{name}" for name in swarmclust.__all__} <= set(LISTED)


@pytest.mark.parametrize(("name", "link"), LISTED.items())
def test_a_name_links_to_the_file_with_its_docstring(name, link):
    item = resolve_name(name)
    assert (PAGE.parent / link).samefile(inspect.getsourcefile(inspect.unwrap(item)))
    assert item.__doc__


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstring_examples_hold(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(module))
    assert attempted
    assert not failed
