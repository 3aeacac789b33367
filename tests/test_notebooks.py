"""Every shipped notebook, run through the batch at a tiny budget and without Vowel."""

import json

import nbformat
import pandas as pd
import pytest

from swarmclust.experiment import catalogue
from swarmclust.report.page import read_record
from swarmclust.reproduce import batch
from swarmclust.reproduce.execution import execute
from swarmclust.reproduce.forecast import USUAL
from swarmclust.reproduce.plan import plan


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    out = tmp_path_factory.mktemp("tiny")
    jobs = plan(seeds=2, budget=0.01, colors=3, starts=1, steps=2)
    assert batch.reproduce(jobs, out, cores=2) == []
    return out


def test_the_time_left_knows_every_notebook():
    """`python benchmarks/batch.py quick paper` refreshes the table."""
    usual = pd.read_csv(catalogue.NOTEBOOKS / USUAL)
    for profile in ("quick", "paper"):
        assert set(usual.loc[usual["profile"] == profile, "notebook"]) == set(catalogue.paths())


def test_all_32_items_have_their_files(tiny):
    counts = {"goa_table": 12, "goa_figure": 4, "sso_table": 11, "sso_figure": 5}
    for kind, count in counts.items():
        for number in range(1, count + 1):
            for suffix in ("csv", "tex") if "table" in kind else ("png", "pdf"):
                assert list((tiny / "figures").glob(f"{kind}{number:02}_*.{suffix}")), number


def test_saved_notebooks_are_clean_and_finished(tiny):
    saved = sorted((tiny / "notebooks").rglob("*.ipynb"))
    assert len(saved) == len(catalogue.paths())
    for path in saved:
        text = path.read_text(encoding="utf-8")
        cells = json.loads(text)["cells"]
        outputs = [out for cell in cells for out in cell.get("outputs", ())]
        assert read_record(tiny / "figures", path.stem)["finished"], path.name
        assert not [out for out in outputs if out.get("name") == "stderr"], path.name
        assert str(tiny) not in text
        shipped = json.loads(catalogue.paths()[path.stem].read_bytes())["cells"]
        assert ["".join(c["source"]) for c in cells] == ["".join(c["source"]) for c in shipped]


def test_without_vowel_the_batch_goes_on(tiny):
    table = pd.read_csv(tiny / "figures" / "sso_table07_sicd.csv")
    assert set(table.query("dataset == 'Vowel'")["verdict"]) == {"not available"}
    assert "ran on Glass" in read_record(tiny / "figures", "sso_figure04_tp")["scope"]


def test_the_run_table_lists_each_run_once_with_all_its_notebooks(tiny):
    runs = pd.read_csv(tiny / "figures" / "runs.csv")
    assert not runs.duplicated(["dataset", "algorithm", "settings", "seed"]).any()
    assert runs["notebooks"].str.contains("goa_table03_sse.*goa_table11_friedman").any()


@pytest.mark.parametrize(
    "path",
    [catalogue.NOTEBOOKS / "start.ipynb", *sorted(catalogue.NOTEBOOKS.glob("tutorials/*.ipynb"))],
    ids=lambda path: path.stem,
)
def test_tutorials_run(path, tmp_path):
    execute(path, tmp_path / path.name, {})
    cells = nbformat.read(tmp_path / path.name, as_version=4).cells
    assert all(cell.execution_count for cell in cells if cell.cell_type == "code")
