"""The distributions, Binder's environment and the citation. `.ci/package` tries an install."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml

from swarmclust.experiment import catalogue
from swarmclust.reproduce.execution import execute

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
ENVIRONMENT = yaml.safe_load((ROOT / "environment.yml").read_bytes())
PIP = ENVIRONMENT["dependencies"][-1]["pip"]
NUMERICAL = {"numpy", "scipy", "pandas", "scikit-learn", "scikit-posthocs", "matplotlib"}
START = ROOT / "notebooks" / "start.ipynb"
SHIPPED = ("src", "notebooks", "data", "docs")
LITTER = [
    "data/Vowel.csv",
    "data/external/vowel.csv",
    "notebooks/goa/.ipynb_checkpoints/a.ipynb",
    "notebooks/goa/build/figures/a.csv",
    "notebooks/goa/.cache/runs/a.json",
    "src/swarmclust/__pycache__/a.pyc",
    "figures/.0123.part",
    ".cache/runs/a.json",
    ".uv/bin/uv",
    "build/site/index.html",
    "site/index.html",
    "notes.txt",
]


def build(project, target):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target]
    subprocess.run(command, cwd=project, check=True, capture_output=True)
    return next((project / "dist").iterdir())


@pytest.fixture(scope="module")
def distributions(tmp_path_factory):
    """The names in the sdist of a checkout that has been worked in, and in that sdist's wheel."""
    copy = tmp_path_factory.mktemp("checkout")
    for folder in (ROOT / name for name in SHIPPED if (ROOT / name).exists()):
        shutil.copytree(folder, copy / folder.name)
    for name in ("pyproject.toml", "README.md", "LICENSE", "CITATION.cff", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    for name in (*LITTER, "docs/page.md"):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_text("litter" if name in LITTER else "# A page")
    unpacked = tmp_path_factory.mktemp("sdist")
    with tarfile.open(build(copy, "sdist")) as sdist:
        sources = {name.split("/", 1)[1] for name in sdist.getnames()}
        sdist.extractall(unpacked, filter="data")
    with zipfile.ZipFile(build(next(unpacked.iterdir()), "wheel")) as wheel:
        return sources, set(wheel.namelist())


def test_no_distribution_holds_vowel_a_cache_or_build_output(distributions):
    sdist, wheel = distributions
    assert "CITATION.cff" in sdist
    assert not sdist & set(LITTER)
    assert not {Path(name).name for name in wheel} & {Path(name).name for name in LITTER[:7]}


def test_the_wheel_holds_all_that_the_commands_read(distributions):
    needed = [
        *catalogue.paths().values(),
        *(path for path in (ROOT / "data").rglob("*.*") if path.name != "Vowel.csv"),
        *(p for p in (ROOT / "src/swarmclust/reproduce/site").rglob("*.*") if p.suffix != ".pyc"),
        *(ROOT / name for name in ("README.md", "LICENSE", "CITATION.cff")),
        ROOT / "docs" / "page.md",
    ]
    names = {path.relative_to(ROOT).as_posix().removeprefix("src/swarmclust/") for path in needed}
    assert {"reproduce/site/static/site.css", "data/certificates/iris.json"} < names
    assert {f"swarmclust/{name}" for name in names} <= distributions[1]
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in distributions[1])


def test_binder_pins_the_locked_numerical_packages():
    locked = tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]
    pins = {tuple(line.split("==")) for line in PIP if "==" in line}
    names = NUMERICAL | {name for name, _ in pins}
    versions = {p["name"]: p["version"] for p in reversed(locked)}  # a second is for Python 3.15
    assert pins == {(name, versions[name]) for name in names}


def test_no_python_needs_a_compiler():
    locked = tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]
    wheels = {p["name"]: [] for p in locked if p["name"] not in ("swarmclust", "pywinpty")}
    for package in locked:
        wheels.get(package["name"], []).extend(w["url"] for w in package.get("wheels", ()))
    for minor in range(11, 16):
        stable = "|".join(map(str, range(2, minor + 1)))
        python = rf"(py3-none|cp3{minor}-cp3{minor}|cp3({stable})-abi3)"
        for system in ("manylinux.*x86_64", "macosx.*(arm64|universal2)", "win_amd64"):
            fits = re.compile(rf"{python}-(any|.*{system})")
            assert [name for name, urls in wheels.items() if not any(map(fits.search, urls))] == []


def test_binder_installs_the_checkout_and_opens_the_start_notebook():
    assert "-e .[lab]" in PIP
    assert set(ENVIRONMENT["channels"]) == {"conda-forge", "nodefaults"}
    settings = json.loads((ROOT / ".jupyter" / "jupyter_lab_config.json").read_bytes())
    assert ROOT / settings["LabApp"]["default_url"].removeprefix("/lab/tree/") == START


def test_the_start_notebook_links_to_every_notebook():
    cells = json.loads(START.read_bytes())["cells"]
    prose = "".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    targets = {(START.parent / link).resolve() for link in re.findall(r"\]\((.+?)\)", prose)}
    assert [target for target in targets if not target.exists()] == []
    assert set(catalogue.paths().values()) <= targets


def test_the_start_notebook_follows_its_parameters(tmp_path):
    execute(START, tmp_path / "start.ipynb", {"dataset": "ruspini", "algorithms": ["kmedian"]})
    text = (tmp_path / "start.ipynb").read_text("utf-8")
    assert "No 4 centers on Ruspini" in text
    assert "kmedian: 854.620" in text


def test_the_citation_names_this_version_and_both_papers():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())
    assert (citation["version"], citation["license"]) == (PROJECT["version"], PROJECT["license"])
    assert [paper["doi"] for paper in citation["references"]] == [
        "10.2991/ijcis.d.210203.008",
        "10.1515/jisys-2017-0178",
    ]
