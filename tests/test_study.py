"""A notebook's parameters, its label, and its files."""

import json

import pandas as pd
import pytest

from swarmclust.experiment import catalogue
from swarmclust.experiment.grid import Method
from swarmclust.files import DATA, HOME
from swarmclust.report.first_cell import read_parameters, split
from swarmclust.report.study import Study

USUAL = {"tps": [0.5], "algorithms": ["sso"], "seeds": 3, "out": None}
CELL = "tps = [0.5]\nalgorithms = ['sso']\nseeds = 10**2\nout = None\n"
TABLE = pd.DataFrame({"a": [1]})


def kernel(*cells):
    names = {"In": list(cells)}
    for cell in cells:
        exec(cell, names)
    return names


def study(out, name="sso_table07_sicd", **changes):
    return Study(name, catalogue.paper_profile(name) | {"jobs": 1, "out": out} | changes)


def test_lists_come_as_text_too():
    names = kernel(CELL, "# Parameters\ntps = '0.25, 1'\nalgorithms = 'pso,sso(tp=1, agents=9)'")
    assert read_parameters(names, USUAL)["seeds"] == 100
    assert (names["tps"], names["algorithms"]) == ([0.25, 1], ["pso", "sso(tp=1, agents=9)"])
    assert read_parameters(kernel(CELL, "# Parameters\ntps = 0.3"), USUAL)["tps"] == [0.3]


def test_a_comma_within_nested_parentheses_stays():
    items = ["a.py:A(n=1, span=(0, 1), m=2)", "shops (1).csv(k=2, columns='a,b (cm)')", "sso"]
    assert split(" ,".join(items) + ",") == items


@pytest.mark.parametrize(
    ("options", "cause"),
    [("(k=4,,)", "Cannot read"), ("(k=4, colums='x')", "Did you mean 'columns'")],
)
def test_wrong_options_of_a_file_are_named(tmp_path, options, cause):
    with pytest.raises(ValueError, match=cause):
        study(tmp_path, datasets=f"{DATA / 'ruspini.csv'}{options}")


@pytest.mark.parametrize("cells", [[CELL + "seed = 5"], [CELL, "# Parameters\nseed = 5\n"]])
def test_an_unknown_name_is_an_error_until_the_cell_is_corrected(cells):
    with pytest.raises(ValueError, match=r"'seed'\. Did you mean 'seeds'"):
        read_parameters(kernel(*cells), USUAL)
    assert read_parameters(kernel(*cells, CELL, "mine = 1"), USUAL)["seeds"] == 100


def test_only_the_paper_profile_is_called_so_or_may_replace_the_committed_results(tmp_path):
    assert study(tmp_path, "beyond_image").record["full"]
    reduced = study(tmp_path, datasets="iris,wine", budget=0.01)
    assert not reduced.record["full"]
    assert "budget = 0.01" in reduced.note
    with pytest.raises(ValueError, match="may not replace the committed"):
        study(HOME, "beyond_image", colors=2)


def test_a_parameter_that_changes_after_the_label_is_refused(tmp_path):
    names = catalogue.paper_profile("beyond_image") | {"jobs": 1, "out": tmp_path}
    made = Study("beyond_image", names)
    names["colors"] = 2
    with pytest.raises(ValueError, match="colors has changed"):
        made.table(TABLE, "")


def test_a_second_run_removes_its_own_earlier_files_and_no_others(tmp_path):
    study(tmp_path).table(TABLE, "", "sso_table07_sicd_old")
    study(tmp_path, "beyond_image").table(TABLE, "", "sso_table07_sicd_other")
    second = study(tmp_path)
    assert (tmp_path / "figures/sso_table07_sicd_old.csv").exists()  # until there is a new one
    second.table(TABLE, "")
    found = {path.name for path in (tmp_path / "figures").glob("*.csv")}
    assert found == {"sso_table07_sicd.csv", "sso_table07_sicd_other.csv"}


def test_a_claim_is_not_tested_on_some_of_its_datasets(tmp_path):
    made, outcomes = study(tmp_path), pd.Series({"iris": "win", "wine": "win"})
    assert made.claim("item", "all", outcomes, needs=["iris", "wine", "glass"]) == "not tested"
    assert made.claim("item", "all", outcomes, needs=["iris", "wine"]) == "holds"
    made.verdict("done")
    record = json.loads((tmp_path / "figures/sso_table07_sicd.json").read_bytes())
    assert [claim["verdict"] for claim in record["claims"]] == ["holds"]
    assert record["parameters"]["seeds"] == 30


def test_a_users_file_runs_like_a_bundled_dataset(tmp_path):
    file = f"{DATA / 'ruspini.csv'}(k=4)"
    made = study(tmp_path, datasets=f"ruspini,{file}", seeds=1, first_seed=7)
    runs = made.run([Method("kmedian")])
    assert runs[["dataset", "seed"]].to_numpy().tolist() == [["ruspini", 7], [file, 7]]
    assert runs["objective"].tolist() == pytest.approx([854.62026] * 2)
    with pytest.raises(FileNotFoundError, match=r"no file at .*absent\.csv"):
        study(tmp_path, datasets="absent.csv")


def test_an_interrupt_is_one_line(tmp_path):
    class Impatient:
        def search(self, problem, rng):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        study(tmp_path).run([Method("own", own=Impatient)])
    assert len(caught.value._render_traceback_()) == 1
