"""The committed results still come from this code. Refresh: reproduce --profile paper --out ."""

import json

import numpy as np
import pandas as pd
import pytest

from swarmclust import load_dataset, solve
from swarmclust.algorithms import ALGORITHMS
from swarmclust.experiment import catalogue
from swarmclust.experiment.grid import labels_of
from swarmclust.files import HOME, NOTEBOOKS
from swarmclust.objective import own_distances
from swarmclust.report.page import read_record
from swarmclust.reproduce.environment import environment
from swarmclust.run_table import read_runs

FIGURES = HOME / "figures"
PAPERS_DATA = ["iris", "wine", "thyroid", "cmc", "glass", "cancer", "ruspini", "art1", "art2"]


@pytest.fixture(scope="module")
def runs():
    return read_runs(FIGURES / "runs.csv")


@pytest.mark.parametrize("name", PAPERS_DATA)
def test_stored_centers_give_the_stored_objectives(runs, name):
    data, own = load_dataset(name), runs[runs["dataset"] == name]
    assert set(own["checksum"]) == {data.checksum[:12]}
    rescored = [
        own_distances(data.X, run.centers, labels_of(data, run.centers, run.reassigned)).sum()
        for run in own.itertuples()
    ]
    np.testing.assert_allclose(rescored, own["objective"], rtol=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_stored_run_repeats(runs, algorithm):
    stored, here = json.loads((FIGURES / "environment.json").read_bytes()), environment()
    same = [stored[key] == here[key] for key in ("system", "blas", "vector instructions")]
    if not all(same) or stored["versions"]["numpy"] != here["versions"]["numpy"]:
        pytest.skip("With other arithmetic, a last bit can send a run elsewhere.")
    own = runs[(runs["algorithm"] == algorithm) & (runs["dataset"] == "glass")]
    run = own.loc[own["evaluations"].idxmin()]
    again = solve(load_dataset("glass").X, run.k, algorithm, run.seed, **json.loads(run.settings))
    assert again.objective == pytest.approx(run.objective, rel=1e-9)


def test_goa_table_3_is_the_summary_of_its_runs(runs):
    table = pd.read_csv(FIGURES / "goa_table03_sse.csv")
    shown = table.query("dataset == 'Glass' and algorithm == 'GOA-LS'").set_index("statistic")
    own = runs.query("dataset == 'glass' and algorithm == 'goa-ls'")
    values = own.loc[own["settings"] == '{"iterations": 10000}', "objective"]
    assert len(values) == 30
    assert shown["ours"].to_dict() == pytest.approx(
        {"average": values.mean(), "best": values.min(), "worst": values.max()}
    )


@pytest.mark.parametrize("name", catalogue.paths())
def test_notebooks_hold_the_paper_profile_and_their_files_exist(name):
    record = read_record(FIGURES, name)
    assert record["full"]
    assert record["finished"]
    assert record["parameters"] == catalogue.paper_profile(name)
    assert record["scope"] in catalogue.paths()[name].read_text(encoding="utf-8")
    assert [file for file in record["files"] if not (FIGURES / file).is_file()] == []


def test_every_committed_file_has_a_source():
    owned = {"runs.csv", "environment.json", "other_seeds.csv"}
    for name in catalogue.paths():
        owned |= {f"{name}.json", *read_record(FIGURES, name)["files"]}
    assert {path.name for path in FIGURES.iterdir()} == owned


def test_the_other_seeds_were_set_against_these_verdicts():
    main = pd.read_csv(FIGURES / "beyond_audit_claims.csv").query("kind == 'main'")
    again = pd.read_csv(FIGURES / "other_seeds.csv").query("kind == 'main claim'")
    assert again["verdict"].tolist() == main["verdict"].tolist()


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("**/[!.]*.ipynb")), ids=lambda p: p.stem)
def test_notebooks_are_small_and_hold_no_warning_or_local_path(path):
    text = path.read_text(encoding="utf-8")
    assert len(text) < 1_000_000
    for stray in ('"stderr"', '"output_type": "error"', "/tmp/", "/home/", "site-packages"):
        assert stray not in text
