"""`swarmclust cluster`, run in this process as the shell would run it."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

from swarmclust import progress
from swarmclust.cli import main
from swarmclust.files import DATA, NOTEBOOKS
from swarmclust.reproduce.execution import execute
from swarmclust.user_data import analysis
from swarmclust.user_data.figures import cluster_plot
from swarmclust.user_data.loading import load_file

# Two clusters on a line, around the medians 1 and 11. The least sum of distances is 2 + 4.
SHOPS = """id,=name,$x^$,cluster
007,"Ng, A",0.0,old
008,=1+1,1.00,old
009,@home,2,old
010,-5,NA,old
011,,+10,old
012,é,11,old
013,x,11,old
014,y,14,old
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("shops.csv").write_text(SHOPS, encoding="utf-8")

    def command(line, *more):
        monkeypatch.setattr(sys, "argv", ["swarmclust", "cluster", *line.split(), *map(str, more)])
        try:
            main()
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return command


def cells(path, encoding="utf-8", **options):
    with Path(path).open(encoding=encoding, newline="") as file:
        return list(csv.reader(file, **options))


def test_iris_gives_the_known_optimum_and_its_metrics(run):
    code, out, _ = run("-k 3", DATA / "iris_uci.csv")
    assert code == 0
    for part in ("150 rows and 4 columns", "Left out 'label'", "96.655", "accuracy 90.00%"):
        assert part in out


