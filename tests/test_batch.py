"""The batch run: its plan, its guards, and what it does when a notebook fails."""

import json
import shutil

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell
from typer.testing import CliRunner

from swarmclust.cli import app
from swarmclust.experiment import catalogue
from swarmclust.report.study import Study
from swarmclust.reproduce import batch
from swarmclust.reproduce.execution import execute


def names(**arguments):
    return [notebook.name for notebook, _ in batch.plan(**arguments)]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("goa_table03*", "goa_table03_sse"),
        ("goa_table03", "goa_table03_sse"),
        ("goa_table03_sse.csv", "goa_table03_sse"),
        ("goa_table07*", "goa_table04-10_centers"),
        ("goa_table05_centers", "goa_table04-10_centers"),
        ("sso_figure02*", "sso_figure01-03_colony"),
    ],
)
def test_only_matches_the_names_of_outputs(pattern, expected):
    assert names(only=pattern) == [expected]


def test_profiles_and_narrowing():
    ((_, quick),) = batch.plan(only="goa_table03*", datasets=["wine", "vowel"], seeds=4)
    ((_, paper),) = batch.plan("paper", "goa_table03*")
    assert (quick["datasets"], quick["seeds"]) == (["wine"], 4)
    assert (paper["seeds"], paper["goa_iterations"], paper["budget"]) == (10, 10_000, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"only": "nothing*"}, "No notebook matches"),
        ({"datasets": ["irs"]}, "Did you mean 'iris'"),
        ({"only": "goa_table03*", "datasets": ["ruspini"]}, "uses ruspini"),
        ({"seeds": 0}, "--seeds"),
    ],
)
def test_a_bad_plan_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        batch.plan(**arguments)


def test_only_a_full_run_may_replace_committed_results(tmp_path):
    (tmp_path / "src" / "swarmclust").mkdir(parents=True)
    for plan, cause in [
        (batch.plan(), "reduced run"),
        (batch.plan("paper", seeds=2), "reduced run"),
        (batch.plan("paper", "sso_table03*"), "include Vowel"),
    ]:
        with pytest.raises(ValueError, match=cause):
            batch.reproduce(plan, tmp_path, 1, print)
    with pytest.raises(ValueError, match="may not replace"):
        Study("goa_table03_sse", tmp_path, datasets=["iris"], seeds=1)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_misspelled_notebook_parameter_fails(tmp_path):
    with pytest.raises(ValueError, match="Did you mean 'seeds'"):
        execute(catalogue.paths()["goa_table03_sse"], tmp_path / "out.ipynb", {"seed": 1})


def test_a_failed_notebook_names_its_cell_and_the_others_finish(tmp_path, monkeypatch):
    tmp_path /= "a {b}"  # papermill takes a path for a format string
    (tmp_path / "goa").mkdir(parents=True)
    shutil.copy(catalogue.paths()["goa_table02_parameters"], tmp_path / "goa")
    broken = nbformat.read(catalogue.paths()["goa_table02_parameters"], as_version=4)
    broken.cells[2:] = [new_code_cell("1 / 0")]
    nbformat.write(broken, tmp_path / "goa" / "goa_table01_broken.ipynb")
    broken.cells[2:] = [new_code_cell("import os; os._exit(1)")]
    nbformat.write(broken, tmp_path / "goa" / "goa_table01_crash.ipynb")
    monkeypatch.setattr(catalogue, "NOTEBOOKS", tmp_path)
    monkeypatch.setattr(batch, "NOTEBOOKS", tmp_path)

    result = CliRunner().invoke(app, ["reproduce", "--out", str(tmp_path / "out")])
    assert result.exit_code == 1
    assert "goa_table01_broken failed in cell 3 (In [2]): ZeroDivisionError" in result.output
    assert "goa_table01_crash failed: Kernel died" in result.output
    assert (tmp_path / "out" / "figures" / "goa_table02_parameters.csv").exists()


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Every notebook at a tiny budget, without Vowel."""
    out, said = tmp_path_factory.mktemp("tiny"), []
    plan = batch.plan(seeds=2, budget=0.01, colors=3, starts=1, steps=2)
    assert batch.reproduce(plan, out, 1, said.append) == []
    return out, said


def test_all_32_items_have_their_files(tiny):
    counts = {"goa_table": 12, "goa_figure": 4, "sso_table": 11, "sso_figure": 5}
    for kind, count in counts.items():
        for number in range(1, count + 1):
            for suffix in ("csv", "tex") if "table" in kind else ("png", "pdf"):
                assert list((tiny[0] / "figures").glob(f"{kind}{number:02}_*.{suffix}")), number


def test_saved_notebooks_are_clean_and_each_has_one_verdict(tiny):
    saved = sorted((tiny[0] / "notebooks").rglob("*.ipynb"))
    assert len(saved) == len(catalogue.paths())
    for path in saved:
        text = path.read_text(encoding="utf-8")
        outputs = [out for cell in json.loads(text)["cells"] for out in cell.get("outputs", ())]
        facts = [out.get("metadata", {}).get("swarmclust", {}) for out in outputs]
        assert sum("verdict" in fact for fact in facts) == 1, path.name
        assert not [out for out in outputs if out.get("name") == "stderr"], path.name
        assert "injected-parameters" not in text
        assert str(tiny[0]) not in text
        source = catalogue.Notebook.read(catalogue.paths()[path.stem])
        assert catalogue.Notebook.read(path).quick == source.quick


def test_without_vowel_the_job_says_so_once_and_goes_on(tiny):
    out, said = tiny
    assert sum("SWARMCLUST_DATA" in line for line in said) == 1
    (table,) = (out / "figures").glob("sso_table03_*.csv")
    assert set(pd.read_csv(table).query("dataset == 'Vowel'")["ours"]) == {"not available"}
    text = (out / "notebooks" / "sso" / "sso_figure04_tp.ipynb").read_text(encoding="utf-8")
    assert "Glass" in "".join(json.loads(text)["cells"][0]["source"]).splitlines()[0]
    assert "Run on Glass" in text
    assert "Reduced run" in text


def test_the_run_table_lists_each_run_once_with_all_its_notebooks(tiny):
    runs = pd.read_csv(tiny[0] / "figures" / "runs.csv")
    assert not runs.duplicated(["dataset", "algorithm", "settings", "seed"]).any()
    assert runs["notebooks"].str.contains("beyond_audit.*goa_table03_sse").any()


@pytest.mark.parametrize(
    "path",
    [catalogue.NOTEBOOKS / "start.ipynb", *sorted(catalogue.NOTEBOOKS.glob("tutorials/*.ipynb"))],
    ids=lambda path: path.stem,
)
def test_tutorials_run(path, tmp_path):
    execute(path, tmp_path / path.name, {})
    cells = nbformat.read(tmp_path / path.name, as_version=4).cells
    assert all(cell.execution_count for cell in cells if cell.cell_type == "code")
