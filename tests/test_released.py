"""What release 0.1.0 showed or stored still works. Never edit the samples."""

import shutil
from pathlib import Path

import pytest

from swarmclust import Certificate, load_dataset
from swarmclust.bounds.certificate import verify
from swarmclust.experiment.grid import labels_of
from swarmclust.files import HOME
from swarmclust.objective import own_distances
from swarmclust.run_table import merged, read_runs

RELEASED = Path(__file__).parent / "files" / "released"


@pytest.mark.parametrize("page", sorted(RELEASED.glob("manual/*.txt")), ids=lambda page: page.stem)
def test_the_manuals_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile(page.read_text(encoding="utf-8"), page.name, "exec"), {"__name__": "__main__"})


def test_a_run_table_opens_whole():
    runs, iris = read_runs(RELEASED / "runs.csv"), load_dataset("iris")
    assert runs["algorithm"].tolist() == ["aco", "goa-ls", "kmeans", "sso"]
    for run in runs.itertuples():
        labels = labels_of(iris, run.centers, run.reassigned)
        assert own_distances(iris.X, run.centers, labels).sum() == pytest.approx(run.objective)


def test_a_run_table_keeps_its_runs_when_new_ones_are_merged_into_it(tmp_path):
    table = Path(shutil.copy(RELEASED / "runs.csv", tmp_path))
    part = tmp_path / "part.csv"
    part.write_text("".join((HOME / "figures" / "runs.csv").read_text().splitlines(True)[:2]))
    table.write_text(merged(table, {"new": part}))
    before, after = read_runs(RELEASED / "runs.csv"), read_runs(table)
    assert after["objective"].tolist()[1:] == before["objective"].tolist()


def test_a_certificate_verifies():
    claim = Certificate.load(RELEASED / "bundled_ruspini.json")
    verify(claim, load_dataset("ruspini").X)
    assert claim.lower == pytest.approx(854.6117, abs=1e-4)
