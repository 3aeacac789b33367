"""`swarmclust check` on a table's file and on a file of centers."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from swarmclust import load_dataset
from swarmclust.cli import app
from swarmclust.files import DATA

CELLS = {
    ("iris", "GWO", "best", "96.66", "optimal"),
    ("iris", "GWO", "average", "97.10", "suboptimal"),
    ("iris", "PSO", "best", "96.10", "impossible"),
    ("cmc", "GWO", "best", "5,532.2", "optimal"),
}
LAYOUTS = {
    "a column of values": """dataset,algorithm,statistic,value,seconds
Iris,GWO,Best,96.66,1
Iris,GWO,Mean,97.10,1
Iris,PSO,Best,96.10,1
CMC,GWO,Best,"5,532.2",1
""",
    "algorithms across": """Table 3
Data set,,GWO,PSO,Rank
Iris,Best,**96.66**,96.10,1
,Avg.,97.10 ± 0.02,–,1
,Std,0.02,0.5,1
Data set,,GWO,PSO,Rank
Contraceptive Method Choice,Best,"5,532.2",N/A,1
""",
    "statistics across": """,Method,Min,Mean (SD),Time
Iris,GWO,96.66,97.10 (0.02),3.5
,PSO,96.10,-,2.5
CMC,GWO,"5,532.2",,9.5
""",
    "datasets across": """Algorithm,Criteria,Iris,CMC
GWO,Best,96.66,"5,532.2"
,Average,97.10,
PSO,Best,96.10,
""",
}


@pytest.fixture
def run(tmp_path):
    def run(text, *arguments):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        command = ["check", *arguments, str(tmp_path / "table.csv")]
        return CliRunner().invoke(app, command, catch_exceptions=False).stdout

    return run


def cells(output):
    names = "dataset", "algorithm", "statistic", "printed"
    found = json.loads(output)["cells"]
    return {(*(cell[name] for name in names), cell["check"]["verdict"]) for cell in found}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_cells(run, layout):
    assert cells(run(LAYOUTS[layout], "--json")) == CELLS


@pytest.mark.parametrize("header", ["Dataset,Mean,Std,k", "Dataset,GWO,GWO std,k"])
def test_a_spread_is_not_taken_for_an_algorithm(run, header):
    found = cells(run(f"{header}\nIris,96.66,0.02,3\n", "--json"))
    assert [cell[3:] for cell in found] == [("96.66", "optimal")]


def test_the_report_has_every_finding(run):
    report = run(
        (DATA / "published" / "goa_table03.csv").read_text() + "Zoo,a,best,1\n", "--runs=10"
    )
    for fact in ["202.92 impossible", "cluster means: 97.2221", "96.693", "1735.0988", "- Zoo"]:
        assert fact in report


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("dataset,algorithm,value\niris,A,96.7\nwine,A,16,292\n", "Row 3"),
        ("dataset,A,B\niris,96.7,97.1\n\nwine,16292,l6300\n", "Row 4, B"),
        ("dataset,statistic,A\n,best,96.7\niris,mean,97.1\n", "Row 2"),
        (",A,,B,\ndataset,mean,sd,mean,sd\niris,97.1,0.1,97.2,0.1\n", "Row 3 repeats"),
        ("dataset,measure,statistic,A\niris,accuracy,best,90.0\n", "Row 1"),
        ("x,y\n1,2\n", "dataset"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(run, text, cause):
    with pytest.raises(ValueError, match=cause):
        run(text)


def printed_centers(number):
    table = pd.read_csv(DATA / "published" / f"goa_table{number}.csv", dtype={"printed": str})
    return table.pivot(index="center", columns="feature", values="printed")


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("labels", ["none", "numbers", "names"])
def test_the_goa_papers_centers_give_its_values(run, transposed, labels):
    for dataset, number, value in [("iris", "04", "96.6572"), ("wine", "05", "16464.6643651")]:
        table = printed_centers(number)
        if labels == "names":
            table = table.add_prefix("Feature ").add_prefix("Center ", axis=0)
        table = table.T if transposed else table
        text = table.to_csv(header=labels != "none", index=labels != "none")
        own, *others = json.loads(run(text, dataset, value, "--json", "--centers"))["centers"]
        assert own["objective"] == pytest.approx(float(value), abs=1e-4)
        assert own["agrees"]
        assert [other["agrees"] for other in others] == ([False] if dataset == "iris" else [])


@pytest.mark.parametrize("transposed", [False, True])
def test_named_features_may_come_in_any_order(run, transposed):
    table = printed_centers("04").set_axis(load_dataset("iris").features, axis=1).iloc[:, ::-1]
    table = table.assign(size=50)
    text = (table.T if transposed else table).to_csv()
    found = json.loads(run(text, "iris", "96.6572", "--json", "--centers"))["centers"][0]
    assert found["objective"] == pytest.approx(96.657207)


def test_centers_with_decimal_commas_and_few_digits(run):
    X = load_dataset("wine").X
    exact = printed_centers("05").astype(float)
    value = np.linalg.norm(X[:, None] - exact.to_numpy(), axis=2).min(axis=1).sum()
    text = exact.to_csv(sep=";", decimal=",", float_format="%.3f")
    for claimed, agrees in [(value, True), (value - 5, False)]:
        output = run(text, "wine", f"{claimed:.6f}", "--json", "--centers")
        assert json.loads(output)["centers"][0]["agrees"] == agrees


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("5.0,3.4,1.5,0.2\n5.9,2.8,4.4,1.4\n", "needs 3 centers of 4"),
        ("5.0,3.4,1.5,0.2\n5.9,2.8,,1.4\n6.7,3.1,5.6,2.1\n", "Row 2"),
    ],
)
def test_bad_centers_are_refused(run, text, cause):
    with pytest.raises(ValueError, match=cause):
        run(text, "iris", "96.66", "--centers")


@pytest.mark.parametrize("title", ["", "Table 5. Results over 30 runs\n"])
@pytest.mark.parametrize("sep", [",", ";", "\t"])
@pytest.mark.parametrize("cell", ["{} ± 0.02", "{} (0.02)"])
def test_a_table_whose_every_cell_has_a_spread(run, title, sep, cell):
    rows = [["Dataset", "GWO", "PSO"], ["Iris", cell.format("96.66"), cell.format("97.10")]]
    rows.append(["Wine", cell.format("16292.18"), cell.format("16283")])
    found = cells(run(title + "\n".join(map(sep.join, rows)), "--json"))
    assert {cell[3] for cell in found} == {"96.66", "97.10", "16292.18", "16283"}