def test_json_is_all_that_is_printed_and_progress_goes_elsewhere(run, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    _, out, err = run("shops.csv -k 2 --drop-missing --certify --json")
    found = json.loads(out)
    assert found["objective"] == pytest.approx(6, rel=1e-5)
    assert (found["rows"], found["dropped_rows"], found["sizes"]) == (7, 1, [4, 3])
    np.testing.assert_allclose(found["centers"], [[11], [1]], atol=1e-3)
    assert 5.999 < found["lower_bound"] <= 6 and found["gap"] <= 1e-4
    assert all(word in err for word in ("read 8 rows", "iteration", "proof"))


def test_out_keeps_the_users_cells(run):
    assert run("shops.csv -k 2 --drop-missing --standardize --certify --out .")[0] == 0
    expected = cells("shops.csv")
    for row, cluster in zip(expected, ["cluster_2", *"111", "", *"0000"], strict=True):
        row.append(cluster)
    expected[0][1], expected[2][1], expected[3][1] = "'=name", "'=1+1", "'@home"
    assert cells("shops_clustered.csv") == expected
    assert Path("shops.csv").read_text(encoding="utf-8") == SHOPS

    x = np.array([0, 1, 2, 10, 11, 11, 14])
    for name, centers in {"": [11, 1], "_standardized": ([11, 1] - x.mean()) / x.std()}.items():
        header, *rows = cells(f"shops_centers{name}.csv")
        assert header == ["cluster", "size", "$x^$"]
        np.testing.assert_allclose(np.array(rows, float), np.c_[:2, [4, 3], centers], atol=1e-3)
    assert Path("shops_plot.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(Path("shops_certificate.json").read_text())["preprocessing"]["standardize"]


def test_out_keeps_the_separator_and_encoding(run):
    text = "Umsätze\n\nOrt;Größe\nKöln;-1,5\nUlm;-1,25\nHof;1.009,5\nSumme;1.006,75\n"
    Path("de.csv").write_bytes(text.encode("cp1252"))
    assert run("de.csv -k 2 --out a/b")[0] == 0
    assert cells("a/b/de_clustered.csv", "cp1252", delimiter=";") == [
        ["Ort", "Größe", "cluster"],
        ["Köln", "-1,5", "0"],
        ["Ulm", "-1,25", "0"],
        ["Hof", "1.009,5", "1"],
        ["Summe", "1.006,75", ""],
    ]


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_the_input_is_never_overwritten(run, link):
    Path("out").mkdir()
    Path("shops.csv").rename("out/shops_centers.csv")
    link(Path("shops.csv"), "out/shops_centers.csv")
    code, _, err = run("shops.csv -k 2 --drop-missing --out out/../out")
    assert code == 2 and "would overwrite the input" in err
    assert Path("shops.csv").read_text(encoding="utf-8") == SHOPS


def test_out_replaces_only_the_results_of_the_same_input(run):
    line = " -k 2 --drop-missing --out ."
    Path("shops.txt").write_text("x\n1\n2\n9\n")
    Path("shops_centers.csv").write_text("mine")
    code, _, err = run("shops.csv" + line)
    assert code == 2 and "shops_centers.csv exists" in err
    assert Path("shops_centers.csv").read_text() == "mine"

    Path("shops_centers.csv").unlink()
    assert run("shops.csv" + line)[0] == run("shops.csv" + line)[0] == 0
    before = {path: path.read_bytes() for path in Path().iterdir()}
    code, _, err = run("shops.txt" + line)
    assert code == 2 and "no result of shops.txt" in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_unnamed_classes_stop_the_command_until_they_are_named(run):
    _, *rows = cells(DATA / "glass.csv")
    Path("glass.data").write_text("".join(",".join(row) + "\n" for row in rows))
    code, out, err = run("glass.data -k 6 --json")
    assert (code, out) == (2, "") and "--label-column last" in err and "--columns all" in err
    for option, objective in {"--label-column last": 210.00, "--columns all": 252.09}.items():
        found = json.loads(run(f"glass.data -k 6 --json {option}")[1])
        assert found["objective"] == pytest.approx(objective, abs=0.01)


def test_the_saved_means_and_sds_label_rows_as_the_command_did(run):
    found = json.loads(run("-k 3 --standardize --json --out .", DATA / "wine.csv")[1])
    rows = pd.read_csv("wine_clustered.csv")
    scaling = pd.read_csv("wine_scaling.csv", index_col="column")
    centers = pd.read_csv("wine_centers_standardized.csv")[scaling.index]
    features = rows[scaling.index]
    np.testing.assert_allclose(scaling, np.c_[features.mean(), features.std(ddof=0)])
    np.testing.assert_allclose(scaling, np.c_[found["means"], found["sds"]])
    scaled = (features - scaling["mean"]) / scaling["sd"]
    assert cdist(scaled, centers).argmin(axis=1).tolist() == rows["cluster"].tolist()


def test_a_range_suggests_ruspinis_four_clusters(run):
    found = json.loads(run("-k 1..5 --json --out .", DATA / "ruspini.csv")[1])
    assert found["suggested_k"] == found["k"] == 4
    assert [row["k"] for row in found["scan"]] == [1, 2, 3, 4, 5]
    assert found["scan"][0]["silhouette"] is None
    data = load_file(DATA / "ruspini.csv").dataset
    assert found["scan"][3]["silhouette"] == pytest.approx(silhouette_score(data.X, data.labels))
    assert len(cells("ruspini_k.csv")) == 6
    assert all(Path(path).stat().st_size for path in found["written"])


def test_many_rows_are_sampled_and_a_tiny_cluster_is_still_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(analysis, "SAMPLE", 40)
    rows = np.random.default_rng(0).normal(size=(400, 3))
    rows[:200] += 20
    rows[7] = 1e5
    np.savetxt(tmp_path / "many.dat", rows)
    loaded = load_file(tmp_path / "many.dat", 3)
    assert "sample of 40 rows" in " ".join(analysis.analyze(loaded, [3, 4]).notes)
    (ax,) = cluster_plot(analysis.analyze(loaded)).axes
    drawn = [len(points.get_offsets()) for points in ax.collections[:3]]
    assert drawn[2] == 1 and sum(drawn) <= 101
    assert f"a sample of {sum(drawn)} of 400 rows" in ax.get_title()


def test_a_users_algorithm_may_print_or_fail(run):
    Path("mine.py").write_text(
        "class Loud:\n"
        "    def search(self, problem, rng):\n"
        "        print('hello')\n"
        "        return [[1], [11]]\n"
        "class Broken:\n"
        "    def search(self, problem, rng):\n"
        "        1 / 0\n"
    )
    line = "shops.csv -k 2 --drop-missing --json --algorithm mine.py:"
    assert json.loads(run(line + "Loud")[1])["objective"] == 6
    code, _, err = run(line + "Broken")
    assert code == 2 and "ZeroDivisionError" in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("shops.csv -k 2", "line 5, column '$x^$'"),
        ("shops.csv", "Missing option"),
        ("shops.csv -k 2 --standardise", "--standardize"),
        ("shops.csv -k two", "-k must be"),
        ("shops.csv -k 5..2", "-k must be"),
        ("shops.csv -k 2..99999999999", "1,000"),
        ("shops.csv -k 7 --drop-missing", "6 distinct rows"),
        ("shops.csv -k 2 --algorithm goa_ls", "Did you mean 'goa-ls'"),
        ("shops.csv -k 2 --drop-missing --certify --time-limit nan", "time_limit"),
        ("shops.csv -k 2 --drop-missing --out shops.csv", "must be a folder"),
        ("absent.csv -k 2", "no such file"),
        (". -k 2", "not a regular file"),
    ],
)
def test_an_error_is_one_line(run, line, message):
    code, out, err = run(line)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_plain_run_loads_no_slow_library_and_needs_no_unicode(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    (tmp_path / "a.csv").write_text("größe\n1\n2\n9\n", encoding="utf-8")
    script = (
        "import sys; from swarmclust.cli import main; main(); "
        "assert not {'pandas', 'sklearn', 'matplotlib'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, "cluster", "a.csv", "-k", "2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Objective: 1" in done.stdout


def test_a_second_run_leaves_no_result_of_the_first(run):
    assert run("shops.csv -k 2..3 --standardize --certify --drop-missing --out out")[0] == 0
    assert Path("out/shops_certificate.json").exists()
    code, out, _ = run("shops.csv -k 4 --drop-missing --json --out out")
    assert code == 0 and set(Path("out").glob("shops*")) == set(
        map(Path, json.loads(out)["written"])
    )

    Path("out/shops_k.csv").write_text("mine")
    code, _, err = run("shops.csv -k 2 --drop-missing --out out")
    assert code == 2 and "shops_k.csv exists" in err
    assert Path("out/shops_k.csv").read_text() == "mine"


def test_the_tutorial_takes_a_file_and_its_options_as_text(tmp_path):
    data = Path(__file__).parent / "files" / "class_first.data"
    options = {"label_column": "first", "columns": "2,3", "standardize": False, "k": 3}
    given = {"file": str(data), "out": str(tmp_path), **options}
    execute(NOTEBOOKS / "tutorials" / "your_data.ipynb", tmp_path / "run.ipynb", given)
    header, *centers = cells(tmp_path / "class_first_centers.csv")
    assert (header[2:], len(centers)) == (["column 2", "column 3"], 3)
