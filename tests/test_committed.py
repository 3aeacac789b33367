"""The committed results still come from this code. Refresh: reproduce --profile paper --out ."""

import json

import numpy as np
import pandas as pd
import pytest

from swarmclust import load_dataset, solve
from swarmclust.algorithms import ALGORITHMS
from swarmclust.datasets import SOURCES
from swarmclust.experiment import catalogue
from swarmclust.experiment.grid import labels_of
from swarmclust.files import HOME, NOTEBOOKS
from swarmclust.objective import own_distances
from swarmclust.run_table import read_runs


@pytest.fixture(scope="module")
def runs():
    return read_runs(HOME / "figures" / "runs.csv")


@pytest.mark.parametrize("name", sorted(set(SOURCES) - {"vowel", "iris-fisher"}))
def test_stored_centers_give_the_stored_objectives(runs, name):
    data, own = load_dataset(name), runs[runs["dataset"] == name]
    assert set(own["checksum"]) == {data.checksum[:12]}
    rescored = [
        own_distances(data.X, run.centers, labels_of(data, run.centers, run.reassigned)).sum()
        for run in own.itertuples()
    ]
    np.testing.assert_allclose(rescored, own["objective"], rtol=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_short_runs_repeat(runs, algorithm):
    """Long runs part ways on another BLAS, so the run table holds a short one of each algorithm."""
    short = runs[
        (runs["algorithm"] == algorithm) & (runs["settings"] == '{"max_evaluations": 400}')
    ]
    assert len(short)
    for run in short.itertuples():
        data = load_dataset(run.dataset)
        again = solve(data.X, run.k, algorithm, run.seed, **json.loads(run.settings))
        assert again.objective == pytest.approx(run.objective, rel=1e-4)


def test_goa_table_3_is_the_summary_of_its_runs(runs):
    table = pd.read_csv(HOME / "figures" / "goa_table03_sse.csv")
    shown = table.query("dataset == 'Glass' and algorithm == 'GOA-LS'").set_index("statistic")
    own = runs.query("dataset == 'glass' and algorithm == 'goa-ls'")
    values = own.loc[own["settings"] == '{"iterations": 10000}', "objective"]
    assert len(values) == 10
    assert shown["ours"].to_dict() == pytest.approx(
        {"average": values.mean(), "best": values.min(), "worst": values.max()}
    )


@pytest.mark.parametrize("path", catalogue.paths().values(), ids=list(catalogue.paths()))
def test_notebooks_hold_the_paper_profile_and_their_files_exist(path):
    cells = json.loads(path.read_bytes())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    facts = [output.get("metadata", {}).get("swarmclust", {}) for output in outputs]
    (scope,) = (fact["scope"] for fact in facts if "scope" in fact)
    assert scope.startswith("Paper profile")
    for file in (file for fact in facts for file in fact.get("files", ())):
        assert (HOME / "figures" / file).is_file()


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("**/[!.]*.ipynb")), ids=lambda p: p.stem)
def test_notebooks_are_small_and_hold_no_warning_or_local_path(path):
    text = path.read_text(encoding="utf-8")
    assert len(text) < 1_000_000
    for stray in ('"stderr"', '"output_type": "error"', "/tmp/", "/home/", "site-packages"):
        assert stray not in text
